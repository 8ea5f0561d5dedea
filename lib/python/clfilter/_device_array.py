"""Arrays in a device's memory."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import DTYPES, Array, as_array, sample_type
from ._context import Context, context_of
from ._layout import Layout, layout_of
from ._strided import Strided


def _wait_holding(context: Context, *memory: object) -> None:
    _core.wait_for_device(context._core)


class DeviceArray:
    """An array in a device's memory. upload() makes one, and an operation on one gives another.

    On a CUDA device, other libraries take it without a copy, through DLPack or the CUDA array interface.
    """

    def __init__(
        self, context: Context, image: _core.DeviceImage, layout: Layout, memory: object = None
    ) -> None:
        self._image = image
        self._memory = memory  # What owns the image's memory, if it is borrowed.
        self._is_shared = False
        self._layout = layout
        self._sizes = image.sizes()
        self.context = context
        self.shape = layout.shape
        self.axes = layout.letters
        self.dtype: np.dtype[Any] = DTYPES[self._sizes[5]]

    def download(self) -> Array:
        image = np.empty(self._sizes[:5], self.dtype)
        self._wait_for_others()
        self.context._core.download(self._image, image)
        return np.ascontiguousarray(self._layout.as_array(image))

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
        address, steps = _core.memory_of(self.context._core, self._image)
        size = self.dtype.itemsize
        places = self._layout.as_array(Strided(self._sizes[:5], (*steps, self._sizes[4] * size, size)))
        strides = None if places.is_contiguous(size) else tuple(stride or size for stride in places.strides)
        where = {"data": (address, False), "shape": self.shape, "strides": strides}
        return {"version": 3, "typestr": self.dtype.str, "stream": None, **where}

    def _as_dlpack(self) -> Any:
        self._share(BufferError)
        interface, size = self._interface(), self.dtype.itemsize
        steps = [
            stride // size for stride in interface["strides"] or Strided.contiguous(self.shape, size).strides
        ]
        address = interface["data"][0]
        return _core.offer(self, _core.device_holding(address), address, self.shape, steps, self._sizes[5])

    def _share(self, refusal: type[Exception]) -> None:
        if not self._is_on_cuda():
            raise refusal(f"only a DeviceArray on CUDA is shared, and this is on {self.context.device['id']}")
        if not self._is_shared:
            self._is_shared = True
            # The memory is used again only once the others have finished with it.
            weakref.finalize(self, _wait_holding, self.context, self._image, self._memory).atexit = False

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
    layout = layout_of(array.shape, axes)
    sample_type(array.dtype)
    return DeviceArray(context, context._core.upload(layout.readable(array), layout.has_zy), layout)
