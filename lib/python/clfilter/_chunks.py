"""Runs steps on the chunks of a Dask array.

The library's plan says what each pass needs for a chunk, and how the measurements of chunks merge.
This file only turns that into tasks.
"""

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import DTypeLike

from . import _core, _settings
from ._arguments import DTYPES, Array, Sizes, readable_rows, sample_type, sizes_of
from ._context import DeviceArray, context_of
from ._steps import Steps

_Lazy = Any
_Key = tuple[Any, ...]
_Interval = tuple[int, int]  # begin and size
_Box = Sequence[_Interval]  # along Y and X


@dataclass(frozen=True)
class _Job:
    """All that a worker needs to make the same plan. A second image stands in `steps` as its Sizes."""

    steps: list[tuple[str, dict[str, object]]]
    sizes: Sizes
    alpha: bool
    type: int
    overlap: int
    device: str | None

    def passes(self) -> list[_core.Pass]:
        pipeline = _core.Pipeline()
        for operation, settings in self.steps:
            images = {
                name: _core.Operand.placeholder(value)
                for name, value in settings.items()
                if isinstance(value, tuple)
            }
            pipeline.apply(operation, settings | images)
        return pipeline.passes(self.sizes, self.alpha, self.type, self.overlap)

    def measure(self, index: int, box: _Box, chunk: Array) -> list[int]:
        return self.passes()[index].measure(context_of(self.device)._core, readable_rows(chunk), box)

    def merge(self, index: int, parts: list[list[int]]) -> list[int]:
        return functools.reduce(self.passes()[index].merge, parts)

    def compute(
        self,
        index: int,
        box: _Box,
        keys: list[int],
        measurements: list[list[int]],
        inputs: list[list[list[Array]]],
    ) -> Array:
        """Each input comes as rows of pieces."""
        this = self.passes()[index]
        _, _, channels, type = this.output_sizes()
        out = np.empty((box[0][1], box[1][1], channels), DTYPES[type])
        parts = [readable_rows(_joined([_joined(row, 1) for row in rows], 0)) for rows in inputs]
        this.run(context_of(self.device)._core, parts, box, dict(zip(keys, measurements, strict=True)), out)
        return out


def _joined(pieces: list[Array], axis: int) -> Array:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis)


def _intervals(chunks: Sequence[int]) -> list[_Interval]:
    return list(zip(itertools.accumulate(chunks, initial=0), chunks, strict=False))


def _boxes(chunks: Sequence[Sequence[int]]) -> Iterator[tuple[tuple[int, int], _Box]]:
    """Each chunk that has pixels, by its place among the chunks."""
    for (row, y), (column, x) in itertools.product(*(enumerate(_intervals(along)) for along in chunks[:2])):
        if y[1] and x[1]:
            yield (row, column), (y, x)


def _pieces(interval: _Interval, chunks: Sequence[int]) -> list[tuple[int, slice]]:
    """The chunks along one axis, and the parts of them, that make up an interval. It may wrap around."""
    ends = np.cumsum(chunks)
    at, left = interval
    pieces = []
    while left > 0:
        at %= int(ends[-1])
        chunk = int(np.searchsorted(ends, at, side="right"))
        start, size = at - int(ends[chunk]) + chunks[chunk], min(left, int(ends[chunk]) - at)
        pieces.append((chunk, slice(start, start + size)))
        at, left = at + size, left - size
    return pieces


def _output_chunks(length: int, inputs: list[Sequence[int]]) -> tuple[int, ...]:
    """Along one axis: those of an input of that length, or else the first input's, cut off."""
    chunks = next((each for each in inputs if sum(each) == length), inputs[0])
    return tuple(min(size, length - begin) for begin, size in _intervals(chunks) if size and begin < length)


def _as_lazy(array: Any) -> _Lazy:
    lazy = da.asarray(array.download() if isinstance(array, DeviceArray) else array)
    if np.isnan(lazy.size):
        raise _core.InvalidArgument(
            "the sizes of the array's chunks are unknown; call its compute_chunk_sizes() first"
        )
    return lazy


def _as_rows(array: _Lazy) -> _Lazy:
    """As H x W x C, with all channels in each chunk."""
    return (
        array[None, :, None]
        if array.ndim == 1
        else array[..., None]
        if array.ndim == 2
        else array.rechunk({2: -1})
    )


def _add_pass(
    job: _Job, index: int, this: _core.Pass, inputs: list[_Lazy], measured: dict[int, _Key], name: str
) -> _Lazy:
    """The pass's output. `measured` has the tasks that give measurements, and gets that of this pass."""
    tasks: dict[_Key, Any] = {}
    if (key := this.measures()) is not None:
        for place, box in _boxes(inputs[0].chunks):
            tasks[(f"{name}-measure", *place)] = (
                functools.partial(job.measure, index, box),
                (inputs[0].name, *place, 0),
            )
        measured[key] = (f"{name}-merge", 0)
        tasks[measured[key]] = (functools.partial(job.merge, index), list(tasks))

    def cut(number: int, box: _Box) -> list[list[_Key]]:
        """Pieces are tasks of their own, so that only they travel between workers."""
        source = inputs[number]
        rows: list[list[_Key]] = []
        for row, ys in _pieces(box[0], source.chunks[0]):
            rows.append([])
            for column, xs in _pieces(box[1], source.chunks[1]):
                piece = (f"{name}-piece", number, row, ys.start, ys.stop, column, xs.start, xs.stop)
                tasks[piece] = (operator.getitem, (source.name, row, column, 0), (ys, xs))
                rows[-1].append(piece)
        return rows

    height, width, channels, type = this.output_sizes()
    chunks = [
        _output_chunks(length, [each.chunks[axis] for each in inputs])
        for axis, length in enumerate((height, width))
    ]
    for place, box in _boxes(chunks):
        parts = [cut(number, needed) for number, needed in enumerate(this.needs(box))]
        tasks[(name, *place, 0)] = (
            functools.partial(job.compute, index, box, list(measured)),
            list(measured.values()),
            parts,
        )
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=inputs)
    return da.Array(graph, name, (*chunks, (channels,)), meta=np.empty((0, 0, 0), DTYPES[type]))


class ChunkedPipeline(Steps):
    """Steps whose second images may be Dask arrays."""

    def __init__(self) -> None:
        super().__init__()
        self._seconds: list[_Lazy] = []

    def _add(self, operation: str, *given: tuple[str, _settings.Converter, Any]) -> None:
        settings: dict[str, object] = {}
        for name, convert, value in sorted(given, key=lambda setting: setting[0]):
            if convert is _settings.image:
                self._seconds.append(_as_lazy(value))
                settings[name] = sizes_of(self._seconds[-1].shape, self._seconds[-1].dtype)
            elif value is not None:
                settings[name] = convert(name, value)
        self._steps.append((operation, settings))
        self._alpha |= "alpha" in settings

    def run(self, array: _Lazy, type: DTypeLike | None, device: str | None) -> _Lazy:
        array = _as_lazy(array)
        wanted = DTYPES.index(sample_type(array.dtype if type is None else type))
        # Chunks exchange their edges as often as keeps the overlap to half a chunk, or to 64 pixels.
        overlap = max(min(array.chunksize[:2]) // 2, 64)
        job = _Job(self._steps, sizes_of(array.shape, array.dtype), self._alpha, wanted, overlap, device)
        passes = job.passes()

        images = dict(enumerate(map(_as_rows, [array, *self._seconds])))
        token = tokenize(job, *images.values())
        measured: dict[int, _Key] = {}
        for index, this in enumerate(passes):
            inputs = [images[number] for number in this.inputs()]
            result = images[this.output()] = _add_pass(
                job, index, this, inputs, measured, f"clfilter{index}-{token}"
            )
        return result[0, :, 0] if array.ndim == 1 else result[..., 0] if array.ndim == 2 else result
