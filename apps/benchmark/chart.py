"""Draws the JSON that the peers' script writes: python3 apps/benchmark/chart.py peers.json chart.png"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure


def main(source: str, target: str) -> None:
    report = json.loads(Path(source).read_text())
    device = report["devices"][0]
    rows = [row for row in report["results"] if row["device"] == device["id"] and row["peers"]]
    best = [min(row["peers"], key=lambda peer: peer["ms"]) for row in rows]
    ratios = [peer["ms"] / row["ms"] for row, peer in zip(rows, best, strict=True)]

    figure = Figure(figsize=(8, 1 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [row["case"] for row in rows], ratios, color=["#2a6fb0" if r >= 1 else "#c8553d" for r in ratios]
    )
    axes.bar_label(
        bars, [f" {r:.1f} x {peer['peer'].split()[0]}" for r, peer in zip(ratios, best, strict=True)]
    )
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(
        xlim=(0, 1.3 * max(ratios)),
        xlabel="the best peer's time over clfilter's",
        title=f"{device['name']}, through {device['backend']}",
    )
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
