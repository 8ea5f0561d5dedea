"""What holds for each step before and after a filter: one result, wherever and however it is worked out."""

import re
import subprocess
import sys
from pathlib import Path

import clfilter
import clfilter.dask
import dask.array
import numpy as np
import pytest
import tifffile

RECIPES = [
    "--resize 61% --interpolation lanczos",
    "--resize 170%",
    "--rotate 20",
    "--rotate 100 --interpolation cubic --border symmetric",
    "--pad 9 --border wrap",
    "--median 3 --threshold otsu",
    "--rescale 2%,98%",
    "--calc 'x / 2' --clahe 3",
    "--local-threshold 9 --rule sauvola",
    "--deviation 5",
    "--majority 3",
    "--nlm 900 --patch 3 --search 5",
    "--ridges 1,2 --rule frangi",
    "--rolling-ball 3",
    "--median 3 --threshold 2500 --label --expand-labels 2",
    "--threshold 1500 --fill-holes --keep-objects 2,200000 --connectivity 2",
    "--median 3 --threshold 2500 --label --clear-border --keep-objects 3",
    "--canny 1 --levels 900,2000",
]
INPUTS = {
    "picture": ((300, 150, 3), "YXC", None),
    "map": ((700, 130), "YX", 0),
    "volume": ((48, 40, 50), "ZYX", None),
}
CASES = [(recipe, kind) for recipe in RECIPES for kind in INPUTS] + [
    ("--linear --resize 50% --grey", "picture"),
    ("--channel 2,1", "picture"),
    ("--project mean", "volume"),
    ("--resize 30x30x70", "volume"),
    ("--affine '1 0.1 0 2; 0 0.9 0.1 -1; 0.05 0 1 0.5'", "volume"),
]


@pytest.mark.parametrize(("recipe", "kind"), CASES)
def test_host_device_bands_files_and_dask_give_the_same_bytes(recipe, kind, tmp_path):
    shape, axes, nodata = INPUTS[kind]
    rng = np.random.default_rng(2)
    image = rng.integers(1, 4000, shape, dtype=np.uint16)
    if nodata is not None:
        image[rng.random(shape) < 0.001] = image[100:130, 20:70] = nodata
    gaps = {} if nodata is None else {"nodata": nodata, "out_nodata": 9999}
    pipeline = clfilter.Pipeline.from_recipe(recipe)
    expected = pipeline.run(image, axes=axes, **gaps, device="reference")
    assert len(np.unique(expected)) > 1
    np.testing.assert_array_equal(pipeline.run(image, axes=axes, **gaps), expected)

    chunks = dask.array.from_array(image, chunks=(shape[0] // 3, *shape[1:]))
    lazy = clfilter.dask.Pipeline.from_recipe(recipe).run(chunks, axes=axes, **gaps, device="reference")
    np.testing.assert_array_equal(lazy.compute(), expected)

    tifffile.imwrite(tmp_path / "in.tif", image, metadata={"axes": axes.replace("C", "S")})
    (tmp_path / "steps.txt").write_text(str(pipeline))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in gaps.items()]
    subprocess.run(
        [
            Path(sys.executable).with_name("clfilter"),
            "in.tif",
            "out.tif",
            "--recipe",
            "steps.txt",
            "--max-memory",
            "1500K",
            *options,
        ],
        cwd=tmp_path,
        check=True,
    )
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), expected)


def test_a_step_that_needs_a_whole_frame_says_how_much_memory_it_wants(tmp_path):
    frames = np.random.default_rng(3).random((12, 150, 200)) < 0.9
    clfilter.write_image(tmp_path / "in.tif", frames.astype(np.uint8), axes="TYX")
    command = [
        Path(sys.executable).with_name("clfilter"),
        "in.tif",
        "out.tif",
        "--distance",
        "--max-memory",
        "1500K",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    np.testing.assert_array_equal(
        tifffile.imread(tmp_path / "out.tif"), clfilter.distance(frames, axes="TYX")
    )
    refused = subprocess.run(
        [*command, "--axes", "ZYX"], cwd=tmp_path, check=False, capture_output=True, text=True
    )
    assert refused.returncode != 0
    assert re.search(r"distance needs a whole volume at once, in \d+ MiB", refused.stderr)


@pytest.mark.parametrize("border", ["zero", "clamp", "symmetric", "reflect101", "wrap"])
def test_any_chunks_of_a_warp_get_the_samples_that_they_need(border):
    rng = np.random.default_rng(4)
    for interpolation in ["nearest", "linear", "cubic"] * 8:
        image = rng.random(rng.integers(8, 28, 2), np.float32)
        matrix = np.eye(2, 3) + rng.normal(0, [0.2, 0.2, 6], (2, 3))
        options = {"interpolation": interpolation, "border": border, "device": "reference"}
        lazy = clfilter.dask.affine(
            dask.array.from_array(image, tuple(rng.integers(4, 9, 2))), matrix, **options
        )
        np.testing.assert_array_equal(
            lazy.compute(scheduler="synchronous"), clfilter.affine(image, matrix, **options)
        )
