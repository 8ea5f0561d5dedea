"""The part of PyTorch's interface that clfilter and its tests use, on the simulated driver."""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np
from simulated import Array, Streams, view_at

_streams = Streams()
_Device = namedtuple("Device", "index")
jit = SimpleNamespace(is_tracing=lambda: False)


def __getattr__(name):
    """A type, such as torch.float32."""
    if name not in np.sctypeDict:
        raise AttributeError(name)
    return f"torch.{name}"


class Tensor(Array):
    streams = _streams
    is_cuda = True
    requires_grad = False
    dtype = property(lambda self: f"torch.{self.view.dtype.name}")
    device = property(lambda self: _Device(self.block.device))

    ndim = property(lambda self: self.view.ndim)

    def detach(self):
        return self

    def is_neg(self):
        return False

    is_conj = is_inference = is_neg

    def requires_grad_(self):
        self.requires_grad = True
        return self

    def stride(self):
        return tuple(step // self.view.itemsize for step in self.view.strides)

    def data_ptr(self):
        return self.view.ctypes.data

    def new_empty(self, shape, dtype):
        with _streams.using(device=self.block.device):
            return self.allocate(shape, dtype.removeprefix("torch."))

    def as_strided(self, shape, steps):
        assert min(steps) >= 0
        strides = [step * self.view.itemsize for step in steps]
        return self.around(self.block, view_at(self.data_ptr(), shape, self.view.dtype, strides))

    def copy_(self, values):
        self[...] = values

    def cpu(self):
        return SimpleNamespace(numpy=_streams.fetch(self.view).copy)


def as_tensor(values, device):
    return Tensor.upload(values) if isinstance(values, np.ndarray) else Tensor.adopt(values)


def is_grad_enabled():
    return True


nn = SimpleNamespace(Parameter=())
cuda = SimpleNamespace(
    is_current_stream_capturing=lambda: False,
    Stream=lambda: SimpleNamespace(cuda_stream=_streams.create()),
    stream=lambda stream: _streams.using(current=stream.cuda_stream),
)
autograd = SimpleNamespace(
    graph=SimpleNamespace(increment_version=lambda tensor: None),
    forward_ad=SimpleNamespace(_current_level=-1),
)
_C = SimpleNamespace(_cuda_getCurrentRawStream=lambda device: _streams.current)
