"""Figures and plots, in files and on a notebook's axes."""

import io
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from PIL import Image

import boundary_gui
from boundary_gui import InputError, Picture, Scale
from boundary_gui.engine import simulation
from boundary_gui.files.document import Document
from boundary_gui.files.exporters import EXPORTERS
from boundary_gui.files.exporters.figure import fill
from boundary_gui.files.plots.lines import Plot, Series, save_plot
from boundary_gui.files.plots.page import page

Y, X = np.indices((40, 56)) + 0.5
ORANGE, BLUE = (0xE6, 0x9F, 0), (0, 0x72, 0xB2)
poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")


def pixels(content):
    return np.array(Image.open(io.BytesIO(content)))


def text_of(path):
    return subprocess.check_output(["pdftotext", path, "-"]).decode()


@poppler
@pytest.mark.parametrize("unit", ["µm", "$a_b$", r"$\wrong{$", "(<b>%"])
def test_a_pdfs_text_is_text_as_the_user_typed_it(traced, tmp_path, unit):
    boundary_gui.export(tmp_path / "a.pdf", Document(Picture(X), scale=Scale(2, 1, unit)), traced(X - 14))
    assert text_of(tmp_path / "a.pdf").strip() == f"20 {unit}"
    x = np.arange(1.0, 4)
    save_plot(tmp_path / "b.pdf", Plot("Width", "frame", f"width ({unit})", (Series("gap 1", x, x),) * 2))
    assert {"Width", "frame", f"width ({unit})", "gap 1"} <= set(text_of(tmp_path / "b.pdf").splitlines())


@poppler
def test_a_pdf_holds_the_pixels_as_they_are_and_the_curve_as_a_vector(traced, tmp_path):
    boundary_gui.export(tmp_path / "a.pdf", X, traced(X - 14))
    subprocess.run(["pdfimages", "-png", "a.pdf", "image"], cwd=tmp_path, check=True)
    (image,) = tmp_path.glob("image*")
    grey = np.array(Image.open(image).convert("L"))
    assert grey == pytest.approx(255 * (X - 0.5) / 55, abs=2)  # a colour table rounds down twice
    subprocess.run(
        ["pdftoppm", "-png", "-r", "300", "-singlefile", "a.pdf", "page"], cwd=tmp_path, check=True
    )
    as_png = pixels(EXPORTERS["figure_png"].render(Document(Picture(X)), traced(X - 14)))
    places = [
        np.flatnonzero((each[500] == ORANGE).all(axis=1)).mean()
        for each in (np.array(Image.open(tmp_path / "page.png")), as_png)
    ]
    assert places[0] == pytest.approx(places[1], abs=1.5)


@pytest.mark.parametrize("span, greys", [((10, 30), (0, 134, 255)), ((30, 10), (255, 121, 0))])
def test_a_figure_shows_the_range_that_it_is_given(traced, span, greys):
    shown = pixels(EXPORTERS["figure_png"].render(Document(Picture(X), span=span), traced(0 * X)))
    columns = (24 + np.array([5.5, 20.5, 40.5]) * 1452 / 56).astype(int)
    assert shown[500, columns, 0] == pytest.approx(greys, abs=1)


def test_plot_draws_what_export_saves(traced):
    fit = traced(9 - np.hypot(X - 25, Y - 18))

    def on_like_axes(figure):
        ax = fill(figure, Document(Picture(X)), fit)
        ax.clear()
        assert boundary_gui.plot(X, fit, ax) is ax

    assert page(on_like_axes, ".png") == EXPORTERS["figure_png"].render(Document(Picture(X)), fit)
    with pytest.raises(InputError, match="other data"):
        boundary_gui.plot(X.T, fit)


def test_plot_uses_the_curves_coordinates_and_few_artists(traced):
    fit = traced(np.sin(X * 2) * np.sin(Y * 2) - 0.3)
    fit = replace(fit, curves=tuple(replace(c, band=np.array([c.xy - 1, c.xy + 1])) for c in fit.curves))
    ax = boundary_gui.plot(X, fit, Figure().subplots())
    bands, lines = ax.collections
    assert len(bands.get_paths()) == len(fit.curves) > 100
    assert_array_equal(np.vstack(lines.get_segments()), np.vstack([curve.xy for curve in fit.curves]))
    assert (ax.get_xlim(), ax.get_ylim()) == ((0, 56), (40, 0))


def test_points_are_drawn_with_y_up_in_their_labels_colours():
    points = simulation.scatter("line", (0, 1), 200)
    ax = boundary_gui.plot(
        points, boundary_gui.fit(points, geometry="horizon", pieces=2), Figure().subplots()
    )
    dots = ax.collections[0]
    blue = (np.round(255 * dots.get_facecolors()[:, :3]) == BLUE).all(axis=1)
    assert sorted(dots.get_offsets()[blue, 1]) == sorted(points.y[points.label == 0])
    assert not ax.yaxis_inverted()


def test_files_are_the_same_on_any_thread_and_in_any_style(traced):
    def render(kind):
        return EXPORTERS[kind].render(Document(Picture(X)), fit)

    fit, kinds = traced(X - 14), ["figure_png", "figure_pdf"] * 3
    usual = list(map(render, kinds))
    with (
        matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "red"}),
        ThreadPoolExecutor(3) as pool,
    ):
        assert list(pool.map(render, kinds)) == usual
        assert matplotlib.rcParams["figure.facecolor"] == "red"


def test_only_a_plot_without_axes_needs_pyplot(tmp_path):
    code = """
import sys, numpy as np, boundary_gui
image = np.indices((20, 20))[0] > 9
fit = boundary_gui.fit(image)
boundary_gui.export("a.png", image, fit)
assert "matplotlib" not in sys.modules
boundary_gui.export("a.pdf", image, fit)
assert not {"matplotlib.pyplot", "PySide6"} & sys.modules.keys()
sys.modules["matplotlib"].use("agg")
assert boundary_gui.plot(image, fit) is sys.modules["matplotlib.pyplot"].gca()
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("y", [[3.0], [0.0, 0.0], [np.nan] * 2, [np.nan] * 70 + [5] + [np.nan] * 70])
def test_a_lone_value_is_a_dot_and_none_is_an_empty_plot(tmp_path, y, log):
    y = np.array(y)
    save_plot(tmp_path / "a.png", Plot("", "x", "y", (Series("", np.arange(len(y)) + 1.0, y),), log, log))
    drawn = (np.array(Image.open(tmp_path / "a.png")) == BLUE).all(axis=2).any()
    assert drawn == (y > 0 if log else y >= 0).any()
