"""Five whole jobs, each as its users would write it in clfilter and in its peers.

A way reads the files, computes from arrays on the host to arrays on the host, and writes the results. Only
the tensors stay on a card. The libraries are imported when a way is made, which is not part of its time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from job_inputs import NODATA, augmentations, point_spread


@dataclass
class Way:
    read: Callable[[Path], Any]
    compute: Callable[[Any], Any]
    write: Callable[[Path, Any], object]


def _through_tifffile(name: str, compute: Callable[[Any], Any]) -> Way:
    files = import_module("tifffile")
    return Way(
        lambda folder: files.imread(folder / name),
        compute,
        lambda folder, result: files.imwrite(folder / "out.tif", result),
    )


def _through_clfilter(name: str, compute: Callable[[Any], Any], **options: Any) -> Way:
    clfilter = import_module("clfilter")
    return Way(
        lambda folder: clfilter.read_image(folder / name),
        compute,
        lambda folder, result: clfilter.write_image(folder / "out.tif", result, compression=0, **options),
    )


def _on_card(compute: Callable[[Any], Any]) -> Callable[[Any], Any]:
    cupy = import_module("cupy")
    return lambda image: cupy.asnumpy(compute(cupy.asarray(image)))


def _writing_a_table(way: Way) -> Way:
    return Way(
        way.read, way.compute, lambda folder, table: np.savetxt(folder / "out.csv", table, delimiter=",")
    )


# Count nuclei. The result has a row for each, with its voxels and its mean brightness.


def nuclei_in_clfilter() -> Way:
    steps = (
        import_module("clfilter")
        .Pipeline()
        .gaussian((1, 2, 2))
        .threshold("otsu")
        .fill_holes()
        .keep_objects(100)
    )
    steps.label().measure("nuclei", values="@in")

    def count(stack: np.ndarray) -> np.ndarray:
        table = steps.tables_of(stack, axes="ZYX")["nuclei"]
        return np.column_stack([table["count"], table["mean"]])

    return _writing_a_table(_through_clfilter("nuclei.tif", count))


def _nuclei_as_in_scikit_image(xp: Any, ndimage: Any, skimage: Any) -> Callable[[Any], Any]:
    filters, morphology, measure = skimage.filters, skimage.morphology, skimage.measure

    def count(stack: Any) -> Any:
        smooth = ndimage.gaussian_filter(stack, (1, 2, 2), output=xp.float32, mode="nearest")
        mask = ndimage.binary_fill_holes(smooth > filters.threshold_otsu(smooth))
        labels, _ = ndimage.label(morphology.remove_small_objects(mask, max_size=99))
        table = measure.regionprops_table(labels, stack, properties=["area", "centroid", "intensity_mean"])
        return xp.column_stack([table["area"], table["intensity_mean"]])

    return count


def nuclei_in_scikit_image() -> Way:
    count = _nuclei_as_in_scikit_image(np, *map(import_module, ["scipy.ndimage", "skimage"]))
    return _writing_a_table(_through_tifffile("nuclei.tif", count))


def nuclei_in_cucim() -> Way:
    count = _nuclei_as_in_scikit_image(*map(import_module, ["cupy", "cupyx.scipy.ndimage", "cucim.skimage"]))
    return _writing_a_table(_through_tifffile("nuclei.tif", _on_card(count)))


def nuclei_in_diplib() -> Way:
    dip = import_module("diplib")

    def count(stack: np.ndarray) -> np.ndarray:
        smooth = dip.Gauss(stack, [2, 2, 1], boundaryCondition=["zero order"], truncation=4)
        # The bins are those of the other libraries. DIPlib's own give a threshold that joins many nuclei.
        bins = dip.Histogram.Configuration(*dip.MaximumAndMinimum(smooth), nBins=256)
        mask = smooth > dip.OtsuThreshold(dip.Histogram(smooth, configuration=[bins]))
        labels = dip.Label(dip.FillHoles(mask, 1), 1, minSize=100)
        table = np.asarray(dip.MeasurementTool.Measure(labels, stack, ["Size", "Mean", "Center"]))
        return table[:, :2]

    return _writing_a_table(_through_tifffile("nuclei.tif", count))


# Deconvolve a stack, in 10 rounds of Richardson and Lucy's method.


def deconvolution_in_clfilter() -> Way:
    clfilter, psf = import_module("clfilter"), point_spread()
    return _through_clfilter(
        "blurred.tif",
        lambda stack: clfilter.deconvolve(stack, psf, steps=10, axes="ZYX", type="f32"),
        axes="ZYX",
    )


def deconvolution_in_scikit_image() -> Way:
    restore, psf = import_module("skimage.restoration").richardson_lucy, point_spread()
    return _through_tifffile(
        "blurred.tif", lambda stack: restore(stack.astype(np.float32), psf, 10, clip=False)
    )


def deconvolution_in_cucim() -> Way:
    cupy, restore, psf = (
        import_module("cupy"),
        import_module("cucim.skimage.restoration").richardson_lucy,
        point_spread(),
    )
    return _through_tifffile(
        "blurred.tif",
        _on_card(lambda stack: restore(stack.astype(np.float32), cupy.asarray(psf), 10, clip=False)),
    )


# Despeckle a radar map by Lee's filter, and threshold its decibels.
# Water is 0, land 255, and what is missing 127.


def radar_in_clfilter() -> Way:
    steps = import_module("clfilter").Pipeline().lee(7, looks=4).calc("10 * log10(x)").threshold("otsu")
    return _through_clfilter(
        "radar.tif", lambda power: steps.run(power, type="u8", nodata=NODATA, out_nodata=127), nodata=127
    )


def _radar_from_boxes(
    xp: Any, mean_of_box: Callable[[Any], Any], otsu: Callable[[Any], Any]
) -> Callable[[Any], Any]:
    """None of the peers has Lee's filter, or knows of missing samples."""

    def classify(power: Any) -> Any:
        is_there = power != NODATA
        present = xp.where(is_there, power, xp.float32(0))
        share = xp.maximum(mean_of_box(is_there.astype(xp.float32)), 1e-6)
        mean = mean_of_box(present) / share
        variance = xp.maximum(mean_of_box(present * present) / share - mean * mean, 1e-12)
        weight = xp.maximum(1 - mean * mean / (4 * variance), 0)
        decibels = 10 * xp.log10(xp.maximum(mean + weight * (present - mean), 1e-12))
        return xp.where(is_there, (decibels > otsu(decibels[is_there])) * xp.uint8(255), xp.uint8(127))

    return classify


def radar_in_opencv() -> Way:
    cv2, otsu = import_module("cv2"), import_module("skimage.filters").threshold_otsu
    return _through_tifffile(
        "radar.tif",
        _radar_from_boxes(np, lambda image: cv2.blur(image, (7, 7), borderType=cv2.BORDER_REPLICATE), otsu),
    )


def radar_in_cucim() -> Way:
    cupy, ndimage, filters = map(import_module, ["cupy", "cupyx.scipy.ndimage", "cucim.skimage.filters"])
    classify = _radar_from_boxes(
        cupy, lambda image: ndimage.uniform_filter(image, 7, mode="nearest"), filters.threshold_otsu
    )
    return _through_tifffile("radar.tif", _on_card(classify))


# Resize eight photographs of 12 megapixels to 1600 x 1200, and sharpen them.


def _on_photographs(
    read: Callable[[Path], Any], compute: Callable[[Any], Any], write: Callable[[Path, Any], object]
) -> Way:
    return Way(
        lambda folder: [read(path) for path in sorted(folder.glob("photo*.jpg"))],
        lambda photographs: list(map(compute, photographs)),
        lambda folder, results: [
            write(folder / f"out{number}.jpg", each) for number, each in enumerate(results)
        ],
    )


def photographs_in_clfilter() -> Way:
    clfilter = import_module("clfilter")
    return _on_photographs(
        clfilter.read_image, clfilter.Pipeline().resize("1600x").unsharp(1).run, clfilter.write_image
    )


def photographs_in_pillow() -> Way:
    images, sharpen = import_module("PIL.Image"), import_module("PIL.ImageFilter").UnsharpMask(1, 100, 0)

    def read(path: Path) -> Any:
        image = images.open(path)
        image.load()
        return image

    return _on_photographs(
        read,
        lambda image: image.resize((1600, 1200)).filter(sharpen),
        lambda path, image: image.save(path, quality=90, subsampling=0),
    )


def photographs_in_opencv() -> Way:
    """Its only resize that does not alias takes plain means, and so gives a slightly different picture."""
    cv2 = import_module("cv2")

    def prepare(image: np.ndarray) -> Any:
        small = cv2.resize(image, (1600, 1200), interpolation=cv2.INTER_AREA)
        return cv2.addWeighted(small, 2, cv2.GaussianBlur(small, (0, 0), 1), -1, 0)

    return _on_photographs(
        lambda path: cv2.imread(str(path), cv2.IMREAD_COLOR_RGB),
        prepare,
        lambda path, image: cv2.imwrite(
            str(path), cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 90]
        ),
    )


def photographs_in_kornia() -> Way:
    torch, filters, on_host = import_module("torch"), import_module("kornia.filters"), photographs_in_opencv()

    def prepare(image: np.ndarray) -> Any:
        batch = torch.from_numpy(image).cuda().permute(2, 0, 1)[None].float()
        small = torch.nn.functional.interpolate(batch, (1200, 1600), mode="bicubic", antialias=True)
        sharp = filters.unsharp_mask(small, (7, 7), (1.0, 1.0), "replicate")
        return sharp[0].permute(1, 2, 0).round().clamp(0, 255).byte().contiguous().cpu().numpy()

    return Way(on_host.read, lambda photographs: list(map(prepare, photographs)), on_host.write)


# Augment 16 batches, each with its own settings: turn, crop, resize to 224 x 224, blur, and change gamma.


def _on_batches(augment: Callable[..., Any]) -> Way:
    torch, settings = import_module("torch"), augmentations()

    def read(folder: Path) -> Any:
        return torch.from_numpy(np.load(folder / "batch.npy")).to(
            "cuda" if torch.cuda.is_available() else "cpu"
        )

    def compute(batch: Any) -> Any:
        results = [augment(batch, *each) for each in settings]
        return results[-1][0].cpu().numpy()  # This waits for them all.

    return Way(read, compute, lambda folder, result: None)


def tensors_in_clfilter() -> Way:
    clfilter = import_module("clfilter")

    def augment(batch: Any, degrees: float, x: int, y: int, sigma: float) -> Any:
        c, s, middle = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 255.5
        turn = [[c, -s, middle * (1 - c + s)], [s, c, middle * (1 - c - s)]]
        steps = (
            clfilter.Pipeline().affine(turn).crop((x, y, 448, 448)).resize((224, 224), interpolation="linear")
        )
        return steps.correlate(f"gaussian:{sigma},13").calc("pow(x, 0.9)").run(batch)

    return _on_batches(augment)


def tensors_in_kornia() -> Way:
    torch, kornia = import_module("torch"), import_module("kornia")

    def augment(batch: Any, degrees: float, x: int, y: int, sigma: float) -> Any:
        turned = kornia.geometry.rotate(batch, batch.new_full((len(batch),), degrees))
        small = torch.nn.functional.interpolate(
            turned[..., y : y + 448, x : x + 448], (224, 224), mode="bilinear", antialias=True
        )
        return kornia.filters.gaussian_blur2d(small, (13, 13), (sigma, sigma), "replicate") ** 0.9

    return _on_batches(augment)
