"""NVIDIA Performance Primitives, called on CuPy's memory."""

import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from calls import Job

REPLICATE = 2
MASK_SIZES = {7: 400, 15: 800}


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = [("x", c_int), ("y", c_int)]


class StreamContext(ctypes.Structure):
    _fields_ = [("stream", c_void_p), ("limits", c_int * 4), ("shared", c_size_t), ("capability", c_int * 4)]


@functools.cache
def library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(Path(os.environ.get("CUDA_PATH", "/usr/local/cuda")) / "lib64" / f"lib{name}.so"))


def versions() -> dict[str, str]:
    try:
        get_version = library("nppc").nppGetLibVersion
    except OSError:
        return {}
    get_version.restype = ctypes.POINTER(c_int * 3)
    return {"NPP": ".".join(map(str, get_version().contents))}


@functools.cache
def stream_context() -> StreamContext:
    import cupy

    card = cupy.cuda.runtime.getDeviceProperties(0)
    limits = (0, card["multiProcessorCount"], card["maxThreadsPerMultiProcessor"], card["maxThreadsPerBlock"])
    return StreamContext(None, limits, card["sharedMemPerBlock"], (card["major"], card["minor"], 0, 0))


def bind(name: str, *arguments: Any) -> Callable[[], None]:
    """Arrays among the arguments become pointers, and stay alive."""
    function = getattr(library("nppim" if name.startswith("Erode") else "nppif"), f"nppi{name}_Ctx")
    plain = [c_void_p(value.data.ptr) if hasattr(value, "dtype") else value for value in arguments]

    def run(alive: object = arguments) -> None:
        if (status := function(*plain, stream_context())) < 0:
            raise RuntimeError(f"nppi{name} failed with status {status}")

    return run


def forms(job: Job, source: Any, out: Any) -> dict[str, Callable[[], object]]:
    import cupy

    if job.family not in ("dense", "gaussian", "median", "erode"):
        return {}
    size, window, anchor = Pair(source.shape[1], source.shape[0]), Pair(job.side, job.side), job.side // 2
    layout = ("32f" if source.dtype == np.float32 else "8u") + ("_C3R" if source.ndim == 3 else "_C1R")
    middle = Pair(anchor, anchor)

    def call(name: str, *rest: Any) -> Callable[[], None]:
        images = (source, source.strides[0], size, Pair(0, 0), out, out.strides[0], size)
        return bind(f"{name}_{layout}", *images, *rest, REPLICATE)

    if job.family == "dense":
        turned = cupy.asarray(job.weights[::-1, ::-1].astype(np.float32))
        return {
            "FilterBorder": call(
                "FilterBorder32f" if "8u" in layout else "FilterBorder", turned, window, middle
            )
        }
    if job.family == "gaussian":
        return {
            "FilterGaussBorder": call("FilterGaussBorder", MASK_SIZES[job.side]),
            "FilterGaussAdvancedBorder": call(
                "FilterGaussAdvancedBorder", job.side, cupy.asarray(job.factor)
            ),
        }
    if job.family == "erode":
        return {
            "ErodeBorder": call("ErodeBorder", cupy.ones(job.side**2, np.uint8), window, middle),
            "FilterMinBorder": call("FilterMinBorder", window, middle),
        }
    needed = ctypes.c_uint()
    bind(f"FilterMedianBorderGetBufferSize_{layout}", size, window, ctypes.byref(needed), REPLICATE)()
    scratch = cupy.empty(needed.value + 1, np.uint8)
    return {"FilterMedianBorder": call("FilterMedianBorder", window, middle, scratch)}
