"""Grey morphology."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from .._cuda import CudaArray
from .._pipeline import Pipeline
from ._on_cuda import sum_on_device
from ._ranks import extreme_steps, footprint_from, picking_step, real_array
from ._running import Step, result_for, run, store
from ._windows import Axes, Ints, Modes, Window, axes_in, border_of, for_each, one_mode, turned_origins

__all__ = [
    "black_tophat", "grey_closing", "grey_dilation", "grey_erosion", "grey_opening", "morphological_gradient",
    "morphological_laplace", "white_tophat",
]  # fmt: skip

_ERODE, _DILATE = False, True


class _Element:
    """A structuring element with its border, on one image."""

    def __init__(
        self,
        image: Array,
        size: Ints | None,
        footprint: ArrayLike | None,
        structure: ArrayLike | None,
        mode: Modes,
        cval: float,
        origin: Ints,
        axes: Axes,
    ) -> None:
        if size is None and footprint is None and structure is None:
            raise ValueError("give a size, a footprint or a structure")
        self.image, self._mode, self._cval, self._origin = image, mode, cval, origin
        self._axes = axes_in(axes, image.ndim)
        self._heights = None if structure is None else np.asarray(structure, np.float64)
        self._footprint = None if footprint is None else footprint_from(size, footprint)
        if self._heights is not None:
            self._footprint = (
                np.ones(self._heights.shape, bool) if self._footprint is None else self._footprint
            )
            if self._footprint.shape != self._heights.shape:
                raise RuntimeError(
                    f"the structure is {self._heights.shape}, but the footprint {self._footprint.shape}"
                )
        self._sizes = for_each(size, self._axes) if self._footprint is None else self._footprint.shape

    def apply(self, *which: bool, output: Any = None) -> Array:
        """Erodes and dilates in turn."""
        result = result_for(output, self.image)
        if self._heights is None:
            return run([step for dilates in which for step in self._flat_steps(dilates)], self.image, result)
        return store(functools.reduce(self._with_heights, which, np.asarray(self.image)), result)

    def exactly(self, *which: bool) -> Array:
        """apply() in a type that holds its result, for a further sum."""
        return self.apply(*which, output=None if self._heights is None else np.float64)

    def _turned_origin(self) -> Ints:
        """For a dilation, which turns the element by 180 degrees."""
        sizes = self._sizes
        if self._footprint is not None and (self._heights is not None or not self._footprint.all()):
            # Such an element lies over the axes in rising order, and the origins may follow another.
            ranks = np.argsort(np.argsort(self._axes))
            sizes = (
                sizes
                if len(self._axes) == self.image.ndim or len(sizes) != len(ranks)
                else [sizes[k] for k in ranks]
            )
        return turned_origins(self._origin, sizes, self._axes)

    def _as_laid(self, dilates: bool, entries: Array | None) -> tuple[Any, Ints]:
        if not dilates:
            return entries, self._origin
        return None if entries is None else np.flip(entries), self._turned_origin()

    def _flat_steps(self, dilates: bool) -> list[Step]:
        footprint, origin = self._as_laid(dilates, self._footprint)
        pick = Pipeline.dilate if dilates else Pipeline.erode
        return extreme_steps(
            pick, self.image.ndim, self._sizes, footprint, self._mode, self._cval, origin, self._axes
        )

    def _with_heights(self, image: Array, dilates: bool) -> Array:
        """The entries of each height are a flat element."""
        footprint, origin = self._as_laid(dilates, self._footprint)
        heights, _ = self._as_laid(dilates, self._heights)
        if not footprint.any():
            raise ValueError("the footprint is empty: none of its entries is true")
        window = Window.of_array("structure", heights.shape, image.ndim, self._axes, origin)
        border = border_of(one_mode(self._mode, self._axes), self._cval)
        pick, join, sign = (Pipeline.dilate, np.fmax, 1) if dilates else (Pipeline.erode, np.fmin, -1)
        best, flat = np.full(image.shape, np.nan), np.empty(image.shape)
        for height in np.unique(heights[footprint]):
            run([picking_step(pick, window, footprint & (heights == height), border)], image, flat)
            join(best, flat + sign * height, out=best)
        return best


def _sum_of(terms: Sequence[tuple[int, Array]], like: Array, output: Any) -> Array:
    """Of arrays times whole factors. Integers saturate."""
    result = result_for(output, like)
    # In other cases the library would scale, or round less often than NumPy.
    if isinstance(result, CudaArray) and result.dtype == like.dtype != np.float16:
        return sum_on_device(terms, result, Pipeline.abs if result.dtype.kind == "b" else None)
    exact = np.result_type(
        np.int8 if like.dtype.kind == "b" else np.float32 if like.dtype.kind in "iu" else like.dtype,
        *(term.dtype for _, term in terms),
    )
    total = functools.reduce(np.add, (factor * np.asarray(term, exact) for factor, term in terms))
    return store(total != 0 if result.dtype.kind == "b" else total, result)


class _Function(Protocol):
    def __call__(
        self,
        input: ArrayLike,
        size: Ints | None = ...,
        footprint: ArrayLike | None = ...,
        structure: ArrayLike | None = ...,
        output: Any = ...,
        mode: Modes = ...,
        cval: float = ...,
        origin: Ints = ...,
        *,
        axes: Axes = ...,
    ) -> Array: ...


def _with_scipys_arguments(body: Callable[[_Element, Any], Array]) -> _Function:
    def function(
        input: ArrayLike,
        size: Ints | None = None,
        footprint: ArrayLike | None = None,
        structure: ArrayLike | None = None,
        output: Any = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Ints = 0,
        *,
        axes: Axes = None,
    ) -> Array:
        return body(_Element(real_array(input), size, footprint, structure, mode, cval, origin, axes), output)

    function.__name__ = function.__qualname__ = body.__name__
    function.__doc__ = body.__doc__
    return function


@_with_scipys_arguments
def grey_erosion(element: _Element, output: Any) -> Array:
    """The minimum of the samples less the structure's heights."""
    return element.apply(_ERODE, output=output)


@_with_scipys_arguments
def grey_dilation(element: _Element, output: Any) -> Array:
    """The maximum of the samples plus the structure's heights, with the element turned by 180 degrees."""
    return element.apply(_DILATE, output=output)


@_with_scipys_arguments
def grey_opening(element: _Element, output: Any) -> Array:
    """An erosion and then a dilation."""
    return element.apply(_ERODE, _DILATE, output=output)


@_with_scipys_arguments
def grey_closing(element: _Element, output: Any) -> Array:
    """A dilation and then an erosion."""
    return element.apply(_DILATE, _ERODE, output=output)


@_with_scipys_arguments
def morphological_gradient(element: _Element, output: Any) -> Array:
    """The dilation less the erosion."""
    return _sum_of([(1, element.exactly(_DILATE)), (-1, element.exactly(_ERODE))], element.image, output)


@_with_scipys_arguments
def morphological_laplace(element: _Element, output: Any) -> Array:
    """The dilation plus the erosion, less twice the image."""
    return _sum_of(
        [(1, element.exactly(_DILATE)), (1, element.exactly(_ERODE)), (-2, element.image)],
        element.image,
        output,
    )


@_with_scipys_arguments
def white_tophat(element: _Element, output: Any) -> Array:
    """The image less its opening."""
    return _sum_of([(1, element.image), (-1, element.exactly(_ERODE, _DILATE))], element.image, output)


@_with_scipys_arguments
def black_tophat(element: _Element, output: Any) -> Array:
    """The closing less the image."""
    return _sum_of([(1, element.exactly(_DILATE, _ERODE)), (-1, element.image)], element.image, output)
