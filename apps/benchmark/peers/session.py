"""Times a new user's first 25 calls, with empty caches, beside OpenCV, or SciPy where that cannot.

python3 apps/benchmark/peers/session.py [--no-driver]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

MOST_SECONDS_BEHIND = 0.4
# A name, our call, the peer's, and how far the two may differ. Each gets its library.
Row = tuple[str, Callable[[Any], Any], Callable[[Any], Any], float]


def disk(radius: int) -> np.ndarray:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return np.asarray(x * x + y * y <= radius * radius, np.uint8)


def rows() -> list[Row]:
    random = np.random.default_rng(1)
    floats, colour = (
        random.random((1000, 1200), np.float32),
        random.integers(0, 256, (1000, 1200, 3), np.uint8),
    )
    grey, words = colour[..., 0].copy(), (floats * 4095).astype(np.uint16)
    volume = random.random((32, 128, 128), np.float32)
    clamp = 1  # OpenCV's BORDER_REPLICATE.

    def scipy() -> Any:
        return import_module("scipy.ndimage")

    def gaussian(image: np.ndarray, sigma: float) -> Row:
        side = 2 * int(np.ceil(3 * sigma)) + 1
        return (
            f"gaussian {sigma} {image.dtype}",
            lambda ours: ours.correlate(image, f"gaussian:{sigma}"),
            lambda cv: cv.GaussianBlur(image, (side, side), sigma, borderType=clamp),
            2 if image.dtype.kind == "u" else 1e-5,
        )

    def median(image: np.ndarray, side: int) -> Row:
        return (
            f"median {side} {image.dtype}",
            lambda ours: ours.median(image, side),
            lambda cv: cv.medianBlur(image, side),
            0,
        )

    def round_median(image: np.ndarray, radius: int) -> Row:
        return (
            f"median disk:{radius} {image.dtype}",
            lambda ours: ours.median(image, f"disk:{radius}"),
            lambda _: scipy().median_filter(image, footprint=disk(radius), mode="nearest"),
            0,
        )

    def morphology(name: str, operation: str, image: np.ndarray, radius: int) -> Row:
        return (
            f"{name} disk:{radius} {image.dtype}",
            lambda ours: getattr(ours, name)(image, f"disk:{radius}"),
            lambda cv: cv.morphologyEx(image, getattr(cv, operation), disk(radius)),
            0,
        )

    def sobel(cv: Any, along_x: int) -> Any:
        return cv.Sobel(floats, -1, along_x, 1 - along_x, borderType=clamp)

    return [
        *(gaussian(*each) for each in [(grey, 1), (colour, 2), (words, 1.5), (floats, 3), (floats, 12)]),
        *(median(*each) for each in [(grey, 3), (colour, 5), (words, 3), (floats, 5)]),
        *(round_median(*each) for each in [(words, 2), (grey, 5)]),
        *(morphology("top_hat", "MORPH_TOPHAT", *each) for each in [(grey, 5), (words, 12), (floats, 25)]),
        morphology("erode", "MORPH_ERODE", grey, 3),
        morphology("close", "MORPH_CLOSE", words, 7),
        ("sobel-x", lambda ours: ours.correlate(floats, "sobel-x"), lambda cv: sobel(cv, 1), 1e-5),
        (
            "gradient",
            lambda ours: ours.gradient(floats, 0),
            lambda cv: cv.magnitude(sobel(cv, 1), sobel(cv, 0)),
            1e-5,
        ),
        (
            "laplacian",
            lambda ours: ours.correlate(floats, "laplacian"),
            lambda cv: cv.Laplacian(floats, -1, borderType=clamp),
            1e-5,
        ),
        (
            "box 15",
            lambda ours: ours.correlate(colour, "box:15"),
            lambda cv: cv.blur(colour, (15, 15), borderType=clamp),
            1,
        ),
        (
            "bilateral",
            lambda ours: ours.bilateral(floats, (2, 0.2)),
            lambda cv: cv.bilateralFilter(floats, 9, 0.2, 2, borderType=clamp),
            1e-2,
        ),
        (
            "unsharp",
            lambda ours: ours.unsharp(floats, 2),
            lambda cv: cv.addWeighted(
                floats, 2, cv.GaussianBlur(floats, (13, 13), 2, borderType=clamp), -1, 0
            ),
            1e-5,
        ),
        (
            "volume gaussian",
            lambda ours: ours.correlate(volume, "gaussian:1", axes="ZYX"),
            lambda _: scipy().gaussian_filter(volume, 1, mode="nearest", truncate=3),
            1e-5,
        ),
        (
            "volume median",
            lambda ours: ours.median(volume, 3, axes="ZYX"),
            lambda _: scipy().median_filter(volume, 3, mode="nearest"),
            0,
        ),
        (
            "volume dilate",
            lambda ours: ours.dilate(volume, 5, axes="ZYX"),
            lambda _: scipy().maximum_filter(volume, 5),
            0,
        ),
    ]


def run_session(module: str, folder: Path) -> None:
    """The first call's time includes the import."""
    seconds = []
    for number, (_, ours, theirs, _) in enumerate(rows()):
        start = time.perf_counter()
        result = (ours if module == "clfilter" else theirs)(import_module(module))
        seconds.append(time.perf_counter() - start)
        np.save(folder / f"{module}{number}.npy", result)
    print(json.dumps([seconds, time.time()]))


def time_session(module: str, folder: Path, environment: dict[str, str]) -> list[float]:
    """The seconds of each call, and then those that the process takes to end."""
    line = [sys.executable, __file__, "--run", module, str(folder)]
    done = subprocess.run(line, env=os.environ | environment, check=True, stdout=subprocess.PIPE)
    seconds, ending = json.loads(done.stdout)
    return [*seconds, time.time() - ending]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--no-driver", action="store_true", help="hide all OpenCL drivers")
    parser.add_argument("--run", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.run:
        return run_session(arguments.run[0], Path(arguments.run[1]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = dict.fromkeys(["CLFILTER_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"], name) | {
            "CLFILTER_DEVICE": "auto"
        }
        environment |= {"OCL_ICD_VENDORS": name} if arguments.no_driver else {}
        ours, theirs = (time_session(module, folder, environment) for module in ("clfilter", "cv2"))
        for number, (call, _, _, tolerance) in enumerate(rows()):
            got, expected = (
                np.load(folder / f"{module}{number}.npy").astype(float) for module in ("clfilter", "cv2")
            )
            verdict = "" if np.abs(got - expected).max() <= tolerance else "  [the peer differs]"
            print(f"{call:28}{1e3 * ours[number]:9.1f}{1e3 * theirs[number]:9.1f} ms{verdict}")
    print(f"{'the exit':28}{1e3 * ours[-1]:9.1f}{1e3 * theirs[-1]:9.1f} ms")
    ratio, behind, target = (
        sum(theirs) / sum(ours),
        max(np.subtract(ours, theirs)),
        2 if arguments.no_driver else 1,
    )
    verdict = "met" if ratio >= target and behind <= MOST_SECONDS_BEHIND else "MISSED"
    print(
        f"{sum(ours):.2f} s against {sum(theirs):.2f} s: {ratio:.1f} x, "
        f"and at most {behind:.2f} s behind; {target} x: {verdict}"
    )


if __name__ == "__main__":
    main()
