"""Times five whole jobs in clfilter under `auto` and in its peers, and compares their results.

python3 apps/benchmark/peers/whole_jobs.py [--only JOB] [--peers LIST] [--json FILE]

Each way runs in a process of its own, with empty caches. Its first run is the cold time, and the median of
later ones the warm time. Reading and writing files are timed apart, with the files in the system's cache.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import job_inputs
import job_ways
import numpy as np
from calls import by_the_clock

WARM_TARGET = 5
CACHES = ["XDG_CACHE_HOME", "CLFILTER_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR"]


def _compare_tables(ours: np.ndarray, theirs: np.ndarray) -> str:
    difference = abs(ours[:, 0].mean() / theirs[:, 0].mean() - 1)
    return f"{len(ours)} and {len(theirs)} nuclei, whose mean size differs by {difference:.2%}"


def _compare_stacks(ours: np.ndarray, theirs: np.ndarray) -> str:
    """Each has its own border."""
    inner = (slice(24, -24),) * 3
    difference = np.abs(ours - theirs)[inner].mean() / ours[inner].mean()
    return f"away from the edges they differ by {difference:.2%} in the mean"


def _compare_masks(ours: np.ndarray, theirs: np.ndarray) -> str:
    return f"{(ours != theirs).mean():.3%} of the pixels differ"


def _compare_levels(ours: np.ndarray, theirs: np.ndarray) -> str:
    return f"they differ by {np.abs(ours.astype(np.float32) - theirs).mean():.2g} in the mean"


class Job(NamedTuple):
    peers_on_a_card: list[str]
    peers_on_a_cpu: list[str]
    compare: Callable[[np.ndarray, np.ndarray], str]


JOBS = {
    "nuclei": Job(["cucim"], ["diplib", "scikit_image"], _compare_tables),
    "deconvolution": Job(["cucim"], ["scikit_image"], _compare_stacks),
    "radar": Job(["cucim"], ["opencv"], _compare_masks),
    "photographs": Job(["kornia", "opencv"], ["opencv", "pillow"], _compare_levels),
    "tensors": Job(["kornia"], ["kornia"], _compare_levels),
}


def _median_time(run: Callable[[], object], seconds: float = 1) -> float:
    times = [by_the_clock(run)]
    while sum(times) < 1e3 * seconds and len(times) < 21:
        times.append(by_the_clock(run))
    return statistics.median(times)


def time_way(job: str, library: str, folder: Path) -> dict[str, float]:
    """In this process. The result is left in the folder."""
    way = getattr(job_ways, f"{job}_in_{library}")()
    data = way.read(folder)
    cold = by_the_clock(lambda: way.compute(data))
    if library == "clfilter":
        # The host stands in while programs are built.
        context, start = import_module("clfilter").default_context(), time.perf_counter()
        while (before := context.statistics["runs_on_host"]) and time.perf_counter() < start + 15:
            way.compute(data)
            if context.statistics["runs_on_host"] == before:
                break
    result = way.compute(data)
    np.save(folder / f"{library}.npy", np.asarray(result[0] if isinstance(result, list) else result))
    warm = _median_time(lambda: way.compute(data), 2)
    return {
        "cold": cold,
        "warm": warm,
        "read": _median_time(lambda: way.read(folder)),
        "write": _median_time(lambda: way.write(folder, result)),
    }


def time_in_new_process(job: str, library: str, folder: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as caches:
        command = [sys.executable, __file__, "--way", job, library, str(folder)]
        output = subprocess.check_output(command, env=os.environ | dict.fromkeys(CACHES, caches))
    times: dict[str, float] = json.loads(output.splitlines()[-1])
    return times


def run_job(name: str, is_on_card: bool, wanted: list[str] | None) -> dict[str, dict[str, float]]:
    job, times = JOBS[name], {}
    peers = [
        each
        for each in (job.peers_on_a_card if is_on_card else job.peers_on_a_cpu)
        if wanted is None or each in wanted
    ]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        getattr(job_inputs, f"make_{name}")(folder, is_on_card)
        for library in ["clfilter", *peers]:
            own = times[library] = time_in_new_process(name, library, folder)
            results = [np.load(folder / f"{each}.npy") for each in ("clfilter", library)]
            comparison = job.compare(*results) if library != "clfilter" else ""
            print(
                f"{name:14}{library:13}",
                *(f"{each:9.1f}" for each in own.values()),
                "",
                comparison,
                flush=True,
            )
    return times


def print_verdict(all_times: dict[str, dict[str, dict[str, float]]]) -> None:
    def gains(kind: str) -> dict[str, float]:
        return {
            name: min(own[kind] for library, own in times.items() if library != "clfilter")
            / times["clfilter"][kind]
            for name, times in all_times.items()
            if len(times) > 1
        }

    warm, cold = gains("warm"), gains("cold")
    for name in warm:
        print(f"{name:14}{warm[name]:6.2f} x the best peer warm, and {cold[name]:6.2f} x cold")
    if warm:
        mean = statistics.geometric_mean(warm.values())
        verdict = "met" if mean >= WARM_TARGET else "MISSED"
        print(f"geometric mean, warm: {mean:.2f} x; target {WARM_TARGET} x: {verdict}")
        print(f"no job behind its peer when cold: {'met' if min(cold.values()) >= 1 else 'MISSED'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", action="append", choices=JOBS)
    parser.add_argument("--peers", type=lambda text: text.split(","), help="only these, as in opencv,diplib")
    parser.add_argument("--json", type=Path)
    parser.add_argument("--way", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.way:
        job, library, folder = arguments.way
        print(json.dumps(time_way(job, library, Path(folder))))
        return
    device: dict[str, Any] = import_module("clfilter").Context().device
    print(
        f"{device['name']} through {device['backend']}; milliseconds\n{'':27}",
        *(f"{each:>9}" for each in ("cold", "warm", "read", "write")),
    )
    all_times = {
        name: run_job(name, "GPU" in device["kind"], arguments.peers) for name in arguments.only or JOBS
    }
    print_verdict(all_times)
    if arguments.json:
        arguments.json.write_text(json.dumps(all_times, indent=1))


if __name__ == "__main__":
    main()
