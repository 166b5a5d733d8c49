"""Each page of a stack has its own edits, and a project knows its stack."""

import numpy as np
import pytest
import tifffile

SPECK = (45, 10)  # a place on the small square's edge


def write_stack(folder, left=5):
    pages = np.zeros((2, 40, 60), np.uint8)
    pages[:, 10:30, left : left + 20] = pages[:, 10:20, 40:50] = 255
    tifffile.imwrite(folder / "stack.tif", pages)
    return folder / "stack.tif"


def curves_after(user, keys):
    user.key(keys)
    return len(user.fit.curves)


@pytest.fixture
def edited(user):
    """A stack of two squares, with the small one deleted on page 1."""
    user.open(write_stack(user.folder))
    user.key("D")
    user.drag(SPECK)
    assert len(user.fit.curves) == 1
    return user


def test_a_deletion_stays_on_its_page_through_undo_and_saving(edited):
    user = edited
    keys = ("PgDown", "PgUp", "PgDown", "Ctrl+Z", "PgDown", "Ctrl+Y", "PgDown")
    seen = [(curves_after(user, each), user.session.document.frame) for each in keys]
    assert seen == [(2, 2), (1, 1), (2, 2), (2, 1), (2, 2), (1, 1), (2, 2)]
    assert user.session.history.count() == 1
    path = user.save()
    user.key("Ctrl+W")
    user.open(path)
    assert [curves_after(user, each) for each in ("PgUp", "PgDown")] == [1, 2]


def test_a_pin_brings_its_edits_to_no_other_page(edited):
    user = edited
    user.key("K")
    user.press("Clear delete")
    user.key("PgDown")
    user.settle()
    user.press(f"Go back to {user.session.document.pinned[0].name}")
    assert len(user.fit.curves) == 2
    assert curves_after(user, "PgUp") == 1


def test_painting_on_a_page_that_was_turned_to_can_be_undone(user):
    user.open(write_stack(user.folder))
    for keys in ("PgDown", "K", "PgUp", "B"):
        curves_after(user, keys)
    user.drag((33, 35))
    assert len(user.fit.curves) == 3
    assert curves_after(user, "Ctrl+Z") == 2


def test_painting_can_be_redone_from_another_page(user):
    user.open(write_stack(user.folder))
    user.key("B")
    user.drag((33, 35))
    assert [curves_after(user, keys) for keys in ("Ctrl+Z", "PgDown", "Ctrl+Y", "Ctrl+Z")] == [2, 2, 3, 2]


def test_a_rewritten_stack_is_told_and_can_be_taken_up(edited):
    user = edited
    path = user.save()
    user.key("Ctrl+W")
    write_stack(user.folder, left=8)
    user.open(path)
    assert "stack.tif has changed" in user.told
    user.press("Dismiss")
    user.key("PgDown")
    assert "stack.tif has changed" in user.told
    assert user.session.document.reading.page == 1
    assert user.fit.mask[20, 5]
    user.press("Use it as it is now")
    assert not user.fit.mask[20, 5]
    assert len(user.fit.curves) == 1
    assert user.window.isWindowModified()
    assert curves_after(user, "PgDown") == 2
