"""The command, and the programs that users open its outputs with: GDAL and ImageJ."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile

IMAGEJ = Path("/usr/share/java/ij.jar")
needs_gdal = pytest.mark.skipif(not shutil.which("gdalinfo"), reason="GDAL is not installed")
needs_imagej = pytest.mark.skipif(
    not (IMAGEJ.exists() and shutil.which("javac")), reason="no ImageJ, or no JDK"
)


def command(*words, status=0):
    """Gives what clfilter has said. It runs on the reference, in the current folder."""
    device = [] if words[0] == "info" else ["--device", "reference"]
    done = subprocess.run(
        [Path(sys.executable).with_name("clfilter"), *map(str, words), *device],
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    return done.stderr + done.stdout


def refused(source, target, *steps):
    """The one line of an error, after which the output is as it was."""
    Path(target).write_bytes(b"old")
    said = command(source, target, *steps, status=1)
    assert Path(target).read_bytes() == b"old" and said.count("\n") == 1
    return said


def gdal(program, *words):
    done = subprocess.run([program, *map(str, words)], capture_output=True, text=True, check=True)
    return done.stdout


def gdal_info(path):
    return json.loads(gdal("gdalinfo", "-json", path))


def gdal_band(path, band):
    gdal("gdal_translate", "-q", "-b", band, "-ot", "Float64", "-co", "PROFILE=BASELINE", path, "band.tif")
    return tifffile.imread("band.tif")


def gdal_valid(path, band=1):
    return gdal_band(path, f"mask,{band}") != 0


def gdal_values(path):
    """The physical values of the first band."""
    band = gdal_info(path)["bands"][0]
    return gdal_band(path, 1) * band.get("scale", 1) + band.get("offset", 0)


def in_imagej(*paths):
    """For each file, what ImageJ shows: a dict of its facts, and under "values" the calibrated samples."""
    reader = Path(__file__).with_name("ShowInImageJ.java")
    java = ["java", "-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", "-cp", IMAGEJ, reader, *paths]
    shown = []
    for block in subprocess.check_output(java, text=True).split("file\t")[1:]:
        facts = dict(line.split("\t") for line in block.splitlines()[1:])
        shown.append(facts | {"values": np.array(facts["values"].split(), float)})
    return shown
