"""The jobs that are timed as whole calls: listed, drawn at random, or by the size of their window."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

BORDERS = ["clamp", "symmetric", "reflect101", "wrap", "constant:0"]


@dataclass(frozen=True)
class Task:
    operation: str  # dense, gaussian, box, median or erode; and without peers copy, stencil and srad
    side: int
    dtype: str = "f4"
    shape: tuple[int, ...] = (2048, 2048)
    border: str = "clamp"
    form: str = "square"  # Or disk, or row.
    method: str = "auto"
    new_weights: bool = False  # In each call.
    target: float | None = None  # So many times as fast as the best peer.
    depth: int = 0  # The window's, if the image is a volume of Z x Y x X. A disk is then a ball.

    def __str__(self) -> str:
        plain = ("square", "auto", "clamp")
        words = [word for word in (self.form, self.method, self.border) if word not in plain]
        words += ["new weights"] if self.new_weights else []
        words += [f"volume {self.depth} deep"] if self.depth else []
        kind = np.dtype(self.dtype)
        size = "x".join(map(str, self.shape))
        return " ".join([self.operation, str(self.side), f"{kind.kind}{8 * kind.itemsize}", size, *words])

    @property
    def window(self) -> tuple[int, ...]:
        if self.depth:
            return (self.depth, self.side, self.side)
        return (1 if self.form == "row" else self.side, self.side)

    @property
    def axes(self) -> str | None:
        return "ZYX" if self.depth else None

    @property
    def sigma(self) -> float:
        return (self.side - 1) / 6

    def image(self) -> np.ndarray:
        random = np.random.default_rng(1)
        if self.dtype == "b1":
            return random.random(self.shape, np.float32) < 0.9
        if self.dtype[0] in "ui":
            return random.integers(
                np.iinfo(self.dtype).min,
                np.iinfo(self.dtype).max,
                self.shape,
                np.dtype(self.dtype),
                endpoint=True,
            )
        return random.random(self.shape, np.float32).astype(self.dtype)

    def weights(self, seed: int = 0) -> np.ndarray:
        weights = np.random.default_rng(seed).random(self.window)
        return np.asarray(weights / weights.sum(), np.float64 if self.dtype == "f8" else np.float32)

    def footprint(self) -> np.ndarray:
        if self.form != "disk":
            return np.ones(self.window, bool)
        offsets = np.indices(self.window) - self.side // 2
        return np.asarray((offsets * offsets).sum(axis=0) <= (self.side // 2) ** 2)


def drawn(count: int, seed: int) -> list[Task]:
    """Windows and sizes are log-uniform. Large dense sums of floats ask for the FFT, as peers use one.

    One job in five is a volume, and one in four has a type that pictures do not have.
    """
    random = np.random.default_rng(seed)

    def between(low: int, high: int) -> int:
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    def one() -> Task:
        operation = str(random.choice(["dense", "gaussian", "box", "median", "erode"]))
        form = "disk" if operation in ("median", "erode") and random.random() < 1 / 3 else "square"
        is_volume = random.random() < 1 / 5
        side = between(3, 31 if is_volume else 301) | (operation == "gaussian" or form == "disk")
        unusual = ["i1", "i2", "u4", "i4", "f2"] + ["b1"] * (operation in ("median", "erode"))
        dtype = str(random.choice(unusual if random.random() < 1 / 4 else ["u1", "u2", "f4", "f8"]))
        channels = int(random.choice([1, 1, 1, 2, 3, 3, 4]))
        shape = (between(256, 4096), between(256, 4096), channels)[: 3 if channels > 1 else 2]
        if is_volume:
            shape = (between(32, 256), between(64, 512), between(64, 512))
        is_large = side >= (9 if is_volume else 19)
        method = "fft" if operation == "dense" and dtype[0] == "f" and is_large else "auto"
        border = str(random.choice(BORDERS))
        return Task(operation, side, dtype, shape, border, form, method, depth=side * is_volume)

    return [one() for _ in range(count)]


def by_size(on_gpu: bool) -> list[Task]:
    shape = (4096, 4096) if on_gpu else (2048, 2048)
    sides = (3, 5, 7, 9, 11, 15, 17, 23, 25, 31, 33, 51, 75, 127, 129, 201, 301)
    return [
        Task(operation, side, "u1", shape)
        for operation in ("dense", "gaussian", "median", "erode")
        for side in sides
    ]


def listed_volumes(on_gpu: bool) -> list[Task]:
    def job(operation: str, side: int, target: float | None, dtype: str = "f4", **options: Any) -> Task:
        shape = (256, 512, 512) if on_gpu else (128, 256, 256)
        return replace(Task(operation, side, dtype, shape, target=target, depth=side), **options)

    against_a_copy = [job("copy", 1, None), job("stencil", 3, None), job("srad", 3, None)]
    if on_gpu:
        return [
            *(job("gaussian", side, target) for side, target in ((7, 5), (13, 4.5), (25, 4))),
            *(job("dense", side, target) for side, target in ((3, 4), (5, 7), (7, 10))),
            *(job("median", side, 10, "u2") for side in (3, 5)),
            job("erode", 7, 12, "u2", form="disk"),
            job("dense", 63, 1, method="fft", depth=31),
            *against_a_copy,
        ]
    return [
        *(job("gaussian", side, target) for side, target in ((7, 6), (25, 4))),
        job("dense", 5, 8),
        job("median", 3, 30, "u2"),
        job("erode", 7, 8, "u2", form="disk"),
        *against_a_copy,
    ]


def listed(on_gpu: bool) -> list[Task]:
    large = (4096, 4096)
    if on_gpu:
        return [
            Task("dense", 7, new_weights=True, target=2),
            Task("dense", 5, shape=(512, 512), target=1),
            *(Task("gaussian", side, shape=large, target=5) for side in (301, 901)),
            Task("box", 301, shape=large, target=10),
            *(Task("dense", side, shape=large, method="direct") for side in (129, 255)),
            *(Task("dense", side, shape=large, method="fft", target=1.2) for side in (63, 255, 511)),
            Task("median", 7, "u2", large),
            *(Task("median", side, shape=large) for side in (9, 15)),
            *(Task("median", 51, dtype, large) for dtype in ("u1", "u2", "f4")),
            *(Task("median", 101, dtype, large) for dtype in ("u1", "u2")),
            Task("median", 101, shape=(1, 1 << 24), form="row", target=5),
            Task("erode", 201, "u2", large, target=10),
            *(Task("erode", side, "u2", large, form="disk", target=8) for side in (11, 51)),
            Task("median", 11, "u2", large, form="disk", target=8),
        ]
    return [
        *(Task("gaussian", side, "u1", (*large, 3), target=1.2) for side in (7, 15)),
        *(Task("gaussian", side, target=8) for side in (301, 901)),
        *(Task("box", side, target=1) for side in (31, 301)),
        *(Task("dense", side, method="fft", target=1.5) for side in (63, 127, 255)),
        Task("median", 51, "u1", target=1),
        Task("median", 51, "u2", target=30),
        Task("erode", 201, "u2", target=2),
        Task("erode", 11, "u2", form="disk", target=1),
        Task("erode", 51, "u2", form="disk", target=3),
    ]
