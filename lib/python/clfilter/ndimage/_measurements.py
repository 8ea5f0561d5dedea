"""Statistics of labelled samples. Results are NumPy's, wherever the input lies."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from ._arrays import empty_beside
from ._groups import Groups, Table, table_of
from ._ranks import real_array
from ._running import calc_step, run

__all__ = [
    "center_of_mass", "extrema", "find_objects", "histogram", "maximum", "maximum_position", "mean", "median",
    "minimum", "minimum_position", "standard_deviation", "sum", "sum_labels", "value_indices", "variance",
]  # fmt: skip

Given = ArrayLike | None
_BOX = [("z", "depth"), ("y", "height"), ("x", "width")]


def _column(table: Table, name: str, without_samples: float) -> Any:
    """The step leaves NaN out, and SciPy does not."""
    values = np.where(table["valid"] < table["count"], np.nan, table[name])
    return np.where(table["count"] > 0, values, without_samples)[()]


def _extreme(groups: Groups, table: Table, name: str) -> Any:
    if not groups.shape and table["count"] == 0:
        raise ValueError(f"there are no samples to take the {name} of")
    return _column(table, name, 0).astype(groups.values.dtype)


def sum_labels(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """The sum under each label of the index. Without an index: under all above 0. Without labels: of all."""
    groups = Groups(input, labels, index)
    total = _column(groups.measured(), "sum", 0)
    return total if groups.shape else total.astype(np.zeros(1, groups.values.dtype).sum().dtype)


def sum(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """As sum_labels()."""
    return sum_labels(input, labels, index)


def mean(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """As sum_labels(), and NaN for a label without samples."""
    return _column(Groups(input, labels, index).measured(), "mean", np.nan)


def standard_deviation(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """As mean(). The squares are divided by their count."""
    return _column(Groups(input, labels, index).measured(), "deviation", np.nan)


def variance(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """The square of standard_deviation()."""
    return _column(Groups(input, labels, index).measured(), "variance", np.nan)


def minimum(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """As sum_labels(), in the input's type."""
    groups = Groups(input, labels, index)
    return _extreme(groups, groups.measured(), "minimum")


def maximum(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """As sum_labels(), in the input's type."""
    groups = Groups(input, labels, index)
    return _extreme(groups, groups.measured(), "maximum")


def extrema(input: ArrayLike, labels: Given = None, index: Given = None) -> tuple[Any, Any, Any, Any]:
    """The minimum, the maximum, and the first place of each."""
    groups = Groups(input, labels, index)
    table = groups.measured(positions=True)
    least, greatest = (_extreme(groups, table, name) for name in ("minimum", "maximum"))
    return least, greatest, groups.places(table, "minimum"), groups.places(table, "maximum")


def minimum_position(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """The first place of the minimum."""
    return extrema(input, labels, index)[2]


def maximum_position(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """The first place of the maximum."""
    return extrema(input, labels, index)[3]


def center_of_mass(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """The mean of the indices, weighted by the samples."""
    groups = Groups(input, labels, index)
    mass = _column(groups.measured(), "sum", 0)
    grid: tuple[np.ndarray, ...] = np.indices(groups.values.shape, float, sparse=True)
    along_axes = [
        _column(groups.measured(np.asarray(groups.values) * indices), "sum", 0) / mass for indices in grid
    ]
    return list(zip(*along_axes, strict=True)) if groups.shape else tuple(along_axes)


def median(input: ArrayLike, labels: Given = None, index: Given = None) -> Any:
    """As mean(). NumPy sorts the samples."""
    groups = Groups(input, labels, index)
    numbers, wanted = (np.asarray(each) for each in groups.renumbered())
    values, numbers = np.asarray(groups.values)[numbers > 0], numbers[numbers > 0]
    if not groups.shape:
        return np.median(values)
    order = np.lexsort((values, numbers))
    values = np.append(values[order], np.nan).astype(values.dtype if values.dtype.kind == "f" else float)
    first, end = np.searchsorted(numbers[order], wanted), np.searchsorted(numbers[order], wanted, "right")
    return np.where(end > first, (values[(first + end - 1) // 2] + values[(first + end) // 2]) / 2, np.nan)


def histogram(
    input: ArrayLike, min: float, max: float, bins: int, labels: Given = None, index: Given = None
) -> Any:
    """The counts in bins of one width, or an array of those. A label without samples gives None."""
    groups = Groups(input, labels, index)
    numbers, wanted = (np.asarray(each) for each in groups.renumbered())
    values = np.asarray(groups.values)
    # One more bin takes the samples outside the range.
    places = np.searchsorted(np.linspace(min, max, bins + 1)[1:-1], values, "right")
    places = np.where((values >= min) & (values <= max), places, bins)
    table = table_of(np.where(numbers > 0, numbers * (bins + 1.0) + places, 0))
    counts = np.zeros((wanted.max(initial=0) + 1, bins + 1), np.int64)
    counts.flat[table["label"]] = table["count"]
    results = np.empty(groups.shape, object)
    for place, number in np.ndenumerate(wanted):
        is_absent = labels is not None and index is not None and not counts[number].any()
        results[place] = None if is_absent else counts[number, :bins].copy()
    return results[()] if not groups.shape else results


def find_objects(input: ArrayLike, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The box of each label from 1 on, or None for one that is absent."""
    labels = real_array(input)
    highest = max_label if max_label >= 1 else int(labels.max())
    if labels.dtype.kind not in "biu":
        raise TypeError(f"labels are integers, not {labels.dtype}")
    if highest < 1 or labels.size == 0:
        return [None] * highest
    labels = run([calc_step(f"x > 0 && x <= {highest} ? x : 0")], labels, empty_beside(labels, np.int32))
    if labels.ndim <= 3:
        table = table_of(labels)
        spans = [(table[start], table[side]) for start, side in _BOX[3 - labels.ndim :]]
    else:
        sizes = [(math.prod(labels.shape[:axis]), size, -1) for axis, size in enumerate(labels.shape)]
        tables = [table_of(np.reshape(labels, each)) for each in sizes]
        table, spans = tables[0], [(each["y"], each["height"]) for each in tables]
    boxes: list[tuple[slice, ...] | None] = [None] * highest
    slices = [map(slice, start.tolist(), (start + size).tolist()) for start, size in spans]
    for number, *box in zip(table["label"].tolist(), *slices, strict=True):
        boxes[number - 1] = tuple(box)
    return boxes


def value_indices(arr: ArrayLike, *, ignore_value: int | None = None) -> dict[Any, tuple[Array, ...]]:
    """For each value, the indices of the samples that have it. NumPy sorts the samples."""
    values = np.asarray(arr)
    if values.dtype.kind not in "iu":
        raise ValueError(f"the array must be of integers, not of {values.dtype}")
    order = np.argsort(values, axis=None, kind="stable")
    distinct, starts = np.unique(values.ravel()[order], return_index=True)
    return {
        value: np.unravel_index(places, values.shape)
        for value, places in zip(distinct, np.split(order, starts[1:]), strict=False)
        if value != ignore_value
    }
