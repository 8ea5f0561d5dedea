"""The jobs that are timed as whole calls: listed, drawn at random, or by the size of their window."""

import math
from dataclasses import dataclass

import numpy as np

BORDERS = ["clamp", "symmetric", "reflect101", "wrap", "constant:0"]


@dataclass(frozen=True)
class Task:
    operation: str  # dense, gaussian, box, median or erode
    side: int
    dtype: str = "f4"
    shape: tuple[int, ...] = (2048, 2048)
    border: str = "clamp"
    form: str = "square"  # Or disk, or row.
    method: str = "auto"
    new_weights: bool = False  # In each call.
    target: float | None = None  # So many times as fast as the best peer.

    def __str__(self) -> str:
        plain = ("square", "auto", "clamp")
        words = [word for word in (self.form, self.method, self.border) if word not in plain]
        words += ["new weights"] if self.new_weights else []
        kind = np.dtype(self.dtype)
        size = "x".join(map(str, self.shape))
        return " ".join([self.operation, str(self.side), f"{kind.kind}{8 * kind.itemsize}", size, *words])

    @property
    def window(self) -> tuple[int, int]:
        return (1 if self.form == "row" else self.side, self.side)

    @property
    def sigma(self) -> float:
        return (self.side - 1) / 6

    def image(self) -> np.ndarray:
        random = np.random.default_rng(1)
        if self.dtype[0] == "u":
            return random.integers(
                0, np.iinfo(self.dtype).max, self.shape, np.dtype(self.dtype), endpoint=True
            )
        return random.random(self.shape, np.float32).astype(self.dtype)

    def weights(self, seed: int = 0) -> np.ndarray:
        weights = np.random.default_rng(seed).random(self.window)
        return np.asarray(weights / weights.sum(), np.float64 if self.dtype == "f8" else np.float32)

    def footprint(self) -> np.ndarray:
        if self.form != "disk":
            return np.ones(self.window, bool)
        y, x = np.indices(self.window) - self.side // 2
        return np.asarray(x * x + y * y <= (self.side // 2) ** 2)


def drawn(count: int, seed: int) -> list[Task]:
    """Windows and sizes are log-uniform. Large dense sums of floats ask for the FFT, as peers use one."""
    random = np.random.default_rng(seed)

    def between(low: int, high: int) -> int:
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    def one() -> Task:
        operation = str(random.choice(["dense", "gaussian", "box", "median", "erode"]))
        form = "disk" if operation in ("median", "erode") and random.random() < 1 / 3 else "square"
        side = between(3, 301) | (operation == "gaussian" or form == "disk")
        dtype = str(random.choice(["u1", "u2", "f4", "f8"]))
        channels = int(random.choice([1, 1, 1, 2, 3, 3, 4]))
        shape = (between(256, 4096), between(256, 4096), channels)[: 3 if channels > 1 else 2]
        method = "fft" if operation == "dense" and dtype[0] == "f" and side >= 25 else "auto"
        return Task(operation, side, dtype, shape, str(random.choice(BORDERS)), form, method)

    return [one() for _ in range(count)]


def by_size(on_gpu: bool) -> list[Task]:
    shape = (4096, 4096) if on_gpu else (2048, 2048)
    sides = (3, 5, 7, 9, 11, 15, 17, 23, 25, 31, 33, 51, 75, 127, 129, 201, 301)
    return [
        Task(operation, side, "u1", shape)
        for operation in ("dense", "gaussian", "median", "erode")
        for side in sides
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
