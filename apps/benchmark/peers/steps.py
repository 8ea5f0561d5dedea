"""Times the steps that are chains or functions of a window, as whole calls by the wall clock.

python3 apps/benchmark/peers/steps.py --device pocl
"""

import argparse
import functools
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import clfilter
import numpy as np
from calls import Call, by_the_clock

SHARPEN = Path(__file__).parents[3] / "images" / "sharpen.cl"
SHARPEN_WEIGHTS = [[0, -0.5, 0], [-0.5, 3, -0.5], [0, -0.5, 0]]

# A name, our call, the call that it is held against, and the least ratio of that one's time to ours.
Row = tuple[str, Call, Call, float]


def ours(name: str, device: str, function: Any, image: np.ndarray, *arguments: Any, **options: Any) -> Call:
    source, out = (clfilter.upload(image, device=device) for _ in range(2))
    return Call(name, lambda: function(source, *arguments, output=out, **options), out.download)


def on_cupy(image: np.ndarray, run: Callable[[Any, Any], Any]) -> Call:
    arrays, ndimage = import_module("cupy"), import_module("cupyx.scipy.ndimage")
    source, wait = arrays.asarray(image), arrays.cuda.Device().synchronize
    return Call("CuPy", lambda: (run(ndimage, source), wait()), lambda: run(ndimage, source).get())


def gpu_rows(device: str) -> Iterator[Row]:
    image = np.random.default_rng(1).random((4096, 4096), np.float32)
    call = functools.partial(ours, "clfilter", device)
    same = {"mode": "nearest", "truncate": 3}
    if find_spec("cupy"):
        yield (
            "unsharp 2",
            call(clfilter.unsharp, image, 2),
            on_cupy(image, lambda n, x: x + (x - n.gaussian_filter(x, 2, **same))),
            5,
        )
        yield (
            "gradient 2",
            call(clfilter.gradient, image, 2),
            on_cupy(image, lambda n, x: n.gaussian_gradient_magnitude(x, 2, **same)),
            6,
        )
        yield (
            "top-hat 51",
            call(clfilter.top_hat, image, 51),
            on_cupy(image, lambda n, x: n.white_tophat(x, 51, mode="nearest")),
            5,
        )
    yield (
        "sharpen.cl",
        call(clfilter.program, image, SHARPEN),
        ours("a copy", device, clfilter.Pipeline().run, image),
        1 / 1.5,
    )
    holes = np.where(image < 0.01, np.float32(-9999), image)
    plain = ours("none missing", device, clfilter.correlate, image, "gaussian:2")
    yield "gaussian 2, missing", call(clfilter.correlate, holes, "gaussian:2", nodata=-9999), plain, 1 / 2


def cpu_rows(device: str) -> Iterator[Row]:
    image = np.random.default_rng(1).random((2048, 2048), np.float32)
    call = functools.partial(ours, "clfilter", device)
    yield (
        "sharpen.cl",
        call(clfilter.program, image, SHARPEN),
        ours("correlate", device, clfilter.correlate, image, SHARPEN_WEIGHTS),
        1 / 3,
    )
    if find_spec("cv2"):
        cv2, out = import_module("cv2"), np.empty_like(image)
        opencv = Call(
            "OpenCV", lambda: cv2.bilateralFilter(image, 9, 0.2, 2, out, cv2.BORDER_REPLICATE), lambda: out
        )
        yield "bilateral 9", call(clfilter.bilateral, image, (2, 0.2)), opencv, 1


def compare_with_orfeo(device: str, folder: Path) -> None:
    """Whole commands from file to file, because Orfeo Toolbox has no other form here."""
    files = import_module("tifffile")
    speckle = np.random.default_rng(1).gamma(4, 25, (2048, 2048)).astype(np.float32)
    files.imwrite(folder / "in.tif", speckle)
    np.save(folder / "in.npy", speckle)
    for name, ours_too, theirs_too in [
        ("lee", "--looks 4", "nblooks 4"),
        ("kuan", "--looks 4", "nblooks 4"),
        ("frost", "--damping 0.1", "deramp 0.1"),
    ]:
        lines = [
            f"clfilter in.npy out.npy --{name} 7 {ours_too} --device {device}",
            "otbcli_Despeckle -in in.tif -out out.tif "
            f"-filter {name} -filter.{name}.rad 3 -filter.{name}.{theirs_too}",
        ]
        runs = [
            functools.partial(subprocess.run, line.split(), cwd=folder, check=True, capture_output=True)
            for line in lines
        ]
        mine, theirs = (min(by_the_clock(run) for _ in range(3)) for run in runs)
        error = np.abs(np.load(folder / "out.npy") / files.imread(folder / "out.tif") - 1).max()
        print(
            f"{name + ' 7, the command':24}{mine:9.3f}{theirs:9.3f} Orfeo Toolbox {theirs / mine:6.2f} x; "
            f"relative difference {error:.1e}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="auto")
    device = parser.parse_args().device
    opened = clfilter.Context(device).device
    print(f"{opened['name']} through {opened['backend']}")
    for name, mine, other, target in (gpu_rows if "GPU" in opened["kind"] else cpu_rows)(device):
        ms, other_ms = mine.milliseconds(), other.milliseconds()
        verdict = f"target {target:.2f} x: {'met' if other_ms / ms >= target else 'MISSED'}"
        if other.name not in ("a copy", "none missing"):
            verdict += f"; difference {np.abs(mine.fetch() - other.fetch()).max():.1e}"
        print(
            f"{name:24}{ms:9.3f}{other_ms:9.3f} {other.name:14}{other_ms / ms:6.2f} x; {verdict}", flush=True
        )
    if shutil.which("otbcli_Despeckle") and find_spec("tifffile"):
        with tempfile.TemporaryDirectory() as folder:
            compare_with_orfeo(device, Path(folder))


if __name__ == "__main__":
    main()
