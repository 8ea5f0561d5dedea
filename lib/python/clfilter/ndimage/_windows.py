"""SciPy's arguments for axes, modes and origins, as windows and borders. Errors have SciPy's classes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.exceptions import AxisError

Axes = int | Sequence[int] | None
Ints = int | Sequence[int]
Modes = str | Sequence[str]

_BORDERS = {"reflect": "symmetric", "grid-mirror": "symmetric", "mirror": "reflect101", "nearest": "clamp"}
_BORDERS |= {"wrap": "wrap", "grid-wrap": "wrap"}


def border_of(mode: str, cval: float) -> str:
    if mode in ("constant", "grid-constant"):
        return f"constant:{float(cval)!r}"
    if mode not in _BORDERS:
        raise RuntimeError(f"the mode {mode!r} is not supported")
    return _BORDERS[mode]


def one_mode(mode: Modes, axes: list[int]) -> str:
    """For a window that is not taken an axis at a time."""
    modes = set(for_each(mode, axes)) or {"nearest"}
    if len(modes) > 1:
        raise RuntimeError(
            "a window that is not separable takes one mode, and not a sequence of different modes"
        )
    return str(modes.pop())


def axes_in(axes: Axes, ndim: int) -> list[int]:
    if axes is None:
        return list(range(ndim))
    given = [operator.index(axis) for axis in np.atleast_1d(np.array(axes, object))]
    for axis in given:
        if not -ndim <= axis < ndim:
            raise AxisError(axis, ndim)
    if len({axis % ndim for axis in given}) < len(given):
        raise ValueError(f"the axes must be unique, but are {axes}")
    return [axis % ndim for axis in given]


def for_each(value: Any, axes: list[int]) -> list[Any]:
    is_single = isinstance(value, str) or not np.iterable(value)
    values = [value] * len(axes) if is_single else list(value)
    if len(values) != len(axes):
        raise RuntimeError(f"a sequence of length {len(values)} was given for {len(axes)} axes")
    return values


@dataclass(frozen=True)
class Window:
    """A size and an anchor along each axis of an array."""

    sizes: tuple[int, ...]
    anchors: tuple[int, ...]

    @staticmethod
    def along(ndim: int, axes: list[int], sizes: Sequence[int], origins: Sequence[int]) -> Window:
        all_sizes, anchors = [1] * ndim, [0] * ndim
        for axis, size, origin in zip(axes, sizes, origins, strict=True):
            all_sizes[axis] = operator.index(size)
            anchors[axis] = size // 2 + operator.index(origin)
            if size < 1:
                raise RuntimeError(f"a filter's size is at least 1, not {size}")
            if not 0 <= anchors[axis] < size:
                raise ValueError(f"invalid origin {origin} for a size of {size}")
        return Window(tuple(all_sizes), tuple(anchors))

    @staticmethod
    def of_array(name: str, shape: Sequence[int], ndim: int, axes: list[int], origin: Ints) -> Window:
        """As SciPy lays an array of weights: over the axes in rising order, however they are listed.

        The origins follow the list, unless it has all axes.
        """
        if len(shape) != len(axes) or 0 in shape:
            raise RuntimeError(
                f"the {name} must have {len(axes)} axes and not be empty, but its shape is {shape}"
            )
        origins = for_each(origin, axes)
        in_order = origins if len(axes) == ndim else [origins[k] for k in np.argsort(axes)]
        return Window.along(ndim, sorted(axes), shape, in_order)

    @staticmethod
    def around(windows: Sequence[Window], ndim: int) -> Window:
        """For a step that is made of others. It has the largest of their sizes along each axis."""
        sizes = [window.sizes for window in windows if window.sizes]
        return Window(tuple(map(max, zip((1,) * ndim, *sizes, strict=True))), (0,) * ndim)

    @property
    def axes(self) -> set[int]:
        """Those along which it reaches."""
        return {axis for axis, size in enumerate(self.sizes) if size > 1}

    def turned(self) -> Window:
        """By 180 degrees."""
        return Window(
            self.sizes, tuple(size - 1 - at for size, at in zip(self.sizes, self.anchors, strict=True))
        )


def turned_origins(origin: Ints, sizes: Sequence[int], axes: list[int]) -> list[int]:
    """Those that go with a window which has been turned by 180 degrees."""
    return [
        -shift - (size + 1) % 2
        for shift, size in zip(for_each(origin, axes), for_each(sizes, axes), strict=True)
    ]
