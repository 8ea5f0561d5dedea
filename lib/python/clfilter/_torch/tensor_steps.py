"""Steps as a function of tensors: the first is the image, and the others are second images and weights."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch

from .. import _core
from .._arguments import DTYPES, sample_type
from .._call import Call
from .._context import context_of
from .._core import Layout
from .._cuda import PYTORCH, enqueue_in, require_device
from .._layout import native, second_layout
from .._settings import SecondArray, SecondFile, SecondOnDevice, SecondTensor, core_of, map_values
from .._step_list import StepList
from .._tensors import axes_of_tensor, dtype_of, new_like, shared_array, torch_dtype_of

_MOST_KEPT = 16


class _Place(NamedTuple):
    """Stands in the steps for a tensor, so that they keep none alive."""

    axes: str | None


class _Sizes(NamedTuple):
    """As much of an array as its layout needs."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]


@dataclass
class Work:
    """A pipeline of the library's, whose placeholders are the tensors after the first."""

    core: _core.Pipeline
    layouts: list[Layout]
    result: Layout
    on_cuda: dict[Hashable, _core.PreparedRun] = field(default_factory=dict)  # By the tensors' strides.


@dataclass
class Planned:
    forward: Work
    numbers: list[int]  # The library's for each tensor, among all the steps' images.
    borrowed: object
    backward: dict[int, Work] = field(default_factory=dict)


class TensorSteps:
    def __init__(self, steps: StepList, call: Call) -> None:
        def set_aside(value: object) -> object:
            if isinstance(value, SecondOnDevice):
                raise TypeError(
                    "with gradients or torch.compile(), a second image on a device must be a tensor"
                )
            return _Place(value.axes) if isinstance(value, SecondTensor) else value

        if (marking := call.missing.settings()) or steps._awaits_mask:
            steps = steps._with_missing(marking or {})
        self.steps = [(operation, map_values(settings, set_aside)) for operation, settings in steps._steps]
        self.call = call
        self._channel_use = steps._channel_use
        self._planned: dict[Hashable, Planned] = {}

    def plan(self, tensors: Sequence[torch.Tensor], shapes: Sequence[Sequence[int]] | None = None) -> Planned:
        """`shapes` replace the tensors' own."""
        shapes = shapes or [tensor.shape for tensor in tensors]
        axes = axes_of_tensor(tensors[0], self.call.axes)
        key: tuple[Any, ...] = (type(axes), axes, *map(tuple, shapes), *(tensor.dtype for tensor in tensors))
        if (planned := self._planned.get(key)) is None:
            if len(self._planned) >= _MOST_KEPT:
                self._planned.clear()
            sizes = [
                _Sizes(tuple(shape), dtype_of(each.dtype))
                for shape, each in zip(shapes, tensors, strict=True)
            ]
            planned = self._planned[key] = self._new_plan(sizes, axes)
        return planned

    def _new_plan(self, sizes: list[_Sizes], axes: str | None) -> Planned:
        layouts, numbers, count = [self._channel_use.layout_of(sizes[0], axes)], [0], 0

        def placeholder(value: object) -> object:
            nonlocal count
            count += isinstance(value, _Place | SecondArray | SecondFile)
            if not isinstance(value, _Place):
                return value
            numbers.append(count)
            layouts.append(second_layout(sizes[len(layouts)], layouts[0], value.axes))
            return _core.Operand.placeholder(layouts[-1])

        core, borrowed = core_of(self.steps, layouts[0], placeholder)
        wanted = self.call.type
        result_type = (
            core.output_type(layouts[0].type) if wanted is None else DTYPES.index(sample_type(wanted))
        )
        return Planned(Work(core, layouts, core.output_layout(layouts[0], result_type)), numbers, borrowed)

    @staticmethod
    def work_backward(planned: Planned, which: int) -> Work:
        """It raises for steps that have no gradient. The result's gradient is its second tensor."""
        if which not in planned.backward:
            forward = planned.forward
            first, own = forward.layouts[0], forward.layouts[which]
            core = forward.core.backward(_core.Operand.placeholder(forward.result), planned.numbers[which])
            core.plan(first, own.type)
            if not torch_dtype_of(DTYPES[forward.result.type]).is_floating_point:
                raise _core.InvalidArgument(
                    f"a result of {DTYPES[forward.result.type]} has no gradient; "
                    "give type=torch.float32, or detach the tensor"
                )
            planned.backward[which] = Work(core, [first, forward.result, *forward.layouts[1:]], own)
        return planned.backward[which]

    def forward(self, planned: Planned, tensors: Sequence[torch.Tensor]) -> torch.Tensor:
        result = planned.forward.result
        return self._run(
            planned.forward, tensors, new_like(tensors[0], result.shape, torch_dtype_of(DTYPES[result.type]))
        )

    def backward(
        self, planned: Planned, tensors: Sequence[torch.Tensor], gradient: torch.Tensor, which: int
    ) -> torch.Tensor:
        own = tensors[which]
        work = self.work_backward(planned, which)
        return self._run(work, [tensors[0], gradient, *tensors[1:]], new_like(own, own.shape, own.dtype))

    def _run(self, work: Work, given: Sequence[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
        image, *seconds = tensors = [tensor.resolve_neg() for tensor in given]
        for second in seconds:
            if second.device != image.device:
                raise _core.InvalidArgument(
                    f"the image is on {image.device}, and another tensor on {second.device}"
                )
        if not image.is_cuda:
            arrays = [native(shared_array(tensor.detach())) for tensor in (*tensors, output)]
            core = work.core.with_images(list(map(_core.Operand, arrays[1:-1], work.layouts[1:])))
            context = context_of(self.call.device)._core
            core.run_host(context, arrays[0], work.layouts[0], arrays[-1], work.result, None, None, True)
            return output
        device = image.device.index
        require_device(self.call.device, device)
        key = tuple(tensor.stride() for tensor in tensors)
        if (run := work.on_cuda.get(key)) is None:
            run = _core.PreparedRun(
                work.core, work.layouts[0], _strides(image), work.result, _strides(output)
            )
            for layout, second in zip(work.layouts[1:], seconds, strict=True):
                run.add_second(layout, _strides(second))
            work.on_cuda[key] = run
        addresses = image.data_ptr(), output.data_ptr(), [second.data_ptr() for second in seconds]
        enqueue_in(device, PYTORCH.current_stream(device), run.enqueue_with, *addresses)
        return output


def _strides(tensor: torch.Tensor) -> list[int]:
    return [step * tensor.element_size() for step in tensor.stride()]
