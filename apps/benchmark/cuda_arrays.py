"""Times a 5x5 sum on a CuPy array of 512 x 512, for each call of a long loop, beside CuPy's own."""

import statistics
import time
from collections.abc import Callable

import clfilter
import clfilter.ndimage
import cupy
import cupyx.scipy.ndimage
import numpy as np

CALLS = 2000


def microseconds(call: Callable[[], object]) -> float:
    """The loop ends when the device has, so this is the larger of the host's time and the device's."""
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    cupy.cuda.get_current_stream().synchronize()
    return 1e6 * (time.perf_counter() - start) / CALLS


def main() -> None:
    random = np.random.default_rng(1)
    image, weights = cupy.asarray(random.random((512, 512), np.float32)), random.random((5, 5), np.float32)
    resident_weights = cupy.asarray(weights)
    calls: dict[str, Callable[[], object]] = {
        "CuPy": lambda: cupyx.scipy.ndimage.correlate(image, resident_weights, mode="nearest"),
        "clfilter": lambda: clfilter.correlate(image, weights),
        "clfilter.ndimage": lambda: clfilter.ndimage.correlate(image, weights, mode="nearest"),
    }
    print(cupy.cuda.runtime.getDeviceProperties(image.device.id)["name"].decode())
    for name, call in calls.items():
        cupy.testing.assert_allclose(call(), calls["CuPy"](), rtol=1e-5)
        print(f"{name:20}{statistics.median(microseconds(call) for _ in range(5)):8.1f} microseconds")


if __name__ == "__main__":
    with cupy.cuda.Stream(non_blocking=True):
        main()
