"""Work is never lost."""

import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from boundary_gui.engine.fitting import Fitter
from boundary_gui.files.project import load_project
from boundary_gui.ui import app
from boundary_gui.ui.widgets.controls import Dropdown

CRASH = """
import os, pathlib, sys
from PySide6.QtCore import QTimer
from boundary_gui.ui import app
from boundary_gui.ui.state import recovery
recovery.data_folder, recovery.DELAY = lambda: pathlib.Path(sys.argv[1]), 0
window = app.start()
window.do.examples[7].trigger()
window.session.example = None  # or a slider's move is no work to keep
window.session.configure("Partition size", pieces=11)
timer = QTimer(interval=10, timeout=lambda: window.recovery.spare.exists() and os._exit(9))
timer.start()
app.QApplication.exec()
"""


def work(user):
    user.open_scene()
    user.key("B")
    user.drag((10, 10), (30, 10))
    user.key("X")
    user.drag((80, 5))
    user.enter(user.space.fit.pieces.box, "6")
    user.key("K")


def test_work_comes_back_after_the_image_has_moved(user):
    work(user)
    before, mask = user.session.document, user.fit.mask
    path = user.save()
    assert not user.window.isWindowModified()
    (user.folder / "scene.png").rename(user.folder / "moved.png")
    for _ in range(2):
        user.key("Ctrl+W")
        user.open(path)
        after = user.session.document
        assert np.array_equal(after.sample, before.sample)
        assert np.array_equal(after.settings.exclude, before.settings.exclude)
        assert after.pinned[0].name == before.pinned[0].name
        assert np.array_equal(user.fit.mask, mask)
        user.key("Ctrl+S")
        user.settle()


@pytest.mark.parametrize("points", [None, 1500])
def test_a_reopened_simulation_can_still_be_changed(user, points):
    def reply(dialog):
        if points:
            QTest.keyClick(dialog.findChildren(Dropdown)[1], Qt.Key.Key_Down)
        user.press("OK", dialog)

    user.answer(reply)
    user.key("Ctrl+Shift+N")
    assert user.session.document.count == points
    if points:
        user.wait(lambda: user.session.scene)
        user.enter(user.space.noise.count.box, "40")

    def labels():
        user.wait(lambda: user.session.scene.shows(user.session.document))
        return user.session.scene.data.label if points else user.session.scene.data.values

    path, before = user.save(), labels()
    user.key("Ctrl+W")
    user.open(path)
    user.key("N")
    assert not np.array_equal(labels(), before)
    user.key("Ctrl+Z")
    assert np.array_equal(labels(), before)


def test_closing_asks_about_unsaved_work(user):
    work(user)
    user.answer(user.pressing("Cancel"))
    assert not user.window.close()
    user.answer(user.pressing("Save"), user.pressing("Cancel"))
    assert not user.window.close()
    user.answer(user.pressing("Save"), user.name_file(user.folder / "kept"))
    user.window.close()
    user.wait(user.window.isHidden)
    assert load_project(user.folder / "kept.boundary").settings.pieces == 6


def test_opening_another_file_asks_first(user):
    work(user)
    other = user.write(np.eye(9), "other.png")
    for reply, shape in (("Cancel", (60, 90)), ("Discard", (9, 9))):
        user.answer(user.name_file(other), user.pressing(reply))
        user.key("Ctrl+O")
        assert user.fit.shape == shape


def test_a_full_disk_keeps_the_old_project_and_the_window(user, monkeypatch):
    work(user)
    path = user.save()
    user.enter(user.space.fit.pieces.box, "7")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    user.answer(user.pressing("Save"))
    user.window.close()
    assert "No space" in user.told
    assert user.window.isVisible()
    assert user.window.isWindowModified()
    assert load_project(path).settings.pieces == 6


def test_an_export_never_overwrites_the_input(user):
    user.open_scene()
    path = user.folder / "scene.png"
    before = path.read_bytes()
    user.answer(user.name_file(path), user.pressing("Yes"))
    user.window.do.exports["mask_png"].trigger()
    assert "never overwrites" in user.told
    assert path.read_bytes() == before


def test_after_a_crash_the_next_start_offers_the_work_back(users, tmp_path):
    home = {"XDG_CONFIG_HOME": str(tmp_path)}
    crash = subprocess.run(
        [sys.executable, "-c", CRASH, tmp_path / "data"], env=os.environ | home, timeout=120
    )
    assert crash.returncode == 9
    user = users()
    user.window.offer_recovery()
    user.press("Restore")
    assert user.fit.chosen.size == 11
    assert user.window.isWindowModified()
    assert list((tmp_path / "data").rglob("*.boundary")) == [user.window.recovery.spare]
    assert not users().window.recovery.orphans()  # a running window's copy is not offered to another
    user.save()
    assert not list((tmp_path / "data").rglob("*.boundary"))


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_logged_and_shown_and_the_work_survives(user, monkeypatch):
    work(user)
    monkeypatch.setattr(sys, "excepthook", lambda *error: app.report(user.window, *error))
    with monkeypatch.context() as patch:
        patch.setattr(Fitter, "fit", lambda *_: 1 / 0)
        user.enter(user.space.fit.pieces.box, "7")
    assert "ZeroDivisionError" in user.told
    assert "ZeroDivisionError" in (user.folder / "data" / "errors.log").read_text()
    assert load_project(user.save()).settings.pieces == 7
    user.key("Ctrl+Z")
    assert user.fit.chosen.size == 6
