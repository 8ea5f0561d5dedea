"""Keeps the pipelines of recent one-step calls: making one takes as long as filtering a small image."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arguments import contents_of
from ._core import UserFilter
from ._pipeline import Pipeline
from ._tensors import is_tracing

_MOST_KEPT = 64
_LONGEST_KEPT_PROGRAM = 1 << 15
_PLAIN = frozenset({type(None), bool, int, float, str})
# Text that cannot be the name of a file, whose contents may change.
_PRESET = re.compile(r"(gaussian|box|ones|disk|ball|diamond|cross):[\d.,x]+|[\dx.,%]+|otsu|li|yen|triangle")


def _key_of(value: object) -> object:
    """What a size or weights are known by, or None if they might change."""
    if type(value) is np.ndarray:
        return contents_of(value)
    if type(value) is str:
        return value if _PRESET.fullmatch(value) else None
    if type(value) is tuple:
        return (value, *map(type, value)) if {int, float}.issuperset(map(type, value)) else None
    return (value, type(value)) if type(value) in (int, float, UserFilter) else None


def _key_of_program(value: object) -> object:
    if not isinstance(value, str | os.PathLike):
        return _key_of(value)
    try:
        file = os.open(value, os.O_RDONLY)
        try:
            text = os.read(file, _LONGEST_KEPT_PROGRAM)
        finally:
            os.close(file)
    except OSError:
        return None
    return (os.fspath(value), text) if len(text) < _LONGEST_KEPT_PROGRAM else None


@functools.lru_cache(maxsize=_MOST_KEPT, typed=True)
def _shelf(method: object, known_as: object, *values: object) -> list[Pipeline]:
    """Where the pipeline for these arguments is kept, once it has been made."""
    return []


def one_step(method: Callable[..., Pipeline], argument: object, /, **options: Any) -> Pipeline:
    """`method(Pipeline(), argument, **options)`."""
    if is_tracing():
        return method(Pipeline(), argument, **options)
    known_as = (_key_of_program if method is Pipeline.program else _key_of)(argument)
    try:
        shelf = [] if known_as is None else _shelf(method, known_as, *options.values())
    except TypeError:
        shelf = []  # An option cannot be hashed.
    if shelf:
        return shelf[0]
    pipeline = method(Pipeline(), argument, **options)
    # A second image is borrowed, and a window may be a file. Either may change behind the same key.
    may_be_files = (options.get(name) for name in ("window", "lookup", "patch", "search"))
    is_fixed = not pipeline._borrows and all(value is None or _key_of(value) for value in may_be_files)
    if is_fixed and _PLAIN.issuperset(map(type, options.values())):
        shelf.append(pipeline)
    return pipeline
