"""Image files: PNG, JPEG, TIFF, BMP, TGA, PNM and .npy."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arguments import DTYPES, Array, as_array, sample_type
from ._cuda import on_host
from ._device_array import DeviceArray
from ._layout import Layout, layout_of

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class ImageInfo:
    """What a file holds. Given to write_image() as `like`, it passes on all of the file's metadata."""

    format: str
    shape: tuple[int, ...]
    axes: str
    dtype: np.dtype[Any]
    alpha: bool
    nodata: float | None
    pixel_size: dict[str, float]  # Along those of X, Y and Z for which a hyperstack gives one.
    unit: str
    _held: _core.ImageInfo = field(repr=False, compare=False)

    @property
    def _layout(self) -> Layout:
        return layout_of(self.shape, self.axes, True)


def info_of(core: _core.ImageInfo) -> ImageInfo:
    sizes = dict(zip("TZYXC", core.sizes()[:5], strict=True))
    lengths = dict(zip("XYZ", core.pixel_size()[:3], strict=True))
    return ImageInfo(
        core.format,
        tuple(sizes[axis] for axis in core.axes()),
        core.axes(),
        DTYPES[core.sizes()[5]],
        core.alpha(),
        core.nodata(),
        {axis: length for axis, length in lengths.items() if length},
        core.pixel_size()[3],
        core,
    )


def read_info(path: Path, *, axes: str | None = None) -> ImageInfo:
    """`axes` names those of a .npy array, or renames those of a TIFF's pages."""
    return info_of(_core.read_info(path, axes or ""))


def read_image(path: Path, *, axes: str | None = None, masked: bool = False) -> Array:
    """The file's samples, with the axes that read_info() gives. `masked` masks those that are no-data."""
    reader = _core.ImageReader(path, axes or "")
    info = info_of(reader.info())
    image = np.empty(info._held.sizes()[:5], info.dtype)
    reader.read(image)
    array: Array = info._layout.as_array(image)
    if not masked:
        return array
    return np.ma.masked_array(
        array, False if info.nodata is None else (array == info.nodata) | (array != array)
    )


def write_image(
    path: Path,
    image: Any,
    *,
    axes: str | None = None,
    like: ImageInfo | None = None,
    alpha: bool | None = None,
    nodata: float | None = None,
    quality: int = 90,
    compression: int = 1,
) -> None:
    """Writes an array or any view of one, in the format that the extension names.

    `like` gives the metadata, and the defaults of `axes`, `alpha` and, for its own dtype, `nodata`. Without
    it the last of 2 or 4 channels of bytes is alpha. Masked samples are written as `nodata`. `quality` is
    JPEG's, and `compression` is PNG's and TIFF's. The file appears whole or not at all.
    """
    if isinstance(image, DeviceArray):
        image, axes = image.download(), axes or image.axes
    image = on_host(image)
    if like is not None and np.ndim(image) == len(like.axes):
        axes = axes or like.axes
    if nodata is None and like is not None and like.dtype == getattr(image, "dtype", None):
        nodata = like.nodata
    if np.ma.is_masked(image):
        if nodata is None and image.dtype.kind != "f":
            raise _core.InvalidArgument("integers have no NaN for the masked samples; give nodata")
        nodata = np.nan if nodata is None else nodata
        image = image.filled(nodata)
    array = as_array(image)
    sample_type(array.dtype)
    layout = layout_of(array.shape, axes, True)
    if alpha is None:
        has_room = layout.letters.endswith("C") and array.shape[-1] in (2, 4)
        alpha = has_room and (like.alpha if like is not None else array.dtype == np.uint8)
    _core.write_image(
        path,
        layout.readable(array),
        alpha,
        layout.has_zy,
        layout.letters,
        like._held if like else None,
        nodata,
        quality,
        compression,
    )
