"""Grey morphology."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from .._pipeline import Pipeline
from ._ranks import extreme_steps, footprint_from, real_array
from ._running import Folding, Step, calc_step, require_dense, result_for, run, run_sum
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

    def steps(self, *which: bool) -> list[Step]:
        """They erode and dilate in turn."""
        if self._heights is not None:
            return [self._step_with_heights(dilates) for dilates in which]
        return [step for dilates in which for step in self._flat_steps(dilates)]

    def apply(self, *which: bool, output: Any) -> Array:
        return run(self.steps(*which), self.image, result_for(output, self.image))

    def add_up(self, *terms: tuple[int, Sequence[bool]], output: Any) -> Array:
        """Each term is a factor, and what steps() takes."""
        result = result_for(output, self.image)
        then = [calc_step("x != 0")] if result.dtype.kind == "b" else []
        return run_sum([(factor, self.steps(*which)) for factor, which in terms], self.image, result, then)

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

    def _step_with_heights(self, dilates: bool) -> Step:
        footprint, origin = self._as_laid(dilates, self._footprint)
        heights, _ = self._as_laid(dilates, self._heights)
        footprint = footprint & (heights != -np.inf)
        if not footprint.any():
            raise ValueError("the footprint is empty: none of its entries is true")
        window = Window.of_array("structure", heights.shape, self.image.ndim, self._axes, origin)
        border = border_of(one_mode(self._mode, self._axes), self._cval)
        require_dense(window)
        pick = Pipeline.dilate_heights if dilates else Pipeline.erode_heights

        def add_to(pipeline: Pipeline, folding: Folding) -> None:
            entries, pixels = (
                folding.entries(window, each) for each in (np.where(footprint, heights, 0), footprint)
            )
            pick(pipeline, entries, window=pixels, **folding.options(window, border))

        return Step(window, add_to, 1)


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
    return element.add_up((1, [_DILATE]), (-1, [_ERODE]), output=output)


@_with_scipys_arguments
def morphological_laplace(element: _Element, output: Any) -> Array:
    """The dilation plus the erosion, less twice the image."""
    return element.add_up((1, [_DILATE]), (1, [_ERODE]), (-2, []), output=output)


@_with_scipys_arguments
def white_tophat(element: _Element, output: Any) -> Array:
    """The image less its opening."""
    return element.add_up((1, []), (-1, [_ERODE, _DILATE]), output=output)


@_with_scipys_arguments
def black_tophat(element: _Element, output: Any) -> Array:
    """The closing less the image."""
    return element.add_up((1, [_DILATE, _ERODE]), (-1, []), output=output)
