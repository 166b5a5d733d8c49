"""Totals, thickness, histograms and styled figures, by command."""

import csv
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

import boundary_gui
from boundary_gui import cli
from boundary_gui.files.command import as_command
from boundary_gui.files.project import open_document, save_project
from boundary_gui.files.style import Style

Y, X = np.mgrid[:60, :80] + 0.5


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = np.array([(Y > 20) & (bottom > Y) for bottom in (50, 35)], np.uint8) * 200
    tifffile.imwrite("stack.tif", pages, imagej=True, metadata={"axes": "TYX"})
    Image.fromarray(np.dstack([pages[0], pages[0] // 2, pages[0] // 4])).save("layer.png")


def fit(words):
    return cli.main(["fit", *shlex.split(words), "--workers", "1"])


def column(path, name):
    return [float(row[name]) for row in csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())]


def test_a_stack_has_one_table_of_totals_which_can_be_written_again():
    for _ in range(2):
        assert fit("stack.tif --totals t.csv --side bright --pixel-size 2 --unit µm") == 0
    assert column("t.csv", "frame") == [1, 2]
    assert column("t.csv", "fraction") == pytest.approx([0.5, 0.25], abs=1e-3)


def test_thickness_and_vertices_are_in_real_units_and_every_file_can_be_written_again():
    outputs = (
        "--thickness t.csv --thickness t.png --real-vertices v.csv --measurements m.csv --histogram h.pdf"
    )
    for _ in range(2):
        assert fit(f"layer.png --pixel-size 2 3 --unit µm {outputs}") == 0
    assert column("t.csv", "at") == (2 * X[0]).tolist()
    assert column("t.csv", "thickness_1_2") == pytest.approx([90] * 80, abs=0.1)
    assert column("v.csv", "y") == pytest.approx(3 * np.array(column("v.csv", "pixel_y")))
    assert "intensity_sum_green" in Path("m.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--thickness t.csv --between 1 5", "two different fronts"),
        ("--histogram h.png --histogram-of side", "no column 'side'"),
        ("--figure f.png --line-colour nothing", "line colour"),
        ("--figure f.png --line-width 0", "line width"),
        ("--figure f.png --figure-crop 90 0 99 9", "none of the image"),
    ],
)
def test_options_that_cannot_be_met_name_the_cause(words, cause, capsys):
    assert fit(f"layer.png {words}") == cli.REFUSED
    assert cause in capsys.readouterr().err


def test_a_style_gives_one_figure_from_python_a_project_and_the_copied_command():
    style = Style("#00ff00", 2, numbers=True, band=False, figure_crop=(10, 5, 40, 55))
    document, data = replace(open_document("layer.png"), style=style), boundary_gui.load("layer.png")
    boundary_gui.export("python.png", data, boundary_gui.fit(data), "figure", **vars(style))
    save_project("work.boundary", document)
    assert fit("work.boundary --figure project.png") == cli.main(shlex.split(as_command(document))[1:]) == 0
    assert len({Path(f"{name}.png").read_bytes() for name in ("python", "project", "layer-figure")}) == 1
    page = np.asarray(Image.open("python.png"))
    assert page.shape[0] > page.shape[1] and (page == (0, 255, 0)).all(axis=2).any()


def test_a_figure_leaves_out_what_was_cropped():
    from matplotlib.figure import Figure

    data = boundary_gui.load("layer.png")
    ax = boundary_gui.plot(data, boundary_gui.fit(data, exclude=(X < 30) | (Y > 55)), Figure().subplots())
    assert (ax.get_xlim(), ax.get_ylim()) == ((30, 80), (55, 0))
