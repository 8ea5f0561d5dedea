"""Steps that run in order on the device."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import DTYPES, Array, OnCuda, Output, as_array, as_labels, sample_type
from ._call import Call, Tables
from ._context import Context, context_of
from ._core import Layout
from ._cuda import PYTORCH, CudaRun, cuda_array, key_of_call
from ._device_array import DeviceArray
from ._files import Path, info_of, reading
from ._kinds import is_host_tensor, is_labelled, is_lazy, is_tensor
from ._layout import from_image, layout_of, native
from ._missing import Missing, Settings, run_masked
from ._settings import SecondArray
from ._steps import Steps
from ._tensors import BFLOAT16, ChannelsLast, as_tensor, axes_of_tensor, is_tracing, needs_gradient
from ._xarray import run_labelled


def _into(output: Any, result: Any) -> Any:
    """For the result of a masked array, or of a Dask array."""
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
        output: Output | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
        nodata: float | str | None = ...,
        fill: bool = ...,
        out_nodata: float | None = ...,
        tables: Tables | None = ...,
    ) -> DeviceArray: ...

    @overload
    def run(
        self,
        image: OnCuda,
        *,
        axes: str | None = ...,
        output: Output | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
        nodata: float | str | None = ...,
        fill: bool = ...,
        out_nodata: float | None = ...,
        tables: Tables | None = ...,
    ) -> Any: ...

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
        out_nodata: float | None = ...,
        tables: Tables | None = ...,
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
        out_nodata: float | None = None,
        tables: Tables | None = None,
    ) -> Any:
        """The result is of the image's kind: NumPy, Dask, xarray, CuPy, PyTorch or a DeviceArray.

        A Dask array stays lazy, and an xarray's dimensions give the axes. A CuPy array and a CUDA tensor are
        filtered in their library's current stream, and the call does not wait. Any other array on a CUDA
        device gives a DeviceArray. Gradients reach the tensors that require them, or else the call raises.

        `axes` has a letter for each axis, as in "CZYX": X, Y and Z are filtered, and C (channels) and T
        (time) are not. Without it an array is X, YX, or YXC with up to 4 channels, and a tensor
        of four or five axes is TCYX or TCZYX.
        `output` takes the result, and may be the image itself. `type` is the result's, by default the
        image's, but int32 for labels and float32 for distances.
        `progress` is called with the fraction done, and cancels the run by returning False.

        Samples that equal `nodata`, which may be NaN, or that are masked in a masked array, are missing. They
        take no part and stay missing, or with `fill` get a value where their window has one. Missing results
        are `out_nodata`, by default `nodata`. Any other result that would equal that moves by one level.

        `tables` is a dict that gets the table of each step such as measure(), under the step's name for it.
        """
        return self._run(image, axes, output, type, device, progress, nodata, fill, out_nodata, tables)

    def tables_of(
        self,
        image: Any,
        *,
        axes: str | None = None,
        device: Context | str | None = None,
        progress: Callable[[float], object] | None = None,
        nodata: float | str | None = None,
    ) -> Tables:
        """The tables of steps such as measure(), by their names. It spares run()'s copy of the last image."""
        tables: Tables = {}
        steps = self._after().crop((0, 0, 1, 1))
        steps.run(
            image.detach() if is_tensor(image) else image,
            axes=axes,
            device=device,
            progress=progress,
            nodata=nodata,
            tables=tables,
        )
        return tables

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
        out_nodata: float | None = None,
        palette: str = "auto",
        series: int | None = None,
        strip: bool = False,
        quality: int = 90,
        compression: int = 1,
        tile: int = 0,
        cog: bool = False,
        tables: Tables | None = None,
    ) -> None:
        """From file to file, as the command does it: in little memory, and with the metadata kept.

        `nodata` replaces the file's own marks, and "none" turns those off. Without `tables`, a table whose
        name ends in .csv is written to that file. The rest is as in run(), read_info() and write_image().
        """
        reader = _core.ImageReader(source, reading(axes, palette, series))
        info = info_of(reader.info())
        steps = self._with_missing({}) if self._awaits_mask else self
        core, _borrowed = steps._core_for(info._held.layout())
        missing = Missing(nodata)
        flags = bool(strip), missing.is_none, bool(fill)
        _core.filter_file(
            context_of(device)._core,
            core,
            reader,
            source,
            target,
            None if type is None else DTYPES.index(sample_type(type)),
            (quality, compression, tile, bool(cog)),
            (missing.value, out_nodata),
            flags,
            progress,
            tables,
        )

    def explain(
        self,
        image: Any,
        *,
        axes: str | None = None,
        type: DTypeLike | None = None,
        device: Context | str | None = None,
        nodata: float | str | None = None,
        fill: bool = False,
        out_nodata: float | None = None,
    ) -> str:
        """The methods, launches and memory that run() would take, as `clfilter --explain` prints them.

        Nothing is built or run. Of `image` only the shape, the dtype and where it lies are looked at.
        """
        settings = Missing(nodata, fill, out_nodata).settings()
        steps = self._with_missing(settings) if settings else self
        if is_tensor(image):
            axes, image = axes_of_tensor(image, axes), image.detach()
            image = image if image.is_cuda else as_array(image)
        on_cuda = cuda_array(image)
        if isinstance(image, DeviceArray):
            layout, context = self._resident_layout(image, axes), context_of(device or image.context)
        else:
            image = on_cuda or (image if hasattr(image, "dtype") else as_array(image))
            layout = self._channel_use.layout_of(image, axes)
            context = context_of(device or (f"cuda:{on_cuda.device}" if on_cuda else None))
        core, _borrowed = steps._core_for(layout)
        out = DTYPES.index(self._result_type(image, Call(type=type)))
        is_on_device = bool(on_cuda) or isinstance(image, DeviceArray)
        text = core.explain(context._core, layout, out, is_on_device)
        return text.decode(errors="replace")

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
        out_nodata: float | None = None,
        tables: Tables | None = None,
    ) -> Any:
        """The calls that can be repeated quickly end here, before they have made a Call."""
        if is_tracing():
            from ._torch import trace_run

            return trace_run(
                self,
                image,
                Call(axes, output, type, device, progress, Missing(nodata, fill, out_nodata), tables),
            )
        is_plain = progress is None and tables is None and nodata is None and not fill and out_nodata is None
        key = key_of_call(image, output, (axes, type, device)) if is_plain else None
        if key is not None and (result := self._repeats.try_run(key, image, output)) is not None:
            return result
        if type is not None and not is_tensor(image) and sample_type(type) == BFLOAT16:
            raise TypeError("only the result of a PyTorch tensor can be bfloat16")
        call = Call(axes, output, type, device, progress, Missing(nodata, fill, out_nodata), tables)
        return self._run_call(image, call, key)

    def _run_call(self, image: Any, call: Call, key: Hashable | None = None) -> Any:
        """Chooses the way for the image's kind. Under `key`, a run on a CUDA device is remembered."""
        if not isinstance(image, np.ndarray):
            if is_tensor(image):
                return self._run_on_tensor(image, call, key)
            if is_labelled(image):
                return self._run_labelled(image, call)
            if is_lazy(image):
                return self._run_lazily(image, call)
        return self._run_on_array(image, call, key)

    def _run_on_tensor(self, image: Any, call: Call, key: Hashable | None) -> Any:
        # torch.jit.trace() would take any other call's result for a constant.
        is_recorded = sys.modules["torch"].jit.is_tracing()
        if is_recorded or needs_gradient(image) or any(map(needs_gradient, self._tensors)):
            from ._torch import run_with_gradient

            return run_with_gradient(self, image, call)
        output, call = call.output, call._replace(axes=axes_of_tensor(image, call.axes))
        if image.is_cuda:
            return self._run_on_array(image, call, key)
        bare_output = as_array(output) if is_host_tensor(output) else output
        result = self._run_on_array(as_array(image), call._replace(output=bare_output))
        if is_tensor(output):
            PYTORCH.note_change(output)
        return as_tensor(result) if output is None else output

    def _run_labelled(self, image: Any, call: Call) -> Any:
        bare_output = call.output.data if is_labelled(call.output) else call.output
        if self._takes_labels:
            image = image.copy(data=as_labels(image.data))

        def run(steps: Pipeline, data: Any, axes: str, missing: Missing) -> Any:
            return steps._run_call(data, call._replace(axes=axes, output=bare_output, missing=missing))

        return run_labelled(run, self, image, call.axes, self._result_type(image, call), call.missing)

    def _run_lazily(self, image: Any, call: Call) -> Any:
        from ._chunked_pipeline import ChunkedPipeline  # It imports Dask.

        axes, output, wanted, device, progress, missing, tables = call
        if progress is not None or not (output is None or is_lazy(output)) or isinstance(device, Context):
            raise TypeError(
                "a Dask array is computed later, by workers, and so takes no progress, "
                "no output but a Dask array, and only the name of a device"
            )
        steps = ChunkedPipeline()
        steps.__setstate__(self._steps)
        wanted = output.dtype if wanted is None and output is not None else wanted
        result = steps.run(image, axes=axes, type=wanted, device=device, tables=tables, **missing._asdict())
        return _into(output, result)

    def _run_on_array(self, image: Any, call: Call, key: Hashable | None = None) -> Any:
        """For samples that are in memory, on the host or on a device."""
        on_cuda = cuda_array(image)
        if self._takes_labels:
            image = as_labels(image)
        if self._awaits_mask and call.missing.nodata is None:
            if not (on_cuda or isinstance(image, DeviceArray)):
                image = np.ma.masked_array(image if isinstance(image, np.ndarray) else as_array(image))
            elif self._result_type(on_cuda or image, call).kind in "biu":
                raise _core.InvalidArgument(
                    "a second image is masked, and integers on a device cannot be; give nodata to mark gaps"
                )
        if isinstance(image, np.ma.MaskedArray):
            return self._run_masked(image, call)
        if settings := call.missing.settings():
            return self._with_missing(settings)._run_on_array(image, call._replace(missing=Missing()))
        if call.progress is not None and not callable(call.progress):
            raise TypeError(f"progress is a function, not {call.progress!r}")
        has_second_on_cuda = self._needs_cuda or any(tensor.is_cuda for tensor in self._tensors)
        if on_cuda or has_second_on_cuda or (isinstance(image, DeviceArray) and cuda_array(call.output)):
            return self._run_on_cuda(CudaRun(on_cuda or image, call.device), call, key)
        if isinstance(image, DeviceArray):
            return self._run_resident(image, call)
        return self._run_on_host(as_array(image), call)

    def _run_masked(self, image: Any, call: Call) -> Any:
        def run(data: Array, mask: Array, settings: Settings | None, dtype: np.dtype[Any]) -> Any:
            steps = (
                self if settings is None else self._after(("nodata", settings | {"mask": SecondArray(mask)}))
            )
            return steps._run_on_array(data, call._replace(output=None, type=dtype, missing=Missing()))

        return _into(call.output, run_masked(run, image, call.missing, self._result_type(image, call), np))

    def _run_on_host(self, image: Array, call: Call) -> Any:
        output = call.output
        if output is not None and not isinstance(output, np.ndarray):
            raise TypeError("output must be a NumPy array, as the image is")
        layout = self._channel_use.layout_of(image, call.axes)
        core, _borrowed = self._core_for(layout)
        result = self._layout_of_result(core, layout, image, call)
        if output is None and isinstance(call.axes, ChannelsLast):
            output = from_image(np.empty(result.as_image().shape, DTYPES[result.type]), result)
        output = np.empty(result.shape, DTYPES[result.type]) if output is None else output
        if not output.flags.writeable:
            raise _core.InvalidArgument("output is read-only")
        written, context = native(output), context_of(call.device)._core
        core.run_host(
            context, native(image), layout, written, result, call.progress, call.tables, self._warns
        )
        if written is not output and output.dtype != BFLOAT16:
            output[...] = written
        return output

    def _run_resident(self, image: DeviceArray, call: Call) -> Any:
        output = call.output
        if output is not None and not isinstance(output, DeviceArray):
            raise TypeError("output must be a DeviceArray, as the image is")
        layout = self._resident_layout(image, call.axes)
        core, _borrowed = self._core_for(layout)
        result = self._layout_of_result(core, layout, image, call)
        context = image.context if call.device is None else context_of(call.device)
        output = output or DeviceArray(context, context._core.allocate(result), result)
        if output.axes != result.axes:
            raise _core.InvalidArgument(
                f"the result's axes are {result.axes}, but output's are {output.axes}"
            )
        image._wait_for_others()
        output._wait_for_others()
        core.run_device(context._core, image._image, output._image, layout.alpha, call.progress, call.tables)
        return output

    def _run_on_cuda(self, run: CudaRun, call: Call, key: Hashable | None) -> Any:
        image, axes = run.image, call.axes
        if axes is None and isinstance(image.owner, DeviceArray):
            axes = image.owner.axes
        layout = self._channel_use.layout_of(image, axes)
        core, _borrowed = self._core_for(layout, run)
        target = None if call.output is None else run.as_output(call.output)
        result = self._layout_of_result(core, layout, image, call._replace(output=target) if target else call)
        target = target or image.empty(result.shape, DTYPES[result.type], result)
        run.start(core, layout, target, result, call.progress, call.tables, self._borrows)
        self._repeats.remember(key, image, target)
        return target.owner if call.output is None else call.output

    def _result_type(self, image: Any, call: Call) -> np.dtype[Any]:
        if call.type is None and call.output is None:
            return self._type_for(image.dtype)
        return sample_type(call.output.dtype if call.type is None else call.type)

    def _layout_of_result(self, core: _core.Pipeline, layout: Layout, image: Any, call: Call) -> Layout:
        """The call's output must have its shape and its type."""
        dtype, output = self._result_type(image, call), call.output
        result = core.output_layout(layout, DTYPES.index(dtype))
        if output is not None and (output.shape != result.shape or sample_type(output.dtype) != dtype):
            raise _core.InvalidArgument(
                f"the result is {result.shape} of {dtype}, but output is {output.shape} of {output.dtype}"
            )
        return result

    def _resident_layout(self, image: DeviceArray, axes: str | None) -> Layout:
        if axes is not None and layout_of(image, axes).axes != image.axes:
            raise _core.InvalidArgument(
                f'the DeviceArray\'s axes are {image.axes}; give axes="{axes}" to upload()'
            )
        use = self._channel_use
        if use.mixes and image._layout.channels_as_frames:
            raise _core.InvalidArgument(
                "a DeviceArray must have its channels last for alpha, and for steps that see all channels"
            )
        return use.layout_of(image, image.axes) if use.has_alpha or use.may_have_alpha else image._layout
