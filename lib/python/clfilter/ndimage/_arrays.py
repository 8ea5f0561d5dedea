"""Arrays that are worked on where they are: NumPy's, Dask's, and those on a CUDA device."""

from typing import Any

import numpy as np

from .._arguments import DTYPES
from .._cuda import CudaArray, NeedsHost
from .._kinds import is_lazy

_STAYING_TYPES = frozenset({*DTYPES, *map(np.dtype, ("c8", "c16", "i8"))})


def array_of(input: Any) -> Any:
    """np.asarray(), except that an array on a device stays there if its type can be dealt with there."""
    stays = (
        isinstance(input, CudaArray) and input.dtype in _STAYING_TYPES and input.size > 0 and input.ndim > 0
    )
    return input if stays or is_lazy(input) else np.asarray(input)


def empty_beside(image: Any, dtype: Any, shape: tuple[int, ...] | None = None) -> Any:
    """An array of the image's kind, and by default of its shape."""
    shape = image.shape if shape is None else shape
    if is_lazy(image):
        return np.empty_like(image, dtype, shape=None if shape == image.shape else shape)
    if not isinstance(image, CudaArray):
        return np.empty(shape, dtype)
    if np.dtype(dtype) not in _STAYING_TYPES:
        raise NeedsHost
    return image.empty(shape, np.dtype(dtype))


def is_array(output: Any) -> bool:
    """And not a dtype."""
    offers_memory = hasattr(output, "__dlpack_device__") or hasattr(output, "__cuda_array_interface__")
    return offers_memory and not isinstance(output, type)
