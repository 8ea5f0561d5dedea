"""A step's settings in the forms that _core takes. The library checks their ranges.

There is a function for each kind of parameter, which takes the parameter's name and its value.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    DTYPES,
    MOST_SMALL,
    Array,
    HasDLPack,
    OnCuda,
    Size,
    Weights,
    as_array,
    as_labels,
    sample_type,
    whole,
)
from ._core import Layout
from ._cuda import cuda_array, on_host
from ._device_array import DeviceArray
from ._kinds import is_labelled, is_lazy, is_tensor
from ._layout import layout_of, native, second_layout
from ._missing import masked_as_nan, require_unpacked, without_fill_value
from ._tensors import BFLOAT16, dtype_of, require_no_gradient

Image = ArrayLike | DeviceArray | OnCuda | HasDLPack
Program = str | os.PathLike[str] | _core.UserFilter
Converter = Callable[[str, Any], object]


# Comparing a large array with an earlier one takes far less time than making a kernel of it again.
_recent_kernels: deque[tuple[object, _core.Kernel]] = deque(maxlen=4)
_TAKE_LABELS = ("seeds", "within")  # The second images that may be integers of any width.
_MOST_KEPT_WEIGHTS = 1 << 20  # A kernel that is kept holds a copy of its array.
# In place of a second image, while the settings are only checked.
_ANY_IMAGE = _core.Operand.placeholder(layout_of(np.empty((1, 1), np.uint8), None))


def flag(name: str, value: object) -> bool:
    if not isinstance(value, (int, np.bool_, np.integer)):
        raise TypeError(f"{name} is True or False, not {value!r}")
    return bool(value)


def count(name: str, value: object) -> int:
    return whole(name, value, -(2**63), 2**63 - 1)


def number(name: str, value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} is a number, not {value!r}")
    require_no_gradient(value, name)
    try:
        return float(value)
    except OverflowError:
        raise _core.InvalidArgument(f"{name} is too large for a float") from None


def number_or_word(name: str, value: Any) -> float | str:
    return value if isinstance(value, str) else number(name, value)


def numbers(name: str, values: Any) -> list[float] | str:
    if isinstance(values, str) and (values.isalpha() or "%" in values):
        return values
    if np.ndim(values) != 1:
        raise TypeError(f"{name} is a sequence of numbers, not {values!r}")
    return [number(f"each of {name}", value) for value in values]


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is a string, not {value!r}")
    return value


def items(name: str, values: Any) -> str:
    """As the command has them, with commas between them."""
    if isinstance(values, str):
        return values
    each = values if np.ndim(values) > 0 else [values]
    return ",".join(
        value if isinstance(value, str) else repr(number(f"each of {name}", value)).removesuffix(".0")
        for value in each
    )


def sigmas(name: str, values: Any) -> list[float] | str:
    if isinstance(values, str) or (np.ndim(values) == 1 and any(isinstance(value, str) for value in values)):
        return items(name, values)
    return numbers(name, values if np.ndim(values) > 0 else [values])


def weights(name: str, value: Weights) -> _core.Kernel | str:
    """Text with a unit of length stays text, until a pipeline knows the size of a pixel."""
    if type(value) is np.ndarray and value.ndim == 2 and value.size <= MOST_SMALL:
        return _kernel_of(value[None])  # The usual case, which a loop may bring anew in each call.
    if isinstance(value, _core.Kernel):
        return value
    if isinstance(value, str):
        return value if _core.has_unit(value) else _core.load_kernel(value)
    if isinstance(value, os.PathLike):
        return _core.read_kernel(value)
    if is_tensor(value):
        value = _values_of(name, value)
    rows = np.asarray(value.filled(0) if isinstance(value, np.ma.MaskedArray) else on_host(value))
    rows = rows.reshape((1,) * (3 - rows.ndim) + rows.shape)
    if rows.ndim != 3:
        raise _core.InvalidArgument(f"an array for {name} has one to three axes, not the shape {rows.shape}")
    if not MOST_SMALL < rows.size <= _MOST_KEPT_WEIGHTS:
        return _kernel_of(rows)
    contents = (rows.shape, rows.dtype, rows.tobytes())
    for known, kernel in tuple(_recent_kernels):
        if known == contents:
            return kernel
    kernel = _kernel_of(rows)
    _recent_kernels.appendleft((contents, kernel))
    return kernel


def _values_of(name: str, tensor: Any) -> Any:
    require_no_gradient(tensor, name)
    return (tensor.float() if dtype_of(tensor.dtype) == BFLOAT16 else tensor).detach()


def _kernel_of(slices: Array) -> _core.Kernel:
    real = np.float32 if slices.dtype.char == "f" else np.float64
    return _core.Kernel(slices.astype(real, order="C", casting="same_kind", copy=False))


@dataclass(frozen=True)
class Sides:
    """Sizes or sigmas in the order of the image's axes, which are known only when a pipeline runs."""

    name: str
    sizes: tuple[float, ...]
    idle: int = 1  # What leaves an axis as it is.

    def for_layout(self, layout: Layout | None) -> list[float]:
        """As (width, height, depth). Without a layout the last axes are taken for those."""
        letters = layout.axes if layout else "TCZYX"[-len(self.sizes) :]
        # The filtered axes, or all axes, or those of a slice, or those of a volume that the image is not.
        orders = [re.sub("[CT]", "", letters), letters, re.sub("[CTZ]", "", letters), "YX", "ZYX"]
        order = next((each for each in orders if len(each) == len(self.sizes)), "")
        along = dict(zip(order, self.sizes, strict=False))
        if not order or (layout and any(along.get(axis, self.idle) != self.idle for axis in "CT")):
            raise _core.InvalidArgument(
                f"{self.name} is {self.sizes}, but the axes are {letters}; "
                f"give a {'sigma' if self.name == 'sigma' else 'size'} for each of X, Y and Z, "
                f"and {self.idle} or nothing for C and T"
            )
        return [along.get(axis, self.idle) for axis in "XYZ"]


def sigma(name: str, value: Any) -> float | str | Sides:
    if isinstance(value, str):
        return value
    if np.ndim(value) == 0:
        return number(name, value)
    return Sides(name, tuple(number(f"each of {name}", each) for each in value), 0)


def size(name: str, value: Any) -> str | Sides:
    if isinstance(value, str):
        return value
    if np.ndim(value) != 1:
        raise TypeError(f'{name} is a size for each axis, or a text such as "800x" or "50%", not {value!r}')
    return Sides(name, tuple(whole(f"each of {name}", each, 0) for each in value), 0)


@dataclass(frozen=True)
class PixelSizes:
    """In the order of the image's axes. The library takes them as text."""

    sides: Sides

    def for_layout(self, layout: Layout | None) -> str:
        return "x".join(map(repr, self.sides.for_layout(layout)))


def spacing(name: str, value: Any) -> str | PixelSizes:
    if isinstance(value, str) or np.ndim(value) == 0:
        return value if isinstance(value, str) else repr(number(name, value))
    return PixelSizes(Sides(name, tuple(number(f"each of {name}", each) for each in value), 0))


def program(name: str, value: Program) -> _core.UserFilter:
    if isinstance(value, _core.UserFilter):
        return value
    if not isinstance(value, str | os.PathLike) or "\n" in str(value):
        raise TypeError(f"{name} is a path; for source text give clfilter.UserFilter(text)")
    return _core.read_filter(value)


def assignments(name: str, values: Any) -> dict[str, float]:
    if not isinstance(values, Mapping):
        raise TypeError(f"{name} is a dict of names and numbers, not {values!r}")
    return {text(f"a name in {name}", key): number(key, value) for key, value in values.items()}


def footprint(name: str, size: Size) -> str | int | Sides | _core.Kernel:
    """An array or a file becomes the weights of which the nonzero count."""
    if isinstance(size, str):
        return size
    size = size if isinstance(size, int) else on_host(size)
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

    array: Any  # NumPy's or Dask's.
    labelled: Any = None  # The xarray that it came in.
    axes: str | None = None

    @property
    def was_masked(self) -> bool:
        return isinstance(getattr(self.array, "_meta", self.array), np.ma.MaskedArray)

    def for_layout(self, first: Layout | None) -> _core.Operand:
        if first is None:
            return _ANY_IMAGE
        array = self.array.compute() if is_lazy(self.array) else self.array
        array = masked_as_nan(array, np) if self.was_masked else array
        return _core.Operand(native(array), second_layout(array, first, self.axes))


@dataclass(frozen=True)
class SecondOnDevice:
    """A DeviceArray, or another library's array on a CUDA device. A run on such arrays borrows it itself."""

    array: Any
    axes: str | None = None

    def for_layout(self, first: Layout | None) -> _core.Operand:
        if not isinstance(self.array, DeviceArray):
            return _ANY_IMAGE
        self.array._wait_for_others()
        return _core.Operand(self.array._image)


@dataclass(frozen=True, eq=False)
class SecondTensor:
    """Where it lies and whether it needs a gradient show only when the steps run, as a network may move."""

    tensor: Any
    axes: str | None = None

    def for_layout(self, first: Layout | None) -> _core.Operand:
        return _ANY_IMAGE

    def as_it_is_now(self) -> "SecondArray | SecondOnDevice":
        if self.tensor.is_cuda:
            require_no_gradient(self.tensor)
            return SecondOnDevice(self.tensor, self.axes)
        return SecondArray(as_array(self.tensor), None, self.axes)


def tensor_weights(name: str, tensor: Any) -> SecondTensor:
    if not 1 <= tensor.ndim <= 3:
        raise _core.InvalidArgument(
            f"a tensor for {name} has one to three axes, not the shape {tuple(tensor.shape)}"
        )
    return SecondTensor(tensor, "ZYX"[-tensor.ndim :])


@dataclass(frozen=True)
class SecondFile:
    """A file that a recipe names. It has been read, with its metadata."""

    operand: _core.Operand

    def for_layout(self, first: Layout | None) -> _core.Operand:
        return self.operand

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_again, (self.operand.file(),)


def _read_again(path: os.PathLike[str]) -> SecondFile:
    return SecondFile(_core.Operand.of_file(path))


class AlphaOfRecipe(str):
    """What a recipe says to do with alpha. Unlike an argument, it does not say that an array has any."""


@dataclass(frozen=True)
class Named:
    """An earlier result."""

    name: str

    def for_layout(self, first: Layout | None) -> _core.Operand:
        return _core.Operand.named(self.name)


def image(name: str, value: Any) -> object:
    if isinstance(value, str):
        if not value.startswith("@"):
            raise TypeError(f'{name} is an image or a name such as "@in", not {value!r}')
        return Named(value[1:])
    if is_labelled(value):
        require_unpacked(value)
        bare = image(name, without_fill_value(value))
        return SecondArray(bare.array, value) if isinstance(bare, SecondArray) else bare
    if is_tensor(value):
        is_wide = name in _TAKE_LABELS and not value.is_cuda and dtype_of(value.dtype) not in DTYPES
        return image(name, as_array(value)) if is_wide else SecondTensor(value)
    if isinstance(value, DeviceArray) or cuda_array(value) is not None:
        return SecondOnDevice(value)
    if isinstance(value, np.ma.MaskedArray):
        sample_type(np.result_type(value.dtype, np.float32))
        return SecondArray(value)
    array = value if is_lazy(value) else as_array(value)
    array = as_labels(array) if name in _TAKE_LABELS else array
    sample_type(array.dtype)
    return SecondArray(array)


def image_or_number(name: str, value: Any, convert: Converter = image) -> object:
    if is_tensor(value) and value.ndim > 0:
        return convert(name, value)
    is_number = not isinstance(value, str | DeviceArray) and np.ndim(cuda_array(value) or value) == 0
    return number(name, value) if is_number else convert(name, value)


def images(name: str, values: Any, convert: Converter = image) -> list[object] | None:
    return [
        convert(name, value) for value in (values if isinstance(values, list | tuple) else [values])
    ] or None


# The values that _core gets only when a pipeline runs.
BY_AXES = (Sides, PixelSizes)
UNSETTLED = (*BY_AXES, SecondArray, SecondOnDevice, SecondTensor, SecondFile, Named)


def map_values(settings: dict[str, object], change: Callable[[Any], object]) -> dict[str, object]:
    """Each value, and each item of a list, through `change`, in the order of the names."""
    return {
        name: list(map(change, value)) if isinstance(value, list) else change(value)
        for name, value in sorted(settings.items())
    }


def settled(settings: dict[str, object], layout: Layout | None) -> dict[str, object]:
    """For an image of this layout. Without one, they serve only to be checked."""
    return map_values(
        settings,
        lambda value: value.for_layout(layout) if isinstance(value, UNSETTLED) else value,
    )


def core_of(
    steps: list[tuple[str, dict[str, object]]], layout: Layout | None, change: Callable[[Any], object]
) -> tuple[_core.Pipeline, object]:
    """The library's steps, with `change` applied to each value, and the arrays that they borrow."""
    pipeline, borrowed = _core.Pipeline(), []
    for operation, settings in steps:
        borrowed.append(settled(map_values(settings, change), layout))
        pipeline.apply(operation, borrowed[-1])
    return pipeline, borrowed
