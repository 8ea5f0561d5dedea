"""A call that PyTorch can go back through."""

import contextlib
import dataclasses
from typing import Any

import torch

from .. import _core
from .._call import Call
from .._settings import SecondArray
from .._step_list import StepList
from .tensor_steps import TensorSteps

_MOST_KEPT = 16


def require_first_derivative() -> None:
    """For a backward pass, which records its own gradient only if it was asked to."""
    if torch.is_grad_enabled():
        raise _core.InvalidArgument("clfilter's steps have no second derivative; leave create_graph=True out")


class _Steps(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, steps: TensorSteps, *tensors: torch.Tensor) -> torch.Tensor:
        planned = steps.plan(tensors)
        for which, is_wanted in enumerate(context.needs_input_grad[1:]):
            if is_wanted:
                steps.work_backward(planned, which)
        context.steps, context.planned = steps, planned
        context.save_for_backward(*tensors)
        return steps.forward(planned, tensors)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        require_first_derivative()
        tensors = context.saved_tensors
        return None, *(
            context.steps.backward(context.planned, tensors, gradient, which) if is_wanted else None
            for which, is_wanted in enumerate(context.needs_input_grad[1:])
        )


def _as_it_is_now(value: object) -> object:
    """PyTorch cannot tell if a NumPy array changes before the backward pass, so that gets a copy."""
    return dataclasses.replace(value, array=value.array.copy()) if isinstance(value, SecondArray) else value


def run_with_gradient(steps: StepList, image: torch.Tensor, call: Call) -> torch.Tensor:
    if not call.only_gives_a_result:
        raise _core.InvalidArgument(
            "with a tensor that requires a gradient, a call gives no table and takes no output or progress; "
            "detach() the tensor"
        )
    if steps._borrows_arrays:
        return _Steps.apply(TensorSteps(steps._mapped(_as_it_is_now), call), image, *steps._tensors)
    known, found = steps._on_tensors, None
    with contextlib.suppress(TypeError):  # An option cannot be hashed.
        found = known.get(call)
    if found is None:
        found = TensorSteps(steps, call)
        if len(known) < _MOST_KEPT:
            with contextlib.suppress(TypeError):
                known[call] = found
    return _Steps.apply(found, image, *steps._tensors)
