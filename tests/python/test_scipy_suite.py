"""SciPy's own tests of ndimage, from its wheel, with clfilter's functions in place of its own.

They run on the reference device, because each window and type would be a program to build.
SCIPY_SUITE_DEVICE names another.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

# For each difference that docs/ndimage.md states: its tests, and the types of their results.
DIFFERENCES = {
    "integers round once, and saturate": (
        r"test_(prewitt0[1-3]|sobel0[1-3]|gaussian_(laplace|gradient_magnitude)0[12]|generic_laplace01"
        r"|uniform_filter1d_roundoff_errors|white_tophat03)",
        r"u?int\d+|bool",
    ),
    "float32 is summed in float32": (r"test_gauss03", r"float32"),
    "the filter before a spline is a sum": (r"test_spline0[13]", r"float(32|64)"),
    "of equally near pixels it takes the first": (r"test_distance_transform_cdt0[12]", r"int32"),
    "it takes float16": (r"test_gaussian_filter_float16", r"float16"),
    "it takes a sequence of equal modes": (r"test_(maximum_filter07|rank08)", r".*"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scipy")
    environment = os.environ | {
        "CLFILTER_DEVICE": os.environ.get("SCIPY_SUITE_DEVICE", "reference"),
        "SCIPY_SUITE_RECORD": str(folder / "record.json"),
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")]),
    }
    modules = [
        f"scipy.ndimage.tests.test_{name}"
        for name in ("filters", "morphology", "measurements", "interpolation", "splines")
    ]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "scipy_suite", "--pyargs", *modules]
    finished = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert finished.returncode in (0, 1), finished.stdout + finished.stderr
    return json.loads((folder / "record.json").read_text())


def test_most_pass_on_our_own_functions(outcomes):
    assert sum(not outcome["error"] and bool(outcome["calls"]) for outcome in outcomes.values()) >= 4600


def test_the_rest_fall_under_a_stated_difference(outcomes):
    def is_stated(name, outcome):
        results = [call["result"] for call in outcome["calls"] if "result" in call]
        return outcome["error"] in ("AssertionError", "Failed") and any(
            re.search(tests, name) and all(re.fullmatch(types, result) for result in results)
            for tests, types in DIFFERENCES.values()
        )

    failures = {
        name: outcome for name, outcome in outcomes.items() if outcome["error"] not in (None, "Skipped")
    }
    assert {name: outcome for name, outcome in failures.items() if not is_stated(name, outcome)} == {}
