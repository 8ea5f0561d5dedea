"""Lends arrays to the library, and orders a run among their streams."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arguments import DTYPES, Array, sample_type
from .._context import Context, context_of
from .._device_array import DeviceArray
from .._layout import Layout, Sizes
from .._strided import NeedsCopy, Strided
from .array import CudaArray, Use
from .libraries import ANY_OTHER, cuda_array
from .streams import LEGACY, stream_of


@functools.lru_cache(maxsize=256)
def _image_steps(layout: Layout, places: Strided, itemsize: int) -> tuple[int, ...] | None:
    """The bytes from one frame, slice and row to the next, if the library can work in that memory."""
    try:
        sides, strides = layout.as_image(places)
    except NeedsCopy:
        return None
    row_bytes = sides[3] * sides[4] * itemsize
    are_apart = all(
        side == 1 or (step >= row_bytes and step % itemsize == 0)
        for side, step in zip(sides[:3], strides, strict=False)
    )
    return strides[:3] if are_apart and Strided(sides[3:], strides[3:]).is_contiguous(itemsize) else None


class Lent(NamedTuple):
    """An array as the library sees it."""

    array: CudaArray
    sizes: Sizes
    steps: tuple[int, ...]


class CudaRun:
    """One run, in the stream of its image. Its other arrays may have other streams."""

    def __init__(self, image: Any, device: Context | str | None = None) -> None:
        self.image = self._described("the image", image)
        self._stream = stream_of(self.image.device, self.image.stream or LEGACY)
        self._context = self._stream.context._core
        self._lent: list[CudaArray] = []
        self._last_copy: tuple[CudaArray, CudaArray] | None = None
        ours = f"cuda:{self.image.device}"
        if device and device not in ("auto", ours) and (named := context_of(device).device["id"]) != ours:
            raise _core.InvalidArgument(
                f"the image is on another device: on {ours}, and not on {named}; leave `device` out"
            )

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
        if any(size > 1 and stride == 0 for size, stride in zip(*array.places, strict=True)):
            raise _core.InvalidArgument("output is broadcast, so that its samples share memory")
        array.library.note_change(array.owner)
        return array

    def readable(self, array: CudaArray, layout: Layout) -> Lent:
        if array.dtype not in DTYPES:
            sample_type(array.dtype)
            raise TypeError(f"an array on a device has the device's byte order, unlike {array.dtype.str}")
        if (steps := _image_steps(layout, array.places, array.dtype.itemsize)) is None:
            array = layout.in_order(array).copy()
            steps = Strided.contiguous(layout.sides, array.dtype.itemsize).strides[:3]
        return self._lend(array, layout.sizes(array.dtype), steps)

    def writable(self, array: CudaArray, layout: Layout) -> Lent:
        """Where the library cannot write in the array's memory, it is filled by a copy after the run."""
        if (steps := _image_steps(layout, array.places, array.dtype.itemsize)) is None:
            ordered = layout.in_order(array)
            array = array.empty(ordered.shape, array.dtype)
            self._last_copy = array, ordered
            steps = Strided.contiguous(layout.sides, array.dtype.itemsize).strides[:3]
        return self._lend(array, layout.sizes(array.dtype), steps)

    def as_bytes(self, contiguous: CudaArray) -> Lent:
        count = contiguous.size * contiguous.dtype.itemsize
        return self._lend(
            contiguous, (1, 1, 1, count, 1, DTYPES.index(np.dtype("u1")), (False, True)), (0, 0, 0)
        )

    def _lend(self, array: CudaArray, sizes: Sizes, steps: tuple[int, ...]) -> Lent:
        self._lent.append(array)
        return Lent(array, sizes, steps)

    def _image_of(self, lent: Lent) -> _core.DeviceImage:
        return _core.borrow_pointer(self._context, lent.array.address, lent.sizes, lent.steps)

    def borrow(self, lent: Lent, use: Use) -> _core.DeviceImage:
        """For a second image, or a transfer."""
        lent.array.uses.append((use, None))
        return self._image_of(lent)

    def follow_other_streams(self) -> set[int]:
        """Puts the run behind the work that its arrays have in other streams, and gives those."""
        others = {array.stream or LEGACY for array in self._lent} - {self._stream.handle}
        for stream in others:
            _core.order_streams(self._context, stream, self._stream.handle)
        return others

    def start(
        self,
        steps: _core.Pipeline,
        source: Lent,
        target: Lent,
        alpha: bool = False,
        progress: Callable[[float], object] | None = None,
        borrows: bool = False,
    ) -> None:
        """It waits only for `progress`, or for an array whose stream is unknown.

        `borrows` says that the steps hold second images, and so are good for this run alone.
        """
        streams = {array.stream for array in self._lent}
        keepers = [array.keeper for array in self._lent if array.keeper is not None]
        prepared = None
        others = self.follow_other_streams()
        if progress is not None or None in streams:
            steps.run_device(self._context, self._image_of(source), self._image_of(target), alpha, progress)
        elif keepers:
            submission = _core.submit(
                steps, self._context, self._image_of(source), self._image_of(target), alpha
            )
            self._stream.leave_running(submission, keepers)
        else:
            prepared = _core.PreparedRun(steps, alpha, source.sizes, source.steps, target.sizes, target.steps)
            prepared.enqueue(self._context, source.array.address, target.array.address)
        for stream in others:
            _core.order_streams(self._context, self._stream.handle, stream)
        source.array.uses.append(("read", None if borrows else prepared))
        target.array.uses.append(("written", None if borrows else prepared))
        if self._last_copy:
            written, wanted = self._last_copy
            wanted[...] = written


def _as_one_row(contiguous: Array) -> Array:
    return contiguous.reshape(-1).view(np.uint8).reshape(1, 1, 1, -1, 1)


def download(array: CudaArray) -> Array:
    """Of any type. It waits for the array's stream."""
    values = np.empty(array.shape, array.dtype)
    if array.size:
        run = CudaRun(array if array.is_contiguous() else array.copy())
        source = run.borrow(run.as_bytes(run.image), "read")
        run.follow_other_streams()
        run._context.download(source, _as_one_row(values))
    return values


def upload_into(array: CudaArray, values: Array) -> None:
    if array.size:
        run = CudaRun(array if array.is_contiguous() else array.empty(array.shape, array.dtype))
        source = run._context.upload(_as_one_row(np.ascontiguousarray(values, array.dtype)), (False, True))
        target = run.borrow(run.as_bytes(run.image), "written")
        run.follow_other_streams()
        _core.Pipeline().run_device(run._context, source, target, False, None)
        if run.image is not array:
            array[...] = run.image


def on_host(value: Any) -> Any:
    """The value itself, unless it is an array on a CUDA device."""
    return value if (array := cuda_array(value)) is None else download(array)
