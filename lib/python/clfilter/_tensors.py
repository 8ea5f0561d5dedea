"""What clfilter must know of PyTorch's tensors. This module does not import PyTorch."""

import sys
from typing import Any

import numpy as np

from . import _core
from ._kinds import is_tensor

# NumPy has no bfloat16, so any two bytes stand for one.
BFLOAT16 = np.dtype("V2")


class ChannelsLast(str):
    """The axes of a batch whose channels lie together in memory, although their axis is not the last."""


def is_tracing() -> bool:
    """Whether torch.compile() is reading this code, and not running it."""
    compiler: Any = sys.modules.get("torch.compiler")
    return hasattr(compiler, "is_dynamo_compiling") and bool(compiler.is_dynamo_compiling())


def needs_gradient(value: Any) -> bool:
    """Whether it is a tensor whose gradient PyTorch follows at this moment, backwards or forwards."""
    if not is_tensor(value):
        return False
    torch = sys.modules["torch"]
    if value.requires_grad and torch.is_grad_enabled():
        return True
    forward = torch.autograd.forward_ad
    return forward._current_level >= 0 and forward.unpack_dual(value).tangent is not None


def require_no_gradient(value: object, what: str = "the tensor") -> None:
    if needs_gradient(value):
        raise _core.InvalidArgument(
            f"{what} requires a gradient, which it would lose here; detach() it. "
            "Gradients reach the images of clfilter's own functions, and the weights of sums"
        )


def may_change_on_its_own(weights: Any) -> bool:
    """Whether they are a tensor that must be read where it lies each time, as a network's weights must."""
    if not is_tensor(weights):
        return False
    torch = sys.modules["torch"]
    if weights.requires_grad or isinstance(weights, torch.nn.Parameter):
        return True
    return bool(weights.is_cuda and torch.cuda.is_current_stream_capturing())


def dtype_of(torch_dtype: object) -> np.dtype[Any]:
    name = str(torch_dtype).removeprefix("torch.")
    if name == "bfloat16":
        return BFLOAT16
    if name not in np.sctypeDict:
        raise TypeError(f"samples cannot be {torch_dtype}; convert with float()")
    return np.dtype(name)


def torch_dtype_of(dtype: np.dtype[Any]) -> Any:
    return getattr(sys.modules["torch"], "bfloat16" if dtype == BFLOAT16 else dtype.name)


def shared_array(tensor: Any) -> Any:
    """A NumPy array on the memory of a tensor on the CPU."""
    require_no_gradient(tensor)
    if tensor.device.type != "cpu":
        raise TypeError(f"the tensor is on another device than the host or a CUDA one: on {tensor.device}")
    plain = tensor.detach().resolve_neg().resolve_conj()
    if dtype_of(tensor.dtype) != BFLOAT16:
        return plain.numpy()
    return plain.view(sys.modules["torch"].int16).numpy().view(BFLOAT16)


def as_tensor(array: Any) -> Any:
    """It shares the array's memory."""
    torch = sys.modules["torch"]
    if array.dtype != BFLOAT16:
        return torch.from_numpy(array)
    return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)


def has_channels_last(tensor: Any) -> bool:
    return bool(
        tensor.ndim >= 4 and tensor.stride()[1] == 1 and tensor.shape[1] > 1 and tensor.stride()[-1] != 1
    )


def axes_of_tensor(tensor: Any, axes: str | None) -> str | None:
    """By default, four axes are PyTorch's N, C, H, W, and five its N, C, D, H, W."""
    if tensor.ndim < 4:
        return axes
    axes = axes or ("TCYX" if tensor.ndim == 4 else "TCZYX")
    return ChannelsLast(axes) if axes[1:2] in ("C", "c") and has_channels_last(tensor) else axes


def new_like(tensor: Any, shape: Any, dtype: Any) -> Any:
    """An empty tensor on the same device, with its channels last in memory if the given one has."""
    if len(shape) > 5 or len(shape) != tensor.ndim or not has_channels_last(tensor):
        return tensor.new_empty(shape, dtype=dtype)
    torch = sys.modules["torch"]
    order = torch.channels_last if len(shape) == 4 else torch.channels_last_3d
    return torch.empty(shape, dtype=dtype, device=tensor.device, memory_format=order)
