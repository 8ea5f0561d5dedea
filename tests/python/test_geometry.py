"""The steps that change the grid, beside Pillow, SciPy and NumPy.

They run on the host here. test_every_step.py shows that a device gives the same bytes.
"""

from functools import partial

import clfilter
import numpy as np
import pytest
from clfilter import ndimage
from PIL import Image
from scipy import ndimage as scipy_ndimage

HOST = {"device": "reference"}
FILTERS = {
    "nearest": Image.NEAREST,
    "linear": Image.BILINEAR,
    "cubic": Image.BICUBIC,
    "lanczos": Image.LANCZOS,
}
ORDERS = {"nearest": 0, "linear": 1, "cubic": 3}
MODES = {
    "zero": "grid-constant",
    "clamp": "nearest",
    "symmetric": "reflect",
    "reflect101": "mirror",
    "wrap": "grid-wrap",
}
assert_close = partial(np.testing.assert_allclose, rtol=0, atol=2e-5)


def noise(*shape):
    return np.random.default_rng(5).random(shape, dtype=np.float32)


@pytest.mark.parametrize("interpolation", FILTERS)
@pytest.mark.parametrize("size", [(20, 13), (131, 90), (53, 7), (1, 1), (200, 37)])
def test_resize_is_pillows(size, interpolation):
    image = noise(37, 53)
    result = clfilter.resize(image, "{}x{}".format(*size), interpolation=interpolation, **HOST)
    assert_close(result, np.asarray(Image.fromarray(image).resize(size, FILTERS[interpolation])))


def test_resize_of_a_volume_is_that_of_each_axis_in_turn():
    volume = noise(12, 20, 16)
    slices = np.stack([Image.fromarray(each).resize((24, 9), Image.BICUBIC) for each in volume])
    expected = np.asarray(Image.fromarray(slices.reshape(12, -1)).resize((9 * 24, 5), Image.BICUBIC))
    assert_close(clfilter.resize(volume, "24x9x5", axes="ZYX", **HOST), expected.reshape(5, 9, 24))


@pytest.mark.parametrize(("size", "shape"), [("50%", (20, 30)), ("30x", (20, 30)), ("x10", (10, 15))])
def test_resize_keeps_the_proportions(size, shape):
    assert clfilter.resize(noise(40, 60), size, **HOST).shape == shape


def test_resize_gives_no_weight_to_transparent_or_missing_samples():
    picture = np.zeros((16, 16, 4), np.uint8)
    picture[:, :7] = (200, 10, 10, 255)
    picture[:, 7:] = (0, 255, 0, 0)
    small = clfilter.resize(picture, "50%", interpolation="linear", alpha="premultiply", **HOST)
    assert (small[small[..., 3] > 0][:, :3] == (200, 10, 10)).all()
    heights = np.full((16, 16), 7, np.float32)
    heights[:, 7:] = -9999
    assert set(clfilter.resize(heights, "50%", nodata=-9999, **HOST).round(4).ravel()) == {7, -9999}


@pytest.mark.parametrize("border", MODES)
@pytest.mark.parametrize("interpolation", ORDERS)
def test_rotate_and_affine_are_scipys(interpolation, border):
    image = noise(31, 44)
    theirs = {"order": ORDERS[interpolation], "mode": MODES[border]}
    ours = {"interpolation": interpolation, "border": border, **HOST}
    assert_close(clfilter.rotate(image, 23, **ours), scipy_ndimage.rotate(image, 23, **theirs))
    expected = scipy_ndimage.affine_transform(
        image, [[0.913, -0.171], [0.237, 1.103]], (-3.3001, 2.2101), **theirs
    )
    assert_close(clfilter.affine(image, "1.103 0.237 2.2101; -0.171 0.913 -3.3001", **ours), expected)


@pytest.mark.parametrize("interpolation", ORDERS)
def test_affine_of_a_volume_is_scipys(interpolation):
    volume = noise(9, 14, 17)
    matrix = np.array(
        [[0.913, 0.113, 0.051, 1.2301], [-0.127, 1.071, 0.023, -0.7101], [0.031, -0.043, 0.971, 0.3701]]
    )
    expected = scipy_ndimage.affine_transform(
        volume, matrix[::-1, 2::-1], matrix[::-1, 3], order=ORDERS[interpolation], mode="grid-constant"
    )
    assert_close(clfilter.affine(volume, matrix, interpolation=interpolation, axes="ZYX", **HOST), expected)


def test_quarter_turns_move_samples_unchanged():
    image = noise(5, 8)
    for turns in range(-1, 5):
        np.testing.assert_array_equal(clfilter.rotate(image, 90 * turns, **HOST), np.rot90(image, turns))


@pytest.mark.parametrize(
    ("border", "mode"),
    [
        ("clamp", "edge"),
        ("zero", "constant"),
        ("symmetric", "symmetric"),
        ("reflect101", "reflect"),
        ("wrap", "wrap"),
    ],
)
def test_pad_is_numpys(border, mode):
    image = noise(6, 9)
    np.testing.assert_array_equal(clfilter.pad(image, 11, border=border, **HOST), np.pad(image, 11, mode))


@pytest.mark.parametrize("how", ["max", "min", "mean", "sum"])
def test_project_is_numpys(how):
    volume = noise(7, 10, 12)
    assert_close(clfilter.project(volume, how, axes="ZYX", **HOST), getattr(volume, how)(axis=0))


@pytest.mark.parametrize("order", range(6))
@pytest.mark.parametrize("mode", ["constant", "wrap", *MODES.values()])
def test_ndimage_interpolates_as_scipy(mode, order):
    image = noise(15, 19).astype(np.float64)
    places = np.random.default_rng(1).uniform(-6, 25, (2, 40))
    calls = [("zoom", (1.37, 0.71)), ("shift", (2.3, -4.6)), ("rotate", 31), ("map_coordinates", places)]
    for name, argument in calls:
        ours, theirs = (
            getattr(each, name)(image, argument, order=order, mode=mode) for each in (ndimage, scipy_ndimage)
        )
        assert_close(ours, theirs, err_msg=name)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(clfilter.resize, size="0x5"), "0x5"),
        (partial(clfilter.resize, size="99999999x99999999"), "limit of"),
        (partial(clfilter.affine, matrix="1 0; 0 1"), "2 rows of 3"),
        (partial(clfilter.rotate, degrees=float("nan")), "finite"),
        (partial(clfilter.pad, margin=-1), "0 or more"),
        (partial(clfilter.project, how="max"), "volume"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(noise(8, 8), **HOST)


@pytest.mark.parametrize(
    ("shape", "fitted"), [((40, 60), (20, 30)), ((60, 40), (24, 16)), ((9, 12), (9, 12))]
)
def test_a_picture_shrinks_into_a_box_and_never_grows(shape, fitted):
    image = np.random.default_rng(1).random(shape, np.float32)
    assert np.array_equal(clfilter.resize(image, "fit:30x24", **HOST), clfilter.resize(image, fitted, **HOST))
