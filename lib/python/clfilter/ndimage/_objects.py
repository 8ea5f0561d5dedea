"""Labelling and distance transforms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from .._kinds import is_lazy
from .._pipeline import Pipeline
from ._arrays import empty_beside
from ._binary import generate_binary_structure, truths_of
from ._running import result_for, scipys_own, store

__all__ = ["distance_transform_cdt", "distance_transform_edt", "label"]


def _run(steps: Pipeline, truths: Array, dtype: Any) -> Array:
    result: Array = empty_beside(truths, dtype)
    if truths.size > 0:
        flat = truths.ndim == 0
        steps.run(
            truths[None] if flat else truths,
            axes="ZYX"[-max(truths.ndim, 1) :],
            output=result[None] if flat else result,
        )
    return result


def label(input: ArrayLike, structure: ArrayLike | None = None, output: Any = None) -> Any:
    """The labels of the objects and their count, or the count alone if `output` is an array.

    For a Dask array the count is lazy too.
    Here and in the distance transforms, an array of more than three axes is handed on to SciPy.
    """
    truths = truths_of(input)
    if truths.ndim > 3:
        return scipys_own("label")(np.asarray(truths), structure, output)
    entries = generate_binary_structure(truths.ndim, 1) if structure is None else np.asarray(structure, bool)
    if entries.ndim != truths.ndim:
        raise RuntimeError(f"the structure has {entries.ndim} axes, but the input {truths.ndim}")
    if set(entries.shape) - {3} or (entries != np.flip(entries)).any():
        raise ValueError("a structure is 3 long along each axis, and is symmetric about its middle")
    around = entries.copy().reshape(entries.shape or (1,))
    around.flat[around.size // 2] = True
    is_given = hasattr(output, "shape") and not isinstance(output, type | np.dtype)
    if is_given and output.shape != truths.shape:
        raise ValueError(f"the output's shape is {output.shape}, and not {truths.shape}")
    labels = _run(Pipeline().label(structure=around), truths, np.int32)
    if is_lazy(labels) and output is None:
        return labels, labels.max()
    count = int(labels.max()) if labels.size else 0
    if output is not None:
        result = result_for(output, truths)
        if np.array(count).astype(result.dtype) != count:
            raise RuntimeError(f"there are {count} labels, which {result.dtype} cannot hold")
        labels = store(labels, result)
    return count if is_given else (labels, count)


def _require_like(name: str, given: Any, shape: tuple[int, ...], dtype: Any) -> None:
    if given is not None and (given.shape != shape or given.dtype != dtype):
        raise RuntimeError(f"{name} must be {shape} of {np.dtype(dtype)}, not {given.shape} of {given.dtype}")


def _transform(
    steps: Pipeline, metric: str, truths: Array, wanted: tuple[bool, bool], distances: Any, indices: Any
) -> Any:
    """`steps` give the spacing. Each result that is wanted goes into its array, or else is returned."""
    if not any(wanted):
        raise RuntimeError("at least one of return_distances and return_indices must be true")
    if (distances is not None and not wanted[0]) or (indices is not None and not wanted[1]):
        raise RuntimeError("an array was given for a result that is not asked for")
    _require_like("distances", distances, truths.shape, np.float64 if metric == "euclidean" else np.int32)
    _require_like("indices", indices, (truths.ndim, *truths.shape), np.int32)
    results = []
    if wanted[1]:
        nearest = np.asarray(_run(steps._after().nearest(metric=metric), truths, np.int32))
        places = np.where(nearest < 0, -1, np.unravel_index(nearest.clip(0), truths.shape)).astype(np.int32)
        results.append((places, indices))
    if wanted[0] and metric == "euclidean":
        results.insert(0, (_run(steps.distance(), truths, np.float64), distances))
    elif wanted[0]:
        # Without any 0 the distance is infinite, where SciPy gives -1.
        whole = steps.distance(metric=metric).calc("x < 1e10 ? x : -1")
        results.insert(0, (_run(whole, truths, np.int32), distances))
    for values, given in results:
        if given is not None:
            given[...] = np.asarray(values)
    returned = tuple(values for values, given in results if given is None)
    return returned if len(returned) > 1 else next(iter(returned), None)


def _at_least_a_line(input: ArrayLike) -> Array:
    truths = truths_of(input)
    return truths if truths.ndim else truths[None]


def distance_transform_edt(
    input: ArrayLike,
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The exact distance to the nearest 0, and its place: the first among equals. Without any: inf and -1."""
    truths = _at_least_a_line(input)
    wanted = return_distances, return_indices
    sizes = np.abs(np.asarray(1 if sampling is None else sampling, float))
    if sizes.shape not in ((), (truths.ndim,)):
        raise RuntimeError(f"sampling is one number, or one for each of {truths.ndim} axes")
    if truths.ndim > 3 or not sizes.all():
        return scipys_own("distance_transform_edt")(np.asarray(truths), sampling, *wanted, distances, indices)
    steps = Pipeline().spacing(np.broadcast_to(sizes, truths.ndim).tolist())
    return _transform(steps, "euclidean", truths, wanted, distances, indices)


def distance_transform_cdt(
    input: ArrayLike,
    metric: Any = "chessboard",
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """Likewise in steps, and -1 without any 0. A metric that is an array is handed on to SciPy."""
    truths = truths_of(input)
    wanted = return_distances, return_indices
    if not isinstance(metric, str) or not 1 <= truths.ndim <= 3:
        return scipys_own("distance_transform_cdt")(np.asarray(truths), metric, *wanted, distances, indices)
    names = {"taxicab": "taxicab", "cityblock": "taxicab", "manhattan": "taxicab", "chessboard": "chessboard"}
    if metric not in names:
        raise ValueError(f"the metric is one of {', '.join(names)}, not {metric!r}")
    return _transform(Pipeline(), names[metric], truths, wanted, distances, indices)
