import os
import signal

import clfilter
import clfilter.dask
import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

RANDOM = np.random.default_rng(1)
RGB = RANDOM.integers(0, 256, (45, 38, 3), np.uint8)
GREY = RANDOM.random((45, 38), np.float32)
WEIGHTS = RANDOM.random((4, 3)) / 6
ARRAYS = [(RGB, (20, 13, 2)), (GREY, ((1, 2, 42), 19)), (GREY.ravel().astype(np.float64), 500)]


def check(name, array, chunks, argument, **options):
    got = getattr(clfilter.dask, name)(da.from_array(array, chunks), argument, device="reference", **options)
    expected = getattr(clfilter, name)(array, argument, device="reference", **options)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    assert got.compute(scheduler="synchronous").tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "border", ["clamp", "symmetric", "reflect101", "wrap", "constant:9", "valid", "keep"]
)
@pytest.mark.parametrize(("array", "chunks"), ARRAYS)
def test_windows_give_the_bytes_of_one_machine(array, chunks, border):
    weights = WEIGHTS if array.ndim > 1 else WEIGHTS[:1]
    check("convolve", array, chunks, weights, border=border, anchor=(0, 0), offset=3)
    check("stencil", array, chunks, weights, border=border, steps=5 if border == "valid" else 35, type="u16")
    check("correlate", array, chunks, weights, border=border, method="fft")
    for name in ("median", "erode", "dilate"):
        check(name, array, chunks, weights.shape, border=border)
    for name in ("percentile", "open", "close"):
        check(name, array, chunks, weights > 0.05, border=border)


@pytest.mark.parametrize(("array", "chunks"), ARRAYS)
def test_srad_and_add_give_the_bytes_of_one_machine(array, chunks):
    check("srad", array, chunks, 3)
    check("srad", array, chunks, 2, roi=(5, 0, 20, 1 if array.ndim == 1 else 30), lambda_=1, type="u16")
    check("srad", array, chunks, 2, q0=0.4, decay=0.2, domain="exp", type="f64")
    check("add", array, chunks, array[::-1], weights=(0.3, 0.9))


def test_a_window_larger_than_the_chunks_and_a_step_without_an_argument():
    check("median", GREY[:16, :20], 7, (19, 25), border="wrap")
    assert np.array_equal(clfilter.dask.abs(da.from_array(-GREY, 20), device="reference").compute(), GREY)


def test_matmul_and_early_errors():
    check("matmul", GREY, (20, 13), da.from_array(GREY.T, 16))
    with pytest.raises(ValueError, match="lambda"):
        clfilter.dask.srad(da.from_array(GREY), 1, lambda_=2)


def test_a_cluster_gives_the_same_bytes_when_a_worker_is_killed_midway(tmp_path):
    def die_once(chunk):
        try:
            (tmp_path / "killed").touch(exist_ok=False)
        except FileExistsError:
            return chunk
        os.kill(os.getpid(), signal.SIGKILL)

    blurred = clfilter.dask.correlate(da.from_array(GREY, 20), np.ones((3, 3)) / 9, border="wrap")
    result = clfilter.dask.srad(blurred.map_blocks(die_once, meta=GREY[:0]), 2)
    expected = clfilter.srad(clfilter.correlate(GREY, np.ones((3, 3)) / 9, border="wrap"), 2)
    with LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None) as cluster, Client(cluster):
        assert result.compute().tobytes() == expected.tobytes()
    assert (tmp_path / "killed").exists()


def test_unknown_chunk_sizes_name_the_remedy():
    lazy = da.from_array(GREY, 10)
    with pytest.raises(clfilter.InvalidArgument, match="compute_chunk_sizes"):
        clfilter.dask.abs(lazy[lazy[:, 0] > 0.5])


def test_loops_and_tables_give_the_bytes_of_one_machine():
    check("deconvolve", GREY, (20, 13), WEIGHTS, steps=7)
    for iterations in (0, 3, 6):
        check("dilate", GREY, (20, 13), 3, iterations=iterations, within=GREY > 0.4)

    labels, tables = RGB // 100, {}
    steps = clfilter.dask.Pipeline().median(3).measure("cells").take("in").erode(3)
    image = steps.run(da.from_array(labels, (20, 13, 2)), device="reference", tables=tables)
    image, table = dask.compute(image, tables["cells"], scheduler="synchronous")
    np.testing.assert_equal(table, clfilter.measure(clfilter.median(labels, 3)))
    np.testing.assert_array_equal(image, clfilter.erode(labels, 3))
    np.testing.assert_equal(
        clfilter.dask.measure(da.from_array(labels, 9)).compute(), clfilter.measure(labels)
    )
