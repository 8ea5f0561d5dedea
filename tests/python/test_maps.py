"""What a map's samples mean holds in the output, as GDAL reads it."""

from pathlib import Path

import clfilter
import numpy as np
import pytest
import tifffile
from peers import command, gdal, gdal_band, gdal_info, gdal_valid, gdal_values, needs_gdal, refused

pytestmark = needs_gdal
# The first three columns are missing in most of these maps.
INSIDE = np.broadcast_to(np.arange(16) >= 3, (16, 16))
PLACE = [500000, 10, 0, 4000000, 0, -10]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def flat(dtype, outside=None, channels=()):
    samples = np.full((16, 16, *channels), 100, dtype)
    if outside is not None:
        samples[:, :3] = outside
    return samples


def write_map(
    path, samples, nodata=None, items="", left=500000.0, size=10.0, system=32631, point=False, **options
):
    keys = (1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 2 if point else 1, 3072, 0, 1, system)
    inset = size / 2 if point else 0
    tags = [(33550, "d", 3, (size, size, 0)), (33922, "d", 6, (0, 0, 0, left + inset, 4e6 - inset, 0))]
    tags += [(34735, "H", len(keys), keys)] + [(42113, "s", 0, str(nodata))] * (nodata is not None)
    tags += [(42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>")] * bool(items)
    tifffile.imwrite(path, samples, extratags=tags, metadata=None, **options)


def test_the_gap_of_a_second_map_is_missing():
    write_map("heights.tif", flat("f4"), -9999)
    write_map("gap.tif", flat("f4", -32768), -32768)
    write_map("plain.tif", flat("f4"))
    for first in ("heights.tif", "plain.tif"):
        assert not command(first, "out.tif", "--add", "gap.tif", "--weights", "1,-1")
        assert (gdal_valid("out.tif") == INSIDE).all() and not gdal_values("out.tif")[INSIDE].any()
    command("heights.tif", "out.tif", "--add", "gap.tif", "--nodata", "none")
    assert gdal_valid("out.tif").all()


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"left": 600000.0}, "100000 apart"),
        ({"size": 20.0}, "10 x 10 and 20 x 20"),
        ({"system": 32632}, "EPSG:32632"),
    ],
)
def test_maps_on_different_grids_are_not_combined(other, cause):
    write_map("here.tif", flat("f4"))
    write_map("there.tif", flat("f4"), **other)
    for step in ("--add", "--divide"):
        said = refused("here.tif", "out.tif", step, "there.tif")
        assert cause in said and "--any-grid" in said
    command("here.tif", "out.tif", "--add", "there.tif", "--any-grid")
    assert gdal_info("out.tif")["geoTransform"] == PLACE


def test_one_grid_is_known_in_any_spelling():
    write_map("area.tif", flat("f4"))
    write_map("point.tif", flat("f4"), left=500000.001, point=True)
    command("area.tif", "out.tif", "--add", "point.tif")
    command("area.tif", "inner.tif", "--median", "3", "--border", "valid")
    command("point.tif", "out.tif", "--median", "3", "--border", "valid", "--add", "inner.tif")
    assert (gdal_values("out.tif") == 200).all()


@pytest.mark.parametrize(
    "steps", ["--threshold 150", "--top-hat 3", "--unsharp 1 --amount 10", "--rescale auto"]
)
@pytest.mark.parametrize(
    "more", ["", "--type f32", "--type u16", "--type i16", "--type bool", "--out-nodata 1"]
)
def test_no_valid_pixel_becomes_missing(steps, more):
    samples = flat("u1", 0)
    samples[8, 8] = 250
    write_map("in.tif", samples, 0)
    command("in.tif", "out.tif", *steps.split(), *more.split())
    assert (gdal_valid("out.tif") == INSIDE).all()


def test_a_mask_as_a_factor():
    samples = flat("u1", 0)
    samples[8, 8] = 250
    write_map("in.tif", samples, 0)
    for more in (["--nodata", "none"], []):
        command("in.tif", "out.tif", *more, "--threshold", "150", "--multiply", "@in")
        values = gdal_values("out.tif")[gdal_valid("out.tif")]
        assert values.sum() == 250 and len(values) == (256 if more else 208)


def test_a_tag_that_no_sample_can_have_marks_none():
    write_map("in.tif", flat("u1", 0), -1)
    assert not command("in.tif", "out.tif", "--median", "3")
    assert gdal_valid("out.tif").all() and (gdal_values("out.tif") == flat("u1", 0)).all()


@pytest.mark.parametrize(
    ("tag", "sample"),
    [
        ("-3.40282e+38", np.finfo("f4").min),
        ("-3.4e38", np.finfo("f4").min),
        ("-1.7976931348623157e+308", np.finfo("f4").min),
        ("3.40282346639e+038", np.finfo("f4").max),
        ("-9999.9", -9999.9),
        (" -9999,0 ", -9999),
        ("-1.#INF", -np.inf),
        ("-1.#IND", np.nan),
        ("1.#QNAN", np.nan),
        ("NaN", np.nan),
    ],
)
def test_the_tag_in_every_spelling(tag, sample):
    write_map("in.tif", flat("f4", sample), tag)
    assert not command("in.tif", "out.tif", "--kernel", "box:3")
    assert (gdal_valid("out.tif") == INSIDE).all()
    np.testing.assert_allclose(gdal_values("out.tif")[INSIDE], 100, rtol=1e-6)


def write_collared(kind):
    """An RGB map with a black collar, whose valid pixels have no green."""
    samples = flat("u1", 0, (3,))
    samples[..., 1] = 0
    write_map("values.tif", samples, items='<Item name="NODATA_VALUES">0 0 0</Item>')
    if kind == "values":
        return "values.tif"
    write_map("plain.tif", samples)
    inner = "YES" if kind == "inner mask" else "NO"
    gdal(
        "gdal_translate",
        "-q",
        "-mask",
        "1",
        "--config",
        "GDAL_TIFF_INTERNAL_MASK",
        inner,
        "plain.tif",
        "in.tif",
    )
    gdal("gdaladdo", "-q", "in.tif", "2")
    return "in.tif"


@pytest.mark.parametrize("kind", ["values", "inner mask", "mask beside"])
def test_a_collar_does_not_bleed_in(kind):
    source = write_collared(kind)
    assert not command(source, "out.tif", "--kernel", "box:3")
    assert all((gdal_valid("out.tif", band) == INSIDE).all() for band in (1, 2))
    assert (gdal_band("out.tif", 1)[INSIDE] == 100).all() and not gdal_band("out.tif", 2).any()

    image = clfilter.read_image(source, masked=True)
    clfilter.write_image("written.tif", image, like=clfilter.read_info(source))
    assert (image.mask[..., 1] == ~INSIDE).all() and (gdal_valid("written.tif", 2) == INSIDE).all()


def test_a_large_mask_passes_in_strips():
    valid = np.random.default_rng(1).random((2500, 1300)) > 0.2
    write_map("plain.tif", valid.astype("u1") * 100)
    gdal("gdal_translate", "-q", "-mask", "1", "-of", "COG", "plain.tif", "in.tif")
    assert not command("in.tif", "out.tif", "--dilate", "1", "--compression", "0")
    assert (gdal_valid("out.tif") == valid).all()


@pytest.mark.parametrize(
    ("steps", "value"),
    [
        ("--median 3", 5),
        ("--median 3 --type u16", 5),
        ("--gradient 1 --type f32", 0),
        ("--add @in", 10),
        ("--threshold 50", 255),
    ],
)
def test_scale_and_offset_give_the_physical_value(steps, value):
    items = '<Item name="OFFSET" sample="0" role="offset">-5</Item>'
    items += '<Item name="SCALE" sample="0" role="scale">0.1</Item>'
    write_map(
        "in.tif",
        flat("u1"),
        items=items + '<Item name="STATISTICS_MEAN" sample="0">7</Item><Item name="BY">me</Item>',
    )
    assert not command("in.tif", "out.tif", *steps.split())
    np.testing.assert_allclose(gdal_values("out.tif"), value, atol=1e-5)
    assert "STATISTICS" not in gdal("gdalinfo", "out.tif") and "BY=me" in gdal("gdalinfo", "out.tif")
    assert "scale and offset" in command("in.tif", "out.png", "--median", "3")


def test_classes_keep_their_numbers_and_their_palette():
    classes = np.random.default_rng(1).integers(0, 4, (16, 16), "u1")
    colours = np.random.default_rng(2).integers(0, 256, (3, 256), "u2") * 257
    write_map("in.tif", classes, 0, colormap=colours)
    for target in ("out.tif", "out.png"):
        command("in.tif", target, "--median", "3")
        band = gdal_info(target)["bands"][0]
        assert band["colorTable"]["entries"][2][:3] == list(colours[:, 2] // 257) and band["noDataValue"] == 0
        assert (gdal_band(target, 1) == clfilter.median(classes, 3, nodata=0)).all()
    assert (clfilter.read_image("out.png", palette="classes") == gdal_band("out.png", 1)).all()
    Path("out.pgw").write_text("10\n0\n0\n-10\n500005\n3999995\n")
    Path("link.png").symlink_to("out.png")
    assert clfilter.read_info("link.png").classes
    assert "--palette colours" in refused("in.tif", "out.tif", "--kernel", "box:3")
    assert "--palette colours" in refused("in.tif", "out.jpg", "--median", "3")
    assert "is one of the classes" in refused("in.tif", "out.tif", "--median", "3", "--out-nodata", "2")
    command("in.tif", "out.tif", "--kernel", "box:3", "--palette", "colours")
    assert len(gdal_info("out.tif")["bands"]) == 4

    write_map("ramp.tif", classes, colormap=np.tile(np.arange(256, dtype="u2") * 257, (3, 1)))
    command("ramp.tif", "out.tif", "--kernel", "1")
    assert np.array_equal(tifffile.imread("out.tif"), classes)


def test_a_map_of_few_bits_keeps_its_values():
    write_map("plain.tif", flat("u1") // 10)
    gdal("gdal_translate", "-q", "-co", "NBITS=4", "plain.tif", "in.tif")
    command("in.tif", "out.tif", "--median", "3")
    assert (gdal_values("out.tif") == 10).all()


@pytest.mark.parametrize("extras", [(0, 2), (2, 0)])
def test_any_band_may_be_alpha(extras):
    samples = flat("u1", 0, (5,))
    samples[:, 3:, 3 + extras.index(2)] = 255
    write_map("in.tif", samples, photometric="rgb", extrasamples=extras)
    command("in.tif", "out.tif", "--kernel", "box:3")
    kinds = [band["colorInterpretation"] for band in gdal_info("out.tif")["bands"]]
    assert kinds.index("Alpha") == 3 + extras.index(2)
    if extras == (0, 2):
        assert (gdal_band("out.tif", 4)[INSIDE] == 100).all()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_world_file_is_a_georeference(ending):
    tifffile.imwrite("world.tif", flat("u1"))
    Path("world.tfw").write_bytes(ending.join(["10", "0", "0", "-10", "500005", "3999995", ""]).encode())
    command("world.tif", "out.tif", "--median", "3")
    assert gdal_info("out.tif")["geoTransform"] == PLACE and not Path("out.tfw").exists()
    assert not command("world.tif", "out.png", "--median", "3", "--border", "valid")
    assert gdal_info("out.png")["geoTransform"] == [500010, 10, 0, 3999990, 0, -10]
    Path("world.tfw").write_text("10\n0\n")
    assert "world.tfw" in refused("world.tif", "out.tif", "--median", "3")


@pytest.mark.parametrize("name", ["baseline.tif", "picture.bmp"])
def test_what_gdal_keeps_beside_an_image_is_obeyed_and_kept(name):
    write_map("in.tif", flat("u1", 7), 7)
    form = ["-co", "PROFILE=BASELINE"] if name.endswith("tif") else ["-of", "PNG"]
    gdal("gdal_translate", "-q", "-a_scale", "0.1", "-a_offset", "-5", *form, "in.tif", name)
    target = name if name.endswith("tif") else "picture.png"
    assert not command(name, target, "--kernel", "box:3")
    info = gdal_info(target)
    assert info["geoTransform"] == PLACE and "UTM zone 31N" in info["coordinateSystem"]["wkt"]
    np.testing.assert_allclose(gdal_values(target)[INSIDE], 5)
    assert not gdal_valid(target)[:, :2].any()


def test_what_described_the_old_output_goes_with_it():
    source = write_collared("mask beside")
    gdal("gdaladdo", "-q", "-ro", "plain.tif", "2")
    Path("plain.tif.ovr").rename("in.tif.ovr")
    gdal("gdalinfo", "-stats", source)
    assert len(list(Path().glob("in.tif.*"))) >= 3
    command(source, source, "--kernel", "box:3")
    assert not list(Path().glob("in.tif.*")) and (gdal_valid(source) == INSIDE).all()


def test_tags_that_are_not_copied_are_named_in_one_warning():
    tags = [(269, "s", 0, "page 1"), (700, "B", 4, b"<x/>"), (65000, "I", 1, 7), (65001, "s", 0, "secret")]
    tifffile.imwrite("in.tif", flat("u1"), extratags=tags)
    said = command("in.tif", "out.tif", "--median", "3")
    assert "65000, 65001" in said and said.count("\n") == 1
    with tifffile.TiffFile("out.tif") as out:
        assert (out.pages[0].tags[269].value, out.pages[0].tags[700].value) == ("page 1", b"<x/>")


def test_pages_that_lie_in_different_places_are_no_stack():
    write_map("in.tif", flat("u1"))
    write_map("in.tif", flat("u1") * 2, left=600000.0, append=True)
    assert "--series 0 (up to 1)" in refused("in.tif", "out.tif", "--median", "3")
    command("in.tif", "out.tif", "--median", "3", "--series", "1")
    assert gdal_info("out.tif")["geoTransform"][0] == 600000 and (gdal_values("out.tif") == 200).all()


@pytest.mark.parametrize("profile", ["GDALGeoTIFF", "BASELINE"])
def test_systems_without_a_code_are_compared(profile):
    write_map("utm.tif", flat("u2"))
    systems = [
        "+proj=sinu +R=6371007",
        "+proj=laea +lon_0=9",
        "+proj=laea +lon_0=10",
        "ESRI:54009",
        "ESRI:54030",
    ]
    for k, system in enumerate(systems):
        gdal("gdal_translate", "-q", "-a_srs", system, "-co", f"PROFILE={profile}", "utm.tif", f"{k}.tif")
        assert not command(f"{k}.tif", "out.tif", "--add", f"{k}.tif")
        for other in ["utm", *range(k)]:
            assert "coordinate systems" in refused(f"{k}.tif", "no.tif", "--add", f"{other}.tif")


def test_the_alpha_of_a_map_marks_gaps():
    for name, gap in (("whole", None), ("gappy", 0)):
        write_map(f"{name}_tagged.tif", flat("u2", gap), 0)
        gdal("gdalwarp", "-q", "-dstalpha", f"{name}_tagged.tif", f"{name}.tif")
    for step in ("--add", "--divide"):
        for kind in ("u16", "f32"):
            command("whole.tif", "out.tif", step, "gappy.tif", "--type", kind)
            assert (gdal_valid("out.tif") == INSIDE).all()


def test_control_points_beside_a_picture_move_with_its_pixels():
    write_map("in.tif", flat("u1"))
    points = ["-gcp", 0, 0, 10, 50, "-gcp", 8, 0, 11, 50, "-gcp", 0, 8, 10, 49]
    gdal("gdal_translate", "-q", "-of", "PNG", "-a_srs", "EPSG:4326", *points, "in.tif", "in.png")
    for out in ("out.png", "out.tif"):
        assert not command("in.png", out, "--median", "3", "--border", "valid")
        found = gdal_info(out)["gcps"]
        assert "4326" in found["coordinateSystem"]["wkt"]
        assert [(each["pixel"], each["line"], each["x"]) for each in found["gcpList"]][1] == (7, -1, 11)


def test_the_files_beside_a_links_target_count():
    write_map("tagged.tif", flat("u2", 0), 0)
    gdal("gdal_translate", "-q", "-co", "PROFILE=BASELINE", "tagged.tif", "real.tif")
    gdal("gdaladdo", "-q", "-ro", "real.tif", 2)
    Path("link.tif").symlink_to("real.tif")
    command("link.tif", "link.tif", "--kernel", "box:3")
    assert not Path("real.tif.ovr").exists()
    assert (gdal_valid("real.tif") == INSIDE).all() and (gdal_values("real.tif")[INSIDE] == 100).all()


def test_only_a_result_that_clips_gets_the_warning():
    write_map("in.tif", flat("u1", 200))
    assert "--type f32" in command("in.tif", "out.tif", "--multiply", "in.tif")
    assert not command("in.tif", "out.tif", "--threshold", "50", "--kernel", "-1", "--offset", "255")


@pytest.mark.parametrize(
    "steps",
    [
        ("--crop", "2,3,12,11"),
        ("--pad", 5),
        ("--resize", "48x32"),
        ("--rotate", 90),
        ("--rotate", 33),
        ("--affine", "0.8 0.1 1; 0 0.9 2"),
    ],
)
@pytest.mark.parametrize("point", [False, True])
def test_a_spot_stays_where_it_is_on_the_ground(steps, point):
    y, x = np.indices((16, 16))
    write_map("spot.tif", np.exp(-((x - 9) ** 2 + (y - 7) ** 2) / 3).astype("f4"), point=point)
    command("spot.tif", "out.tif", *steps)
    values = np.nan_to_num(tifffile.imread("out.tif"))
    row, column = (np.average(each + 0.5, weights=values) for each in np.indices(values.shape))
    place = np.reshape(gdal_info("out.tif")["geoTransform"], (2, 3)) @ [1, column, row]
    np.testing.assert_allclose(place, [500095, 3999925], rtol=0, atol=0.3)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_the_corners_of_a_turned_map_are_missing(dtype):
    write_map("plain.tif", flat(dtype))
    assert not command("plain.tif", "out.tif", "--rotate", 30)
    valid = gdal_valid("out.tif")
    assert abs(valid.sum() - 256) < 8
    np.testing.assert_allclose(gdal_values("out.tif")[valid], 100, rtol=1e-6)
    command("plain.tif", "out.tif", "--rotate", 30, "--nodata", "none")
    assert gdal_valid("out.tif").all()


def test_a_formula_may_give_every_byte_beside_a_gap():
    heights = flat(np.float32, -9999)
    heights[8:, 3:] = 300
    write_map("in.tif", heights, -9999)
    command("in.tif", "out.tif", "--calc", "x > 200 ? 255 : 0", "--type", "u8")
    np.testing.assert_array_equal(gdal_valid("out.tif"), INSIDE)
    np.testing.assert_array_equal(tifffile.imread("out.tif")[INSIDE], np.where(heights > 200, 255, 0)[INSIDE])


def test_gaps_without_a_tag_get_a_warning():
    write_map("bare.tif", flat(np.int16, -9999))
    write_map("tagged.tif", flat(np.int16, -9999), -9999)
    assert "--nodata -9999" in command("bare.tif", "out.tif", "--gaussian", "1")
    assert command("tagged.tif", "out.tif", "--gaussian", "1") == ""
