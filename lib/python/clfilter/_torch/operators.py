"""The custom operators clfilter::run and clfilter::run_backward, which stand for a call in a compiled graph.

An operator's arguments are tensors and plain values, so its steps go by a name that register() gives.
"""

import contextlib
import hashlib
import pickle
from collections.abc import Sequence
from typing import Any

import torch

from .. import _core
from .._arguments import DTYPES
from .._tensors import new_like, torch_dtype_of
from .gradients import require_first_derivative
from .tensor_steps import TensorSteps

_BY_NAME: dict[str, TensorSteps] = {}


def register(steps: TensorSteps) -> str:
    """The name follows from the steps, because PyTorch keeps compiled graphs on disk and knows them by it."""
    digest = hashlib.sha256(pickle.dumps((steps.steps, steps.call))).hexdigest()[:32]
    name = "-".join([*(operation for operation, _ in steps.steps[:4]), digest])
    _BY_NAME[name] = steps
    return name


def _steps_named(name: str) -> TensorSteps:
    if name not in _BY_NAME:
        raise _core.InvalidArgument(
            f"the steps {name} are those of another process; compile the model in this one"
        )
    return _BY_NAME[name]


def _run(tensors: Sequence[torch.Tensor], name: str) -> torch.Tensor:
    steps = _steps_named(name)
    return steps.forward(steps.plan(tensors), tensors)


def _run_backward(
    tensors: Sequence[torch.Tensor], gradient: torch.Tensor, name: str, which: int
) -> torch.Tensor:
    steps = _steps_named(name)
    return steps.backward(steps.plan(tensors), tensors, gradient, which)


def _examples_of(tensors: Sequence[torch.Tensor]) -> list[list[int]]:
    """The shapes that the graph is being compiled for. Unlike int(), this does not tie the graph to them."""
    return [
        [size if isinstance(size, int) else size.node.hint for size in tensor.shape] for tensor in tensors
    ]


def _result_without_running(tensors: Sequence[torch.Tensor], name: str) -> torch.Tensor:
    """A size that follows the image's stays symbolic, so that another image needs no new graph."""
    steps, image, examples = _steps_named(name), tensors[0], _examples_of(tensors)
    forward = steps.plan(tensors, examples).forward
    axes, result = forward.layouts[0].axes, forward.result
    dtype = torch_dtype_of(DTYPES[result.type])
    if list(result.shape) == examples[0]:
        larger = [
            size if letter == "C" else 2 * size + 1 for letter, size in zip(axes, examples[0], strict=True)
        ]
        with contextlib.suppress(_core.InvalidArgument):
            others = [larger if shape == examples[0] else shape for shape in examples]
            if list(steps.plan(tensors, others).forward.result.shape) == larger:
                return new_like(image, image.shape, dtype)
    sizes = {
        letter: size if letter == "T" else int(size) for letter, size in zip(axes, image.shape, strict=True)
    }
    for second in tensors[1:]:
        if second.ndim != image.ndim:
            list(map(int, second.shape))  # The size of weights may decide that of the result.
    shape = [
        sizes["T"] if letter == "T" else size for letter, size in zip(result.axes, result.shape, strict=True)
    ]
    return new_like(image, shape, dtype)


def _gradient_without_running(
    tensors: Sequence[torch.Tensor], gradient: torch.Tensor, name: str, which: int
) -> torch.Tensor:
    return new_like(tensors[which], tensors[which].shape, tensors[which].dtype)


def _prepare_backward(ctx: Any, inputs: tuple[Sequence[torch.Tensor], str], output: torch.Tensor) -> None:
    tensors, ctx.steps_name = inputs
    steps = _steps_named(ctx.steps_name)
    ctx.wanted = [tensor.requires_grad for tensor in tensors]
    for which, is_wanted in enumerate(ctx.wanted):
        if is_wanted:
            steps.work_backward(steps.plan(tensors, _examples_of(tensors)), which)
    ctx.save_for_backward(*tensors)


def _go_back(ctx: Any, gradient: torch.Tensor) -> tuple[list[torch.Tensor | None], None]:
    require_first_derivative()
    tensors = list(ctx.saved_tensors)
    return [
        run_backward(tensors, gradient, ctx.steps_name, which) if is_wanted else None
        for which, is_wanted in enumerate(ctx.wanted)
    ], None


run = torch.library.custom_op("clfilter::run", _run, mutates_args=())
run.register_fake(_result_without_running)
run.register_autograd(_go_back, setup_context=_prepare_backward)
run_backward = torch.library.custom_op("clfilter::run_backward", _run_backward, mutates_args=())
run_backward.register_fake(_gradient_without_running)
