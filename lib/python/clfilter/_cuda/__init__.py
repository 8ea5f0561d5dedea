"""Other libraries' arrays on CUDA devices, which are filtered where they lie and on their own streams."""

from .array import CudaArray, NeedsHost
from .libraries import PYTORCH, cuda_array
from .repeats import Repeats, key_of_call, key_of_second
from .runs import CudaRun, download, on_host, require_device, upload_into
from .streams import enqueue_in

__all__ = [
    "PYTORCH",
    "CudaArray",
    "CudaRun",
    "NeedsHost",
    "Repeats",
    "cuda_array",
    "download",
    "enqueue_in",
    "key_of_call",
    "key_of_second",
    "on_host",
    "require_device",
    "upload_into",
]
