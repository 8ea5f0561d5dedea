# Made from the operations' descriptors by the build target `generate`. Do not edit.
"""Each operation as one call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import DTypeLike

from ._arguments import Array, Size, Weights
from ._context import Context, DeviceArray
from ._one_step import one_step
from ._pipeline import Pipeline
from ._settings import Image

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
    "add",
    "matmul",
    "abs",
]


def correlate(
    image: Image,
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
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The weighted sum of each window.

    out[y, x] = scale * sum(w[j, i] * image[y + j - anchor_y, x + i - anchor_x]) + offset

    weights: A text or .npy file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
        gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen or emboss. It may be
        an array too.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    flip: Turn the weights and the anchor by 180 degrees.
    normalize: Divide the weights by their sum, unless that is 0.
    scale (S): Multiply the sum by S (default 1).
    offset (B): Add B to the scaled sum (default 0).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.
    method: How to sum a large dense window: auto, direct or fft (default auto).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.correlate,
        weights,
        border=border,
        anchor=anchor,
        flip=flip,
        normalize=normalize,
        scale=scale,
        offset=offset,
        alpha=alpha,
        method=method,
    )
    return step._run(image, axes, output, type, device, progress)


def convolve(
    image: Image,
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
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The weighted sum with the weights and the anchor turned by 180 degrees.

    weights: A text or .npy file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
        gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen or emboss. It may be
        an array too.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    flip: Turn the weights and the anchor by 180 degrees.
    normalize: Divide the weights by their sum, unless that is 0.
    scale (S): Multiply the sum by S (default 1).
    offset (B): Add B to the scaled sum (default 0).
    alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
        it says that the last channel is alpha.
    method: How to sum a large dense window: auto, direct or fft (default auto).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.convolve,
        weights,
        border=border,
        anchor=anchor,
        flip=flip,
        normalize=normalize,
        scale=scale,
        offset=offset,
        alpha=alpha,
        method=method,
    )
    return step._run(image, axes, output, type, device, progress)


def stencil(
    image: Image,
    weights: Weights,
    *,
    steps: int = 1,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    normalize: bool = False,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The weighted sum, applied many times.

    weights: A text or .npy file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
        gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen or emboss. It may be
        an array too.
    steps: How often a stencil is applied (default 1).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).
    normalize: Divide the weights by their sum, unless that is 0.

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.stencil,
        weights,
        steps=steps,
        border=border,
        anchor=anchor,
        normalize=normalize,
    )
    return step._run(image, axes, output, type, device, progress)


def srad(
    image: Image,
    iterations: int,
    *,
    lambda_: float = 0.5,
    roi: Sequence[int] | None = None,
    q0: float | None = None,
    decay: float = 0,
    domain: str = "auto",
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """Speckle-reducing anisotropic diffusion.

    iterations: The number of iterations.
    lambda_ (L): SRAD's time step, in (0, 1] (default 0.5).
    roi: Where SRAD measures speckle, by default everywhere; X,Y,Z,W,H,D in a volume. It is a sequence
        of those numbers.
    q0 (Q): SRAD's speckle scale, in place of measuring it.
    decay (R): Iteration t uses q0 exp(-R t) (default 0).
    domain: What SRAD diffuses; auto is exp for integers and linear for floats: auto, exp or linear
        (default auto).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.srad,
        iterations,
        lambda_=lambda_,
        roi=roi,
        q0=q0,
        decay=decay,
        domain=domain,
    )
    return step._run(image, axes, output, type, device, progress)


def median(
    image: Image,
    size: Size,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The median of each window.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.median,
        size,
        border=border,
        anchor=anchor,
    )
    return step._run(image, axes, output, type, device, progress)


def percentile(
    image: Image,
    size: Size,
    *,
    percent: float = 50,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """A percentile of each window.

    Of the n values in order, the one at index min(n - 1, floor(n * percent / 100))

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    percent (P): Which percentile, in [0, 100] (default 50).
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.percentile,
        size,
        percent=percent,
        border=border,
        anchor=anchor,
    )
    return step._run(image, axes, output, type, device, progress)


def erode(
    image: Image,
    size: Size,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The minimum of each window.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.erode,
        size,
        border=border,
        anchor=anchor,
    )
    return step._run(image, axes, output, type, device, progress)


def dilate(
    image: Image,
    size: Size,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The maximum of each window.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.dilate,
        size,
        border=border,
        anchor=anchor,
    )
    return step._run(image, axes, output, type, device, progress)


def open(
    image: Image,
    size: Size,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """Erode, then dilate: removes bright details that the window does not fit in.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.open,
        size,
        border=border,
        anchor=anchor,
    )
    return step._run(image, axes, output, type, device, progress)


def close(
    image: Image,
    size: Size,
    *,
    border: str = "clamp",
    anchor: Sequence[int] | None = None,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """Dilate, then erode: fills dark details that the window does not fit in.

    size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
        diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
    border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
        valid or keep (default clamp).
    anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
        volume. It is (x, y) or (x, y, z).

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = one_step(
        Pipeline.close,
        size,
        border=border,
        anchor=anchor,
    )
    return step._run(image, axes, output, type, device, progress)


def add(
    image: Image,
    second: Image,
    *,
    weights: Sequence[float] = (1, 1),
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The weighted sum of two images.

    out = A * image + B * second

    second: An image of the same size and channel count.
    weights (A,B): The weights of the two images (default 1,1). It is two numbers.

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = Pipeline().add(
        second=second,
        weights=weights,
    )
    return step._run(image, axes, output, type, device, progress)


def matmul(
    image: Image,
    right: Image,
    *,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The matrix product of two one-channel float arrays.

    out = image @ right

    right: A matrix with as many rows as the image has columns.

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = Pipeline().matmul(
        right=right,
    )
    return step._run(image, axes, output, type, device, progress)


def abs(
    image: Image,
    *,
    axes: str | None = None,
    output: Array | DeviceArray | None = None,
    type: DTypeLike | None = None,
    device: Context | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Any:
    """The absolute value of each sample.

    axes, output, type, device and progress are as for Pipeline.run().
    """
    step = Pipeline().abs()
    return step._run(image, axes, output, type, device, progress)
