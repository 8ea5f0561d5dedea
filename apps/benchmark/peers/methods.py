"""Measures which methods earn their place: each job is timed as it is, and without each method that it takes.

python3 apps/benchmark/peers/methods.py --device nvidia --draw 100 --seed 7

A method stays if it is 1.3 x as fast as the next on 3 drawn jobs in 100, or on a listed job, or if no other
can do one of its jobs.
"""

import argparse
import collections
import functools
import json
import os
import re
from pathlib import Path
from typing import Any

import clfilter
import contenders
import tasks
from calls import by_the_clock

GAIN = 1.3
# The next method may be hundreds of times as slow, and then need not be timed with care.
CLEARLY_SLOWER = 10


@functools.cache
def context_without(device: str, method: str) -> clfilter.Context:
    os.environ["CLFILTER_METHOD"] = method and f"-{method}"
    return clfilter.Context(device)


def methods_of(task: tasks.Task, context: clfilter.Context) -> list[str]:
    array = clfilter.upload(task.image(), context, axes=task.axes)
    return re.findall(r"method (\S+), for", contenders.our_pipeline(task).explain(array))


def measure(task: tasks.Task, device: str, passed_over: list[str]) -> dict[str, Any]:
    """Gives each method's gain over the next, or None where no other can do the job."""
    gains: dict[str, float | None] = {}
    image, usual = task.image(), context_without(device, "")
    for method in sorted(set(methods_of(task, usual)) - set(passed_over)):
        without = context_without(device, method)
        gains[method] = None
        if method not in methods_of(task, without):
            ms = contenders.ours(task, image, usual).milliseconds()
            other = contenders.ours(task, image, without)
            first_ms = min(by_the_clock(other.run) for _ in range(2))
            gains[method] = (first_ms if first_ms > CLEARLY_SLOWER * ms else other.milliseconds()) / ms
    return {"task": str(task), "gains": gains}


def summarise(rows: list[dict[str, Any]]) -> None:
    by_method = collections.defaultdict(list)
    for row in rows:
        for method, gain in row["gains"].items():
            by_method[method].append(gain)
    print(f"\n{'of ' + str(len(rows)) + ' jobs':20}taken  alone  {GAIN} x or more  least  greatest")
    for method, all_gains in sorted(by_method.items()):
        gains = [gain for gain in all_gains if gain is not None]
        counts = f"{len(all_gains):5}{len(all_gains) - len(gains):7}{sum(gain >= GAIN for gain in gains):15}"
        print(f"{method:20}{counts}" + (f"{min(gains):7.2f}{max(gains):10.2f}" if gains else ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--draw", type=int, metavar="N", help="N random jobs, in place of the listed ones")
    parser.add_argument("--seed", type=int, default=1, help="of the draw")
    parser.add_argument("--skip", action="append", default=[], help="a method that is not to be measured")
    parser.add_argument("--share", default="1/1", help="K/N: only every Nth job, to fill caches side by side")
    parser.add_argument("--json", type=Path, help="also write the results there")
    arguments = parser.parse_args()
    opened = context_without(arguments.device, "").device
    print(f"{opened['name']} through {opened['backend']}")
    on_gpu = "GPU" in opened["kind"]
    chosen = tasks.listed(on_gpu) + tasks.listed_volumes(on_gpu)
    chosen = tasks.drawn(arguments.draw, arguments.seed) if arguments.draw else chosen
    first, step = map(int, arguments.share.split("/"))
    rows = []
    for task in chosen[first - 1 :: step]:
        rows.append(measure(task, arguments.device, arguments.skip))
        gains = (
            f"{name} {gain:.2f} x" if gain else f"{name} alone" for name, gain in rows[-1]["gains"].items()
        )
        print(f"{rows[-1]['task']:60}", *gains, sep="  ", flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps({"device": opened, "results": rows}, indent=1) + "\n")
    summarise(rows)


if __name__ == "__main__":
    main()
