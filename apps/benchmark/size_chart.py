"""Draws what whole_calls.py --by-size writes: size_chart.py chart.png sizes.json [more.json]"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

OPERATIONS = ("dense", "gaussian", "median", "erode")
SIDES = (3, 7, 15, 31, 75, 301)


def draw(axes: Any, rows: list[dict[str, Any]]) -> None:
    axes.loglog([row["side"] for row in rows], [row["ms"][0] for row in rows], "k.-", label="clfilter")
    times: dict[str, dict[int, float]] = {}
    for row in rows:
        for peer in row["peers"]:
            times.setdefault(peer["peer"].removesuffix(", scaled"), {})[row["side"]] = peer["ms"]
    for name, by_side in times.items():
        axes.loglog(list(by_side), list(by_side.values()), ".--", label=name)
    axes.set_xticks(SIDES, map(str, SIDES))
    axes.set_xticks([], minor=True)
    axes.legend(frameon=False, fontsize="small")
    axes.spines[["top", "right"]].set_visible(False)


def main(target: str, *sources: str) -> None:
    figure = Figure(figsize=(12, 3 * len(sources)), layout="constrained")
    for part, source in zip(figure.subfigures(len(sources), squeeze=False)[:, 0], sources, strict=True):
        report = json.loads(Path(source).read_text())
        part.suptitle(f"{report['devices'][0]['name']}: milliseconds by the window's side")
        for axes, operation in zip(part.subplots(1, len(OPERATIONS)), OPERATIONS, strict=True):
            draw(axes, [row for row in report["results"] if row["operation"] == operation])
            axes.set_title(operation)
    figure.savefig(target, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
