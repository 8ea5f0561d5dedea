"""Times each call of a long loop of 5x5 sums on 512 x 512 floats of CuPy and PyTorch, beside CuPy's own."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import clfilter
import clfilter.ndimage
import cupy
import cupyx.scipy.ndimage
import numpy as np
import torch

CALLS = 2000
ROUNDS = 7


def microseconds(call: Callable[[], object]) -> float:
    """The loop ends when the device has, so this is the larger of the host's time and the device's."""
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start) / CALLS


def main() -> None:
    random = np.random.default_rng(1)
    pixels, weights = random.random((512, 512), np.float32), random.random((5, 5), np.float32)
    array, tensor = cupy.asarray(pixels), torch.as_tensor(pixels, device="cuda")
    resident_weights = cupy.asarray(weights)
    calls: dict[str, Callable[[], Any]] = {
        "CuPy": lambda: cupyx.scipy.ndimage.correlate(array, resident_weights, mode="nearest"),
        "clfilter, array": lambda: clfilter.correlate(array, weights),
        "clfilter, tensor": lambda: clfilter.correlate(tensor, weights),
        "clfilter.ndimage, array": lambda: clfilter.ndimage.correlate(array, weights, mode="nearest"),
        "clfilter.ndimage, tensor": lambda: clfilter.ndimage.correlate(tensor, weights, mode="nearest"),
    }
    rounds = [{name: microseconds(call) for name, call in calls.items()} for _ in range(ROUNDS)]
    print(torch.cuda.get_device_name())
    for name, call in calls.items():
        np.testing.assert_allclose(call().tolist(), calls["CuPy"]().tolist(), rtol=1e-5)
        print(f"{name:30}{statistics.median(each[name] for each in rounds):8.1f} microseconds")


if __name__ == "__main__":
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        main()
