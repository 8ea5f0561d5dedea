"""A pytest plugin that runs SciPy's own tests of ndimage on clfilter's functions, and records how each went.

test_scipy_suite.py starts it, and judges the record.
"""

import functools
import json
import os
from pathlib import Path

import pytest
import scipy.ndimage
from clfilter import ndimage
from scipy._lib._array_api import xp_capabilities_table

_calls = []
_outcomes = {}


def _noting_calls(function):
    @functools.wraps(function)
    def noted(*arguments, **options):
        call = {"name": function.__name__}
        _calls.append(call)
        result = function(*arguments, **options)
        first = result[0] if isinstance(result, tuple) and result else result
        call["result"] = str(getattr(first, "dtype", type(first).__name__))
        return result

    return noted


def pytest_configure(config):
    for name in ndimage.__all__:
        ours = _noting_calls(getattr(ndimage, name))
        xp_capabilities_table[ours] = xp_capabilities_table[getattr(scipy.ndimage, name)]
        setattr(scipy.ndimage, name, ours)
    ndimage._objects.scipys_own = lambda name: pytest.skip(f"this case of {name} is handed on")
    # Errors must have SciPy's classes, and need not have its wording.
    raises = pytest.raises
    pytest.raises = lambda *arguments, match=None, **options: raises(*arguments, **options)


def pytest_runtest_setup(item):
    _calls.clear()


def pytest_runtest_makereport(item, call):
    if call.when == "call":
        _outcomes[item.nodeid.partition("::")[2]] = {
            "error": call.excinfo and call.excinfo.typename,
            "message": call.excinfo and str(call.excinfo.value)[:200],
            "calls": list({json.dumps(each): each for each in _calls}.values()),
        }


def pytest_sessionfinish(session):
    Path(os.environ["SCIPY_SUITE_RECORD"]).write_text(json.dumps(_outcomes))
