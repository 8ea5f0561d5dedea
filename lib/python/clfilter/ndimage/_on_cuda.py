"""Lets the functions take other libraries' arrays on a CUDA device, and give results of their kind.

A function first runs on the array where it lies. If it then hands the array to NumPy,
which it does before it writes anything, it runs again on a copy on the host.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arguments import contents_of
from .._cuda import (
    CudaArray,
    CudaRun,
    NeedsHost,
    Repeats,
    cuda_array,
    download,
    key_of_call,
    key_of_second,
    on_host,
    upload_into,
)
from ._arrays import is_array

_PLAIN = frozenset({type(None), bool, int, float, str, type})
GIVE_IMAGES = frozenset({"label", "distance_transform_edt", "distance_transform_cdt"})


def _through_host(function: Callable[..., Any], image: CudaArray, given: dict[str, Any]) -> CudaArray:
    output = given.get("output")
    if isinstance(output, CudaArray):
        given = given | {"output": np.empty(output.shape, output.dtype)}
    values = function(download(image), **{name: on_host(value) for name, value in given.items()})
    result = output if isinstance(output, CudaArray) else image.empty(values.shape, values.dtype)
    upload_into(result, values)
    return result


def _on_device(function: Callable[..., Any], image: CudaArray, output: Any, options: dict[str, Any]) -> Any:
    given = {
        name: cuda_array(value) or value if name in ("mask", "coordinates") else on_host(value)
        for name, value in options.items()
    }
    given["output"] = CudaRun(image).as_output(output) if is_array(output) else output
    try:
        return function(image, **given)
    except NeedsHost:
        return _through_host(function, image, given)


def _by_value(option: Any) -> object:
    """What an option is known by. For one that could change unseen, something that cannot be hashed."""
    kind = type(option)
    if kind in _PLAIN:
        return kind, option
    if kind is np.ndarray:
        return contents_of(option) or []
    if kind is tuple or kind is list:
        return kind, *map(_by_value, option)
    return (kind, option) if isinstance(option, np.number | np.bool_ | np.dtype) else []


def taking_cuda_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function whose first parameter is `input`."""
    names = list(inspect.signature(function).parameters)
    repeats = Repeats()

    @functools.wraps(function)
    def on_any_array(*arguments: Any, **keywords: Any) -> Any:
        options = dict(zip(names, arguments), **keywords)  # noqa: B905 - A keyword makes zip() far slower.
        if len(options) < len(arguments) + len(keywords) or isinstance(options.get("input"), np.ndarray):
            return function(*arguments, **keywords)
        input, output = options.pop("input", None), options.pop("output", None)
        output_array = output if output is not None and is_array(output) else None
        wanted_type = None if output is output_array else _by_value(output)
        mask = options.get("mask")
        values = [
            key_of_second(mask, input) if name == "mask" and mask is not None else _by_value(value)
            for name, value in options.items()
        ]
        key = key_of_call(input, output_array, (*options, *values, wanted_type))
        if key is not None and (result := repeats.try_run(key, input, output_array)) is not None:
            return result

        if (image := cuda_array(input)) is None:
            return function(*arguments, **keywords)
        result = _on_device(function, image, output, options)
        repeats.remember(key, image, result, mask)
        return result.owner if output_array is None else output

    return on_any_array


def measuring_cuda_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that gives numbers, or several results. Its images are of the input's kind."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def on_any_array(*arguments: Any, **keywords: Any) -> Any:
        given = signature.bind(*arguments, **keywords).arguments
        images = {
            name: image for name, value in given.items() if is_array(value) and (image := cuda_array(value))
        }
        if not images:
            return function(*arguments, **keywords)
        try:
            result = function(**(given | images))
        except NeedsHost:
            copies = {name: download(image) for name, image in images.items()}
            result = function(**(given | copies))
            for name in images.keys() & {"output", "distances", "indices"}:
                upload_into(images[name], copies[name])
        return _for_the_caller(
            result, next(iter(images.values())) if function.__name__ in GIVE_IMAGES else None
        )

    return on_any_array


def _for_the_caller(result: Any, like: CudaArray | None) -> Any:
    if like is not None and isinstance(result, tuple):
        return tuple(_for_the_caller(each, like) for each in result)
    if like is not None and isinstance(result, np.ndarray):
        values, result = result, like.empty(result.shape, result.dtype)
        upload_into(result, values)
    return result.owner if isinstance(result, CudaArray) else result
