"""Steps that run in order on the device."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import (
    Array,
    Size,
    Weights,
    as_array,
    as_rows,
    kernel_of,
    readable_rows,
    sample_type,
    shape_of,
    sizes_of,
    window_of,
)
from ._context import Context, DeviceArray, context_of

Place = Sequence[int] | None


def _operand(image: ArrayLike | DeviceArray) -> _core.Operand:
    return _core.Operand(image._image if isinstance(image, DeviceArray) else readable_rows(as_array(image)))


class Pipeline:
    """A chain of steps that pass floating point to one another, so that it rounds once.

    The options are the command's. An anchor is (x, y), and a region (x, y, width, height).
    """

    def __init__(self) -> None:
        self._core = _core.Pipeline()
        self._alpha = False
        self._warns = True

    def correlate(
        self,
        weights: Weights,
        *,
        border: str = "clamp",
        anchor: Place = None,
        flip: bool = False,
        normalize: bool = False,
        scale: float = 1,
        offset: float = 0,
        alpha: str | None = None,
    ) -> Pipeline:
        """out[y, x] = scale * sum(weights[j, i] * image[y + j - anchor_y, x + i - anchor_x]) + offset

        `weights` is an array, or what the command's --kernel takes. Giving `alpha` ("auto", "premultiply",
        "keep" or "separate") says that the image's last channel is alpha.
        """
        mode = alpha or "auto"
        self._core.correlate(
            kernel_of(weights), border, anchor, bool(flip), bool(normalize), scale, offset, mode
        )
        self._alpha |= alpha is not None
        return self

    def convolve(self, weights: Weights, *, flip: bool = False, **options: Any) -> Pipeline:
        """correlate() with the weights and the anchor turned by 180 degrees."""
        return self.correlate(weights, flip=not flip, **options)

    def stencil(
        self,
        weights: Weights,
        *,
        steps: int = 1,
        border: str = "clamp",
        anchor: Place = None,
        normalize: bool = False,
    ) -> Pipeline:
        """correlate(), `steps` times."""
        self._core.stencil(kernel_of(weights), steps, border, anchor, bool(normalize))
        return self

    def srad(
        self,
        iterations: int,
        *,
        lambda_: float = 0.5,
        roi: Place = None,
        q0: float | None = None,
        decay: float = 0,
        domain: str = "auto",
    ) -> Pipeline:
        """Speckle-reducing anisotropic diffusion."""
        if roi is not None and (len(roi) != 4 or min(roi) < 0):
            raise _core.InvalidArgument(f"a region is (x, y, width, height), none below 0, not {roi}")
        self._core.srad(iterations, _core.SradOptions(lambda_, roi, q0, decay, domain))
        return self

    def median(self, size: Size, *, border: str = "clamp", anchor: Place = None) -> Pipeline:
        """The median of each window, whose size is N, "WxH" or (H, W)."""
        self._core.median(window_of(size), border, anchor)
        return self

    def erode(self, size: Size, *, border: str = "clamp", anchor: Place = None) -> Pipeline:
        """The minimum of each window."""
        self._core.erode(window_of(size), border, anchor)
        return self

    def dilate(self, size: Size, *, border: str = "clamp", anchor: Place = None) -> Pipeline:
        """The maximum of each window."""
        self._core.dilate(window_of(size), border, anchor)
        return self

    def add(self, second: ArrayLike | DeviceArray, *, weights: Sequence[float] = (1, 1)) -> Pipeline:
        """weights[0] * image + weights[1] * second"""
        first_weight, second_weight = weights
        self._core.add(_operand(second), first_weight, second_weight)
        return self

    def matmul(self, right: ArrayLike | DeviceArray) -> Pipeline:
        """The matrix product image @ right."""
        self._core.matmul(_operand(right))
        return self

    def _output_shape(self, shape: tuple[int, ...], source: DTypeLike, result: DTypeLike) -> tuple[int, ...]:
        return shape_of(
            self._core.output_sizes(sizes_of(shape, source), sample_type(result).itemsize), len(shape)
        )

    @overload
    def run(
        self,
        image: DeviceArray,
        *,
        output: DeviceArray | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
    ) -> DeviceArray: ...

    @overload
    def run(
        self,
        image: ArrayLike,
        *,
        output: Array | None = ...,
        type: DTypeLike | None = ...,
        device: Context | str | None = ...,
        progress: Callable[[float], object] | None = ...,
    ) -> Array: ...

    def run(
        self,
        image: Any,
        *,
        output: Any = None,
        type: DTypeLike | None = None,
        device: Context | str | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Any:
        """Gives a NumPy array for a NumPy array, and a DeviceArray for a DeviceArray.

        `output` takes the result, and may be the image itself. `type` is the result's, by default the
        image's. `progress` hears the share that is done, and cancels the run by returning False.
        """
        resident = isinstance(image, DeviceArray)
        image = image if resident else as_array(image)
        if output is not None and not isinstance(output, DeviceArray if resident else np.ndarray):
            raise TypeError(
                f"output must be a {'DeviceArray' if resident else 'NumPy array'}, as the image is"
            )
        dtype = sample_type(type if type is not None else (image if output is None else output).dtype)
        shape = self._output_shape(image.shape, image.dtype, dtype)
        if output is not None and (output.shape != shape or sample_type(output.dtype) != dtype):
            raise _core.InvalidArgument(
                f"the result is {shape} of {dtype}, but output is {output.shape} of {output.dtype}"
            )

        if resident:
            context = image.context if device is None else context_of(device)
            output = output or DeviceArray(
                context, context._core.allocate(sizes_of(shape, dtype)), len(shape)
            )
            self._core.run_device(context._core, image._image, output._image, self._alpha, progress)
            return output

        output = np.empty(shape, dtype) if output is None else output
        if not output.flags.writeable:
            raise _core.InvalidArgument("output is read-only")
        direct = output if as_rows(output) is not None else np.empty(shape, dtype)
        self._core.run_host(
            context_of(device)._core,
            readable_rows(image),
            readable_rows(direct),
            self._alpha,
            progress,
            self._warns,
        )
        if direct is not output:
            output[...] = direct
        return output
