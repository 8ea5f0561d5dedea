"""Stands in for the filters of scipy.ndimage, with their signatures.

It takes 1-D and 2-D arrays, and H x W x C arrays whose last axis is not filtered. What it cannot do raises
NotImplementedError. Integer results round to nearest and saturate, where SciPy's truncate and wrap around.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import DTYPES, Array
from ._pipeline import Pipeline

__all__ = [
    "convolve", "convolve1d", "correlate", "correlate1d", "gaussian_filter", "laplace", "maximum_filter",
    "median_filter", "minimum_filter", "sobel", "uniform_filter",
]  # fmt: skip

_Axes = int | Sequence[int] | None
_Ints = int | Sequence[int]
_Modes = str | Sequence[str]
_BORDERS = {"reflect": "symmetric", "grid-mirror": "symmetric", "mirror": "reflect101", "nearest": "clamp"}
_BORDERS |= {"wrap": "wrap", "grid-wrap": "wrap"}


def _border(mode: str, cval: float) -> str:
    if mode in ("constant", "grid-constant"):
        return f"constant:{float(cval)!r}"
    if mode not in _BORDERS:
        raise RuntimeError(f"boundary mode {mode!r} not supported")
    return _BORDERS[mode]


def _one_border(mode: _Modes, cval: float, axes: list[int]) -> str:
    borders = {_border(each, cval) for each in _each(mode, axes)} or {"clamp"}
    if len(borders) != 1:
        raise NotImplementedError("this filter takes one mode for all axes")
    return borders.pop()


def _axes(axes: _Axes, ndim: int) -> list[int]:
    chosen = range(ndim) if axes is None else np.atleast_1d(axes).tolist()
    if any(not -ndim <= axis < ndim for axis in chosen) or len({axis % ndim for axis in chosen}) < len(
        chosen
    ):
        raise ValueError(f"the axes {axes} are not distinct axes of an array with {ndim}")
    return [axis % ndim for axis in chosen]


def _in_array_order(axes: list[int], ndim: int, origin: _Ints) -> tuple[list[int], list[int]]:
    """The axes of an array of weights, and their origins.

    SciPy lays such an array over the axes in rising order, however they are listed. The origins follow the
    list, unless it has all axes.
    """
    origins = _each(origin, axes)
    return sorted(axes), origins if len(axes) == ndim else [origins[k] for k in np.argsort(axes)]


def _each(value: Any, axes: list[int]) -> list[Any]:
    values = list(value) if np.ndim(value) > 0 else [value] * len(axes)
    if len(values) != len(axes):
        raise RuntimeError("sequence argument must have length equal to input rank")
    return values


def _window(ndim: int, axes: list[int], sizes: Sequence[int], origin: _Ints) -> tuple[list[int], list[int]]:
    """A window's (height, width) and its anchor's (x, y)."""
    shape, anchor = [1] * max(ndim, 3), [0] * max(ndim, 3)
    for axis, size, shift in zip(axes, sizes, _each(origin, axes), strict=True):
        place = 1 if ndim == 1 else axis
        shape[place], anchor[place] = size, size // 2 + shift
        if not 0 <= anchor[place] < size:
            raise ValueError(f"invalid origin {shift} for a size of {size}")
    if ndim not in (1, 2, 3) or shape[2] != 1:
        raise NotImplementedError("arrays are 1-D, 2-D, or H x W x C with a last axis that is not filtered")
    if max(shape) > (65535 if min(shape[:2]) == 1 else 4097):
        raise NotImplementedError("a window is at most 4097 a side, or 65535 in a single row or column")
    return shape[:2], anchor[1::-1]


def _weigh(
    pipeline: Pipeline, ndim: int, axes: list[int], weights: Array, origin: _Ints, border: str
) -> Pipeline:
    if weights.ndim != len(axes) or weights.size == 0:
        raise RuntimeError("filter weights array has incorrect shape")
    if np.iscomplexobj(weights):
        raise NotImplementedError("complex weights")
    shape, anchor = _window(ndim, axes, weights.shape, origin)
    return pipeline.correlate(
        weights.transpose(np.argsort(axes)).reshape(shape), border=border, anchor=anchor
    )


def _run(pipeline: Pipeline, input: ArrayLike, output: Any) -> Array:
    image = np.asarray(input)
    result = (
        output
        if isinstance(output, np.ndarray)
        else np.empty(image.shape, image.dtype if output is None else output)
    )
    if result.shape != image.shape:
        raise RuntimeError("output shape not correct")
    if image.dtype.kind not in "biuf" or result.dtype.kind not in "biuf" or image.ndim not in (1, 2, 3):
        raise NotImplementedError(f"an array of {image.dtype} with {image.ndim} axes")
    if image.dtype.kind in "iu" and image.size and max(-int(image.min()), int(image.max())) > 2**53:
        raise NotImplementedError("integers beyond 2**53, which float64 does not hold exactly")
    if image.dtype.newbyteorder("=") not in DTYPES:
        image = image.astype(np.float32 if image.dtype.itemsize <= 2 else np.float64)
    # Between uint8 and uint16 a Pipeline scales, where SciPy keeps the values.
    rescales = image.dtype.kind == result.dtype.kind == "u" and image.itemsize != result.itemsize
    direct = result if result.dtype in DTYPES and not rescales else np.empty(image.shape, np.float64)

    pipeline._warns = False  # SciPy does not warn of clipping.
    parts: list[Any] = (
        [np.s_[..., k : k + 4] for k in range(0, image.shape[2], 4)] if image.ndim == 3 else [...]
    )
    for part in parts if image.size else []:
        pipeline.run(image[part], output=direct[part])
    if direct is not result and result.dtype.kind in "iu":
        limits = np.iinfo(result.dtype)
        highest = np.nextafter(float(limits.max), 0) if limits.bits == 64 else limits.max
        direct = np.nan_to_num(direct).round().clip(limits.min, highest)
    if direct is not result:
        result[...] = direct > 0.5 if result.dtype.kind == "b" else direct
    return result


def _separable(input: ArrayLike, output: Any, lines: list[tuple[int, Array, int, str]]) -> Array:
    """Applies (axis, weights, origin, border) in turn, and in one launch where that gives the same."""
    ndim, pipeline = np.ndim(input), Pipeline()
    if len(lines) == 2:
        (first, down, first_origin, border), (second, across, second_origin, other) = lines
        beyond_stays = not border.startswith("constant") or border == "constant:0.0"
        if border == other and beyond_stays and max(down.size, across.size) <= 127:
            both = _weigh(
                pipeline, ndim, [first, second], np.outer(down, across), [first_origin, second_origin], border
            )
            return _run(both, input, output)
    for axis, weights, origin, border in lines:
        _weigh(pipeline, ndim, [axis], weights, origin, border)
    return _run(pipeline, input, output)


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: _Ints = 0,
    *,
    axes: _Axes = None,
) -> Array:
    ndim = np.ndim(input)
    chosen, origins = _in_array_order(_axes(axes, ndim), ndim, origin)
    pipeline = _weigh(Pipeline(), ndim, chosen, np.asarray(weights), origins, _one_border(mode, cval, chosen))
    return _run(pipeline, input, output)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: _Ints = 0,
    *,
    axes: _Axes = None,
) -> Array:
    chosen, shifts = _in_array_order(_axes(axes, np.ndim(input)), np.ndim(input), origin)
    turned = [-shift - (size + 1) % 2 for shift, size in zip(shifts, np.shape(weights), strict=False)]
    return correlate(input, np.flip(weights), output, mode, cval, turned, axes=chosen)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    return correlate(input, weights, output, mode, cval, origin, axes=axis)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    return convolve(input, weights, output, mode, cval, origin, axes=axis)


def _gaussian(sigma: float, order: int, radius: int) -> Array:
    """Weights for correlation. Derivative n of a bell is the bell times Hermite's polynomial n."""
    if order < 0 or radius < 0:
        raise ValueError("order and radius must be non-negative")
    x = np.arange(-radius, radius + 1) / sigma
    bell = np.exp(-x * x / 2)
    weights: Array = np.polynomial.HermiteE.basis(order)(x) * bell / bell.sum() / sigma**order
    return weights


def gaussian_filter(
    input: ArrayLike,
    sigma: float | Sequence[float],
    order: _Ints = 0,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: _Ints | None = None,
    axes: _Axes = None,
) -> Array:
    chosen = _axes(axes, np.ndim(input))
    settings = zip(chosen, *(_each(value, chosen) for value in (sigma, order, radius, mode)), strict=True)
    lines = [
        (
            axis,
            _gaussian(spread, n, int(truncate * spread + 0.5) if reach is None else reach),
            0,
            _border(edge, cval),
        )
        for axis, spread, n, reach, edge in settings
        if spread > 1e-15
    ]
    return _separable(input, output, lines)


def uniform_filter(
    input: ArrayLike,
    size: _Ints = 3,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: float = 0.0,
    origin: _Ints = 0,
    *,
    axes: _Axes = None,
) -> Array:
    chosen = _axes(axes, np.ndim(input))
    settings = zip(chosen, *(_each(value, chosen) for value in (size, origin, mode)), strict=True)
    lines = [
        (axis, np.full(n, 1 / n), shift, _border(edge, cval)) for axis, n, shift, edge in settings if n > 1
    ]
    return _separable(input, output, lines)


def sobel(
    input: ArrayLike, axis: int = -1, output: Any = None, mode: _Modes = "reflect", cval: float = 0.0
) -> Array:
    every = _axes(None, np.ndim(input))
    along, modes = _axes(axis, len(every))[0], _each(mode, every)
    lines = [
        (k, np.array([-1, 0, 1] if k == along else [1, 2, 1]), 0, _border(modes[k], cval)) for k in every
    ]
    return _separable(input, output, sorted(lines, key=lambda line: line[0] != along))


def laplace(
    input: ArrayLike, output: Any = None, mode: _Modes = "reflect", cval: float = 0.0, *, axes: _Axes = None
) -> Array:
    chosen = _axes(axes, np.ndim(input))
    distance = np.abs(np.indices([3] * len(chosen)) - 1).sum(axis=0)
    weights = (distance == 1) - 2 * len(chosen) * (distance == 0)
    return _run(
        _weigh(Pipeline(), np.ndim(input), chosen, weights, 0, _one_border(mode, cval, chosen)), input, output
    )


def _rank_filter(step: Callable[..., Pipeline], name: str) -> Callable[..., Array]:
    def rank_filter(
        input: ArrayLike,
        size: _Ints | None = None,
        footprint: ArrayLike | None = None,
        output: Any = None,
        mode: _Modes = "reflect",
        cval: float = 0.0,
        origin: _Ints = 0,
        *,
        axes: _Axes = None,
    ) -> Array:
        chosen = _axes(axes, np.ndim(input))
        if footprint is None and size is None:
            raise RuntimeError("no footprint or filter size provided")
        is_full = footprint is None or bool(np.all(footprint))
        sizes = _each(size if footprint is None else np.shape(footprint), chosen)
        # SciPy takes a rectangle's minimum or maximum an axis at a time, as listed, and the rest at once.
        if step is Pipeline.median or not is_full:
            chosen, origin = _in_array_order(chosen, np.ndim(input), origin)
        shape, anchor = _window(np.ndim(input), chosen, sizes, origin)
        window = shape if is_full else np.asarray(footprint, bool).reshape(shape)
        return _run(
            step(Pipeline(), window, border=_one_border(mode, cval, chosen), anchor=anchor), input, output
        )

    rank_filter.__name__ = rank_filter.__qualname__ = name
    return rank_filter


median_filter = _rank_filter(Pipeline.median, "median_filter")
minimum_filter = _rank_filter(Pipeline.erode, "minimum_filter")
maximum_filter = _rank_filter(Pipeline.dilate, "maximum_filter")
