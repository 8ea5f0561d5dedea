"""The kind that goes in comes out: Dask and xarray. OME-Zarr rests on those."""

import subprocess
import sys

import clfilter
import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from clfilter import ndimage
from numpy.testing import assert_allclose, assert_array_equal
from peers import refused

NOISE = np.random.default_rng(1).random((2, 3, 8, 20, 30), np.float32)
FLAT = NOISE[0, 0, 0]


@pytest.fixture(autouse=True)
def on_the_host(monkeypatch):
    """Nothing here depends on the device."""
    host = clfilter.Context("reference")
    monkeypatch.setattr(clfilter._pipeline, "context_of", lambda _: host)


def nothing_is_computed():
    def refuse(*arguments, **options):
        raise AssertionError("a Dask array has been computed")

    return dask.config.set(scheduler=refuse)


def stack(data=NOISE):
    def along(dim, start, step, unit="micrometer"):
        return dim, start + step * np.arange(data.shape["tczyx".index(dim)]), {"units": unit}

    coords = {"t": along("t", 0, 30, "second"), "c": ["DAPI", "GFP", "RFP"]}
    coords |= {"z": along("z", 0, 2), "y": along("y", 7, 0.5), "x": along("x", 100, 0.5)}
    return xr.DataArray(data, dims=list("tczyx"), coords=coords, name="cells", attrs={"units": "counts"})


def test_importing_clfilter_imports_none_of_them():
    code = "import sys, clfilter.ndimage; assert not {'dask', 'xarray', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_dask_array_stays_lazy_with_its_second_image():
    lazy = da.from_array(FLAT, chunks=9)
    with nothing_is_computed():
        result = clfilter.Pipeline().median(3).add(lazy).multiply(FLAT).run(lazy, device="reference")
        table = clfilter.measure(lazy > 0.5, values=lazy, device="reference")
    assert isinstance(result, da.Array)
    assert_array_equal(result, clfilter.Pipeline().median(3).add(FLAT).multiply(FLAT).run(FLAT))
    assert table.compute()["count"] == (FLAT > 0.5).sum()
    assert type(clfilter.add(FLAT, lazy)) is np.ndarray
    with pytest.raises(TypeError, match="computed later"):
        clfilter.median(lazy, 3, output=np.empty_like(FLAT))
    with pytest.raises(clfilter.InvalidArgument):
        clfilter.median(lazy, 3, type="u8", output=da.empty_like(lazy))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gaussian_filter", [1.5]),
        ("uniform_filter", [3]),
        ("correlate", [np.ones((3, 2))]),
        ("sobel", []),
        ("laplace", []),
        ("gaussian_gradient_magnitude", [1]),
        ("median_filter", [3]),
        ("maximum_filter", [4]),
        ("white_tophat", [3]),
        ("binary_opening", []),
        ("binary_fill_holes", []),
        ("zoom", [1.5]),
        ("rotate", [20]),
        ("shift", [0.5]),
    ],
)
def test_ndimage_gives_the_kind_that_it_gets(name, arguments):
    function, image = getattr(ndimage, name), FLAT > 0.3 if name.startswith("binary") else FLAT
    with nothing_is_computed():
        result = function(xr.DataArray(da.from_array(image, chunks=13), dims=["a", "b"]), *arguments)
    assert isinstance(result.data, da.Array)
    assert result.dims == ("a", "b")
    assert_array_equal(result, function(image, *arguments))


def test_dimensions_give_the_axes_and_coordinates_the_spacing():
    image = stack().transpose("c", "x", "t", "z", "y")
    result = clfilter.gaussian(image, "1um")
    expected = clfilter.gaussian(NOISE, (0.5, 2, 2), axes="TCZYX")
    xr.testing.assert_identical(result, stack(expected).transpose(*image.dims))
    assert "units" not in clfilter.threshold(image, 0.5).attrs
    assert clfilter.measure(stack()[0, 0] > -1)["volume_um3"] == [8 * 20 * 30 * 0.5]
    with pytest.raises(clfilter.InvalidArgument, match="'dim_0' does not say"):
        clfilter.median(xr.DataArray(FLAT), 3)
    assert clfilter.median(xr.DataArray(FLAT), 3, axes="YX").dims == ("dim_0", "dim_1")


def test_distances_are_in_pixels_unless_the_spacing_is_asked_for():
    mask = stack()[0, 0, 0] > 0.1
    assert_allclose(clfilter.distance(mask, spacing="auto"), clfilter.distance(mask) / 2)


def test_coordinates_follow_the_pixels():
    image = stack()
    cropped = clfilter.crop(image, (3, 2, 10, 5))
    xr.testing.assert_identical(cropped, image.isel(x=slice(3, 13), y=slice(2, 7)))
    half = clfilter.resize(image, (8, 10, 15))
    assert_allclose(half.x, image.x.coarsen(x=2).mean())
    assert half.x.attrs == {"units": "micrometer"}
    xr.testing.assert_identical(clfilter.project(image, "max"), image.max("z", keep_attrs=True))
    assert list(clfilter.channel(image, [2, 0]).c) == ["RFP", "DAPI"]
    assert set(clfilter.rotate(image, 20).coords) == {"t", "c", "z"}
    assert_allclose(clfilter.pad(image, 2).x[:3], [99, 99.5, 100])


def test_a_second_xarray_is_matched_by_its_dimensions():
    square = xr.DataArray(FLAT[:, :20], dims=["y", "x"])
    assert not clfilter.subtract(square, square.T).any()


def test_a_fill_value_marks_missing_samples():
    heights = xr.DataArray(np.array([[5, -99, 7]], np.int16), dims=["lat", "lon"], attrs={"_FillValue": -99})
    blurred = clfilter.correlate(heights, "box:3")
    assert blurred.values.tolist() == [[5, -99, 7]]
    assert blurred.attrs == {"_FillValue": -99}
    floats = clfilter.correlate(heights, "box:3", type="f32")
    assert np.isnan(floats[0, 1])
    assert np.isnan(floats.attrs["_FillValue"])


def test_ome_zarr_goes_in_and_out_with_its_axes_and_spacing(tmp_path):
    from ome_zarr.io import parse_url
    from ome_zarr.reader import Reader

    clfilter.write_ome_zarr(tmp_path / "in.zarr", stack(da.from_array(NOISE, chunks=(1, 1, 4, 16, 16))))
    steps = clfilter.Pipeline().gaussian("1um").crop((4, 0, 20, 20))
    with nothing_is_computed():
        result = steps.run(clfilter.read_ome_zarr(tmp_path / "in.zarr"), device="reference")
    clfilter.write_ome_zarr(tmp_path / "out.zarr", result)

    node = next(Reader(parse_url(tmp_path / "out.zarr"))())
    assert_array_equal(node.data[0], steps.run(stack()))
    scale, translation = node.metadata["coordinateTransformations"][0]
    assert scale["scale"] == [30, 1, 2, 0.5, 0.5]
    assert translation["translation"] == [0, 0, 0, 7, 102]
    assert [axis.get("unit") for axis in node.metadata["axes"]] == ["second", None, *["micrometer"] * 3]
    assert node.metadata["channel_names"] == ["DAPI", "GFP", "RFP"]

    with pytest.raises(clfilter.FileError, match="there already"):
        clfilter.write_ome_zarr(tmp_path / "in.zarr", result)
    with pytest.raises(clfilter.FileError, match="no OME-Zarr"):
        clfilter.read_ome_zarr(tmp_path)
    assert "read_ome_zarr" in refused(tmp_path / "in.zarr", tmp_path / "out.tif", "--median", "3")


def test_ome_zarr_goes_through_a_cluster_with_its_fill_value(tmp_path):
    from distributed import Client

    image = stack(da.from_array(NOISE, chunks=(1, 3, 4, 16, 16))).assign_attrs(_FillValue=-1.0)
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None):
        clfilter.write_ome_zarr(tmp_path / "in.zarr", image)
        result = clfilter.median(clfilter.read_ome_zarr(tmp_path / "in.zarr"), 3, device="reference")
        clfilter.write_ome_zarr(tmp_path / "out.zarr", result)
    read = clfilter.read_ome_zarr(tmp_path / "out.zarr")
    assert_array_equal(read, clfilter.median(image.compute(), 3))
    assert read.attrs == image.attrs


def test_ndimage_labels_and_measures_a_dask_array_by_its_chunks():
    mask, values = da.from_array(FLAT > 0.5, chunks=9), da.from_array(FLAT, chunks=9)
    with nothing_is_computed():
        labels, count = ndimage.label(xr.DataArray(mask, dims=["a", "b"]))
        distances = ndimage.distance_transform_edt(mask)
    whole, whole_count = ndimage.label(FLAT > 0.5)
    assert labels.dims == ("a", "b")
    assert_array_equal(labels, whole)
    assert count.compute() == whole_count
    assert_array_equal(distances, ndimage.distance_transform_edt(FLAT > 0.5))
    assert ndimage.find_objects(labels) == ndimage.find_objects(whole)
    for name in ["sum_labels", "mean", "variance", "maximum", "minimum_position", "center_of_mass", "median"]:
        for index in [None, [2, 0], [1, 3]]:
            function = getattr(ndimage, name)
            assert_array_equal(function(values, labels, index), function(FLAT, whole, index), name)


def test_a_second_xarray_has_its_own_fill_value_and_must_lie_on_the_same_grid():
    coords = {"y": [0.0], "x": [10.0, 20.0, 30.0]}
    first = xr.DataArray(np.array([[5, 6, 7]], np.int16), coords, attrs={"_FillValue": -99})
    second = xr.DataArray(np.array([[1, -1, 1]], np.int16), coords, attrs={"_FillValue": -1})
    assert np.isnan(clfilter.subtract(first, second, type="f32")).values.tolist() == [[False, True, False]]
    assert np.isnan(clfilter.subtract(first.drop_attrs(), second)).values.tolist() == [[False, True, False]]
    with pytest.raises(clfilter.InvalidArgument, match="different coordinates along x"):
        clfilter.subtract(first, second.assign_coords(x=[30.0, 20.0, 10.0]))


def test_attributes_stay_true_of_the_result():
    image = xr.DataArray(FLAT, dims=["y", "x"], attrs={"scale_factor": 0.5, "add_offset": 7.0})
    image.coords["spatial_ref"] = (), 0, {"GeoTransform": "0 1 0 0 0 -1", "crs_wkt": "local"}
    assert clfilter.gradient(image, 1).attrs == {"scale_factor": 0.5, "add_offset": 0.0}
    assert clfilter.threshold(image, 0.5).attrs == {}
    assert clfilter.resize(image, "50%").spatial_ref.attrs == {"crs_wkt": "local"}
    assert "GeoTransform" in clfilter.median(image, 3).spatial_ref.attrs


def test_ome_zarr_keeps_its_display_ranges_and_a_scale_that_all_levels_share(tmp_path):
    import zarr

    image = stack().assign_coords(display_start=("c", [0.1, 0, 0]), display_end=("c", [0.5, 0.6, 0.7]))
    clfilter.write_ome_zarr(tmp_path / "in.zarr", image)
    group = zarr.open_group(tmp_path / "in.zarr")
    ome = group.attrs["ome"]
    ome["multiscales"][0]["coordinateTransformations"] = [{"type": "scale", "scale": [1, 1, 1, 1, 4]}]
    group.attrs["ome"] = ome
    read = clfilter.read_ome_zarr(tmp_path / "in.zarr")
    assert_array_equal(read.x, 4 * image.x)
    assert clfilter.channel(read, [2, 0]).display_end.values.tolist() == [0.7, 0.5]
    assert "display_end" not in clfilter.gradient(read, 1).coords


def test_what_ndimage_cannot_do_lazily_is_still_right():
    lazy, points = da.from_array(FLAT, chunks=9), [[1, 2], [3, 4]]
    assert_array_equal(ndimage.map_coordinates(lazy, points, order=1), FLAT[[1, 2], [3, 4]])
    assert ndimage.maximum(lazy) == FLAT.max()
    assert ndimage.spline_filter(xr.DataArray(np.ones((4, 4), np.int16))).dtype == np.float64


def test_arithmetic_refuses_a_packed_xarray_and_a_blur_keeps_its_scale(tmp_path):
    plain = xr.DataArray(np.full((4, 4), 50, np.int16), dims=("y", "x"), attrs={"scale_factor": 1.0})
    packed = plain.assign_attrs(scale_factor=0.1, add_offset=273.0)
    for call in [
        lambda: clfilter.sqrt(packed),
        lambda: clfilter.add(packed, 10),
        lambda: clfilter.subtract(plain, packed),
        lambda: clfilter.write_image(tmp_path / "packed.tif", packed),
    ]:
        with pytest.raises(clfilter.InvalidArgument, match="decode_cf"):
            call()
    assert clfilter.add(xr.decode_cf(packed.to_dataset(name="v"))["v"], 10)[0, 0] == pytest.approx(288)
    assert clfilter.add(plain, 10)[0, 0] == 60
    assert clfilter.gaussian(packed, 1).attrs == packed.attrs


def test_bands_in_another_order_are_refused_but_other_bands_are_not():
    image = xr.DataArray(np.arange(8.0).reshape(2, 2, 2), {"band": ["red", "nir"]}, ("band", "y", "x"))
    with pytest.raises(clfilter.InvalidArgument, match="along band"):
        clfilter.subtract(image, image.sel(band=["nir", "red"]))
    assert (clfilter.subtract(image.sel(band=["nir"]), image.sel(band=["red"])) == 4).all()


def test_ome_zarr_keeps_a_fill_value_of_nan_and_the_size_of_a_single_slice(tmp_path):
    stack = xr.DataArray(
        np.ones((3, 4, 4), np.float32), {"z": [0.0, 2, 4]}, tuple("zyx"), attrs={"_FillValue": np.nan}
    )
    clfilter.write_ome_zarr(tmp_path / "one.zarr", clfilter.crop(stack, (0, 0, 1, 4, 4, 1)))
    read = clfilter.read_ome_zarr(tmp_path / "one.zarr")
    assert np.isnan(read.attrs["_FillValue"])
    assert (read.z.item(), read.z.attrs["step"]) == (2, 2)


def test_a_file_gets_an_xarrays_axes_and_fill_value(tmp_path):
    stack = xr.DataArray(np.ones((8, 9, 3), np.int16), dims=tuple("zyx"), attrs={"_FillValue": -9})
    clfilter.write_image(tmp_path / "stack.tif", stack)
    info = clfilter.read_info(tmp_path / "stack.tif")
    assert (info.axes, info.shape, info.nodata) == ("ZYX", (8, 9, 3), -9)


def test_the_labels_of_ome_zarr_are_not_mixed(tmp_path):
    described = {"colors": [{"label-value": 9, "rgba": [255, 0, 0, 255]}]}
    labels = xr.DataArray(9 * np.eye(4, dtype=np.uint16), dims=("y", "x"), attrs={"image-label": described})
    clfilter.write_ome_zarr(tmp_path / "labels.zarr", labels)
    read = clfilter.read_ome_zarr(tmp_path / "labels.zarr")
    with pytest.raises(clfilter.InvalidArgument, match="labels.*nearest"):
        clfilter.resize(read, "200%")
    large = clfilter.resize(read, "200%", interpolation="nearest")
    assert np.unique(large).tolist() == [0, 9]
    assert large.attrs == labels.attrs
    assert clfilter.threshold(read, 0).attrs == {}
