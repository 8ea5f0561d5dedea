"""What a stack's samples and pages mean holds in the output, as ImageJ and tifffile read it."""

import re
import struct
from pathlib import Path

import clfilter
import numpy as np
import PIL.Image
import pytest
import tifffile
from peers import command, in_imagej, needs_imagej, refused

RANDOM = np.random.default_rng(1)
GREY = {"photometric": "minisblack"}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noise(*shape, dtype="u2"):
    return RANDOM.integers(0, 120, shape).astype(dtype)


def copy(source, target, *more):
    return command(source, target, "--dilate", "1", *more)


def ome_of(path):
    with tifffile.TiffFile(path) as file:
        return tifffile.xml2dict(file.ome_metadata)["OME"]


@needs_imagej
def test_imagej_shows_the_pixels():
    images = {}
    for dtype in ("u1", "u2", "i2", "f4", "i4"):
        for shape in ((7, 9), (3, 7, 9), (2, 3, 2, 7, 9)):
            image = noise(*shape, dtype=dtype) - (50 if dtype in "i2 f4 i4" else 0)
            np.save("in.npy", image)
            for level in (0, 1):
                name = f"{dtype}-{len(shape)}-{level}.tif"
                copy(
                    "in.npy",
                    name,
                    "--compression",
                    level,
                    "--axes",
                    "TZCYX"[-2:] if len(shape) == 2 else "ZYX" if len(shape) == 3 else "TZCYX",
                )
                images[name] = image
    for (name, image), shown in zip(images.items(), in_imagej(*images), strict=True):
        assert np.array_equal(shown["values"], image.ravel()), name
        assert np.array_equal(tifffile.imread(name), image), name
        assert shown["czt"] == "2 3 2" or image.ndim < 5 or image.dtype == "i4"


@needs_imagej
def test_imagej_shows_calibrated_values():
    lines = "ImageJ=1.54f\nimages=2\nslices=2\ncf=0\nc0=-32768.0\nc1=1.0\n"
    lines += "vunit=HU\nunit=mm\nyunit=ms\nxorigin=10.0\n"
    tifffile.imwrite("in.tif", np.full((2, 8, 8), 31768, "u2"), description=lines, metadata=None, **GREY)
    jobs = {
        "--median 3": -1000,
        "--median 3 --type f32": -1000,
        "--median 3 --type i16": -1000,
        "--median 3 --type u8": -900,
        "--median 3x3 --border valid": -1000,
        "--top-hat 3": 0,
        "--abs": 1000,
        "--threshold 5": 65535,
    }
    for number, steps in enumerate(jobs):
        assert not command("in.tif", f"{number}.tif", *steps.split())
    shown = in_imagej(*(f"{number}.tif" for number in range(len(jobs))))
    assert [set(each["values"]) for each in shown] == [{value} for value in jobs.values()]
    assert [(each["units"], each["xorigin"]) for each in shown[:5:4]] == [
        ("mm ms HU", "10.0"),
        ("mm ms HU", "9.0"),
    ]
    assert "calibration" in copy("in.tif", "out.ome.tif")


@needs_imagej
@pytest.mark.parametrize("order", "<>")
def test_channels_keep_their_names_and_colours(order):
    blue, green = np.zeros((2, 3, 256), "u1")
    blue[2] = green[1] = np.arange(256)
    facts = {
        "axes": "CYX",
        "mode": "composite",
        "Labels": ["DAPI", "Grün"],
        "LUTs": [blue, green],
        "Info": "note",
    }
    tifffile.imwrite("in.tif", noise(2, 8, 8), imagej=True, byteorder=order, metadata=facts)
    assert not command("in.tif", "out.tif", "--median", "3")
    (shown,) = in_imagej("out.tif")
    assert (shown["labels"], shown["colours"], shown["info"]) == ("DAPI Grün", "0000ff 00ff00", "note")

    command("in.tif", "out.ome.tif", "--median", "3")
    channels = ome_of("out.ome.tif")["Image"]["Pixels"]["Channel"]
    assert [(each["Name"], each["Color"]) for each in channels] == [("DAPI", 0xFFFF), ("Grün", 0xFF00FF)]
    assert "not alpha" in refused("in.tif", "out.png", "--median", "3")


def test_sizes_in_ome_have_their_units():
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 500, "PhysicalSizeYUnit": "nm"}
    channel = {"Name": ["a"], "EmissionWavelength": [510.0]}
    tifffile.imwrite("in.ome.tif", noise(2, 8, 8), metadata={"axes": "ZYX", "Channel": channel} | sizes)
    tifffile.imwrite("plain.tif", noise(8, 8), resolution=(20000, 20000), resolutionunit="centimeter")
    tifffile.imwrite(
        "imagej.tif",
        noise(8, 8),
        resolution=(20000, 20000),
        resolutionunit="centimeter",
        description="ImageJ=1\n",
        metadata=None,
    )
    for source in ("imagej.tif", "plain.tif", "in.ome.tif"):
        assert not copy(source, "out.ome.tif")
        pixels = ome_of("out.ome.tif")["Image"]["Pixels"]
        assert [(pixels[f"PhysicalSize{axis}"], pixels[f"PhysicalSize{axis}Unit"]) for axis in "XY"] == [
            (0.5, "µm")
        ] * 2
    assert pixels["Channel"]["EmissionWavelength"] == 510


def write_pages(path, pages, **first):
    with tifffile.TiffWriter(path) as file:
        for number, page in enumerate(pages):
            file.write(page, metadata=None, **({} if number else first))


def test_the_channels_of_scanimage_stay_apart():
    frames = noise(3, 2, 8, 8, dtype="i2")
    settings = "SI.LINE_FORMAT_VERSION = 1\nSI.hChannels.channelSave = [1;2]\n"
    write_pages("in.tif", frames.reshape(6, 8, 8), software=settings, description="frameNumbers = 1\n")
    command("in.tif", "out.tif", "--median", "3")
    assert np.array_equal(tifffile.imread("out.tif"), clfilter.median(frames, 3, axes="TCYX"))
    write_pages("in.tif", frames.reshape(6, 8, 8), software=settings + "SI.hStackManager.numSlices = 3\n")
    assert "ScanImage" in refused("in.tif", "out.tif", "--median", "3")


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("FluoView", {"extratags": [(34362, "d", 8, [0] * 8)]}),
        ("QPI", {"software": "PerkinElmer-QPI"}),
        ("OME description lies in another file", {"description": "<OME><BinaryOnly/></OME>"}),
        ("tifffile", {"description": '{"shape": [2, 3, 8, 8]}'}),
        ("tifffile", {"description": '{"shape": [6, 8, 8], "axes": "EYX"}'}),
        ("tifffile", {"description": '{"shape": [1, 2, 3, 8, 8]}'}),
    ],
)
def test_pages_that_we_cannot_arrange_are_an_error_whose_hint_works(name, first):
    pages = noise(6, 8, 8)
    write_pages("in.tif", pages, **first)
    said = refused("in.tif", "out.npy", "--median", "3")
    assert name in said
    copy("in.tif", "out.npy", *re.search(r"--axes \w+", said)[0].split())
    assert np.array_equal(np.load("out.npy").reshape(pages.shape), pages)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((2, 5, 2, 8, 9), GREY),
        ((1, 5, 2, 8, 9), GREY),
        ((2, 5, 3, 8, 9), {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_five_axes_can_be_named_however_tifffile_has_stored_them(shape, options):
    image = noise(*shape)
    tifffile.imwrite("in.tif", image, **options)
    command("in.tif", "out.npy", "--median", "3", "--axes", "TZCYX")
    assert np.array_equal(np.load("out.npy"), clfilter.median(image, 3, axes="TZCYX"))
    assert " x ".join(map(str, shape)) + " (T x Z x C x Y x X)" in command(
        "info", "in.tif", "--axes", "TZCYX"
    )


@pytest.mark.parametrize("kind", [{"ome": True}, {}])
@pytest.mark.parametrize("second", [(2, 8, 8), (2, 4, 4), (5, 9, 3)])
def test_each_of_several_series_is_read_on_request(kind, second):
    images = noise(2, 8, 8), noise(*second)
    with tifffile.TiffWriter("in.tif", **kind) as file:
        for image in images:
            file.write(image, metadata={"axes": "ZYX"}, **GREY)
    assert "--series 0 (up to 1)" in refused("in.tif", "out.tif", "--median", "3")
    assert "no series 2" in refused("in.tif", "out.tif", "--median", "3", "--series", "2")
    for number, image in enumerate(images):
        assert not copy("in.tif", "out.tif", "--series", number)
        assert np.array_equal(tifffile.imread("out.tif"), image)


def test_pages_that_were_written_one_by_one_can_be_joined():
    pages = noise(3, 8, 8)
    for page in pages:
        tifffile.imwrite("in.tif", page, append=True)
    assert "as one stack with --axes ZYX" in refused("in.tif", "out.tif", "--median", "3")
    assert np.array_equal(clfilter.read_image("in.tif", axes="ZYX"), pages)


@pytest.mark.parametrize(("distance", "axes"), [(1, "ZYX"), (0, "TYX")])
def test_metamorph_has_all_its_planes(distance, axes):
    planes = noise(3, 8, 8)
    tags = {256: 8, 257: 8, 258: 16, 259: 1, 262: 1, 273: 256, 279: 128}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    head = b"II*\0\x08\0\0\0" + struct.pack("<H", 8) + entries + struct.pack("<HHIII", 33629, 5, 3, 160, 0)
    head = head.ljust(160, b"\0") + struct.pack("<6I", distance, 2, 2451545, 0, 2451545, 0) * 3
    Path("in.stk").write_bytes(head.ljust(256, b"\0") + planes.tobytes())
    assert clfilter.read_info("in.stk").axes == axes and np.array_equal(clfilter.read_image("in.stk"), planes)


def ome_image(sizes, runs):
    sizes = " ".join(f'Size{axis}="{size}"' for axis, size in zip("CZT", sizes, strict=True))
    sizes += ' Type="uint16" SizeX="8" SizeY="8" DimensionOrder="XYCZT"'
    return f"<Image><Pixels {sizes}>{runs}</Pixels></Image>"


def in_file(name, **places):
    places = " ".join(f'{key}="{value}"' for key, value in places.items())
    return f'<TiffData {places}><UUID FileName="{name}.ome.tif">urn:{name}</UUID></TiffData>'


def test_a_file_of_an_ome_set_has_its_own_planes():
    pages = noise(4, 8, 8)
    images = ome_image((1, 2, 1), in_file("a", PlaneCount=2)) + ome_image(
        (1, 4, 1), in_file("b", PlaneCount=4)
    )
    write_pages("renamed.tif", pages, description=f'<OME UUID="urn:b">{images}</OME>')
    assert not copy("renamed.tif", "out.tif") and np.array_equal(tifffile.imread("out.tif"), pages)

    runs = "".join(in_file("ab"[c], IFD=z, FirstZ=z, FirstC=c) for c in range(2) for z in range(4))
    channels = '<Channel Name="first"/><Channel Name="second"/>'
    write_pages("b.ome.tif", pages, description=f"<OME>{ome_image((2, 4, 1), channels + runs)}</OME>")
    assert not copy("b.ome.tif", "out.tif") and np.array_equal(tifffile.imread("out.tif"), pages)
    assert ome_of("out.tif")["Image"]["Pixels"]["Channel"]["Name"] == "second"


@pytest.mark.parametrize("count", [4, 5])
def test_an_acquisition_that_was_stopped_has_its_whole_frames(count):
    pages = noise(count, 8, 8)
    runs = "".join(f'<TiffData IFD="{k}" FirstC="{k % 2}" FirstT="{k // 2}"/>' for k in range(10))
    write_pages("in.tif", pages, description=f"<OME>{ome_image((2, 1, 5), runs)}</OME>")
    assert f"{count} of the 10 planes" in copy("in.tif", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), pages[:4].reshape(2, 2, 8, 8))


def test_weights_may_be_an_image():
    image, spread = noise(5, 9, 9, dtype="f4"), noise(3, 3, 3, dtype="f4")
    np.save("in.npy", image)
    for weights in (spread, spread[0]):
        tifffile.imwrite("psf.tif", weights, **GREY)
        command("in.npy", "out.npy", "--axes", "ZYX", "--kernel", "psf.tif")
        assert np.array_equal(np.load("out.npy"), clfilter.correlate(image, weights, axes="ZYX"))


@pytest.mark.parametrize("dtype", ["<i8", ">i8", "u8"])
@pytest.mark.parametrize("name", ["in.tif", "in.npy"])
def test_integers_of_64_bits_are_read_where_they_fit(name, dtype):
    save = tifffile.imwrite if name.endswith("tif") else np.save
    labels = (noise(8, 8, dtype="i8") * 17_000_000 - (dtype != "u8")).astype(dtype)
    save(name, labels)
    read = clfilter.read_image(name)
    assert read.dtype == "i4" and np.array_equal(read, labels)
    labels[3, 3] = 2**31
    save(name, labels)
    assert "2147483648" in refused(name, "out.tif", "--median", "3")


def test_a_negative_keeps_its_samples_and_its_looks():
    tifffile.imwrite("in.tif", np.full((4, 4), 5, "u2"), photometric="miniswhite")
    command("in.tif", "out.tif", "--median", "3")
    with tifffile.TiffFile("out.tif") as out:
        assert out.pages[0].photometric == 0 and (out.asarray() == 5).all()
    command("in.tif", "out.png", "--median", "3")
    assert (np.asarray(PIL.Image.open("out.png")) == 65530).all()


def test_a_stack_keeps_its_orientation():
    tifffile.imwrite("in.tif", noise(2, 4, 6), extratags=[(274, "H", 1, 4)], **GREY)
    assert not copy("in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as out:
        assert out.pages[0].tags[274].value == 4 and np.array_equal(out.asarray(), tifffile.imread("in.tif"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("axes", "shape"),
    [("TZCYX", (2, 5, 4, 8, 9)), ("ZYX", (3, 8, 9)), ("TZYX", (2, 4, 8, 9)), ("YXC", (8, 9, 4))],
)
def test_an_axis_that_tifffile_stores_as_colours_keeps_its_name(axes, shape):
    samples = noise(*shape)
    planes = {} if axes.endswith("C") else {"planarconfig": "separate"}
    tifffile.imwrite("named.tif", samples, photometric="rgb", metadata={"axes": axes}, **planes)
    tifffile.imwrite("unnamed.tif", samples, photometric="rgb", compression="zlib", **planes)
    for name, given in (("named.tif", None), ("unnamed.tif", axes)):
        info = clfilter.read_info(name, axes=given)
        assert (info.axes, info.alpha) == (axes, False)
        assert np.array_equal(clfilter.read_image(name, axes=given), samples)


def test_scanimages_volumes_are_frames():
    samples = noise(3, 4, 2, 8, 9)
    settings = "SI.hChannels.channelSave = [1;2]\nSI.hStackManager.numSlices = 4"
    tifffile.imwrite("in.tif", samples.reshape(-1, 8, 9), software=settings, metadata=None, **GREY)
    assert "--axes TZCYX" in refused("in.tif", "out.tif", "--median", "3")
    assert np.array_equal(clfilter.read_image("in.tif", axes="TZCYX"), samples)


def test_a_series_is_chosen_only_of_the_file_that_has_several():
    with tifffile.TiffWriter("two.ome.tif") as file:
        for value in (1, 2):
            file.write(np.full((8, 9), value, "u2"))
    tifffile.imwrite("one.tif", np.full((8, 9), 10, "u2"))
    command("one.tif", "out.tif", "--add", "two.ome.tif", "--series", "1")
    assert (tifffile.imread("out.tif") == 12).all()
    command("two.ome.tif", "one.tif", "--series", "1", "--measure", "table.csv", "--tables-only")
    assert np.genfromtxt("table.csv", delimiter=",", names=True)["label"].tolist() == [2, 10]


def test_a_stack_of_another_size_is_warned_of_its_pixel_sizes():
    tifffile.imwrite("in.tif", noise(8, 8), imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    with pytest.warns(RuntimeWarning, match="wrong after a resize"):
        clfilter.write_image("out.tif", noise(4, 4), like=clfilter.read_info("in.tif"))


@needs_imagej
def test_imagej_reads_masks_and_stacks_of_deep_colour():
    mask, deep = noise(8, 19) > 60, noise(3, 8, 9, 3)
    clfilter.write_image("mask.tif", mask)
    clfilter.write_image("deep.tif", deep, axes="ZYXC")
    shown = in_imagej("mask.tif", "deep.tif")
    assert np.array_equal(shown[0]["values"] > 0, mask.ravel())
    assert shown[1]["values"].sum() == deep.sum()


def test_imagejs_micrometres_are_spelt_out():
    tifffile.imwrite("in.tif", noise(2, 8, 9), imagej=True, resolution=(2, 2), metadata={"unit": "_u00B5m"})
    # Some versions of tifffile would escape the backslash.
    Path("in.tif").write_bytes(Path("in.tif").read_bytes().replace(b"_u00B5", b"\\u00B5"))
    copy("in.tif", "out.tif")
    assert clfilter.read_info("out.tif").unit == "µm" and b"unit=\\u00B5m" in Path("out.tif").read_bytes()


def test_a_channel_keeps_its_name_and_a_stated_spacing_reaches_the_output():
    described = {"axes": "ZCYX", "spacing": 0.8, "unit": "um", "Labels": ["DAPI", "GFP"] * 4}
    tifffile.imwrite(
        "in.tif", np.ones((4, 2, 8, 8), "u2"), imagej=True, resolution=(5, 5), metadata=described
    )
    command("in.tif", "one.tif", "--channel", "GFP")
    command("one.tif", "out.tif", "--channel", "gfp", "--spacing", "1x1x3um", "--resize", "50%")
    with tifffile.TiffFile("out.tif") as file:
        assert (file.pages[0].resolution, file.imagej_metadata["spacing"]) == ((0.5, 0.5), 6)
