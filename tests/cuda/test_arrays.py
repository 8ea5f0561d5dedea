"""Other libraries' arrays on a CUDA device give the reference's bytes."""

import re
from pathlib import Path

import clfilter
import numpy as np
import pytest
from clfilter import Pipeline, ndimage
from numpy.testing import assert_array_equal

BLUR = Pipeline().correlate("gaussian:1,5")


def noise(shape, dtype=np.float32, seed=1):
    return (np.random.default_rng(seed).random(shape) * 100).astype(dtype)


def expected(steps, image, **options):
    return steps.run(image, device="reference", **options)


class WithInterface:
    """An array of a library that clfilter does not know by name."""

    def __init__(self, array, stream, is_read_only=False):
        self.array = array
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": array.shape,
            "strides": array.strides,
            "typestr": array.dtype.str,
            "data": (array.data.ptr, is_read_only),
            "stream": stream,
        }


class WithDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(stream=1, **options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize(("shape", "dtype"), [((40, 64), "f4"), ((33, 37), "f4"), ((9, 131, 3), "u1")])
def test_a_chain_whose_arrays_are_freed_at_once(library, shape, dtype):
    images = [noise(shape, dtype, seed) for seed in range(4)]
    results = [BLUR.run(library.put(image) * 2) * 3 for image in images]
    for image, result in zip(images, results, strict=True):
        assert isinstance(result, library.kind)
        assert_array_equal(library.get(result), expected(BLUR, image * 2) * 3)


@pytest.mark.parametrize("shape", [(40, 64), (33, 37)])
@pytest.mark.parametrize("call", [BLUR.run, lambda image: ndimage.gaussian_filter(image, 1, radius=2)])
def test_no_wait_and_no_copy(library, counts, shape, call):
    image = library.put(noise(shape))
    call(image)
    before = counts()
    for _ in range(50):
        call(image)
    assert counts() == before._replace(launches=before.launches + 50)


@pytest.mark.parametrize(
    "steps",
    [
        Pipeline().median(3),
        Pipeline().erode("disk:3").unsharp(1),
        Pipeline().stencil("box:3", steps=5),
        Pipeline().srad(3),
        Pipeline().rescale("auto"),
        Pipeline().correlate(noise((41, 41))),
    ],
)
def test_only_the_output_is_written(library, steps):
    image, canvas = noise((47, 45)), noise((52, 49), seed=2)
    on_device = library.put(canvas)
    steps.run(library.put(image), output=on_device[2:49, 1:46])
    canvas[2:49, 1:46] = expected(steps, image)
    assert_array_equal(library.get(on_device), canvas)


@pytest.mark.parametrize("view", [lambda a: a[3:20, 5:30], lambda a: a.T, lambda a: a[::2, ::3]])
def test_views_in_place(library, view):
    image = noise((33, 37))
    on_device = library.put(image)
    part = view(on_device)
    assert BLUR.run(part, output=part) is part
    view(image)[...] = expected(BLUR, view(image))
    assert_array_equal(library.get(on_device), image)


def test_views_of_an_unknown_library_are_rearranged_on_the_device(cupy):
    image, canvas = noise((5, 33, 37)), noise((37, 5, 33), seed=2)
    source, target = (WithInterface(cupy.asarray(each), 1) for each in (image, canvas))
    backwards = source.__cuda_array_interface__
    backwards |= {"strides": (*image.strides[:2], -4), "data": (backwards["data"][0] + 36 * 4, False)}
    target.__cuda_array_interface__ |= {"shape": image.shape, "strides": canvas.transpose(1, 2, 0).strides}
    BLUR.run(source, axes="ZYX", output=target)
    assert_array_equal(target.array.get().transpose(1, 2, 0), expected(BLUR, image[..., ::-1], axes="ZYX"))


def test_a_mask_stays_on_the_device_and_a_table_comes_back(library, monkeypatch):
    seeds, mask = noise((33, 37)) > 97, noise((33, 37), seed=2) > 40
    wanted = clfilter.dilate(seeds, "cross:1", iterations=0, within=mask, device="reference")
    monkeypatch.delattr(clfilter.ndimage._on_cuda, "download")
    grown = ndimage.binary_propagation(library.put(seeds), mask=library.put(mask))
    assert_array_equal(library.get(grown), wanted)
    np.testing.assert_equal(clfilter.measure(grown), clfilter.measure(wanted, device="reference"))


def test_a_repeated_call_follows_every_change(library, monkeypatch):
    """From its third time on, a call is not worked out again."""
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")
    weights, second, growing = noise((3, 3)), noise((20, 20)), Pipeline().median(3)
    with_second = Pipeline().add(second)
    calls = [
        growing.run,
        with_second.run,
        lambda image, **output: clfilter.correlate(image, weights, **output),
        lambda image, **output: clfilter.correlate(image, weights, border="wrap", **output),
        lambda image, **output: ndimage.correlate(image, weights, **output),
        lambda image, **output: ndimage.correlate(image, weights.tolist(), origin=[1, 0], **output),
        lambda image, **output: ndimage.correlate(image, weights.tolist(), origin=[0, 1], **output),
        lambda image, **output: ndimage.laplace(image, **output),
    ]
    for seed, view in enumerate(
        [lambda a: a[:20, :20], lambda a: a[1:21, 3:23], lambda a: a.T[:20, :20]] * 3
    ):
        for call in calls:
            image = noise((24, 24 + seed % 2), seed=seed)
            wanted = call(view(image))
            for _ in range(3):
                assert_array_equal(library.get(call(view(library.put(image)))), wanted)
                in_place = view(library.put(image))
                assert call(in_place, output=in_place) is in_place
                assert_array_equal(library.get(in_place), wanted)
        weights += seed % 2
        second += 1
        if seed == 4:
            growing.abs().erode(3)


@pytest.mark.parametrize("call", [BLUR.run, lambda image: ndimage.gaussian_filter(image, 1, radius=2)])
def test_a_repeated_call_is_not_worked_out_again(library, call, monkeypatch):
    image = library.put(noise((9, 11)))
    call(image)
    wanted = library.get(call(image))
    monkeypatch.delattr(clfilter._cuda.CudaRun, "start")
    assert_array_equal(library.get(call(image)), wanted)


def test_a_repeated_call_gives_the_type_that_is_asked_for(library):
    image = library.put(noise((9, 11)))
    for dtype in (np.float32, np.float64, np.dtype("i2")) * 3:
        assert library.get(BLUR.run(image, type=dtype)).dtype == dtype
        assert library.get(ndimage.sobel(image, output=dtype)).dtype == dtype


def test_a_batch_with_channels_first(library):
    batch = noise((2, 3, 17, 19))
    result = BLUR.run(library.put(batch), axes="TCYX")
    assert_array_equal(library.get(result), expected(BLUR, batch, axes="TCYX"))


def test_weights_and_a_second_image_on_the_device(library):
    image, second, weights = noise((33, 37)), noise((33, 37), seed=2), noise((3, 3))
    for given in (second, library.put(second)):
        result = Pipeline().correlate(library.put(weights)).add(given).run(library.put(image))
        assert_array_equal(library.get(result), expected(Pipeline().correlate(weights).add(second), image))


def test_two_libraries_on_two_streams(cupy, torch):
    image = noise((33, 37))
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        output = torch.as_tensor(np.zeros_like(image), device="cuda") * 1
        BLUR.run(cupy.asarray(image) * 2, output=output)
        assert_array_equal((output * 3).cpu().numpy(), expected(BLUR, image * 2) * 3)


def test_an_unknown_library_gets_a_device_array(cupy):
    image = noise((33, 37))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        result = BLUR.run(WithInterface(cupy.asarray(image) * 2, stream.ptr))
    assert isinstance(result, clfilter.DeviceArray)
    assert_array_equal(result.download(), expected(BLUR, image * 2))


def test_an_interface_of_version_2_does_not_say_that_its_samples_are_ready(cupy):
    image = noise((33, 37))
    with cupy.cuda.Stream(non_blocking=True):
        unfinished = WithInterface(cupy.asarray(image) * 2, None)
    unfinished.__cuda_array_interface__["version"] = 2
    assert_array_equal(BLUR.run(unfinished).download(), expected(BLUR, image * 2))


def test_many_streams_in_turn_need_no_wait(cupy, counts):
    image = noise((33, 37))
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(40)]

    def blur_in_each():
        for stream in streams:
            with stream:
                yield BLUR.run(cupy.asarray(image) * 2) * 3

    first = list(blur_in_each())
    before = counts().waits
    second = list(blur_in_each())
    assert counts().waits == before
    for stream, result in zip(streams * 2, first + second, strict=True):
        with stream:
            assert_array_equal(result.get(), expected(BLUR, image * 2) * 3)


def test_a_graph_replays_its_calls_after_other_work_has_used_the_stream(cupy):
    steps = clfilter.Pipeline().correlate("gaussian:7").erode("disk:6").resize("70%")
    image = noise((33, 37))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        source = cupy.asarray(image)
        output = steps.run(source)
        for _ in range(2):
            stream.begin_capture()
            steps.run(source, output=output)
            graph = stream.end_capture()
            for factor in (2, 3):
                clfilter.correlate(source, f"gaussian:{4 + factor}")
                clfilter.multiply(cupy.asarray(image), factor, output=source)
                graph.launch(stream)
                assert_array_equal(output.get(), expected(steps, image * factor))


def test_a_call_that_waits_is_refused_in_the_capture_of_a_graph(cupy):
    image = noise((33, 37))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        source, output = cupy.asarray(image), cupy.asarray(image)
        stream.begin_capture()
        with pytest.raises(clfilter.Unsupported, match="CUDA graph"):
            clfilter.Pipeline().label().measure("t").run(source, output=output, tables={})
        stream.end_capture()
        assert_array_equal(BLUR.run(source).get(), expected(BLUR, image))


def test_a_device_array_offers_both_protocols(library):
    image = noise((33, 37))
    result = BLUR.run(clfilter.upload(image, "cuda:0"))
    assert_array_equal(library.get(library.put(result)), expected(BLUR, image))
    assert result.__dlpack_device__() == (2, 0)
    assert_array_equal(BLUR.run(WithDLPack(result)).download(), expected(BLUR, expected(BLUR, image)))


def test_refusals(cupy, torch):
    image = noise((8, 8))
    on_device = cupy.asarray(image)
    with pytest.raises(TypeError, match="not int64"):
        BLUR.run(cupy.asarray(image.astype(np.int64)))
    with pytest.raises(ValueError, match="output is read-only"):
        BLUR.run(on_device, output=WithInterface(on_device, 1, is_read_only=True))
    with pytest.raises(ValueError, match="output is broadcast"):
        BLUR.run(on_device, output=cupy.ndarray(image.shape, image.dtype, on_device.data, (0, 4)))
    with pytest.raises(TypeError, match="output must be on the CUDA device"):
        BLUR.run(on_device, output=image)
    with pytest.raises(ValueError, match="another device"):
        BLUR.run(on_device, device="reference")
    for _ in range(3):
        BLUR.run(torch.as_tensor(image, device="cuda"))
    with pytest.raises(ValueError, match="detach"):
        clfilter.ndimage.sobel(torch.as_tensor(image, device="cuda").requires_grad_())


def test_a_second_card(cupy):
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is one card")
    image = noise((8, 8))
    with cupy.cuda.Device(1):
        far = cupy.asarray(image)
    assert BLUR.run(far).device.id == 1
    with pytest.raises(ValueError, match="output is on another device: on cuda:1"):
        BLUR.run(cupy.asarray(image), output=far)


def test_the_guides_example(torch):
    guide = Path(__file__).parents[2] / "docs/guides/frames.md"
    names = {}
    exec(re.search(r"^```py\n(.*?)^```", guide.read_text(), re.DOTALL | re.MULTILINE)[1], names)
    wanted = expected(names["steps"], names["batch"].cpu().numpy() * 255, axes="TCYX")
    assert_array_equal(names["result"].cpu().numpy(), wanted)


NDIMAGE_CALLS = {
    "gaussian": ("f4", lambda a, **k: ndimage.gaussian_filter(a, 1, radius=2, **k)),
    "median": ("f4", lambda a, **k: ndimage.median_filter(a, 3, **k)),
    "sobel": ("f4", lambda a, **k: ndimage.sobel(a, **k)),
    "magnitude": ("f4", lambda a, **k: ndimage.gaussian_gradient_magnitude(a, 1, **k)),
    "top-hat": ("f4", lambda a, **k: ndimage.white_tophat(a, 3, **k)),
    "gradient": ("f4", lambda a, **k: ndimage.morphological_gradient(a, 3, **k)),
    "hills": ("f4", lambda a, **k: ndimage.grey_dilation(a, structure=noise((3, 3)), **k)),
    "int64": ("i8", lambda a, **k: ndimage.median_filter(a, 3, **k)),
    "a mean of int64": ("i8", lambda a, **k: ndimage.uniform_filter(a, 2, **k)),
    "opening of int64": ("i8", lambda a, **k: ndimage.binary_opening(a, **k)),
    "complex weights": ("f4", lambda a, **k: ndimage.convolve(a, [[1j, 2, 3 - 1j]], **k)),
    "both complex": ("c16", lambda a, **k: ndimage.correlate(a, [[1j, 2, 3 - 1j]], **k)),
    "complex root": ("c8", lambda a, **k: ndimage.gaussian_gradient_magnitude(a, 0.5, **k)),
    "complex": ("c8", lambda a, **k: ndimage.gaussian_filter(a, 1, radius=2, **k)),
    "opening": ("u1", lambda a, **k: ndimage.binary_opening(a, **k)),
    "opening of floats": ("f4", lambda a, **k: ndimage.binary_opening(a, **k)),
    "hit or miss": ("?", lambda a, **k: ndimage.binary_hit_or_miss(a, [[1, 1]], [[0, 0, 1]], **k)),
    "holes": ("?", lambda a, **k: ndimage.binary_fill_holes(a, **k)),
}


@pytest.mark.parametrize("name", NDIMAGE_CALLS)
def test_ndimage(library, name, monkeypatch):
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")
    dtype, call = NDIMAGE_CALLS[name]
    image = (noise((33, 37)) - 10).clip(0).astype(dtype)
    image = image + 1j * image[::-1] if image.dtype.kind == "c" else image
    wanted = call(image)
    result, output = call(library.put(image)), library.put(np.zeros_like(wanted))
    assert call(library.put(image), output=output) is output
    for each in (result, output):
        assert_array_equal(library.get(each), wanted, strict=True)


def test_a_repeated_call_sees_the_mask_as_it_now_is(library):
    seeds, masks = noise((20, 20)) > 80, [noise((20, 20), seed=2) > level for level in (20, 50, 70)]
    on_device = library.put(seeds)
    for dtype, arranged in [("?", lambda a: a), ("?", lambda a: a.T), ("u1", lambda a: a)]:
        held = [arranged(library.put(masks[0].astype(dtype, order="C"))) for _ in range(2)]
        for k, mask in enumerate(masks * 2):
            held[k % 2][...] = library.put(mask.astype(dtype, order="C"))
            wanted = ndimage.binary_dilation(seeds, mask=mask)
            assert 0 < wanted.sum() < wanted.size
            assert_array_equal(library.get(ndimage.binary_dilation(on_device, mask=held[k % 2])), wanted)
