"""OpenCV, on the CPU or through its OpenCL path."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from calls import Call, Job


def versions() -> dict[str, str]:
    if not find_spec("cv2"):
        return {}
    import cv2

    return {"OpenCV": cv2.__version__}


def opencv_forms(job: Job, source: Any, out: Any) -> dict[str, Callable[[], object]]:
    import cv2

    edge: dict[str, Any] = {"dst": out, "borderType": cv2.BORDER_REPLICATE}
    if job.family == "dense":
        return {"filter2D": lambda: cv2.filter2D(source, -1, job.weights.astype(np.float32), **edge)}
    if job.family == "gaussian":
        sigma = 0.4 + 0.2 * job.side
        return {
            "GaussianBlur": lambda: cv2.GaussianBlur(source, (job.side, job.side), sigma, **edge),
            "sepFilter2D": lambda: cv2.sepFilter2D(source, -1, job.factor, job.factor, **edge),
        }
    return {}


def calls(job: Job) -> Iterator[Call]:
    if versions():
        out = np.empty_like(job.image)
        for name, run in opencv_forms(job, job.image, out).items():
            yield Call(f"OpenCV {name}", run, lambda: out)


def opencl_calls(job: Job) -> Iterator[Call]:
    if not versions() or job.family not in ("dense", "gaussian"):
        return
    import cv2

    on_device: Any = cv2.UMat
    source, out = on_device(job.image), on_device(job.image)
    for name, run in opencv_forms(job, source, out).items():

        def finished(run: Callable[[], object] = run) -> None:
            run()
            cv2.ocl.finish()

        yield Call(f"OpenCV {name}", finished, out.get)
