"""Finds out where another library's array lies, and on which stream it is worked on.

DLPack and the CUDA array interface tell where. Neither can make a new array, and PyTorch names its stream in
neither, so CuPy and PyTorch are known by name. This module imports neither.
"""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from .. import _core
from .._arguments import DTYPES
from .._device_array import DeviceArray
from .._layout import Layout, layout_of
from .._strided import Strided
from .array import CudaArray
from .streams import LEGACY, stream_of

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.


class _CuPy:
    def describe(self, array: Any) -> CudaArray:
        device = array.device.id
        stream = sys.modules["cupy"].cuda.get_current_stream(device).ptr or LEGACY
        return CudaArray(
            array, self, device, array.data.ptr, Strided(array.shape, array.strides), array.dtype, stream
        )

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray:
        with like.owner.device:
            return self.describe(sys.modules["cupy"].empty(shape, dtype))

    def copy(self, source: CudaArray, target: CudaArray) -> None:
        def view(array: CudaArray) -> Any:
            return sys.modules["cupy"].ndarray(
                array.shape, array.dtype, array.owner.data, array.places.strides
            )

        with target.owner.device:
            view(target)[...] = view(source)


class _PyTorch:
    def describe(self, tensor: Any) -> CudaArray:
        if tensor.requires_grad:
            raise _core.InvalidArgument("the tensor requires a gradient, and filters have none; detach() it")
        if tensor.is_neg() or tensor.is_conj():
            raise _core.InvalidArgument("the tensor's memory holds other signs than it shows; clone() it")
        name = str(tensor.dtype).removeprefix("torch.")
        if name not in np.sctypeDict:
            raise TypeError(f"samples cannot be {tensor.dtype}; convert with float()")
        dtype, device = np.dtype(name), tensor.device
        places = Strided(tuple(tensor.shape), tuple(step * dtype.itemsize for step in tensor.stride()))
        stream = sys.modules["torch"].cuda.current_stream(device).cuda_stream or LEGACY
        return CudaArray(tensor, self, device.index, tensor.data_ptr(), places, dtype, stream)

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray:
        return self.describe(like.owner.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype.name)))

    def copy(self, source: CudaArray, target: CudaArray) -> None:
        def view(array: CudaArray) -> Any:
            steps = [stride // array.dtype.itemsize for stride in array.places.strides]
            return array.owner.as_strided(array.shape, steps)

        view(target).copy_(view(source))


class _AnyOther:
    """Its results are DeviceArrays."""

    def describe(self, owner: Any, interface: dict[str, Any], device: int | None = None) -> CudaArray:
        if interface.get("mask") is not None:
            raise _core.InvalidArgument("an array on a device cannot have a mask; fill it, and give nodata")
        (address, is_read_only), shape = interface["data"], tuple(interface["shape"])
        dtype, strides = np.dtype(interface["typestr"]), interface.get("strides")
        places = Strided(shape, tuple(strides)) if strides else Strided.contiguous(shape, dtype.itemsize)
        if device is None:
            device = _core.device_holding(address) if address else 0
        stream, keeper = interface.get("stream"), (owner, interface)
        return CudaArray(owner, self, device, address, places, dtype, stream, not is_read_only, keeper)

    def describe_ours(self, array: DeviceArray) -> CudaArray:
        array._wait_for_others()
        return self.describe(array, array._interface())

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray:
        layout = layout or layout_of(shape, "TZYX"[-len(shape) :] if len(shape) < 5 else "TZYXC")
        sizes = layout.sizes(dtype)
        # A context pads an image's rows unless they are as long as this. Without gaps, any reshape is a view.
        page = 4096
        pages = -(-math.prod(shape) * dtype.itemsize // page)
        context = stream_of(like.device, LEGACY).context
        memory = context._core.allocate((1, 1, pages, page, 1, DTYPES.index(np.dtype("u1")), (False, True)))
        address, _ = _core.memory_of(context._core, memory)
        steps = Strided.contiguous(sizes[:5], dtype.itemsize).strides[:3]
        array = DeviceArray(
            context, _core.borrow_pointer(context._core, address, sizes, steps), layout, memory
        )
        return self.describe_ours(array)

    def copy(self, source: CudaArray, target: CudaArray) -> None:
        raise _core.InvalidArgument(
            "the array's strides and the order of its axes call for a copy, which is made only of CuPy's and "
            "PyTorch's arrays; make it contiguous, with the filtered axes side by side"
        )


_CUPY, _PYTORCH, ANY_OTHER = _CuPy(), _PyTorch(), _AnyOther()


def cuda_array(value: Any) -> CudaArray | None:
    """The value's description as it now stands, if it is another library's array on a CUDA device."""
    if isinstance(value, np.ndarray | DeviceArray) or value is None:
        return None
    if isinstance(value, CudaArray):
        return value
    if (cupy := sys.modules.get("cupy")) and isinstance(value, cupy.ndarray):
        return _CUPY.describe(value)
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _PYTORCH.describe(value) if value.is_cuda else None
    if isinstance(value, type):
        return None
    if (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
        return ANY_OTHER.describe(value, interface)
    if hasattr(value, "__dlpack_device__") and (where := value.__dlpack_device__())[0] in _DLPACK_CUDA:
        return ANY_OTHER.describe(value, _core.open_dlpack(value), where[1])
    return None
