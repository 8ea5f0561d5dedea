"""Other libraries' arrays on CUDA devices, which are filtered where they lie and on their own streams."""

from .array import CudaArray, NeedsHost
from .libraries import cuda_array
from .repeats import Repeats, key_of_call, key_of_second
from .runs import CudaRun, download, on_host, upload_into

__all__ = [
    "CudaArray",
    "CudaRun",
    "NeedsHost",
    "Repeats",
    "cuda_array",
    "download",
    "key_of_call",
    "key_of_second",
    "on_host",
    "upload_into",
]
