"""The part of CuPy's interface that clfilter and its tests use, on the simulated driver."""

import ctypes
from types import SimpleNamespace

import numpy as np
from simulated import Array, Streams, driver, view_at

_streams = Streams()


class _Current:
    def __enter__(self):
        self._scope = _streams.using(**self._changes)
        self._scope.__enter__()
        return self

    def __exit__(self, *error):
        self._scope.__exit__(*error)


class _Device(_Current):
    def __init__(self, id):
        self.id, self._changes = id, {"device": id}


class _Stream(_Current):
    def __init__(self, non_blocking):
        self.ptr = _streams.create()
        self._changes = {"current": self.ptr}

    def begin_capture(self):
        driver.cuStreamBeginCapture_v2(ctypes.c_void_p(self.ptr), 0)

    def end_capture(self):
        graph = _Graph()
        driver.cuStreamEndCapture(ctypes.c_void_p(self.ptr), ctypes.byref(graph.handle))
        return graph


class _Graph:
    def __init__(self):
        self.handle = ctypes.c_void_p()

    def launch(self, stream):
        driver.cuGraphLaunch(self.handle, ctypes.c_void_p(stream.ptr))

    def __del__(self):
        driver.cuGraphDestroy(self.handle)


class ndarray(Array):
    streams = _streams

    def __new__(cls, shape, dtype, memptr, strides):
        return cls.around(memptr.block, view_at(memptr.ptr, shape, dtype, strides))

    dtype = property(lambda self: self.view.dtype)
    strides = property(lambda self: self.view.strides)
    device = property(lambda self: _Device(self.block.device))
    data = property(lambda self: SimpleNamespace(ptr=self.view.ctypes.data, block=self.block))

    def get(self):
        return _streams.fetch(self.view)


def asarray(values):
    return ndarray.upload(values) if isinstance(values, np.ndarray) else ndarray.adopt(values)


empty = ndarray.allocate
cuda = SimpleNamespace(
    Device=_Device,
    Stream=_Stream,
    get_current_stream=lambda device=-1: SimpleNamespace(ptr=_streams.current),
    runtime=SimpleNamespace(getDeviceCount=lambda: 2),
)
