"""OME-Zarr images as lazy xarrays, through ngff-zarr."""

import json
import os
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._kinds import is_labelled
from ._missing import MARKERS
from ._xarray import DISPLAY_RANGE, LABELS, axes_of, even_step

# The attributes that say what samples mean. They are kept with the array.
_MEANING = (*MARKERS, "scale_factor", "add_offset", "units")


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"OME-Zarr needs {name}; install clfilter[zarr]") from error


def _for_json(value: Any) -> object:
    """JSON has no numbers that are not finite. Zarr writes those as the texts NaN, Infinity and -Infinity."""
    plain = np.asarray(value).item()
    return json.dumps(plain) if isinstance(plain, float) and not np.isfinite(plain) else plain


def _from_json(value: Any) -> object:
    return float(value) if value in ("NaN", "Infinity", "-Infinity") else value


def _description_of(path: str) -> Any:
    """From version 0.5 on, it stands under the key "ome"."""
    attrs = _library("zarr").open_group(path, mode="r").attrs
    return attrs.get("ome", attrs)


def _shared_transform(described: Any, dims: list[str]) -> tuple[dict[str, float], dict[str, float]]:
    """The scale and the translation that follow those of each level, which ngff-zarr passes over."""
    found = {"scale": [1.0] * len(dims), "translation": [0.0] * len(dims)}
    for each in described["multiscales"][0].get("coordinateTransformations") or []:
        found |= {kind: each[kind] for kind in found if kind in each}
    return dict(zip(dims, found["scale"], strict=True)), dict(zip(dims, found["translation"], strict=True))


def read_ome_zarr(path: str | os.PathLike[str], *, level: int = 0) -> Any:
    """An xarray whose samples are read when they are needed. `level` 0 is the largest of a pyramid.

    Its coordinates are the middles of the pixels, with their unit in attrs["units"], and the channels' names.
    """
    if "://" not in str(path) and not os.path.exists(path):
        raise _core.FileError(f"{path}: cannot read: no such folder")
    try:
        levels = _library("ngff_zarr").from_ome_zarr(os.fspath(path))
        images, shown = levels.images, getattr(levels.metadata.omero, "channels", [])
    except (ValueError, KeyError, AttributeError) as error:
        raise _core.FileError(f"{path}: this is no OME-Zarr image ({error})") from error
    if not 0 <= level < len(images):
        raise _core.InvalidArgument(f"{path} has the levels 0 to {len(images) - 1}, not {level}")
    image = images[level]
    # The library's own arrays cannot be sent to a cluster's workers.
    stored = _library("zarr").open_array(os.fspath(path), path=levels.metadata.datasets[level].path, mode="r")
    described = _description_of(os.fspath(path))
    scales, shifts = _shared_transform(described, image.dims)
    coords: dict[str, Any] = {}
    for dim, size in zip(image.dims, image.data.shape, strict=True):
        if dim == "c":
            continue
        step, unit = image.scale.get(dim, 1) * scales[dim], (image.axes_units or {}).get(dim)
        start = image.translation.get(dim, 0) * scales[dim] + shifts[dim]
        # The coordinate of a single pixel does not show its size.
        attrs = ({"units": unit} if unit else {}) | ({"step": step} if size == 1 else {})
        coords[dim] = (dim, start + step * np.arange(size, dtype=float), attrs)
    if "c" in image.dims and len(shown) == image.data.shape[list(image.dims).index("c")]:
        coords["colour"] = ("c", [channel.color for channel in shown])
        for name, end in zip(DISPLAY_RANGE, ("start", "end"), strict=True):
            coords[name] = ("c", [getattr(channel.window, end) for channel in shown])
        if all(channel.label for channel in shown):
            coords["c"] = [channel.label for channel in shown]
    data = _library("dask.array").from_zarr(stored)
    meaning = {name: _from_json(stored.attrs[name]) for name in _MEANING if name in stored.attrs}
    if LABELS in described:
        # Its source is a path from this store, which does not hold for a result.
        meaning[LABELS] = {key: value for key, value in described[LABELS].items() if key != "source"}
    return _library("xarray").DataArray(data, dims=image.dims, coords=coords, name=image.name, attrs=meaning)


def _grid_of(image: Any) -> dict[str, dict[str, Any]]:
    grid: dict[str, dict[str, Any]] = {"scale": {}, "translation": {}, "axes_units": {}}
    for dim in (dim for dim in image.dims if dim != "c"):
        along = image[dim]
        is_one_number = along.size == 1 and along.dtype.kind in "iuf"
        step = along.attrs.get("step", 1) if is_one_number else even_step(along.values)
        if step is None:
            raise _core.InvalidArgument(
                f"OME-Zarr holds coordinates that are evenly spaced numbers, unlike those of {dim}; "
                "replace them, or drop them with drop_vars()"
            )
        grid["scale"][dim], grid["translation"][dim] = float(f"{step:.14g}"), float(along.values[0])
        if "units" in along.attrs:
            grid["axes_units"][dim] = _spelled_out(along.attrs["units"])
    return grid


def _spelled_out(unit: str) -> str:
    prefixes = {"": "", "k": "kilo", "c": "centi", "m": "milli", "u": "micro", "\xb5": "micro", "n": "nano"}
    names = {"m": "meter", "s": "second"}
    is_symbol = unit[:-1] in prefixes and unit[-1:] in names
    return prefixes[unit[:-1]] + names[unit[-1]] if is_symbol else unit.replace("metre", "meter")


def _channels_of(image: Any) -> Any:
    """How a viewer shows them, if the xarray says anything of that."""
    if "c" not in image.dims or not {"c", "colour"} & image.coords.keys():
        return None
    library = _library("ngff_zarr")
    white = float(np.iinfo(image.dtype).max) if image.dtype.kind in "iu" else 1.0
    colours = image["colour"].values if "colour" in image.coords else ["FFFFFF"] * image.sizes["c"]
    starts, ends = (
        image[name].values if name in image.coords else [usual] * image.sizes["c"]
        for name, usual in zip(DISPLAY_RANGE, (0.0, white), strict=True)
    )
    channels = []
    for colour, name, start, end in zip(
        colours, image["c"].values, map(float, starts), map(float, ends), strict=True
    ):
        window = library.OmeroWindow(min=min(start, 0.0), max=max(end, white), start=start, end=end)
        channels.append(library.OmeroChannel(str(colour), window, str(name)))
    return library.Omero(channels)


def write_ome_zarr(path: str | os.PathLike[str], image: Any) -> None:
    """Computes an xarray chunk by chunk, and writes it as an image of one level, with its axes and spacing.

    The store appears whole or not at all. One that is there is never replaced: it may hold other images.
    """
    if not is_labelled(image):
        raise TypeError(
            "the image is an xarray.DataArray, whose dimensions and coordinates go into the store"
        )
    target = Path(path).resolve()
    if target.exists():
        raise _core.FileError(f"{path}: it is there already; remove it, or choose another name")
    letters = axes_of(image.dims).lower()
    image = image.rename(
        {dim: letter for dim, letter in zip(image.dims, letters, strict=True) if dim != letter}
    )
    image = image.transpose(*(letter for letter in "tczyx" if letter in letters))
    data = _library("dask.array").asarray(image.data)
    library = _library("ngff_zarr")
    whole = library.NgffImage(
        data.rechunk(data.chunksize), image.dims, name=str(image.name or "image"), **_grid_of(image)
    )
    levels = library.to_multiscales(whole, scale_factors=[], chunks=data.chunksize, cache=False)
    levels.metadata.omero = _channels_of(image)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as beside:
        new = os.path.join(beside, "new")
        library.to_ome_zarr(new, levels, metadata_only=True, consolidate_metadata=False)
        stored = _library("zarr").open_array(new, path=levels.metadata.datasets[0].path, mode="r+")
        stored.attrs.update({name: _for_json(image.attrs[name]) for name in _MEANING if name in image.attrs})
        if LABELS in image.attrs:
            _library("zarr").open_group(new).attrs["ome"] = _description_of(new) | {
                LABELS: image.attrs[LABELS]
            }
        data.rechunk(stored.chunks).store(stored, lock=False)
        os.rename(new, target)
