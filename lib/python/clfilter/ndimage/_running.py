"""Runs steps on arrays of any number of axes, which it folds into the library's T, Z, Y, X and C."""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arguments import DTYPES, Array
from .._cuda import CudaArray, NeedsHost
from .._pipeline import Pipeline
from ._on_cuda import array_of, empty_beside, pointwise
from ._windows import Window

# float64 holds every integer up to this one.
MOST_EXACT = 2**53


class Folding:
    """Neighbouring axes that are not filtered become one. If too many are left, the array is reordered."""

    def __init__(self, shape: tuple[int, ...], filtered: set[int]) -> None:
        if len(filtered) > 3:
            raise NotImplementedError(
                f"a window that is not separable reaches along up to 3 axes, not {len(filtered)}"
            )
        self._filtered = filtered
        self._order = list(range(len(shape)))
        if not self._try_to_fold(shape):
            self._order.sort(key=filtered.__contains__)
            self._try_to_fold(shape)

    def _try_to_fold(self, shape: tuple[int, ...]) -> bool:
        runs = itertools.groupby(self._order, lambda axis: axis if axis in self._filtered else None)
        groups = [(axis, math.prod(shape[each] for each in run)) for axis, run in runs] or [(None, 1)]
        self.sizes = tuple(size for _, size in groups)
        has_channels = len(groups) > 1 and groups[-1][0] is None and groups[-1][1] <= 4
        groups = groups[:-1] if has_channels else groups
        has_frames = len(groups) > 2 and groups[0][0] is None
        groups = groups[1:] if has_frames else groups
        self.letters = "T" * has_frames + "ZYX"[-len(groups) :] + "C" * has_channels
        # The array's axis for each of Z, Y and X, if it is one that is filtered.
        self._spatial = [None, None, *(axis for axis, _ in groups)][-3:]
        return len(groups) <= 3

    def fold(self, array: Array) -> Array:
        return array.transpose(self._order).reshape(self.sizes)

    def unfold(self, folded: Array, shape: tuple[int, ...]) -> Array:
        return folded.reshape([shape[axis] for axis in self._order]).transpose(
            np.argsort(self._order).tolist()
        )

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


def pipeline_of(steps: Sequence[Step], folding: Folding) -> Pipeline:
    pipeline = Pipeline()
    pipeline._warns = False  # SciPy does not warn of clipping.
    for step in steps:
        if max(step.window.sizes, default=1) > 65535:
            raise NotImplementedError("a window is at most 65535 a side")
        step.add_to(pipeline, folding)
    return pipeline


def require_dense(window: Window) -> None:
    """For a window that is not separable."""
    if len(window.axes) > 1 and (max(window.sizes) > 4097 or math.prod(window.sizes) > 4097**2):
        raise NotImplementedError("a window that is not separable is at most 4097 a side, and 4097**2 in all")


def result_for(output: Any, image: Array, is_complex: bool = False) -> Array:
    """The array that SciPy's `output` stands for."""
    if output is None:
        dtype = image.dtype.newbyteorder("=")
        output = np.promote_types(dtype, np.complex64) if is_complex else dtype
    if isinstance(output, type | np.dtype) and is_complex and np.dtype(output).kind != "c":
        warnings.warn("promoting specified output dtype to complex", stacklevel=5)
        output = np.promote_types(output, np.complex64)
    result: Array = (
        empty_beside(image, output) if isinstance(output, type | np.dtype | str) else array_of(output)
    )
    if result.shape != image.shape:
        raise RuntimeError(f"the output's shape is {result.shape}, and not the input's {image.shape}")
    if result.dtype.kind not in ("c" if is_complex else "biufc"):
        raise RuntimeError(
            f"the output must have a {'complex' if is_complex else 'numeric'} dtype, not {result.dtype}"
        )
    return result


def store(values: Array, result: Array) -> Array:
    """Rounds and saturates, as the library does."""
    if isinstance(result, CudaArray):
        raise NeedsHost
    if result.dtype.kind == "b" and values.dtype.kind != "b":
        values = values > 0.5
    elif result.dtype.kind in "iu" and not np.can_cast(values.dtype, result.dtype):
        limits = np.iinfo(result.dtype)
        highest = np.nextafter(float(limits.max), 0) if limits.bits == 64 else limits.max
        values = np.nan_to_num(values.astype(np.float64)).round().clip(limits.min, highest)
    result[...] = values
    return result


def real_type_for(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    """The type that the library sums these in."""
    return np.result_type(np.float32, *dtypes)


def _as_samples(image: Array, steps: Sequence[Step], wanted: np.dtype[Any]) -> Array:
    """In a type that the library has, and from which it keeps the values on the way to the `wanted` one."""
    dtype = image.dtype.newbyteorder("=")
    if dtype.kind in "iu" and dtype.itemsize == 8:
        largest = max(-int(image.min()), int(image.max()))
        gain = math.prod(max(1, step.gain or 1) for step in steps) if wanted.kind in "iu" else 1
        if largest > MOST_EXACT or largest * gain > MOST_EXACT * (1 + 1e-9):
            raise NotImplementedError(
                "integers or their sums beyond 2**53, which float64 does not hold exactly"
            )
        return image.astype(np.int32 if largest < 2**31 else np.float64)
    if dtype not in DTYPES:
        raise NotImplementedError(f"an array of {dtype}")
    if {dtype.char, wanted.char} != {"B", "H"}:
        return image
    # Between uint8 and uint16 a Pipeline scales.
    if isinstance(image, CudaArray):
        return pointwise(Pipeline(), image, empty_beside(image, np.float32))
    return image.astype(np.float32)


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
    folded = folding.fold(result)
    pipeline_of(steps, folding).run(folding.fold(image), axes=folding.letters, output=folded)
    is_view = (
        folded.address == result.address
        if isinstance(folded, CudaArray)
        else np.may_share_memory(folded, result)
    )
    if not is_view:
        result[...] = folding.unfold(folded, result.shape)
    return result


def run(steps: Sequence[Step], image: Array, result: Array) -> Array:
    """From a real array into one of its shape, which may be the same."""
    if image.size == 0:
        return result
    wanted = result.dtype.newbyteorder("=")
    image = _as_samples(image, steps, wanted)
    is_exact = all(step.gain is None for step in steps)
    *earlier, last = _in_rounds(steps)
    between = (
        image.dtype
        if is_exact
        else real_type_for(image.dtype, wanted if wanted in DTYPES else np.dtype(float))
    )
    for some, filtered in earlier:
        image = _run_folded(some, filtered, image, empty_beside(image, between))
    if wanted in DTYPES:
        _run_folded(*last, image, result)
        return result
    return store(_run_folded(*last, image, np.empty(image.shape, between)), result)
