"""Marks, lessons, readings and margins on the command line, in projects and in exports."""

import csv
import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import boundary_gui
from boundary_gui.cli import main
from boundary_gui.engine.settings import Settings
from boundary_gui.files.command import as_command
from boundary_gui.files.exporters.figure import draw
from boundary_gui.files.project import open_document, save_project

ROWS, COLUMNS = np.indices((120, 180))
NOISE = np.random.default_rng(0).normal(0, 6, ROWS.shape)
MARKS = np.zeros(ROWS.shape, np.uint8)
MARKS[58:62, 32:58], MARKS[8:12, 10:170], MARKS[10:70, 128:132] = 1, 2, 2


def disc(x):
    return np.hypot(COLUMNS + 0.5 - x, ROWS + 0.5 - 60) < 25


def write(name, values):
    Image.fromarray(values.astype(np.uint8)).save(name)


def result(*words):
    assert main(["fit", *words, "--out", "result.json"]) == 0
    return json.loads(Path("result.json").read_text())


def mask(stored):
    return np.repeat(np.arange(len(stored["runs"])) % 2 == 1, stored["runs"]).reshape(stored["shape"])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, shift in (("a.png", 0), ("b.png", 10)):
        write(name, 110 - 50 * disc(45 + shift) + 110 * disc(130 + shift) + np.roll(NOISE, shift))
    write("marks.png", MARKS)
    save_project("work.boundary", replace(open_document("a.png"), settings=Settings(marks=MARKS)))


def assert_is_disc(found, x):
    (curve,) = found["curves"]
    assert np.hypot(*(np.array(curve["xy"]) - (x, 60)).T) == pytest.approx(25, abs=1)


def test_marks_are_read_from_an_image_and_exported():
    found = result("a.png", "--marks", "marks.png")
    assert_is_disc(found, 45)
    assert np.array_equal(sum(int(k) * mask(each) for k, each in found["settings"]["marks"].items()), MARKS)


@pytest.mark.parametrize("values", [255 * (MARKS == 1), np.dstack([MARKS, 0 * MARKS, 0 * MARKS])])
def test_a_picture_that_is_not_of_phases_is_refused(values, capsys):
    write("marks.png", values)
    assert main(["fit", "a.png", "--marks", "marks.png"]) == 2
    assert "1 on the object, 2 on the rest" in capsys.readouterr().err


def test_marks_are_an_input_that_is_never_replaced():
    assert main(["fit", "a.png", "--marks", "marks.png", "--out", "marks.png", "--overwrite"]) == 2
    assert np.array_equal(Image.open("marks.png"), MARKS)


@pytest.mark.parametrize("option", ["--like", "--settings"])
def test_a_project_lends_its_lesson_but_not_its_marks(option):
    found = result("b.png", option, "work.boundary")
    assert_is_disc(found, 55)
    assert found["settings"]["marks"] is None


def test_new_marks_on_a_project_replace_its_lesson():
    document = boundary_gui.load_project("work.boundary")
    settings = replace(document.settings, like=boundary_gui.fit(document).learned)
    save_project("work.boundary", replace(document, settings=settings))
    write("marks.png", np.where(disc(130), 1, 2) * (MARKS > 0))
    assert_is_disc(result("work.boundary", "--marks", "marks.png"), 130)


def test_a_doubt_and_the_other_readings_are_told_and_one_can_be_taken(capsys):
    write("cross.png", 90 + 50 * (ROWS > 60) + 50 * (COLUMNS > 90) + NOISE)
    fit, found = boundary_gui.fit(boundary_gui.load("cross.png")), result("cross.png")
    other, note = fit.alternatives[0], capsys.readouterr().out
    assert fit.doubt and found["doubt"] == fit.doubt and fit.doubt in note
    assert other.settings.reading in found["other_readings"] and other.settings.reading in note
    bands = draw(Figure().add_subplot(), open_document("cross.png"), fit).collections[0]
    assert not bands.get_paths()
    _, *words = shlex.split(as_command(replace(open_document("cross.png"), settings=other.settings)))
    assert result(*words[1:])["curves"][0]["xy"] == other.curves[0].xy.tolist()


@pytest.mark.parametrize("repeats", [1, 12])  # the larger image is averaged down
def test_a_figure_is_in_colour(repeats):
    write("colour.png", np.where(disc(90)[..., None], (255, 0, 0), (0, 120, 255)).repeat(repeats, axis=1))
    assert (
        main(["fit", "colour.png", "--family", "histogram", "--pieces", "1", "--figure", "figure.png"]) == 0
    )
    assert {(255, 0, 0), (0, 120, 255)} <= {rgb for _, rgb in Image.open("figure.png").getcolors(1 << 24)}


def test_a_margin_is_told_unless_it_is_kept(capsys):
    write("framed.png", np.pad(110 + 60 * disc(90) + NOISE, 12))
    assert main(["fit", "framed.png"]) == 0
    assert "Ignored: border." in next(csv.DictReader(capsys.readouterr().out.splitlines()))["note"]
    (margin,) = result("framed.png")["ignored"]
    assert margin["kind"] == "border"
    assert np.array_equal(mask(margin["pixels"]), np.pad(ROWS < 0, 12, constant_values=True))
    assert result("framed.png", "--keep-margins")["ignored"] == []
