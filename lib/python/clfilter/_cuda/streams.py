"""A context for each of the callers' streams, and the runs that are under way in it."""

import atexit
import functools
import threading
from collections import deque
from collections.abc import Callable

from .. import _core
from .._context import Context

# CUDA's own numbers for its two default streams.
LEGACY, _PER_THREAD = 1, 2
_MOST_KEPT = 16


class Stream:
    def __init__(self, device: int, handle: int) -> None:
        self.handle = handle
        self.context = Context._around(_core.borrow_stream(f"cuda:{device}", handle))
        self._pending: deque[tuple[_core.Submission, object]] = deque()
        self._lock = threading.Lock()

    def leave_running(self, submission: _core.Submission, keepers: object) -> None:
        """Holds on to `keepers` until the run has ended. An earlier run that has failed raises here."""
        with self._lock:
            self._pending.append((submission, keepers))
            while len(self._pending) > 1 and self._pending[0][0].is_done():
                self._pending.popleft()[0].wait()

    def __del__(self) -> None:
        # A submission waits when it goes, which must be before its keepers do.
        while getattr(self, "_pending", None):
            submission, _keepers = self._pending.popleft()
            del submission


@functools.cache
def _legacy_stream(device: int) -> Stream:
    """It is kept for good, so that the DeviceArrays that are made in it all share a context."""
    return Stream(device, LEGACY)


_others: dict[tuple[int, int, int], Stream] = {}
# The context of the latest capture of a CUDA graph, by its device, its stream and its number.
_in_capture: dict[tuple[int, int, int], Stream] = {}
_adding = threading.Lock()


def _captured_stream(device: int, handle: int, capture: int) -> Stream:
    """Each graph has scratch memory of its own, which it keeps when the context has gone."""
    if (stream := _in_capture.get((device, handle, capture))) is None:
        _in_capture.clear()
        stream = _in_capture[device, handle, capture] = Stream(device, handle)
    return stream


def stream_of(device: int, handle: int) -> Stream:
    """Where the work for a caller's stream goes.

    Each context keeps programs and scratch memory, and closing one waits for the device. So only the first
    streams get their own. The work for all later ones goes into the legacy stream, ordered by events.
    """
    if handle != LEGACY and (capture := _core.capture_of(handle)):
        return _captured_stream(device, handle, capture)
    if _in_capture:
        _in_capture.clear()
    if handle == LEGACY:
        return _legacy_stream(device)
    key = device, handle, threading.get_ident() if handle == _PER_THREAD else 0
    if (stream := _others.get(key)) is not None:
        return stream
    with _adding:
        if key not in _others and len(_others) < _MOST_KEPT:
            _others[key] = Stream(device, handle)
    return _others.get(key) or _legacy_stream(device)


def enqueue_in(device: int, callers: int, enqueue: Callable[..., None], *arguments: object) -> None:
    """Calls `enqueue` with a context whose work is in order with the caller's stream."""
    stream = stream_of(device, callers)
    context, own = stream.context._core, stream.handle
    if own != callers:
        _core.order_streams(context, callers, own)
    enqueue(context, *arguments)
    if own != callers:
        _core.order_streams(context, own, callers)


atexit.register(_in_capture.clear)
atexit.register(_legacy_stream.cache_clear)
atexit.register(_others.clear)
