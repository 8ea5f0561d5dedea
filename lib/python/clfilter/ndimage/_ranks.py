"""Minima, maxima, medians and other ranks."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from .._pipeline import Pipeline
from ._arrays import array_of
from ._running import Folding, Step, require_dense, result_for, run, warn_caller
from ._windows import Axes, Ints, Modes, Window, axes_in, border_of, for_each, one_mode

__all__ = [
    "maximum_filter", "maximum_filter1d", "median_filter", "minimum_filter", "minimum_filter1d",
    "percentile_filter", "rank_filter",
]  # fmt: skip

# A method of Pipeline that takes a footprint.
Pick = Callable[..., Pipeline]


def real_array(input: ArrayLike) -> Array:
    image: Array = array_of(input)
    if image.dtype.kind == "c":
        raise TypeError("complex numbers have no order")
    return image


def picking_step(pick: Pick, window: Window, footprint: Array | None, border: str, **options: Any) -> Step:
    """Without a footprint, all of the window takes part."""
    if footprint is not None or pick is Pipeline.percentile:
        require_dense(window)

    def add_to(pipeline: Pipeline, folding: Folding) -> None:
        box = "x".join(map(str, folding.along_zyx(window.sizes, 1)[::-1]))
        pick(
            pipeline,
            box if footprint is None else folding.entries(window, footprint),
            **folding.options(window, border),
            **options,
        )

    return Step(window, add_to)


def footprint_from(size: Ints | None, footprint: ArrayLike | None) -> Array | None:
    if footprint is None and size is None:
        raise RuntimeError("no footprint or filter size provided")
    if footprint is not None and size is not None:
        warn_caller("ignoring size because footprint is set")
    return None if footprint is None else np.asarray(footprint, bool)


def _box_steps(
    pick: Pick, ndim: int, size: Any, mode: Modes, cval: float, origin: Ints, axes: list[int]
) -> list[Step]:
    """A box is taken an axis at a time, as they are listed. Up to three with one border share a step."""
    groups: list[tuple[str, list[tuple[int, int, int]]]] = []
    for axis, side, shift, edge in zip(
        axes, *(for_each(value, axes) for value in (size, origin, mode)), strict=True
    ):
        if side <= 1:
            continue
        if not (groups and groups[-1][0] == border_of(edge, cval) and len(groups[-1][1]) < 3):
            groups.append((border_of(edge, cval), []))
        groups[-1][1].append((axis, int(side), shift))
    return [
        picking_step(pick, Window.along(ndim, *map(list, zip(*lines, strict=True))), None, border)
        for border, lines in groups
    ]


def extreme_steps(
    pick: Pick,
    ndim: int,
    size: Ints | None,
    footprint: Array | None,
    mode: Modes,
    cval: float,
    origin: Ints,
    axes: list[int],
) -> list[Step]:
    if footprint is not None and not footprint.any():
        raise ValueError("the footprint is empty: none of its entries is true")
    if footprint is None or footprint.all():
        return _box_steps(
            pick, ndim, size if footprint is None else footprint.shape, mode, cval, origin, axes
        )
    window = Window.of_array("footprint", footprint.shape, ndim, axes, origin)
    return [picking_step(pick, window, footprint, border_of(one_mode(mode, axes), cval))]


def _extreme(
    pick: Pick,
    input: ArrayLike,
    size: Ints | None,
    footprint: ArrayLike | None,
    output: Any,
    mode: Modes,
    cval: float,
    origin: Ints,
    axes: Axes,
) -> Array:
    image = real_array(input)
    steps = extreme_steps(
        pick, image.ndim, size, footprint_from(size, footprint), mode, cval, origin, axes_in(axes, image.ndim)
    )
    return run(steps, image, result_for(output, image))


def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The minimum of each window: a box along any number of axes, or a footprint along up to three."""
    return _extreme(Pipeline.erode, input, size, footprint, output, mode, cval, origin, axes)


def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The maximum of each window, which is as in minimum_filter()."""
    return _extreme(Pipeline.dilate, input, size, footprint, output, mode, cval, origin, axes)


def _extreme_of_line(
    pick: Pick, input: ArrayLike, size: int, axis: int, output: Any, mode: str, cval: float, origin: int
) -> Array:
    image = real_array(input)
    window = Window.along(image.ndim, axes_in(axis, image.ndim), [size], [origin])
    return run([picking_step(pick, window, None, border_of(mode, cval))], image, result_for(output, image))


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """minimum_filter() along one axis."""
    return _extreme_of_line(Pipeline.erode, input, size, axis, output, mode, cval, origin)


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """maximum_filter() along one axis."""
    return _extreme_of_line(Pipeline.dilate, input, size, axis, output, mode, cval, origin)


def _ranked(
    rank_among: Callable[[int], int],
    input: ArrayLike,
    size: Ints | None,
    given: ArrayLike | None,
    output: Any,
    mode: Modes,
    cval: float,
    origin: Ints,
    axes: Axes,
) -> Array:
    """`rank_among` gives the rank from the number of samples in a window."""
    image, footprint = real_array(input), footprint_from(size, given)
    chosen = axes_in(axes, image.ndim)
    shape = for_each(size, chosen) if footprint is None else footprint.shape
    window = Window.of_array("footprint", shape, image.ndim, chosen, origin)
    count = math.prod(window.sizes) if footprint is None else int(footprint.sum())
    rank = rank_among(count)
    if not -count <= rank < count:
        raise RuntimeError(f"the rank {rank} is not within a footprint of {count} samples")
    if (
        rank % count in (0, count - 1)
        and not isinstance(mode, str)
        and (footprint is None or footprint.all())
    ):
        modes = dict(zip(chosen, for_each(mode, chosen), strict=True))
        origins = [window.anchors[axis] - window.sizes[axis] // 2 for axis in sorted(chosen)]
        pick = Pipeline.erode if rank % count == 0 else Pipeline.dilate
        steps = _box_steps(
            pick, image.ndim, shape, [modes[axis] for axis in sorted(chosen)], cval, origins, sorted(chosen)
        )
    else:
        border = border_of(one_mode(mode, chosen), cval)
        steps = [
            picking_step(
                Pipeline.percentile, window, footprint, border, percent=100 * (rank % count + 0.5) / count
            )
        ]
    return run(steps, image, result_for(output, image))


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The sample of each window at a place in their order, along up to three axes. -1 is the greatest."""
    place = operator.index(rank)
    return _ranked(lambda _: place, input, size, footprint, output, mode, cval, origin, axes)


def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The median of each window, along up to three axes."""
    return _ranked(lambda count: count // 2, input, size, footprint, output, mode, cval, origin, axes)


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """A percentile of each window, along up to three axes. One below 0 counts down from 100."""
    if not -100 <= percentile <= 100:
        raise RuntimeError(f"a percentile is from -100 to 100, not {percentile}")
    percent = percentile + 100 if percentile < 0 else percentile
    return _ranked(
        lambda count: min(count - 1, int(count * percent / 100)),
        input,
        size,
        footprint,
        output,
        mode,
        cval,
        origin,
        axes,
    )
