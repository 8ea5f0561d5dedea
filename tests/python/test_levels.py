"""The steps on channels and levels, beside scikit-image, OpenCV and NumPy. They run on the host here."""

import clfilter
import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import filters

HOST = {"device": "reference"}


def cells(dtype, shape=(96, 120)):
    """Bright blobs on a noisy ground, over most of the type's range."""
    rng = np.random.default_rng(3)
    field = ndimage.gaussian_filter(rng.random(shape), 3)
    image = np.clip(0.2 + 0.4 * (field > np.quantile(field, 0.75)) + rng.normal(0, 0.06, shape), 0, 1)
    return (image * {"uint8": 255, "uint16": 4095}.get(dtype, 1)).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("rule", ["otsu", "li", "yen", "triangle"])
def test_automatic_levels_are_scikit_images(rule, dtype):
    image = cells(dtype)
    expected = image > getattr(filters, f"threshold_{rule}")(image)
    np.testing.assert_array_equal(clfilter.threshold(image, rule, **HOST) > 0, expected)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float64"])
def test_percentiles_are_numpys(dtype):
    image = cells(dtype)
    np.testing.assert_array_equal(
        clfilter.threshold(image, "93.5%", **HOST) > 0, image > np.percentile(image, 93.5)
    )
    low, high = np.percentile(image, [1, 99])
    result = clfilter.rescale(image, "1%,99%", type="float32", **HOST)
    np.testing.assert_allclose(result.clip(0, 1), ((image - low) / (high - low)).clip(0, 1), atol=1e-5)


def test_each_channel_has_its_own_level_and_missing_samples_take_no_part():
    grey = cells("uint16")
    image = np.stack([grey + 1, grey // 3 + 1], axis=-1)
    image[:40] = 0
    mask = clfilter.threshold(image, "otsu", axes="YXC", nodata=0, **HOST)
    for channel in range(2):
        there = image[40:, :, channel]
        np.testing.assert_array_equal(
            mask[40:, :, channel] == mask[40:].max(), there > filters.threshold_otsu(there)
        )


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_sauvola_is_scikit_images(dtype):
    image = cells(dtype)
    level = filters.threshold_sauvola(image, 15)
    mask = clfilter.local_threshold(image, 15, rule="sauvola", border="reflect101", **HOST) > 0
    is_clear = np.abs(image - level) > 1e-4 * level
    np.testing.assert_array_equal(mask[is_clear], (image > level)[is_clear])


@pytest.mark.parametrize("shape", [(96, 120), (101, 77)])
@pytest.mark.parametrize("clip", [0, 2, 40])
def test_clahe_is_within_a_level_of_opencvs(shape, clip):
    image = cells("uint8", shape)
    expected = cv2.createCLAHE(clip, (4, 4)).apply(image)
    assert np.abs(clfilter.clahe(image, (4, 4), clip=clip, **HOST).astype(int) - expected).max() <= 1


def test_channels_grey_and_flatten():
    picture = np.random.default_rng(1).integers(0, 256, (9, 11, 4), dtype=np.uint8)
    colours, alpha = picture[..., :3], picture[..., 3:] / 255
    np.testing.assert_array_equal(clfilter.channel(colours, "2,0", **HOST), colours[..., [2, 0]])
    np.testing.assert_allclose(clfilter.grey(colours, **HOST), colours @ [0.2126, 0.7152, 0.0722], atol=0.501)
    np.testing.assert_allclose(
        clfilter.flatten(picture, "white", **HOST), colours * alpha + 255 * (1 - alpha), atol=0.501
    )
    with pytest.raises(ValueError, match="3"):
        clfilter.channel(colours, 3, **HOST)


def test_black_and_white_mix_to_188_in_linear_light():
    stripes = np.tile(np.array([0, 255], np.uint8), (8, 32))
    small = clfilter.Pipeline().linear().resize("50%", interpolation="linear").run(stripes, **HOST)
    assert (small[:, 1:-1] == 188).all()
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    np.testing.assert_array_equal(clfilter.Pipeline().linear().add(0).run(levels, **HOST), levels)
