"""Remembers what a call did, so that the next one on arrays of the same kind needs only their addresses.

Working a call out takes several times as long as a small launch. A call can be repeated if all that happened
to its image and its result was one run from the first into the second, as their `uses` tell.
"""

from __future__ import annotations

import contextlib
from collections.abc import Hashable
from typing import Any, NamedTuple

from .. import _core
from .array import CudaArray
from .libraries import BY_CLASS, KnownLibrary
from .streams import enqueue_in

_MOST_KEPT = 64


class _Repeat(NamedTuple):
    prepared: _core.PreparedRun
    library: KnownLibrary
    device: int
    # Of the result, in the library's own terms.
    shape: Any
    dtype: Any


def key_of_call(image: Any, output: Any, options: object) -> Hashable | None:
    """None unless both are CuPy's or both PyTorch's. `options` are all else that the result depends on."""
    if (library := BY_CLASS.get(type(image))) is None:
        return None
    if output is None:
        return options, library.kind_of(image)
    return (options, library.kind_of(image), library.kind_of(output)) if type(output) is type(image) else None


def key_of_second(second: Any, image: Any) -> object:
    """For a second image. It cannot be hashed unless that is of the image's library."""
    library = BY_CLASS.get(type(second)) if type(second) is type(image) else None
    return (library.kind_of(second), library.address_of(second)) if library else []


class Repeats(dict[Hashable, _Repeat]):
    """By key_of_call(). Options that cannot be hashed are never remembered."""

    def try_run(self, key: Hashable, image: Any, output: Any) -> Any:
        """The result, or None if no such call is remembered."""
        try:
            prepared, library, device, shape, dtype = self[key]
        except (KeyError, TypeError):
            return None
        if output is None:
            output = library.new_beside(image, shape, dtype)
        else:
            library.note_change(output)
        addresses = library.address_of(image), library.address_of(output)
        enqueue_in(device, library.current_stream(device), prepared.enqueue, *addresses)
        return output

    def remember(
        self, key: Hashable | None, image: CudaArray, result: CudaArray, second: object = None
    ) -> None:
        """`second` is the one second image that the call may have, and whose address the key then holds."""
        if key is None or len(image.uses) != 1 or len(result.uses) != 1:
            return
        if bool(result.read_beside) != (second is not None) or any(
            each.owner is not second for each in result.read_beside
        ):
            return
        (how_first, run), (how_second, other_run) = image.uses[0], result.uses[0]
        if run is None or run is not other_run or (how_first, how_second) != ("read", "written"):
            return
        if len(self) >= _MOST_KEPT:
            self.clear()
        library, owner = BY_CLASS[type(image.owner)], result.owner
        with contextlib.suppress(TypeError):
            self[key] = _Repeat(run, library, image.device, owner.shape, owner.dtype)
