"""An export is of the document as it was when asked for, and replaces no file unasked."""

import csv
import fnmatch
import re
import threading

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from boundary_gui.engine.base import InputError
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.progress import report

EDGES = (10, 30)  # the row of each page's edge


def page(edge):
    return (np.indices((40, 50))[0] >= edge).astype(np.uint8) * 255


@pytest.fixture
def gate(user, monkeypatch):
    """Opens a stack whose fits all wait until the gate is set."""
    gate, fit = threading.Event(), Fitter.fit

    def slow(fitter, settings):
        while not gate.wait(0.005):
            report()
        return fit(fitter, settings)

    monkeypatch.setattr(Fitter, "fit", slow)
    tifffile.imwrite(user.folder / "stack.tif", np.array([page(edge) for edge in EDGES]))
    user.window.filing.open(user.folder / "stack.tif")
    user.wait(lambda: user.session.scene)
    yield gate
    gate.set()


def ask_for_vertices(user):
    user.answer(user.name_file(user.folder / "out.csv"))
    user.key("Ctrl+E")
    assert not (user.folder / "out.csv").exists()


def exported_rows(user):
    return set(np.loadtxt(user.folder / "out.csv", delimiter=",", skiprows=1, usecols=2).round())


def open_another(user):
    user.answer(user.name_file(user.write(page(20))))
    user.key("Ctrl+O")
    user.wait(lambda: user.window.filing.name == "scene.png")


@pytest.mark.parametrize(
    "move_on",
    [
        lambda user: user.key("PgDown"),
        lambda user: user.session.configure("Delete curve", delete=((25, EDGES[0]),)),
        lambda user: user.key("Ctrl+W"),
        open_another,
    ],
    ids=["turn the page", "edit", "close", "open another"],
)
def test_an_export_is_of_the_moment_that_it_was_asked_for(user, gate, move_on):
    ask_for_vertices(user)
    move_on(user)
    gate.set()
    user.settle()
    assert exported_rows(user) == {EDGES[0]}


def test_so_are_copied_measurements_and_a_pin(user, gate):
    user.key("Ctrl+Shift+M")
    user.key("K")
    user.key("PgDown")
    gate.set()
    user.settle()
    row = next(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
    assert float(row["position"]) == pytest.approx(EDGES[0], abs=0.1)
    (pin,) = user.session.document.pinned
    assert pin.curves[0][:, 1] == pytest.approx(EDGES[0], abs=0.1)


def test_quitting_waits_for_an_export(user, gate):
    ask_for_vertices(user)
    assert not user.window.close()
    gate.set()
    user.wait(user.window.isHidden)
    assert exported_rows(user) == {EDGES[0]}


def test_an_export_that_fails_is_told_and_stops_the_quit(user, gate, monkeypatch):
    def refuse(*_):
        raise InputError("The disk is full.")

    monkeypatch.setattr("boundary_gui.files.exporters.vertices.render", refuse)
    ask_for_vertices(user)
    user.window.close()
    gate.set()
    assert user.told == "out.csv was not written. The disk is full."
    assert user.window.isVisible()


def test_an_export_can_be_cancelled(user, gate):
    ask_for_vertices(user)
    user.wait(user.window.status.work.isVisible)
    user.press("Cancel")
    gate.set()
    assert user.told == "The export was cancelled."
    assert not (user.folder / "out.csv").exists()


def test_a_dialog_that_will_not_close_stops_the_quit(user):
    class Busy(QDialog):
        def closeEvent(self, event):
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as a question's loop does
            event.setAccepted(self.property("may close"))

    dialog = Busy(user.window)
    dialog.setProperty("may close", False)
    dialog.show()
    assert not user.window.close()
    dialog.setProperty("may close", True)
    QDialog(dialog).deleteLater()  # the last question
    assert user.window.close()
    assert dialog.isHidden()


def as_gtk(path):
    """Answer as GTK's dialog does, which confirms only the name as it was typed."""

    def reply(dialog):
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return reply


@pytest.mark.parametrize(("keys", "suffix"), [("Ctrl+E", ".csv"), ("Ctrl+S", ".boundary")])
@pytest.mark.parametrize("typed", ["results", "run 0.5"])
def test_a_name_typed_without_its_suffix_asks_before_replacing(user, keys, suffix, typed):
    user.open_scene()
    (old := user.folder / (typed + suffix)).write_text("precious")
    user.answer(as_gtk(user.folder / typed), user.pressing("No"), user.pressing("Cancel"))
    user.key(keys)
    user.settle()
    assert old.read_bytes() == b"precious"
    user.answer(as_gtk(user.folder / typed), user.pressing("Yes"))
    user.key(keys)
    user.settle()
    assert old.read_bytes() != b"precious"


def test_open_lists_names_in_capitals(user):
    filters = []
    user.answer(lambda dialog: filters.extend(dialog.nameFilters()))
    user.key("Ctrl+O")
    patterns = re.search(r"\((.*)\)", filters[0])[1].split()
    for name in ("IMG_0001.JPG", "a.jpg", "Scan.Tif", "WORK.BOUNDARY"):
        assert any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def test_a_unit_is_never_taken_for_markup(user):
    Image.fromarray(page(20)).save(user.folder / "a.png")
    user.open(user.folder / "a.png")
    user.enter(user.space.picture.unit.lineEdit(), "<b>m</b>")
    for axis in user.tab("Profile").chart.axes.values():
        assert "(<b>m</b>)" in axis.label.toPlainText()
