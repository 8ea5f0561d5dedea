"""Turns SciPy's `labels` and `index` into labels that the step measure() takes, and reads its table."""

import contextlib
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._arguments import DTYPES, Array
from .._kinds import is_lazy
from .._pipeline import Pipeline
from ._arrays import array_of, empty_beside
from ._ranks import real_array
from ._running import as_samples, calc_step, run

Table = dict[str, Array]


def _as_volume(image: Array) -> Array:
    """With one to three axes, and its samples in the same order."""
    return image if 1 <= image.ndim <= 3 else np.reshape(image, (-1, *image.shape[-2:]))


def table_of(labels: Array, values: Array | None = None, positions: bool = False) -> Table:
    if labels.size == 0:
        one = np.ones(1, bool)
        return {name: column[:0] for name, column in table_of(one, one, positions=True).items()}
    tables: dict[str, Table] = {}
    labels = _as_volume(labels)
    second = None if values is None else _as_volume(as_samples(values, [], np.dtype(float)))
    steps = Pipeline().measure("table", values=second, positions=positions)
    steps.run(labels, axes="ZYX"[-labels.ndim :], tables=tables)
    table: Any = tables["table"]
    columns: Table = table.compute() if is_lazy(labels) else table
    return columns


class Groups:
    """The samples of an array, in a group for each entry of the index. Without an index there is one."""

    def __init__(self, input: ArrayLike, labels: ArrayLike | None, index: ArrayLike | None) -> None:
        self.values = real_array(input)
        self._given = np.ones((), bool) if labels is None else array_of(labels)
        if self._given.shape != self.values.shape:
            self.values, self._given = np.broadcast_arrays(self.values, self._given)
        self._index = None if labels is None or index is None else np.asarray(index)
        self.shape = () if self._index is None else self._index.shape

    def renumbered(self) -> tuple[Array, Array]:
        """Labels from 1 for the wanted groups and 0 elsewhere, and the label of each entry of the index."""
        given = self._given
        if self._index is None:
            is_plain = given.dtype.kind == "b"
            return given if is_plain else run(
                [calc_step("x > 0")], given, empty_beside(given, bool)
            ), np.array(1)
        wanted, entries = np.unique(self._index, return_inverse=True)

        def renumber(part: Array) -> Array:
            places = np.searchsorted(wanted, part)
            is_wanted = places < np.searchsorted(wanted, part, "right")
            return np.where(is_wanted, places + 1, 0).astype(np.int32)

        chunked: Any = given
        labels = chunked.map_blocks(renumber, dtype=np.int32) if is_lazy(given) else renumber(given)
        return labels, entries.reshape(self.shape) + 1

    def measured(self, values: Array | None = None, positions: bool = False) -> Table:
        """The columns, each in the shape of the index. They are 0 for a group without samples."""
        values = self.values if values is None else values
        table, numbers = None, self._index
        if numbers is not None and self._given.dtype in DTYPES and (numbers >= 1).all():
            # The labels mostly serve as they are. The step refuses those that are negative or not whole.
            with contextlib.suppress(_core.InvalidArgument):
                table = table_of(self._given, values, positions)
        if table is None or numbers is None:
            labels, numbers = self.renumbered()
            table = table_of(labels, values, positions)
        rows = np.searchsorted(table["label"], numbers)
        rows = np.where(rows < np.searchsorted(table["label"], numbers, "right"), rows, -1)
        return {name: np.append(column, 0)[rows] for name, column in table.items()}

    def places(self, table: Table, extreme: str) -> Any:
        """A tuple of indices, or a list of those."""
        sides = (1, 1, 1, *self.values.shape)[-2:]
        x, y, z = (np.maximum(table[f"{extreme}_{axis}"], 0) for axis in "xyz")
        flat = np.ravel(z * math.prod(sides) + y * sides[1] + x)
        places = list(zip(*np.unravel_index(flat, self.values.shape or (1,)), strict=True))
        return places if self.shape else places[0]
