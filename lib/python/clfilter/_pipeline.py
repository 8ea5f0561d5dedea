"""Steps that run in order on the device."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import DTYPES, Array, as_array, sample_type
from ._context import Context, DeviceArray, context_of
from ._files import Path, info_of
from ._layout import Layout, layout_of
from ._missing import missing_settings, run_masked
from ._settings import SecondArray
from ._steps import Steps


def _into(output: Any, result: Any) -> Any:
    """For the result of a masked array."""
    if output is None:
        return result
    if type(output) is not type(result) or (output.shape, output.dtype) != (result.shape, result.dtype):
        raise _core.InvalidArgument(
            f"output must be a {type(result).__name__} of {result.shape} and {result.dtype}"
        )
    output[...] = result
    return output


class Pipeline(Steps):
    """A chain of steps that pass floating point to one another, so that it rounds once.

    Each operation is a method that adds a step, and gives the pipeline back. copy.copy() gives one that goes
    on separately. A second image is borrowed, and read each time that the pipeline runs.
    """

    _warns = True

    @overload
    def run(
        self,
        image: DeviceArray,
        *,
        axes: str | None = ...,
        output: DeviceArray | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
        nodata: float | str | None = ...,
        fill: bool = ...,
    ) -> DeviceArray: ...

    @overload
    def run(
        self,
        image: ArrayLike,
        *,
        axes: str | None = ...,
        output: Array | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
        nodata: float | str | None = ...,
        fill: bool = ...,
    ) -> Array: ...

    def run(
        self,
        image: Any,
        *,
        axes: str | None = None,
        output: Any = None,
        type: DTypeLike | None = None,
        device: Context | str | None = None,
        progress: Callable[[float], object] | None = None,
        nodata: float | str | None = None,
        fill: bool = False,
    ) -> Any:
        """Gives a NumPy array for a NumPy array, and a DeviceArray for a DeviceArray.

        `axes` has a letter for each axis, as in "CZYX": X, Y and Z are filtered, and C (channels) and T
        (time) are not. Without it an array is X, YX, or YXC with up to 4 channels.
        `output` takes the result, and may be the image itself. `type` is the result's, by default the
        image's. `progress` is called with the fraction done, and cancels the run by returning False.

        Samples that equal `nodata`, which may be NaN, or that are masked in a masked array, are missing. They
        take no part and stay missing, or with `fill` get a value where their window has one.
        """
        return self._run(image, axes, output, type, device, progress, nodata, fill)

    def run_file(
        self,
        source: Path,
        target: Path,
        *,
        axes: str | None = None,
        type: DTypeLike | None = None,
        device: Context | str | None = None,
        progress: Callable[[float], object] | None = None,
        nodata: float | str | None = None,
        fill: bool = False,
        strip: bool = False,
        quality: int = 90,
        compression: int = 1,
    ) -> None:
        """From file to file, as the command does it: in little memory, and with the metadata kept.

        `nodata` replaces a TIFF's own, and "none" turns that off. The rest is as in run() and write_image().
        """
        reader = _core.ImageReader(source, axes or "")
        info = info_of(reader.info())
        core, _borrowed = self._core_for(info._layout)
        dtype = sample_type(info.dtype if type is None else type)
        value = None if nodata is None or nodata == "none" else float(nodata)
        flags = bool(strip), nodata == "none", bool(fill)
        _core.filter_file(
            context_of(device)._core,
            core,
            reader,
            target,
            DTYPES.index(dtype),
            (quality, compression),
            value,
            flags,
            progress,
        )

    def _run(
        self,
        image: Any,
        axes: str | None,
        output: Any,
        type: DTypeLike | None,
        device: Context | str | None,
        progress: Callable[[float], object] | None,
        nodata: float | str | None = None,
        fill: bool = False,
    ) -> Any:
        if self._awaits_mask and nodata is None and not isinstance(image, DeviceArray):
            image = np.ma.masked_array(image if isinstance(image, np.ndarray) else as_array(image))
        if isinstance(image, np.ma.MaskedArray):

            def run(data: Array, mask: Array | None, dtype: np.dtype[Any]) -> Any:
                steps = (
                    self
                    if mask is None
                    else self._after(("nodata", {"mask": SecondArray(mask), "fill": bool(fill)}))
                )
                return steps._run(data, axes, None, dtype, device, progress)

            wanted = sample_type(type if type is not None else (image if output is None else output).dtype)
            return _into(output, run_masked(run, image, nodata, wanted, np))
        if (nodata is not None or fill) and (missing := missing_settings(nodata, fill)):
            return self._with_missing(missing)._run(image, axes, output, type, device, progress)

        resident = isinstance(image, DeviceArray)
        image = image if resident else as_array(image)
        if output is not None and not isinstance(output, DeviceArray if resident else np.ndarray):
            raise TypeError(
                f"output must be a {'DeviceArray' if resident else 'NumPy array'}, as the image is"
            )
        if progress is not None and not callable(progress):
            raise TypeError(f"progress is a function, not {progress!r}")
        dtype = sample_type(type if type is not None else (image if output is None else output).dtype)
        layout = (
            self._resident_layout(image, axes)
            if resident
            else layout_of(image.shape, axes, self._needs_channels_last)
        )
        core, _borrowed = self._core_for(layout)
        source = image._sizes if resident else layout.sizes(image.dtype)
        if (planned := self._last_sizes) is None or planned[0] != (layout, source, dtype):
            sizes = core.output_sizes(source, self._alpha, DTYPES.index(dtype))
            planned = self._last_sizes = (layout, source, dtype), sizes, layout.resized(sizes)
        _, sizes, result = planned
        if output is not None and (
            output.shape != result.shape or (output.dtype != dtype and sample_type(output.dtype) != dtype)
        ):
            raise _core.InvalidArgument(
                f"the result is {result.shape} of {dtype}, but output is {output.shape} of {output.dtype}"
            )

        if resident:
            context = image.context if device is None else context_of(device)
            output = output or DeviceArray(context, context._core.allocate(sizes), result)
            if output.axes != result.letters:
                raise _core.InvalidArgument(
                    f"the result's axes are {result.letters}, but output's are {output.axes}"
                )
            core.run_device(context._core, image._image, output._image, self._alpha, progress)
            return output

        output = np.empty(result.shape, dtype) if output is None else output
        if not output.flags.writeable:
            raise _core.InvalidArgument("output is read-only")
        own = result.view(output)
        direct = np.empty(sizes[:5], dtype) if own is None else own
        core.run_host(
            context_of(device)._core,
            layout.readable(image),
            direct,
            self._alpha,
            layout.has_zy,
            progress,
            self._warns,
        )
        if own is None:
            output[...] = result.as_array(direct)
        return output

    def _resident_layout(self, image: DeviceArray, axes: str | None) -> Layout:
        if axes is not None and layout_of(image.shape, axes).letters != image.axes:
            raise _core.InvalidArgument(
                f'the DeviceArray\'s axes are {image.axes}; give axes="{axes}" to upload()'
            )
        if self._needs_channels_last and image._layout.has_channels_apart:
            raise _core.InvalidArgument(
                "a DeviceArray must have its channels last for alpha, bilateral() and program()"
            )
        return image._layout
