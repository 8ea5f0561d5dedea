"""Steps that run in order on the device."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import DTYPES, Array, as_array, as_rows, readable_rows, sample_type, shape_of, sizes_of
from ._context import Context, DeviceArray, context_of
from ._steps import Steps


class Pipeline(Steps):
    """A chain of steps that pass floating point to one another, so that it rounds once.

    Each operation is a method that adds a step, and gives the pipeline back. copy.copy() gives one that goes
    on separately. A second image is borrowed where its layout allows, so leave it unchanged while the
    pipeline is in use.
    """

    _warns = True

    @overload
    def run(
        self,
        image: DeviceArray,
        *,
        output: DeviceArray | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
    ) -> DeviceArray: ...

    @overload
    def run(
        self,
        image: ArrayLike,
        *,
        output: Array | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
    ) -> Array: ...

    def run(
        self,
        image: Any,
        *,
        output: Any = None,
        type: DTypeLike | None = None,
        device: Context | str | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Any:
        """Gives a NumPy array for a NumPy array, and a DeviceArray for a DeviceArray.

        `output` takes the result, and may be the image itself. `type` is the result's, by default the
        image's. `progress` is called with the fraction done, and cancels the run by returning False.
        """
        return self._run(image, output, type, device, progress)

    def _run(
        self,
        image: Any,
        output: Any,
        type: DTypeLike | None,
        device: Context | str | None,
        progress: Callable[[float], object] | None,
    ) -> Any:
        resident = isinstance(image, DeviceArray)
        image = image if resident else as_array(image)
        if output is not None and not isinstance(output, DeviceArray if resident else np.ndarray):
            raise TypeError(
                f"output must be a {'DeviceArray' if resident else 'NumPy array'}, as the image is"
            )
        if progress is not None and not callable(progress):
            raise TypeError(f"progress is a function, not {progress!r}")
        dtype = sample_type(type if type is not None else (image if output is None else output).dtype)
        source = image._sizes if resident else sizes_of(image.shape, image.dtype)
        sizes = self._core.output_sizes(source, self._alpha, DTYPES.index(dtype))
        shape = shape_of(sizes, len(image.shape))
        if output is not None and (output.shape != shape or sample_type(output.dtype) != dtype):
            raise _core.InvalidArgument(
                f"the result is {shape} of {dtype}, but output is {output.shape} of {output.dtype}"
            )

        if resident:
            context = image.context if device is None else context_of(device)
            output = output or DeviceArray(context, context._core.allocate(sizes), len(shape))
            self._core.run_device(context._core, image._image, output._image, self._alpha, progress)
            return output

        output = np.empty(shape, dtype) if output is None else output
        if not output.flags.writeable:
            raise _core.InvalidArgument("output is read-only")
        direct = output if as_rows(output) is not None else np.empty(shape, dtype)
        self._core.run_host(
            context_of(device)._core,
            readable_rows(image),
            readable_rows(direct),
            self._alpha,
            progress,
            self._warns,
        )
        if direct is not output:
            output[...] = direct
        return output
