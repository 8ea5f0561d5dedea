# Made from the operations' descriptors by the build target `generate`. Do not edit.
"""The operations on Dask arrays, with the bytes of the run on one machine, for any chunks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import DTypeLike

from ._arguments import Size, Weights
from ._chunked_pipeline import ChunkedPipeline
from ._settings import Image, Program

Pipeline = ChunkedPipeline

__all__ = [
    "correlate",
    "convolve",
    "stencil",
    "srad",
    "median",
    "percentile",
    "erode",
    "dilate",
    "open",
    "close",
    "top_hat",
    "black_hat",
    "unsharp",
    "gradient",
    "dog",
    "lee",
    "kuan",
    "frost",
    "bilateral",
    "program",
    "add",
    "multiply",
    "divide",
    "matmul",
    "abs",
    "sqrt",
    "threshold",
    "rescale",
    "calc",
    "crop",
]


def correlate(
    array: Any,
    weights: Weights,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    flip: bool = False,
    normalize: bool = False,
    scale: float = 1,
    offset: float = 0,
    alpha: str | None = None,
    method: str = "auto",
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The weighted sum of each window.

    out[y, x] = scale * sum(w[j, i] * image[y + j - anchor_y, x + i - anchor_x]) + offset

    weights: A text, .npy or image file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
        gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen or emboss. It may be
        an array too.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    flip: Turn the weights and the anchor by 180 degrees.
    normalize: Divide the weights by their sum, unless that is 0.
    scale (S): Multiply the sum by S (default 1).
    offset (B): Add B to the scaled sum (default 0).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.
    method: How to sum a large dense window: auto, direct or fft (default auto).

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().correlate(
        weights=weights,
        border=border,
        anchor=anchor,
        flip=flip,
        normalize=normalize,
        scale=scale,
        offset=offset,
        alpha=alpha,
        method=method,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def convolve(
    array: Any,
    weights: Weights,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    flip: bool = False,
    normalize: bool = False,
    scale: float = 1,
    offset: float = 0,
    alpha: str | None = None,
    method: str = "auto",
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The weighted sum with the weights and the anchor turned by 180 degrees.

    weights: A text, .npy or image file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
        gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen or emboss. It may be
        an array too.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    flip: Turn the weights and the anchor by 180 degrees.
    normalize: Divide the weights by their sum, unless that is 0.
    scale (S): Multiply the sum by S (default 1).
    offset (B): Add B to the scaled sum (default 0).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.
    method: How to sum a large dense window: auto, direct or fft (default auto).

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().convolve(
        weights=weights,
        border=border,
        anchor=anchor,
        flip=flip,
        normalize=normalize,
        scale=scale,
        offset=offset,
        alpha=alpha,
        method=method,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def stencil(
    array: Any,
    weights: Weights,
    *,
    steps: int = 1,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    normalize: bool = False,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The weighted sum, applied many times.

    weights: A text, .npy or image file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
        gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen or emboss. It may be
        an array too.
    steps: How often a stencil or a program is applied (default 1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    normalize: Divide the weights by their sum, unless that is 0.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().stencil(
        weights=weights,
        steps=steps,
        border=border,
        anchor=anchor,
        normalize=normalize,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def srad(
    array: Any,
    iterations: int,
    *,
    lambda_: float = 0.5,
    roi: Sequence[int] | str | None = None,
    q0: float | None = None,
    decay: float = 0,
    domain: str = "auto",
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Speckle-reducing anisotropic diffusion.

    iterations: The number of iterations.
    lambda_ (L): SRAD's time step, in (0, 1] (default 0.5).
    roi: Where SRAD measures speckle, by default everywhere; X,Y,Z,W,H,D in a volume; or the word, for
        the median of local measures: auto. It is a sequence of those numbers.
    q0 (Q): SRAD's speckle scale, in place of measuring it.
    decay (R): Iteration t uses q0 exp(-R t) (default 0).
    domain: What SRAD diffuses; auto is exp for integers and linear for floats: auto, exp or linear
        (default auto).

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().srad(
        iterations=iterations,
        lambda_=lambda_,
        roi=roi,
        q0=q0,
        decay=decay,
        domain=domain,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def median(
    array: Any,
    size: Size,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The median of each window.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().median(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def percentile(
    array: Any,
    size: Size,
    *,
    percent: float = 50,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """A percentile of each window.

    Of the n values in order, the one at index min(n - 1, floor(n * percent / 100))

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    percent (P): Which percentile, in [0, 100] (default 50).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().percentile(
        size=size,
        percent=percent,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def erode(
    array: Any,
    size: Size,
    *,
    border: str = "ignore",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The minimum of each window.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default ignore).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().erode(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def dilate(
    array: Any,
    size: Size,
    *,
    border: str = "ignore",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The maximum of each window.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default ignore).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().dilate(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def open(
    array: Any,
    size: Size,
    *,
    border: str = "ignore",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Erode, then dilate: removes bright details that the window does not fit in.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default ignore).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().open(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def close(
    array: Any,
    size: Size,
    *,
    border: str = "ignore",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Dilate, then erode: fills dark details that the window does not fit in.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default ignore).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().close(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def top_hat(
    array: Any,
    size: Size,
    *,
    border: str = "ignore",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The image minus its opening: the bright details, without the background.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default ignore).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().top_hat(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def black_hat(
    array: Any,
    size: Size,
    *,
    border: str = "ignore",
    anchor: Sequence[int] | None = None,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The closing minus the image: the dark details, without the background.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default ignore).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().black_hat(
        size=size,
        border=border,
        anchor=anchor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def unsharp(
    array: Any,
    sigma: float | Sequence[float] | str,
    *,
    amount: float = 1,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Sharpen by an unsharp mask.

    out = image + amount * (image - Gaussian)

    sigma: In pixels; SXxSY or SXxSYxSZ gives one for each axis. It may be numbers in the order of the
        image's axes too.
    amount (A): How strongly to sharpen (default 1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().unsharp(
        sigma=sigma,
        amount=amount,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def gradient(
    array: Any,
    sigma: float | Sequence[float] | str,
    *,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The magnitude of the Gaussian gradient, or with 0 of Sobel's.

    sigma: In pixels; SXxSY or SXxSYxSZ gives one for each axis. It may be numbers in the order of the
        image's axes too.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().gradient(
        sigma=sigma,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def dog(
    array: Any,
    sigmas: Sequence[float],
    *,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The difference of two Gaussians.

    out = Gaussian(S1) - Gaussian(S2)

    sigmas (S1,S2): In pixels; 0 stands for the image itself. It is two numbers.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().dog(
        sigmas=sigmas,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def lee(
    array: Any,
    size: Size,
    *,
    looks: float = 1,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Lee's speckle filter.

    out = mean + max(0, 1 - Cu2 / Ci2) * (centre - mean), with Ci2 = variance / mean^2

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    looks (L): The number of looks: speckle has Cu2 = 1 / L (default 1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().lee(
        size=size,
        looks=looks,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def kuan(
    array: Any,
    size: Size,
    *,
    looks: float = 1,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Kuan's speckle filter.

    out = mean + max(0, 1 - Cu2 / Ci2) / (1 + Cu2) * (centre - mean)

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    looks (L): The number of looks: speckle has Cu2 = 1 / L (default 1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().kuan(
        size=size,
        looks=looks,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def frost(
    array: Any,
    size: Size,
    *,
    damping: float = 0.1,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Frost's speckle filter.

    out = the mean under the weights exp(-damping * Ci2 * distance)

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    damping (K): How fast Frost's weights fall off (default 0.1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().frost(
        size=size,
        damping=damping,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def bilateral(
    array: Any,
    sigmas: Sequence[float],
    *,
    window: Size | None = None,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The mean under Gaussian weights of distance and of difference in value or colour.

    sigmas (SPACE,RANGE): The sigmas, in pixels and in the samples' units. The window's radius is ceil(2
        SPACE). It is two numbers.
    window: Replaces the filter's own window: N, WxH, WxHxD, a kernel file whose nonzero entries take
        part, or a shape: disk:R, ball:R, diamond:R or cross:R. It may be a boolean array too, or sizes
        in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().bilateral(
        sigmas=sigmas,
        window=window,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def program(
    array: Any,
    file: Program,
    *,
    set: Mapping[str, float] | None = None,
    with_: Image | Sequence[Image] | None = None,
    window: Size | None = None,
    steps: int = 1,
    border: str = "clamp",
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """A filter of your own, written in C.

    file: The filter's source. It is code, to be trusted like any other. It is a path, or a UserFilter.
    set: A value for one of the program's parameters. It is a dict.
    with_: A further image for the program to read, or an @NAME. Several are a list.
    window: Replaces the filter's own window: N, WxH, WxHxD, a kernel file whose nonzero entries take
        part, or a shape: disk:R, ball:R, diamond:R or cross:R. It may be a boolean array too, or sizes
        in the order of the image's axes.
    steps: How often a stencil or a program is applied (default 1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid, keep or ignore (default clamp).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().program(
        file=file,
        set=set,
        with_=with_,
        window=window,
        steps=steps,
        border=border,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def add(
    array: Any,
    second: Image,
    *,
    weights: Sequence[float] = (1, 1),
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The weighted sum of two images.

    out = A * image + B * second

    second: An image or an @NAME of the same size and channel count.
    weights (A,B): The weights of the two images (default 1,1). It is two numbers.
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().add(
        second=second,
        weights=weights,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def multiply(
    array: Any,
    factor: Image,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The product with a second image or a number.

    factor: A number, or an image of the same size and channel count.
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().multiply(
        factor=factor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def divide(
    array: Any,
    divisor: Image,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The quotient by a second image or a number.

    divisor: A number, or an image of the same size and channel count.
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().divide(
        divisor=divisor,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def matmul(
    array: Any,
    right: Image,
    *,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The matrix product of two one-channel float arrays.

    out = image @ right

    right: A matrix with as many rows as the image has columns.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().matmul(
        right=right,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def abs(
    array: Any,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The absolute value of each sample.

    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().abs(
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def sqrt(
    array: Any,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """The square root of each sample.

    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().sqrt(
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def threshold(
    array: Any,
    level: float,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """1 above T, or an integer output's full scale, and elsewhere 0.

    level (T): The highest value that gives 0.
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().threshold(
        level=level,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def rescale(
    array: Any,
    range: Sequence[float] | str,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """Map a range, or with auto the image's own, to the output type's (0 to 1 for floats).

    range (LO,HI): The values that become the two ends, or the word: auto. It is two numbers.
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().rescale(
        range=range,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def calc(
    array: Any,
    expression: str,
    *,
    alpha: str | None = None,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """An expression on the samples of each pixel.

    expression: C's operators on x, channels such as x[3], and @NAMEs. Several with commas between them
        are the result's channels.
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().calc(
        expression=expression,
        alpha=alpha,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )


def crop(
    array: Any,
    region: Sequence[int],
    *,
    axes: str | None = None,
    type: DTypeLike | None = None,
    device: str | None = None,
    nodata: float | str | None = None,
    fill: bool = False,
    out_nodata: float | None = None,
) -> Any:
    """A part of the image.

    region: Its first pixel and its size; X,Y,Z,W,H,D in a volume. It is a sequence of those numbers.

    axes, type, device, nodata, fill and out_nodata are as for Pipeline.run().
    """
    step = ChunkedPipeline().crop(
        region=region,
    )
    return step.run(
        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, out_nodata=out_nodata
    )
