"""One description for the arrays of all libraries."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Any, Literal, NoReturn, Protocol

import numpy as np

from .._core import PreparedRun
from .._layout import Layout
from .._strided import NeedsCopy, Strided

Use = Literal["read", "written"]


class NeedsHost(TypeError):
    """NumPy was given an array that lies on a device."""


class Library(Protocol):
    """What only an array's own library can do. Work takes its turn in its current stream."""

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray: ...

    def copy(self, source: CudaArray, target: CudaArray) -> None: ...

    def note_change(self, array: Any) -> None:
        """Is told of an array of its own that is about to be written."""


@dataclass(slots=True)
class CudaArray:
    """A library's array, or a view of all of it."""

    owner: Any
    library: Library
    device: int
    address: int
    places: Strided
    dtype: np.dtype[Any]
    # The stream that orders the library's work on it. Without one, a call must wait for its own work.
    stream: int | None
    is_writable: bool = True
    # What must live until the work is done. CuPy and PyTorch reuse memory in stream order, and need nothing.
    keeper: object = None
    # All that has been done with it or with a view of it, each with its run if that can be done again.
    uses: list[tuple[Use, PreparedRun | None]] = field(default_factory=list)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.places.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def is_contiguous(self) -> bool:
        return self.places.is_contiguous(self.dtype.itemsize)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None = None) -> CudaArray:
        """A new array of the same kind on the same device. A DeviceArray gets its axes from `layout`."""
        return self.library.empty(self, shape, dtype, layout)

    def copy(self) -> CudaArray:
        contiguous = self.empty(self.shape, self.dtype)
        contiguous[...] = self
        return contiguous

    def transpose(self, order: Sequence[int]) -> CudaArray:
        return replace(self, places=self.places.transpose(order))

    def reshape(self, shape: Sequence[int]) -> CudaArray:
        """As in NumPy, it may be a copy."""
        try:
            return replace(self, places=self.places.reshape(shape))
        except NeedsCopy:
            return self.copy().reshape(shape)

    def __setitem__(self, everywhere: EllipsisType, values: CudaArray) -> None:
        values.uses.append(("read", None))
        self.uses.append(("written", None))
        self.library.copy(values, self)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise NeedsHost(f"the array is on cuda:{self.device}; copy it to the host")
