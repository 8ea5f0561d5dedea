"""Each operation as one call. The keywords are those of the Pipeline step and of Pipeline.run()."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from ._arguments import Size, Weights
from ._context import DeviceArray
from ._pipeline import Pipeline

Image = ArrayLike | DeviceArray


def _apply(step: Callable[..., Pipeline], image: Image, argument: object, options: dict[str, Any]) -> Any:
    run = {name: options.pop(name) for name in ("output", "type", "device", "progress") if name in options}
    return step(Pipeline(), argument, **options).run(image, **run)


def correlate(image: Image, weights: Weights, **options: Any) -> Any:
    """The weighted sum of each window. Takes border, anchor, flip, normalize, scale, offset and alpha."""
    return _apply(Pipeline.correlate, image, weights, options)


def convolve(image: Image, weights: Weights, **options: Any) -> Any:
    """correlate() with the weights and the anchor turned by 180 degrees."""
    return _apply(Pipeline.convolve, image, weights, options)


def stencil(image: Image, weights: Weights, **options: Any) -> Any:
    """correlate(), many times. Takes steps, border, anchor and normalize."""
    return _apply(Pipeline.stencil, image, weights, options)


def srad(image: Image, iterations: int, **options: Any) -> Any:
    """Speckle-reducing anisotropic diffusion. Takes lambda_, roi, q0, decay and domain."""
    return _apply(Pipeline.srad, image, iterations, options)


def median(image: Image, size: Size, **options: Any) -> Any:
    """The median of each window of N, "WxH" or (H, W). Takes border and anchor."""
    return _apply(Pipeline.median, image, size, options)


def erode(image: Image, size: Size, **options: Any) -> Any:
    """The minimum of each window. Takes border and anchor."""
    return _apply(Pipeline.erode, image, size, options)


def dilate(image: Image, size: Size, **options: Any) -> Any:
    """The maximum of each window. Takes border and anchor."""
    return _apply(Pipeline.dilate, image, size, options)


def add(image: Image, second: Image, **options: Any) -> Any:
    """a * image + b * second, saturating for integers. Takes weights=(a, b)."""
    return _apply(Pipeline.add, image, second, options)


def matmul(image: Image, right: Image, **options: Any) -> Any:
    """The matrix product image @ right, of float arrays."""
    return _apply(Pipeline.matmul, image, right, options)
