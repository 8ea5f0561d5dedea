"""Runs clfilter and its peers in turn on the same data, and holds the times against the targets.

python3 apps/benchmark/peers --benchmark build/bin/clfilter-benchmark --device pocl
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import cpu_peers
import gpu_peers
import numpy as np
from calls import Call, Job
from targets import CPU_TARGETS, GPU_TARGETS, verdict


def run_ours(benchmark: str, devices: list[str], case: str, folder: Path) -> dict[str, Any]:
    """The benchmark's report for one case. It leaves the case's data in the folder."""
    (folder / "weights.npy").unlink(missing_ok=True)
    command = [benchmark, "--only", f"{case}$", "--dump", str(folder), "--json", str(folder / "ours.json")]
    subprocess.run(command + [f"--device={name}" for name in devices], check=True, stdout=subprocess.DEVNULL)
    report: dict[str, Any] = json.loads((folder / "ours.json").read_text())
    return report


def try_peer(call: Call, expected: np.ndarray) -> dict[str, Any]:
    """Its time, and how far its result is from ours: in grey levels, or as a share of the largest value."""
    milliseconds = call.milliseconds()
    got = call.fetch().reshape(expected.shape)
    error = float(np.abs(got.astype(np.float32) - expected).max())
    exact = expected.dtype == np.uint8
    error /= 1 if exact else float(expected.max())
    return {"peer": call.name, "ms": milliseconds, "error": error, "agrees": error <= (2 if exact else 1e-4)}


def run_peers(case: str, folder: Path, on_gpu: bool) -> list[dict[str, Any]]:
    weights = folder / "weights.npy"
    job = Job(case, np.load(folder / "in.npy"), np.load(weights) if weights.exists() else np.ones((1, 1)))
    expected = np.load(folder / "out.npy")
    return [try_peer(call, expected) for call in (gpu_peers if on_gpu else cpu_peers).calls(job)]


def describe(row: dict[str, Any]) -> str:
    best = min(row["peers"], key=lambda peer: peer["ms"], default=None)
    peer = f"{best['ms']:8.3f} {best['ms'] / row['ms']:6.2f} x  {best['peer']}" if best else ""
    doubts = "".join(f"  [{p['peer']} is off by {p['error']:.2g}]" for p in row["peers"] if not p["agrees"])
    ours = f"{row['case']:17}{row['device']:9}{row['ms']:8.3f} {row['ms'] / row['copy_ms']:6.2f} x"
    return f"{ours} {peer:44} {row['verdict']}{doubts}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--benchmark", default="clfilter-benchmark", help="the benchmark program")
    parser.add_argument("--device", action="append", help="one device, or one card through two backends")
    parser.add_argument("--only", default="", help="only the cases whose names hold this")
    parser.add_argument("--json", type=Path, help="also write the results there")
    arguments = parser.parse_args()
    devices = arguments.device or ["auto"]

    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report = run_ours(arguments.benchmark, devices, "none", folder)
        on_gpu = "GPU" in report["devices"][0]["kind"]
        report["peers"] = (gpu_peers if on_gpu else cpu_peers).versions()
        print(report["devices"][0]["name"], report["peers"])
        print(f"{'case':17}{'device':9}{'ms':>8} {'to copy':>8} {'best peer':>8} {'ahead':>7}")
        for case, target in (GPU_TARGETS if on_gpu else CPU_TARGETS).items():
            if arguments.only not in case:
                continue
            ours = run_ours(arguments.benchmark, devices, case, folder)["results"]
            peers = run_peers(case, folder, on_gpu) if ours else []
            for row in ours:
                row["peers"] = peers
                row["verdict"] = verdict(target, row)
                if on_gpu and case == "dense-7-f32" and "CuPy" in report["peers"]:
                    row["transfer_ms"] = gpu_peers.pinned_round_trip(4 * row["samples"])
                    ratio = row["host_ms"] / row["transfer_ms"]
                    row["verdict"] += f"; host to host {ratio:.2f} x pinned transfers, at most 1.5"
                    row["verdict"] += ": met" if ratio <= 1.5 else ": MISSED"
                print(describe(row), flush=True)
            rows += ours
    if arguments.json:
        arguments.json.write_text(json.dumps(report | {"results": rows}, indent=1) + "\n")
    return 0 if all("MISSED" not in row["verdict"] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
