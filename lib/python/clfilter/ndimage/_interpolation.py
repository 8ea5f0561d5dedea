"""Splines through an array's samples, at other positions."""

from __future__ import annotations

import dataclasses
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _settings
from .._arguments import DTYPES, Array
from .._cuda import CudaArray
from .._layout import FoldedAxes
from .._pipeline import Pipeline
from ._arrays import array_of, empty_beside
from ._running import as_samples, real_type_for, result_for, store, warn_caller
from ._windows import for_each

__all__ = [
    "affine_transform",
    "map_coordinates",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "zoom",
]

_MODES = ("constant", "grid-constant", "nearest", "reflect", "mirror", "wrap", "grid-wrap")

# From a real array and its part of `cval` into a result.
_Work = Callable[[Any, float, Any], object]


@dataclasses.dataclass(frozen=True)
class _Spline:
    order: int
    mode: str
    prefilter: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.order <= 5:
            raise RuntimeError(f"a spline's order is 0 to 5, not {self.order}")
        if self.mode not in (*_MODES, "grid-mirror"):
            raise RuntimeError(f"unknown mode {self.mode!r}; use one of {', '.join(_MODES)}")

    def settings(self) -> dict[str, object]:
        return {"order": operator.index(self.order), "mode": self.mode.replace("grid-mirror", "reflect")}

    @property
    def keeps_samples(self) -> bool:
        """Whether an axis stays as it is where its positions do."""
        return self.order < 2 or bool(self.prefilter)


def _input_of(input: Any) -> Any:
    image = array_of(input)
    if image.ndim < 1:
        raise RuntimeError("the input needs at least one axis")
    return image


def _with_axes(array: Any, count: int) -> Any:
    """A view with axes of length 1 before its own."""
    more = count - array.ndim
    if isinstance(array, CudaArray):
        return dataclasses.replace(
            array, shape=(1,) * more + array.shape, strides=(0,) * more + array.strides
        )
    return array[(None,) * more]


def _in_parts(work: _Work, image: Any, cval: Any, output: Any, shape: Sequence[int]) -> Any:
    """Makes the result, and calls `work` for the real and the imaginary part."""
    is_complex = image.dtype.kind == "c"
    result = result_for(output, image, is_complex, tuple(shape))
    if result.size > 0 and image.size == 0:
        result[...] = cval
    elif result.size > 0 and is_complex:
        work(image.real, float(np.real(cval)), result.real)
        work(image.imag, float(np.imag(cval)), result.imag)
    elif result.size > 0:
        work(image, float(cval), result)
    return result


def _letters_for(shape: Sequence[int], moved: Sequence[int]) -> FoldedAxes:
    """The axes that are not moved are channels if they are last and few, and otherwise frames."""
    names = dict(zip(reversed(moved), "XYZ", strict=False))
    has_channels = math.prod(shape[max(moved) + 1 :]) <= 4
    return FoldedAxes(
        "".join(
            names.get(axis, "C" if has_channels and axis > max(moved) else "T") for axis in range(len(shape))
        )
    )


def _run_step(
    operation: str, settings: dict[str, object], image: Any, moved: Sequence[int], result: Any
) -> Any:
    pipeline = Pipeline()
    pipeline._warns = False
    pipeline._apply(operation, settings)
    wanted = result.dtype.newbyteorder("=")
    image = as_samples(image, [], wanted)
    target = result if wanted in DTYPES else empty_beside(image, np.float64, result.shape)
    pipeline.run(image, axes=_letters_for(image.shape, moved), output=target)
    return result if target is result else store(target, result)


def _warp(
    image: Any, moved: Sequence[int], spline: _Spline, cval: float, result: Any, where: dict[str, object]
) -> Any:
    if len(moved) > 3:
        raise NotImplementedError(f"positions may mix up to 3 axes, not {len(moved)}")
    size = [float(result.shape[axis]) for axis in reversed(moved)] + [1.0] * (3 - len(moved))
    settings = spline.settings() | {"size": size, "cval": cval, "prefilter": bool(spline.prefilter)}
    return _run_step("interpolate", settings | where, image, moved, result)


def _in_rounds(
    axes: Sequence[int], image: Any, result: Any, run: Callable[[Any, Sequence[int], Any], Any]
) -> None:
    """For work in which each axis is on its own. The library takes three at a time."""
    wide = real_type_for(image.dtype, result.dtype if result.dtype in DTYPES else np.dtype(float))
    while len(axes) > 3:
        shape = [(result if axis in axes[:3] else image).shape[axis] for axis in range(image.ndim)]
        image, axes = run(image, axes[:3], empty_beside(image, wide, tuple(shape))), axes[3:]
    run(image, axes, result)


def _transform(
    image: Any,
    matrix: Array,
    offset: Array,
    spline: _Spline,
    cval: float,
    result: Any,
    axes: Sequence[int] | None = None,
) -> None:
    """`axes` are those that the matrix may move. By default that is all."""
    count = max(image.ndim, result.ndim)
    full, start = np.zeros((count, count)), np.zeros(count)
    full[count - image.ndim :, count - result.ndim :], start[count - image.ndim :] = matrix, offset
    image, result = _with_axes(image, count), _with_axes(result, count)
    changes = full != np.eye(count)
    is_moved = changes.any(0) | changes.any(1) | (start != 0) | np.not_equal(image.shape, result.shape)
    moved = [axis for axis in axes or range(count) if is_moved[axis] or not spline.keeps_samples] or [
        count - 1
    ]

    def run(source: Any, some: Sequence[int], target: Any) -> Any:
        rows, order = np.eye(3, 4), list(reversed(some))[:3]
        rows[: len(order), : len(order)], rows[: len(order), 3] = full[np.ix_(order, order)], start[order]
        return _warp(source, some, spline, cval, target, {"matrix": rows.ravel().tolist()})

    if np.count_nonzero(full) == np.count_nonzero(full.diagonal()):
        _in_rounds(moved, image, result, run)
    else:
        run(image, moved, result)


def _transformed(
    image: Any,
    matrix: Array,
    offset: Any,
    spline: _Spline,
    cval: Any,
    output: Any,
    shape: Sequence[int],
    axes: Sequence[int] | None = None,
) -> Any:
    """Makes the result of _transform(), for a complex array too."""

    def work(part: Any, value: float, result: Any) -> None:
        _transform(part, matrix, np.asarray(offset, np.float64), spline, value, result, axes)

    return _in_parts(work, image, cval, output, shape)


def _filtered(image: Any, axes: Sequence[int], spline: _Spline, output: Any) -> Any:
    def run(source: Any, some: Sequence[int], target: Any) -> Any:
        flags = [float(k < len(some)) for k in range(3)]
        if spline.order < 2:
            return _run_step("calc", {"expression": "x"}, source, some, target)
        return _run_step("spline_filter", spline.settings() | {"axes": flags}, source, some, target)

    def work(part: Any, _: float, result: Any) -> None:
        _in_rounds(
            axes or [0], _with_axes(part, max(part.ndim, 1)), _with_axes(result, max(part.ndim, 1)), run
        )

    return _in_parts(work, image, 0, output, image.shape)


def spline_filter1d(
    input: Any, order: int = 3, axis: int = -1, output: Any = np.float64, mode: str = "mirror"
) -> Any:
    """The coefficients of the spline through the samples, along one axis."""
    image, spline = array_of(input), _Spline(order, mode)
    if order >= 2 and not -image.ndim <= axis < image.ndim:
        raise np.exceptions.AxisError(axis, image.ndim)
    return _filtered(image, [axis % image.ndim] if order >= 2 else [], spline, output)


def spline_filter(input: Any, order: int = 3, output: Any = np.float64, mode: str = "mirror") -> Any:
    """The coefficients of the spline through the samples, along all axes."""
    if order < 2:
        raise RuntimeError(f"the order of a spline filter is 2 to 5, not {order}")
    image = array_of(input)
    return _filtered(image, range(image.ndim), _Spline(order, mode), output)


def _positions_along(coordinates: Any, axis: int, count: int) -> Any:
    if isinstance(coordinates, CudaArray):
        address = coordinates.address + axis * coordinates.strides[0]
        return _with_axes(
            dataclasses.replace(
                coordinates, address=address, shape=coordinates.shape[1:], strides=coordinates.strides[1:]
            ),
            count,
        )
    return _with_axes(coordinates[axis], count)


def map_coordinates(
    input: Any,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Any:
    """The spline's values at the positions that `coordinates` holds, one array for each axis."""
    image, places, spline = _input_of(input), array_of(coordinates), _Spline(order, mode, prefilter)
    if places.dtype.kind == "c":
        raise TypeError("coordinates are real")
    if places.ndim < 2 or places.shape[0] != image.ndim:
        raise RuntimeError(
            f"coordinates of the shape {places.shape} do not suit an input of {image.ndim} axes"
        )
    if places.dtype not in (np.float32, np.float64):
        places = places.astype(np.float64)

    def work(part: Any, value: float, result: Any) -> None:
        own, target = places, result
        if result.ndim > part.ndim:
            own = np.asarray(places).reshape(part.ndim, -1)
            target = np.empty(own.shape[1:], result.dtype)
        positions = [
            _settings.image("coordinates", _positions_along(own, axis, part.ndim))
            for axis in range(part.ndim)
        ]
        _warp(
            part,
            range(part.ndim),
            spline,
            value,
            _with_axes(target, part.ndim),
            {"positions": positions[::-1]},
        )
        if target is not result:
            result[...] = target.reshape(result.shape)

    return _in_parts(work, image, cval, output, places.shape[1:])


def _matrix_and_offset(matrix: Any, offset: Any, axes_in: int, axes_out: int) -> tuple[Array, Array]:
    given = np.asarray(matrix, np.float64)
    if given.ndim == 2 and given.shape[1] == axes_in + 1 and given.shape[0] in (axes_in, axes_in + 1):
        if given.shape[0] > axes_in and given[-1].tolist() != [0] * axes_in + [1]:
            raise ValueError(f"the last row of a matrix of {given.shape} is {[0] * axes_in + [1]}")
        given, offset = given[:axes_in, :axes_in], given[:axes_in, axes_in]
    square = np.diag(given) if given.ndim == 1 else given
    if square.shape != (axes_in, axes_out):
        raise RuntimeError(f"a matrix of {given.shape} does not take {axes_out} axes to {axes_in}")
    return square, np.asarray(for_each(offset, list(range(axes_in))), np.float64)


def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Any:
    """Takes the result at each index from the position `matrix @ index + offset`."""
    image, spline = _input_of(input), _Spline(order, mode, prefilter)
    if output_shape is None:
        output_shape = (output if isinstance(output, np.ndarray | CudaArray) else image).shape
    if len(output_shape) < 1:
        raise RuntimeError("the output needs at least one axis")
    rows, start = _matrix_and_offset(matrix, offset, image.ndim, len(output_shape))
    return _transformed(image, rows, start, spline, cval, output, output_shape)


def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Any:
    """Moves the array along each axis."""
    image = _input_of(input)
    starts = [-float(each) for each in for_each(shift, list(range(image.ndim)))]
    return _transformed(
        image, np.eye(image.ndim), starts, _Spline(order, mode, prefilter), cval, output, image.shape
    )


def zoom(
    input: Any,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Any:
    """Scales the array along each axis. With `grid_mode` the outer edges of its samples keep their places,
    and otherwise their middles do.
    """
    image, spline = _input_of(input), _Spline(order, mode, prefilter)
    factors = for_each(zoom, list(range(image.ndim)))
    shape = [int(round(size * factor)) for size, factor in zip(image.shape, factors, strict=True)]
    if grid_mode and mode in ("constant", "wrap"):
        warn_caller(f"It is recommended to use mode = grid-{mode} when grid_mode is True")
    inset = 0 if grid_mode else 1
    steps = [
        (old - inset) / (new - inset) if new > inset else 1
        for old, new in zip(image.shape, shape, strict=True)
    ]
    starts = [(step - 1) / 2 if grid_mode else 0 for step in steps]
    return _transformed(image, np.diag(steps), starts, spline, cval, output, shape)


def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """They are exact at each quarter of a turn."""
    quarters = round(degrees / 90)
    rest = math.radians(degrees - 90 * quarters)
    turned = complex(math.cos(rest), math.sin(rest)) * (1, 1j, -1, -1j)[quarters % 4]
    return turned.real, turned.imag


def rotate(
    input: Any,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Any:
    """Turns the array in the plane of two axes, by an angle in degrees."""
    image, spline = array_of(input), _Spline(order, mode, prefilter)
    is_axis = [float(axis).is_integer() and -image.ndim <= axis < image.ndim for axis in axes]
    plane = sorted({int(axis) % image.ndim for axis in axes}) if is_axis == [True, True] else []
    if len(plane) != 2:
        raise ValueError(f"axes are two of the input's {image.ndim} axes, not {axes}")
    cosine, sine = _cosine_and_sine(float(angle))
    turn = np.array([[cosine, sine], [-sine, cosine]])
    sides = np.array(image.shape)[plane]
    canvas = (abs(turn) @ sides + 0.5).astype(int) if reshape else sides
    matrix, offset, shape = np.eye(image.ndim), np.zeros(image.ndim), np.array(image.shape)
    matrix[np.ix_(plane, plane)], shape[plane] = turn, canvas
    offset[plane] = (sides - 1) / 2 - turn @ ((canvas - 1) / 2)
    return _transformed(image, matrix, offset, spline, cval, output, shape.tolist(), plane)
