"""Times labelling, distances, floods and tables beside their peers, as whole calls by the wall clock.

python3 apps/benchmark/peers/objects.py --device auto [--only TEXT] [--side N]
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import clfilter
import numpy as np
from calls import Call
from more_steps import Row, as_bytes, on_card, on_host, ours, run_rows

cv2, scipy_ndimage = map(import_module, ["cv2", "scipy.ndimage"])


class Scene:
    """Smooth noise from 0 to 1, and what is made of it."""

    def __init__(self, device: str, shape: tuple[int, ...]) -> None:
        self.device, self.axes, self.is_flat = device, "ZYX"[-len(shape) :], len(shape) == 2
        self.noise = np.random.default_rng(1).random(shape, np.float32)
        make: dict[str, Any] = {"axes": self.axes, "device": "reference"}
        self.image = (
            clfilter.Pipeline().gaussian(4, border="symmetric").rescale("auto").run(self.noise, **make)
        )
        self.mask = self.image > np.quantile(self.image.ravel()[::101], 2 / 3)
        self.labels = clfilter.label(self.mask, **make)
        self.seeds = clfilter.Pipeline().multiply(-1).peaks(9).label().run(self.image, **make)

    def resident(self, image: np.ndarray) -> Any:
        return image if self.device == "auto" else clfilter.upload(image, axes=self.axes, device=self.device)

    def measuring(self) -> Call:
        labels, values = self.resident(self.labels), self.resident(self.image)
        run = partial(clfilter.measure, labels, values=values, axes=self.axes)
        return Call("clfilter", run, lambda: run()["mean"])


def gpu_rows(scene: Scene) -> Iterator[Row]:
    cupy, ndimage, cucim = map(import_module, ["cupy", "cupyx.scipy.ndimage", "cucim.skimage"])
    call, image, mask = partial(ours, scene.device), scene.image, scene.mask
    for name, given, aim in [
        ("label", mask, 3),
        ("label, noise", scene.noise < (0.59 if scene.is_flat else 0.31), 2),
    ]:
        yield name, call(clfilter.label, given), on_card("CuPy", lambda x: ndimage.label(x)[0], given), aim
    edt = partial(ndimage.distance_transform_edt, float64_distances=False)
    yield "distance", call(clfilter.distance, mask), on_card("CuPy", edt, mask), 3
    yield "fill holes", call(clfilter.fill_holes, mask), on_card("CuPy", ndimage.binary_fill_holes, mask), 5
    sieve = on_card("cuCIM", partial(cucim.morphology.remove_small_objects, max_size=64), mask)
    yield "keep objects", call(clfilter.keep_objects, mask, 65), sieve, 4

    def table(labels: Any, values: Any) -> Any:
        wanted = ["label", "num_pixels", "bbox", "centroid", "intensity_mean", "intensity_max"]
        return cucim.measure.regionprops_table(labels, values, properties=wanted)["intensity_mean"]

    yield (
        "measure",
        scene.measuring(),
        on_card("cuCIM", table, scene.labels, image),
        3 if scene.is_flat else 20,
    )
    yield "voronoi, otsu", call(voronoi_otsu().run, image), their_voronoi_otsu(image), 5
    flood = call(clfilter.watershed, image, scene.resident(scene.seeds))
    yield "watershed", flood, None, 10 if scene.is_flat else 50
    if scene.is_flat:
        lowered = image - np.float32(0.05)
        grow = partial(
            cucim.morphology.reconstruction,
            footprint=cupy.asarray(scipy_ndimage.generate_binary_structure(2, 1)),
        )
        yield (
            "reconstruct",
            call(clfilter.reconstruct, lowered, scene.resident(image)),
            on_card("cuCIM", grow, lowered, image),
            8,
        )
        yield (
            "canny",
            call(clfilter.canny, image, 2),
            on_card("cuCIM", partial(cucim.feature.canny, sigma=2), image),
            6,
        )


def voronoi_otsu() -> Any:
    """Seeds at the peaks of one blur grow within the mask of another."""
    steps = clfilter.Pipeline().gaussian(2).threshold("otsu").keep_as("mask")
    steps.take("in").gaussian(3).peaks(3).multiply("@mask").label().keep_as("seeds")
    return steps.take("mask").watershed("@seeds", within="@mask")


def their_voronoi_otsu(image: np.ndarray) -> Call:
    cle = import_module("pyclesperanto")
    cle.select_device(device_type="gpu")
    cle.wait_for_kernel_to_finish(True)
    run = partial(cle.voronoi_otsu_labeling, cle.push(image), spot_sigma=3, outline_sigma=2)
    return Call("pyclesperanto", run, lambda: np.asarray(cle.pull(run())))


def cpu_rows(scene: Scene) -> Iterator[Row]:
    diplib, cc3d = import_module("diplib"), import_module("cc3d")
    call, image, mask = partial(ours, scene.device), scene.image, scene.mask
    as_numbers = mask.view(np.uint8)

    def of_diplib(function: Callable[..., Any], *arguments: Any) -> Call:
        return on_host("DIPlib", partial(function, *arguments))

    if scene.is_flat:
        label = on_host("OpenCV", lambda: cv2.connectedComponents(as_numbers, connectivity=4)[1])
        distance = on_host(
            "OpenCV", partial(cv2.distanceTransform, as_numbers, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        )
    else:
        label = on_host("cc3d", partial(cc3d.connected_components, mask, connectivity=6, binary_image=True))
        distance = of_diplib(diplib.EuclideanDistanceTransform, mask, "object")
    yield "label", call(clfilter.label, mask), label, 1 if scene.is_flat else 1.5
    yield "distance", call(clfilter.distance, mask), distance, 2
    yield "fill holes", call(clfilter.fill_holes, mask), of_diplib(diplib.FillHoles, mask, 1), 3
    features = ["Size", "Minimum", "Maximum", "Center", "Mean", "MaxVal"]
    table = partial(diplib.MeasurementTool.Measure, scene.labels.view(np.uint32), image, features)

    def means() -> np.ndarray:
        found = table()
        return np.array([found[number]["Mean"][0] for number in sorted(found.Objects())])

    yield "measure", scene.measuring(), Call("DIPlib", table, means), 3
    lowered = image - np.float32(0.05)
    yield (
        "reconstruct",
        call(clfilter.reconstruct, lowered, image),
        of_diplib(diplib.MorphologicalReconstruction, lowered, image, 1),
        2,
    )
    flood = partial(diplib.SeededWatershed, connectivity=1, maxDepth=-1, flags={"labels", "no gaps"})
    yield (
        "watershed",
        call(clfilter.watershed, image, scene.seeds),
        of_diplib(flood, image, scene.seeds.view(np.uint32)),
        4,
    )
    if scene.is_flat:
        grey = as_bytes(image)
        edges = on_host(
            "OpenCV", lambda: cv2.Canny(cv2.GaussianBlur(grey, (17, 17), 2), 25.5, 51, L2gradient=True)
        )
        yield "canny, u8", call(clfilter.canny, grey, 2), edges, 0.8


def all_rows(device: str, is_gpu: bool, side: int) -> Iterator[tuple[bool, Row]]:
    for shape in [(side, side), (side // (16 if is_gpu else 32), side // 8, side // 8)]:
        scene = Scene(device, shape)
        yield from ((scene.is_flat, row) for row in (gpu_rows if is_gpu else cpu_rows)(scene))


if __name__ == "__main__":
    run_rows(__doc__, all_rows, gpu_target=4)
