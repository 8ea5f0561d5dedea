"""What the peers have in common."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass
class Job:
    """One of the benchmark's cases, with its data."""

    case: str
    image: np.ndarray
    weights: np.ndarray

    @property
    def family(self) -> str:
        return self.case.split("-")[0]

    @property
    def side(self) -> int:
        return int(self.case.split("-")[1])

    @property
    def factor(self) -> np.ndarray:
        """The row, and the column, of a Gaussian."""
        row: np.ndarray = self.weights.sum(axis=0).astype(np.float32)
        return row


def by_the_clock(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return 1e3 * (time.perf_counter() - start)


@dataclass
class Call:
    """One way in which a peer does a job."""

    name: str
    run: Callable[[], object]
    fetch: Callable[[], np.ndarray]
    timer: Callable[[Callable[[], object]], float] = by_the_clock

    def milliseconds(self) -> float:
        """The median of 3 to 31 runs after a warm-up, as in the benchmark."""
        self.run()
        times: list[float] = []
        while len(times) < 3 or (len(times) < 31 and sum(times) < 500):
            times.append(self.timer(self.run))
        return statistics.median(times)
