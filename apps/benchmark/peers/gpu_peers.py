"""The peers on an NVIDIA card. CuPy holds their memory, so without it only OpenCV runs."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec

import cpu_peers
import npp
import numpy as np
from calls import Call, Job


def versions() -> dict[str, str]:
    if not find_spec("cupy"):
        return cpu_peers.versions()
    import cupy

    cublas = cupy.cuda.cublas.getVersion(cupy.cuda.Device().cublas_handle)
    return cpu_peers.versions() | {"CuPy": cupy.__version__, "cuBLAS": str(cublas)} | npp.versions()


def by_events(run: Callable[[], object]) -> float:
    import cupy

    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    run()
    end.record()
    end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end))


def pinned_round_trip(size: int) -> float:
    """Milliseconds for an upload and then a download of so many bytes."""
    import cupy
    import cupyx

    host, device = cupyx.zeros_pinned(size, np.uint8), cupy.empty(size, np.uint8)
    return Call("transfers", lambda: (device.set(host), device.get(out=host)), lambda: host).milliseconds()


def calls(job: Job) -> Iterator[Call]:
    yield from cpu_peers.opencl_calls(job)
    if not find_spec("cupy"):
        return
    import cupy
    from cupyx.scipy import ndimage

    source = cupy.asarray(job.image)
    out = cupy.zeros_like(source)
    weights = cupy.asarray(job.weights.astype(np.float64 if source.dtype == np.float64 else np.float32))
    weights = weights[..., None] if source.ndim == 3 else weights
    if job.family in ("dense", "sum"):
        yield Call(
            "CuPy correlate", lambda: ndimage.correlate(source, weights, out, "nearest"), out.get, by_events
        )
    if job.family == "gaussian":
        between, factor = cupy.empty_like(source), cupy.asarray(job.factor)

        def two_passes() -> None:
            ndimage.correlate1d(source, factor, 1, between, "nearest")
            ndimage.correlate1d(between, factor, 0, out, "nearest")

        yield Call("CuPy correlate1d", two_passes, out.get, by_events)
    if job.family == "add":
        second = source.copy()
        yield Call("CuPy add", lambda: cupy.add(source, second, out), out.get, by_events)
    if job.family == "matmul":
        yield Call("cuBLAS sgemm", lambda: cupy.dot(source, source, out), out.get, by_events)
    if npp.versions():
        for name, run in npp.forms(job, source, out).items():
            yield Call(f"NPP {name}", run, out.get, by_events)
