import csv
import shlex

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boundary_gui import cli
from boundary_gui.engine import simulation
from boundary_gui.ui.widgets.controls import Dropdown
from boundary_gui.ui.widgets.numbers import NumberBox

WIDTHS = (40, 32, 24)  # pixels


@pytest.fixture
def german():
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)


def open_stack(user):
    x = np.broadcast_to(np.arange(100) + 0.5, (60, 100))
    pages = [simulation.noisy(np.abs(x - 50) > width / 2, (0, 3), "gaussian", width) for width in WIDTHS]
    details = {"resolution": (2, 2), "metadata": {"unit": "um", "axes": "TYX"}}
    tifffile.imwrite(user.folder / "stack.tif", np.array(pages), imagej=True, **details)
    user.open(user.folder / "stack.tif")


def test_a_scale_bar_sets_the_units_and_the_table_copies(user):
    truth = user.open_scene("disc")
    grid = user.tab("Measurements").grid
    user.key("S")
    user.answer(lambda dialog: user.type(dialog.findChild(NumberBox), "25"))
    user.drag((10, 55), (60, 56))
    assert grid.model().index(0, 2).data().endswith(" µm²")
    user.click_row(grid, 0)
    QTest.keyClick(grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    (row,) = csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t")
    assert float(row["area"]) == pytest.approx(truth.sum() / 4, rel=0.04)


def test_a_decimal_comma_is_accepted_and_files_hold_a_point(german, user):
    user.open_scene("disc")
    for text in ("0,5", "0.25"):
        user.enter(user.space.fit.constant.box, text)
        assert user.fit.constant == float(text.replace(",", "."))
    assert user.space.fit.constant.box.text() == "0,25"
    user.enter(user.space.picture.sizes[0], "0,1")
    user.enter(user.space.picture.sizes[1], "0,3")
    (row,) = csv.DictReader(user.export("measurements", "m.csv").read_text("utf-8-sig").splitlines())
    assert float(row["area"]) == pytest.approx(0.03 * user.fit.mask.sum(), rel=0.02)


@pytest.mark.parametrize("text", ["abc", "nan", "inf", "1e999", "2.5"])
def test_what_is_no_whole_number_changes_nothing(user, text):
    user.open_scene()
    user.enter(user.space.fit.pieces.box, text)
    assert user.session.history.count() == 0
    assert user.space.fit.pieces.box.text() == ""


def test_pages_turn_with_the_keys_and_are_no_unsaved_work(user):
    open_stack(user)
    grid = user.tab("Measurements").grid
    for width in (*WIDTHS, WIDTHS[-1]):
        assert grid.table.rows[0]["width"] == pytest.approx(width / 2, abs=0.3)
        user.key("PgDown")
        user.settle()
    assert not user.window.isWindowModified()


def test_another_channel_can_be_chosen(user):
    disc, wave = (simulation.region(shape, (40, 60)) for shape in ("disc", "wave"))
    user.open(user.write(np.dstack([disc, wave, wave])))
    for channel, truth in (("red", disc), ("green", wave)):
        user.choose(user.space.picture.channel, channel)
        assert np.array_equal(user.fit.mask, truth)


def test_texture_finds_a_region_that_differs_only_in_grain(user):
    truth = simulation.region("disc", (120, 120))
    user.open(user.write(128 + np.random.default_rng(0).normal(0, np.where(truth, 30, 5)).clip(-120, 120)))
    user.space.picture.texture.setFocus()
    user.key("Space")
    assert (user.fit.mask != truth).mean() < 0.06


def test_ambiguous_columns_are_asked_for(user):
    a, b, c = np.random.default_rng(0).random((3, 60))
    np.savetxt(user.folder / "t.csv", np.c_[a, b, c, c > 0.5], "%.4f", ",", header="a,<b>b,c,ok", comments="")

    def reply(dialog):
        for choice in dialog.findChildren(Dropdown):
            choice.display({"x": "<b>b", "y": "c", "Label": "ok"}[choice.accessibleName()])
        user.press("OK", dialog)

    user.answer(user.name_file(user.folder / "t.csv"), reply)
    user.key("Ctrl+O")
    assert user.fit.predict(0.5, [0.2, 0.8]).tolist() == [False, True]
    assert user.session.document.data.x == pytest.approx(b, abs=1e-4)


@pytest.mark.parametrize("masked", [False, True])
def test_the_copied_command_repeats_the_fit(user, monkeypatch, masked):
    user.open_scene()
    user.enter(user.space.fit.pieces.box, "5")
    if masked:
        user.key("C")
        user.drag((10, 2), (70, 58))
    user.key("Ctrl+Shift+C")
    if masked:
        assert "saved project" in user.told
        user.answer(user.name_file(user.folder / "scene.boundary"))
        user.press("Save and copy")
    user.settle()
    monkeypatch.chdir(user.folder)
    assert cli.main(shlex.split(QApplication.clipboard().text())[1:]) == 0
    assert (user.folder / "scene-boundary.csv").read_text() == user.export("vertices", "own.csv").read_text()
