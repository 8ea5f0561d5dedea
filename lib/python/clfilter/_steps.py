# Made from the operations' descriptors by the build target `generate`. Do not edit.
"""A method for each operation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from . import _settings
from ._arguments import Size, Weights
from ._settings import Image, Program
from ._step_list import StepList

_Self = TypeVar("_Self", bound="Steps")


class Steps(StepList):
    def correlate(
        self: _Self,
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
    ) -> _Self:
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
        """
        self._add(
            "correlate",
            ("weights", _settings.weights, weights),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("flip", _settings.flag, flip),
            ("normalize", _settings.flag, normalize),
            ("scale", _settings.number, scale),
            ("offset", _settings.number, offset),
            ("alpha", _settings.text, alpha),
            ("method", _settings.text, method),
        )
        return self

    def convolve(
        self: _Self,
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
    ) -> _Self:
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
        """
        self._add(
            "convolve",
            ("weights", _settings.weights, weights),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("flip", _settings.flag, flip),
            ("normalize", _settings.flag, normalize),
            ("scale", _settings.number, scale),
            ("offset", _settings.number, offset),
            ("alpha", _settings.text, alpha),
            ("method", _settings.text, method),
        )
        return self

    def stencil(
        self: _Self,
        weights: Weights,
        *,
        steps: int = 1,
        border: str = "clamp",
        anchor: Sequence[int] | None = None,
        normalize: bool = False,
    ) -> _Self:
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
        """
        self._add(
            "stencil",
            ("weights", _settings.weights, weights),
            ("steps", _settings.count, steps),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("normalize", _settings.flag, normalize),
        )
        return self

    def srad(
        self: _Self,
        iterations: int,
        *,
        lambda_: float = 0.5,
        roi: Sequence[int] | str | None = None,
        q0: float | None = None,
        decay: float = 0,
        domain: str = "auto",
    ) -> _Self:
        """Speckle-reducing anisotropic diffusion.

        iterations: The number of iterations.
        lambda_ (L): SRAD's time step, in (0, 1] (default 0.5).
        roi: Where SRAD measures speckle, by default everywhere; X,Y,Z,W,H,D in a volume; or the word, for
            the median of local measures: auto. It is a sequence of those numbers.
        q0 (Q): SRAD's speckle scale, in place of measuring it.
        decay (R): Iteration t uses q0 exp(-R t) (default 0).
        domain: What SRAD diffuses; auto is exp for integers and linear for floats: auto, exp or linear
            (default auto).
        """
        self._add(
            "srad",
            ("iterations", _settings.count, iterations),
            ("lambda", _settings.number, lambda_),
            ("roi", _settings.numbers, roi),
            ("q0", _settings.number, q0),
            ("decay", _settings.number, decay),
            ("domain", _settings.text, domain),
        )
        return self

    def median(
        self: _Self,
        size: Size,
        *,
        border: str = "clamp",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """The median of each window.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "median",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def percentile(
        self: _Self,
        size: Size,
        *,
        percent: float = 50,
        border: str = "clamp",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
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
        """
        self._add(
            "percentile",
            ("size", _settings.footprint, size),
            ("percent", _settings.number, percent),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def erode(
        self: _Self,
        size: Size,
        *,
        border: str = "ignore",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """The minimum of each window.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default ignore).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "erode",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def dilate(
        self: _Self,
        size: Size,
        *,
        border: str = "ignore",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """The maximum of each window.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default ignore).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "dilate",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def open(
        self: _Self,
        size: Size,
        *,
        border: str = "ignore",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """Erode, then dilate: removes bright details that the window does not fit in.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default ignore).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "open",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def close(
        self: _Self,
        size: Size,
        *,
        border: str = "ignore",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """Dilate, then erode: fills dark details that the window does not fit in.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default ignore).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "close",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def top_hat(
        self: _Self,
        size: Size,
        *,
        border: str = "ignore",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """The image minus its opening: the bright details, without the background.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default ignore).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "top_hat",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def black_hat(
        self: _Self,
        size: Size,
        *,
        border: str = "ignore",
        anchor: Sequence[int] | None = None,
        alpha: str | None = None,
    ) -> _Self:
        """The closing minus the image: the dark details, without the background.

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default ignore).
        anchor: The place in the window that lies on the output pixel, by default the middle; X,Y,Z in a
            volume. It is (x, y) or (x, y, z).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "black_hat",
            ("size", _settings.footprint, size),
            ("border", _settings.text, border),
            ("anchor", _settings.numbers, anchor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def unsharp(
        self: _Self,
        sigma: float | Sequence[float] | str,
        *,
        amount: float = 1,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
        """Sharpen by an unsharp mask.

        out = image + amount * (image - Gaussian)

        sigma: In pixels; SXxSY or SXxSYxSZ gives one for each axis. It may be numbers in the order of the
            image's axes too.
        amount (A): How strongly to sharpen (default 1).
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "unsharp",
            ("sigma", _settings.sigma, sigma),
            ("amount", _settings.number, amount),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def gradient(
        self: _Self,
        sigma: float | Sequence[float] | str,
        *,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
        """The magnitude of the Gaussian gradient, or with 0 of Sobel's.

        sigma: In pixels; SXxSY or SXxSYxSZ gives one for each axis. It may be numbers in the order of the
            image's axes too.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "gradient",
            ("sigma", _settings.sigma, sigma),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def dog(
        self: _Self,
        sigmas: Sequence[float],
        *,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
        """The difference of two Gaussians.

        out = Gaussian(S1) - Gaussian(S2)

        sigmas (S1,S2): In pixels; 0 stands for the image itself. It is two numbers.
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "dog",
            ("sigmas", _settings.numbers, sigmas),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def lee(
        self: _Self,
        size: Size,
        *,
        looks: float = 1,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
        """Lee's speckle filter.

        out = mean + max(0, 1 - Cu2 / Ci2) * (centre - mean), with Ci2 = variance / mean^2

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        looks (L): The number of looks: speckle has Cu2 = 1 / L (default 1).
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "lee",
            ("size", _settings.footprint, size),
            ("looks", _settings.number, looks),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def kuan(
        self: _Self,
        size: Size,
        *,
        looks: float = 1,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
        """Kuan's speckle filter.

        out = mean + max(0, 1 - Cu2 / Ci2) / (1 + Cu2) * (centre - mean)

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        looks (L): The number of looks: speckle has Cu2 = 1 / L (default 1).
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "kuan",
            ("size", _settings.footprint, size),
            ("looks", _settings.number, looks),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def frost(
        self: _Self,
        size: Size,
        *,
        damping: float = 0.1,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
        """Frost's speckle filter.

        out = the mean under the weights exp(-damping * Ci2 * distance)

        size: N, WxH, WxHxD, a kernel file whose nonzero entries take part, or a shape: disk:R, ball:R,
            diamond:R or cross:R. It may be a boolean array too, or sizes in the order of the image's axes.
        damping (K): How fast Frost's weights fall off (default 0.1).
        border: What a window sees beyond the image: clamp, symmetric, reflect101, wrap, zero, constant:V,
            valid, keep or ignore (default clamp).
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "frost",
            ("size", _settings.footprint, size),
            ("damping", _settings.number, damping),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def bilateral(
        self: _Self,
        sigmas: Sequence[float],
        *,
        window: Size | None = None,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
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
        """
        self._add(
            "bilateral",
            ("sigmas", _settings.numbers, sigmas),
            ("window", _settings.footprint, window),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def program(
        self: _Self,
        file: Program,
        *,
        set: Mapping[str, float] | None = None,
        with_: Image | Sequence[Image] | None = None,
        window: Size | None = None,
        steps: int = 1,
        border: str = "clamp",
        alpha: str | None = None,
    ) -> _Self:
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
        """
        self._add(
            "program",
            ("file", _settings.program, file),
            ("set", _settings.assignments, set),
            ("with", _settings.images, with_),
            ("window", _settings.footprint, window),
            ("steps", _settings.count, steps),
            ("border", _settings.text, border),
            ("alpha", _settings.text, alpha),
        )
        return self

    def add(
        self: _Self,
        second: Image,
        *,
        weights: Sequence[float] = (1, 1),
        alpha: str | None = None,
    ) -> _Self:
        """The weighted sum of two images.

        out = A * image + B * second

        second: An image or an @NAME of the same size and channel count.
        weights (A,B): The weights of the two images (default 1,1). It is two numbers.
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "add",
            ("second", _settings.image, second),
            ("weights", _settings.numbers, weights),
            ("alpha", _settings.text, alpha),
        )
        return self

    def multiply(
        self: _Self,
        factor: Image,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """The product with a second image or a number.

        factor: A number, or an image of the same size and channel count.
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "multiply",
            ("factor", _settings.image_or_number, factor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def divide(
        self: _Self,
        divisor: Image,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """The quotient by a second image or a number.

        divisor: A number, or an image of the same size and channel count.
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "divide",
            ("divisor", _settings.image_or_number, divisor),
            ("alpha", _settings.text, alpha),
        )
        return self

    def matmul(
        self: _Self,
        right: Image,
    ) -> _Self:
        """The matrix product of two one-channel float arrays.

        out = image @ right

        right: A matrix with as many rows as the image has columns.
        """
        self._add(
            "matmul",
            ("right", _settings.image, right),
        )
        return self

    def abs(
        self: _Self,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """The absolute value of each sample.

        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "abs",
            ("alpha", _settings.text, alpha),
        )
        return self

    def sqrt(
        self: _Self,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """The square root of each sample.

        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "sqrt",
            ("alpha", _settings.text, alpha),
        )
        return self

    def threshold(
        self: _Self,
        level: float,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """1 above T, or an integer output's full scale, and elsewhere 0.

        level (T): The highest value that gives 0.
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "threshold",
            ("level", _settings.number, level),
            ("alpha", _settings.text, alpha),
        )
        return self

    def rescale(
        self: _Self,
        range: Sequence[float] | str,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """Map a range, or with auto the image's own, to the output type's (0 to 1 for floats).

        range (LO,HI): The values that become the two ends, or the word: auto. It is two numbers.
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "rescale",
            ("range", _settings.numbers, range),
            ("alpha", _settings.text, alpha),
        )
        return self

    def calc(
        self: _Self,
        expression: str,
        *,
        alpha: str | None = None,
    ) -> _Self:
        """An expression on the samples of each pixel.

        expression: C's operators on x, channels such as x[3], and @NAMEs. Several with commas between them
            are the result's channels.
        alpha: What to do with an alpha channel: auto, premultiply, keep or separate (default auto). Giving
            it says that the last channel is alpha.
        """
        self._add(
            "calc",
            ("expression", _settings.text, expression),
            ("alpha", _settings.text, alpha),
        )
        return self

    def crop(
        self: _Self,
        region: Sequence[int],
    ) -> _Self:
        """A part of the image.

        region: Its first pixel and its size; X,Y,Z,W,H,D in a volume. It is a sequence of those numbers.
        """
        self._add(
            "crop",
            ("region", _settings.numbers, region),
        )
        return self
