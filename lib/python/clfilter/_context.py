"""Devices, and arrays in their memory."""

import contextlib
import functools
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import DTYPES, Array, as_array, sample_type, whole
from ._layout import Layout, layout_of


@contextlib.contextmanager
def _pinning_pocls_threads() -> Iterator[None]:
    """Unless each has a core of its own, PoCL's threads often share one for the whole of a short call.

    PoCL reads this when it starts, and pins thread k to core k. That is harmless only with a thread for
    every core.
    """
    chosen = {"POCL_AFFINITY", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"} & os.environ.keys()
    pins = not chosen and hasattr(os, "sched_getaffinity") and len(os.sched_getaffinity(0)) == os.cpu_count()
    if pins:
        os.environ["POCL_AFFINITY"] = "1"
    try:
        yield
    finally:
        if pins:
            os.environ.pop("POCL_AFFINITY", None)


def devices() -> list[dict[str, Any]]:
    """Every device, with the keys of `clfilter devices --json`."""
    with _pinning_pocls_threads():
        return _core.devices()


class Context:
    """An open device with its built programs. Threads may share it.

    `device` is "auto", an id from devices() or part of a name; by default CLFILTER_DEVICE, else "auto".
    A NumPy array that needs more than `max_memory` bytes on the device runs in bands.
    """

    def __init__(self, device: str | None = None, *, max_memory: int | None = None) -> None:
        with _pinning_pocls_threads():
            self._core = _core.Context(device or "", whole("max_memory", max_memory or 0, 0, 2**64 - 1))

    @property
    def device(self) -> dict[str, Any]:
        return self._core.device()

    def __repr__(self) -> str:
        return f"<clfilter.Context on {self.device['id']}, {self.device['name']}>"


@functools.cache
def _shared_context(device: str) -> Context:
    return Context(device)


def default_context() -> Context:
    """The context for CLFILTER_DEVICE as it now stands, which is opened once."""
    return _shared_context(os.environ.get("CLFILTER_DEVICE") or "auto")


def context_of(device: Context | str | None) -> Context:
    return _shared_context(device) if isinstance(device, str) else device or default_context()


class DeviceArray:
    """An array in a device's memory. upload() makes one, and an operation on one gives another."""

    def __init__(self, context: Context, image: _core.DeviceImage, layout: Layout) -> None:
        self._image = image
        self._layout = layout
        self._sizes = image.sizes()
        self.context = context
        self.shape = layout.shape
        self.axes = layout.letters
        self.dtype: np.dtype[Any] = DTYPES[self._sizes[5]]

    def download(self) -> Array:
        image = np.empty(self._sizes[:5], self.dtype)
        self.context._core.download(self._image, image)
        return np.ascontiguousarray(self._layout.as_array(image))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self.download(), dtype)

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
