"""What the stand-ins for CuPy and PyTorch share: streams, and memory that is reused in stream order.

A "device" array is a NumPy view of the simulated driver's memory, which only queued commands touch.
"""

import collections
import contextlib
import ctypes
import itertools
import math

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")
driver.simulated_counts.restype = ctypes.POINTER(ctypes.c_int * 3)
Counts = collections.namedtuple("Counts", "waits copies launches")
_commands, _numbers = {}, itertools.count(1)
_spare = collections.defaultdict(list)


def counts():
    return Counts(*driver.simulated_counts().contents)


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def _run_command(number):
    _commands.pop(number)()


class Streams:
    """One library's current stream and device."""

    def __init__(self):
        self.current, self.device = 0, 0

    @staticmethod
    def create():
        handle = ctypes.c_void_p()
        driver.cuStreamCreate(ctypes.byref(handle), 1)
        return handle.value

    @contextlib.contextmanager
    def using(self, **changes):
        before = vars(self).copy()
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(before)

    def assign(self, target, values):
        """target[...] = values(), in its turn."""
        _commands[number := next(_numbers)] = lambda: np.copyto(target, values(), "unsafe")
        driver.cuLaunchHostFunc(ctypes.c_void_p(self.current), _run_command, ctypes.c_void_p(number))

    def fetch(self, view):
        driver.cuStreamSynchronize(ctypes.c_void_p(self.current))
        return view.copy()


class Block:
    """When it goes, the next array of its size in its stream gets the memory at once."""

    def __init__(self, streams, size):
        self.device = streams.device
        self._spare = _spare[streams.device, streams.current, size]
        self.address = self._spare.pop() if self._spare else self._allocate(size)

    def _allocate(self, size):
        context, address = ctypes.c_void_p(), ctypes.c_uint64()
        driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), self.device)
        driver.cuCtxPushCurrent_v2(context)
        driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(size))
        driver.cuCtxPopCurrent_v2(None)
        return address.value

    def __del__(self):
        self._spare.append(self.address)


def view_at(address, shape, dtype, strides=None):
    class Memory:
        __array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": tuple(shape),
            "typestr": np.dtype(dtype).str,
            "strides": strides and tuple(strides),
        }

    return np.asarray(Memory)


class Array:
    """`streams` is set by each library."""

    @classmethod
    def around(cls, block, view):
        array = object.__new__(cls)
        array.block, array.view, array.shape = block, view, view.shape
        return array

    @classmethod
    def allocate(cls, shape, dtype):
        block = Block(cls.streams, max(1, math.prod(shape) * np.dtype(dtype).itemsize))
        return cls.around(block, view_at(block.address, shape, dtype))

    @classmethod
    def upload(cls, values):
        array = cls.allocate(values.shape, values.dtype)
        cls.streams.assign(array.view, values.copy().copy)
        return array

    @classmethod
    def adopt(cls, other):
        """The memory of an array with the CUDA array interface."""
        given = other.__cuda_array_interface__
        block = type("Borrowed", (), {"owner": other, "device": 0})
        return cls.around(
            block, view_at(given["data"][0], given["shape"], given["typestr"], given["strides"])
        )

    @property
    def T(self):
        return self.around(self.block, self.view.T)

    def __getitem__(self, key):
        return self.around(self.block, self.view[key])

    def __setitem__(self, key, values):
        self.streams.assign(self.view[key], values.view.copy)

    def min(self):
        return self.streams.fetch(self.view).min()

    def max(self):
        return self.streams.fetch(self.view).max()

    def __mul__(self, factor):
        view, product = self.view, self.allocate(self.shape, self.view.dtype)
        self.streams.assign(product.view, lambda: view * factor)
        return product

    def __dlpack_device__(self):
        return 2, self.block.device

    def __array__(self, *_, **__):
        raise TypeError("no implicit copy to the host")
