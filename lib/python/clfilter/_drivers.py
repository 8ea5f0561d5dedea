"""The environment in which OpenCL's loader and drivers start."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path


def _pocls_threads() -> dict[str, str]:
    """Unless each has a core of its own, PoCL's threads often share one for the whole of a short call.

    PoCL pins thread k to core k. That is harmless only with a thread for every core.
    """
    chosen = {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"} & os.environ.keys()
    pins = not chosen and hasattr(os, "sched_getaffinity") and len(os.sched_getaffinity(0)) == os.cpu_count()
    return {"POCL_AFFINITY": "1"} if pins else {}


def _condas_drivers() -> dict[str, str]:
    """Only conda's own loader knows of the drivers in a conda environment."""
    condas, systems = Path(sys.prefix, "etc/OpenCL/vendors"), Path("/etc/OpenCL/vendors")
    are_the_only_ones = any(condas.glob("*.icd")) and not any(systems.glob("*.icd"))
    return {"OCL_ICD_VENDORS": str(condas)} if are_the_only_ones else {}


@contextlib.contextmanager
def starting_drivers() -> Iterator[None]:
    """The user's own variables hold, and child processes see none of ours."""
    wanted = _pocls_threads() | _condas_drivers()
    added = {name: value for name, value in wanted.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
