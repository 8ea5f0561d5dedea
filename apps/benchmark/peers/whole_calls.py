"""Times whole calls from Python by the wall clock, beside the best peer that is installed.

python3 apps/benchmark/peers/whole_calls.py --device pocl --draw 200 --seed 7
"""

import argparse
import json
import math
import statistics
import sys
from pathlib import Path
from typing import Any

import contenders
import numpy as np
import tasks
from calls import by_the_clock
from tasks import Task

LONGEST_CALL_MS = 1000


def agrees(task: Task, got: np.ndarray, expected: np.ndarray) -> bool:
    """Away from the border, where every peer means the same. Peers round integers in their own ways."""
    inner = tuple(
        slice(side // 2, size - side // 2) for side, size in zip(task.window, got.shape, strict=False)
    )
    corner = expected[tuple(map(slice, got.shape[: len(task.window)]))]
    error = np.abs(got.reshape(corner.shape)[inner].astype(np.float64) - corner[inner]).max(initial=0)
    is_sum = task.operation in ("dense", "gaussian", "box")
    return bool(
        error <= is_sum * ({"1": 3, "2": 30, "4": 2e4}[task.dtype[1]] if task.dtype[0] in "ui" else 3e-3)
    )


def time_peer(
    contender: contenders.Contender, task: Task, image: np.ndarray, expected: np.ndarray, best_ms: float
) -> dict[str, Any] | None:
    """Starts on a corner of the image, and doubles that while the peer could still be the best.

    A peer that would take more than seconds is scaled up from the last corner, and marked as such.
    """
    sizes = image.shape[: len(task.window)]
    side = max(sizes) if sizes[0] == 1 or best_ms == 0 else max(16 if task.depth else 32, task.side)
    while True:
        part = np.ascontiguousarray(image[(slice(side),) * len(sizes)])
        call = contender(task, part)
        if call is None:
            return None
        first_ms = by_the_clock(call.run)
        if part.shape == image.shape:
            return {
                "peer": call.name,
                "ms": call.milliseconds(),
                "agrees": agrees(task, call.fetch(), expected),
            }
        ms = min(first_ms, by_the_clock(call.run))
        share = math.prod(
            (some + task.side) / (size + task.side) for some, size in zip(part.shape, sizes, strict=False)
        )
        if ms > 5 and ms / share > 3 * best_ms:
            return None
        if ms > LONGEST_CALL_MS / 2:
            return {
                "peer": f"{call.name}, scaled",
                "ms": ms * image.size / part.size,
                "agrees": agrees(task, call.fetch(), expected),
            }
        side *= 2


def run_task(
    task: Task, devices: list[str], peers: list[contenders.Contender], on_gpu: bool
) -> dict[str, Any]:
    image = task.image()
    calls = [contenders.ours(task, image, device) for device in devices]
    row: dict[str, Any] = {
        "task": str(task),
        "operation": task.operation,
        "side": task.side,
        "target": task.target,
    }
    row["ms"] = [call.milliseconds() for call in calls]
    expected = calls[0].fetch()
    row["devices_agree"] = task.new_weights or all(
        np.array_equal(call.fetch(), expected) for call in calls[1:]
    )
    row["peers"] = []
    for peer in peers if task.operation not in contenders.WITHOUT_PEERS else []:
        # A GPU's peers build a program for each size, and are quick enough to take the whole at once.
        best_ms = 0 if on_gpu else min((each["ms"] for each in row["peers"]), default=math.inf)
        try:
            row["peers"] += filter(None, [time_peer(peer, task, image, expected, best_ms)])
        except Exception as error:  # noqa: BLE001 - Each peer has errors of its own.
            print(f"{task}: {peer.__name__} failed: {str(error)[:100]}", file=sys.stderr)
    row["peers"].sort(key=lambda each: each["ms"])
    row["ratios"] = [row["peers"][0]["ms"] / ms for ms in row["ms"]] if row["peers"] else []
    return row


def describe_row(row: dict[str, Any]) -> str:
    line = f"{row['task']:60}" + "".join(f"{ms:9.3f}" for ms in row["ms"])
    if row["peers"]:
        line += f"{row['peers'][0]['ms']:11.3f} {row['peers'][0]['peer']:15}" + "".join(
            f"{ratio:8.2f} x" for ratio in row["ratios"]
        )
    if row["peers"] and row["target"]:
        line += f"  {row['target']} x: {'met' if min(row['ratios']) >= row['target'] else 'MISSED'}"
    others = [
        peer["peer"] for peer in row["peers"] if not peer["agrees"] and "new weights" not in row["task"]
    ]
    return (
        line
        + "".join(f"  [{name} differs]" for name in others)
        + ("" if row["devices_agree"] else "  [OUR DEVICES DIFFER]")
    )


def summarise(rows: list[dict[str, Any]], devices: list[str], on_gpu: bool) -> None:
    """On a CPU, a job that a peer does in less time than a few launches take does not count."""
    counted = (row for row in rows if row["peers"] and (on_gpu or row["peers"][0]["ms"] >= 0.1))
    compared = sorted(counted, key=lambda row: min(row["ratios"]))
    print(f"\nThe ten worst of {len(compared)} jobs; {len(rows) - len(compared)} more do not count:")
    print("\n".join(map(describe_row, compared[:10])))
    for k, device in enumerate(devices if compared else []):
        ratios = [row["ratios"][k] for row in compared]
        mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
        print(f"{device}: geometric mean {mean:.2f} x, median {median:.2f} x, worst {min(ratios):.2f} x")


def main() -> None:
    import clfilter

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", action="append", help="one device, or one card through two backends")
    parser.add_argument("--draw", type=int, metavar="N", help="N random jobs, in place of the listed ones")
    parser.add_argument("--seed", type=int, default=1, help="of the draw")
    parser.add_argument("--by-size", action="store_true", help="windows from 3 to 301, for size_chart.py")
    parser.add_argument(
        "--volumes", action="store_true", help="the listed volumes, in place of the listed images"
    )
    parser.add_argument("--only", default="", help="only the jobs whose names hold this")
    parser.add_argument("--peer", default="", help="only this one, such as scipy")
    parser.add_argument("--alone", action="store_true", help="without peers")
    parser.add_argument("--json", type=Path, help="also write the results there")
    arguments = parser.parse_args()
    devices = arguments.device or ["auto"]
    opened = [clfilter.Context(device).device for device in devices]
    on_gpu = "GPU" in opened[0]["kind"]
    print(", ".join(f"{each['name']} through {each['backend']}" for each in opened))

    chosen = tasks.by_size(on_gpu) if arguments.by_size else tasks.listed(on_gpu)
    chosen = tasks.listed_volumes(on_gpu) if arguments.volumes else chosen
    chosen = tasks.drawn(arguments.draw, arguments.seed) if arguments.draw else chosen
    peers = [] if arguments.alone else contenders.installed(on_gpu)
    peers = [peer for peer in peers if peer.__name__.startswith(arguments.peer)]
    rows = []
    for task in (task for task in chosen if arguments.only in str(task)):
        rows.append(run_task(task, devices, peers, on_gpu))
        print(describe_row(rows[-1]), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps({"devices": opened, "results": rows}, indent=1) + "\n")
    if peers:
        summarise(rows, devices, on_gpu)


if __name__ == "__main__":
    main()
