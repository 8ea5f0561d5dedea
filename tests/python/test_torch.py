"""PyTorch: gradients, bfloat16, batches and torch.compile().

With a card, CLFILTER_TEST_TENSORS=cuda tests them there.
"""

import copy
import os

import clfilter
import clfilter.ndimage
import numpy as np
import pytest
from clfilter import Pipeline

torch = pytest.importorskip("torch")
functional = torch.nn.functional
WHERE = os.environ.get("CLFILTER_TEST_TENSORS", "cpu")
BORDERS = ["clamp", "symmetric", "reflect101", "wrap", "zero", "constant:0.4", "valid", "keep", "ignore"]
UNEVEN = [[0.1, 0.5, 0.2, 0.3], [0.7, 0.05, 0.4, 0.6], [0.2, 0.3, 0.9, 0.1]]


@pytest.fixture(autouse=True)
def on_the_host(monkeypatch):
    """The tests of the library compare each device's gradients with the host's."""
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")
    torch.compiler.reset()


def noise(*shape, dtype=torch.float64, seed=1):
    values = torch.rand(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))
    return values.to(WHERE, dtype).requires_grad_()


def has_right_gradient(function, *tensors):
    return torch.autograd.gradcheck(function, tensors, fast_mode=tensors[0].numel() > 200)


def passes_opcheck(steps, image):
    from clfilter._call import Call
    from clfilter._torch import operators, tensor_steps

    name = operators.register(tensor_steps.TensorSteps(steps, Call()))
    return set(torch.library.opcheck(operators.run, ([image, *steps._tensors], name)).values()) == {"SUCCESS"}


@pytest.mark.parametrize("border", BORDERS)
def test_sums_and_ranks_have_right_gradients_at_every_border(border):
    for steps in [
        Pipeline().correlate(UNEVEN, border=border, anchor=(3, 0), offset=2),
        Pipeline().gaussian(0.5, border=border),
        Pipeline().stencil(np.array(UNEVEN)[:2, :2], steps=2, border=border),
        Pipeline().median(3, border=border),
        Pipeline().percentile((2, 3), percent=30, border=border),
        Pipeline().dilate(np.array([[1, 0, 0], [0, 1, 1]]), border=border),
        Pipeline().erode((3, 4), border=border),
        Pipeline().top_hat((2, 2), border=border),
        Pipeline().unsharp(0.4, border=border),
    ]:
        assert has_right_gradient(steps.run, noise(1, 2, 6, 7)), steps
    assert passes_opcheck(Pipeline().gaussian(0.5, border=border).dilate(2, border=border), noise(2, 2, 7, 8))


@pytest.mark.parametrize("border", BORDERS[:-1])
@pytest.mark.parametrize("name", ["correlate", "convolve"])
def test_learned_weights_give_the_sum_and_get_a_gradient(name, border):
    def summed(image, weights):
        return getattr(clfilter, name)(image, weights, border=border, anchor=(1, 2), scale=2, offset=1)

    image, weights = noise(2, 2, 5, 6), noise(3, 4, seed=2)
    assert torch.allclose(summed(image, weights), summed(image.detach(), weights.detach().cpu().numpy()))
    assert has_right_gradient(summed, image, weights)
    assert passes_opcheck(getattr(Pipeline(), name)(weights, border=border), image)


@pytest.mark.parametrize("border", BORDERS[:5])
def test_a_window_may_be_larger_than_the_image(border):
    assert has_right_gradient(lambda x: clfilter.gaussian(x, 1.5, border=border), noise(3, 2))
    assert has_right_gradient(lambda x, w: clfilter.correlate(x, w, border=border), noise(3, 2), noise(8, 7))


@pytest.mark.parametrize(
    "steps",
    [
        *(
            Pipeline().resize(size, interpolation=kind)
            for size in ("40%", "170%")
            for kind in ("nearest", "linear", "lanczos")
        ),
        Pipeline().resize("9x4").crop((1, 1, 5, 2)).pad(2, border="reflect101"),
        Pipeline().gradient(0.5),
        Pipeline().gradient(0, border="keep"),
        Pipeline().laplace(0.5, border="valid"),
        Pipeline().dog((0.3, 0.5), border="valid"),
        Pipeline().deconvolve("gaussian:0.5", steps=6),
        Pipeline().open("disk:1").close(2).black_hat(3),
        Pipeline().dilate(2, iterations=6),
        Pipeline().grey().sqrt().abs(),
        Pipeline().channel([2, 0, 0]),
        Pipeline().linear().gaussian(0.5),
        Pipeline()
        .keep_as("a")
        .median(3)
        .calc("pow(x, @a) / (1 + hypot(x, @in)) + max(sin(x), cos(@a)) * log(x) - exp(-x)"),
        Pipeline().calc("x > 0.5 ? atan2(x, 1 - x) : log10(x) + x % 0.3"),
        Pipeline(),
    ],
    ids=lambda steps: " ".join(str(steps).split())[:40],
)
@pytest.mark.parametrize("order", [torch.contiguous_format, torch.channels_last])
def test_other_steps_have_right_gradients(steps, order):
    assert has_right_gradient(steps.run, noise(1, 3, 7, 8).detach().to(memory_format=order).requires_grad_())


def test_volumes_signals_and_many_channels_have_right_gradients():
    volume, many = noise(1, 1, 4, 5, 6), noise(1, 4, 5, 6).detach().permute(0, 3, 1, 2).requires_grad_()
    for steps in [
        Pipeline().gaussian(0.5).median(3),
        Pipeline().erode("ball:1").resize("150%"),
        Pipeline().dilate(2).project("mean"),
    ]:
        assert has_right_gradient(steps.run, volume), steps
    assert has_right_gradient(clfilter.convolve, volume, noise(2, 3, 2))
    assert has_right_gradient(clfilter.correlate, noise(5000), noise(5))
    assert has_right_gradient(lambda x: clfilter.gaussian(clfilter.erode(x, 4), 2), noise(5000))
    assert has_right_gradient(lambda x, w: clfilter.median(clfilter.correlate(x, w), 3), many, noise(2, 3))
    assert has_right_gradient(lambda x, w: clfilter.stencil(x, w, steps=3), noise(300, 4), noise(3, 3))


def test_second_images_get_their_gradients():
    first, second, constant = noise(2, 1, 4, 5), noise(2, 1, 4, 5, seed=2), np.full((2, 1, 4, 5), 0.5)
    assert has_right_gradient(
        lambda x, y: Pipeline().add(constant).gaussian(0.5).multiply(y).divide(x).run(x), first, second
    )
    assert has_right_gradient(lambda y: clfilter.subtract(first.detach(), y), second)


def test_missing_samples_get_no_gradient():
    def blurred(image):
        return clfilter.gaussian(torch.where(mask, torch.nan, image), 0.6, nodata=np.nan).nan_to_num()

    mask = noise(6, 7, seed=3) < 0.2
    assert has_right_gradient(blurred, noise(6, 7))


def test_a_maximum_gives_its_gradient_to_the_first_of_equal_samples_as_pytorch_does():
    image, gradient = (noise(2, 3, 9, 11) * 4).detach().round().requires_grad_(), noise(2, 3, 9, 11, seed=2)
    ours, theirs = clfilter.dilate(image, 5), functional.max_pool2d(image, 5, 1, 2)
    assert torch.allclose(*(torch.autograd.grad(result, image, gradient)[0] for result in (ours, theirs)))


def test_gradients_are_the_same_bytes_each_time():
    image, weights = noise(3, 2, 150, 70, dtype=torch.float32), noise(3, 3, dtype=torch.float32)
    steps = Pipeline().correlate(weights).dilate(3).resize("60%").gaussian(1)
    first, *others = (
        torch.autograd.grad(steps.run(image).square().sum(), (image, weights)) for _ in range(5)
    )
    assert all(torch.equal(a, b) for other in others for a, b in zip(first, other, strict=True))


def test_a_gradient_is_never_lost_without_an_error():
    image = noise(1, 1, 8, 8)
    for call, message in [
        (lambda: clfilter.bilateral(image, (1, 0.1)), "bilateral has no gradient"),
        (lambda: Pipeline().gaussian(1).rotate(20).run(image), "rotate has no gradient"),
        (lambda: clfilter.threshold(image, 0.5), "threshold has no gradient"),
        (lambda: clfilter.gaussian(image, 1, type="u8"), "uint8 has no gradient"),
        (lambda: clfilter.gaussian(image, 1, output=torch.empty_like(image)), "takes no output"),
        (lambda: clfilter.gaussian(image, noise(1)[0]), "sigma requires a gradient"),
        (lambda: clfilter.multiply(image, noise(1)[0]), "requires a gradient"),
        (lambda: clfilter.deconvolve(image, noise(3, 3)), "requires a gradient"),
        (lambda: clfilter.ndimage.gaussian_filter(image, 1), "requires a gradient"),
        (
            lambda: torch.autograd.grad(clfilter.abs(image).sum(), image, create_graph=True),
            "second derivative",
        ),
    ]:
        with pytest.raises(clfilter.InvalidArgument, match=message):
            call()
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError):
        clfilter.gaussian(torch.autograd.forward_ad.make_dual(image.detach(), image.detach()), 1)
    with torch.no_grad():
        assert not clfilter.bilateral(image, (1, 0.1)).requires_grad


def test_bfloat16_is_computed_in_floats_and_rounded_once():
    image = noise(2, 3, 20, 30, dtype=torch.bfloat16)
    for steps in [Pipeline().gaussian(1).unsharp(1), Pipeline().median(3), Pipeline().resize("50%")]:
        floats = image.detach().float().requires_grad_()
        result, wide = steps.run(image), steps.run(floats)
        assert torch.equal(result, wide.bfloat16())
        assert torch.equal(steps.run(image.detach()), result)
        gradient = noise(*result.shape, dtype=torch.bfloat16)
        assert torch.equal(
            torch.autograd.grad(result, image, gradient)[0],
            torch.autograd.grad(wide, floats, gradient.float())[0].bfloat16(),
        )
    assert clfilter.abs(floats.detach(), type=torch.bfloat16).dtype == torch.bfloat16
    with pytest.raises(TypeError, match="only the result of a PyTorch tensor"):
        clfilter.abs(np.ones((2, 2)), type="bf16")


def test_a_tensor_gives_a_tensor():
    tensor, output = noise(20, 30).detach(), noise(20, 30).detach()
    expected = torch.from_numpy(clfilter.median(tensor.cpu().numpy(), 3)).to(WHERE)
    assert torch.equal(clfilter.median(tensor, 3), expected)
    assert torch.equal(clfilter.ndimage.median_filter(tensor, 3, mode="nearest"), expected)
    assert clfilter.median(tensor, 3, output=output) is output
    assert torch.equal(output, expected)
    labels, count = clfilter.ndimage.label(tensor > 0.5)
    assert isinstance(labels, torch.Tensor)
    assert count == labels.max()


def test_a_batch_keeps_its_order_in_memory():
    image = noise(2, 3, 9, 10, dtype=torch.float32).detach()
    expected = clfilter.gaussian(image.cpu().numpy(), 1, axes="TCYX")
    for order in (torch.contiguous_format, torch.channels_last):
        for given in (image.to(memory_format=order), image.clone(memory_format=order).requires_grad_()):
            result = clfilter.gaussian(given, 1)
            assert result.is_contiguous(memory_format=order)
            assert np.array_equal(result.detach().cpu().numpy(), expected)


class Network(torch.nn.Module):
    def __init__(self, is_ours):
        super().__init__()
        torch.manual_seed(1)
        self.is_ours = is_ours
        self.before, self.after = torch.nn.Conv2d(3, 4, 1), torch.nn.Conv2d(4, 3, 1)
        self.kernel = torch.nn.Parameter(torch.randn(3, 3) / 3)
        line = torch.exp(-(torch.arange(-4.0, 5) ** 2) / 2)
        self.register_buffer("blur", torch.outer(line, line) / line.sum() ** 2)

    def forward(self, x):
        x = self.before(x).tanh()
        if self.is_ours:
            return self.after(clfilter.correlate(clfilter.gaussian(x, 1.0), self.kernel))
        for weights in (self.blur, self.kernel):
            padded = functional.pad(x, [len(weights) // 2] * 4, "replicate")
            x = functional.conv2d(padded, weights.expand(4, 1, -1, -1), groups=4)
        return self.after(x)


def losses_of(network, mode=None, backend="inductor"):
    forward = (
        torch.compile(network, fullgraph=True, mode=mode, backend=backend) if network.is_ours else network
    )
    optimiser, losses = torch.optim.SGD(network.parameters(), 0.2), []
    for step in range(30):
        batch = noise(4, 3, 24, 24, dtype=torch.float32, seed=step).detach()
        optimiser.zero_grad()
        loss = functional.mse_loss(forward(batch), batch)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


@pytest.mark.parametrize("mode", [None, "reduce-overhead"] if WHERE == "cuda" else [None])
def test_a_compiled_network_follows_the_loss_of_plain_pytorch(mode, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    # On a CPU, PyTorch's own backend would spend a minute in the C++ compiler.
    ours = losses_of(Network(True).to(WHERE), mode, "inductor" if WHERE == "cuda" else "aot_eager")
    np.testing.assert_allclose(ours, losses_of(Network(False).to(WHERE)), rtol=1e-4)
    assert ours[-1] < ours[0] / 2


def test_pipelines_compile_wherever_they_were_made():
    weights, box = torch.nn.Parameter(noise(3, 3)), np.ones((2, 3))
    outside = Pipeline().correlate(weights).erode(np.eye(3))

    def filtered(x, sigma):
        inside = Pipeline().gaussian(sigma).add(x).resize("50%").correlate([[1, 2], [3, 4]])
        return inside.run(outside.run(clfilter.correlate(x, box)))

    compiled = torch.compile(filtered, fullgraph=True, backend="aot_eager")
    for sigma, shape in [
        (1.0, (2, 3, 8, 10)),
        (0.5, (3, 3, 8, 10)),
        (0.7, (4, 3, 12, 6)),
        (0.7, (5, 3, 12, 6)),
    ]:
        image = noise(*shape)
        results = [function(image, sigma) for function in (compiled, filtered)]
        assert torch.allclose(*results)
        assert all(
            map(torch.allclose, *(torch.autograd.grad(each.sum(), (image, weights)) for each in results))
        )
        if shape[0] == 3:
            outside.abs()


def test_one_graph_serves_images_of_every_size():
    graphs = []
    blur = torch.compile(
        lambda x: clfilter.gaussian(x, 1),
        fullgraph=True,
        dynamic=True,
        backend=lambda graph, _: graphs.append(graph) or graph,
    )
    for side in range(5, 9):
        assert blur(noise(2, 3, side, 2 * side)).shape == (2, 3, side, 2 * side)
    assert len(graphs) == 1


def test_what_cannot_be_compiled_runs_beside_the_graph():
    image = noise(6, 7).detach()
    function = torch.compile(lambda x: Pipeline().erode(np.eye(3)).run(x + 1) * 2, backend="aot_eager")
    assert torch.equal(function(image), clfilter.erode(image + 1, np.eye(3)) * 2)


def test_the_copy_of_a_network_has_weights_of_its_own():
    network = torch.nn.Module()
    network.kernel = torch.nn.Parameter(noise(3, 3))
    network.steps = Pipeline().correlate(network.kernel)
    other = copy.deepcopy(network)
    other.steps.run(noise(5, 5)).sum().backward()
    assert network.kernel.grad is None
    assert other.kernel.grad is not None


@pytest.mark.skipif(WHERE != "cuda", reason="SKIPPED: CUDA graphs, which need a card")
def test_a_cuda_graph_replays_a_training_step_with_new_weights():
    image, weights = noise(2, 3, 40, 50, dtype=torch.float32), noise(3, 3, dtype=torch.float32)

    def gradients():
        result = Pipeline().correlate(weights).gaussian(5).dilate(5).resize("60%").run(image)
        return torch.autograd.grad(result.square().sum(), (image, weights))

    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.graph(graph, stream=stream):
        captured = gradients()
    for _ in range(3):
        with torch.no_grad():
            weights.mul_(0.9)
        graph.replay()
        assert all(map(torch.equal, captured, gradients()))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: clfilter.divide(x, x.max()),
        lambda x: clfilter.multiply(x, np.sqrt(4.0)),
        lambda x: clfilter.correlate(x, np.ones((3, 3)), normalize=True),
        lambda x: clfilter.correlate(x, np.array([[1, 2, 4]])),
    ],
)
def test_compiled_code_gives_the_eager_result_for_numbers_and_weights_in_arrays(function):
    image = noise(2, 3, 6, 6, dtype=torch.float32).detach()
    torch.testing.assert_close(torch.compile(function, backend="aot_eager")(image), function(image))


def test_a_change_before_the_backward_pass_never_gives_a_wrong_gradient():
    image, factor = torch.ones(4, 5, requires_grad=True), np.ones((4, 5), np.float32)
    product = clfilter.multiply(image, factor)
    factor *= 0
    product.sum().backward()
    assert (image.grad == 1).all()
    other = torch.ones(4, 5)
    product = image * other
    clfilter.ndimage.uniform_filter(other * 0, 3, output=other)
    with pytest.raises(RuntimeError, match="inplace"):
        product.sum().backward()


def test_a_power_below_one_has_no_slope_at_zero():
    image = torch.tensor([0.0, 4], requires_grad=True)
    clfilter.calc(image, "pow(x, 0.5) + pow(x, 1)").sum().backward()
    assert image.grad.tolist() == pytest.approx([1, 1.25])


@pytest.mark.filterwarnings("ignore")
def test_a_jit_trace_runs_the_call_again():
    traced = torch.jit.trace(lambda x: clfilter.median(x, 3), torch.rand(5, 5))
    image = torch.rand(5, 5)
    assert torch.equal(traced(image), clfilter.median(image, 3))
