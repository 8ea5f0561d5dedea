"""Runs the blocks marked sh, python, cpp or c in the README and the manual, each page in a new folder.

A picture that a page both shows and writes must come out as shown. CLFILTER_REDRAW=1 replaces the shown ones.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import clfilter
import numpy as np
import pytest

PROJECT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("CLFILTER_BUILD", PROJECT / "build"))
LIBRARIES = f"{BUILD}/lib/libclfilter.a -lOpenCL -ljpeg -lspng -ltiff -lisal -lz -llcms2 -lpugixml -lnifti2"
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]

# The reference cannot run these.
NEED_A_DEVICE = {"your-own-filter.md", "own-filter.md", "kernel-report.md"}


def blocks(page):
    """A block of C without main() is a filter, and no program."""
    found = re.findall(r"^```(sh|python|cpp|c)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language != "c" or "int main(" in code]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    if any("import torch" in code for _, code in blocks(page)):
        pytest.importorskip("torch", reason="SKIPPED here: .ci/run gives these pages a Python with PyTorch")
    shutil.copytree(PROJECT / "images", tmp_path / "images")
    shutil.copy(PROJECT / "images/card.png", tmp_path / "in.png")
    shutil.copy(PROJECT / "images/gauss7.txt", tmp_path)
    # The command is the wheel's. Other tests hold each device to the reference, which needs no builds.
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "CLFILTER_DEVICE": "reference",
    }
    if page.name in NEED_A_DEVICE:
        del environment["CLFILTER_DEVICE"]
    for language, code in blocks(page):
        (tmp_path / f"example.{language}").write_text(code)
        c99 = "-std=c99 -pedantic -Wall -Wextra -Werror"
        command = {
            "sh": "bash -e example.sh",
            "python": "python example.python",
            "cpp": f"c++ -std=c++20 -I{PROJECT}/lib/include example.cpp {LIBRARIES} && ./a.out",
            "c": f"cc {c99} -I{PROJECT}/lib/include example.c {LIBRARIES} -lstdc++ -lm && ./a.out",
        }[language]
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr
    shown = [page.parent / name for name in re.findall(r"!\[.*?\]\((.*?)\)", page.read_text())]
    drawn = [picture for picture in shown if (tmp_path / picture.name).exists()]
    assert drawn or page.parent.name != "guides"
    for picture in drawn:
        if "CLFILTER_REDRAW" in os.environ:
            shutil.copy(tmp_path / picture.name, picture)
        difference = clfilter.read_image(tmp_path / picture.name).astype(int) - clfilter.read_image(picture)
        assert np.abs(difference).mean() < 1  # JPEG libraries differ a little.


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r'(?:[^[]\]\(|src=")(?!http)([\w./-]*)(?:#([\w-]+))?[)"]', page.read_text())
    for name, heading in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not heading or heading in anchors_of(target), f"{name}#{heading}"
