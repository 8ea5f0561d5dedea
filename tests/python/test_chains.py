"""Chains that branch, missing samples, and users' filters, from NumPy and from Dask."""

import pickle
from pathlib import Path

import clfilter
import clfilter.dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import skimage.restoration

IMAGES = Path(__file__).parents[2] / "images"
RANDOM = np.random.default_rng(1)
GREY = RANDOM.random((45, 38), np.float32)
ON_HOST = {"device": "reference"}


@pytest.mark.parametrize("sigma", [1.0, (2.0, 1.0)])
def test_gradient_is_scipys(sigma):
    expected = scipy.ndimage.gaussian_gradient_magnitude(GREY, sigma, mode="nearest", truncate=3)
    np.testing.assert_allclose(clfilter.gradient(GREY, sigma, **ON_HOST), expected, atol=1e-6)


@pytest.mark.parametrize("order", [0, 1, (0, 1), (3, 2)])
def test_gaussians_and_their_derivatives_are_scipys(order):
    expected = scipy.ndimage.gaussian_filter(GREY, (1.3, 2), order, mode="nearest")
    np.testing.assert_allclose(clfilter.gaussian(GREY, (1.3, 2), order=order, **ON_HOST), expected, atol=1e-6)
    stack = GREY.reshape(5, 9, 38)
    expected = scipy.ndimage.gaussian_laplace(stack, 1.3, mode="nearest")
    np.testing.assert_allclose(clfilter.laplace(stack, 1.3, axes="ZYX", **ON_HOST), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("axes", "sides"), [("YX", (5, 3)), ("YX", (4, 6)), ("YX", (21, 19)), ("ZYX", (3, 4, 5))]
)
def test_deconvolve_is_scikit_images(axes, sides):
    image, psf = GREY if axes == "YX" else GREY.reshape(5, 9, 38), RANDOM.random(sides)
    expected = skimage.restoration.richardson_lucy(image.astype(float), psf, 12, clip=False)
    got = clfilter.deconvolve(image, psf, steps=12, border="zero", axes=axes, **ON_HOST)
    np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-5)


def test_measure_is_scipys():
    labels, count = scipy.ndimage.label(GREY.reshape(5, 9, 38) > 0.8)
    table = clfilter.measure(labels, axes="ZYX", **ON_HOST)
    np.testing.assert_array_equal(table["count"], np.bincount(labels.ravel())[1:], strict=True)
    centres = scipy.ndimage.center_of_mass(labels > 0, labels, range(1, count + 1))
    np.testing.assert_array_equal(np.transpose([table[f"centroid_{axis}"] for axis in "zyx"]), centres)
    boxes = [
        [(part.start, part.stop - part.start) for part in box] for box in scipy.ndimage.find_objects(labels)
    ]
    columns = [[table["z"], table["depth"]], [table["y"], table["height"]], [table["x"], table["width"]]]
    np.testing.assert_array_equal(np.moveaxis(columns, 2, 0), boxes)
    with pytest.warns(RuntimeWarning, match="give tables"):
        clfilter.Pipeline().measure("cells").run(labels, axes="ZYX", **ON_HOST)


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("lazy", [False, True])
def test_a_masked_array_stays_masked_or_is_filled(dtype, lazy):
    row = np.ma.masked_equal(np.array([30, 60, -9999, 120, 150], dtype), -9999)
    module, image = (clfilter.dask, da.from_array(row, 2)) if lazy else (clfilter, row)
    for fill, middle in [(False, None), (True, 90)]:
        got = module.correlate(image, "box:3x1", fill=fill, **ON_HOST)
        got = got.compute(scheduler="synchronous") if lazy else got
        assert (got.dtype, got.round().tolist()) == (dtype, [40, 45, middle, 135, 140])


def test_nodata_is_a_number_or_nan():
    assert clfilter.median(np.array([1, 0, 5, 2], np.uint8), "3x1", nodata=0, **ON_HOST).tolist() == [
        1,
        0,
        5,
        2,
    ]
    assert clfilter.dilate([1, np.nan, 5], "3x1", nodata=np.nan, fill=True, **ON_HOST).tolist() == [1, 5, 5]
    with pytest.raises(clfilter.InvalidArgument, match="give nodata"):
        clfilter.median(GREY, 3, fill=True)
    with pytest.raises(clfilter.InvalidArgument, match="nodata=-9999"):
        clfilter.srad([1, -9999], 1, **ON_HOST)


@pytest.mark.parametrize("border", ["clamp", "wrap"])
def test_a_chain_that_branches_gives_the_same_bytes_through_dask(border):
    def chain(pipeline, other):
        pipeline.dog((1, 2), border=border).abs().keep_as("edges").take("in").srad(2, roi="auto")
        pipeline.program(IMAGES / "wave.cl", with_=["@edges"], set={"speed": 0.3}, border=border)
        return pipeline.multiply(other).divide(3).rescale("auto")

    image = np.where(GREY < 0.1, np.float32(-1), GREY)
    whole = chain(clfilter.Pipeline(), GREY).run(image, nodata=-1)
    lazy = chain(clfilter.dask.Pipeline(), da.from_array(GREY, 11)).run(
        da.from_array(image, (20, 13)), nodata=-1
    )
    assert lazy.compute(scheduler="synchronous").tobytes() == whole.tobytes()
    if border == "clamp":
        assert np.array_equal(whole == -1, scipy.ndimage.binary_dilation(image == -1))


def test_a_glider_moves():
    field = np.zeros((8, 8), np.uint8)
    field[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = 255
    assert np.array_equal(
        clfilter.program(field, IMAGES / "life.cl", steps=4, border="wrap"), np.roll(field, (1, 1), (0, 1))
    )


def test_a_filter_sees_channels_wherever_they_are_and_follows_its_file(tmp_path):
    source = "#pragma clfilter window 1\nreal filter(const Window* w) { return at_channel(w, 0, 0, %d); }"
    image, path = RANDOM.random((3, 4, 5), np.float32), tmp_path / "pick.cl"
    for channel in (0, 2):
        path.write_text(source % channel)
        assert np.array_equal(clfilter.program(image, path, axes="CYX"), image[[channel] * 3])
    text = pickle.loads(pickle.dumps(clfilter.UserFilter(source % 2, "pick.cl")))
    assert np.array_equal(clfilter.program(image, text, axes="CYX"), image[[2] * 3])
    with pytest.raises(TypeError, match="UserFilter"):
        clfilter.program(image, source)


def test_richardson_lucy_stays_on_the_device():
    psf = np.outer([1, 2, 1], [1, 3, 0]) / 16
    step = clfilter.Pipeline()
    observed = clfilter.upload(GREY + 1)
    step.convolve(psf).keep_as("blurred").multiply(0).add(observed).divide("@blurred").correlate(
        psf
    ).multiply("@in")
    estimate, expected = observed, GREY + 1.0
    for _ in range(3):
        estimate = step.run(estimate)
        ratio = (GREY + 1) / scipy.ndimage.convolve(expected, psf, mode="nearest")
        expected = expected * scipy.ndimage.correlate(ratio, psf, mode="nearest")
    assert isinstance(estimate, clfilter.DeviceArray)
    np.testing.assert_allclose(estimate.download(), expected, rtol=1e-5)


def test_a_masked_second_image_is_read_anew_in_each_run():
    last = np.ma.zeros(3, np.uint8)
    difference = clfilter.Pipeline().add(last, weights=(1, -1))
    assert difference.run(np.uint8([7, 8, 9]), **ON_HOST).tolist() == [7, 8, 9]
    last[...] = np.ma.masked_equal([5, 0, 5], 0)
    assert difference.run(np.uint8([7, 8, 9]), **ON_HOST).tolist() == [2, None, 4]


def test_a_masked_second_image_needs_nodata_on_a_device():
    resident, second = (
        clfilter.upload(np.ones(2, "i2"), **ON_HOST),
        np.ma.masked_equal(np.array([4, 0], "i2"), 0),
    )
    with pytest.raises(ValueError, match="give nodata"):
        clfilter.add(resident, second)
    assert clfilter.add(resident, second, nodata=-1).download().tolist() == [5, -1]


def test_masked_weights_are_zero():
    weights = np.ma.masked_equal([[1, -9999, 1.0]], -9999)
    assert clfilter.correlate([0, 0, 1, 0, 0], weights, **ON_HOST).tolist() == [0, 1, 0, 1, 0]


def test_a_file_name_is_no_image():
    with pytest.raises(TypeError, match="read_image"):
        clfilter.median("in.png", 3, **ON_HOST)


def test_a_mask_is_never_dropped_in_silence():
    row = np.uint8([10, 20, 30])
    assert clfilter.add(row, np.ma.masked_equal(row, 20), **ON_HOST).tolist() == [20, None, 60]
    inverted = clfilter.correlate(np.ma.masked_equal(row, 20), "box:3x1", scale=-1, offset=255, **ON_HOST)
    assert inverted.tolist() == [245, None, 225]
    with pytest.raises(clfilter.InvalidArgument, match="no mask"):
        clfilter.upload(np.ma.masked_equal(row, 20), **ON_HOST)


def test_under_keep_the_gradient_copies_its_rim():
    assert np.array_equal(clfilter.gradient(GREY, 1, border="keep", **ON_HOST)[:3], GREY[:3])


def test_calc_and_crop_give_arrays_of_their_own_shape(tmp_path):
    image = np.random.default_rng(3).random((40, 50, 6), np.float32)
    steps = clfilter.Pipeline().crop((5, 20, 30, 11)).calc("x[5] - x[1]")
    expected = image[20:31, 5:35, 5] - image[20:31, 5:35, 1]
    assert np.array_equal(steps.run(image, axes="YXC"), expected)
    assert np.array_equal(steps.run(image.transpose(2, 0, 1), axes="CYX"), expected)
    assert np.array_equal(clfilter.calc(expected, "x, -x"), np.dstack([expected, -expected]))
    lazy = clfilter.dask.Pipeline().crop((5, 20, 30, 11)).calc("x[5] - x[1]")
    assert np.array_equal(lazy.run(da.from_array(image, (7, 16, 6)), axes="YXC").compute(), expected)
    clfilter.write_image(tmp_path / "in.tif", image, axes="YXC")
    steps.run_file(tmp_path / "in.tif", tmp_path / "out.tif")
    assert np.array_equal(clfilter.read_image(tmp_path / "out.tif"), expected)


def test_explain_names_the_method_and_why_others_declined():
    steps = clfilter.Pipeline().median(3)
    text = steps.explain(np.zeros((20, 30), "u1"), device="reference")
    assert "method host-sliding, for rank 4 of 3x3 on 30 x 20" in text
    assert "not network: it needs a compiler" in text
    assert "method network" in steps.explain(clfilter.upload(np.zeros((20, 30), "u1")))
