"""Missing samples: nodata=, out_nodata=, fill= and masked arrays. `xp` is numpy or dask.array."""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arguments import TYPES
from ._kinds import is_lazy

Settings = dict[str, object]
# The attributes in which an xarray names the value of its missing samples.
MARKERS = ("_FillValue", "missing_value", "nodata")


class Missing(NamedTuple):
    """What a call says of missing samples."""

    nodata: float | str | None = None
    fill: bool = False
    out_nodata: float | None = None

    @property
    def is_none(self) -> bool:
        return isinstance(self.nodata, str) and self.nodata == "none"

    @property
    def value(self) -> float | None:
        return None if self.nodata is None or self.is_none else float(self.nodata)

    def settings(self) -> Settings | None:
        """Those of the step "nodata", if a run on plain arrays needs one."""
        if self.value is not None:
            return self.marking() | (
                {} if self.out_nodata is None else {"out_nodata": float(self.out_nodata)}
            )
        if self.fill or self.out_nodata is not None:
            raise _core.InvalidArgument(
                f"{'fill' if self.fill else 'out_nodata'} needs to know which samples are missing; "
                "give nodata, or a masked array"
            )
        return None

    def marking(self) -> Settings:
        has_value = self.value is not None and not math.isnan(self.value)
        return {"fill": bool(self.fill), "nodata": self.value} if has_value else {"fill": bool(self.fill)}


def masked_as_nan(array: Any, xp: Any) -> Any:
    """In the narrowest float that holds every sample."""
    return xp.ma.filled(array.astype(np.result_type(array.dtype, np.float32)), np.nan)


def require_unpacked(labelled: Any) -> None:
    """For a use of an xarray in which its scale and offset would be lost."""
    if (labelled.attrs.get("scale_factor", 1), labelled.attrs.get("add_offset", 0)) != (1, 0):
        raise _core.InvalidArgument(
            "the xarray has a scale_factor or an add_offset, and its physical values are needed here; "
            'unpack it with xarray.decode_cf(image.to_dataset(name="v"))["v"]'
        )


def fill_value_of(labelled: Any) -> Any:
    """The value that an xarray's attributes give for its missing samples, or None."""
    return next((value for value in map(labelled.attrs.get, MARKERS) if value is not None), None)


def without_fill_value(labelled: Any) -> Any:
    """An xarray's samples, which are masked where its attributes say that they are missing."""
    mark = fill_value_of(labelled)
    xp = sys.modules["dask.array"] if is_lazy(labelled.data) else np
    if mark is None or np.isnan(mark) or (xp is np and not isinstance(labelled.data, np.ndarray)):
        return labelled.data
    return xp.ma.masked_equal(labelled.data, mark)


def fill_value_in(dtype: np.dtype[Any], value: Any) -> Any:
    """The value as a sample of this type. None if the type cannot hold it."""
    if value is None:
        return None
    with np.errstate(all="ignore"):
        held = np.asarray(value).astype(dtype)
    return held[()] if held == value or (dtype.kind == "f" and np.isinf(held) == np.isinf(value)) else None


def run_masked(
    run: Callable[[Any, Any, Settings | None, np.dtype[Any]], Any],
    image: Any,
    missing: Missing,
    dtype: np.dtype[Any],
    xp: Any,
) -> Any:
    """The result as a masked array.

    `run` takes the samples, their mask, the other settings of the step "nodata", and the result's type.
    """
    data, mask = xp.ma.getdata(image), xp.ma.getmaskarray(image)
    if missing.is_none:
        return run(data, mask, None, dtype)
    settings = missing.marking() | {"out_nodata": math.nan}
    if dtype.kind == "f":
        result = run(data, mask, settings, dtype)
        gaps = xp.isnan(result)
    else:
        # Integers have no NaN, so floats stand in for them.
        settings["output_type"] = next(name for name, each in TYPES.items() if each == dtype)
        floats = run(data, mask, settings, np.result_type(dtype, np.float32))
        gaps = xp.isnan(floats)
        result = xp.where(gaps, 0, floats).astype(dtype)

    own = getattr(getattr(image, "_meta", image), "fill_value", None)
    if own == np.ma.masked_array(np.empty(0, image.dtype)).fill_value:
        own = None
    wanted = missing.out_nodata if missing.out_nodata is not None else own
    return xp.ma.masked_array(result, gaps, fill_value=fill_value_in(dtype, wanted))
