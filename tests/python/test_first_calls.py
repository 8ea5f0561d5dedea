"""Under "auto" and from empty caches, each in a new process: the host answers while programs are built."""

import os
import subprocess
import sys

import pytest

START = """
import multiprocessing, os, signal, threading, time, warnings, clfilter, numpy as np
image = np.random.default_rng(1).random((200, 300), np.float32)
wanted = clfilter.median(image, 5, device="reference")
def is_right(_=None):
    return np.array_equal(clfilter.median(image, 5), wanted)
def runs_on_host():
    return clfilter.default_context().statistics["runs_on_host"]
assert all(is_right() for _ in range(12)) and runs_on_host() == 12
time.sleep(0.03)  # By now the compiler runs.
"""

ENDINGS = {
    "the device takes over": """
while True:
    before = runs_on_host()
    assert is_right()
    if runs_on_host() == before:
        break
assert clfilter.default_context().statistics["programs_built"] > 0
""",
    "exit": "raise SystemExit",
    "a daemon thread calls on": """
threading.Thread(target=lambda: all(iter(is_right, False)), daemon=True).start()
""",
    "fork": """
warnings.simplefilter("ignore")
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert all(pool.map(is_right, range(40)))
""",
    "Ctrl-C": """
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(60)
    raise AssertionError("the signal was lost")
except KeyboardInterrupt:
    assert is_right()
""",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_during_a_build(ending, tmp_path):
    caches = {"CLFILTER_CACHE_DIR": str(tmp_path), "POCL_CACHE_DIR": str(tmp_path), "CUDA_CACHE_DISABLE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", START + ENDINGS[ending]],
        env={**os.environ, **caches, "CLFILTER_DEVICE": "auto"},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
