"""Arrays, their types and their shapes, in the forms that _core takes."""

import operator
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core

Array = NDArray[Any]
Weights = ArrayLike | os.PathLike[str] | _core.Kernel
Size = ArrayLike | os.PathLike[str]
Sizes = tuple[int, int, int, int]

# By the command's names, so that "u8" is uint8, which it is not to NumPy. _core numbers them in this order.
TYPES = {name: np.dtype(code) for name, code in _core.sample_types()}
DTYPES = list(TYPES.values())


def whole(name: str, value: Any, lowest: int = -(2**31), highest: int = 2**31 - 1) -> int:
    """The value, if it is an integer that _core can take."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is a whole number, not {value!r}") from None
    if not lowest <= number <= highest:
        raise _core.InvalidArgument(f"{name} is out of range: {number} is not in {lowest} to {highest}")
    return number


def sample_type(wanted: DTypeLike) -> np.dtype[Any]:
    dtype = np.dtype(TYPES.get(wanted, wanted) if isinstance(wanted, str) else wanted).newbyteorder("=")
    if dtype not in DTYPES:
        raise TypeError(
            f"samples are one of {', '.join(map(str, DTYPES))}, not {dtype}; convert with astype()"
        )
    return dtype


def sizes_of(shape: tuple[int, ...], dtype: DTypeLike) -> Sizes:
    """Height, width, channels and the number of the type."""
    if 0 in shape:
        raise _core.InvalidArgument(f"the array is empty: its shape is {shape}")
    if not 1 <= len(shape) <= 3 or (len(shape) == 3 and shape[2] > 4):
        raise _core.InvalidArgument(f"an array is N, H x W or H x W x C with 1 to 4 channels, not {shape}")
    height, width, channels = (1, shape[0], 1) if len(shape) == 1 else (*shape, 1)[:3]
    return height, width, channels, DTYPES.index(sample_type(dtype))


def shape_of(sizes: Sizes, axes: int) -> tuple[int, ...]:
    return sizes[1:2] if axes == 1 else sizes[:axes]


def as_array(image: ArrayLike) -> Array:
    return np.asarray(image, np.float64 if isinstance(image, list | tuple) else None)


def as_rows(array: Array) -> Array | None:
    """The array as H x W x C without a copy, if its rows are contiguous."""
    sizes_of(array.shape, array.dtype)
    rows = array[None, :, None] if array.ndim == 1 else array[..., None] if array.ndim == 2 else array
    apart = len(rows) == 1 or abs(rows.strides[0]) >= rows[0].nbytes
    return (
        rows if apart and rows[0].flags.c_contiguous and rows.flags.aligned and rows.dtype.isnative else None
    )


def readable_rows(array: Array) -> Array:
    rows = as_rows(array)
    return rows if rows is not None else readable_rows(np.array(array, sample_type(array.dtype), order="C"))
