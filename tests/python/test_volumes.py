"""Named axes, volumes and the sample types, against SciPy and against one another."""

import pickle
import subprocess
import sysconfig
from pathlib import Path

import clfilter
import clfilter.dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
from clfilter import _core

COMMAND = Path(sysconfig.get_path("scripts")) / "clfilter"  # installed with the package
RANDOM = np.random.default_rng(2)
SERIES = RANDOM.integers(-1000, 3000, (2, 6, 5, 11, 13)).astype(np.int16)  # TCZYX
VOLUME = SERIES[0, 0]


def in_order(axes, array=SERIES):
    return np.ascontiguousarray(array.transpose(["TCZYX".index(axis) for axis in axes]))


@pytest.mark.parametrize("axes", ["TCZYX", "TZYXC", "TZCYX", "CTZYX", "XYZCT", "YTXCZ"])
def test_any_order_of_axes_gives_the_same_pixels(axes, tmp_path):
    expected = in_order(axes, scipy.ndimage.median_filter(SERIES, (1, 1, 3, 2, 4), mode="nearest"))
    array, sizes = in_order(axes), dict(zip("TCZYX", (1, 1, 3, 2, 4), strict=True))
    for window in ("4x2x3", [sizes[axis] for axis in axes], [sizes[axis] for axis in axes if axis in "XYZ"]):
        assert np.array_equal(clfilter.median(array, window, axes=axes), expected)
    assert np.array_equal(clfilter.median(clfilter.upload(array, axes=axes), "4x2x3").download(), expected)
    chunked = clfilter.dask.median(da.from_array(array, 4), "4x2x3", axes=axes, device="reference")
    assert np.array_equal(chunked.compute(), expected)
    assert np.array_equal(clfilter.add(array, expected, axes=axes, weights=(0, 1)), expected)
    np.save(tmp_path / "in.npy", np.asfortranarray(array).astype(">i2"))
    subprocess.run(
        [COMMAND, "in.npy", "out.npy", "--axes", axes, "--median", "4x2x3"], cwd=tmp_path, check=True
    )
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)


@pytest.mark.parametrize("dtype", ["i1", "i2", "u4", "i4", "f2", "?"])
def test_each_type_goes_through_python_and_npy(dtype, tmp_path):
    array = (
        (RANDOM.random((4, 9, 7)) * 200 - 80).round().clip(0 if dtype in ("u4", "?") else None).astype(dtype)
    )
    expected = scipy.ndimage.maximum_filter(array.astype(float), 3, mode="nearest").astype(dtype)
    got = clfilter.dilate(array, 3, axes="ZYX", device="reference")
    assert got.dtype == array.dtype
    assert np.array_equal(got, expected)
    np.save(tmp_path / "in.npy", array)
    command = [COMMAND, "in.npy", "out.npy", "--axes", "ZYX", "--dilate", "3", "--device", "reference"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert np.load(tmp_path / "out.npy").dtype == array.dtype
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)


def test_a_gaussian_agrees_with_scipy_and_valid_shrinks_each_filtered_axis():
    got = clfilter.correlate(VOLUME, "gaussian:2x1x0.7", axes="ZYX", type="f32")
    expected = scipy.ndimage.gaussian_filter(
        VOLUME, (0.7, 1, 2), output=float, mode="nearest", radius=(3, 3, 6)
    )
    np.testing.assert_allclose(got, expected, rtol=0, atol=0.03)
    assert clfilter.erode(SERIES, 3, axes="TCZYX", border="valid", device="reference").shape == (
        2,
        6,
        3,
        9,
        11,
    )


@pytest.mark.parametrize("border", ["wrap", "valid", "keep"])
@pytest.mark.parametrize("chunks", [(2, 6, 5), (3, 11, 13)])
def test_dask_cuts_a_volume_along_every_axis(border, chunks):
    array, weights = VOLUME.astype(np.float32) + 1001, RANDOM.random((2, 3, 4))
    for name, argument, options in (
        ("stencil", "box:2", {"steps": 3, "border": border}),
        ("correlate", weights, {"method": "fft", "border": border}),
        ("srad", 2, {"roi": (1, 2, 1, 9, 6, 3)}),
    ):
        options |= {"axes": "ZYX", "device": "reference"}
        lazy = getattr(clfilter.dask, name)(da.from_array(array, chunks), argument, **options)
        assert np.array_equal(lazy.compute(), getattr(clfilter, name)(array, argument, **options))


@pytest.mark.parametrize("axes", ["X", "TX", "ZX", "XCZ"])
def test_a_single_size_does_not_reach_along_an_axis_that_the_array_lacks(axes):
    array = RANDOM.random((6, 7, 8)[: len(axes)])
    along = {"axes": [k for k, axis in enumerate(axes) if axis in "XZ"], "mode": "constant"}
    ours = {"axes": axes, "border": "zero", "device": "reference"}
    for got, expected in (
        (clfilter.median(array, 3, **ours), scipy.ndimage.median_filter(array, 3, **along)),
        (clfilter.correlate(array, "box:4", **ours), scipy.ndimage.uniform_filter(array, 4, **along)),
        (
            clfilter.correlate(array, "ones:2", **ours),
            clfilter.correlate(array, "box:2", **ours) * 2 ** len(along["axes"]),
        ),
        (
            clfilter.correlate(array, "gaussian:1", **ours),
            scipy.ndimage.gaussian_filter(array, 1, radius=3, **along),
        ),
        (clfilter.correlate(array, "laplacian", **ours), scipy.ndimage.laplace(array, **along)),
        (
            clfilter.erode(array > 0.2, "ball:1", **ours),
            scipy.ndimage.binary_erosion(array > 0.2, axes=along["axes"]),
        ),
    ):
        np.testing.assert_allclose(got, expected, rtol=0, atol=1e-12)
    sizes = (3, 5)[: len(along["axes"])]
    assert np.array_equal(
        clfilter.median(array, sizes, **ours), scipy.ndimage.median_filter(array, sizes, **along)
    )


def test_a_kernel_keeps_its_form_for_volumes_through_pickle():
    kernel = pickle.loads(pickle.dumps(_core.load_kernel("laplacian")))
    got = clfilter.correlate(VOLUME, kernel, axes="ZYX", type="f64", device="reference")
    assert np.array_equal(got, scipy.ndimage.laplace(VOLUME, float, "nearest"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: clfilter.median(VOLUME, 3), 'axes="ZYX"'),
        (lambda: clfilter.median(VOLUME, 3, axes="YX"), "names 2 axes, but the array"),
        (lambda: clfilter.median(VOLUME, 3, axes="ZZX"), "Z twice"),
        (lambda: clfilter.median(VOLUME, 3, axes="SYX"), "other than X, Y, Z, C and T"),
        (lambda: clfilter.median(VOLUME, (3, 3, 3), axes="TYX"), "1 or nothing for C and T"),
        (lambda: clfilter.median(VOLUME[0], (3, 3, 3)), "has a depth, but the image is flat"),
        (
            lambda: clfilter.correlate(VOLUME, np.ones((3, 3, 3)), axes="TYX"),
            "has a depth, but the image is flat",
        ),
        (lambda: clfilter.median(clfilter.upload(VOLUME, axes="TYX"), 3, axes="ZYX"), "to upload"),
    ],
)
def test_axes_that_do_not_suit_are_named(call, message):
    with pytest.raises(clfilter.InvalidArgument, match=message):
        call()
