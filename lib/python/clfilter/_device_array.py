"""Arrays in a device's memory."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import DTYPES, Array, as_array
from ._context import Context, context_of
from ._core import Layout
from ._layout import layout_of, native


def _wait_holding(context: Context, memory: object) -> None:
    _core.wait_for_device(context._core)


class DeviceArray:
    """An array in a device's memory. upload() makes one, and an operation on one gives another.

    On a CUDA device, other libraries take it without a copy, through DLPack or the CUDA array interface.
    """

    def __init__(self, context: Context, image: _core.DeviceImage, layout: Layout) -> None:
        self._image = image
        self._is_shared = False
        self._layout = layout
        self.context = context
        self.shape = layout.shape
        self.axes = layout.axes
        self.dtype: np.dtype[Any] = DTYPES[layout.type]

    def download(self) -> Array:
        array = np.empty(self.shape, self.dtype)
        self._wait_for_others()
        self.context._core.download(self._image, array, self._layout)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self.download(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        self._share(AttributeError)
        return self._interface()

    def __dlpack_device__(self) -> tuple[int, int]:
        where: tuple[int, int] = self._as_dlpack().__dlpack_device__()
        return where

    def __dlpack__(self, **options: Any) -> object:
        return self._as_dlpack().__dlpack__(**options)

    def _is_on_cuda(self) -> bool:
        return bool(self.context.device["backend"] == "cuda")

    def _interface(self) -> dict[str, Any]:
        """It names no stream, because a call that writes a DeviceArray waits."""
        address, strides = self._memory()
        has_gaps = any(
            a != b and n > 1 for a, b, n in zip(strides, self._layout.strides, self.shape, strict=True)
        )
        where = {"data": (address, False), "shape": self.shape, "strides": strides if has_gaps else None}
        return {"version": 3, "typestr": self.dtype.str, "stream": None, **where}

    def _memory(self) -> tuple[int, tuple[int, ...]]:
        """The address and the strides."""
        address, placed = _core.memory_of(self.context._core, self._image, self._layout)
        return address, tuple(placed.strides)

    def _as_dlpack(self) -> Any:
        self._share(BufferError)
        address, strides = self._memory()
        steps = [stride // self.dtype.itemsize for stride in strides]
        return _core.offer(self, _core.device_holding(address), address, self.shape, steps, self._layout.type)

    def _share(self, refusal: type[Exception]) -> None:
        if not self._is_on_cuda():
            raise refusal(f"only a DeviceArray on CUDA is shared, and this is on {self.context.device['id']}")
        if not self._is_shared:
            self._is_shared = True
            # The memory is used again only once the others have finished with it.
            weakref.finalize(self, _wait_holding, self.context, self._image).atexit = False

    def _wait_for_others(self) -> None:
        """A library that shares the memory may be at work on it, on any stream."""
        if self._is_shared:
            _core.wait_for_device(self.context._core)

    def __repr__(self) -> str:
        return (
            f"<clfilter.DeviceArray {self.axes} {self.shape} of {self.dtype} on {self.context.device['id']}>"
        )


def upload(image: ArrayLike, device: Context | str | None = None, *, axes: str | None = None) -> DeviceArray:
    """Copies an array to a device. `axes` is as for Pipeline.run(), and stays with the array."""
    if np.ma.is_masked(image):
        raise _core.InvalidArgument(
            "a DeviceArray has no mask; upload image.filled(V), and run with nodata=V"
        )
    array, context = as_array(image), context_of(device)
    layout = layout_of(array, axes)
    return DeviceArray(context, context._core.upload(native(array), layout), layout)
