"""Times resampling, levels, ridges and the like beside their peers, as whole calls by the wall clock.

python3 apps/benchmark/peers/more_steps.py --device auto [--only TEXT] [--side N]
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import clfilter
import clfilter.ndimage
import numpy as np
from calls import Call, by_the_clock

cv2, scipy_ndimage, filters, restoration = map(
    import_module, ["cv2", "scipy.ndimage", "skimage.filters", "skimage.restoration"]
)

# A name, our call, the peer's, and the aim: the ratio of the times, or without a peer milliseconds.
Row = tuple[str, Call, Call | None, float]
SIGMAS = [1, 2, 4]


def on_host(name: str, run: Callable[[], Any]) -> Call:
    return Call(name, run, lambda: np.asarray(run()))


def on_card(name: str, run: Callable[..., Any], *arrays: np.ndarray) -> Call:
    cupy = import_module("cupy")
    resident, wait = [cupy.asarray(each) for each in arrays], cupy.cuda.Device().synchronize
    return Call(name, lambda: (run(*resident), wait()), lambda: run(*resident).get())


def ours(device: str, step: Any, image: np.ndarray, *arguments: Any, **options: Any) -> Call:
    """On a card the image and the result are resident. Under "auto" they are NumPy's."""
    axes = "YXC" if image.shape[-1] == 3 else "ZYX"[-image.ndim :]
    if device == "auto":
        return on_host("clfilter", partial(step, image, *arguments, axes=axes, **options))
    run = partial(step, clfilter.upload(image, axes=axes, device=device), *arguments, **options)
    out = run()
    return Call("clfilter", partial(run, output=out), out.download)


def texture(*shape: int) -> np.ndarray:
    noise = np.random.default_rng(1).random(shape, np.float32)
    soft = scipy_ndimage.uniform_filter(noise, 7)
    return np.asarray(0.8 * (soft - soft.min()) / np.ptp(soft) + 0.2 * noise)


def as_bytes(image: np.ndarray) -> np.ndarray:
    return np.asarray(image * 255, np.uint8)


def turn(image: np.ndarray) -> np.ndarray:
    """The matrix of a turn about the middle, with X first."""
    matrix = np.array([[0.94, -0.34, 0.02], [0.34, 0.94, 0.03], [-0.03, -0.02, 1]])[
        : image.ndim, : image.ndim
    ]
    middle = np.array(image.shape[::-1]) / 2
    return np.column_stack([matrix, middle - matrix @ middle])


def their_affine(ndimage: Any, image: Any, matrix: Any, order: int) -> Any:
    return ndimage.affine_transform(
        image, matrix[::-1, -2::-1], matrix[::-1, -1].tolist(), order=order, mode="grid-constant"
    )


def gpu_rows(device: str, image: np.ndarray) -> Iterator[Row]:
    ndimage, cucim = import_module("cupyx.scipy.ndimage"), import_module("cucim.skimage")
    call, is_flat, matrix = partial(ours, device), image.ndim == 2, turn(image)
    otsu = on_card("cuCIM", lambda x: x > cucim.filters.threshold_otsu(x), image)
    yield "otsu", call(clfilter.threshold, image, "otsu"), otsu, 5
    sauvola = on_card("cuCIM", lambda x: x > cucim.filters.threshold_sauvola(x, 31), image)
    yield (
        "sauvola 31",
        call(clfilter.local_threshold, image, 31, rule="sauvola", border="reflect101"),
        sauvola,
        10,
    )
    for kind, order, aim in [("linear", 1, 2 if is_flat else 1.5), ("cubic", 3, 8 if is_flat else 3)]:
        theirs = on_card("CuPy", partial(their_affine, ndimage, order=order), image, matrix)
        yield f"affine, {kind}", call(clfilter.affine, image, matrix, interpolation=kind), theirs, aim
    mine, theirs = (
        on_card(name, partial(each.zoom, zoom=1.5, order=1), image)
        for name, each in [("clfilter", clfilter.ndimage), ("CuPy", ndimage)]
    )
    yield "zoom 1.5, linear", mine, theirs, 2.5
    psf = texture(*(31,) * image.ndim) ** 4
    psf = psf + psf[..., ::-1]  # In a volume, cuCIM does not turn the PSF along X.
    psf /= psf.sum()
    lucy = on_card("cuCIM", partial(cucim.restoration.richardson_lucy, num_iter=10, clip=False), image, psf)
    yield "deconvolve 31", call(clfilter.deconvolve, image, psf, border="zero"), lucy, 3 if is_flat else 2
    frangi = on_card("cuCIM", partial(cucim.filters.frangi, sigmas=SIGMAS, black_ridges=False), image)
    yield (
        "frangi",
        call(clfilter.ridges, image, SIGMAS, rule="frangi", border="symmetric"),
        frangi,
        8 if is_flat else 15,
    )
    if not is_flat:
        yield (
            "clahe",
            call(clfilter.clahe, image, 8),
            on_card("cuCIM", cucim.exposure.equalize_adapthist, image),
            30,
        )
        return
    second = clfilter.upload(image, device=device)
    steps = clfilter.Pipeline().load("b", second).calc("(x - @b) / (x + @b)")
    yield "calc", call(steps.run, image), call(clfilter.Pipeline().run, image), 1 / 1.7
    grey = as_bytes(image)
    there = cv2.UMat(grey)

    def through_opencl(run: Callable[[], Any]) -> Call:
        return Call("OpenCV", lambda: (run(), cv2.ocl.finish()), lambda: run().get())

    yield (
        "clahe, u8",
        call(clfilter.clahe, grey, 8),
        through_opencl(partial(cv2.createCLAHE(2).apply, there)),
        2,
    )
    nlm = through_opencl(partial(cv2.fastNlMeansDenoising, there, h=15))
    yield "nlm, u8", call(clfilter.nlm, grey, 15, border="reflect101"), nlm, 4


def cpu_rows(device: str, image: np.ndarray) -> Iterator[Row]:
    diplib, pillow = import_module("diplib"), import_module("PIL.Image")
    call, matrix = partial(ours, device), turn(image)
    affine = call(clfilter.affine, image, matrix)
    mine, theirs = (
        on_host(name, partial(each.zoom, image, 1.5))
        for name, each in [("clfilter", clfilter.ndimage), ("SciPy", scipy_ndimage)]
    )
    yield "zoom 1.5, cubic", mine, theirs, 20
    sauvola = on_host("scikit-image", lambda: image > filters.threshold_sauvola(image, 31))
    yield (
        "sauvola 31",
        call(clfilter.local_threshold, image, 31, rule="sauvola", border="reflect101"),
        sauvola,
        10,
    )
    frangi = on_host(
        "DIPlib", lambda: np.max([diplib.FrangiVesselness(image, [sigma]) for sigma in SIGMAS], 0)
    )
    yield "frangi", call(clfilter.ridges, image, SIGMAS, rule="frangi"), frangi, 10
    if image.ndim == 3:
        yield (
            "affine, linear",
            affine,
            on_host("SciPy", partial(their_affine, scipy_ndimage, image, matrix, 1)),
            8,
        )
        return
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    yield (
        "affine, linear",
        affine,
        on_host("OpenCV", partial(cv2.warpAffine, image, matrix, image.shape, flags=flags)),
        1,
    )
    grey = as_bytes(image)
    picture, side = np.dstack([grey, grey.T, grey[::-1]]).copy(), round(0.4 * len(grey))
    resize = on_host("Pillow", partial(pillow.fromarray(picture).resize, (side, side), pillow.LANCZOS))
    yield "resize, RGB u8", call(clfilter.resize, picture, "40%", interpolation="lanczos"), resize, 4
    yield (
        "clahe, u8",
        call(clfilter.clahe, grey, 8),
        on_host("OpenCV", partial(cv2.createCLAHE(2).apply, grey)),
        1,
    )
    nlm = on_host("OpenCV", partial(cv2.fastNlMeansDenoising, grey, h=15))
    yield "nlm, u8", call(clfilter.nlm, grey, 15, border="reflect101"), nlm, 1.5
    ball = on_host("scikit-image", lambda: image - restoration.rolling_ball(image, radius=25))
    yield "rolling ball 25", call(clfilter.rolling_ball, image, 25), ball, 20


def time_and_result(call: Call) -> tuple[float, np.ndarray]:
    """A call that takes seconds is timed once."""
    results: list[np.ndarray] = []
    first = by_the_clock(lambda: results.append(call.fetch()))
    is_slow = first > 1000 and call.name in ("SciPy", "scikit-image", "DIPlib")
    return first if is_slow else call.milliseconds(), results[0].astype(np.float32)


def compared(mine: Call, peer: Call | None, aim: float) -> tuple[float | None, str]:
    """The ratio of the times, and a line about it."""
    ms, result = time_and_result(mine)
    if peer is None:
        return None, f"{ms:9.3f}; aim {aim} ms: {'met' if ms <= aim else 'MISSED'}"
    peer_ms, expected = time_and_result(peer)
    difference = np.abs(result - expected).mean()
    return peer_ms / ms if peer.name != "clfilter" else None, (
        f"{ms:9.3f}{peer_ms:10.3f} {peer.name:14}{peer_ms / ms:6.2f} x; aim {aim:.2f} x: "
        f"{'met' if peer_ms / ms >= aim else 'MISSED'}; mean difference {difference:.1e}"
    )


def run_rows(
    about: str | None, rows: Callable[[str, bool, int], Iterator[tuple[bool, Row]]], gpu_target: float
) -> None:
    """`rows` takes the device, whether that is a GPU, and a side. It says which rows have a flat image."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", default="", help="only the rows whose names hold this")
    parser.add_argument("--side", type=int, help="of the flat images (default 4096 on a GPU, else 2048)")
    arguments = parser.parse_args()
    opened = clfilter.Context(arguments.device).device
    print(f"{opened['name']} through {opened['backend']}")
    is_gpu = "GPU" in opened["kind"]
    ratios = []
    for is_flat, (name, mine, peer, aim) in rows(
        arguments.device, is_gpu, arguments.side or (4096 if is_gpu else 2048)
    ):
        label = name if is_flat else f"volume: {name}"
        if arguments.only in label:
            ratio, line = compared(mine, peer, aim)
            ratios += [] if ratio is None else [ratio]
            print(f"{label:26}{line}", flush=True)
    if ratios:
        target = gpu_target if is_gpu else 3
        print(f"geometric mean {statistics.geometric_mean(ratios):.2f} x; target {target} x")


def all_rows(device: str, is_gpu: bool, side: int) -> Iterator[tuple[bool, Row]]:
    for image in (texture(side, side), texture(side // 32, side // 8, side // 8)):
        yield from ((image.ndim == 2, row) for row in (gpu_rows if is_gpu else cpu_rows)(device, image))


if __name__ == "__main__":
    run_rows(__doc__, all_rows, gpu_target=5)
