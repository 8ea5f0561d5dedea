"""The operations on Dask arrays, with the bytes of the run on one machine, for any chunks.

They take the keywords of their namesakes in clfilter, and `type` and `device` (a name). Each worker process
opens its device once.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np

from . import _core, _operations
from ._arguments import Array, Size, Weights, kernel_of, readable_rows, sample_type, sizes_of, window_of
from ._pipeline import Pipeline

__all__ = ["add", "convolve", "correlate", "dilate", "erode", "matmul", "median", "srad", "stencil"]

_Lazy = Any
_Pair = tuple[int, int]


class _Job:
    """An array, with the options that are about the run and not about a step."""

    def __init__(self, array: _Lazy, options: dict[str, Any]) -> None:
        array = da.asarray(array)
        sizes_of(array.shape, array.dtype)
        self.array = array.rechunk({2: -1}) if array.ndim == 3 else array
        self.device = options.pop("device", None)
        wanted = options.pop("type", None)
        self.source = sample_type(array.dtype)
        self.type = self.source if wanted is None else sample_type(wanted)
        self.real = np.dtype(np.float64 if np.float64 in (self.source, self.type) else np.float32)
        self.rescales = self.source.kind == self.type.kind == "u" and self.source != self.type
        # What the last of several calls ends in, for finish() to go on from.
        self.last = self.real if self.rescales else self.type

    def check(self, pipeline: Pipeline) -> tuple[int, ...]:
        """Raises now what the workers would raise later."""
        return pipeline._output_shape(self.array.shape, self.source, self.type)

    def map(
        self,
        array: _Lazy,
        work: Callable[..., Array],
        dtype: Any,
        reach: _Pair = (0, 0),
        wraps: bool = False,
        *extra: Any,
    ) -> _Lazy:
        """Runs `work` on each chunk with `reach` (x, y) pixels around it, as on an image of its own."""
        depth = {0: reach[0]} if array.ndim == 1 else {0: reach[1], 1: reach[0]}
        array = array.rechunk({axis: -1 for axis, halo in depth.items() if halo > array.shape[axis] // 2})
        depth = {axis: depth.get(axis, 0) if array.numblocks[axis] > 1 else 0 for axis in range(array.ndim)}
        boundary = "periodic" if wraps else "none"
        work = partial(_on_chunk, partial(work, type=dtype, device=self.device), dtype)
        padded = da.overlap.overlap(array, depth, boundary) if any(depth.values()) else array
        done = da.map_blocks(work, padded, *extra, meta=np.empty((0,) * array.ndim, dtype))
        return da.overlap.trim_internal(done, depth, boundary) if any(depth.values()) else done

    def finish(self, array: _Lazy) -> _Lazy:
        if not self.rescales:
            return array
        gain = np.iinfo(self.type).max / np.iinfo(self.source).max
        return self.map(
            array, lambda chunk, **run: _operations.add(chunk, chunk, weights=(gain, 0), **run), self.type
        )


def _on_chunk(work: Callable[..., Array], dtype: Any, chunk: Array, *extra: Any) -> Array:
    return work(chunk, *extra) if chunk.size else chunk.astype(dtype)


def _windowed(
    name: str, array: _Lazy, argument: Any, size: _Pair, anchor: _Pair, options: dict[str, Any]
) -> _Lazy:
    job = _Job(array, options)
    shape = job.check(getattr(Pipeline(), name)(argument, **options))
    anchor = anchor if options.get("anchor") is None else options["anchor"]
    before = [side - 1 - at if options.get("flip") else at for side, at in zip(size, anchor, strict=True)]
    reach_x, reach_y = (max(at, side - 1 - at) for side, at in zip(size, anchor, strict=True))
    border = options.get("border", "clamp").strip().lower()
    # `valid` is the middle of what any other border gives.
    options["border"] = "clamp" if border == "valid" else border
    steps = options.get("steps", 1)

    def advance(source: _Lazy, count: int, dtype: Any) -> _Lazy:
        own = options | {"steps": count} if name == "stencil" else options
        work = partial(_with_argument, getattr(_operations, name), argument, **own)
        return job.map(source, work, dtype, (count * reach_x, count * reach_y), border == "wrap")

    # Chunks exchange their edges as often as keeps the overlap to a quarter of a chunk, or to 32 pixels.
    at_once = max(max(min(job.array.chunksize[:2]) // 4, 32) // max(reach_x, reach_y, 1), 1)
    if steps <= at_once:
        result = advance(job.array, steps, job.type)
    else:
        result = job.array
        for done in range(0, steps, at_once):
            result = advance(
                result, min(at_once, steps - done), job.real if done + at_once < steps else job.last
            )
        result = job.finish(result)
    corner = [
        steps * at if border == "valid" else 0 for at in (before[::-1] if len(shape) > 1 else before[:1])
    ]
    return result[tuple(slice(start, start + length) for start, length in zip(corner, shape, strict=False))]


def _with_argument(operation: Callable[..., Array], argument: Any, chunk: Array, **options: Any) -> Array:
    return operation(chunk, argument, **options)


def correlate(array: _Lazy, weights: Weights, **options: Any) -> _Lazy:
    kernel = kernel_of(weights)
    return _windowed("correlate", array, kernel, kernel.size(), kernel.anchor(), options)


def convolve(array: _Lazy, weights: Weights, *, flip: bool = False, **options: Any) -> _Lazy:
    return correlate(array, weights, flip=not flip, **options)


def stencil(array: _Lazy, weights: Weights, **options: Any) -> _Lazy:
    kernel = kernel_of(weights)
    return _windowed("stencil", array, kernel, kernel.size(), kernel.anchor(), options)


def _rank(name: str, array: _Lazy, size: Size, options: dict[str, Any]) -> _Lazy:
    width, height = window_of(size)
    return _windowed(name, array, (height, width), (width, height), (width // 2, height // 2), options)


def median(array: _Lazy, size: Size, **options: Any) -> _Lazy:
    return _rank("median", array, size, options)


def erode(array: _Lazy, size: Size, **options: Any) -> _Lazy:
    return _rank("erode", array, size, options)


def dilate(array: _Lazy, size: Size, **options: Any) -> _Lazy:
    return _rank("dilate", array, size, options)


def add(array: _Lazy, second: _Lazy, **options: Any) -> _Lazy:
    job, second = _Job(array, options), da.asarray(second)
    if second.shape != job.array.shape:
        raise _core.InvalidArgument(
            f"add needs two arrays of one shape, not {job.array.shape} and {second.shape}"
        )
    return job.map(
        job.array,
        partial(_operations.add, **options),
        job.type,
        (0, 0),
        False,
        second.rechunk(job.array.chunks),
    )


def matmul(array: _Lazy, right: _Lazy, **options: Any) -> _Lazy:
    """Each element is one sum in a fixed order, so a task takes whole rows and whole columns."""
    job, right = _Job(array, options), da.asarray(right)
    if job.array.ndim != 2 or right.ndim != 2 or job.array.shape[1] != right.shape[0]:
        raise _core.InvalidArgument(f"matmul needs M x K and K x N, not {job.array.shape} and {right.shape}")
    work = partial(_operations.matmul, type=job.type, device=job.device, **options)
    left, right = job.array.rechunk({1: -1}), right.rechunk({0: -1})
    return da.blockwise(
        work, "mn", left, "mk", right, "kn", concatenate=True, meta=np.empty((0, 0), job.type)
    )


def _srad_part(
    kind: int,
    iteration: int,
    settings: Any,
    source_bytes: int,
    chunk: Array,
    ranges: Any,
    speckle: Any = (),
    **run: Any,
) -> Array:
    pipeline = Pipeline()
    pipeline._core.srad_part(_core.SradOptions(*settings), kind, source_bytes, ranges, iteration, speckle)
    result: Array = pipeline.run(chunk, **run)
    return result


def _ranges(low: Array, high: Array) -> list[tuple[float, float]]:
    return list(zip(map(float, np.atleast_1d(low)), map(float, np.atleast_1d(high)), strict=True))


def _moments(chunk: Array) -> list[list[int]] | None:
    return _core.count_moments(readable_rows(chunk)) if chunk.size else None


def _speckle(parts: list[list[list[int]] | None], pixels: int, real_bytes: int) -> list[float]:
    """The sums are integers, so that their order cannot matter."""
    speckle = []
    for channel in zip(*filter(None, parts), strict=True):
        total, high, low = map(sum, zip(*channel, strict=True))
        speckle.append(_core.speckle_of((total, high + (low >> 64), low % 2**64), pixels, real_bytes))
    return speckle


def srad(array: _Lazy, iterations: int, **options: Any) -> _Lazy:
    """Unless q0 is given, every chunk waits for all others in each iteration."""
    job = _Job(array, options)
    job.check(Pipeline().srad(iterations, **options))
    if iterations == 0:
        return job.map(job.array, partial(_with_argument, _operations.srad, 0), job.type)
    q0, roi = options.get("q0"), options.get("roi")
    settings = (options.get("lambda_", 0.5), None, q0, options.get("decay", 0), options.get("domain", "auto"))
    height, width = sizes_of(job.array.shape, job.source)[:2]
    x, y, width, height = (0, 0, width, height) if roi is None else roi
    region = (slice(y, y + height), slice(x, x + width))[-min(job.array.ndim, 2) :]
    pixels = tuple(range(min(job.array.ndim, 2)))
    ranges = dask.delayed(_ranges)(job.array.min(pixels), job.array.max(pixels))

    def part(kind: int, iteration: int = 0) -> Callable[..., Array]:
        return partial(_srad_part, kind, iteration, settings, job.source.itemsize)

    j = job.map(job.array, part(0), job.real, (0, 0), False, ranges)
    for iteration in range(iterations):
        chunks = j[region].to_delayed(optimize_graph=False).ravel() if q0 is None else []
        speckle = dask.delayed(_speckle)(
            [dask.delayed(_moments)(chunk) for chunk in chunks], width * height, job.real.itemsize
        )
        j = job.map(j, part(1, iteration), job.real, (2, 2), False, ranges, speckle)
    return job.finish(job.map(j, part(2), job.last, (0, 0), False, ranges))
