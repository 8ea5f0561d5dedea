"""Times less usual calls on a card: clfilter.ndimage beside CuPy, and options beside their absence.

python3 apps/benchmark/peers/corners.py [--only TEXT]
"""

import argparse
import functools
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import clfilter
import clfilter.ndimage
import cupy
import cupyx.scipy.ndimage
import numpy as np
from calls import Call, by_the_clock

# A name, our call, the call that it is compared with, and the least ratio of that one's time to ours.
Row = tuple[str, Call, Call, float]


def on_card(name: str, run: Callable[[], Any]) -> Call:
    wait = cupy.cuda.Device().synchronize
    return Call(name, lambda: (run(), wait()), lambda: run().get())


def beside_cupy(
    function: str, label: str, image: Any, *arguments: Any, target: float = 1, **options: Any
) -> Row:
    """CuPy gets weights and footprints on the card, and we on the host, as each manual advises."""

    def resident(value: Any) -> Any:
        return cupy.asarray(value) if isinstance(value, np.ndarray) else value

    ours = functools.partial(getattr(clfilter.ndimage, function), image, *arguments, **options)
    theirs = functools.partial(
        getattr(cupyx.scipy.ndimage, function),
        image,
        *map(resident, arguments),
        **{k: resident(v) for k, v in options.items()},
    )
    return f"{function} {label}", on_card("clfilter", ours), on_card("CuPy", theirs), target


def blobs(image: Any) -> Any:
    soft = cupyx.scipy.ndimage.gaussian_filter(image, 4)
    return soft > cupy.percentile(soft, 200 / 3)


def sum_rows(image: Any, volume: Any) -> Iterator[Row]:
    weights = np.random.default_rng(1).random((5, 5))
    yield beside_cupy("gaussian_laplace", "2", image, 2, target=5)
    yield beside_cupy("gaussian_gradient_magnitude", "2", image, 2, target=5)
    for label, each in [
        ("", image),
        ("of a volume", volume),
        ("transposed", image.T),
        ("every other", image[::2, ::2]),
    ]:
        yield beside_cupy("gaussian_filter", label, each, 2)
        yield beside_cupy("laplace", label, each)
        yield beside_cupy("sobel", label, each, 0)
        yield beside_cupy("uniform_filter", label, each, 9)
    yield beside_cupy(
        "gaussian_filter", "orders and modes", image, (1, 3), (1, 2), mode=("wrap", "constant"), cval=2
    )
    yield beside_cupy("gaussian_filter", "four axes", volume.reshape(8, 16, 512, 256), 1)
    yield beside_cupy("gaussian_filter", "to float64", image, 2, output=np.float64)
    yield beside_cupy("gaussian_filter", "complex", image.view(np.complex64), 2)
    yield beside_cupy("gaussian_filter1d", "along Z", volume, 3, 0, 1)
    yield beside_cupy("gaussian_laplace", "of a volume", volume, 1)
    yield beside_cupy("prewitt", "constant", image, mode="constant", cval=1)
    yield beside_cupy("uniform_filter1d", "101", image, 101, 0)
    yield beside_cupy("correlate", "origin", image, weights, mode="mirror", origin=(1, -1))
    yield beside_cupy("convolve", "complex weights", image, weights * (1 + 2j))
    yield beside_cupy("correlate1d", "", image, weights[0])
    yield beside_cupy("convolve1d", "along Y", volume, weights[0], 1)


def rank_rows(image: Any, volume: Any) -> Iterator[Row]:
    ring, hills = (
        np.hypot(*np.ogrid[-3:4, -3:4]).round() == 3,
        np.random.default_rng(1).random((5, 5)).round(2),
    )
    yield beside_cupy("morphological_gradient", "3", image, 3, target=5)
    for name in (
        "minimum_filter",
        "maximum_filter",
        "median_filter",
        "grey_opening",
        "grey_closing",
        "white_tophat",
        "black_tophat",
        "morphological_laplace",
    ):
        yield beside_cupy(name, "5", image, 5)
        yield beside_cupy(name, "ring", image, footprint=ring, mode="constant")
    yield beside_cupy("median_filter", "of a volume", volume, 3)
    yield beside_cupy("median_filter", "int64", (image * 1000).astype(np.int64), 3)
    yield beside_cupy("rank_filter", "", image, 3, (3, 7), origin=(0, 1))
    yield beside_cupy("percentile_filter", "", image, 20, 5)
    yield beside_cupy("minimum_filter1d", "31", image, 31)
    yield beside_cupy("maximum_filter1d", "along Z", volume, 9, 0)
    yield beside_cupy("grey_erosion", "heights", image, footprint=hills >= 0, structure=hills)
    yield beside_cupy("grey_dilation", "two heights", image, footprint=ring | True, structure=ring / 4)


def binary_rows(image: Any, volume: Any) -> Iterator[Row]:
    mask, seeds = blobs(image), image > 0.999
    yield beside_cupy("binary_dilation", "under a mask", seeds, mask=mask, target=3)
    yield beside_cupy("binary_hit_or_miss", "", mask, target=3)
    for name in ("binary_erosion", "binary_dilation", "binary_opening", "binary_closing"):
        yield beside_cupy(name, "", mask)
        yield beside_cupy(name, "8 times", mask, np.ones((3, 3), bool), 8, brute_force=True)
    yield beside_cupy("binary_erosion", "of floats", mask * image, border_value=1)
    yield beside_cupy("binary_opening", "of a volume", blobs(volume))
    yield beside_cupy("binary_propagation", "", seeds, mask=mask)
    yield beside_cupy("binary_fill_holes", "", mask)


def option_rows(image: Any, _: Any) -> Iterator[Row]:
    def call(name: str, function: Any, *arguments: Any, **options: Any) -> Call:
        return on_card(name, functools.partial(function, *arguments, **options))

    gaps = cupy.where(image < 0.01, np.float32(np.nan), image)
    for side in (3, 5, 15):
        missing = call("clfilter", clfilter.median, gaps, side, nodata=np.nan)
        yield f"median {side}, missing", missing, call("none missing", clfilter.median, image, side), 1 / 3
    picture = cupy.random.default_rng(1).integers(0, 256, (4096, 4096, 4), np.uint8)
    for sigma in (1, 2):
        weighted, separate = (
            call(alpha, clfilter.correlate, picture, f"gaussian:{sigma}", alpha=alpha)
            for alpha in ("premultiply", "separate")
        )
        yield f"gaussian {sigma}, premultiplied", weighted, separate, 1 / 1.5
    yield "lee 31", call("clfilter", clfilter.lee, image, 31), call("lee 7", clfilter.lee, image, 7), 1 / 1.5


def time_large_stack(command: str) -> None:
    """From file to file, beside a copy of the file."""
    with tempfile.TemporaryDirectory() as folder:
        stack = cupy.random.default_rng(1).integers(0, 4096, (200, 2048, 2048), np.uint16).get()
        clfilter.write_image(Path(folder, "in.tif"), stack, axes="ZYX", compression=0)

        def seconds(*line: str) -> float:
            Path(folder, "out.tif").unlink(missing_ok=True)
            return by_the_clock(lambda: subprocess.run(line, cwd=folder, check=True)) / 1e3

        copy = min(seconds("cp", "--reflink=never", "in.tif", "out.tif") for _ in range(3))
        ours = min(
            seconds(command, "in.tif", "out.tif", "--kernel", "gaussian:2", "--compression", "0")
            for _ in range(3)
        )
        is_right = np.array_equal(
            clfilter.read_image(Path(folder, "out.tif")), clfilter.correlate(stack, "gaussian:2", axes="ZYX")
        )
    verdict = "met" if ours <= 2.5 * copy else "MISSED"
    print(
        f"a stack of 1.7 GB: {ours:.2f} s against {copy:.2f} for cp; "
        f"at most 2.5 x: {verdict}{'' if is_right else '  [WRONG]'}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="only the rows whose names hold this")
    parser.add_argument("--command", help="also time this clfilter on a large stack")
    arguments = parser.parse_args()
    print(clfilter.Context("cuda").device["name"])
    image, volume = (
        cupy.random.default_rng(1).random(shape, np.float32) for shape in [(4096, 4096), (64, 512, 512)]
    )
    for rows in (sum_rows, rank_rows, binary_rows, option_rows):
        for name, ours, other, target in (row for row in rows(image, volume) if arguments.only in row[0]):
            ms, other_ms = ours.milliseconds(), other.milliseconds()
            verdict = f"{target:.2f} x: {'met' if other_ms / ms >= target else 'MISSED'}"
            if other.name == "CuPy" and not np.allclose(ours.fetch(), other.fetch(), 1e-4, 1e-4):
                verdict += "  [CuPy differs]"
            print(
                f"{name:40}{ms:9.3f}{other_ms:9.3f} {other.name:13}{other_ms / ms:6.2f} x; {verdict}",
                flush=True,
            )
    if arguments.command:
        time_large_stack(arguments.command)


if __name__ == "__main__":
    main()
