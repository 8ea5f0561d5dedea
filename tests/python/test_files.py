"""TIFF against tifffile, metadata against Pillow, and files that stream."""

import ctypes
import struct
import subprocess
import sys

import clfilter
import numpy as np
import PIL.Image
import PIL.ImageCms
import PIL.IptcImagePlugin
import pytest
import tifffile

RANDOM = np.random.default_rng(1)
ON_HOST = {"device": "reference"}
GEO_TAGS = [
    (33550, "d", 3, (10.0, 20.0, 0.0)),
    (33922, "d", 6, (0, 0, 0, 500.0, 900.0, 0)),
    (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633)),
    (42113, "s", 0, "-9999"),
]


def noise(shape, dtype):
    return (
        (RANDOM.random(shape) * (2 if dtype == "?" else 120))
        .astype("u1" if dtype == "?" else dtype)
        .astype(dtype)
    )


def copy(source, target, **options):
    clfilter.Pipeline().run_file(source, target, **ON_HOST, **options)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8", "?"])
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"tile": (16, 32), "compression": "zlib", "byteorder": ">"},
        {"rowsperstrip": 5, "planarconfig": "separate", "bigtiff": True},
    ],
)
def test_every_type_and_layout_comes_in_and_goes_out(tmp_path, dtype, layout):
    image = noise((37, 50) if dtype == "?" else (37, 50, 5), dtype)
    is_planar = "planarconfig" in layout and image.ndim == 3
    stored = np.moveaxis(image, -1, 0) if is_planar else image
    tifffile.imwrite(
        tmp_path / "in.tif", stored, photometric="minisblack", **({"planarconfig": "contig"} | layout)
    )
    assert np.array_equal(clfilter.read_image(tmp_path / "in.tif"), image)
    for compression in (0, 1, 6):
        copy(tmp_path / "in.tif", tmp_path / "out.tif", compression=compression)
        got = tifffile.imread(tmp_path / "out.tif")
        assert got.dtype == image.dtype and np.array_equal(got, image)


@pytest.mark.parametrize(
    ("kind", "axes", "dtype"),
    [
        ("imagej", "TZCYX", "u2"),
        ("imagej", "CYX", "f4"),
        ("imagej", "ZYXS", "u1"),
        ("ome", "CZYX", "i2"),
        ("ome", "ZTCYX", "u1"),
        ("ome", "TYXS", "u2"),
        ("shaped", "TZYX", "f2"),
    ],
)
def test_a_hyperstack_comes_back_with_its_axes_and_sizes(tmp_path, kind, axes, dtype):
    image = noise([{"T": 2, "Z": 5, "C": 4, "Y": 9, "X": 8, "S": 3}[axis] for axis in axes], dtype)
    sizes = {
        "imagej": {"spacing": 2.5, "unit": "um"},
        "ome": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2.5},
    }.get(kind, {})
    tifffile.imwrite(
        tmp_path / "in.tif",
        image,
        resolution=(4, 2),
        photometric="rgb" if "S" in axes else "minisblack",
        metadata={"axes": axes} | sizes,
        **{kind: True},
    )
    letters = axes.replace("S", "C")
    clfilter.Pipeline().dilate(3).run_file(tmp_path / "in.tif", tmp_path / "out.tif", **ON_HOST)
    with tifffile.TiffFile(tmp_path / "out.tif") as out:
        assert out.series[0].axes == axes and getattr(out, f"is_{kind}")
        assert np.array_equal(out.asarray(), clfilter.dilate(image, 3, axes=letters, **ON_HOST))
    info = clfilter.read_info(tmp_path / "out.tif")
    assert (info.axes, info.shape, info.pixel_size) == (
        letters,
        image.shape,
        {"X": 0.25, "Y": 0.5, "Z": 2.5} if sizes else {},
    )


def test_plain_pages_are_slices_unless_they_are_renamed(tmp_path):
    image = noise((5, 9, 8), "u2")
    tifffile.imwrite(tmp_path / "in.tif", image, metadata=None)
    assert clfilter.read_info(tmp_path / "in.tif").axes == "ZYX"
    clfilter.Pipeline().median(3).run_file(tmp_path / "in.tif", tmp_path / "out.npy", axes="TYX", **ON_HOST)
    assert np.array_equal(np.load(tmp_path / "out.npy"), clfilter.median(image, 3, axes="TYX", **ON_HOST))
    with pytest.raises(clfilter.FileError, match="this TIFF's are ZYX"):
        clfilter.read_image(tmp_path / "in.tif", axes="YXC")


def test_imagej_beyond_its_only_directory(tmp_path):
    image = noise((5, 9, 8), "u2")
    tifffile.imwrite(
        tmp_path / "in.tif", image, imagej=True, truncate=True, byteorder=">", metadata={"axes": "ZYX"}
    )
    assert np.array_equal(clfilter.read_image(tmp_path / "in.tif"), image)


def test_palettes_white_as_zero_and_premultiplied_alpha(tmp_path):
    path, image, colours = tmp_path / "in.tif", noise((6, 7), "u1"), noise((3, 256), "u2")
    tifffile.imwrite(path, image, colormap=colours * 257)
    assert np.array_equal(clfilter.read_image(path), colours.T[image])
    tifffile.imwrite(path, image, photometric="miniswhite")
    assert np.array_equal(clfilter.read_image(path), image) and clfilter.read_info(path).zero_is_white
    tifffile.imwrite(path, np.uint8([[[51, 0, 17, 51]]]), photometric="rgb", extrasamples=["assocalpha"])
    assert clfilter.read_image(path).tolist() == [[[255, 0, 85, 51]]]


@pytest.mark.filterwarnings("error")
def test_a_pyramid_gives_its_full_size(tmp_path):
    image = noise((32, 32), "u1")
    with tifffile.TiffWriter(tmp_path / "in.tif") as file:
        for step in (8, 1, 2):
            file.write(image[::step, ::step], metadata=None)
    assert np.array_equal(clfilter.read_image(tmp_path / "in.tif"), image)


def test_the_georeference_moves_under_valid_and_nodata_takes_no_part(tmp_path):
    image = np.full((9, 9), 5, np.float32)
    image[4, 4] = -9999
    tifffile.imwrite(tmp_path / "in.tif", image, extratags=GEO_TAGS)
    steps = clfilter.Pipeline().correlate("box:3x5", border="valid").median("2x1", border="valid")
    steps.run_file(tmp_path / "in.tif", tmp_path / "out.tif", **ON_HOST)
    with tifffile.TiffFile(tmp_path / "out.tif") as out:
        tags = out.pages[0].tags
        assert (
            tags[33922].value == (0, 0, 0, 520, 860, 0)
            and tags[42113].value == "-9999"
            and tags[34735].value == GEO_TAGS[2][3]
        )
        np.testing.assert_allclose(out.asarray(), image[2:7, 2:8], rtol=1e-6)
    assert clfilter.read_image(tmp_path / "out.tif", masked=True).mask.sum() == 1
    with pytest.warns(RuntimeWarning, match="georeference"):
        steps.run_file(tmp_path / "in.tif", tmp_path / "out.npy", nodata="none", **ON_HOST)
    assert (np.load(tmp_path / "out.npy") < 0).sum() > 1


@pytest.mark.parametrize("source", ["jpg", "png", "tif"])
@pytest.mark.parametrize("target", ["jpg", "png", "tif"])
def test_profile_resolution_and_exif_pass_in_every_direction(tmp_path, source, target):
    profile = PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes()
    exif = PIL.Image.Exif()
    exif.update(
        {271: "Maker", 274: 6, 0x8769: {0x829A: 0.25, 0x9003: "2020:01:02 03:04:05"}, 0x8825: {1: "N"}}
    )
    first, second = tmp_path / f"in.{source}", tmp_path / f"out.{target}"
    PIL.Image.fromarray(noise((8, 16, 3), "u1")).save(
        first, icc_profile=profile, dpi=(300, 300), exif=exif.tobytes()
    )
    copy(first, second)
    with PIL.Image.open(second) as out:
        tags = out.getexif()
        assert out.size == (8, 16) and tags.get(274, 1) == 1 and out.info["icc_profile"] == profile
        assert [round(each) for each in out.info["dpi"]] == [300, 300]
        assert (tags[271], tags.get_ifd(0x8769)[0x829A], tags.get_ifd(0x8825)[1]) == ("Maker", 0.25, "N")
    copy(first, second, strip=True)
    with PIL.Image.open(second) as out:
        assert (
            not out.info.get("icc_profile")
            and 271 not in out.getexif()
            and out.info.get("dpi", (1,))[0] < 100
        )


@pytest.mark.parametrize("source", ["jpg", "png", "tif"])
@pytest.mark.parametrize("target", ["jpg", "png", "tif"])
def test_xmp_passes_in_every_direction_but_for_its_orientation(tmp_path, source, target):
    xmp = (
        b'<x:xmpmeta><rdf:RDF><rdf:Description dc:rights="mine" tiff:Orientation="6"/></rdf:RDF></x:xmpmeta>'
    )
    PIL.Image.new("L", (4, 4)).save(tmp_path / "first.jpg", xmp=xmp)
    copy(tmp_path / "first.jpg", tmp_path / f"in.{source}")
    copy(tmp_path / f"in.{source}", tmp_path / f"out.{target}")
    with PIL.Image.open(tmp_path / f"out.{target}") as out:
        assert b'dc:rights="mine"' in out.info["xmp"] and b"Orientation" not in out.info["xmp"]


def test_iptc_passes_between_jpeg_and_tiff(tmp_path):
    tifffile.imwrite(
        tmp_path / "in.tif", noise((4, 4), "u1"), extratags=[(33723, 7, 8, b"\x1c\x02\x74\0\x03you")]
    )
    copy(tmp_path / "in.tif", tmp_path / "between.jpg")
    copy(tmp_path / "between.jpg", tmp_path / "out.tif")
    for name in ("between.jpg", "out.tif"):
        with PIL.Image.open(tmp_path / name) as out:
            assert PIL.IptcImagePlugin.getiptcinfo(out) == {(2, 116): b"you"}


def press_profile():
    """A CMYK profile of 16 colours, whose inks are far from ideal."""
    corners = np.indices((2,) * 4).reshape(4, -1).T
    lab = np.c_[240 - corners @ [60, 60, 15, 90], 128 + corners @ [[-30, -40], [60, 0], [0, 70], [0, 0]]]
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + (np.eye(3) * 65536).astype(">i4").tobytes()
    table += bytes(range(256)) * 4 + lab.astype("u1").tobytes() + bytes(range(256)) * 3
    header = struct.pack(
        ">I4xI4s4s4s12x4s28x3I48x",
        144 + len(table),
        0x02100000,
        b"prtr",
        b"CMYK",
        b"Lab ",
        b"acsp",
        63190,
        65536,
        54061,
    )
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def by_lcms(inks):
    """The system's own, because its releases differ in the black point that they find."""
    lcms, pointer = ctypes.CDLL("liblcms2.so.2"), ctypes.c_void_p
    lcms.cmsOpenProfileFromMem.restype = lcms.cmsCreate_sRGBProfile.restype = (
        lcms.cmsCreateTransform.restype
    ) = pointer
    press, screen = (
        lcms.cmsOpenProfileFromMem(press_profile(), len(press_profile())),
        lcms.cmsCreate_sRGBProfile(),
    )
    transform = lcms.cmsCreateTransform(pointer(press), 0x60021, pointer(screen), 0x40019, 0, 0)
    rgb = np.empty((inks.height, inks.width, 3), np.uint8)
    lcms.cmsDoTransform(pointer(transform), inks.tobytes(), pointer(rgb.ctypes.data), rgb.size // 3)
    return rgb


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_cmyk_goes_through_its_profile(tmp_path, extension):
    path = tmp_path / f"in.{extension}"
    PIL.Image.frombytes("CMYK", (16, 8), noise((8, 16, 4), "u1").tobytes()).save(
        path, icc_profile=press_profile()
    )
    with PIL.Image.open(path) as inks:
        expected = by_lcms(inks)
        assert np.abs(np.asarray(inks.convert("RGB"), int) - expected).max() > 20
    assert np.abs(clfilter.read_image(path).astype(int) - expected).max() <= 1


def test_write_image_takes_a_view_and_passes_metadata_on(tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", noise((6, 10), "f4"), extratags=GEO_TAGS)
    view = noise((20, 30), "f4")[::-2, 3:9].T
    clfilter.write_image(tmp_path / "out.tif", view, like=clfilter.read_info(tmp_path / "in.tif"))
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), view)
    assert clfilter.read_info(tmp_path / "out.tif").nodata == -9999
    with pytest.warns(RuntimeWarning, match="georeference"):
        clfilter.write_image(tmp_path / "out.tif", view[::2], like=clfilter.read_info(tmp_path / "in.tif"))


def test_nodata_follows_samples_that_are_converted(tmp_path):
    path, image, tags = tmp_path / "in.tif", np.uint8([[2, 3]]), [(42113, "s", 0, "2")]
    tifffile.imwrite(path, image, photometric="miniswhite", extratags=tags)
    assert clfilter.read_image(path, masked=True).tolist() == [[None, 3]]
    tifffile.imwrite(path, image, colormap=np.full((3, 256), 2 * 257, np.uint16), extratags=tags)
    assert clfilter.read_image(path, masked=True).tolist() == [[[2, 2, 2, 0], [2, 2, 2, 255]]]


def test_rgb_stays_rgb_beside_another_band_and_pages_must_be_pictures(tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", noise((6, 7, 4), "u2"), photometric="rgb", extrasamples=[0])
    copy(tmp_path / "in.tif", tmp_path / "out.tif")
    with tifffile.TiffFile(tmp_path / "out.tif") as out:
        assert (out.pages[0].photometric, out.pages[0].extrasamples) == (2, (0,))
    tifffile.imwrite(tmp_path / "in.tif", noise((6, 7, 5), "u2"), metadata={"axes": "YXC"})
    with pytest.raises(clfilter.FileError, match="not pictures"):
        clfilter.read_image(tmp_path / "in.tif")


def test_no_flipped_bit_in_deflated_pixels_goes_unnoticed(tmp_path):
    path, image = tmp_path / "in.tif", noise((60, 70), "u1") // 30
    clfilter.write_image(path, image)
    contents, refused = path.read_bytes(), 0
    for at in range(100, 900, 7):
        path.write_bytes(contents[:at] + bytes([contents[at] ^ 4]) + contents[at + 1 :])
        try:
            assert np.array_equal(clfilter.read_image(path), image)
        except clfilter.FileError:
            refused += 1
    assert refused > 100


def directory(tags, following=0):
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return (
        b"II*\0\x08\0\0\0"
        + struct.pack("<H", len(tags))
        + entries
        + struct.pack("<I", following)
        + bytes(200)
    )


SOUND = {256: 4, 257: 4, 258: 8, 259: 1, 262: 1, 273: 150, 279: 16}
TILED = {256: 4, 257: 4, 258: 8, 259: 8, 262: 1, 322: 1 << 20, 323: 1 << 20, 324: 150, 325: 16}


@pytest.mark.parametrize(
    "contents",
    [
        directory(SOUND | {256: 1 << 31, 257: 1 << 29}),
        directory(SOUND | {256: 60000, 257: 60000, 259: 8}),
        directory(SOUND | {257: 9999, 278: 1}),
        directory(SOUND | {277: 60000}),
        directory(SOUND | {273: 9999}),
        directory(TILED),
        directory(SOUND, following=8),
        directory(SOUND, following=9999),
        directory(SOUND)[:40],
    ],
    ids=range(9),
)
def test_an_absurd_tiff_is_refused(tmp_path, contents):
    (tmp_path / "sound.tif").write_bytes(directory(SOUND))
    assert clfilter.read_info(tmp_path / "sound.tif").shape == (4, 4)
    (tmp_path / "in.tif").write_bytes(contents)
    with pytest.raises(clfilter.FileError, match="in.tif: the TIFF is damaged"):
        clfilter.read_info(tmp_path / "in.tif")


@pytest.mark.parametrize("extension", ["png", "tif", "jpg"])
def test_damage_halfway_through_a_stream_leaves_the_old_output(tmp_path, extension):
    source, target = tmp_path / f"in.{extension}", tmp_path / "out.png"
    clfilter.write_image(source, noise((3000, 1500), "u1"))
    contents = bytearray(source.read_bytes())
    at = len(contents) * 3 // 4
    contents[at : at + 4000] = b"\xff\xd0" * 2000
    source.write_bytes(contents)
    target.write_bytes(b"old")
    with pytest.raises(clfilter.FileError, match="damaged"):
        copy(source, target)
    assert target.read_bytes() == b"old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("shape", "axes", "order"),
    [((3, 40, 200, 300), "CZYX", "C"), ((1500, 1200, 2), "YXC", "F"), ((300, 9, 3, 200), "XTCZ", "C")],
)
def test_arrays_stream_in_any_order_of_axes(tmp_path, shape, axes, order):
    image = noise(shape, "u2")
    np.save(tmp_path / "in.npy", np.asarray(image, ">u2", order))
    clfilter.Pipeline().erode(3).run_file(tmp_path / "in.npy", tmp_path / "out.npy", axes=axes)
    assert np.array_equal(np.load(tmp_path / "out.npy"), clfilter.erode(image, 3, axes=axes))


@pytest.mark.parametrize("steps", ["correlate('box:3')", "erode(3, border='wrap').rescale('auto')"])
def test_memory_does_not_follow_the_height(tmp_path, steps):
    tile = noise((500, 4000), "u1")
    job = f"import clfilter, sys; clfilter.Pipeline().{steps}.run_file(*sys.argv[1:])"
    job += "; print(open('/proc/self/status').read())"

    def peak_megabytes(count):
        tifffile.imwrite(tmp_path / "in.tif", np.tile(tile, (count, 1)))
        status = subprocess.check_output(
            [sys.executable, "-c", job, tmp_path / "in.tif", tmp_path / "out.png"], text=True
        )
        return int(status.split("VmHWM:")[1].split()[0]) / 1000

    peak_megabytes(20)  # This builds the programs.
    assert peak_megabytes(100) < peak_megabytes(20) + 40
    whole = eval(f"clfilter.Pipeline().{steps}").run(np.tile(tile, (20, 1)))
    assert np.array_equal(clfilter.read_image(tmp_path / "out.png"), whole)


def test_pages_with_different_palettes_are_refused(tmp_path):
    with tifffile.TiffWriter(tmp_path / "pages.tif") as file:
        for colour in (0, 2):
            palette = np.zeros((3, 256), "u2")
            palette[colour] = 65535
            file.write(np.ones((4, 4), "u1"), photometric="palette", colormap=palette, metadata=None)
    with pytest.raises(clfilter.FileError, match="different palettes"):
        clfilter.read_image(tmp_path / "pages.tif")


def test_channel_pages_may_have_long_strips_and_tiles(tmp_path):
    pages = noise((2, 2048, 2304), "u1")
    with tifffile.TiffWriter(tmp_path / "mixed.tif") as file:
        file.write(pages[0], rowsperstrip=2048, description="ImageJ=1\nimages=2\nchannels=2\n", metadata=None)
        file.write(pages[1], tile=(2048, 256), metadata=None)
    clfilter.Pipeline().run_file(tmp_path / "mixed.tif", tmp_path / "out.tif", **ON_HOST)
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), pages)


def test_a_long_strip_may_be_left_out(tmp_path):
    image = noise((4096, 2304), "u1")
    tifffile.imwrite(tmp_path / "sparse.tif", image, rowsperstrip=2048, compression="zlib", metadata=None)
    with tifffile.TiffFile(tmp_path / "sparse.tif", mode="r+") as file:
        for tag in (file.pages[0].tags[name] for name in ("StripOffsets", "StripByteCounts")):
            tag.overwrite((0, tag.value[1]))
    image[:2048] = 0
    assert np.array_equal(clfilter.read_image(tmp_path / "sparse.tif"), image)


def test_a_png_that_is_turned_upright_turns_its_resolution(tmp_path):
    exif = PIL.Image.Exif()
    exif[274] = 6
    PIL.Image.new("L", (4, 6)).save(tmp_path / "in.png", dpi=(254, 508), exif=exif)
    clfilter.Pipeline().run_file(tmp_path / "in.png", tmp_path / "out.png", **ON_HOST)
    assert PIL.Image.open(tmp_path / "out.png").info["dpi"] == (508, 254)


def test_an_error_about_a_file_names_the_keyword(tmp_path):
    np.save(tmp_path / "volume.npy", np.zeros((5, 6, 7)))
    with pytest.raises(clfilter.FileError, match='volume.npy: .*axes="ZYX"'):
        clfilter.read_image(tmp_path / "volume.npy")
