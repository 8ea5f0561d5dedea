"""The C interface, through ctypes."""

import ctypes
import subprocess

import clfilter
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_manual import LIBRARIES

OK, INVALID_ARGUMENT, FILE_ERROR, DEVICE_ERROR = range(4)
U16, I32 = 1, 7
IMAGE = np.random.default_rng(1).integers(0, 1000, (12, 10), np.uint16)
WarningHandler = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)


class Array(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("alpha", ctypes.c_int),
        ("axes", ctypes.c_char * 8),
        ("sizes", ctypes.c_size_t * 5),
        ("strides", ctypes.c_ssize_t * 5),
    ]


def described(array, **changes):
    fields = {
        "data": array.ctypes.data,
        "type": U16,
        "axes": b"YX",
        "sizes": array.shape,
        "strides": array.strides,
    }
    return ctypes.byref(Array(**fields | changes))


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    """The static library, made into one that can be loaded."""
    path = tmp_path_factory.mktemp("c") / "clfilter.so"
    subprocess.run(
        ["c++", "-shared", "-Wl,-u,clfilter_run,-Bsymbolic,-S", *LIBRARIES.split(), "-o", path], check=True
    )
    library = ctypes.CDLL(str(path))
    library.clfilter_last_message.restype = library.clfilter_version.restype = ctypes.c_char_p
    return library


@pytest.fixture
def context(c):
    opened = ctypes.c_void_p()
    opened.warnings = []
    handler = WarningHandler(lambda message, user: opened.warnings.append(message))
    assert c.clfilter_open_context(b"reference", handler, None, ctypes.byref(opened)) == OK
    yield opened
    c.clfilter_close_context(opened)


def pipeline(c, recipe):
    made = ctypes.c_void_p()
    assert c.clfilter_make_pipeline(recipe.encode(), ctypes.byref(made)) == OK, c.clfilter_last_message()
    return made


def test_any_strides_give_pythons_result(c, context):
    steps, view = pipeline(c, "--median 3 --border wrap"), IMAGE[::-1, ::2].T
    result = np.zeros(view.shape, np.uint16)
    assert c.clfilter_run(context, steps, described(view), described(result, strides=())) == OK
    assert c.clfilter_last_message() == b""
    assert_array_equal(result, clfilter.median(view, 3, border="wrap", device="reference"))
    assert c.clfilter_version().decode() == clfilter.__version__
    c.clfilter_free_pipeline(steps)


def test_the_result_is_described(c):
    out, size = Array(), ctypes.c_size_t()
    steps = pipeline(c, "--crop 1,1,4,3 --label")
    assert c.clfilter_describe_result(steps, described(IMAGE), ctypes.byref(out), ctypes.byref(size)) == OK
    assert (out.axes, out.sizes[:2], out.type, size.value) == (b"YX", [3, 4], I32, 48)


def test_a_file_gives_its_result_its_table_and_its_warnings(c, context, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clfilter.write_image("é.tif", np.ones((2, 3, 4), np.uint8), axes="ZYX")
    steps = pipeline(c, "--spacing 1x1um --label --measure t.csv")
    assert c.clfilter_run_file(context, steps, "é.tif".encode(), b"out.tif", -1) == OK
    assert (clfilter.read_image("out.tif") == 1).all()
    assert '"é.tif",0,0,1,24,' in (tmp_path / "t.csv").read_text()
    assert b"no volumes" in context.warnings[0]
    assert c.clfilter_run_file(context, steps, b"absent.tif", b"out.tif", -1) == FILE_ERROR


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": None}, b"null pointer"),
        ({"data": IMAGE.ctypes.data + 1}, b"not aligned"),
        ({"strides": (10, 1)}, b"overlap"),
        ({"strides": (10, 2)}, b"overlap"),
        ({"strides": (21, 2)}, b"whole number"),
        ({"strides": (-(2**63), 2)}, b"beyond all memory"),
        ({"sizes": (0, 10)}, b"is 0"),
        ({"sizes": (2**40, 2**40)}, b"too large"),
        ({"type": 99}, b"none of"),
        ({"axes": b""}, b"letters"),
        ({"axes": b"YQ"}, b"Q"),
    ],
    ids=lambda value: str(value) if isinstance(value, bytes) else "",
)
def test_a_wrong_array_gives_a_code_and_a_message(c, context, changes, cause):
    steps, result = pipeline(c, "--median 3"), IMAGE.copy()
    for pair in [
        (described(IMAGE, **changes), described(result)),
        (described(result), described(IMAGE, **changes)),
    ]:
        assert c.clfilter_run(context, steps, *pair) == INVALID_ARGUMENT
        assert cause in c.clfilter_last_message()


def test_null_pointers_and_wrong_texts_give_a_code(c, context):
    made, steps, image = ctypes.c_void_p(1), pipeline(c, "--median 3"), described(IMAGE)
    for function, arguments in [
        (c.clfilter_run, [context, steps, image, image]),
        (c.clfilter_run_file, [context, steps, b"a.png", b"b.png", -1]),
        (c.clfilter_describe_result, [steps, image, ctypes.byref(Array()), ctypes.byref(ctypes.c_size_t())]),
        (c.clfilter_make_pipeline, [b"--median 3", ctypes.byref(made)]),
    ]:
        for k in (k for k, each in enumerate(arguments) if not isinstance(each, int)):
            assert function(*arguments[:k], None, *arguments[k + 1 :]) == INVALID_ARGUMENT
            assert b"null pointer" in c.clfilter_last_message()
    for recipe in [b"--no-such-step", b"--measure out.tif"]:
        assert c.clfilter_make_pipeline(recipe, ctypes.byref(made)) == INVALID_ARGUMENT
        assert made.value is None
    assert c.clfilter_open_context(b"no such device", None, None, ctypes.byref(made)) == DEVICE_ERROR
