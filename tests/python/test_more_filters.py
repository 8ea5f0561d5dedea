"""Statistics of windows, non-local means, ridges and the like, beside their peers, on the host."""

import clfilter
import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import filters, restoration

HOST = {"device": "reference"}


def noise(*shape):
    return np.random.default_rng(8).random(shape, dtype=np.float32)


def vessels(*shape):
    field = ndimage.gaussian_filter(noise(*shape), 5)
    return np.exp(-(((field - field.mean()) / field.std() * 4) ** 2)).astype(np.float32)


@pytest.mark.parametrize("size", [3, 15])
def test_deviation_of_heights_far_from_zero(size):
    heights = 2500 + 0.4 * (noise(40, 50) - 0.5)
    expected = ndimage.generic_filter(heights.astype(np.float64), np.std, size, mode="nearest")
    np.testing.assert_allclose(clfilter.deviation(heights, size, **HOST), expected, rtol=1e-3)


def test_majority_takes_the_smallest_of_equals():
    classes = (noise(30, 30) * 5).astype(np.uint8)
    expected = ndimage.generic_filter(
        classes, lambda w: np.bincount(w.astype(int)).argmax(), 5, mode="nearest"
    )
    np.testing.assert_array_equal(clfilter.majority(classes, 5, **HOST), expected)


@pytest.mark.parametrize("channels", [1, 3])
def test_nlm_is_within_three_levels_of_opencvs(channels):
    image = np.squeeze(vessels(60, 70)[..., None] * 180 + noise(60, 70, channels) * 40).astype(np.uint8)
    expected = cv2.fastNlMeansDenoising(image, h=15)
    assert np.abs(clfilter.nlm(image, 15, border="reflect101", **HOST).astype(int) - expected).max() <= 3


@pytest.mark.parametrize("shape", [(90, 100), (40, 44, 48)])
@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("rule", ["sato", "frangi"])
def test_ridges_are_scikit_images(rule, dark, shape):
    image = vessels(*shape)
    expected = getattr(filters, rule)(image, sigmas=[2, 3], black_ridges=dark, mode="reflect")
    result = clfilter.ridges(
        image, [2, 3], rule=rule, dark=dark, border="symmetric", axes="ZYX"[-len(shape) :], **HOST
    )
    differs = np.abs(result - expected) > 0.01 * expected.max()
    # In a volume, frangi jumps where two eigenvalues are equally large, and scikit-image's also where one is
    # nearly 0. Rounding decides those voxels.
    assert differs.mean() <= (2e-4 if rule == "frangi" and len(shape) == 3 else 0)


def test_rolling_ball_is_scikit_images():
    image = vessels(50, 60) * 200
    expected = image - restoration.rolling_ball(image, radius=9)
    np.testing.assert_allclose(clfilter.rolling_ball(image, 9, **HOST), expected, atol=1e-3)


def test_units_follow_the_spacing():
    volume = noise(12, 20, 24)
    there = {"axes": "ZYX", **HOST}
    with_unit = clfilter.gaussian(volume, "1um", spacing="250x500x1000nm", **there)
    np.testing.assert_allclose(
        with_unit, ndimage.gaussian_filter(volume, (1, 2, 4), mode="nearest"), atol=1e-6
    )
    np.testing.assert_array_equal(
        clfilter.dilate(volume, "ball:2mm", spacing="0.5x0.5x1mm", **there),
        clfilter.dilate(volume, "ball:4x4x2", **there),
    )
    with pytest.raises(ValueError, match="spacing"):
        clfilter.gaussian(volume, "1um", **there)


@pytest.mark.parametrize("name", ["lee", "kuan", "frost"])
def test_decibels_are_filtered_as_powers(name):
    power = noise(30, 40) + 0.01
    step = getattr(clfilter, name)
    result = step(10 * np.log10(power), 7, domain="db", **HOST)
    np.testing.assert_allclose(result, 10 * np.log10(step(power, 7, **HOST)), atol=1e-3)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float64"])
def test_a_flat_image_has_no_ridges(dtype):
    for level in range(1, 255, 23):
        assert clfilter.ridges(np.full((30, 30), level, dtype), [1, 2], rule="frangi", **HOST).max() < 1e-9
