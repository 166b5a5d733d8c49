"""No save erases another window's without a question."""

import os

import pytest

from boundary_gui.files.project import load_project


@pytest.fixture
def late(users):
    """A window with 7 pieces unsaved, whose project another window has since saved with 6."""
    first, second = users(), users()
    first.open_scene()
    second.open(first.save())
    for user, pieces in ((second, "7"), (first, "6")):
        user.focus()
        user.enter(user.space.fit.pieces.box, pieces)
    save(first)
    return second


def save(user, *replies):
    user.answer(*replies)
    user.key("Ctrl+S")
    user.settle()


def pieces(user, name="work.boundary"):
    return load_project(user.folder / name).settings.pieces


def test_the_second_save_can_be_cancelled_or_go_elsewhere(late):
    save(late, late.pressing("Cancel"))
    assert pieces(late) == 6
    assert late.window.isWindowModified()
    save(late, late.pressing("Save as…"), late.name_file(late.folder / "mine"))
    assert (pieces(late), pieces(late, "mine.boundary")) == (6, 7)
    assert not late.window.isWindowModified()


def test_it_asks_on_quitting_too_and_can_replace(late):
    late.answer(late.pressing("Save"), late.pressing("Replace"))
    late.window.close()
    late.wait(late.window.isHidden)
    assert pieces(late) == 7


def test_a_window_is_not_asked_about_its_own_saves_or_a_new_date(user):
    user.open_scene()
    os.utime(user.save(), (0, 0))
    for count in (3, 4):
        user.session.configure("Partition size", pieces=count)
        user.key("Ctrl+S")
    user.settle()
    assert pieces(user) == 4
