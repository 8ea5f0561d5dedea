"""The project's speed targets: ("copy", at most so many copies) or (a peer's name, so many times as fast)."""

from typing import Any

Target = tuple[str, float]
BEST = ""

GPU_TARGETS: dict[str, Target] = {
    "dense-3-f32": ("copy", 1.10),
    "dense-5-f32": ("copy", 1.10),
    "dense-7-f32": ("copy", 1.20),
    "dense-15-f32": (BEST, 2.5),
    "dense-31-f32": (BEST, 2.5),
    "gaussian-7-f32": ("copy", 1.15),
    "gaussian-15-f32": (BEST, 5),
    "dense-3-rgb8": (BEST, 2),
    "dense-7-rgb8": (BEST, 2.5),
    "dense-15-rgb8": (BEST, 2),
    "gaussian-7-rgb8": (BEST, 3.5),
    "gaussian-15-rgb8": (BEST, 4),
    "srad-f32": ("copy", 1.3),
    "sum-15x1-f64": ("copy", 1.05),
    "stencil-100-f32": ("copy", 50),
    "median-3-u8": ("NPP", 1),
    "median-5-u8": ("NPP", 1),
    "erode-15-u8": ("NPP", 1),
    "add-f32": ("copy", 1.6),
    "matmul-f32": ("cuBLAS", 0.6),
}

CPU_TARGETS: dict[str, Target] = {
    "dense-3-f32": ("OpenCV", 1.5),
    "dense-7-f32": ("OpenCV", 2.5),
    "dense-15-f32": ("peak", 0.7),
    "dense-3-rgb8": ("OpenCV", 4),
    "dense-7-rgb8": ("OpenCV", 3),
    "gaussian-7-f32": ("OpenCV", 2),
    "gaussian-7-rgb8": ("OpenCV", 1.2),
    "gaussian-15-rgb8": ("OpenCV", 1),
    "srad-f32": ("copy", 3),
}


def verdict(target: Target, row: dict[str, Any]) -> str:
    against, ratio = target
    if against == "peak":  # Which only the CPU's data sheet tells.
        rate = 15 * 15 * row["samples"] / row["ms"] / 1e6
        return f"{ratio:.0%} of the cores' peak: {rate:.0f} billion fma a second, to be judged by hand"
    if against == "copy":
        return f"at most {ratio} x copy: {'met' if row['ms'] <= ratio * row['copy_ms'] else 'MISSED'}"
    times = [peer["ms"] for peer in row["peers"] if peer["peer"].startswith(against)]
    outcome = "skipped" if not times else "met" if min(times) >= ratio * row["ms"] else "MISSED"
    return f"{ratio} x {against or 'the best peer'}: {outcome}"
