"""Devices, and contexts on them."""

import atexit
import functools
import os
from typing import Any

from . import _core
from ._arguments import whole
from ._drivers import starting_drivers


def devices() -> list[dict[str, Any]]:
    """Every device, with the keys of `clfilter devices --json`."""
    with starting_drivers():
        return _core.devices()


class Context:
    """An open device with its built programs. Threads may share it.

    `device` is "auto", an id from devices() or part of a name; by default CLFILTER_DEVICE, else "auto".
    A NumPy array that needs more than `max_memory` bytes on the device runs in bands.
    `threads` do the host's work: by default CLFILTER_THREADS, else one for each core.
    """

    def __init__(
        self, device: str | None = None, *, max_memory: int | None = None, threads: int | None = None
    ) -> None:
        limits = whole("max_memory", max_memory or 0, 0, 2**64 - 1), whole("threads", threads or 0, 0, 4096)
        with starting_drivers():
            self._core = _core.Context(device or "", *limits)

    @classmethod
    def _around(cls, core: _core.Context) -> "Context":
        context = cls.__new__(cls)
        context._core = core
        return context

    @property
    def device(self) -> dict[str, Any]:
        return self._core.device()

    @property
    def statistics(self) -> dict[str, int]:
        """Counts since it was opened. The host has done `runs_on_host` in place of the device."""
        return self._core.statistics()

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


# The thread that has imported the package need not be the one that ends the process.
atexit.register(_core.stop_background_builds)
