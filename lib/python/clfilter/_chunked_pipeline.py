"""Steps whose images are Dask arrays."""

from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import DTypeLike

from . import _core, _settings
from ._arguments import DTYPES, sample_type
from ._chunks import Job, add_passes
from ._device_array import DeviceArray
from ._files import read_image
from ._layout import as_image, from_image, second_layout
from ._missing import Missing, Settings, masked_as_nan, run_masked
from ._steps import Steps


@dataclass(frozen=True, eq=False)
class _LazyImage:
    array: Any
    was_masked: bool = False


def _as_lazy(array: Any) -> Any:
    array = array.download() if isinstance(array, DeviceArray) else array
    lazy = da.from_array(array) if isinstance(array, np.ma.MaskedArray) else da.asarray(array)
    if np.isnan(lazy.size):
        raise _core.InvalidArgument(
            "the sizes of the array's chunks are unknown; call its compute_chunk_sizes() first"
        )
    return lazy


def _is_masked(lazy: Any) -> bool:
    return isinstance(lazy._meta, np.ma.MaskedArray)


def _lazy_image(name: str, value: Any) -> object:
    if isinstance(value, str):
        return _settings.image(name, value)
    lazy = _as_lazy(value)
    return _LazyImage(masked_as_nan(lazy, da) if _is_masked(lazy) else lazy, _is_masked(lazy))


def _made_lazy(value: object) -> object:
    """For the second images of a recipe, and of a Pipeline that is given a Dask array."""
    value = value.as_it_is_now() if isinstance(value, _settings.SecondTensor) else value
    if isinstance(value, _settings.SecondArray | _settings.SecondOnDevice):
        return _lazy_image("", value.array)
    if not isinstance(value, _settings.SecondFile):
        return value
    image = read_image(value.operand.file(), masked=True)
    return _lazy_image("", image if np.ma.is_masked(image) else np.ma.getdata(image))


_LAZY_CONVERTERS: dict[object, _settings.Converter] = {
    _settings.image: _lazy_image,
    _settings.image_or_number: lambda name, value: _settings.image_or_number(name, value, _lazy_image),
    _settings.images: lambda name, values: _settings.images(name, values, _lazy_image),
}


class ChunkedPipeline(Steps):
    """As clfilter.Pipeline, for Dask arrays. Second images may be Dask arrays too."""

    def _add(self, operation: str, *given: tuple[str, _settings.Converter, Any]) -> None:
        super()._add(
            operation,
            *((name, _LAZY_CONVERTERS.get(convert, convert), value) for name, convert, value in given),
        )

    def _apply(self, operation: str, settings: dict[str, object]) -> None:
        settings = _settings.map_values(settings, _made_lazy)
        self._note(operation, settings)
        self._note_images(settings)

    def _checked_steps(self) -> _core.Pipeline:
        return _settings.core_of(
            self._steps,
            None,
            lambda value: _settings.SecondArray(value.array) if isinstance(value, _LazyImage) else value,
        )[0]

    def run(
        self,
        array: Any,
        *,
        axes: str | None = None,
        type: DTypeLike | None = None,
        device: str | None = None,
        nodata: float | str | None = None,
        fill: bool = False,
        out_nodata: float | None = None,
        tables: dict[str, Any] | None = None,
    ) -> Any:
        """Gives a Dask array, and Delayed `tables`. `device` is a name, which each worker opens once."""
        array = _as_lazy(array)
        dtype = self._type_for(array.dtype) if type is None else sample_type(type)
        missing = Missing(nodata, fill, out_nodata)
        if _is_masked(array) or (self._awaits_mask and nodata is None):

            def run(data: Any, mask: Any, settings: Settings | None, wanted: np.dtype[Any]) -> Any:
                steps = (
                    self
                    if settings is None
                    else self._after(("nodata", settings | {"mask": _LazyImage(mask)}))
                )
                return steps._run(data, axes, wanted, device, tables)

            return run_masked(run, array, missing, dtype, da)
        settings = missing.settings()
        return (self._with_missing(settings) if settings else self)._run(array, axes, dtype, device, tables)

    def tables_of(
        self,
        array: Any,
        *,
        axes: str | None = None,
        device: str | None = None,
        nodata: float | str | None = None,
    ) -> dict[str, Any]:
        """The tables of steps such as measure(), by their names. Each is a Delayed."""
        tables: dict[str, Any] = {}
        self.run(array, axes=axes, device=device, nodata=nodata, tables=tables)
        return tables

    def _run(
        self,
        array: Any,
        axes: str | None,
        dtype: np.dtype[Any],
        device: str | None,
        tables: dict[str, Any] | None,
    ) -> Any:
        layout = self._channel_use.layout_of(array, axes)
        images = [as_image(array, layout)]

        def for_workers(value: object) -> object:
            """Takes the images in the order in which the library numbers them."""
            if not isinstance(value, _LazyImage):
                return value.for_layout(layout) if isinstance(value, _settings.BY_AXES) else value
            own = second_layout(value.array, layout)
            images.append(as_image(value.array, own))
            return own

        steps = [
            (operation, _settings.map_values(settings, for_workers)) for operation, settings in self._steps
        ]
        # A pass may reach half a chunk into its neighbours, but at least 64 pixels, or 8 in a volume.
        # A longer reach starts a new pass.
        cut_sides = [max(along) for along in images[0].chunks[1:4] if len(along) > 1]
        overlap = max(min(cut_sides, default=2**30) // 2, 8 if "Z" in layout.axes else 64)
        job = Job(steps, layout, DTYPES.index(dtype), overlap, device)
        result = add_passes(job, [image.rechunk({4: -1}) for image in images], tables)
        return from_image(result, job.pipeline().output_layout(layout, job.type))
