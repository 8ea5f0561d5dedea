"""These tests use CuPy and PyTorch on a card. simulate.sh runs them without one, on stand-ins."""

import os
import sys
from types import SimpleNamespace

import pytest

# JAX would otherwise take most of the card's memory from the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    """The test runs in a stream that is not the default."""
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        with module.cuda.Stream(non_blocking=True):
            yield SimpleNamespace(kind=module.ndarray, put=module.asarray, get=lambda array: array.get())
    else:
        with module.cuda.stream(module.cuda.Stream()):
            yield SimpleNamespace(
                kind=module.Tensor,
                put=lambda values: module.as_tensor(values, device="cuda"),
                get=lambda tensor: tensor.cpu().numpy(),
            )


@pytest.fixture
def counts(library):
    if "simulated" not in sys.modules:
        pytest.skip("only the simulated driver counts waits and copies")
    return sys.modules["simulated"].counts
