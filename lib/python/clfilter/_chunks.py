"""Runs steps on the chunks of a Dask array.

The library's plan says what each pass needs for a chunk, and how the measurements of chunks merge.
This file only turns that into tasks.
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import Delayed, delayed
from dask.highlevelgraph import HighLevelGraph

from . import _core, _settings
from ._arguments import DTYPES, Array
from ._context import context_of
from ._core import Layout
from ._layout import native

_Lazy = Any
_Key = tuple[Any, ...]
_Interval = tuple[int, int]  # begin and size
_Box = Sequence[_Interval]  # along T, Z, Y and X


@dataclass(frozen=True)
class Job:
    """All that a worker needs to make the same plan. A second image stands in `steps` as its Layout."""

    steps: list[tuple[str, dict[str, object]]]
    layout: Layout
    type: int
    overlap: int
    device: str | None

    def pipeline(self) -> _core.Pipeline:
        def placeholder(value: object) -> object:
            return _core.Operand.placeholder(value) if isinstance(value, Layout) else value

        return _settings.core_of(self.steps, None, placeholder)[0]

    def passes(self) -> list[_core.Pass]:
        return self.pipeline().passes(self.layout, self.type, self.overlap)

    def measure(self, index: int, box: _Box, inputs: list[Any], earlier: bytes) -> bytes:
        parts = [_readable(_joined(pieces, 0)) for pieces in inputs]
        return self.passes()[index].measure(context_of(self.device)._core, parts, box, earlier)

    def conclude(self, index: int, parts: list[bytes], earlier: bytes) -> bytes:
        this = self.passes()[index]
        while len(parts) > 1:
            parts = [functools.reduce(this.merge, parts[k : k + 2]) for k in range(0, len(parts), 2)]
        return this.conclude(parts[0], earlier)

    def table_of(self, index: int, measurement: bytes) -> object:
        _, columns = self.passes()[index].table_of(measurement) or (None, None)
        return columns

    def compute(
        self,
        index: int,
        box: _Box,
        keys: list[int],
        measurements: list[bytes],
        inputs: list[Any],
    ) -> Array:
        """Each input comes in pieces, as lists that nest for T, Z, Y and X."""
        this = self.passes()[index]
        whole = this.output_layout()
        out = np.empty((*(size for _, size in box), whole.shape[4]), DTYPES[whole.type])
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
    return np.ascontiguousarray(native(chunk))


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


def _output_chunks(this: _core.Pass, axis: int, inputs: list[Sequence[int]]) -> tuple[int, ...]:
    """Along one axis: those of an input of that length, or else ones that need about a chunk of the first."""
    length = this.output_layout().shape[axis]
    chunks = next((each for each in inputs if sum(each) == length), None)
    if chunks is None:
        size = min(max(inputs[0]), length)

        def needed(count: int) -> int:
            return this.needs([((length - count) // 2, count) if k == axis else (0, 1) for k in range(4)])[0][
                axis
            ][1]

        # A smaller image takes several of the input's pixels for each of its own.
        step = max((needed(size) - needed(1)) // size, 1)
        each = math.ceil(size / step)
        chunks = [each] * math.ceil(length / each)
    return tuple(min(size, length - begin) for begin, size in _intervals(chunks) if size and begin < length)


def _add_pass(
    job: Job, index: int, this: _core.Pass, inputs: list[_Lazy], measured: dict[int, _Key], name: str
) -> _Lazy:
    """The pass's output. `measured` has the tasks that give measurements, and gets that of this pass."""
    tasks: dict[_Key, Any] = {}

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

    def cut_each(boxes: Sequence[_Box]) -> list[Any]:
        return [cut(number, box) for number, box in enumerate(boxes)]

    if (key := this.measures()) is not None:
        earlier: Any = b""
        for trip in range(this.measuring_rounds()):
            parts = []
            for place, box in _boxes(inputs[0].chunks):
                parts.append((f"{name}-measure", trip, *place))
                measure = functools.partial(job.measure, index, box)
                tasks[parts[-1]] = (measure, cut_each(this.needs_to_measure(box)), earlier)
            measured[key] = (f"{name}-conclude", trip)
            tasks[measured[key]] = (functools.partial(job.conclude, index), parts, earlier)
            earlier = measured[key]

    whole = this.output_layout()
    chunks = [
        (length,)
        if axis > 0 and this.needs_whole_frames()
        else _output_chunks(this, axis, [each.chunks[axis] for each in inputs])
        for axis, length in enumerate(whole.shape[:4])
    ]
    for place, box in _boxes(chunks):
        tasks[(name, *place, 0)] = (
            functools.partial(job.compute, index, box, list(measured)),
            list(measured.values()),
            cut_each(this.needs(box)),
        )
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=inputs)
    return da.Array(graph, name, (*chunks, whole.shape[4:]), meta=np.empty((0,) * 5, DTYPES[whole.type]))


def add_passes(job: Job, inputs: list[_Lazy], tables: dict[str, Any] | None) -> _Lazy:
    """The job's result. The inputs have all channels in each chunk. `tables` gets each as a Delayed."""
    passes = job.passes()
    token = tokenize(job, *inputs)
    images = dict(enumerate(inputs))
    measured: dict[int, _Key] = {}
    for index, this in enumerate(passes):
        read = [images[number] for number in this.inputs()]
        result = images[this.output()] = _add_pass(
            job, index, this, read, measured, f"clfilter{index}-{token}"
        )
        key = this.measures()
        if key is not None and (table := this.table_of(b"")):
            # No later pass needs it.
            measurement = Delayed(measured.pop(key), result.dask, layer=result.name)
            if tables is not None:
                tables[table[0]] = delayed(job.table_of, pure=True)(index, measurement)
    return images[passes[-1].output()]
