"""The reference device stands for all here, because each window would be a program to build."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
from clfilter import ndimage

RANDOM = np.random.default_rng(1)
SIGNAL, GREY, COLOUR = RANDOM.random(23), RANDOM.random((17, 19)), RANDOM.random((11, 13, 6))
VOLUME, SERIES = RANDOM.random((7, 8, 9)), RANDOM.random((5, 3, 6, 2, 7))
WEIGHTS, DEEP = RANDOM.random((4, 3)), RANDOM.random((2, 3, 4))
CALLS = [
    ("correlate", VOLUME, {"weights": DEEP, "origin": (-1, 1, 0)}),
    ("convolve", SERIES, {"weights": DEEP, "axes": (4, 0, 2), "origin": (1, -1, 0)}),
    ("correlate", SERIES, {"weights": WEIGHTS, "axes": (0, 2)}),
    ("correlate", VOLUME + 1j * VOLUME[::-1], {"weights": DEEP - 2j * DEEP[::-1]}),
    ("convolve1d", VOLUME, {"weights": [1j, 2, 3], "axis": 1}),
    ("gaussian_filter", SERIES, {"sigma": 0.8}),
    ("gaussian_filter", VOLUME.T, {"sigma": (0, 2, 2)}),
    ("gaussian_filter", VOLUME * 1j, {"sigma": (1, 0.1, 2), "order": (0, 0, 1)}),
    ("gaussian_filter1d", SERIES, {"sigma": 1, "axis": 1, "order": 2}),
    ("gaussian_laplace", VOLUME, {"sigma": (1, 2), "axes": (2, 0)}),
    ("gaussian_gradient_magnitude", VOLUME, {"sigma": 1.2, "truncate": 2}),
    ("uniform_filter1d", SERIES, {"size": 4, "axis": 2, "origin": -2}),
    ("prewitt", SERIES, {"axis": 2}),
    ("laplace", SERIES, {}),
    ("maximum_filter", SERIES, {"size": (2, 3, 2, 1, 4)}),
    ("minimum_filter1d", VOLUME, {"size": 4, "axis": 0, "origin": 1}),
    ("rank_filter", VOLUME, {"rank": -3, "footprint": DEEP > 0.3}),
    ("percentile_filter", SERIES, {"percentile": -30, "size": (3, 2), "axes": (1, 4)}),
    ("grey_dilation", VOLUME, {"structure": DEEP.round(1), "footprint": DEEP > 0.2, "origin": (0, 1, -1)}),
    ("grey_opening", VOLUME, {"size": (2, 3, 4)}),
    ("black_tophat", VOLUME, {"footprint": DEEP > 0.4}),
    ("white_tophat", GREY, {"structure": WEIGHTS}),
    ("morphological_laplace", VOLUME, {"size": 3}),
    ("correlate", GREY, {"weights": WEIGHTS, "origin": (1, -1)}),
    ("correlate", COLOUR, {"weights": WEIGHTS[..., None]}),
    ("correlate", COLOUR, {"weights": WEIGHTS, "axes": (0, 1)}),
    ("correlate", GREY, {"weights": WEIGHTS, "axes": (1, 0), "origin": (1, -1)}),
    ("convolve", COLOUR, {"weights": WEIGHTS, "axes": (1, 0), "origin": (-1, 1)}),
    ("median_filter", COLOUR, {"size": (4, 3), "axes": (1, 0), "origin": (0, 1)}),
    ("minimum_filter", GREY, {"size": (4, 3), "axes": (1, 0), "origin": (0, 1)}),
    ("convolve", GREY, {"weights": WEIGHTS, "origin": (-2, 1)}),
    ("convolve", SIGNAL, {"weights": WEIGHTS[:, 0]}),
    ("correlate1d", COLOUR, {"weights": [1, 2, 3, 4], "axis": 1, "origin": 1}),
    ("convolve1d", GREY, {"weights": [1, 2, 3, 4], "axis": 0, "origin": -1}),
    ("gaussian_filter", GREY, {"sigma": 1.5}),
    ("gaussian_filter", GREY, {"sigma": (1, 2), "order": (1, 2), "truncate": 3}),
    ("gaussian_filter", COLOUR, {"sigma": (1, 2, 0), "radius": 3}),
    ("gaussian_filter", SIGNAL, {"sigma": 2, "order": 3}),
    ("uniform_filter", GREY, {"size": (4, 5), "origin": (-1, 1)}),
    ("sobel", GREY, {"axis": 0}),
    ("sobel", GREY, {}),
    ("sobel", SIGNAL, {}),
    ("laplace", GREY, {}),
    ("laplace", COLOUR, {"axes": (0, 1)}),
    ("median_filter", GREY, {"size": (4, 3), "origin": (1, 0)}),
    ("median_filter", COLOUR, {"size": (3, 3, 1)}),
    ("minimum_filter", GREY, {"footprint": np.ones((2, 5))}),
    ("maximum_filter", SIGNAL, {"size": 4, "origin": -1}),
]


@pytest.fixture(autouse=True)
def on_the_reference(monkeypatch):
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")


@pytest.mark.parametrize("mode", ["reflect", "mirror", "nearest", "wrap", "constant", "grid-wrap"])
@pytest.mark.parametrize(("name", "image", "options"), CALLS)
def test_it_agrees_with_scipy(name, image, options, mode):
    for cval in (0, 0.7):
        got, expected = (
            getattr(module, name)(image, **options, mode=mode, cval=cval)
            for module in (ndimage, scipy.ndimage)
        )
        np.testing.assert_allclose(got, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_it_has_scipys_signatures(name):
    ours, theirs = (
        inspect.signature(getattr(module, name)).parameters.values() for module in (ndimage, scipy.ndimage)
    )
    assert [(p.name, p.default, p.kind) for p in ours] == [(p.name, p.default, p.kind) for p in theirs]


def test_a_mode_for_each_axis():
    modes = ["wrap", "mirror"]
    assert np.allclose(
        ndimage.gaussian_filter(GREY, 2, mode=modes), scipy.ndimage.gaussian_filter(GREY, 2, mode=modes)
    )


@pytest.mark.filterwarnings("error")
def test_integers_keep_their_values_round_and_saturate():
    row = np.array([3, 200], np.uint8)
    assert ndimage.correlate1d(row, [1.5]).tolist() == [4, 255]
    assert ndimage.correlate1d(row, [1.5], output=np.uint16).tolist() == [4, 300]
    assert ndimage.correlate1d(row.astype(np.int16), [-200]).tolist() == [-600, -32768]
    assert ndimage.uniform_filter(np.zeros((0, 3))).shape == (0, 3)


def test_booleans_round_and_huge_integers_are_refused():
    assert not ndimage.gaussian_filter(np.arange(9) == 4, 1).any()
    assert ndimage.gaussian_filter(np.ones(9, bool), 1).all()
    with pytest.raises(NotImplementedError, match="2\\*\\*53"):
        ndimage.minimum_filter(np.full(3, 2**62 + 12345), 3)


@pytest.mark.parametrize("name", ["minimum_filter", "median_filter", "uniform_filter", "gaussian_filter"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_wrong_number_of_modes_is_refused(name, count):
    with pytest.raises(RuntimeError, match="length"):
        getattr(ndimage, name)(GREY, 3, mode=["wrap"] * count)


def test_what_it_cannot_do_is_not_implemented():
    for call in (
        lambda: ndimage.median_filter(SERIES, 2),
        lambda: ndimage.correlate(SERIES, np.ones((2, 2, 2, 1, 2))),
        lambda: ndimage.binary_erosion(SERIES),
        lambda: ndimage.uniform_filter(GREY.astype(np.longdouble)),
        lambda: ndimage.correlate1d(np.full(3, 2**52), [1, 1, 1]),
    ):
        with pytest.raises(NotImplementedError):
            call()


def test_a_difference_of_morphologies_is_rounded_once():
    assert ndimage.morphological_gradient(np.zeros(3, "u1"), structure=[5, 5, 5]).tolist() == [10] * 3
    assert ndimage.white_tophat(np.array([0, 9, 0], "u1"), structure=[0, 0.5, 0], output="f8")[1] == 8.5


@pytest.mark.parametrize("structure", [[[1, 1]], [[1, 1, 0], [0, 1, 1]]])
def test_a_dilation_lies_the_same_however_its_axes_are_listed(structure):
    truths = VOLUME > 0.9
    expected = scipy.ndimage.binary_dilation(truths, structure, axes=(0, 2))
    assert np.array_equal(ndimage.binary_dilation(truths, structure, axes=(2, 0)), expected)
    if not np.all(structure):
        assert np.array_equal(
            ndimage.grey_dilation(truths, footprint=structure, mode="constant", axes=(2, 0)), expected
        )


def test_every_name_of_scipys_is_ours_or_handed_on():
    assert sorted([*ndimage.__all__, *ndimage.HANDED_ON]) == sorted(scipy.ndimage.__all__)
    assert all(getattr(ndimage, name) is getattr(scipy.ndimage, name) for name in ndimage.HANDED_ON)
    assert all(getattr(ndimage, name).__module__.startswith("clfilter") for name in ndimage.__all__)


@pytest.mark.parametrize("iterations", [1, 3, 70, 0])
@pytest.mark.parametrize("name", ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"])
def test_binary_morphology_agrees_with_scipy(name, iterations):
    truths = scipy.ndimage.uniform_filter(RANDOM.random((9, 30, 40)), 3) > 0.48
    for options in ({}, {"mask": RANDOM.random(truths.shape) > 0.2}, {"border_value": 1, "axes": (0, 2)}):
        got, expected = (
            getattr(module, name)(truths, iterations=iterations, **options)
            for module in (ndimage, scipy.ndimage)
        )
        assert np.array_equal(got, expected)
    assert np.array_equal(ndimage.binary_fill_holes(truths), scipy.ndimage.binary_fill_holes(truths))


@pytest.mark.parametrize("name", ["median_filter", "minimum_filter", "maximum_filter"])
@pytest.mark.parametrize("axes", [None, (1, 0)])
def test_footprints_lie_as_in_scipy(name, axes):
    options = {"footprint": [[1, 0, 0, 1], [1, 1, 0, 0], [0, 1, 0, 0]], "origin": (1, -1), "axes": axes}
    assert np.array_equal(
        getattr(ndimage, name)(GREY, **options), getattr(scipy.ndimage, name)(GREY, **options)
    )
