"""How clfilter and each peer do a task, as one whole call on data that is already where they work.

A contender takes the task and its image, and gives None for a task that it cannot do. One that lacks the
task's border runs with the nearest that it has.
"""

import functools
import itertools
import math
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from calls import Call
from tasks import BORDERS, Task

Contender = Callable[[Task, np.ndarray], Call | None]
SCIPY_MODES = dict(zip(BORDERS, ["nearest", "reflect", "mirror", "wrap", "constant"], strict=True))
PAD_MODES = dict(zip(BORDERS, ["edge", "symmetric", "reflect", "wrap", "constant"], strict=True))


_unused_seeds = itertools.count(1)
# A stencil and SRAD take 100 steps, and are held against the copy.
WITHOUT_PEERS = ("copy", "stencil", "srad")


def _weights_in_turn(task: Task) -> Callable[[], np.ndarray]:
    """New weights are new to every contender, whatever another has kept."""
    seeds = itertools.islice(_unused_seeds, 200) if task.new_weights else [0]
    return itertools.cycle([task.weights(seed) for seed in seeds]).__next__


def _window_of(task: Task) -> Any:
    if task.operation in ("gaussian", "box"):
        return f"box:{task.side}" if task.operation == "box" else f"gaussian:{task.sigma},{task.side}"
    return f"ball:{task.side // 2}" if task.form == "disk" else task.window


def our_pipeline(task: Task) -> Any:
    import clfilter

    steps = clfilter.Pipeline()
    if task.operation == "stencil":
        heat = np.array([0.4, 0.1, 0, 0])[np.abs(np.indices((3, 3, 3)) - 1).sum(axis=0)]
        return steps.stencil(heat, steps=100)
    if task.operation in WITHOUT_PEERS:
        return steps.srad(100) if task.operation == "srad" else steps
    if task.operation == "dense":
        return steps.correlate(task.weights(), border=task.border, method=task.method)
    return getattr(steps, task.operation, steps.correlate)(_window_of(task), border=task.border)


def ours(task: Task, image: np.ndarray, device: Any) -> Call:
    """`device` is a name or a Context."""
    import clfilter

    if task.operation == "srad":
        image = image + 1
    name = str(device)
    source, out = (clfilter.upload(image, device, axes=task.axes) for _ in range(2))
    if task.operation in WITHOUT_PEERS:
        pipeline = our_pipeline(task)
        return Call(name, lambda: pipeline.run(source, output=out), out.download)
    options: dict[str, Any] = {"border": task.border, "output": out}
    if task.operation == "dense":
        weights, options = _weights_in_turn(task), options | {"method": task.method}
        return Call(name, lambda: clfilter.correlate(source, weights(), **options), out.download)
    is_sum = task.operation in ("gaussian", "box")
    operation: Any = clfilter.correlate if is_sum else getattr(clfilter, task.operation)
    window = _window_of(task)
    return Call(name, lambda: operation(source, window, **options), out.download)


def opencv(task: Task, image: np.ndarray) -> Call | None:
    if task.depth or task.dtype not in ("u1", "u2", "i2", "f4", "f8"):
        return None
    cv2 = import_module("cv2")
    cv2.ocl.setUseOpenCL(False)
    out, size = np.empty_like(image), task.window[::-1]
    borders = {
        "symmetric": cv2.BORDER_REFLECT,
        "reflect101": cv2.BORDER_REFLECT_101,
        "constant:0": cv2.BORDER_CONSTANT,
    }
    edge = {"dst": out, "borderType": borders.get(task.border, cv2.BORDER_REPLICATE)}
    weights, footprint = _weights_in_turn(task), task.footprint().astype(np.uint8)
    runs = {
        "dense": lambda: cv2.filter2D(image, -1, weights(), **edge),
        "gaussian": lambda: cv2.GaussianBlur(image, size, task.sigma, **edge),
        "box": lambda: cv2.blur(image, size, **edge),
        "erode": lambda: cv2.erode(image, footprint, **edge),
        "median": lambda: cv2.medianBlur(image, task.side, out),
    }
    # Its median counts in 16 bits, and beyond 5x5 takes bytes alone.
    has_median = (
        task.form == "square"
        and task.side % 2
        and task.dtype != "f8"
        and task.side <= (255 if task.dtype == "u1" and image.shape[2:] != (2,) else 5)
    )
    return (
        Call("OpenCV", runs[task.operation], lambda: out)
        if task.operation != "median" or has_median
        else None
    )


def diplib(task: Task, image: np.ndarray) -> Call | None:
    dip = import_module("diplib")
    if task.dtype == "f2":
        return None
    source = dip.Image(image, 2 if image.ndim == 3 and not task.depth else None)
    edges = {"clamp": "zero order", "symmetric": "mirror", "reflect101": "mirror", "wrap": "periodic"}
    edge = {"boundaryCondition": [edges.get(task.border, "add zeros")]}
    shape = (
        (dip.Image(task.footprint(), None),)
        if task.form == "disk"
        else (list(task.window[::-1]), "rectangular")
    )
    turned = dip.Image(np.ascontiguousarray(np.flip(task.weights())), None)
    channels = [source(k) for k in range(source.TensorElements())]
    runs = {
        "dense": lambda part: dip.Convolution(part, turned, **edge),
        "gaussian": lambda part: dip.GaussFIR(part, [task.sigma], truncation=3, **edge),
        "box": lambda part: dip.Uniform(part, dip.Kernel(*shape), **edge),
        "erode": lambda part: dip.Erosion(part, dip.SE(*shape), **edge),
        "median": lambda part: dip.MedianFilter(part, dip.Kernel(*shape), **edge),
    }
    results: list[Any] = []

    def run() -> None:
        results[:] = map(runs[task.operation], channels)

    # Turned weights with an even side have their anchor one sample off, and so has the result.
    shifts = [1 - side % 2 if task.operation == "dense" else 0 for side in task.window]
    return Call("DIPlib", run, lambda: np.roll(np.stack(results, -1), shifts, tuple(range(len(shifts)))))


def _ndimage_run(task: Task, ndimage: Any, arrays: Any, source: Any, out: Any) -> Callable[[], object]:
    """For SciPy and CuPy alike. `arrays` is the module that makes their arrays."""
    planes = (1,) * (source.ndim - len(task.window))
    window, edge = task.window + planes, {"output": out, "mode": SCIPY_MODES[task.border]}
    weights = _weights_in_turn(task)
    kept = arrays.asarray(task.weights().reshape(window))
    under = (
        {"footprint": arrays.asarray(task.footprint().reshape(window))}
        if task.form == "disk"
        else {"size": window}
    )
    if task.form == "row":
        source, under, edge = source[0], {"size": task.side}, edge | {"output": out[0]}
    sigmas = (task.sigma, task.sigma, task.sigma if task.depth else 0)[: source.ndim]
    return {
        "dense": lambda: ndimage.correlate(
            source, arrays.asarray(weights()) if task.new_weights else kept, **edge
        ),
        "gaussian": lambda: ndimage.gaussian_filter(source, sigmas, truncate=3, **edge),
        "box": lambda: ndimage.uniform_filter(source, window, **edge),
        "erode": lambda: ndimage.minimum_filter(source, **under, **edge),
        "median": lambda: ndimage.median_filter(source, **under, **edge),
    }[task.operation]


def _is_beyond_ndimage(task: Task, most_taps: int) -> bool:
    """Its tables, or its programs, grow with the window's area until they take minutes or all memory."""
    by_lines = task.operation in ("gaussian", "box", "erode") and task.form == "square"
    return not by_lines and math.prod(task.window) > most_taps


def _fft_run(task: Task, signal: Any, arrays: Any, source: Any, out: Any) -> Callable[[], object]:
    channel_axes = source.ndim - len(task.window)
    turned = arrays.asarray(np.flip(task.weights()).reshape(task.window + (1,) * channel_axes).copy())
    margins = [(side // 2, (side - 1) // 2) for side in task.window] + [(0, 0)] * channel_axes

    def run() -> None:
        padded = arrays.pad(source.astype(turned.dtype, copy=False), margins, PAD_MODES[task.border])
        out[...] = signal.fftconvolve(padded, turned, "valid", axes=tuple(range(len(task.window))))

    return run


def scipy(task: Task, image: np.ndarray) -> Call | None:
    out = np.empty_like(image)
    if task.operation == "dense" and task.side > 9:
        return Call("SciPy FFT", _fft_run(task, import_module("scipy.signal"), np, image, out), lambda: out)
    if _is_beyond_ndimage(task, 31 * 31) or task.dtype == "f2":
        return None
    return Call("SciPy", _ndimage_run(task, import_module("scipy.ndimage"), np, image, out), lambda: out)


def _on_cupy(name: str, image: np.ndarray, make_run: Callable[[Any, Any, Any], Callable[[], object]]) -> Call:
    arrays = import_module("cupy")
    source = arrays.asarray(image)
    out = arrays.empty_like(source)
    run, wait = make_run(arrays, source, out), arrays.cuda.Device().synchronize
    return Call(name, lambda: (run(), wait()), out.get)


def cupy(task: Task, image: np.ndarray) -> Call | None:
    if _is_beyond_ndimage(task, {"median": 25 * 25, "dense": 31 * 31}.get(task.operation, 301 * 301)):
        return None
    return _on_cupy(
        "CuPy", image, functools.partial(_ndimage_run, task, import_module("cupyx.scipy.ndimage"))
    )


def cupy_fft(task: Task, image: np.ndarray) -> Call | None:
    if task.operation != "dense" or math.prod(task.window) < 81:
        return None
    return _on_cupy("CuPy FFT", image, functools.partial(_fft_run, task, import_module("cupyx.scipy.signal")))


def cucim(task: Task, image: np.ndarray) -> Call | None:
    """Its histogram median; its other filters are CuPy's."""
    if (
        task.operation != "median"
        or task.form != "square"
        or task.dtype != "u1"
        or task.side % 2 == 0
        or task.depth
    ):
        return None
    median = import_module("cucim.skimage.filters").median

    def make_run(arrays: Any, source: Any, out: Any) -> Callable[[], object]:
        def run() -> None:
            for part in np.ndindex(source.shape[2:]):
                plane = arrays.ascontiguousarray(source[(..., *part)])
                out[(..., *part)] = median(
                    plane, task.window, mode=SCIPY_MODES[task.border], algorithm="histogram"
                )

        return run

    return _on_cupy("cuCIM", image, make_run)


def clesperanto(task: Task, image: np.ndarray) -> Call | None:
    """It has one channel, no doubles and odd windows alone. Its Gaussian chooses its own, wider window."""
    if (
        (image.ndim == 3 and not task.depth)
        or task.dtype in ("f8", "f2", "b1")
        or task.side % 2 == 0
        or task.operation == "gaussian"
        or _is_beyond_ndimage(task, 7**3 if task.depth else 15 * 15)
    ):
        return None
    cle = import_module("pyclesperanto")
    cle.wait_for_kernel_to_finish(True)
    source, out, weights = cle.push(image), cle.push(image), cle.push(task.weights())
    window = {
        "radius_x": task.side // 2,
        "radius_y": task.window[-2] // 2,
        "radius_z": task.depth // 2,
        "connectivity": "sphere" if task.form == "disk" else "box",
    }
    if task.operation == "dense":
        fresh = _weights_in_turn(task)
        return Call(
            "pyclesperanto",
            lambda: cle.convolve(source, cle.push(fresh()) if task.new_weights else weights, out),
            lambda: cle.pull(out),
        )
    function = {"box": cle.mean_filter, "erode": cle.minimum_filter, "median": cle.median}[task.operation]
    return Call("pyclesperanto", lambda: function(source, out, **window), lambda: cle.pull(out))


def installed(on_gpu: bool) -> list[Contender]:
    """The likely fastest first, so that slower ones can be given up early."""
    on_gpus = [("cupy", cupy_fft), ("cucim", cucim), ("cupy", cupy), ("pyclesperanto", clesperanto)]
    on_cpus = [("cv2", opencv), ("diplib", diplib), ("scipy", scipy)]
    return [contender for module, contender in (on_gpus if on_gpu else on_cpus) if find_spec(module)]
