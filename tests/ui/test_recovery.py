"""After crashes, the next start offers every copy back."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from boundary_gui.files.project import load_project, save_project

RELEASED = Path(__file__).parent.parent / "files" / "version-1"


def crash(user, pieces):
    """Leave a spare copy as a window that died would, and close the work."""
    user.enter(user.space.fit.pieces.box, str(pieces))
    recovery = user.window.recovery
    recovery.keep()
    user.settle()
    shutil.copy(recovery.spare, recovery.spare.with_stem(f"dead{pieces}"))
    user.answer(user.pressing("Discard"))
    user.key("Ctrl+W")
    user.settle()


@pytest.fixture
def two_copies(user):
    for pieces in (3, 4):
        user.open_scene()
        user.save(f"work{pieces}.boundary")
        crash(user, pieces)
    user.window.offer_recovery()
    return user


def test_every_copy_is_offered_and_saves_to_its_own_project(two_copies):
    user = two_copies
    for pieces in (4, 3):
        user.press("Restore")
        assert user.fit.chosen.size == pieces
        assert user.window.windowTitle().startswith(f"work{pieces}.boundary")
        user.key("Ctrl+S")
        user.settle()
        assert load_project(user.folder / f"work{pieces}.boundary").settings.pieces == pieces
    assert user.window.offer.isHidden()
    assert not list((user.folder / "data").rglob("*.boundary"))


def test_no_notice_displaces_the_offer(two_copies):
    user = two_copies
    user.window.filing.open(user.folder / "missing.png")
    assert "Cannot read" in user.told
    user.key("Ctrl+N")
    assert "Paint any shape" in user.told
    user.choose(user.window.offer.copies, list(user.window.offer.copies.options)[1])
    user.press("Restore")
    assert user.fit.chosen.size == 3


def test_a_double_click_discards_only_one_copy(two_copies):
    (discard,) = (b for b in two_copies.window.findChildren(QPushButton) if b.text() == "Discard")
    window = two_copies.window
    place = discard.mapTo(window, discard.rect().center())
    QTest.mouseDClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
    assert [orphan.name for orphan in window.recovery.orphans()] == ["work3.boundary"]


def test_restored_work_does_not_replace_a_project_saved_since(two_copies):
    user, path = two_copies, two_copies.folder / "work4.boundary"
    save_project(path, load_project(RELEASED / "drawing.boundary"))
    user.press("Restore")
    user.settle()
    user.answer(user.pressing("Cancel"))
    user.key("Ctrl+S")
    user.settle()
    assert load_project(path).drawing is not None


def test_a_copy_kept_by_the_first_release_is_restored(user):
    (folder := user.folder / "data" / "recovery").mkdir(parents=True)
    shutil.copy(RELEASED / "drawing.boundary", folder / "0123.boundary")
    user.window.offer_recovery()
    user.press("Restore")
    assert user.fit.found
    assert len(user.session.document.pinned) == 1


def test_what_a_dead_window_half_wrote_is_cleared(user):
    folder = user.folder / "data" / "recovery"
    code = """if True:
        import os, pathlib, sys
        from boundary_gui.ui import app
        from boundary_gui.ui.state import recovery
        recovery.data_folder, os.fsync = lambda: pathlib.Path(sys.argv[1]), lambda _: os._exit(9)
        window = app.start()
        window.do.examples[7].trigger()
        window.session.example = None  # or a slider's move is no work to keep
        window.session.configure("Partition size", pieces=11)
        window.recovery.keep()
        app.QApplication.exec()
    """
    home = os.environ | {"XDG_CONFIG_HOME": str(user.folder)}
    assert subprocess.run([sys.executable, "-c", code, folder.parent], env=home, timeout=120).returncode == 9
    assert {path.suffix for path in folder.iterdir()} == {".part", ".lock"}
    user.window.offer_recovery()
    assert not list(folder.iterdir())
