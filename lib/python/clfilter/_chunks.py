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
from ._arguments import DTYPES, Array, sample_type
from ._context import DeviceArray, context_of
from ._layout import Layout, Sizes, layout_of
from ._steps import Steps

_Lazy = Any
_Key = tuple[Any, ...]
_Interval = tuple[int, int]  # begin and size
_Box = Sequence[_Interval]  # along T, Z, Y and X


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
        return self.passes()[index].measure(context_of(self.device)._core, _readable(chunk), box)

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


def _readable(chunk: Array) -> Array:
    return layout_of(chunk.shape, "TZYXC").readable(chunk)


def _joined(pieces: Any, axis: int) -> Any:
    if not isinstance(pieces, list):
        return pieces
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


def _as_lazy(array: Any) -> _Lazy:
    lazy = da.asarray(array.download() if isinstance(array, DeviceArray) else array)
    if np.isnan(lazy.size):
        raise _core.InvalidArgument(
            "the sizes of the array's chunks are unknown; call its compute_chunk_sizes() first"
        )
    return lazy


def _as_image(array: _Lazy, layout: Layout) -> _Lazy:
    """With all channels in each chunk."""
    return layout.as_image(array).rechunk({4: -1})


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


@dataclass(frozen=True)
class _Second:
    """Stands for a second image in a step's settings."""

    index: int


class ChunkedPipeline(Steps):
    """Steps whose second images may be Dask arrays."""

    def __init__(self) -> None:
        super().__init__()
        self._seconds: list[_Lazy] = []

    def _add(self, operation: str, *given: tuple[str, _settings.Converter, Any]) -> None:
        settings: dict[str, object] = {}
        for name, convert, value in sorted(given, key=lambda setting: setting[0]):
            if convert is _settings.image:
                settings[name] = _Second(len(self._seconds))
                self._seconds.append(_as_lazy(value))
            elif value is not None:
                settings[name] = convert(name, value)
        self._steps.append((operation, settings))
        self._alpha |= "alpha" in settings

    def _steps_for(self, layouts: list[Layout]) -> list[tuple[str, dict[str, object]]]:
        """`layouts` are those of the image and of the second images."""

        def as_sizes(value: object) -> object:
            return (
                layouts[1 + value.index].sizes(self._seconds[value.index].dtype)
                if isinstance(value, _Second)
                else value
            )

        return [
            (
                operation,
                {name: as_sizes(value) for name, value in _settings.settled(settings, layouts[0]).items()},
            )
            for operation, settings in self._steps
        ]

    def run(self, array: _Lazy, axes: str | None, type: DTypeLike | None, device: str | None) -> _Lazy:
        array = _as_lazy(array)
        layout = layout_of(array.shape, axes, self._alpha)
        layouts = [layout, *(_settings.second_layout(second.shape, layout) for second in self._seconds)]
        images = dict(enumerate(map(_as_image, [array, *self._seconds], layouts)))
        wanted = DTYPES.index(sample_type(array.dtype if type is None else type))
        # Chunks exchange their edges as often as keeps the overlap to half a chunk, or to a few pixels.
        cut_sides = [max(along) for along in images[0].chunks[1:4] if len(along) > 1]
        overlap = max(min(cut_sides, default=2**30) // 2, 8 if "Z" in layout.letters else 64)
        job = _Job(self._steps_for(layouts), layout.sizes(array.dtype), self._alpha, wanted, overlap, device)
        passes = job.passes()

        token = tokenize(job, *images.values())
        measured: dict[int, _Key] = {}
        for index, this in enumerate(passes):
            inputs = [images[number] for number in this.inputs()]
            result = images[this.output()] = _add_pass(
                job, index, this, inputs, measured, f"clfilter{index}-{token}"
            )
        return layout.resized(passes[-1].output_sizes()).as_array(result)
