"""One description for the arrays of all libraries."""

from __future__ import annotations

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NoReturn, Protocol

import numpy as np

from .._core import Layout, PreparedRun

Use = Literal["read", "written"]


class NeedsHost(TypeError):
    """NumPy was given an array that lies on a device."""


class Library(Protocol):
    """What only an array's own library can do."""

    def empty(
        self, like: CudaArray, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None
    ) -> CudaArray: ...

    def note_change(self, array: Any) -> None:
        """Is told of an array of its own that is about to be written."""

    def working_on(self, array: CudaArray) -> AbstractContextManager[Any]:
        """Gives the array itself, to be assigned to or reduced as NumPy's are. It may raise NeedsHost."""


@dataclass(slots=True)
class CudaArray:
    owner: Any
    library: Library
    device: int
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # In bytes.
    dtype: np.dtype[Any]
    # The stream that orders the library's work on it. Without one, a call must wait for its own work.
    stream: int | None
    is_writable: bool = True
    # What must live until the work is done. CuPy and PyTorch reuse memory in stream order, and need nothing.
    keeper: object = None
    # All that has been done with it, each with its run if that can be done again.
    uses: list[tuple[Use, PreparedRun | None]] = field(default_factory=list)
    # The second images of the runs that have written it. Those runs hold their addresses.
    read_beside: list[CudaArray] = field(default_factory=list)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def real(self) -> CudaArray:
        """Of a complex array. Like `imag`, it is a view."""
        return replace(self, dtype=np.empty(0, self.dtype).real.dtype)

    @property
    def imag(self) -> CudaArray:
        return replace(self.real, address=self.address + self.dtype.itemsize // 2)

    # The array's own library does the next four, for 64-bit integers, which clfilter's programs do not know.

    def min(self) -> Any:
        with self.library.working_on(self) as array:
            return array.min()

    def max(self) -> Any:
        with self.library.working_on(self) as array:
            return array.max()

    def astype(self, dtype: Any) -> CudaArray:
        converted = self.empty(self.shape, np.dtype(dtype))
        converted.assign(self)
        return converted

    def assign(self, values: CudaArray) -> None:
        if values.library is not self.library:
            raise NeedsHost
        with self.library.working_on(self) as array:
            array[...] = values.owner

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout | None = None) -> CudaArray:
        """A new array of the same kind on the same device. A DeviceArray gets its axes from `layout`."""
        return self.library.empty(self, shape, dtype, layout)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise NeedsHost(f"the array is on cuda:{self.device}; copy it to the host")
