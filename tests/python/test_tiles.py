"""Tiled TIFFs and cloud-optimised GeoTIFFs, as tifffile and GDAL read them."""

import subprocess

import clfilter
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from peers import command, gdal_info, needs_gdal, refused
from test_maps import PLACE, write_map


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")


def noise(shape, dtype):
    return np.random.default_rng(1).integers(0, 2 if dtype == "?" else 250, shape).astype(dtype)


def validate(path):
    """GDAL's script is in Debian's Python."""
    script = "osgeo_utils.samples.validate_cloud_optimized_geotiff"
    done = subprocess.run(
        ["/usr/bin/python3", "-m", script, "--full-check=yes", path], capture_output=True, text=True
    )
    assert "is a valid cloud optimized GeoTIFF" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("compression", [0, 1])
@pytest.mark.parametrize(
    ("shape", "axes", "dtype"),
    [((70, 45), "YX", "?"), ((70, 45, 3), "YXC", "u1"), ((5, 9), "YX", "f8"), ((3, 2, 33, 64), "ZCYX", "u2")],
)
def test_tiles_hold_the_samples(shape, axes, dtype, compression):
    samples = noise(shape, dtype)
    clfilter.write_image("a.tif", samples, axes=axes, tile=32, compression=compression)
    with tifffile.TiffFile("a.tif") as tiff:
        assert {page.tile for page in tiff.pages} == {(32, 32)}
        assert_array_equal(tiff.asarray(), samples)


@needs_gdal
@pytest.mark.parametrize(("shape", "tile"), [((1100, 700), 0), ((97, 333), 16), ((1, 70), 16), ((20, 20), 0)])
def test_a_cog_has_overviews_that_leave_out_missing_samples(shape, tile):
    heights = noise(shape, "f4")
    heights[heights < 100] = -9999
    write_map("in.tif", heights, nodata=-9999)
    command("in.tif", "out.tif", "--cog", *(["--tile", str(tile)] if tile else []))
    validate("out.tif")
    assert gdal_info("out.tif")["geoTransform"] == PLACE
    assert_array_equal(clfilter.read_image("out.tif"), heights)
    with tifffile.TiffFile("out.tif") as tiff:
        assert {page.nodata for page in tiff.pages} == {-9999}
        levels = [
            np.ma.masked_equal(page.asarray().reshape(-1, page.imagewidth), -9999) for page in tiff.pages
        ]
    assert max(levels[-1].shape) <= (tile or 512)
    for level, half in zip(levels, levels[1:], strict=False):
        even = np.ma.masked_all((2 * half.shape[0], 2 * half.shape[1]))
        even[: level.shape[0], : level.shape[1]] = level
        expected = even.reshape(half.shape[0], 2, half.shape[1], 2).mean(axis=(1, 3))
        assert_allclose(half.filled(-1), expected.filled(-1), rtol=1e-6)


@needs_gdal
@pytest.mark.parametrize("layout", [{"tile": 16}, {"tile": 16, "cog": True}])
def test_a_mask_goes_with_the_tiles(layout):
    write_map("in.tif", noise((50, 70), "u1"))
    masked = np.ma.masked_less(noise((50, 70), "u1"), 200)
    clfilter.write_image("out.tif", masked, like=clfilter.read_info("in.tif"), **layout)
    assert_array_equal(clfilter.read_image("out.tif", masked=True).mask, masked.mask)
    if "cog" in layout:
        validate("out.tif")
        half = tifffile.imread("out.tif", key=2)
        assert_allclose(half, masked.reshape(25, 2, 35, 2).mean(axis=(1, 3)).filled(0), atol=0.5)


def test_what_cannot_have_tiles_is_refused():
    np.save("stack.npy", noise((3, 8, 8), "u1"))
    start = ["stack.npy", "--axes", "ZYX", "--median", "1"]
    assert "multiple of 16" in refused(*start, "a.tif", "--tile", "100")
    assert "is for a TIFF" in refused(*start, "a.npy", "--tile", "16")
    assert "one flat image" in refused(*start, "a.tif", "--cog")
