"""Finds out where another library's array lies, and on which stream it is worked on.

DLPack and the CUDA array interface tell where. Neither can make a new array, and PyTorch names its stream in
neither, so CuPy and PyTorch are known by name. This module imports neither.
"""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Hashable, Iterator
from typing import Any, NoReturn, Protocol

import numpy as np

from .. import _core
from .._arguments import DTYPES
from .._core import Layout
from .._device_array import DeviceArray
from .._tensors import dtype_of, needs_gradient, new_like, require_no_gradient, torch_dtype_of
from .array import CudaArray, NeedsHost
from .streams import LEGACY, stream_of

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.


class KnownLibrary(Protocol):
    """The little that a call needs when it is repeated. Shapes and types are the library's own."""

    def kind_of(self, array: Any) -> Hashable:
        """All that describe() looks at, but the address and the stream."""

    def address_of(self, array: Any) -> int: ...

    def current_stream(self, device: int) -> int: ...

    def new_beside(self, array: Any, shape: Any, dtype: Any) -> Any: ...

    def note_change(self, array: Any) -> None: ...


class _CuPy:
    def kind_of(self, array: Any) -> Hashable:
        return array.shape, array.strides, array.dtype, array.device.id

    def address_of(self, array: Any) -> Any:
        return array.data.ptr

    def current_stream(self, device: int) -> int:
        return sys.modules["cupy"].cuda.get_current_stream(device).ptr or LEGACY

    def new_beside(self, array: Any, shape: Any, dtype: Any) -> Any:
        with array.device:
            return sys.modules["cupy"].empty(shape, dtype)

    def note_change(self, array: Any) -> None:
        pass

    @contextlib.contextmanager
    def working_on(self, array: CudaArray) -> Iterator[Any]:
        with array.owner.device:
            yield array.owner

    def describe(self, array: Any) -> CudaArray:
        device, address = array.device.id, self.address_of(array)
        stream = self.current_stream(device)
        return CudaArray(array, self, device, address, array.shape, array.strides, array.dtype, stream)

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray:
        return self.describe(self.new_beside(like.owner, shape, dtype))


class _PyTorch:
    def kind_of(self, tensor: Any) -> Hashable:
        return (
            tensor.shape,
            tensor.stride(),
            tensor.dtype,
            tensor.device,
            needs_gradient(tensor),
            tensor.is_neg(),
        )

    def address_of(self, tensor: Any) -> Any:
        return tensor.data_ptr()

    def current_stream(self, device: int) -> int:
        # What PyTorch's own compiled code calls. torch.cuda.current_stream() takes twenty times as long.
        return sys.modules["torch"]._C._cuda_getCurrentRawStream(device) or LEGACY

    def new_beside(self, tensor: Any, shape: Any, dtype: Any) -> Any:
        return new_like(tensor, shape, dtype)

    def note_change(self, tensor: Any) -> None:
        """A gradient that needs the old values is then refused."""
        if not tensor.is_inference():
            sys.modules["torch"].autograd.graph.increment_version(tensor)

    def working_on(self, array: CudaArray) -> contextlib.nullcontext[Any]:
        return contextlib.nullcontext(array.owner)

    def describe(self, tensor: Any) -> CudaArray:
        require_no_gradient(tensor)
        if tensor.is_neg() or tensor.is_conj():
            raise _core.InvalidArgument("the tensor's memory holds other signs than it shows; clone() it")
        dtype, device = dtype_of(tensor.dtype), tensor.device.index
        strides = tuple(step * dtype.itemsize for step in tensor.stride())
        address, stream = self.address_of(tensor), self.current_stream(device)
        return CudaArray(tensor, self, device, address, tuple(tensor.shape), strides, dtype, stream)

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray:
        return self.describe(self.new_beside(like.owner, shape, torch_dtype_of(dtype)))


class _AnyOther:
    """Its results are DeviceArrays."""

    def describe(self, owner: Any, interface: dict[str, Any], device: int | None = None) -> CudaArray:
        if interface.get("mask") is not None:
            raise _core.InvalidArgument("an array on a device cannot have a mask; fill it, and give nodata")
        (address, is_read_only), shape = interface["data"], tuple(interface["shape"])
        dtype, strides = np.dtype(interface["typestr"]), interface.get("strides")
        strides = tuple(strides or (math.prod(shape[k + 1 :]) * dtype.itemsize for k in range(len(shape))))
        if device is None:
            device = _core.device_holding(address) if address else 0
        stream, keeper = interface.get("stream"), (owner, interface)
        return CudaArray(
            owner, self, device, address, shape, strides, dtype, stream, not is_read_only, keeper
        )

    def note_change(self, array: Any) -> None:
        pass

    def working_on(self, array: CudaArray) -> NoReturn:
        raise NeedsHost

    def describe_ours(self, array: DeviceArray) -> CudaArray:
        array._wait_for_others()
        return self.describe(array, array._interface())

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray:
        if dtype not in DTYPES:
            raise NeedsHost(f"only CuPy and PyTorch can be given a new array of {dtype}; pass one as output")
        axes = "TZYXC" if len(shape) == 5 else "ZYX".rjust(len(shape), "T")[-len(shape) :]
        layout = layout or Layout((shape, axes, DTYPES.index(dtype), False, False))
        context = stream_of(like.device, LEGACY).context
        return self.describe_ours(DeviceArray(context, context._core.allocate(layout), layout))


_CUPY, PYTORCH, ANY_OTHER = _CuPy(), _PyTorch(), _AnyOther()
# The classes of CuPy's and PyTorch's arrays that have been seen on a CUDA device.
BY_CLASS: dict[type, KnownLibrary] = {}


def cuda_array(value: Any) -> CudaArray | None:
    """The value's description as it now stands, if it is another library's array on a CUDA device."""
    if value is None or isinstance(value, (np.ndarray, DeviceArray)):
        return None
    if isinstance(value, CudaArray):
        return value
    if (cupy := sys.modules.get("cupy")) and isinstance(value, cupy.ndarray):
        BY_CLASS[type(value)] = _CUPY
        return _CUPY.describe(value)
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        if not value.is_cuda:
            return None
        BY_CLASS[type(value)] = PYTORCH
        return PYTORCH.describe(value)
    if isinstance(value, type):
        return None
    interface = getattr(value, "__cuda_array_interface__", None)
    if interface is not None and interface.get("version", 0) >= 3:
        return ANY_OTHER.describe(value, interface)
    # Older versions of the interface, as JAX has, do not say whether the samples are ready. DLPack waits.
    if hasattr(value, "__dlpack_device__") and (where := value.__dlpack_device__())[0] in _DLPACK_CUDA:
        array = ANY_OTHER.describe(value, _core.open_dlpack(value), where[1])
        array.is_writable &= interface is None or not interface["data"][1]
        return array
    if interface is None:
        return None
    array = ANY_OTHER.describe(value, interface)
    if array.stream is None:
        _core.wait_for_device(stream_of(array.device, LEGACY).context._core)
    return array
