"""What only a real card and the real PyTorch can show."""

import sys

import clfilter
import numpy as np
import pytest
from clfilter import ndimage
from numpy.testing import assert_array_equal

WEIGHTS = np.random.default_rng(1).random((5, 5), np.float32)
CALLS = {
    "plain": lambda image: clfilter.correlate(image, WEIGHTS),
    "ndimage": lambda image: ndimage.correlate(image, WEIGHTS, mode="nearest"),
}


@pytest.fixture
def stream(torch):
    """It is current during the test, and not the default."""
    if "simulated" in sys.modules:
        pytest.skip("the driver is simulated")
    with torch.cuda.stream(side := torch.cuda.Stream()):
        yield side


@pytest.mark.parametrize("shape", [(512, 512), (301, 517)])
@pytest.mark.parametrize("name", CALLS)
def test_a_chain_is_queued_behind_a_busy_stream(torch, stream, name, shape):
    image = np.random.default_rng(2).random(shape, np.float32)
    tensor = torch.as_tensor(image, device="cuda")
    CALLS[name](tensor * 2) * 3
    stream.synchronize()

    torch.cuda._sleep(2_000_000_000)  # Cycles of the card's clock: about a second.
    asleep = stream.record_event()
    results = [CALLS[name](tensor * factor) * 3 for factor in (2, 4, 8)]
    assert not asleep.query(), "a call has waited for the stream"
    for factor, result in zip((2, 4, 8), results, strict=True):
        wanted = clfilter.correlate(image * factor, WEIGHTS, device="reference") * 3
        assert_array_equal(result.cpu().numpy(), wanted)


@pytest.mark.parametrize("shape", [(512, 512), (301, 517)])
@pytest.mark.parametrize("name", CALLS)
def test_the_card_runs_one_program_and_no_copy(torch, stream, name, shape):
    tensor = torch.rand(shape, device="cuda")
    CALLS[name](tensor)
    stream.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        CALLS[name](tensor)
        stream.synchronize()
    on_card = [
        event.name for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA
    ]
    assert on_card == ["fold"]


def test_a_gradient_that_needs_an_overwritten_tensor_is_refused(torch, stream):
    tensor, factors = torch.ones(8, 8, device="cuda"), torch.ones(8, 8, device="cuda", requires_grad=True)
    for _ in range(3):
        loss = (factors * tensor).sum()
        clfilter.correlate(tensor, WEIGHTS, output=tensor)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with torch.inference_mode():
        fresh = tensor * 2
        assert clfilter.correlate(fresh, WEIGHTS, output=fresh) is fresh


def test_what_a_jitted_function_has_just_returned_is_waited_for(stream):
    jax = pytest.importorskip("jax")

    @jax.jit
    def slowly(image, step):
        return jax.lax.fori_loop(0, 300, lambda _, values: jax.numpy.roll(values, 1, 0) + step, image)

    image = jax.numpy.asarray(np.random.default_rng(3).random((1024, 1024), np.float32))
    for step in range(100):
        unfinished = slowly(image, float(step))
        result = clfilter.median(unfinished, 3).download()
        assert_array_equal(result, clfilter.median(np.asarray(unfinished), 3))
