"""Other libraries' arrays on CUDA devices, which are filtered where they lie and on their own streams."""

from .array import CudaArray, NeedsHost
from .libraries import cuda_array
from .runs import CudaRun, download, on_host, upload_into

__all__ = ["CudaArray", "CudaRun", "NeedsHost", "cuda_array", "download", "on_host", "upload_into"]
