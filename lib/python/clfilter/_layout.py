"""How an array's axes become those of the library's images: T x Z x Y x X x C."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arguments import DTYPES, Array, sample_type

# The sizes along T, Z, Y, X and C, the number of the type, and which of Z and Y it has.
Sizes = tuple[int, int, int, int, int, int, tuple[bool, bool]]


class Layout:
    """Channels that are not last are filtered as frames, which spares a copy, unless one of them is alpha."""

    def __init__(self, shape: tuple[int, ...], axes: str | None, has_alpha: bool) -> None:
        if 0 in shape:
            raise _core.InvalidArgument(f"the array is empty: its shape is {shape}")
        self.shape = shape
        self.letters = _core.axes_for(shape, axes or "")
        self.has_zy = "Z" in self.letters, "Y" in self.letters
        self.has_channels_apart = "C" in self.letters[:-1] and not has_alpha
        groups = ["TC", "Z", "Y", "X", ""] if self.has_channels_apart else list("TZYXC")
        # The array's axes that make up each of the image's.
        self._groups = [
            [self.letters.index(axis) for axis in group if axis in self.letters] for group in groups
        ]
        self._order = [axis for group in self._groups for axis in group]
        self.sides = tuple(math.prod(shape[axis] for axis in group) for group in self._groups)

    def sizes(self, dtype: DTypeLike) -> Sizes:
        frames, depth, height, width, channels = self.sides
        return frames, depth, height, width, channels, DTYPES.index(sample_type(dtype)), self.has_zy

    def resized(self, sizes: Sizes) -> Layout:
        """That of a result."""
        if sizes[:5] == self.sides:
            return self
        new = dict(zip("ZYX", sizes[1:4], strict=True))
        letters = self.letters
        if sizes[4] != self.sides[4]:
            # A result of one channel has no axis for it.
            new["C"] = sizes[4]
            letters = letters.replace("C", "") if sizes[4] == 1 else letters + "C" * ("C" not in letters)
        along = dict(zip(self.letters, self.shape, strict=True)) | new
        return layout_of(tuple(along[axis] for axis in letters), letters, not self.has_channels_apart)

    def in_order(self, array: Any) -> Any:
        """With its axes in the order of the image's."""
        return array.transpose(self._order)

    def as_image(self, array: Any) -> Any:
        """For anything with NumPy's transpose() and reshape(). It may be a copy."""
        return self.in_order(array).reshape(self.sides)

    def as_array(self, image: Any) -> Any:
        return image.reshape([self.shape[axis] for axis in self._order]).transpose(
            np.argsort(self._order).tolist()
        )

    def view(self, array: Array) -> Array | None:
        """The array's own memory as an image, if the library can work in it."""
        image: Array = self.as_image(array)
        row = image[0, 0, 0]
        are_apart = all(
            size == 1 or abs(step) >= row.nbytes
            for size, step in zip(self.sides[:3], image.strides, strict=False)
        )
        suits = are_apart and row.flags.c_contiguous and image.flags.aligned and image.dtype.isnative
        return image if suits and np.may_share_memory(image, array) else None

    def readable(self, array: Array) -> Array:
        image = self.view(array)
        return (
            image
            if image is not None
            else np.require(self.as_image(array), sample_type(array.dtype), ["C", "A"])
        )


@functools.lru_cache(maxsize=256)
def _kept_layout(shape: tuple[int, ...], axes: str | None, has_alpha: bool) -> Layout:
    return Layout(shape, axes, has_alpha)


def layout_of(shape: tuple[int, ...], axes: str | None, has_alpha: bool = False) -> Layout:
    if axes is not None and not isinstance(axes, str):
        raise TypeError(f'axes is a letter for each axis, such as "ZYX", not {axes!r}')
    return _kept_layout(shape, axes, has_alpha)
