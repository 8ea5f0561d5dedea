"""Tells the kinds of arrays apart. This module imports none of their libraries."""

import sys
from typing import Any


def _is_instance(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def is_lazy(value: object) -> bool:
    return _is_instance(value, "dask.array", "Array")


def is_labelled(value: object) -> bool:
    return _is_instance(value, "xarray", "DataArray")


def is_tensor(value: object) -> bool:
    return _is_instance(value, "torch", "Tensor")


def is_host_tensor(value: Any) -> bool:
    return is_tensor(value) and not value.is_cuda
