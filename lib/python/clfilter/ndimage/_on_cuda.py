"""Lets the functions take other libraries' arrays on CUDA devices.

A function first runs on the array where it lies. If it then hands the array to NumPy, which it does before
it writes anything, it runs again on a copy on the host.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arguments import DTYPES
from .._cuda import CudaArray, CudaRun, NeedsHost, cuda_array, download, on_host, upload_into
from .._pipeline import Pipeline


def array_of(input: Any) -> Any:
    """np.asarray(), except that an array on a device stays there if the library has its type."""
    stays = isinstance(input, CudaArray) and input.dtype in DTYPES and input.size > 0 and input.ndim > 0
    return input if stays else np.asarray(input)


def empty_beside(image: Any, dtype: Any) -> Any:
    """An array of the image's shape and kind."""
    if not isinstance(image, CudaArray):
        return np.empty(image.shape, dtype)
    if np.dtype(dtype) not in DTYPES:
        raise NeedsHost
    return image.empty(image.shape, np.dtype(dtype))


def pointwise(steps: Pipeline, image: CudaArray, result: CudaArray) -> Any:
    """Runs steps without windows on arrays of any number of axes. Second images must be in_rows()."""
    rows = in_rows(result)
    steps.run(in_rows(image), axes="YX", output=rows)
    if rows.address != result.address:
        result[...] = rows.reshape(result.shape)
    return result


def in_rows(array: CudaArray) -> Any:
    return array.reshape((array.size // array.shape[-1], array.shape[-1]))


def sum_on_device(
    terms: Sequence[tuple[int, Any]], result: Any, then: Callable[[Pipeline], Pipeline] | None = None
) -> Any:
    """Of arrays times factors, the first of which is 1."""
    steps = Pipeline()
    for factor, term in terms[1:]:
        steps.add(in_rows(term), weights=(1, factor))
    return pointwise(then(steps) if then else steps, terms[0][1], result)


def _through_host(function: Callable[..., Any], image: CudaArray, given: dict[str, Any]) -> CudaArray:
    output = given.get("output")
    if isinstance(output, CudaArray):
        given = given | {"output": np.empty(output.shape, output.dtype)}
    values = function(download(image), **given)
    result = output if isinstance(output, CudaArray) else image.empty(values.shape, values.dtype)
    upload_into(result, values)
    return result


def taking_cuda_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function whose first parameter is `input`."""
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def on_any_array(*arguments: Any, **keywords: Any) -> Any:
        image = cuda_array(arguments[0] if arguments else keywords.get("input"))
        if image is None:
            return function(*arguments, **keywords)
        given = dict(zip(names, arguments, strict=False))
        if len(given) < len(arguments) or not given.keys().isdisjoint(keywords):
            inspect.signature(function).bind(*arguments, **keywords)  # It raises.
        given |= keywords
        output = given.get("output")
        given = {name: on_host(value) for name, value in given.items() if name not in ("input", "output")}
        is_array = hasattr(output, "__dlpack_device__") or hasattr(output, "__cuda_array_interface__")
        is_array = is_array and not isinstance(output, type)
        given["output"] = CudaRun(image).beside_image("output", output) if is_array else output
        if is_array and not given["output"].is_writable:
            raise _core.InvalidArgument("output is read-only")
        try:
            result = function(image, **given)
        except NeedsHost:
            result = _through_host(function, image, given)
        return output if is_array else result.owner

    on_any_array.__module__ = __package__
    return on_any_array
