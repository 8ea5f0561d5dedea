"""Image filters that give the same bytes on every OpenCL and CUDA device.

Arrays are N, H x W or H x W x C (1 to 4 channels), or have the axes that are named, as in axes="CZYX".
Their samples are bool, floats, or integers of up to 32 bits.
A result is of its image's kind: NumPy, Dask, xarray, CuPy or PyTorch.
clfilter.ndimage stands in for scipy.ndimage.
"""

from . import _operations
from ._context import Context, default_context, devices
from ._core import (
    Cancelled,
    DeviceError,
    Error,
    FileError,
    InvalidArgument,
    OutOfMemory,
    Unsupported,
    UserFilter,
)
from ._core import version as _version
from ._device_array import DeviceArray, upload
from ._files import ImageInfo, read_image, read_info, write_image
from ._ome_zarr import read_ome_zarr, write_ome_zarr
from ._operations import *  # noqa: F403
from ._pipeline import Pipeline

__version__ = _version()
__all__ = [
    "Cancelled", "Context", "DeviceArray", "DeviceError", "Error", "FileError", "InvalidArgument",
    "OutOfMemory", "Pipeline", "Unsupported", "UserFilter", "default_context", "devices", "upload",
    "ImageInfo", "read_image", "read_info", "write_image", "read_ome_zarr", "write_ome_zarr",
]  # fmt: skip
__all__ += _operations.__all__
