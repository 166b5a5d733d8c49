"""The batch window loses neither files nor finished frames."""

import csv
import threading

import numpy as np
import pytest
import roifile
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from boundary_gui.engine.progress import report
from boundary_gui.files import batch, pool
from boundary_gui.ui.dialogs.batch import BatchDialog

ROWS = (10, 15, 20, 25)


@pytest.fixture
def dialog(user, monkeypatch):
    """Set to fit a stack of fronts, and to export into the same folder."""
    monkeypatch.setattr(pool, "cores", lambda: 1)
    first, *others = (Image.fromarray(np.indices((40, 30))[0] >= row) for row in ROWS)
    first.save(user.folder / "stack.tif", save_all=True, append_images=others)
    user.open(user.folder / "stack.tif")
    user.press("Fit every page…")
    dialog = user.window.findChild(BatchDialog)
    user.press("ImageJ ROI set", dialog)
    user.press("Measurements as CSV", dialog)
    user.answer(user.name_file(user.folder))
    user.press("Into…", dialog)
    yield dialog
    dialog.unsaved = False


@pytest.fixture
def stalled(user, dialog, monkeypatch):
    """The dialog at work on its third frame, which lasts until it is cancelled."""
    reached, fit = threading.Event(), batch._fit

    def stall(job, kinds, frame):
        while frame.number == 3:
            reached.set()
            threading.Event().wait(0.01)
            report()
        return fit(job, kinds, frame)

    monkeypatch.setattr(batch, "_fit", stall)
    user.press("Run", dialog)
    user.wait(reached.is_set)
    return dialog


def positions(path):
    rows = csv.DictReader(path.read_text().splitlines())
    return [round(float(row["position"])) for row in rows if row["position"]]


def test_it_asks_before_replacing_files(user, dialog):
    (table := user.folder / "stack-measurements.csv").write_text("mine")
    asked = []
    user.answer(lambda box: (asked.append(box.text()), user.press("Cancel", box)))
    user.press("Run", dialog)
    user.settle()
    assert table.read_text() == "mine" and not (user.folder / "stack-boundary.zip").exists()
    assert table.name in asked[0] and "stack-boundary.zip" not in asked[0]
    user.answer(user.pressing("Replace"))
    user.press("Run", dialog)
    user.settle()
    assert positions(table) == list(ROWS)


def test_esc_keeps_and_writes_what_is_done(user, stalled):
    QTest.keyClick(stalled, Qt.Key.Key_Escape)
    user.settle()
    assert stalled.isVisible() and stalled.state.text().startswith("Stopped after 2 of 4 frames.")
    assert stalled.chart.plot.series[0].y == pytest.approx(ROWS[:2], abs=0.1)
    assert positions(user.folder / "stack-measurements.csv") == list(ROWS[:2])
    assert {roi.position for roi in roifile.roiread(user.folder / "stack-boundary.zip")} == {1, 2}
    QTest.keyClick(stalled, Qt.Key.Key_Escape)
    assert stalled.isHidden()


def test_closing_it_at_work_asks_first(user, stalled):
    user.answer(user.pressing("Cancel"))
    assert not stalled.close()
    assert stalled.isVisible() and stalled.worker.busy
    user.answer(user.pressing("Stop"))
    assert stalled.close()
    user.settle()
    assert positions(user.folder / "stack-measurements.csv") == list(ROWS[:2])


def test_quitting_at_work_asks_first_and_keeps_what_is_done(user, stalled):
    user.answer(user.pressing("Cancel"))
    assert not user.window.close()
    assert stalled.worker.busy
    user.answer(user.pressing("Stop"), user.pressing("Save"), user.name_file(user.folder / "kept.csv"))
    user.window.close()
    user.wait(user.window.isHidden)
    for name in ("kept.csv", "stack-measurements.csv"):
        assert positions(user.folder / name) == list(ROWS[:2])


def test_running_again_asks_about_the_table(user, dialog):
    user.press("Run", dialog)
    user.settle()
    table = dialog.table
    user.answer(user.pressing("Cancel"))
    user.press("Run", dialog)
    user.settle()
    assert dialog.table is table
    user.answer(user.pressing("Save"), user.name_file(user.folder / "first.csv"), user.pressing("Replace"))
    user.press("Run", dialog)
    user.settle()
    assert dialog.table is not table and positions(user.folder / "first.csv") == list(ROWS)


def test_a_deletion_stays_on_its_own_page(user, dialog):
    user.session.configure("Delete", delete=[(15, 12.5)])  # near the fronts of pages 1 and 2
    user.press("Run", dialog)
    user.settle()
    assert positions(user.folder / "stack-measurements.csv") == list(ROWS[1:])


def test_figures_follow_black_and_white(user, dialog):
    user.enter(user.space.picture.ends[1].box, str(4 * int(user.session.scene.data.values.max())))
    user.press("Figure as PNG", dialog)
    user.press("Run", dialog)
    user.settle()
    for path in (user.export("figure_png", "one.png"), user.folder / "stack-figure_1.png"):
        assert Image.open(path).getpixel((500, 1300)) == pytest.approx((64, 64, 64), abs=1)
