"""Binary morphology, and the functions that make structures."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from .._cuda import CudaArray
from .._pipeline import Pipeline
from ._arrays import empty_beside
from ._ranks import picking_step, real_array
from ._running import Folding, Step, calc_step, result_for, run, run_sum
from ._windows import Axes, Ints, Window, axes_in, for_each

__all__ = [
    "binary_closing", "binary_dilation", "binary_erosion", "binary_fill_holes", "binary_hit_or_miss",
    "binary_opening", "binary_propagation", "generate_binary_structure", "iterate_structure",
]  # fmt: skip


def generate_binary_structure(rank: int, connectivity: int) -> Array:
    """The middle of 3 x 3 x ..., and the neighbours that differ from it along up to `connectivity` axes."""
    if rank < 1:
        return np.array(True)
    return np.asarray((np.indices([3] * rank) != 1).sum(axis=0) <= max(connectivity, 1))


def iterate_structure(structure: ArrayLike, iterations: int, origin: Ints | None = None) -> Any:
    """The structure that does at once what this one does in so many iterations. With an origin, that too."""
    given = np.asarray(structure)
    if iterations < 2:
        return given.copy()
    grown = single = given != 0
    for _ in range(iterations - 1):
        earlier, grown = grown, np.zeros(np.add(grown.shape, single.shape) - 1, bool)
        for corner in np.argwhere(single):
            grown[tuple(map(slice, corner, corner + earlier.shape))] |= earlier
    if origin is None:
        return grown
    return grown, [iterations * shift for shift in for_each(origin, list(range(given.ndim)))]


def _structure(structure: ArrayLike | None, ndim: int, axes: Axes) -> Array:
    rank = len(axes_in(axes, ndim))
    return generate_binary_structure(rank, 1) if structure is None else np.asarray(structure, bool)


def _sweep(
    pick: Any,
    truths: Array,
    structure: ArrayLike | None,
    origin: Ints,
    axes: Axes,
    border_value: int = 0,
    iterations: int = 1,
    mask: Any = None,
    turned: bool = False,
) -> Step:
    """With fewer than 1 iteration, it goes on until nothing changes. `mask` may be a result's name."""
    entries = _structure(structure, truths.ndim, axes)
    window = Window.of_array("structure", entries.shape, truths.ndim, axes_in(axes, truths.ndim), origin)
    if turned:
        entries, window = np.flip(entries), window.turned()
    if mask is not None and not isinstance(mask, str):
        mask = truths_of(mask)
        if mask.shape != truths.shape:
            raise RuntimeError(f"the mask is {mask.shape}, but the input {truths.shape}")
        mask = mask if mask.ndim else mask[None]
    rounds = max(operator.index(iterations), 0)
    if entries.any():
        border = f"constant:{int(bool(border_value))}"
        return picking_step(pick, window, entries, border, iterations=rounds, within=mask)

    def add_to(pipeline: Pipeline, _: Folding) -> None:
        """Of no samples, all are true and none is."""
        erodes = pick is Pipeline.erode
        if mask is None:
            pipeline.calc("x == x" if erodes else "x != x")
        else:
            pipeline.add(mask, weights=(1, 1 if erodes else -1)).calc("x > 0")

    return Step(window, add_to)


def truths_of(input: ArrayLike) -> Array:
    image = real_array(input)
    if isinstance(image, CudaArray) and image.dtype.kind != "b":
        return run([calc_step("x != 0")], image, empty_beside(image, bool))
    return image if isinstance(image, CudaArray) else image.astype(bool, copy=False)


def _connecting_step(
    add: Callable[[Pipeline, Array], object],
    truths: Array,
    structure: ArrayLike | None,
    origin: Ints,
    axes: Axes,
) -> Step | None:
    """A step on connected components, if the structure says no more than which neighbours are connected."""
    entries = _structure(structure, truths.ndim, axes)
    is_plain = 1 <= entries.ndim <= 3 and set(entries.shape) <= {1, 3} and not np.any(origin)
    if not is_plain or not entries.flat[entries.size // 2] or (entries != np.flip(entries)).any():
        return None
    window = Window.of_array("structure", entries.shape, truths.ndim, axes_in(axes, truths.ndim), origin)
    return Step(window, lambda pipeline, folding: add(pipeline, folding.entries(window, entries)))


def _result_for(output: Any, truths: Array) -> Array:
    """As in SciPy, an `output` that is no array is passed over."""
    return result_for(real_array(output) if isinstance(output, np.ndarray | CudaArray) else None, truths)


def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where all samples under the structure are. `brute_force` changes nothing."""
    truths = truths_of(input)
    sweep = _sweep(Pipeline.erode, truths, structure, origin, axes, border_value, iterations, mask)
    return run([sweep], truths, _result_for(output, truths))


def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where any sample is under the structure, which is turned by 180 degrees."""
    truths = truths_of(input)
    sweep = _sweep(Pipeline.dilate, truths, structure, origin, axes, border_value, iterations, mask, True)
    return run([sweep], truths, _result_for(output, truths))


def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Any = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """The erosions, and then as many dilations."""
    truths = truths_of(input)
    given = truths, structure, origin, axes, border_value, iterations, mask
    sweeps = [_sweep(Pipeline.erode, *given), _sweep(Pipeline.dilate, *given, turned=True)]
    return run(sweeps, truths, _result_for(output, truths))


def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Any = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """The dilations, and then as many erosions."""
    truths = truths_of(input)
    given = truths, structure, origin, axes, border_value, iterations, mask
    sweeps = [_sweep(Pipeline.dilate, *given, turned=True), _sweep(Pipeline.erode, *given)]
    return run(sweeps, truths, _result_for(output, truths))


def binary_hit_or_miss(
    input: ArrayLike,
    structure1: ArrayLike | None = None,
    structure2: ArrayLike | None = None,
    output: Any = None,
    origin1: Ints = 0,
    origin2: Ints | None = None,
    *,
    axes: Axes = None,
) -> Array:
    """True where all samples under the first structure are true, and none under the second."""
    truths = truths_of(input)
    around = ~_structure(structure1, truths.ndim, axes) if structure2 is None else structure2
    hit = _sweep(Pipeline.erode, truths, structure1, origin1, axes)
    miss = _sweep(Pipeline.dilate, truths, around, origin1 if origin2 is None else origin2, axes)
    return run_sum([(1, [hit]), (-1, [miss])], truths, _result_for(output, truths), [calc_step("x > 0")])


def binary_propagation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Dilates within the mask until nothing changes."""
    truths = truths_of(input)
    bound: Any = None if mask is None else truths_of(mask)

    def add(pipeline: Pipeline, around: Array) -> None:
        pipeline.keep_as("reached").reconstruct(bound, structure=around).calc("x || @reached")

    spread = None if bound is None else _connecting_step(add, truths, structure, origin, axes)
    # One dilation brings in the border, and what is true outside the mask.
    rounds = 0 if spread is None else 1
    sweep = _sweep(Pipeline.dilate, truths, structure, origin, axes, border_value, rounds, bound, True)
    return run([sweep] if spread is None else [sweep, spread], truths, _result_for(output, truths))


def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Any = None,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """True wherever the outside does not reach through false samples."""
    truths = truths_of(input)
    fill = _connecting_step(
        lambda steps, around: steps.fill_holes(structure=around), truths, structure, origin, axes
    )
    if fill is not None:
        return run([fill], truths, _result_for(output, truths))
    start = Step(Window((), ()), lambda pipeline, _: pipeline.calc("x == 0").keep_as("empty").calc("x != x"))
    flood = _sweep(Pipeline.dilate, truths, structure, origin, axes, 1, 0, "@empty", turned=True)
    return run([start, flood, calc_step("x == 0")], truths, _result_for(output, truths))
