"""What torch.compile() reads in place of a call, whose work in the library it cannot follow.

The call's tensors go to an operator. All else is constant for the graph, and becomes the name of its steps.
"""

import os
from typing import Any

import numpy as np
import torch
from torch.fx.experimental.symbolic_shapes import guard_scalar

from .. import _settings
from .._call import Call
from .._missing import Missing
from .._step_list import KNOWN_PIPELINES, SUMS, StepList, takes_tensor_weights
from . import operators
from .tensor_steps import TensorSteps

_IMAGES = ("image", "images", "image_or_number")
# Among the constants, this and a number of axes stand for a tensor.
_TENSOR = "clfilter's tensor"


class _NotConstant(Exception):
    pass


def _constant(value: Any) -> Any:
    """PyTorch makes a variable of a number that has changed between calls. This asks for a graph for each."""
    if isinstance(value, list | tuple):
        return tuple([_constant(each) for each in value])
    if isinstance(value, dict):
        return {name: _constant(each) for name, each in value.items()}
    if isinstance(value, torch.Tensor | np.ndarray):
        raise _NotConstant
    if isinstance(value, int | float) and not isinstance(value, bool):
        return guard_scalar(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _set_aside(value: Any, image: torch.Tensor, tensors: list[torch.Tensor]) -> Any:
    """For an argument that may be an image, or several."""
    if isinstance(value, torch.Tensor | np.ndarray) and value.ndim == 0:
        raise _NotConstant  # It is a number, whose value is not known yet.
    if isinstance(value, np.ndarray):
        value = torch.as_tensor(value).to(image.device)
        # NumPy's default type would make all arithmetic that of doubles.
        value = value.float() if value.dtype == torch.float64 and image.dtype != torch.float64 else value
    if isinstance(value, torch.Tensor):
        tensors.append(value)
        return _TENSOR, value.ndim
    if isinstance(value, list | tuple):
        return tuple([_set_aside(each, image, tensors) for each in value])
    return _constant(value)


def _with_stand_ins(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    if value[:1] == (_TENSOR,):
        return torch.nn.Parameter(torch.empty((1,) * value[1]), requires_grad=False)
    return tuple(map(_with_stand_ins, value))


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _name_for(pipeline: str | None, calls: tuple[Any, ...], options: tuple[Any, ...]) -> str:
    """For a pipeline that exists, or else for the calls that would make one."""
    steps = KNOWN_PIPELINES[pipeline.partition(" ")[0]] if pipeline else StepList()
    for operation, given in calls:
        steps._add(
            operation,
            *((name, getattr(_settings, kind), _with_stand_ins(value)) for name, kind, value in given),
        )
    axes, wanted_type, device, missing = options
    return operators.register(
        TensorSteps(steps, Call(axes, None, wanted_type, device, None, Missing(*missing)))
    )


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _run_outside_the_graph(steps: Any, image: Any, call: Call) -> Any:
    """PyTorch shows this function's name when a whole graph was asked for."""
    return steps._run_call(image, call)


def _as_weights(given: dict[str, tuple[str, Any]]) -> Any:
    """Weights in an array go to the operator as a tensor of floats, if the other settings allow that."""
    values = {name: value for name, (_, value) in given.items()}
    weights = values["weights"]
    if not isinstance(weights, torch.Tensor | np.ndarray):
        return weights
    if not takes_tensor_weights(values) and not isinstance(weights, torch.nn.Parameter):
        raise _NotConstant
    return weights if torch.as_tensor(weights).is_floating_point() else weights * 1.0


def _traced_calls(steps: StepList, image: torch.Tensor, tensors: list[torch.Tensor]) -> tuple[Any, ...]:
    calls = []
    for operation, given in steps._postponed or []:
        settings = []
        # In the order in which the library numbers a step's images.
        for name in sorted(given):
            kind, value = given[name]
            if name == "weights" and operation in SUMS:
                value = _set_aside(_as_weights(given), image, tensors)
            else:
                value = _set_aside(value, image, tensors) if kind in _IMAGES else _constant(value)
            settings.append((name, kind, value))
        calls.append((operation, tuple(settings)))
    return tuple(calls)


def trace_run(steps: StepList, image: Any, call: Call) -> Any:
    is_plain = call.output is None and call.progress is None and call.tables is None
    if not isinstance(image, torch.Tensor) or not is_plain or not isinstance(call.device, str | None):
        return _run_outside_the_graph(steps, image, call)
    tensors = [image]
    try:
        calls = _traced_calls(steps, image, tensors)
    except _NotConstant:
        return _run_outside_the_graph(steps, image, call)
    options = call.axes, call.type, call.device, _constant(tuple(call.missing))
    if steps._postponed is not None:
        return operators.run(tensors, _name_for(None, calls, options))
    return operators.run(tensors + steps._tensors, _name_for(steps._version, (), options))
