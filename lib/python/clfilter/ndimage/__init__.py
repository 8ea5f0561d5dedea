"""Stands in for scipy.ndimage, with its signatures.

Filters, morphology, interpolation and measurements run on the default device. What one of them cannot do
raises NotImplementedError, unless its docstring says otherwise. The names in HANDED_ON are SciPy's own.

A CuPy array or a CUDA tensor is filtered on its own device and stream, and gives one of its kind.

Integer results round to nearest and saturate, where SciPy's truncate and wrap around.
"""

from typing import Any

from . import _binary, _grey, _interpolation, _measurements, _objects, _on_cuda, _ranks, _sums
from ._binary import *  # noqa: F403
from ._grey import *  # noqa: F403
from ._in_kind import in_kind as _in_kind
from ._interpolation import *  # noqa: F403
from ._measurements import *  # noqa: F403
from ._objects import *  # noqa: F403
from ._ranks import *  # noqa: F403
from ._running import scipys_own as _scipys_own
from ._sums import *  # noqa: F403

__all__: list[str] = []
__all__ += _binary.__all__ + _grey.__all__ + _interpolation.__all__ + _ranks.__all__ + _sums.__all__

for _name in set(__all__) - {"generate_binary_structure", "iterate_structure"}:
    globals()[_name] = _in_kind(_on_cuda.taking_cuda_arrays(globals()[_name]), True)

__all__ += _measurements.__all__ + _objects.__all__
for _name in _measurements.__all__ + _objects.__all__:
    globals()[_name] = _in_kind(
        _on_cuda.measuring_cuda_arrays(globals()[_name]), _name in _on_cuda.GIVE_IMAGES
    )

HANDED_ON = (
    "generic_filter", "generic_filter1d", "generic_gradient_magnitude", "generic_laplace",
    "vectorized_filter", "geometric_transform", "labeled_comprehension",
    "fourier_ellipsoid", "fourier_gaussian", "fourier_shift", "fourier_uniform",
    "distance_transform_bf", "watershed_ift",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in HANDED_ON:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _scipys_own(name)


def __dir__() -> list[str]:
    return [*__all__, "HANDED_ON", *HANDED_ON]
