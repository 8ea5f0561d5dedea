"""Lends arrays to the library, and orders a run among their streams."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._arguments import DTYPES, Array
from .._context import Context, context_of
from .._core import Layout
from .._device_array import DeviceArray
from .array import CudaArray
from .libraries import ANY_OTHER, cuda_array
from .streams import LEGACY, stream_of


def require_device(wanted: Context | str | None, holder: int) -> None:
    """For a call whose image is on the CUDA device with that number."""
    if (
        wanted
        and wanted not in ("auto", ours := f"cuda:{holder}")
        and (named := context_of(wanted).device["id"]) != ours
    ):
        raise _core.InvalidArgument(
            f"the image is on another device: on {ours}, and not on {named}; leave `device` out"
        )


class CudaRun:
    """One run, in the stream of its image. Its other arrays may have other streams."""

    def __init__(self, image: Any, device: Context | str | None = None) -> None:
        self.image = self._described("the image", image)
        self._stream = stream_of(self.image.device, self.image.stream or LEGACY)
        self._context = self._stream.context._core
        self._lent: list[CudaArray] = []
        self._read_in_place: list[CudaArray] = []  # The second images that needed no copy.
        require_device(device, self.image.device)

    @staticmethod
    def _described(name: str, value: Any) -> CudaArray:
        if isinstance(value, DeviceArray) and value._is_on_cuda():
            return ANY_OTHER.describe_ours(value)
        if (array := cuda_array(value)) is None:
            raise TypeError(f"{name} must be on the CUDA device too, where another array of the call is")
        return array

    def beside_image(self, name: str, value: Any) -> CudaArray:
        array = self._described(name, value)
        if array.device != self.image.device:
            raise _core.InvalidArgument(
                f"{name} is on another device: on cuda:{array.device}, "
                f"and the image on cuda:{self.image.device}"
            )
        return array

    def as_output(self, value: Any) -> CudaArray:
        array = self.beside_image("output", value)
        if not array.is_writable:
            raise _core.InvalidArgument("output is read-only")
        if any(size > 1 and stride == 0 for size, stride in zip(array.shape, array.strides, strict=True)):
            raise _core.InvalidArgument("output is broadcast, so that its samples share memory")
        array.library.note_change(array.owner)
        return array

    def _lend(self, array: CudaArray) -> None:
        """Puts the run behind the work that the array has in another stream."""
        self._lent.append(array)
        if (stream := array.stream or LEGACY) != self._stream.handle:
            _core.order_streams(self._context, stream, self._stream.handle)

    def image_of(self, array: CudaArray, layout: Layout) -> _core.DeviceImage:
        """For a second image."""
        self._lend(_in_device_order(array))
        array.uses.append(("read", None))
        image = _core.image_of(self._context, array.address, layout, array.strides)
        if _core.memory_of(self._context, image, layout)[0] == array.address:
            self._read_in_place.append(array)
        return image

    def start(
        self,
        steps: _core.Pipeline,
        layout: Layout,
        target: CudaArray,
        target_layout: Layout,
        progress: Callable[[float], object] | None = None,
        tables: dict[str, Any] | None = None,
        borrows: int = 0,
    ) -> None:
        """It waits only for `progress`, for `tables`, or for an array whose stream is unknown.

        `borrows` is the number of second images that the steps hold.
        """
        source = self.image
        self._lend(_in_device_order(source))
        self._lend(_in_device_order(target))
        prepared = _core.PreparedRun(steps, layout, source.strides, target_layout, target.strides)
        streams = {array.stream for array in self._lent}
        keepers = [array.keeper for array in self._lent if array.keeper is not None]
        if progress is None and tables is None:
            prepared.enqueue(self._context, source.address, target.address)
        else:
            prepared.run(self._context, source.address, target.address, progress, tables)
        if None in streams:
            _core.mark_stream(self._context).wait()
        elif keepers:
            self._stream.leave_running(_core.mark_stream(self._context), keepers)
        for stream in {stream or LEGACY for stream in streams} - {self._stream.handle}:
            _core.order_streams(self._context, self._stream.handle, stream)
        may_repeat = borrows == len(self._read_in_place) and not keepers and None not in streams
        target.read_beside += self._read_in_place
        source.uses.append(("read", prepared if may_repeat else None))
        target.uses.append(("written", prepared if may_repeat else None))


def _in_device_order(array: CudaArray) -> CudaArray:
    if not array.dtype.isnative:
        raise TypeError(f"an array on a device has the device's byte order, unlike {array.dtype.str}")
    return array


def _as_bytes(array: CudaArray) -> tuple[CudaArray, Layout]:
    """As one row, with a further axis for the bytes of each sample."""
    shape, strides = (*array.shape, array.dtype.itemsize), (*array.strides, 1)
    layout = Layout((shape, "X" * len(shape), DTYPES.index(np.dtype("u1")), False, False))
    return replace(array, shape=shape, strides=strides, dtype=np.dtype("u1")), layout


def download(array: CudaArray) -> Array:
    """Of any type. It waits for the array's stream."""
    values = np.empty(array.shape, array.dtype)
    if array.size:
        source, layout = _as_bytes(array)
        run = CudaRun(source)
        run._context.download(run.image_of(source, layout), values[..., None].view(np.uint8), layout)
    return values


def upload_into(array: CudaArray, values: Array) -> None:
    if array.size:
        target, layout = _as_bytes(array)
        context = stream_of(array.device, LEGACY).context
        samples = np.array(values, array.dtype, order="C")[..., None].view(np.uint8)
        source = DeviceArray(context, context._core.upload(samples, layout), layout)
        CudaRun(source).start(_core.Pipeline(), layout, target, layout)


def on_host(value: Any) -> Any:
    """The value itself, unless it is an array on a CUDA device."""
    return value if (array := cuda_array(value)) is None else download(array)
