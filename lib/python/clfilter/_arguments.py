"""Arrays, their types and whole numbers, in the forms that _core takes."""

import operator
import os
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._kinds import is_tensor
from ._tensors import BFLOAT16, dtype_of, shared_array

Array = NDArray[Any]


class OnCuda(Protocol):
    """Such as CuPy's arrays, and PyTorch's tensors."""

    @property
    def __cuda_array_interface__(self) -> Any: ...


class HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


Output = Array | OnCuda | HasDLPack
Weights = ArrayLike | os.PathLike[str] | _core.Kernel
Size = ArrayLike | os.PathLike[str]

# By the command's names, so that "u8" is uint8, which it is not to NumPy. _core numbers them in this order.
TYPES = {name: np.dtype(code) for name, code in _core.sample_types()}
DTYPES = list(TYPES.values())
_NATIVE = frozenset(DTYPES)


# Up to this size, an array is cheaper to compare than to work from again.
MOST_SMALL = 1024


def contents_of(array: Array) -> object:
    """What a small array is known by. None for a large one."""
    is_small = array.size <= MOST_SMALL and not array.dtype.hasobject
    return (array.shape, array.dtype, array.tobytes()) if is_small else None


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
    if isinstance(wanted, np.dtype) and wanted in _NATIVE:
        return wanted
    if type(wanted).__module__ == "torch":
        wanted = dtype_of(wanted)
    dtype = np.dtype(TYPES.get(wanted, wanted) if isinstance(wanted, str) else wanted).newbyteorder("=")
    if dtype not in DTYPES:
        names = ", ".join(str(each) for each in DTYPES if each != BFLOAT16)
        raise TypeError(
            f"samples are one of {names}, or PyTorch's bfloat16, not {dtype}; convert with astype()"
        )
    return dtype


def as_array(image: ArrayLike) -> Array:
    if isinstance(image, str | os.PathLike):
        raise TypeError(f"an image is an array, not {image!r}; for a file, use read_image() or run_file()")
    if is_tensor(image):
        shared: Array = shared_array(image)
        return shared
    if not isinstance(image, np.ndarray) and hasattr(image, "__dlpack_device__"):
        return _from_another_library(image)
    return np.asarray(image, np.float64 if isinstance(image, list | tuple) else None)


def as_labels(image: Any) -> Any:
    """NumPy's default integers become int32. Anything else stays as it is."""
    if not isinstance(image, np.ndarray) or image.dtype.kind not in "iu" or image.dtype.itemsize < 8:
        return image
    narrow = image.astype(np.int32)
    if (narrow != image).any():
        raise _core.InvalidArgument("a label does not fit in 32 bits with a sign")
    return narrow


def _from_another_library(image: Any) -> Array:
    try:
        return np.asarray(image) if hasattr(image, "__array__") else np.from_dlpack(image)
    except (TypeError, RuntimeError, BufferError) as error:
        raise TypeError(
            f"the array is on another device than the host or a CUDA one, or NumPy refuses it: {error}"
        ) from error
