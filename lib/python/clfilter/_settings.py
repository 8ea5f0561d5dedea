"""A step's settings in the forms that _core takes. The library checks their ranges.

There is a function for each kind of parameter, which takes the parameter's name and its value.
"""

import os
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Array, Size, Weights, as_array, sample_type, whole
from ._context import DeviceArray
from ._layout import Layout, Sizes, layout_of

Image = ArrayLike | DeviceArray
Converter = Callable[[str, Any], object]


# Comparing a large array with an earlier one takes far less time than making a kernel of it again.
_recent_kernels: deque[tuple[object, _core.Kernel]] = deque(maxlen=4)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer):
        raise TypeError(f"{name} is True or False, not {value!r}")
    return bool(value)


def count(name: str, value: object) -> int:
    return whole(name, value, -(2**63), 2**63 - 1)


def number(name: str, value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} is a number, not {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise _core.InvalidArgument(f"{name} is too large for a float") from None


def numbers(name: str, values: Any) -> list[float]:
    if np.ndim(values) != 1:
        raise TypeError(f"{name} is a sequence of numbers, not {values!r}")
    return [number(f"each of {name}", value) for value in values]


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is a string, not {value!r}")
    return value


def weights(name: str, value: Weights) -> _core.Kernel:
    if isinstance(value, _core.Kernel):
        return value
    if isinstance(value, str):
        return _core.load_kernel(value)
    if isinstance(value, os.PathLike):
        return _core.read_kernel(value)
    rows = np.asarray(value)
    rows = rows.reshape((1,) * (3 - rows.ndim) + rows.shape)
    if rows.ndim != 3:
        raise _core.InvalidArgument(f"an array for {name} has one to three axes, not the shape {rows.shape}")
    if not 1024 < rows.size <= 1 << 20:
        return _kernel_of(rows)
    contents = (rows.shape, rows.dtype, rows.tobytes())
    for known, kernel in tuple(_recent_kernels):
        if known == contents:
            return kernel
    kernel = _kernel_of(rows)
    _recent_kernels.appendleft((contents, kernel))
    return kernel


def _kernel_of(slices: Array) -> _core.Kernel:
    return _core.Kernel(slices.astype(np.float64, order="C", casting="same_kind", copy=False))


@dataclass(frozen=True)
class Sides:
    """A window's sizes in the order of the image's axes, which are known only when a pipeline runs."""

    name: str
    sizes: tuple[int, ...]

    def for_layout(self, layout: Layout | None) -> list[int]:
        """As (width, height, depth). Without a layout the last axes are taken for those."""
        letters = layout.letters if layout else "TCZYX"[-len(self.sizes) :]
        # The filtered axes, or all axes, or those of a slice, or those of a volume that the image is not.
        orders = [re.sub("[CT]", "", letters), letters, re.sub("[CTZ]", "", letters), "YX", "ZYX"]
        order = next((each for each in orders if len(each) == len(self.sizes)), "")
        along = dict(zip(order, self.sizes, strict=False))
        if not order or (layout and along.get("C", 1) * along.get("T", 1) != 1):
            raise _core.InvalidArgument(
                f"{self.name} is {self.sizes}, but the axes are {letters}; "
                "give a size for each of X, Y and Z, and 1 or nothing for C and T"
            )
        return [along.get(axis, 1) for axis in "XYZ"]


def footprint(name: str, size: Size) -> str | int | Sides | _core.Kernel:
    """An array or a file becomes the weights of which the nonzero count."""
    if isinstance(size, str):
        return size
    if isinstance(size, os.PathLike) or (
        not isinstance(size, int) and (np.ndim(size) > 1 or np.asarray(size).dtype == bool)
    ):
        return weights(name, size)
    sides = [
        whole(name, side) for side in ([size] if isinstance(size, int) else np.ravel(np.array(size, object)))
    ]
    if not 1 <= len(sides) <= 5:
        raise _core.InvalidArgument(
            f'{name} is N, "WxH", a size for each axis or a boolean array, not {size}'
        )
    return sides[0] if len(sides) == 1 else Sides(name, tuple(sides))


@dataclass(frozen=True)
class SecondArray:
    """A second image, which has the axes of the first if it has as many."""

    array: Array

    def for_layout(self, first: Layout | None) -> _core.Operand:
        if first is None:
            return _core.Operand.placeholder((1, 1, 1, 1, 1, 0, (False, True)))
        return _core.Operand(second_layout(self.array.shape, first).readable(self.array))


def second_layout(shape: tuple[int, ...], first: Layout) -> Layout:
    return layout_of(
        shape, first.letters if len(shape) == len(first.shape) else None, not first.has_channels_apart
    )


def image(name: str, value: Image) -> _core.Operand | SecondArray:
    if isinstance(value, DeviceArray):
        return _core.Operand(value._image)
    array = as_array(value)
    sample_type(array.dtype)
    return SecondArray(array)


def settled(settings: dict[str, object], layout: Layout | None) -> dict[str, object]:
    """For an image of this layout. Without one, they serve only to be checked."""
    return {
        name: value.for_layout(layout) if isinstance(value, Sides | SecondArray) else value
        for name, value in settings.items()
    }


class StepList:
    """What the methods of Steps add to."""

    def __init__(self) -> None:
        self._core = _core.Pipeline()
        self._steps: list[tuple[str, dict[str, object]]] = []
        self._alpha = False
        self._needs_layout = False
        # What the last run was given, and the sizes and the layout of its result.
        self._last_sizes: tuple[object, Sizes, Layout] | None = None
        self._last_core: tuple[Layout, _core.Pipeline] | None = None

    def __copy__(self) -> Any:
        """The same steps, to which others can be added without changing these."""
        other = type(self)()
        for operation, settings in self._steps:
            other._apply(operation, settings)
        return other

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()  # Steps never change.

    def _add(self, operation: str, *given: tuple[str, Converter, Any]) -> None:
        self._apply(
            operation, {name: convert(name, value) for name, convert, value in given if value is not None}
        )

    def _apply(self, operation: str, settings: dict[str, object]) -> None:
        needs_layout = not {Sides, SecondArray}.isdisjoint(map(type, settings.values()))
        self._core.apply(operation, settled(settings, None) if needs_layout else settings)
        self._steps.append((operation, settings))
        self._alpha |= "alpha" in settings
        self._needs_layout |= needs_layout
        self._last_sizes = self._last_core = None

    def _core_for(self, layout: Layout) -> tuple[_core.Pipeline, object]:
        """The steps for an image of this layout, and the arrays that they borrow."""
        if not self._needs_layout:
            return self._core, None
        if (last := self._last_core) is not None and last[0] is layout:
            return last[1], None
        pipeline, borrowed = _core.Pipeline(), []
        for operation, settings in self._steps:
            borrowed.append(settled(settings, layout))
            pipeline.apply(operation, borrowed[-1])
        if not any(
            isinstance(value, SecondArray) for _, settings in self._steps for value in settings.values()
        ):
            self._last_core = layout, pipeline
        return pipeline, borrowed
