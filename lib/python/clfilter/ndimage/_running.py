"""Runs steps on arrays of any number of axes, which it names by the library's T, Z, Y, X and C."""

from __future__ import annotations

import itertools
import math
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from .._arguments import DTYPES, Array
from .._cuda import CudaArray, NeedsHost
from .._layout import FoldedAxes
from .._pipeline import Pipeline
from ._arrays import array_of, empty_beside
from ._windows import Window

# float64 holds every integer up to this one.
MOST_EXACT = 2**53
# The limits in <clfilter/kernel.hpp>.
_MOST_SIDE, _MOST_DENSE_SIDE = 65535, 4097


class Folding:
    """A letter for each axis. Neighbouring axes that are not filtered share one, and so count as one axis."""

    def __init__(self, shape: tuple[int, ...], filtered: set[int]) -> None:
        if len(filtered) > 3:
            raise NotImplementedError(
                f"a window that is not separable reaches along up to 3 axes, not {len(filtered)}"
            )
        runs = itertools.groupby(range(len(shape)), lambda axis: axis if axis in filtered else None)
        groups = [list(run) for _, run in runs]
        is_idle = [group[0] not in filtered for group in groups]
        has_channels = len(groups) > 1 and is_idle[-1] and math.prod(shape[groups[-1][0] :]) <= 4
        channels = groups.pop() if has_channels else []
        spatial = groups[1:] if len(groups) > 2 and is_idle[0] else groups
        if len(spatial) > 3:
            # All the other axes become frames, which takes a copy.
            channels, spatial = [], [[axis] for axis in sorted(filtered)]
        names = {axis: name for name, group in zip("XYZ", reversed(spatial), strict=False) for axis in group}
        self.letters = FoldedAxes(
            "".join(names.get(axis, "C" if axis in channels else "T") for axis in range(len(shape)))
        )
        # The array's axis for each of Z, Y and X, if it is one that is filtered.
        self._spatial = [None, None, *(group[0] if group[0] in filtered else None for group in spatial)][-3:]

    def along_zyx(self, values: Sequence[Any], otherwise: Any) -> list[Any]:
        """From a value for each of the array's axes."""
        return [otherwise if axis is None else values[axis] for axis in self._spatial]

    def options(self, window: Window, border: str) -> dict[str, Any]:
        return {"border": border, "anchor": self.along_zyx(window.anchors, 0)[::-1]}

    def entries(self, window: Window, entries: Array) -> Array:
        """An array of the window's size, as Z x Y x X."""
        return entries.reshape(self.along_zyx(window.sizes, 1))


@dataclass(frozen=True)
class Step:
    window: Window
    add_to: Callable[[Pipeline, Folding], object]
    # The most by which it can enlarge a sample. For a step that only picks samples, None.
    gain: float | None = None


# Steps on an image, and the factor of their result in a sum.
Term = tuple[float, Sequence[Step]]


def scipys_own(name: str) -> Any:
    try:
        return getattr(import_module("scipy.ndimage"), name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"clfilter.ndimage.{name} is SciPy's here; install scipy") from error


def calc_step(expression: str, gain: float | None = None) -> Step:
    return Step(Window((), ()), lambda pipeline, _: pipeline.calc(expression), gain)


def warn_caller(message: str) -> None:
    """The warning names the first line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def require_side(side: int) -> None:
    if side > _MOST_SIDE:
        raise NotImplementedError(f"a window is at most {_MOST_SIDE} a side")


def add_steps(pipeline: Pipeline, folding: Folding, steps: Sequence[Step]) -> None:
    for step in steps:
        require_side(max(step.window.sizes, default=1))
        step.add_to(pipeline, folding)


def _gain_of(steps: Sequence[Step]) -> float:
    return math.prod(max(1, step.gain or 1) for step in steps)


def require_dense(window: Window) -> None:
    """For a window that is not separable."""
    most = _MOST_DENSE_SIDE
    if len(window.axes) > 1 and (max(window.sizes) > most or math.prod(window.sizes) > most**2):
        raise NotImplementedError(
            f"a window that is not separable is at most {most} a side, and {most}**2 in all"
        )


def result_for(
    output: Any, image: Array, is_complex: bool = False, shape: tuple[int, ...] | None = None
) -> Array:
    """The array that SciPy's `output` stands for. By default it has the image's shape."""
    shape = image.shape if shape is None else shape
    if output is None:
        dtype = image.dtype.newbyteorder("=")
        output = np.promote_types(dtype, np.complex64) if is_complex else dtype
    if isinstance(output, type | np.dtype) and is_complex and np.dtype(output).kind != "c":
        warn_caller("promoting specified output dtype to complex")
        output = np.promote_types(output, np.complex64)
    result: Array = (
        empty_beside(image, output, shape) if isinstance(output, type | np.dtype | str) else array_of(output)
    )
    if result.shape != shape:
        raise RuntimeError(f"the output's shape is {result.shape}, and not {shape}")
    if result.dtype.kind not in ("c" if is_complex else "biufc"):
        raise RuntimeError(
            f"the output must have a {'complex' if is_complex else 'numeric'} dtype, not {result.dtype}"
        )
    return result


def store(values: Array, result: Array) -> Array:
    """Rounds and saturates, as the library does."""
    if isinstance(result, CudaArray):
        return _store_on_device(values, result)
    if result.dtype.kind == "b" and values.dtype.kind != "b":
        values = values > 0.5
    elif result.dtype.kind in "iu" and not np.can_cast(values.dtype, result.dtype):
        limits = np.iinfo(result.dtype)
        highest = np.nextafter(float(limits.max), 0) if limits.bits == 64 else limits.max
        values = np.nan_to_num(values.astype(np.float64)).round().clip(limits.min, highest)
    result[...] = values
    return result


def _store_on_device(values: Any, result: Any) -> Any:
    if result.dtype != np.int64:
        raise NeedsHost
    if values.dtype.kind == "f":
        whole = calc_step(f"isnan(x) ? 0 : clamp(round(x), {-(2.0**63)}, {math.nextafter(2**63, 0)})")
        values = run([whole], values, empty_beside(values, np.float64))
    result.assign(values)
    return result


def real_type_for(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    """The type that the library sums these in."""
    return np.result_type(np.float32, *dtypes)


def as_samples(image: Array, steps: Sequence[Step], wanted: np.dtype[Any]) -> Array:
    """In a type that the library has, and that holds the sums on the way to the `wanted` one."""
    dtype = image.dtype.newbyteorder("=")
    if dtype.kind in "iu" and dtype.itemsize == 8:
        largest = max(-int(image.min()), int(image.max()))
        gain = _gain_of(steps) if wanted.kind in "iu" else 1
        if largest > MOST_EXACT or largest * gain > MOST_EXACT * (1 + 1e-9):
            raise NotImplementedError(
                "integers or their sums beyond 2**53, which float64 does not hold exactly"
            )
        return image.astype(np.int32 if largest < 2**31 else np.float64)
    if dtype not in DTYPES:
        raise NotImplementedError(f"an array of {dtype}")
    return image


def _in_rounds(steps: Sequence[Step]) -> list[tuple[list[Step], set[int]]]:
    """Steps that follow one another stay on the device while they reach along three axes at most."""
    rounds: list[tuple[list[Step], set[int]]] = [([], set())]
    for step in steps:
        if rounds[-1][0] and len(rounds[-1][1] | step.window.axes) > 3:
            rounds.append(([], set()))
        rounds[-1][0].append(step)
        rounds[-1][1].update(step.window.axes)
    return rounds


def _run_folded(steps: Sequence[Step], filtered: set[int], image: Array, result: Any) -> Any:
    folding = Folding(image.shape, filtered)
    pipeline = Pipeline()
    pipeline._warns = False  # SciPy does not warn of clipping.
    add_steps(pipeline, folding, steps)
    if {image.dtype.char, result.dtype.char} == {"B", "H"}:
        pipeline.calc("x")  # Between uint8 and uint16 a Pipeline scales, unless it has such a step.
    return pipeline.run(image, axes=folding.letters, output=result)


def _wide_type(image: Array, result: Array) -> np.dtype[Any]:
    """For sums on the way from one to the other."""
    wanted = result.dtype.newbyteorder("=")
    return real_type_for(image.dtype, wanted if wanted in DTYPES else np.dtype(float))


def run(steps: Sequence[Step], image: Array, result: Array) -> Array:
    """From a real array into one of its shape, which may be the same."""
    if image.size == 0:
        return result
    if image.ndim == 0:
        run(steps, image[None], result[None])
        return result
    wanted = result.dtype.newbyteorder("=")
    image = as_samples(image, steps, wanted)
    is_exact = all(step.gain is None for step in steps)
    *earlier, last = _in_rounds(steps)
    between = image.dtype if is_exact else _wide_type(image, result)
    for some, filtered in earlier:
        image = _run_folded(some, filtered, image, empty_beside(image, between))
    if wanted in DTYPES:
        _run_folded(*last, image, result)
        return result
    return store(_run_folded(*last, image, empty_beside(image, between)), result)


def run_sum(terms: Sequence[Term], image: Array, result: Array, then: Sequence[Step] = ()) -> Array:
    """Adds up the terms and rounds once. The first has the factor 1. `then` follows on their sum."""
    window = Window.around([step.window for _, steps in terms for step in steps], image.ndim)
    if len(window.axes) > 3:
        wide = _wide_type(image, result)
        parts = [(factor, run(steps, image, empty_beside(image, wide))) for factor, steps in terms]
        return add_up(parts, result, then)

    def add_to(pipeline: Pipeline, folding: Folding) -> None:
        add_steps(pipeline, folding, terms[0][1])
        for factor, steps in terms[1:]:
            add_steps(pipeline.keep_as("total").take("in"), folding, steps)
            pipeline.add("@total", weights=(factor, 1))

    gain = sum(abs(factor) * _gain_of(steps) for factor, steps in terms)
    return run([Step(window, add_to, gain), *then], image, result)


def add_up(parts: Sequence[tuple[float, Array]], result: Array, then: Sequence[Step] = ()) -> Array:
    """Of arrays times factors, the first of which is 1."""

    def add_to(pipeline: Pipeline, _: Folding) -> None:
        for factor, part in parts[1:]:
            pipeline.add(part if part.ndim else part[None], weights=(1, factor))

    return run([Step(Window((), ()), add_to, len(parts)), *then], parts[0][1], result)
