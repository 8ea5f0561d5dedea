"""NumPy's transpose() and reshape(), for memory that NumPy cannot reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class NeedsCopy(Exception):
    """No strides give the memory that shape."""


class Strided(NamedTuple):
    """Where an array's samples lie. Strides are in bytes."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @staticmethod
    def contiguous(shape: Sequence[int], itemsize: int) -> Strided:
        strides = []
        for size in reversed(shape):
            strides.append(itemsize)
            itemsize *= size
        return Strided(tuple(shape), tuple(reversed(strides)))

    def transpose(self, order: Sequence[int]) -> Strided:
        return Strided(tuple(self.shape[k] for k in order), tuple(self.strides[k] for k in order))

    def reshape(self, shape: Sequence[int]) -> Strided:
        """Raises NeedsCopy where NumPy would copy. The array must not be empty."""
        runs = self._runs()
        strides = []
        left, stride = 1, 0
        for size in reversed(shape):
            if left == 1 and size > 1:
                left, stride = runs.pop()
            if left % size:
                raise NeedsCopy
            strides.append(stride)
            left, stride = left // size, stride * size
        return Strided(tuple(shape), tuple(reversed(strides)))

    def is_contiguous(self, itemsize: int) -> bool:
        return [stride for _, stride in self._runs()] in ([], [itemsize])

    def _runs(self) -> list[tuple[int, int]]:
        """The sizes and strides, with axes joined where one goes on as the next ends."""
        runs: list[tuple[int, int]] = []
        for size, stride in zip(self.shape, self.strides, strict=True):
            if size > 1:
                joins = bool(runs) and runs[-1][1] == size * stride
                runs.append((runs.pop()[0] * size if joins else size, stride))
        return runs
