"""A step's settings in the forms that _core takes. The library checks their ranges.

There is a function for each kind of parameter, which takes the parameter's name and its value.
"""

import os
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Size, Weights, as_array, readable_rows, whole
from ._context import DeviceArray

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
    rows = np.atleast_2d(value)
    if rows.ndim != 2:
        raise _core.InvalidArgument(f"an array for {name} has one or two axes, not the shape {rows.shape}")
    contents = (rows.shape, rows.dtype, rows.tobytes())
    for known, kernel in tuple(_recent_kernels):
        if known == contents:
            return kernel
    kernel = _core.Kernel(rows.astype(np.float64, order="C", casting="same_kind", copy=False))
    if rows.nbytes <= 8 << 20:
        _recent_kernels.appendleft((contents, kernel))
    return kernel


def footprint(name: str, size: Size) -> str | list[int] | _core.Kernel:
    """A size becomes [width, height], and an array or a file the weights of which the nonzero count."""
    if isinstance(size, str):
        return size
    if isinstance(size, os.PathLike) or (
        not isinstance(size, int) and (np.ndim(size) > 1 or np.asarray(size).dtype == bool)
    ):
        return weights(name, size)
    sides = [size] if isinstance(size, int) else np.ravel(np.array(size, object)).tolist()
    if len(sides) not in (1, 2):
        raise _core.InvalidArgument(f'{name} is N, "WxH", (H, W) or a boolean array, not {size}')
    return [whole(name, sides[-1]), whole(name, sides[0])]


def image(name: str, value: Image) -> _core.Operand:
    return _core.Operand(value._image if isinstance(value, DeviceArray) else readable_rows(as_array(value)))


class StepList:
    """What the methods of Steps add to."""

    def __init__(self) -> None:
        self._core = _core.Pipeline()
        # _core only borrows the arrays among these.
        self._steps: list[tuple[str, dict[str, object]]] = []
        self._alpha = False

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
        self._core.apply(operation, settings)
        self._steps.append((operation, settings))
        self._alpha |= "alpha" in settings
