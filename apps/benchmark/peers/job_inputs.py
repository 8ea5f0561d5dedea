"""Makes the files of the whole jobs, from seeds. A card gets larger ones than a CPU."""

from importlib import import_module
from pathlib import Path

import clfilter
import numpy as np

NODATA = -9999.0
PHOTOGRAPH = Path(__file__).parents[3] / "images" / "coffee.jpg"


def _nuclei(shape: tuple[int, int, int], count: int) -> np.ndarray:
    """Bright ellipsoids of different brightness, which are flatter along Z."""
    random = np.random.default_rng(1)
    middles = np.zeros(shape, np.uint16)
    middles[tuple(random.integers(0, side, count) for side in shape)] = random.integers(900, 1500, count)
    z, y, x = np.ogrid[-4:5, -9:10, -9:10]
    ellipsoid = (z / 4) ** 2 + (y / 9) ** 2 + (x / 9) ** 2 <= 1
    return np.asarray(clfilter.dilate(middles, ellipsoid, axes="ZYX", device="reference"))


def _as_counted(light: np.ndarray) -> np.ndarray:
    noise = np.random.default_rng(2).standard_normal(light.shape, np.float32)
    counts: np.ndarray = (100 + light + np.sqrt(100 + light, dtype=np.float32) * noise).astype(np.uint16)
    return counts


def point_spread() -> np.ndarray:
    """A cone of light on both sides of the focus, which is not separable."""
    z, y, x = np.ogrid[-7:8, -7:8, -7:8]
    variance = 1 + (z / 2.5) ** 2
    weights: np.ndarray = np.exp(-(x**2 + y**2) / (2 * variance) - z**2 / 18) / variance
    return np.asarray(weights / weights.sum(), np.float32)


def make_nuclei(folder: Path, is_large: bool) -> None:
    shape, count = ((128, 1024, 1024), 3000) if is_large else ((64, 512, 512), 375)
    clfilter.write_image(folder / "nuclei.tif", _as_counted(_nuclei(shape, count)), axes="ZYX", compression=0)


def make_deconvolution(folder: Path, is_large: bool) -> None:
    shape, count = ((128, 512, 512), 750) if is_large else ((64, 256, 256), 100)
    blurred = clfilter.convolve(_nuclei(shape, count), point_spread(), axes="ZYX", device="reference")
    clfilter.write_image(folder / "blurred.tif", _as_counted(blurred), axes="ZYX", compression=0)


def make_radar(folder: Path, is_large: bool) -> None:
    """Dark lakes in brighter land, under the speckle of four looks. The corners of the swath are missing."""
    side, random = 8192 if is_large else 4096, np.random.default_rng(3)
    relief = clfilter.resize(random.random((64, 64), np.float32), (side, side), device="reference")
    power = (
        np.where(relief < 0.3, np.float32(0.01), np.float32(0.15))
        * random.standard_gamma(4, relief.shape, np.float32)
        / 4
    )
    y, x = np.ogrid[:side, :side]
    power[(x < (side - y) // 6) | (x > side - y // 6)] = NODATA
    clfilter.write_image(folder / "radar.tif", power, nodata=NODATA, compression=0)


def make_photographs(folder: Path, is_large: bool) -> None:
    photograph = import_module("PIL.Image").open(PHOTOGRAPH).resize((4000, 3000))
    grain = np.random.default_rng(4).integers(-6, 7, (3000, 4000, 1), np.int16)
    for number in range(8):
        shifted = np.roll(np.asarray(photograph), 400 * number, axis=1)
        clfilter.write_image(folder / f"photo{number}.jpg", (shifted + grain).clip(0, 255).astype(np.uint8))


def make_tensors(folder: Path, is_large: bool) -> None:
    noise = np.random.default_rng(5).random((64 if is_large else 8, 3, 512, 512), np.float32)
    np.save(folder / "batch.npy", clfilter.gaussian(noise, 2, axes="TCYX", device="reference"))


def augmentations() -> list[tuple[float, int, int, float]]:
    """For each of 16 batches: an angle, the corner of a crop of 448 x 448, and a sigma."""
    random = np.random.default_rng(6)
    return [
        (random.uniform(-15, 15), int(random.integers(64)), int(random.integers(64)), random.uniform(0.5, 2))
        for _ in range(16)
    ]
