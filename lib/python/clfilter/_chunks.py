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

from . import _core, _settings
from ._arguments import DTYPES, Array
from ._context import context_of
from ._layout import Sizes, layout_of

_Lazy = Any
_Key = tuple[Any, ...]
_Interval = tuple[int, int]  # begin and size
_Box = Sequence[_Interval]  # along T, Z, Y and X


@dataclass(frozen=True)
class Job:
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
            with_images = _settings.map_values(
                settings,
                lambda value: _core.Operand.placeholder(value) if isinstance(value, tuple) else value,
            )
            pipeline.apply(operation, _settings.settled(with_images, None))
        return pipeline.passes(self.sizes, self.alpha, self.type, self.overlap)

    def measure(self, index: int, box: _Box, chunk: Array) -> list[int]:
        return self.passes()[index].measure(context_of(self.device)._core, _readable(_unmasked(chunk)), box)

    def merge(self, index: int, parts: list[list[int]]) -> list[int]:
        return functools.reduce(self.passes()[index].merge, parts)

    def compute(
        self,
        index: int,
        box: _Box,
        keys: list[int],
        measurements: list[list[int]],
        inputs: list[Any],
    ) -> Array:
        """Each input comes in pieces, as lists that nest for T, Z, Y and X."""
        this = self.passes()[index]
        channels, type = this.output_sizes()[4:6]
        out = np.empty((*(size for _, size in box), channels), DTYPES[type])
        parts = [_readable(_joined(pieces, 0)) for pieces in inputs]
        this.run(context_of(self.device)._core, parts, box, dict(zip(keys, measurements, strict=True)), out)
        return out


def _unmasked(chunk: Array) -> Array:
    """Masks have been taken off by now, if the array has declared them."""
    if np.ma.is_masked(chunk):
        raise _core.InvalidArgument(
            "a chunk is a masked array, but its Dask array does not say so; "
            "give meta=numpy.ma.masked_array([]) where it is made, as to from_delayed() or map_blocks()"
        )
    return chunk


def _readable(chunk: Array) -> Array:
    return layout_of(chunk.shape, "TZYXC").readable(chunk)


def _joined(pieces: Any, axis: int) -> Any:
    if not isinstance(pieces, list):
        return _unmasked(pieces)
    parts = [_joined(part, axis + 1) for part in pieces]
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis)


def _intervals(chunks: Sequence[int]) -> list[_Interval]:
    return list(zip(itertools.accumulate(chunks, initial=0), chunks, strict=False))


def _boxes(chunks: Sequence[Sequence[int]]) -> Iterator[tuple[tuple[int, ...], _Box]]:
    """Each chunk that has pixels, by its place among the chunks."""
    for chunk in itertools.product(*(enumerate(_intervals(along)) for along in chunks[:4])):
        place, box = zip(*chunk, strict=True)
        if all(size for _, size in box):
            yield place, box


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


def _add_pass(
    job: Job, index: int, this: _core.Pass, inputs: list[_Lazy], measured: dict[int, _Key], name: str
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

    def cut(number: int, box: _Box, chosen: tuple[tuple[int, slice], ...] = ()) -> Any:
        """Pieces are tasks of their own, so that only they travel between workers."""
        source, axis = inputs[number], len(chosen)
        if axis < len(box):
            return [cut(number, box, (*chosen, piece)) for piece in _pieces(box[axis], source.chunks[axis])]
        place, slices = zip(*chosen, strict=True)
        piece = (
            f"{name}-piece",
            number,
            *place,
            *(end for part in slices for end in (part.start, part.stop)),
        )
        tasks[piece] = (operator.getitem, (source.name, *place, 0), slices)
        return piece

    sizes = this.output_sizes()
    channels, type = sizes[4:6]
    chunks = [
        _output_chunks(length, [each.chunks[axis] for each in inputs])
        for axis, length in enumerate(sizes[:4])
    ]
    for place, box in _boxes(chunks):
        parts = [cut(number, needed) for number, needed in enumerate(this.needs(box))]
        tasks[(name, *place, 0)] = (
            functools.partial(job.compute, index, box, list(measured)),
            list(measured.values()),
            parts,
        )
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=inputs)
    return da.Array(graph, name, (*chunks, (channels,)), meta=np.empty((0,) * 5, DTYPES[type]))


def add_passes(job: Job, inputs: list[_Lazy]) -> tuple[_Lazy, Sizes]:
    """The job's result, and its sizes. The inputs have all channels in each chunk."""
    passes = job.passes()
    token = tokenize(job, *inputs)
    images = dict(enumerate(inputs))
    measured: dict[int, _Key] = {}
    for index, this in enumerate(passes):
        read = [images[number] for number in this.inputs()]
        images[this.output()] = _add_pass(job, index, this, read, measured, f"clfilter{index}-{token}")
    return images[passes[-1].output()], passes[-1].output_sizes()
