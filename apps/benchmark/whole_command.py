"""Times the whole command against libvips, OpenCV and ImageMagick, in turn: PNG in, a 7x7 blur, PNG out.

python3 apps/benchmark/whole_command.py photo.png --clfilter build/bin/clfilter
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

BINOMIAL = (1, 6, 15, 20, 15, 6, 1)
ROWS = "\n".join(" ".join(str(across * down) for across in BINOMIAL) for down in BINOMIAL)
OPENCV = f"""
import sys, cv2, numpy
from concurrent.futures import ThreadPoolExecutor
taps = numpy.array({BINOMIAL}, numpy.float32) / 64
def blur(name):
    soft = cv2.sepFilter2D(cv2.imread(name), -1, taps, taps, borderType=cv2.BORDER_REPLICATE)
    cv2.imwrite("out/" + name, soft)
list(ThreadPoolExecutor(THREADS).map(blur, sys.argv[1:]))
"""

Commands = list[list[str]]


def contenders(clfilter: str, names: list[str]) -> dict[str, Commands]:
    """Those that are installed."""
    ours = [names[0], f"out/{names[0]}"] if len(names) == 1 else [*names, "--out-dir", "out"]
    found = {"clfilter": [[clfilter, *ours, "--kernel", "blur.con"]]}
    if shutil.which("vips"):
        found["vips conv"] = [["vips", "conv", name, f"out/{name}", "blur.con"] for name in names]
        found["vips conv, integer, compression=1"] = [
            ["vips", "conv", name, f"out/{name}[compression=1]", "blur.con", "--precision", "integer"]
            for name in names
        ]
    if find_spec("cv2"):
        found["OpenCV from Python"] = [[sys.executable, "-c", OPENCV.replace("THREADS", "1"), *names]]
        if len(names) > 1:
            found["OpenCV from Python, a thread a core"] = [
                [sys.executable, "-c", OPENCV.replace("THREADS", str(os.cpu_count())), *names]
            ]
    if shutil.which("convert"):
        blur = ["-define", "convolve:scale=!", "-morphology", "Convolve", f"7x7: {ROWS}"]
        found["ImageMagick"] = [["convert", name, *blur, f"out/{name}"] for name in names]
    return found


def run(commands: Commands, folder: Path) -> tuple[float, float, float]:
    """Milliseconds, the peak of resident memory in MB, and the first output's size in MB."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        process = subprocess.Popen(command, cwd=folder)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode != 0:
            sys.exit(f"{command[0]} failed")
        peak = max(peak, usage.ru_maxrss)
    return 1e3 * (time.perf_counter() - start), peak * 1024 / 1e6, (folder / "out/0.png").stat().st_size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photo", type=Path, help="an 8-bit RGB PNG")
    parser.add_argument("--clfilter", default="clfilter", help="the command")
    parser.add_argument("--files", type=int, default=1, help="the size of the batch")
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds, after one to warm up")
    parser.add_argument("--without", action="append", default=[], help="leave a contender out, by its name")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "out").mkdir()
        (folder / "blur.con").write_text(f"7 7 4096 0\n{ROWS}\n")
        names = [f"{k}.png" for k in range(arguments.files)]
        for copy in names:
            shutil.copy(arguments.photo, folder / copy)
        everyone = contenders(os.path.abspath(shutil.which(arguments.clfilter) or arguments.clfilter), names)
        everyone = {who: commands for who, commands in everyone.items() if who not in arguments.without}
        rounds = [
            {who: run(commands, folder) for who, commands in everyone.items()}
            for _ in range(arguments.rounds + 1)
        ]

    medians = {who: statistics.median(each[who][0] for each in rounds[1:]) for who in everyone}
    print(f"{'':38}{'ms':>8}{'x ours':>8}{'peak MB':>9}{'file MB':>9}")
    for who, median in medians.items():
        _, peak, size = rounds[-1][who]
        print(f"{who:38}{median:8.0f}{median / medians['clfilter']:8.2f}{peak:9.0f}{size:9.1f}")


if __name__ == "__main__":
    main()
