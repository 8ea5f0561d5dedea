"""Weighted sums: correlations, Gaussians, boxes and derivatives."""

import functools
import numbers
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._arguments import Array
from .._pipeline import Pipeline
from ._arrays import array_of, empty_beside
from ._running import (
    Folding,
    Step,
    add_up,
    calc_step,
    real_type_for,
    require_dense,
    require_side,
    result_for,
    run,
    run_sum,
    store,
)
from ._windows import Axes, Ints, Modes, Window, axes_in, border_of, for_each, one_mode

__all__ = [
    "convolve", "convolve1d", "correlate", "correlate1d", "gaussian_filter", "gaussian_filter1d",
    "gaussian_gradient_magnitude", "gaussian_laplace", "laplace", "prewitt", "sobel", "uniform_filter",
    "uniform_filter1d",
]  # fmt: skip

# Gives the steps for a real array, from the real or the imaginary part of cval.
_StepsFor = Callable[[float], list[Step]]


@dataclass(frozen=True)
class _Line:
    """Weights along one axis."""

    axis: int
    weights: Array
    mode: str
    origin: int = 0


def _dense_step(window: Window, weights: Array, border: str) -> Step:
    require_dense(window)

    def add_to(pipeline: Pipeline, folding: Folding) -> None:
        pipeline.correlate(folding.entries(window, weights), **folding.options(window, border))

    return Step(window, add_to, float(np.abs(weights).sum()))


def _product_step(ndim: int, lines: Sequence[_Line], border: str) -> Step:
    """Up to three lines at once."""
    window = Window.along(
        ndim,
        [line.axis for line in lines],
        [line.weights.size for line in lines],
        [line.origin for line in lines],
    )
    by_axis = [
        next((line.weights.tolist() for line in lines if line.axis == axis), [1]) for axis in range(ndim)
    ]
    scale = float(np.prod([line.weights[0] for line in lines if line.weights.size == 1]))

    def add_to(pipeline: Pipeline, folding: Folding) -> None:
        along_z, column, row = (line if len(line) > 1 else [1] for line in folding.along_zyx(by_axis, [1]))
        kernel = _core.Kernel.outer_product(column, row, along_z)
        pipeline.correlate(kernel, scale=scale, **folding.options(window, border))

    return Step(window, add_to, float(np.prod([np.abs(line.weights).sum() for line in lines])))


def _separable_steps(ndim: int, lines: Sequence[_Line], cval: float) -> list[Step]:
    """Lines under one border share a step, unless each is to see a constant afresh."""
    groups: list[tuple[str, list[_Line]]] = []
    for line in lines:
        border = border_of(line.mode, cval)
        stays_beyond = cval == 0 or not border.startswith("constant")
        if not (groups and groups[-1][0] == border and stays_beyond and len(groups[-1][1]) < 3):
            groups.append((border, []))
        groups[-1][1].append(line)
    return [_product_step(ndim, group, border) for border, group in groups]


def _real_parts(image: Array, cval: complex, result: Array) -> list[tuple[Array, float, Array]]:
    if image.dtype.kind != "c":
        return [(image, float(cval), result)]  # type: ignore[arg-type]
    return [(image.real, cval.real, result.real), (image.imag, cval.imag, result.imag)]


def _run_linear(steps_for: _StepsFor, image: Array, cval: complex, result: Array) -> Array:
    """Real weights on an array that may be complex."""
    for part, value, target in _real_parts(image, cval, result):
        run(steps_for(value), part, target)
    return result


def _separable(input: ArrayLike, output: Any, lines: Sequence[_Line], cval: complex) -> Array:
    image = array_of(input)
    result = result_for(output, image, image.dtype.kind == "c")
    return _run_linear(functools.partial(_separable_steps, image.ndim, lines), image, cval, result)


def _correlate(
    input: ArrayLike,
    weights: Array,
    output: Any,
    mode: Modes,
    cval: complex,
    origin: Ints,
    axes: Axes,
    turned: bool,
) -> Array:
    image = array_of(input)
    if image.dtype.kind != "c" and np.iscomplexobj(cval):
        raise ValueError("cval can be complex only if the input is")
    chosen = axes_in(axes, image.ndim)
    window = Window.of_array("weights", weights.shape, image.ndim, chosen, origin)
    if turned:
        window, weights = window.turned(), np.flip(weights)

    def steps_with(part: Array) -> _StepsFor:
        return lambda value: [_dense_step(window, part, border_of(one_mode(mode, chosen), value))]

    result = result_for(output, image, "c" in (image.dtype.kind, weights.dtype.kind))
    if weights.dtype.kind != "c":
        return _run_linear(steps_with(weights.astype(np.float64)), image, cval, result)

    sign = 1 if turned else -1  # A correlation takes the weights' conjugates.
    if image.dtype.kind != "c":
        _run_linear(steps_with(weights.real), image, cval, result.real)
        _run_linear(steps_with(sign * weights.imag), image, cval, result.imag)
        return result

    wide = real_type_for(image.dtype, result.real.dtype)
    by_real, by_imaginary = (
        _run_linear(steps_with(part), image, cval, empty_beside(image, wide))
        for part in (weights.real, weights.imag)
    )
    add_up([(1, by_real.real), (-sign, by_imaginary.imag)], result.real)
    add_up([(1, by_real.imag), (sign, by_imaginary.real)], result.imag)
    return result


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The weighted sum of each window, along up to three axes."""
    return _correlate(input, np.asarray(weights), output, mode, cval, origin, axes, turned=False)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """correlate() with the weights turned by 180 degrees."""
    return _correlate(input, np.asarray(weights), output, mode, cval, origin, axes, turned=True)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """correlate() along one axis."""
    return correlate(input, weights, output, mode, cval, origin, axes=operator.index(axis))


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """convolve() along one axis."""
    return convolve(input, weights, output, mode, cval, origin, axes=operator.index(axis))


def _bell(sigma: float, order: int, truncate: float, radius: int | None) -> Array:
    reach = int(truncate * float(sigma) + 0.5) if radius is None else radius
    if order < 0 or not isinstance(reach, numbers.Integral) or reach < 0:
        raise ValueError(f"order and radius are whole numbers of 0 or more, not {order} and {reach}")
    require_side(2 * int(reach) + 1)
    return np.array(_core.gaussian_weights(abs(float(sigma)), order, int(reach)))


def _gaussian_lines(
    ndim: int,
    sigma: Any,
    order: Ints,
    mode: Modes,
    truncate: float = 4.0,
    radius: Ints | None = None,
    axes: Axes = None,
) -> list[_Line]:
    chosen = axes_in(axes, ndim)
    settings = zip(chosen, *(for_each(value, chosen) for value in (sigma, order, radius, mode)), strict=True)
    return [
        _Line(axis, _bell(spread, n, truncate, reach), edge)
        for axis, spread, n, reach, edge in settings
        if spread > 1e-15
    ]


def gaussian_filter(
    input: ArrayLike,
    sigma: float | Sequence[float],
    order: Ints = 0,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: Ints | None = None,
    axes: Axes = None,
) -> Array:
    """A Gaussian, or a derivative of one, along any number of axes."""
    lines = _gaussian_lines(np.ndim(input), sigma, order, mode, truncate, radius, axes)
    return _separable(input, output, lines, cval)


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """gaussian_filter() along one axis."""
    return correlate1d(input, _bell(sigma, order, truncate, radius), axis, output, mode, cval)


def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The mean of each window, along any number of axes."""
    chosen = axes_in(axes, np.ndim(input))
    settings = zip(chosen, *(for_each(value, chosen) for value in (size, mode, origin)), strict=True)
    lines = [
        _Line(axis, np.full(int(n), 1 / int(n)), edge, shift) for axis, n, edge, shift in settings if n > 1
    ]
    return _separable(input, output, lines, cval)


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """uniform_filter() along one axis."""
    chosen = axes_in(axis, np.ndim(input))
    Window.along(np.ndim(input), chosen, [size], [origin])
    return uniform_filter(input, size, output, mode, cval, origin, axes=chosen)


def _edges(input: ArrayLike, axis: int, smoothing: list[int], output: Any, mode: Modes, cval: float) -> Array:
    every = axes_in(None, np.ndim(input))
    (along,), modes = axes_in(axis, len(every)), for_each(mode, every)
    lines = [_Line(k, np.array(smoothing), modes[k]) for k in every if k != along]
    return _separable(input, output, [_Line(along, np.array([-1, 0, 1]), modes[along]), *lines], cval)


def sobel(
    input: ArrayLike, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: float = 0.0
) -> Array:
    """The difference along one axis, under the weights 1 2 1 along the others."""
    return _edges(input, axis, [1, 2, 1], output, mode, cval)


def prewitt(
    input: ArrayLike, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: float = 0.0
) -> Array:
    """The difference along one axis, under the weights 1 1 1 along the others."""
    return _edges(input, axis, [1, 1, 1], output, mode, cval)


def _sum_over_axes(
    image: Array,
    output: Any,
    mode: Modes,
    cval: complex,
    axes: list[int],
    lines_for: Callable[[int, str], list[_Line]],
    as_length: bool = False,
) -> Array:
    """Of the results under lines_for(axis, mode). `as_length` gives the root of the sum of their squares."""
    result = result_for(output, image, image.dtype.kind == "c")
    each = [lines_for(axis, edge) for axis, edge in zip(axes, for_each(mode, axes), strict=True)]
    if not each:
        return _separable(image, result, [], cval)
    if as_length and image.dtype.kind == "c":
        # The library has no complex root.
        image, wide = np.asarray(image), real_type_for(image.dtype, result.dtype)
        return store(np.sqrt(sum(_separable(image, wide, lines, cval) ** 2 for lines in each)), result)

    after, then = ([calc_step("x * x", 1)], [calc_step("sqrt(x)", 1)]) if as_length else ([], [])
    for part, value, target in _real_parts(image, cval, result):
        run_sum(
            [(1, _separable_steps(image.ndim, lines, value) + after) for lines in each], part, target, then
        )
    return result


def laplace(
    input: ArrayLike, output: Any = None, mode: Modes = "reflect", cval: float = 0.0, *, axes: Axes = None
) -> Array:
    """The sum of the second differences along each axis."""
    image = array_of(input)
    chosen = axes_in(axes, image.ndim)
    if 1 <= len(chosen) <= 3 and isinstance(mode, str):
        distance = np.abs(np.indices([3] * len(chosen)) - 1).sum(axis=0)
        return correlate(
            image, (distance == 1) - 2 * len(chosen) * (distance == 0), output, mode, cval, axes=chosen
        )
    return _sum_over_axes(
        image, output, mode, cval, chosen, lambda axis, edge: [_Line(axis, np.array([1, -2, 1]), edge)]
    )


def _derivative(
    ndim: int, sigmas: Any, order: int, options: dict[str, Any]
) -> Callable[[int, str], list[_Line]]:
    return lambda along, mode: _gaussian_lines(
        ndim, sigmas, [order * (axis == along) for axis in range(ndim)], mode, **options
    )


def gaussian_laplace(
    input: ArrayLike,
    sigma: float | Sequence[float],
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The sum of a Gaussian's second derivatives. `kwargs` go to gaussian_filter()."""
    image = array_of(input)
    chosen = axes_in(axes, image.ndim)
    # As in SciPy, the sigmas follow the list of axes unless it has all.
    given = dict(
        zip(sorted(chosen) if len(chosen) == image.ndim else chosen, for_each(sigma, chosen), strict=True)
    )
    sigmas = [given.get(axis, 0) for axis in range(image.ndim)]
    return _sum_over_axes(image, output, mode, cval, chosen, _derivative(image.ndim, sigmas, 2, kwargs))


def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: float | Sequence[float],
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The length of a Gaussian's gradient. As in SciPy, it smooths along all axes, whatever `axes` lists."""
    image = array_of(input)
    slope = _derivative(image.ndim, sigma, 1, kwargs)
    return _sum_over_axes(image, output, mode, cval, axes_in(axes, image.ndim), slope, as_length=True)
