import copy
import inspect
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import clfilter
import numpy as np
import pytest

BOX = np.ones((3, 3)) / 9
IMAGE = np.random.default_rng(1).random((40, 50), np.float32)


def test_each_operation_gives_the_expected_values():
    row = np.array([1, 5, 2], np.float32)
    assert clfilter.correlate(row, [1, 0, 0], border="wrap").tolist() == [2, 1, 5]
    assert clfilter.convolve(row, "1 0 0", border="wrap").tolist() == [5, 2, 1]
    assert clfilter.stencil(row, [1, 0, 0], steps=2, border="wrap").tolist() == [5, 2, 1]
    with_reference = {"device": "reference"}
    assert clfilter.median(row, "3x1", **with_reference).tolist() == [1, 2, 2]
    assert clfilter.erode(row, (1, 3), border="valid", **with_reference).tolist() == [1]
    assert clfilter.dilate(row, 3, type="u8", **with_reference).dtype == np.uint8
    assert clfilter.add(row, row, weights=(1, 2)).tolist() == [3, 15, 6]
    assert clfilter.matmul(row, row[:, None]).tolist() == [30]
    assert clfilter.srad([[1, 2, 3], [4, 9, 6], [7, 8, 5]], 1, lambda_=0.5, **with_reference)[2, 2] == 5.5
    rgba = np.array([[[255, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 0]]], np.uint8)
    assert clfilter.correlate(rgba, "box:3x1", alpha="auto", **with_reference)[0, 1].tolist() == [
        255,
        0,
        0,
        170,
    ]


@pytest.mark.parametrize(
    "view",
    [
        IMAGE[::2, ::3],
        IMAGE.T,
        IMAGE[::-1],
        IMAGE[:, ::-1],
        IMAGE[3:20, 5:9],
        IMAGE.astype(">f4"),
        np.broadcast_to(IMAGE[0], (4, 50)),
    ],
)
def test_any_strides_in_and_out(view):
    expected = clfilter.correlate(np.ascontiguousarray(view, np.float32), BOX, device="reference")
    output = np.zeros(view.shape[::-1], np.float32).T
    assert clfilter.correlate(view, BOX, output=output) is output
    assert np.array_equal(output, expected)
    assert np.array_equal(clfilter.correlate(view, BOX), expected)


def test_rows_that_are_contiguous_are_not_copied():
    image, output = np.ones((1000, 1000), np.float32), np.zeros((1000, 1000), np.float32)
    tracemalloc.start()
    clfilter.correlate(image[5:, 5:], BOX, output=output[:-5, :-5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10


def test_device_arrays_stay_on_the_device():
    resident = clfilter.upload(IMAGE)
    result = clfilter.add(clfilter.correlate(resident, BOX), resident)
    assert isinstance(result, clfilter.DeviceArray)
    assert np.array_equal(np.asarray(result), clfilter.Pipeline().correlate(BOX).add(IMAGE).run(IMAGE))


def test_the_default_context_follows_the_environment(monkeypatch):
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")
    assert clfilter.default_context().device == clfilter.devices()[-1]


def test_errors_are_ordinary_exceptions():
    with pytest.raises(ValueError, match="symmetric"):
        clfilter.correlate(IMAGE, BOX, border="reflect")
    with pytest.raises(TypeError, match="astype"):
        clfilter.correlate(IMAGE.astype(np.int64), BOX)
    with pytest.raises(ValueError, match="output is"):
        clfilter.correlate(IMAGE, BOX, output=IMAGE.T)
    with pytest.raises(OSError, match="no such kernel file"):
        clfilter.correlate(IMAGE, "missing.txt")
    with pytest.raises(RuntimeError, match="no device matches"):
        clfilter.Context("abacus")
    with pytest.raises(MemoryError):
        clfilter.correlate(IMAGE, BOX, device=clfilter.Context("reference", max_memory=10))
    with pytest.raises(clfilter.Cancelled):
        clfilter.stencil(IMAGE, BOX, steps=10**9, progress=lambda done: False)
    with pytest.warns(RuntimeWarning, match="flat"):
        clfilter.srad(np.ones((3, 3)), 1, device="reference")


@pytest.mark.parametrize("no", [False, np.False_, np.array(False)])
def test_any_false_boolean_cancels(no):
    with pytest.raises(clfilter.Cancelled):
        clfilter.median(IMAGE, 3, device="reference", progress=lambda done: no)
    assert clfilter.median(IMAGE, 3, device="reference", progress=lambda done: None).shape == IMAGE.shape


def test_functions_have_real_signatures_and_messages_use_their_keywords():
    parameters = inspect.signature(clfilter.srad).parameters
    assert (parameters["lambda_"].default, parameters["roi"].default) == (0.5, None)
    assert "time step" in clfilter.srad.__doc__
    assert clfilter.abs(np.array([-2.0, 3.0]), device="reference").tolist() == [2, 3]
    with pytest.raises(ValueError, match="^lambda_: must be in"):
        clfilter.srad(IMAGE, 1, lambda_=2)
    with pytest.raises(MemoryError, match=r"\(max_memory\)"):
        clfilter.median(IMAGE, 3, device=clfilter.Context("reference", max_memory=10))


def test_numbers_out_of_range_are_named():
    with pytest.raises(clfilter.InvalidArgument, match=str(2**40)):
        clfilter.median(IMAGE, 2**40)
    with pytest.raises(clfilter.InvalidArgument, match="max_memory"):
        clfilter.Context("reference", max_memory=-1)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work():
    def interrupt():
        time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        clfilter.stencil(IMAGE, BOX, steps=10**9)
    signal.signal(signal.SIGINT, previous)


def test_use_after_fork_works_or_says_why_not():
    script = """
import multiprocessing, clfilter, numpy as np
def work(device):
    try:
        return clfilter.add(np.ones(1, np.float32), np.ones(1, np.float32), device=device)[0]
    except clfilter.DeviceError as error:
        return str(error)
def in_a_child(*devices):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map(work, devices)
assert in_a_child(None) == [2]
assert work(None) == 2
inherited, fresh, reference, automatic = in_a_child(None, "opencl", "reference", "auto")
assert "fork" in inherited and "fork" in fresh and reference == automatic == 2
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=100).returncode == 0


def test_a_copied_pipeline_goes_on_separately():
    ones = np.ones(3, np.float32)
    first = clfilter.Pipeline().correlate([[2]])
    for second in (copy.copy(first), copy.deepcopy(first)):
        assert second.correlate([[3]]).run(ones, device="reference")[0] == 6
    assert first.run(ones, device="reference")[0] == 2


def test_a_flag_is_not_text():
    with pytest.raises(TypeError, match="True or False"):
        clfilter.Pipeline().correlate([[1]], flip="false")


def test_a_repeated_call_does_not_take_an_earlier_second_image():
    ones, earlier = np.ones(3), np.full(3, 2.0)
    clfilter.multiply(ones, earlier, device="reference")
    earlier[...] = 7
    assert clfilter.multiply(ones, np.full(3, 2.0), device="reference").tolist() == [2, 2, 2]


def test_a_repeated_call_sees_a_window_file_that_has_changed(tmp_path):
    row, file = np.arange(9.0) ** 2, tmp_path / "window.txt"
    for text in ("1 1 1", "0 1 1"):
        file.write_text(text)
        wanted = clfilter.Pipeline().bilateral((2, 50), window=str(file)).run(row, device="reference")
        assert np.array_equal(clfilter.bilateral(row, (2, 50), window=str(file), device="reference"), wanted)


def test_a_repeated_call_sees_weights_and_files_that_have_changed(tmp_path):
    row, weights, file = np.array([1.0, 2.0]), np.array([2.0]), tmp_path / "weights.txt"
    for factor in (2, 3):
        weights[0] = factor
        file.write_text(str(factor))
        for given in (weights, str(file)):
            assert clfilter.correlate(row, given, device="reference").tolist() == [factor, 2 * factor]


def test_a_process_ends_cleanly_while_a_daemon_thread_filters():
    script = """if True:
        import threading, clfilter, numpy
        def loop():
            while True:
                clfilter.correlate(numpy.ones((150, 301), "f4"), "box:3", device="reference")
                started.set()
        started = threading.Event()
        threading.Thread(target=loop, daemon=True).start()
        started.wait()
        """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
