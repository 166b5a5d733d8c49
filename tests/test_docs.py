"""Runs the manual's examples: every `python` block, and every `fit` or `study` command in an `sh` block.

Each page runs in order, in a folder that holds the files that examples name.
"""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from boundary_gui import cli
from boundary_gui.engine import simulation
from boundary_gui.engine.settings import Settings
from boundary_gui.files.project import open_document, save_project

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SIZE = (192, 256)
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def examples(page):
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            yield block
        elif language in ("sh", "bash"):
            lines = (
                re.search(r"boundary-gui ((fit|study) .*)", line)
                for line in block.replace("\\\n", "").split("\n")
            )
            yield from (shlex.split(line[1], comments=True) for line in lines if line)


def make_files(text):
    horizon = Image.fromarray(simulation.noisy(simulation.region("wave", SIZE), (0.3, 0.7)) > 0)
    for name in {"horizon.png", *re.findall(r"(?<![\w/{}.-])[\w-]+\.(?:png|tif|jpg)\b", text)}:
        horizon.save(name)
    notes = {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um", "axes": "TYX"}}
    tifffile.imwrite(
        "scan.tif", simulation.noisy(simulation.region("disc", SIZE), (2, 5), "photons")[None], **notes
    )
    gaps = [np.tile(np.abs(np.arange(SIZE[1]) - 128) > half, (SIZE[0], 1)) for half in (50, 40, 30)]
    stack = np.array([simulation.noisy(gap, (2, 5), "photons", seed) for seed, gap in enumerate(gaps)])
    tifffile.imwrite("stack.tif", stack, **notes)
    Path("frames").mkdir()
    for number, page in enumerate(stack):
        Image.fromarray(page).save(f"frames/f{number}.png")
    Image.fromarray(np.indices(SIZE)[0] < 9).save("mask.png")
    points = simulation.scatter("wave", (0.1, 0.9), 300)
    np.savetxt(
        "points.csv", np.c_[points.x, points.y, points.label], "%g", ",", header="x,y,label", comments=""
    )
    save_project("work.boundary", replace(open_document("scan.tif"), settings=Settings(side="bright")))
    for name in re.findall(
        r"--(?:out|figure|plot|labels|histogram|thickness) ([\w.-]+)", text
    ):  # those are for the examples to make
        Path(name).unlink(missing_ok=True)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    make_files(page.read_text("utf-8"))
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
            continue
        if example[0] == "study":  # a later option overrides an earlier one
            values = (
                ["0.5", "0.9"]
                if "margin" in example
                else ["200", "400"]
                if "--points" in example
                else ["24", "48"]
            )
            example += ["--repeats", "1", "--side", "32", "--values", *values]
        else:
            example += ["--workers", "1"]
        assert cli.main(example) == 0, (example, capsys.readouterr().err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
