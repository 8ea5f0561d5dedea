"""Times large files through the command and through libvips, in turn, under a 7x7 binomial blur.

python3 apps/benchmark/streams.py photo.png --clfilter build/bin/clfilter [--large]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BINOMIAL = (1, 6, 15, 20, 15, 6, 1)


@dataclass(frozen=True)
class Case:
    name: str
    copies: tuple[int, int]  # Of the photograph, across and down.
    extension: str
    saved_with: str  # libvips' options, for the input and for its own output.
    options: str = ""  # clfilter's.


CASES = [
    Case("PNG", (1, 1), "png", "compression=1"),
    Case("PNG", (3, 3), "png", "compression=1"),
    Case("plain TIFF", (6, 4), "tif", "", "--compression 0"),
    Case("tiled deflate TIFF", (3, 2), "tif", "tile,compression=deflate"),
]
LARGE = Case("tiled JPEG TIFF", (10, 10), "tif", "tile,compression=jpeg,bigtiff")


def run(command: list[str], output: Path) -> tuple[float, float, float]:
    """Seconds, the peak of resident memory in MB, and the output's size in MB."""
    output.unlink(missing_ok=True)
    os.sync()
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=output.parent)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, output.stat().st_size / 1e6


def compare(case: Case, photo: Path, clfilter: str, folder: Path, rounds: int) -> None:
    source, target = (folder / f"{stem}.{case.extension}" for stem in ("in", "out"))
    made_with = case.saved_with if case.extension == "tif" else ""
    subprocess.run(["vips", "replicate", photo, f"{source}[{made_with}]", *map(str, case.copies)], check=True)
    commands = [
        [clfilter, source.name, target.name, "--kernel", "square.con", *case.options.split()],
        [
            "vips",
            "convsep",
            source.name,
            f"{target}[{case.saved_with}]",
            "line.con",
            "--precision",
            "integer",
        ],
    ]
    results = [[run(command, target) for command in commands] for _ in range(rounds + 1)][1:]
    ours, theirs = (
        [statistics.median(each[k][part] for each in results) for part in range(3)] for k in (0, 1)
    )
    figures = "".join(f"{seconds:9.3f}{peak:6.0f}{size:8.1f}" for seconds, peak, size in (ours, theirs))
    print(
        f"{case.name:20}{case.copies[0]:3} x{case.copies[1]:3}{figures}{theirs[0] / ours[0]:8.2f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photo", type=Path, help="8-bit RGB")
    parser.add_argument("--clfilter", default="clfilter", help="the command")
    parser.add_argument("--rounds", type=int, default=3, help="timed rounds, after one to warm up")
    parser.add_argument("--large", action="store_true", help="10 x 10 copies, in place of the usual cases")
    arguments = parser.parse_args()

    clfilter = os.path.abspath(shutil.which(arguments.clfilter) or arguments.clfilter)
    print(f"{'':28}{'ours: s':>9}{'MB':>6}{'file':>8}{'vips: s':>9}{'MB':>6}{'file':>8}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = "\n".join(" ".join(str(across * down) for across in BINOMIAL) for down in BINOMIAL)
        (folder / "square.con").write_text(f"7 7 4096 0\n{rows}\n")
        (folder / "line.con").write_text(f"7 1 64 0\n{' '.join(map(str, BINOMIAL))}\n")
        for case in [LARGE] if arguments.large else CASES:
            compare(case, arguments.photo, clfilter, folder, arguments.rounds)


if __name__ == "__main__":
    main()
