"""Image files: PNG, JPEG, TIFF, NIfTI, BMP, TGA, PNM and .npy."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arguments import DTYPES, Array, as_array, whole
from ._core import Layout
from ._cuda import on_host
from ._device_array import DeviceArray
from ._kinds import is_labelled
from ._layout import as_image, from_image, layout_of, native
from ._missing import fill_value_in, fill_value_of, require_unpacked
from ._xarray import axes_of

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
    # For each channel but alpha, a sample means scale * sample + offset. Empty if the file does not say.
    scale: tuple[float, ...]
    offset: tuple[float, ...]
    value_unit: tuple[str, ...]
    classes: bool  # The samples are the numbers of a palette's classes.
    zero_is_white: bool
    # Of a NIfTI scan: the 4 x 4 matrix from a voxel's (x, y, z, 1) to millimetres.
    affine: tuple[tuple[float, ...], ...] | None
    _held: _core.ImageInfo = field(repr=False, compare=False)


def info_of(core: _core.ImageInfo) -> ImageInfo:
    layout = core.layout()
    lengths, unit = core.pixel_size()
    channels, rows = core.calibration(), core.affine()
    return ImageInfo(
        core.format,
        layout.shape,
        layout.axes,
        DTYPES[layout.type],
        layout.alpha,
        core.nodata(),
        {axis: length for axis, length in zip("XYZ", lengths, strict=True) if length},
        unit,
        tuple(channel[0] for channel in channels),
        tuple(channel[1] for channel in channels),
        tuple(channel[2] for channel in channels),
        core.has_classes(),
        core.zero_is_white(),
        None if rows is None else (*map(tuple, rows), (0.0, 0.0, 0.0, 1.0)),
        core,
    )


def reading(axes: str | None, palette: str, series: int | None) -> tuple[str, str, int | None]:
    return axes or "", palette, None if series is None else whole("series", series, 0)


def read_info(
    path: Path, *, axes: str | None = None, palette: str = "auto", series: int | None = None
) -> ImageInfo:
    """`axes` names those of a .npy array, or renames those of a TIFF's pages.

    `palette` is "classes" or "colours". `series` chooses one of a file's several images, counting from 0.
    """
    return info_of(_core.read_info(path, reading(axes, palette, series)))


def read_image(
    path: Path,
    *,
    axes: str | None = None,
    masked: bool = False,
    palette: str = "auto",
    series: int | None = None,
) -> Array:
    """The file's samples as they are stored, with the axes that read_info() gives.

    `masked` masks those that the file marks as missing.
    """
    reader = _core.ImageReader(path, reading(axes, palette, series))
    info = info_of(reader.info())
    layout = info._held.layout()
    image = np.empty(layout.as_image().shape, info.dtype)
    reader.read(image, layout.as_image())
    array: Array = from_image(image, layout)
    if not masked:
        return array
    missing = np.zeros(image.shape, bool)
    info._held.find_missing(image, missing)
    return np.ma.masked_array(
        array, from_image(missing, layout), fill_value=fill_value_in(info.dtype, info.nodata)
    )


def _marked(
    image: Any, layout: Layout, nodata: float | None, may_take_mask: bool
) -> tuple[Array, float | None, Array | None]:
    """The samples of a masked array, and the value or the mask of Y x X that marks the missing ones."""
    mask = np.ma.getmaskarray(image)
    if nodata is None and image.dtype.kind == "f" and mask.any():
        nodata = np.nan
    if nodata is not None and not (image.data[~mask] == nodata).any():
        if mask.any() and fill_value_in(image.dtype, nodata) is None:
            raise _core.InvalidArgument(f"{image.dtype} cannot hold {nodata}; give another nodata")
        return image.filled(fill_value_in(image.dtype, nodata)), nodata, None
    if not mask.any() and (nodata is None or may_take_mask):
        return image.data, None, None
    channels = as_image(mask, layout)
    is_one_page = channels.shape[:2] == (1, 1) and "C" not in layout.axes[:-1]
    if may_take_mask and is_one_page and (channels == channels[..., :1]).all():
        return image.filled(0), None, np.ascontiguousarray(channels[0, 0, :, :, 0])
    raise _core.InvalidArgument(
        "integers have no NaN for the masked samples; give nodata"
        if nodata is None
        else f"some samples equal {nodata} without being masked, and would be lost; give another nodata"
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
    tile: int = 0,
    cog: bool = False,
) -> None:
    """Writes an array or any view of one, in the format that the extension names.

    `like` gives the metadata, and the defaults of `axes`, `alpha` and, for its own dtype, `nodata`. Without
    it the last of 2 or 4 channels of bytes is alpha. Masked samples are written as `nodata`, or, where
    `like` has no value that is free, as a TIFF's mask. `quality` is JPEG's, and `compression` is that of
    PNG, TIFF and .nii.gz. A TIFF is written in tiles of the side `tile`, and with `cog` as a cloud-optimised
    GeoTIFF. The file appears whole or not at all.
    """
    if isinstance(image, DeviceArray):
        image, axes = image.download(), axes or image.axes
    if is_labelled(image):
        axes = axes or (like.axes if like else axes_of(image.dims))
        if nodata is None and (mark := fill_value_of(image)) is not None:
            nodata = float(mark)
        if like is None:
            require_unpacked(image)
        image = image.values
    image = on_host(image)
    if like is not None and np.ndim(image) == len(like.axes):
        axes = axes or like.axes
    array = as_array(image)
    layout = layout_of(array, axes, True)
    may_take_mask = (
        nodata is None and like is not None and os.fspath(path).lower().endswith((".tif", ".tiff"))
    )
    is_alike = like is not None and like.dtype == array.dtype
    keeps_marks = like is not None and is_alike and like.shape == array.shape and nodata is None
    if nodata is None and like is not None and is_alike:
        nodata = like.nodata
    mask = None
    if isinstance(image, np.ma.MaskedArray):
        array, nodata, mask = _marked(image, layout, nodata, may_take_mask)
        keeps_marks = False
    if alpha is None:
        channels = array.shape[-1] if layout.axes.endswith("C") else 1
        if like is not None:
            alpha = like.alpha and channels in (2, 4, like._held.layout().as_image().shape[4])
        else:
            alpha = channels in (2, 4) and array.dtype == np.uint8
    _core.write_image(
        path,
        native(array),
        layout_of(array, axes, True, bool(alpha)),
        like._held if like else None,
        (nodata, mask, keeps_marks),
        (quality, compression, whole("tile", tile, 0), bool(cog)),
    )
