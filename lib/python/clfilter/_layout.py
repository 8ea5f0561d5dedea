"""The library's description of an array: its shape, its type, and a letter for each axis."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arguments import DTYPES, Array, sample_type
from ._core import Layout
from ._tensors import BFLOAT16, ChannelsLast


class FoldedAxes(str):
    """Letters that may repeat, as those of clfilter.ndimage do. Axes with one letter count as one axis."""


@functools.lru_cache(maxsize=256, typed=True)
def _kept_layout(
    shape: tuple[int, ...], dtype: DTypeLike, axes: str | None, mixes_channels: bool, alpha: bool
) -> Layout:
    if 0 in shape:
        raise _core.InvalidArgument(f"the array is empty: its shape is {shape}")
    letters = axes if isinstance(axes, FoldedAxes) else _core.axes_for(shape, axes or "")
    channels_as_frames = "C" in letters.rstrip("C") and not (mixes_channels or isinstance(axes, ChannelsLast))
    return Layout((shape, letters, DTYPES.index(sample_type(dtype)), alpha, channels_as_frames))


def layout_of(array: Any, axes: str | None, mixes_channels: bool = False, alpha: bool = False) -> Layout:
    """For anything with a shape and a dtype. Channels that are not last count as frames, if they may."""
    if axes is not None and not isinstance(axes, str):
        raise TypeError(f'axes is a letter for each axis, such as "ZYX", not {axes!r}')
    return _kept_layout(array.shape, array.dtype, axes, mixes_channels, alpha)


class ChannelUse(NamedTuple):
    """What some steps do with the channels of their image."""

    mixes: bool = False
    has_alpha: bool = False
    may_have_alpha: bool = False  # The last of 2 or 4 channels is alpha.

    def layout_of(self, array: Any, axes: str | None) -> Layout:
        layout = layout_of(array, axes, self.mixes, self.has_alpha)
        if self.may_have_alpha and layout.as_image().shape[4] in (2, 4):
            return layout_of(array, axes, True, True)
        return layout


def second_layout(array: Any, first: Layout, axes: str | None = None) -> Layout:
    """Without axes of its own, a second image has those of the first if it has as many."""
    axes = axes or (FoldedAxes(first.axes) if len(array.shape) == len(first.axes) else None)
    return layout_of(array, axes, not first.channels_as_frames)


def native(array: Array) -> Array:
    """The array itself, or a copy if its samples are swapped or not aligned. Of bfloat16, it is the bits."""
    array = array.view(np.uint16) if array.dtype == BFLOAT16 else array
    is_native = array.dtype.isnative and array.flags.aligned
    return array if is_native else array.astype(array.dtype.newbyteorder("="))


def as_image(array: Any, layout: Layout) -> Any:
    """A NumPy or Dask array with the axes T, Z, Y, X and C."""
    return array.transpose(layout.image_order()).reshape(layout.as_image().shape)


def from_image(image: Any, layout: Layout) -> Any:
    """Undoes as_image()."""
    order = layout.image_order()
    return image.reshape([layout.shape[axis] for axis in order]).transpose(np.argsort(order).tolist())
