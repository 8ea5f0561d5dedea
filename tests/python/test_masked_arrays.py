"""Masked arrays, and other arrays whose samples mean more than their numbers."""

import pickle

import clfilter
import clfilter.dask
import dask
import dask.array as da
import numpy as np
import PIL.Image
import pytest
from clfilter import Pipeline


def test_nodata_holds_for_a_second_image_beside_a_masked_first():
    total = clfilter.add(np.ma.masked_array([1.0, 2, 3]), [1, -9999, 3], nodata=-9999)
    assert total.tolist() == [2, None, 6]


@pytest.mark.parametrize("lazy", [False, True])
def test_the_mask_of_integers_is_that_of_their_own_run(lazy):
    image = np.ma.masked_equal(np.uint8([1, 100, 0, 200, 5]), 0)
    steps = (
        (clfilter.dask.Pipeline() if lazy else Pipeline()).rescale("auto").correlate([1], offset=-50).sqrt()
    )
    result = steps.run(image).compute() if lazy else steps.run(image)
    assert result.dtype == np.uint8 and result.tolist() == [None, 9, None, 14, None]


def test_a_masked_array_keeps_its_fill_value():
    image = np.ma.masked_equal(np.int16([1, -9999, 3]), -9999)
    assert clfilter.median(image, 1).fill_value == clfilter.median(image, 1, type="f32").fill_value == -9999
    assert clfilter.median(image, 1, type="u8", out_nodata=255).filled().tolist() == [1, 255, 3]
    assert clfilter.dask.median(da.from_array(image, asarray=False), 1).compute().fill_value == -9999


def test_out_nodata_marks_the_missing_results():
    image = np.uint8([0, 10, 200])
    assert clfilter.threshold(image, 100, nodata=0).tolist() == [0, 1, 255]
    assert clfilter.threshold(image, 100, nodata=0, out_nodata=9).tolist() == [9, 0, 255]
    assert clfilter.dask.threshold(image, 100, nodata=0, out_nodata=9).compute().tolist() == [9, 0, 255]


def test_a_sample_that_is_not_masked_is_not_written_as_missing(tmp_path):
    image = np.ma.masked_array(np.uint8([[0, 5]]), [[False, True]])
    with pytest.raises(clfilter.InvalidArgument, match="another nodata"):
        clfilter.write_image(tmp_path / "out.tif", image, nodata=0)


def test_a_masked_second_image_counts_from_file_to_file(tmp_path):
    clfilter.write_image(tmp_path / "in.tif", np.int16([[1, 2]]))
    Pipeline().add(np.ma.masked_equal([[5, 7]], 7).astype("i2")).run_file(
        tmp_path / "in.tif", tmp_path / "out.tif"
    )
    assert clfilter.read_image(tmp_path / "out.tif", masked=True).tolist() == [[6, None]]


def test_chunks_with_masks_that_dask_does_not_know_of():
    chunk = dask.delayed(np.ma.masked_equal([[1.0, 9, 3]], 9))
    with pytest.raises(clfilter.InvalidArgument, match="meta="):
        clfilter.dask.median(da.from_delayed(chunk, (1, 3), float), 3).compute()
    declared = da.from_delayed(chunk, (1, 3), float, meta=np.ma.masked_array([]))
    assert clfilter.dask.dilate(declared, 3).compute().tolist() == [[1, None, 3]]


def test_the_true_of_pillow_counts_as_1():
    truths = np.asarray(PIL.Image.new("1", (4, 4), 1))
    assert (clfilter.correlate(truths, "ones:3", type="f32") == 9).all()


def test_a_pipeline_can_be_pickled():
    image = np.random.default_rng(1).random((9, 8), np.float32)
    steps = Pipeline().median((3, 5)).keep_as("a").correlate(image[:3, :3]).add(image).multiply("@a")
    assert np.array_equal(pickle.loads(pickle.dumps(steps)).run(image), steps.run(image))
    assert np.array_equal(pickle.loads(pickle.dumps(Pipeline())).run(image), image)
