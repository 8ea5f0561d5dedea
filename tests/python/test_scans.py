"""NIfTI files, as nibabel writes and reads them."""

import gzip
from pathlib import Path

import clfilter
import nibabel
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from peers import command, refused

# Voxels of 0.8 x 1 x 2.5, turned about Z, and with X mirrored.
AFFINE = np.array([[-0.64, 0.6, 0, 90], [0.48, 0.8, 0, -126], [0, 0, 2.5, -72], [0, 0, 0, 1]])


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLFILTER_DEVICE", "reference")


def save(name, shape=(20, 16, 9), dtype="i2", kind=nibabel.Nifti1Image, affine=AFFINE, order="<"):
    samples = np.random.default_rng(1).integers(0, 100, shape).astype(dtype)
    scan = kind(samples, affine, kind.header_class(endianness=order), dtype=dtype)
    scan.set_qform(affine, "scanner")
    scan.header.set_xyzt_units("mm", "sec")
    scan.to_filename(name)
    return samples


def stored(name):
    return np.asarray(nibabel.load(name).dataobj.get_unscaled())


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": ">", "dtype": "f4"},
        {"kind": nibabel.Nifti2Image, "dtype": "f8"},
        {"kind": nibabel.Nifti2Image, "order": ">", "dtype": "u2"},
        {"shape": (7, 5, 3, 4), "dtype": "i8"},
        {"shape": (7, 5, 3, 2, 3), "dtype": "u1"},
        {"shape": (7, 5, 1)},
        {"shape": (190, 180, 70)},
    ],
    ids=str,
)
def test_a_scan_comes_back_as_it_was(name, options):
    samples = save(name, **options)
    command(name, "b" + name[1:], "--median", "1")
    before, after = nibabel.load(name), nibabel.load("b" + name[1:])
    assert type(after) is type(before)
    assert after.shape == before.shape
    assert_array_equal(after.dataobj, samples)
    assert_allclose(after.get_sform(), AFFINE, atol=1e-5)
    assert_allclose(after.get_qform(), AFFINE, atol=1e-3)
    assert_allclose(clfilter.read_info(name).affine, AFFINE, atol=1e-5)
    assert_allclose(after.header.get_zooms(), before.header.get_zooms(), rtol=1e-6)
    for field in ("qform_code", "sform_code", "xyzt_units"):
        assert after.header[field] == before.header[field]


def test_a_sigma_in_millimetres_goes_by_the_voxels_and_the_scale_stays():
    samples = save("a.nii")
    scan = nibabel.Nifti1Image(samples, AFFINE)
    scan.header.set_slope_inter(2, -1024)
    scan.header["descrip"] = "a phantom"
    scan.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"of 21 letters in all."))
    scan.to_filename("a.nii.gz")
    command("a.nii.gz", "b.nii.gz", "--gaussian", "2mm")
    after = nibabel.load("b.nii.gz")
    expected = clfilter.gaussian(samples.T, (2 / 2.5, 2, 2 / 0.8), axes="ZYX", type="f32", device="reference")
    assert_allclose(after.get_fdata().T, 2 * expected - 1024, atol=1.01)
    command("a.nii.gz", "c.nii", "--kernel", "gaussian:2mm")
    assert_allclose(stored("c.nii"), stored("b.nii.gz"), atol=1)
    assert_array_equal(after.affine, nibabel.load("a.nii.gz").affine)
    assert after.header["descrip"] == b"a phantom"
    assert after.header.extensions[0].get_content() == b"of 21 letters in all."


@pytest.mark.parametrize(
    "step",
    [
        ["--crop", "3,2,10,9"],
        ["--resize", "10x8x18"],
        ["--rotate", "90"],
        ["--affine", "1 0.2 0 0; 0 1 0 0; 0 0 1 0"],
    ],
)
def test_the_affine_follows_the_voxels(step):
    def heights(affine, shape):
        return nibabel.affines.apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1)) @ [1, 2, 3]

    scan = nibabel.Nifti1Image(heights(AFFINE, (20, 16, 9)), AFFINE)
    scan.set_qform(AFFINE, "scanner")
    scan.to_filename("a.nii")
    command("a.nii", "b.nii", *step)
    after = nibabel.load("b.nii")
    # An error of half a voxel would make this 0.7 or more.
    assert np.median(np.abs(after.get_fdata() - heights(after.affine, after.shape))) < 0.15
    if after.header["qform_code"]:
        assert_allclose(after.get_qform(), after.affine, atol=1e-3)


def test_labels_colours_and_batches():
    save("a.nii.gz")
    command(
        "a.nii.gz",
        "--out-dir",
        "out",
        "--format",
        "nii",
        "--threshold",
        "97",
        "--label",
        "--measure",
        "t.csv",
    )
    assert stored("out/a.nii").dtype == np.int32
    assert "volume_mm3" in Path("t.csv").read_text()
    picture = np.random.default_rng(1).integers(0, 256, (4, 5, 3), np.uint8)
    clfilter.write_image("rgb.nii", picture)
    assert_array_equal(stored("rgb.nii")["G"].T, picture[..., 1])
    assert_array_equal(clfilter.read_image("rgb.nii"), picture)


def test_what_would_lose_the_place_says_so():
    save("a.nii")
    save("mirrored.nii", affine=AFFINE @ np.diag([-1, 1, 1, 1]))
    assert "different affines" in refused("a.nii", "b.nii", "--add", "mirrored.nii")
    with pytest.warns(RuntimeWarning, match="where the scan lies"):
        clfilter.Pipeline().median(1).run_file("a.nii", "a.tif", device="reference")
    stack = clfilter.read_info("a.tif")
    assert (stack.pixel_size, stack.unit) == (pytest.approx({"X": 800, "Y": 1000, "Z": 2500}), "µm")


def test_a_file_that_is_cut_short_or_damaged_is_refused():
    save("a.nii")
    whole = Path("a.nii").read_bytes()
    packed = gzip.compress(whole)
    for contents, cause in [
        (whole[:-1], "cut off"),
        (whole[:350], "cut off"),
        (packed[:-100], "cut off"),
        (packed[:-3], "cut off"),
        (gzip.compress(whole[:-1]), "cut off"),
        (packed[:-8] + bytes(4) + packed[-4:], "damaged"),
        (whole[:42] + bytes(2) + whole[44:], "damaged"),
        (whole[:344] + b"ni1" + whole[347:], "another file"),
        (gzip.compress(b"text"), "no NIfTI"),
    ]:
        Path("bad.nii").write_bytes(contents)
        assert cause in refused("bad.nii", "b.nii", "--median", "1")
    Path("parts.nii.gz").write_bytes(gzip.compress(whole[:999]) + gzip.compress(whole[999:]))
    assert_array_equal(clfilter.read_image("parts.nii.gz"), clfilter.read_image("a.nii"))


def test_a_scan_of_labels_is_not_blurred_and_new_labels_say_what_they_are(tmp_path):
    atlas = nibabel.Nifti1Image(np.arange(60, dtype=np.uint16).reshape(3, 4, 5) // 20, np.eye(4))
    atlas.header.set_intent("label")
    nibabel.save(atlas, tmp_path / "atlas.nii")
    assert "labels" in refused(tmp_path / "atlas.nii", tmp_path / "out.nii", "--gaussian", "1")
    for steps, intent in [
        (clfilter.Pipeline().median(3), "label"),
        (clfilter.Pipeline().threshold(0), "none"),
        (clfilter.Pipeline().threshold(0).label(), "label"),
    ]:
        steps.run_file(tmp_path / "atlas.nii", tmp_path / "out.nii", device="reference")
        assert nibabel.load(tmp_path / "out.nii").header.get_intent()[0] == intent


def test_a_tilted_scan_is_measured_by_its_true_voxels_and_projected_onto_its_middle(tmp_path):
    affine = np.array([[2, 0, 0, 0], [0, 1, 1.5, 0], [0, 0, 3, 10], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(np.ones((3, 5, 4), np.uint8), affine), tmp_path / "in.nii")
    tables = {}
    steps = clfilter.Pipeline().measure("all").project("max")
    steps.run_file(tmp_path / "in.nii", tmp_path / "out.nii", device="reference", tables=tables)
    np.testing.assert_allclose(tables["all"]["volume_mm3"], 60 * np.linalg.det(affine), rtol=1e-6)
    np.testing.assert_allclose(nibabel.load(tmp_path / "out.nii").affine[:, 3], affine @ [0, 0, 1.5, 1])


def test_a_mask_that_is_written_like_a_scan_does_not_get_its_scale(tmp_path):
    scan = nibabel.Nifti1Image(np.arange(60, dtype=np.int16).reshape(3, 4, 5), np.eye(4))
    scan.header.set_slope_inter(2, -1000)
    nibabel.save(scan, tmp_path / "in.nii")
    mask = clfilter.read_image(tmp_path / "in.nii") > 9
    clfilter.write_image(tmp_path / "mask.nii", mask, like=clfilter.read_info(tmp_path / "in.nii"))
    assert nibabel.load(tmp_path / "mask.nii").get_fdata().sum() == 50
