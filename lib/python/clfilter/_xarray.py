"""Runs steps on an xarray, whose dimensions give the axes, and whose coordinates follow the pixels."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arguments import DTYPES, Array
from ._layout import layout_of
from ._missing import MARKERS, Missing, fill_value_of, require_unpacked
from ._settings import SecondArray

if TYPE_CHECKING:
    from ._pipeline import Pipeline

_LETTERS = {
    name: letter
    for letter, names in {
        "X": "x lon longitude column col width easting",
        "Y": "y lat latitude row height northing",
        "Z": "z depth slice plane",
        "C": "c channel channels band bands rgb",
        "T": "t time frame batch",
    }.items()
    for name in names.split()
}
_SLACK = 0.01  # Coordinates count as equal within this part of a step.
# The attributes that hold only for samples on the input's scale.
_OF_LEVELS = ("units", "scale_factor", "add_offset", "valid_range", "valid_min", "valid_max", "actual_range")
# The coordinates along C that hold the samples which a viewer shows as black and as white.
DISPLAY_RANGE = ("display_start", "display_end")
# OME-Zarr's attribute for an image whose samples are the numbers of objects.
LABELS = "image-label"


def axes_of(dims: Sequence[Hashable]) -> str:
    for dim in dims:
        if str(dim).lower() not in _LETTERS:
            raise _core.InvalidArgument(
                f"the name of the dimension {dim!r} does not say whether it is filtered; "
                'rename it to x, y, z, c or t, or give a letter for each dimension, as in axes="TYX"'
            )
    return "".join(_LETTERS[str(dim).lower()] for dim in dims)


def even_step(values: Array) -> float | None:
    """From a coordinate to the next, if they are numbers that are evenly spaced."""
    if values.dtype.kind not in "iuf" or len(values) < 2:
        return None
    step = (float(values[-1]) - float(values[0])) / (len(values) - 1)
    is_even = np.abs(values - (values[0] + step * np.arange(len(values)))).max() <= abs(step) * _SLACK
    return step if step != 0 and is_even else None


def _has_unit(length: str) -> bool:
    """The library answers this only for weights, so the length is passed as a Gaussian's sigma."""
    return _core.has_unit(f"gaussian:{length}")


def _spacing_of(image: Any, dims: dict[str, Hashable]) -> str:
    """As text, as far as the coordinates of X, Y and Z name a unit of length."""
    sizes = []
    for letter in "XYZ":
        along = image.coords.get(dims[letter]) if dims.get(letter) in image.coords else None
        step = None if along is None else even_step(along.values)
        if (
            along is None
            or step is None
            or not _has_unit(size := f"{abs(step):.12g}{along.attrs.get('units', '')}")
        ):
            break
        sizes.append(size)
    # A single size would stand for all axes.
    return "x".join(sizes) if len(sizes) > 1 or "Y" not in dims else ""


def _wants_spacing(steps: list[tuple[str, dict[str, object]]]) -> bool:
    """As with a file, distances are in pixels unless the spacing is "auto"."""
    stated = [settings["sizes"] for operation, settings in steps if operation == "spacing"]
    if stated:
        return stated[-1] == "auto"
    return not any(
        operation in ("distance", "nearest", "expand_labels") and not _has_unit(str(settings.get("distance")))
        for operation, settings in steps
    )


def _require_one_grid(first: Any, second: Any, dims: dict[str, Hashable]) -> None:
    """A second image may be of other channels or times. One of another size is for a later grid."""
    for letter, dim in dims.items():
        if dim not in first.indexes or dim not in second.indexes or first.sizes[dim] != second.sizes[dim]:
            continue
        ours, theirs = first[dim].values, second[dim].values
        if letter in "CT" and set(ours) != set(theirs):
            continue
        step = even_step(ours) if theirs.dtype.kind in "iuf" else None
        if not (
            np.array_equal(ours, theirs) if step is None else (abs(ours - theirs) <= abs(step) * _SLACK).all()
        ):
            raise _core.InvalidArgument(
                f"the two xarrays have different coordinates along {dim}; bring the second onto the "
                "first's grid with reindex_like() or interp_like(), or give its .data to ignore its "
                "coordinates"
            )


def _steps_for(steps: Pipeline, image: Any, dims: dict[str, Hashable]) -> Pipeline:
    """With the image's spacing, and with second xarrays turned to the order of its dimensions."""

    def turned(value: object) -> object:
        own = value.labelled if isinstance(value, SecondArray) else None
        if not isinstance(value, SecondArray) or own is None or not set(own.dims) <= set(image.dims):
            return value
        _require_one_grid(image, own, dims)
        order = [own.dims.index(dim) for dim in image.dims if dim in own.dims]
        return replace(value, array=value.array.transpose(order), labelled=None)

    fitted = steps._mapped(turned)
    spacing = _spacing_of(image, dims)
    return fitted.spacing(spacing) if spacing and _wants_spacing(steps._steps) else fitted


def _between(values: Array, positions: Array) -> Array | None:
    """Coordinates at fractions of an index. Beyond the ends they go on as they began."""
    if values.dtype.kind not in "iufmM" or len(values) < 2:
        return None
    below = np.clip(np.floor(positions).astype(int), 0, len(values) - 2)
    exact = values if values.dtype.kind in "mM" else values.astype(np.float64)
    between: Array = exact[below] + (exact[below + 1] - exact[below]) * (positions - below)
    return between


def _moved(coordinate: Any, positions: dict[Hashable, Array | None]) -> Any:
    """`positions` has the input's index for each of the result's, along the dimensions that have changed."""
    for dim in positions.keys() & set(coordinate.dims):
        at = positions[dim]
        if at is None:
            return None
        if (at == np.round(at)).all() and at.min() >= 0 and at.max() < coordinate.sizes[dim]:
            coordinate = coordinate.isel({dim: at.astype(int)})
        elif coordinate.ndim == 1 and (values := _between(coordinate.values, at)) is not None:
            coordinate = type(coordinate)((dim,), values, coordinate.attrs)
        else:
            return None
    return coordinate


def _positions(
    dims: dict[str, Hashable],
    sizes: dict[str, int],
    rows: list[list[float]] | None,
    channels: list[int] | None,
) -> dict[Hashable, Array | None]:
    found: dict[Hashable, Array | None] = {}
    for axis, letter in enumerate("XYZ"):
        row = rows[axis] if rows else None
        is_own = row is not None and letter in sizes and not any(row[k] for k in range(3) if k != axis)
        found[dims.get(letter)] = row[axis] * np.arange(sizes[letter]) + row[3] if row and is_own else None
    found[dims.get("C")] = np.array(channels) if channels is not None and "C" in sizes else None
    return found


def _note_single_steps(
    image: Any, coords: dict[Hashable, Any], dims: dict[str, Hashable], rows: list[list[float]]
) -> None:
    """The coordinate of a single pixel does not show its size, so an attribute says it."""
    for axis, dim in enumerate(map(dims.get, "XYZ")):
        along = coords.get(dim)
        if along is not None and along.size == 1 and (step := even_step(image[dim].values)):
            coords[dim] = along.copy()
            coords[dim].attrs["step"] = step * rows[axis][axis]


def _drop_transforms(attrs: dict[str, Any], coords: dict[Hashable, Any]) -> None:
    """Those in which rioxarray notes a map's grid. Without them it goes by the coordinates."""
    attrs.pop("transform", None)
    for name, each in coords.items():
        if each is not None and "GeoTransform" in each.attrs:
            coords[name] = each.copy()
            del coords[name].attrs["GeoTransform"]


def _marker_for(dtype: np.dtype[Any]) -> float:
    """The no-data value on a new scale. An unsigned type takes its middle, as a mask has both ends."""
    if dtype.kind in "fb":
        return np.nan if dtype.kind == "f" else 0
    return np.iinfo(dtype).min if dtype.kind == "i" else np.iinfo(dtype).max // 2


def _with_marks(
    attrs: dict[str, Any], image: Any, dtype: np.dtype[Any], keeps_levels: bool, missing: Missing
) -> tuple[dict[str, Any], Missing]:
    """The result's attributes and the call's settings, once the image's own no-data value is heeded."""
    marks, mark = [name for name in MARKERS if attrs.get(name) is not None], fill_value_of(image)
    # xarray has put NaN in place of such a value when it read the file.
    was_masked = image.dtype.kind == "f" and image.encoding.get("_FillValue") is not None
    if missing.nodata is None and (marks or was_masked):
        missing = missing._replace(nodata=float(mark) if marks else np.nan)
    if marks and missing.value is not None:
        if missing.out_nodata is None:
            is_alike = keeps_levels and dtype == image.dtype
            missing = missing._replace(out_nodata=missing.value if is_alike else _marker_for(dtype))
        attrs = attrs | dict.fromkeys(marks, dtype.type(missing.out_nodata))
    if dtype.kind == "b" or missing.is_none:
        attrs = {name: value for name, value in attrs.items() if name not in marks}
    return attrs, missing


def run_labelled(
    run: Callable[[Pipeline, Any, str, Missing], Any],
    steps: Pipeline,
    image: Any,
    axes: str | None,
    dtype: np.dtype[Any],
    missing: Missing,
) -> Any:
    """`run` takes steps, the bare array, its axes and what is missing."""
    if any(_core.uses_scale(operation) for operation, _ in steps._steps):
        require_unpacked(image)
    axes = layout_of(image, axes or axes_of(image.dims)).axes
    dims = dict(zip(axes, image.dims, strict=True))
    steps = _steps_for(steps, image, dims)
    layout = steps._channel_use.layout_of(image, axes)
    core = steps._core_for_shapes(layout)
    rows, channels, keeps_levels = core.provenance(layout, DTYPES.index(dtype))
    result = core.output_layout(layout, DTYPES.index(dtype))

    attrs = {name: value for name, value in image.attrs.items() if keeps_levels or name not in _OF_LEVELS}
    if not keeps_levels and {"scale_factor", "add_offset"} & image.attrs.keys():
        given = float(image.attrs.get("scale_factor", 1)), float(image.attrs.get("add_offset", 0))
        if scale := core.scale_of_result(layout, DTYPES.index(dtype), *given):
            attrs |= {"scale_factor": scale[0], "add_offset": scale[1]}
    if LABELS in attrs and not core.keeps_labels(layout, DTYPES.index(dtype)):
        del attrs[LABELS]
    attrs, missing = _with_marks(attrs, image, dtype, keeps_levels, missing)

    sizes = dict(zip(result.axes, result.shape, strict=True))
    is_by_frames = layout.channels_as_frames
    positions = _positions(dims, sizes, rows, list(range(sizes["C"])) if is_by_frames else channels)
    moved = {name: _moved(each.variable, positions) for name, each in image.coords.items()}
    if not keeps_levels or dtype != image.dtype:
        moved = {name: each for name, each in moved.items() if name not in DISPLAY_RANGE}
    if rows != np.eye(3, 4).tolist():
        _drop_transforms(attrs, moved)
    if rows:
        _note_single_steps(image, moved, dims, rows)
    return type(image)(
        run(steps, image.data, axes, missing),
        dims=[dims.get(letter, letter.lower()) for letter in result.axes],
        coords={name: each for name, each in moved.items() if each is not None},
        name=image.name,
        attrs=attrs,
    )
