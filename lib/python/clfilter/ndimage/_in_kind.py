"""Lets the functions take xarrays, Dask arrays and tensors on the host, and give images of their kind."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arguments import as_array
from .._cuda import PYTORCH
from .._kinds import is_host_tensor, is_labelled, is_lazy
from .._tensors import BFLOAT16, as_tensor, dtype_of, require_no_gradient

_MOVING = frozenset({"zoom", "shift", "rotate", "affine_transform", "map_coordinates"})
# These need all samples at once, and so compute a Dask array.
_LOADING = frozenset({"map_coordinates", "median", "value_indices", "histogram"})
_OUTPUTS = ("output", "distances", "indices")


def _is_wrapped(value: object) -> bool:
    return not isinstance(value, np.ndarray) and (
        is_labelled(value) or is_host_tensor(value) or is_lazy(value)
    )


def _bare(value: Any) -> Any:
    for each in value if isinstance(value, list | tuple) else ():
        require_no_gradient(each, "a setting")
    if is_host_tensor(value) and dtype_of(value.dtype) == BFLOAT16:
        raise TypeError(
            "clfilter.ndimage has no bfloat16; convert with float(), or use clfilter's own functions"
        )
    return value.data if is_labelled(value) else as_array(value) if is_host_tensor(value) else value


def _like(input: Any, result: Any, keeps_places: bool) -> Any:
    """An xarray keeps its coordinates unless the samples have moved. Its attributes may no longer be true."""
    if isinstance(result, tuple):
        return tuple(_like(input, each, keeps_places) for each in result)
    if is_host_tensor(input) and isinstance(result, np.ndarray):
        return as_tensor(result)
    if not is_labelled(input) or getattr(result, "ndim", None) != input.ndim:
        return result
    return type(input)(result, input.coords if keeps_places else None, input.dims, input.name)


def _alike_in_laziness(name: str, given: dict[str, Any]) -> dict[str, Any]:
    if not any(map(is_lazy, given.values())):
        return given
    if (
        name in _LOADING
        or given.get("return_indices")
        or any(isinstance(given.get(each), np.ndarray) for each in _OUTPUTS)
    ):
        return {key: np.asarray(value) if is_lazy(value) else value for key, value in given.items()}
    if isinstance(given.get("labels"), np.ndarray):
        return given | {"labels": sys.modules["dask.array"].asarray(given["labels"])}
    return given


def in_kind(function: Callable[..., Any], gives_images: bool) -> Callable[..., Any]:
    signature = inspect.signature(function)

    @functools.wraps(function)
    def on_any_array(*arguments: Any, **keywords: Any) -> Any:
        input = arguments[0] if arguments else next(iter(keywords.values()), None)
        if not _is_wrapped(input) and (
            gives_images and arguments or not any(map(_is_wrapped, (*arguments, *keywords.values())))
        ):
            return function(*arguments, **keywords)
        given = signature.bind(*arguments, **keywords).arguments
        bare = _alike_in_laziness(function.__name__, {name: _bare(value) for name, value in given.items()})
        result = function(**bare)
        for written in filter(is_host_tensor, map(given.get, _OUTPUTS)):
            PYTORCH.note_change(written)
        if result is not None and result is bare.get("output"):
            return given["output"]
        return (
            _like(next(iter(given.values())), result, function.__name__ not in _MOVING)
            if gives_images
            else result
        )

    on_any_array.__module__ = __package__
    return on_any_array
