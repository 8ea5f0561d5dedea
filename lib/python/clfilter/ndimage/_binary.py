"""Binary morphology, and the functions that make structures."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array
from .._cuda import CudaArray
from .._device_array import upload
from .._pipeline import Pipeline
from ._on_cuda import empty_beside, pointwise
from ._ranks import picking_step, real_array
from ._running import Folding, pipeline_of, result_for, run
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


@dataclass(frozen=True)
class _Sweep:
    """Whether any sample under a structure is true, or whether all are."""

    wants_any: bool
    structure: Array
    window: Window
    border_value: int

    @staticmethod
    def of(
        wants_any: bool,
        ndim: int,
        structure: ArrayLike | None,
        border_value: int,
        origin: Ints,
        axes: Axes,
        turned: bool = False,
    ) -> "_Sweep":
        chosen = axes_in(axes, ndim)
        entries = (
            generate_binary_structure(len(chosen), 1) if structure is None else np.asarray(structure, bool)
        )
        window = Window.of_array("structure", entries.shape, ndim, chosen, origin)
        return _Sweep(
            wants_any,
            np.flip(entries) if turned else entries,
            window.turned() if turned else window,
            border_value,
        )

    def repeated(self, truths: Array, iterations: int = 1, mask: ArrayLike | None = None) -> Array:
        """With fewer than 1 iteration, until nothing changes. Only samples under the mask do."""
        iterations = operator.index(iterations)
        free = None if mask is None else np.asarray(mask) != 0
        if free is not None and free.shape != truths.shape:
            raise RuntimeError(f"the mask is {free.shape}, but the input {truths.shape}")
        if truths.size == 0 or not self.structure.any():
            return np.where(True if free is None else free, not self.wants_any, np.asarray(truths))
        pick = Pipeline.dilate if self.wants_any else Pipeline.erode
        step = picking_step(pick, self.window, self.structure, f"constant:{int(bool(self.border_value))}")
        if free is None and 1 <= iterations <= 64:
            return run([step] * iterations, truths, empty_beside(truths, bool))

        truths = np.asarray(truths)
        folding = Folding(truths.shape, self.window.axes)
        pipeline = pipeline_of([step], folding)
        if free is not None:
            # A boolean result saturates, so adding 1 or -1 holds a sample at true or at false.
            holds = np.where(free, 0, np.where(truths, 1, -1)).astype(np.int8)
            pipeline.add(upload(folding.fold(holds), axes=folding.letters))
        return folding.unfold(
            _iterate(pipeline, folding.fold(truths), folding.letters, iterations), truths.shape
        )


def _iterate(pipeline: Pipeline, truths: Array, axes: str, iterations: int) -> Array:
    """The array stays on the device. It comes back ever more rarely, to be seen whether it still changes."""
    latest, earlier = upload(truths, axes=axes), upload(truths, axes=axes)
    done, next_look = 0, 4
    while done < iterations or iterations < 1:
        latest, earlier = pipeline.run(latest, output=earlier), latest
        done += 1
        if done == next_look:
            if np.array_equal(latest.download(), earlier.download()):
                break
            next_look += 4 + done // 4
    return latest.download()


def _truths(input: ArrayLike) -> Array:
    image = real_array(input)
    if isinstance(image, CudaArray) and image.dtype.kind != "f":
        return (
            image
            if image.dtype.kind == "b"
            else pointwise(Pipeline().abs(), image, empty_beside(image, bool))
        )
    return np.asarray(image, bool)


def _deliver(truths: Array, output: Any) -> Array:
    """As in SciPy, an `output` that is no array is passed over."""
    if isinstance(truths, CudaArray):
        return (
            pointwise(Pipeline(), truths, result_for(output, truths))
            if isinstance(output, CudaArray)
            else truths
        )
    if not isinstance(output, np.ndarray):
        return np.asarray(truths, order="C")
    result_for(real_array(output), truths)[...] = truths
    return output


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
    truths = _truths(input)
    return _deliver(
        _Sweep.of(False, truths.ndim, structure, border_value, origin, axes).repeated(
            truths, iterations, mask
        ),
        output,
    )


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
    truths = _truths(input)
    sweep = _Sweep.of(True, truths.ndim, structure, border_value, origin, axes, turned=True)
    return _deliver(sweep.repeated(truths, iterations, mask), output)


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
    eroded = binary_erosion(input, structure, iterations, mask, None, border_value, origin, axes=axes)
    return binary_dilation(eroded, structure, iterations, mask, output, border_value, origin, axes=axes)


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
    dilated = binary_dilation(input, structure, iterations, mask, None, border_value, origin, axes=axes)
    return binary_erosion(dilated, structure, iterations, mask, output, border_value, origin, axes=axes)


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
    truths = np.asarray(_truths(input))
    hit = _Sweep.of(False, truths.ndim, structure1, 0, origin1, axes)
    around = ~hit.structure if structure2 is None else structure2
    miss = _Sweep.of(True, truths.ndim, around, 0, origin1 if origin2 is None else origin2, axes)
    return _deliver(hit.repeated(truths) & ~miss.repeated(truths), output)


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
    return binary_dilation(input, structure, 0, mask, output, border_value, origin, axes=axes)


def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Any = None,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """True wherever the outside does not reach through false samples."""
    background = ~np.asarray(_truths(input))
    return _deliver(
        ~binary_propagation(np.zeros_like(background), structure, background, None, 1, origin, axes=axes),
        output,
    )
