"""Missing samples: nodata=, fill= and masked arrays. `xp` is numpy or dask.array."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core


def missing_settings(nodata: float | str | None, fill: bool) -> dict[str, object] | None:
    """Those of the step "nodata", if the run needs one."""
    if nodata is None or (isinstance(nodata, str) and nodata == "none"):
        if fill:
            raise _core.InvalidArgument(
                "fill needs to know which samples are missing; give nodata, or a masked array"
            )
        return None
    value = float(nodata)
    return {"fill": bool(fill)} if math.isnan(value) else {"fill": bool(fill), "nodata": value}


def masked_as_nan(array: Any, xp: Any) -> Any:
    """In the narrowest float that holds every sample."""
    return xp.ma.filled(array.astype(np.result_type(array.dtype, np.float32)), np.nan)


def run_masked(
    run: Callable[[Any, Any, np.dtype[Any]], Any],
    image: Any,
    nodata: float | str | None,
    dtype: np.dtype[Any],
    xp: Any,
) -> Any:
    """The result as a masked array. `run` takes the samples, their mask and the result's type."""
    data, mask = xp.ma.getdata(image), xp.ma.getmaskarray(image)
    if isinstance(nodata, str) and nodata == "none":
        return run(data, None, dtype)
    if nodata is not None:
        mask = mask | (data == float(nodata))
    result = run(data, mask, dtype)
    # Integers have no NaN, so a second run shows which of them are missing.
    floats = result if dtype.kind == "f" else run(data, mask, np.result_type(dtype, np.float32))
    return xp.ma.masked_array(result, xp.isnan(floats))
