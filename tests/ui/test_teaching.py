"""Real images in the window: colour, marks, other readings, margins and doubt."""

import shlex

import numpy as np
import pytest
import tifffile
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

import boundary_gui
from boundary_gui import cli
from boundary_gui.files.project import load_project

ROWS, COLUMNS = np.indices((120, 180))
# Two equal steps that cross: neither is the boundary more than the other.
AMBIGUOUS = np.random.default_rng(0).normal(90 + 50 * (ROWS > 60) + 50 * (COLUMNS > 90), 6)


def disc(x):
    return np.hypot(COLUMNS + 0.5 - x, ROWS + 0.5 - 60) < 25


def two_discs(shift=0, seed=0):
    """A dim disc on the left and a bright one on the right, so that only marks can say which is meant."""
    levels = 110 - 50 * disc(45 + shift) + 110 * disc(130 + shift)
    return np.random.default_rng(seed).normal(levels, 6).clip(0, 255).astype(np.uint8)


def overlap(fit, truth):
    return ((fit.labels > 0) & truth).sum() / ((fit.labels > 0) | truth).sum()


def mark_dim_disc(user):
    user.press("Mark")
    user.drag((35, 50), (55, 70))
    user.drag((10, 10), (170, 10), (130, 70), shift=True)


def stack(user):
    tifffile.imwrite(user.folder / "stack.tif", [two_discs(), two_discs(10, 1)], photometric="minisblack")
    return user.folder / "stack.tif"


def shown(user, text):
    return any(each.isVisible() and each.text() == text for each in user.space.findChildren(QLabel))


def test_a_colour_image_is_shown_in_colour_until_a_channel_is_picked(user):
    user.open(user.write(np.where(disc(90)[..., None], (255, 0, 0), (0, 120, 255))))
    assert user.colour_at(90, 60).getRgb()[:3] == pytest.approx((255, 0, 0), abs=1)
    assert user.colour_at(20, 60).getRgb()[:3] == pytest.approx((0, 120, 255), abs=1)
    user.choose(user.space.picture.channel, "green")
    assert user.colour_at(20, 60).hsvSaturation() < 30


def test_transparent_pixels_of_a_colour_image_are_not_drawn(user):
    colours = np.random.default_rng(0).integers(0, 40, (120, 180, 3)) + np.array([200, 0, 0])
    user.open(user.write(np.dstack([colours, 255 * disc(90)])))
    user.key("H")
    assert user.colour_at(90, 60).hsvSaturation() > 200 > 50 > user.colour_at(20, 60).hsvSaturation()


def test_marks_say_which_object_is_meant_and_each_stroke_is_one_step(user):
    user.open(user.write(two_discs()))
    unaided = user.fit.labels
    mark_dim_disc(user)
    assert overlap(user.fit, disc(45)) > 0.97
    yellow, blue = user.colour_at(45, 60), user.colour_at(90, 10)
    assert yellow.red() > yellow.blue() + 80 and blue.blue() > blue.red() + 80
    marks = user.session.settings.marks
    assert np.array_equal(user.fit.labels, boundary_gui.fit(two_discs(), marks=marks).labels)
    user.key("Ctrl+Z")
    assert np.array_equal(user.session.settings.marks, marks * (marks == 1))
    user.key("Ctrl+Z")
    assert np.array_equal(user.fit.labels, unaided)
    assert user.colour_at(45, 60).hsvSaturation() == 0


def test_marks_teach_the_same_inside_a_border_and_a_crop(user):
    framed = np.pad(two_discs(), ((0, 12), (0, 12)))
    user.open(user.write(framed))
    user.key("C")
    user.drag((5, 3), (192, 132))
    mark_dim_disc(user)
    given = {name: getattr(user.session.settings, name) for name in ("marks", "exclude")}
    assert np.array_equal(user.fit.curves[0].xy, boundary_gui.fit(framed, **given).curves[0].xy)


def test_the_pens_and_the_eraser(user):
    user.open(user.write(two_discs()))
    user.key("R")
    user.drag((35, 60), (55, 60))
    user.press("Rest")
    user.drag((10, 10), (170, 10))
    assert user.session.settings.marks[[60, 10], 45].tolist() == [1, 2]
    user.press("Erase")
    user.enter(user.canvas.tool.width.box, "20")
    user.drag((10, 10), (170, 10))
    assert user.session.settings.marks.max() == 1
    user.drag((35, 60), (55, 60))
    assert user.session.settings.marks is None
    assert user.fit.learned.lesson is None


def test_a_stroke_that_teaches_nothing_yet_is_kept_and_saved(user):
    user.open(user.write(np.full(ROWS.shape, 90)))
    user.key("R")
    user.drag((35, 60), (55, 60))
    assert "Mark a little of the other side" in user.told
    assert load_project(user.save()).settings.marks[60, 45] == 1


def test_what_marks_decide_gives_way_and_leaves_the_screen(user):
    user.open(user.write(two_discs()))
    user.press("Always texture")
    user.choose(user.space.fit.family, "histogram")
    mark_dim_disc(user)
    assert overlap(user.fit, disc(45)) > 0.97
    controls = user.space.picture.texture, user.space.options.side, user.space.options.levels[0]
    assert not any(each.isVisible() for each in controls)
    for family in list(user.space.fit.family.options)[:3]:
        user.choose(user.space.fit.family, family)
        assert not user.told
    user.press("Clear marks")
    assert all(each.isVisible() for each in controls)


def test_the_candidates_tab_lists_the_classifiers(user):
    user.open(user.write(two_discs()))
    grid = user.tab("Candidates").classifiers
    assert not grid.isVisible()
    mark_dim_disc(user)
    assert grid.isVisible()
    listed = {row["Classifier"]: row["Held-out error"] for row in grid.table.rows}
    assert listed == pytest.approx({c.name: c.error for c in user.fit.learned.lesson.classifiers}, abs=1e-4)


def test_marks_stay_on_their_page_and_teach_the_others(user):
    user.open(stack(user))
    mark_dim_disc(user)
    first = user.fit.learned.lesson
    user.key("PgDown")
    assert overlap(user.fit, disc(55)) > 0.95
    assert user.session.settings.marks is None and user.fit.learned.lesson is first
    assert shown(user, "Taught by marks on page 1")
    user.press("Forget what was taught")
    assert user.fit.learned.lesson is None and not user.session.document.marks


def test_marks_on_two_pages_teach_together_and_are_saved(user):
    user.open(stack(user))
    user.key("R")
    user.drag((35, 50), (55, 70))
    assert user.fit.learned.lesson.presumed
    user.key("PgDown")
    user.settle()
    user.drag((10, 10), (170, 10), (140, 70), shift=True)
    assert not user.fit.learned.lesson.presumed
    labels, path = user.fit.labels, user.save()
    assert overlap(user.fit, disc(55)) > 0.95
    user.key("Ctrl+W")
    (user.folder / "stack.tif").rename(user.folder / "away.tif")
    user.open(path)
    assert np.array_equal(user.fit.labels, labels)
    assert np.array_equal(boundary_gui.fit(load_project(path)).labels, labels)
    (user.folder / "away.tif").rename(user.folder / "stack.tif")
    user.press("Clear marks")
    assert user.fit.learned.lesson.presumed


def test_a_lesson_follows_a_change_of_channel(user):
    user.open(user.write(np.dstack([two_discs(seed=seed) for seed in range(3)])))
    mark_dim_disc(user)
    path = user.save()
    user.key("Ctrl+W")
    user.open(path)
    assert user.fit.learned.lesson.channels == 3
    user.choose(user.space.picture.channel, "red")
    assert user.fit.learned.lesson.channels == 1


def test_a_folder_is_taught_by_the_open_image_and_keeps_its_lesson(user):
    user.open(user.write(two_discs()))
    mark_dim_disc(user)
    (user.folder / "frames").mkdir()
    for seed in (1, 2):
        user.write(two_discs(10, seed), f"frames/{seed}.png")
    lesson = user.fit.learned.lesson
    user.save()
    user.answer(user.name_file(user.folder / "frames"))
    user.key("Ctrl+B")
    user.settle()
    areas = [row["area"] for row in user.space.series.grid.table.rows]
    assert areas == pytest.approx([disc(55).sum()] * 2, rel=0.03)
    user.key("R")
    user.drag((100, 110), (120, 110), shift=True)
    assert user.fit.learned.lesson is lesson and shown(user, "Taught by marks made elsewhere")


def test_the_copied_command_repeats_a_marked_fit(user, monkeypatch):
    monkeypatch.chdir(user.folder)
    user.open(user.write(two_discs()))
    mark_dim_disc(user)
    user.key("Ctrl+Shift+C")
    assert "marks" in user.told
    user.answer(user.name_file(user.folder / "work.boundary"))
    user.press("Save and copy")
    user.settle()
    assert cli.main(shlex.split(QGuiApplication.clipboard().text())[1:]) == 0
    again = np.loadtxt("work-boundary.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    assert again == pytest.approx(np.concatenate([curve.xy for curve in user.fit.curves]))


def test_a_thumbnail_takes_its_reading_and_leads_back(user):
    user.open(user.write(AMBIGUOUS))
    first, panel = user.fit, user.space.readings
    assert sum(each.isVisible() for each in panel.thumbnails) == len(first.alternatives) > 0
    user.press("Reading 1")
    assert np.array_equal(user.fit.mask, first.alternatives[0].mask)
    assert not np.array_equal(user.fit.mask, first.mask)
    for way_back in ("Reading 1", "Clear reading"):
        user.press(way_back)
        assert np.array_equal(user.fit.mask, first.mask)
        user.key("Ctrl+Z")
        assert np.array_equal(user.fit.mask, first.alternatives[0].mask)
    user.slide(user.space.fit.pieces, 0.4)
    assert panel.isVisible() and panel.isEnabled()


def test_another_geometry_or_channel_is_read_afresh(user):
    user.open(user.write(np.dstack([AMBIGUOUS, AMBIGUOUS, AMBIGUOUS + 9])))
    for change in (lambda: user.choose(user.space.picture.channel, "red"), lambda: user.find("outline")):
        user.press("Reading 1")
        assert user.fit.settings.reading != "auto"
        change()
        assert user.fit.settings.reading == "auto"
    assert (user.session.document.reading.channel, user.fit.settings.geometry) == ("red", "outline")


def test_a_plain_image_shows_no_readings_margins_or_doubt(user):
    user.open_scene()
    parts = user.space.readings, user.space.options.ignored, user.space.fit.doubt
    assert not any(each.isVisible() for each in parts)
    assert user.window.layers.outline.band


def test_a_border_is_shown_as_ignored_and_one_click_keeps_it(user):
    user.open(user.write(np.pad(np.random.default_rng(0).normal(110 + 60 * disc(90), 9), 12)))
    assert shown(user, "Ignored: border")
    assert user.colour_at(5, 60).red() > user.colour_at(5, 60).green() + 20
    user.press("Keep")
    assert not user.fit.ignored and not shown(user, "Ignored: border")
    assert user.colour_at(5, 60).hsvSaturation() == 0
    user.press("Clear keep margins")
    assert user.fit.ignored


def test_a_doubt_is_told_and_has_no_band(user):
    user.open(user.write(AMBIGUOUS))
    assert user.fit.doubt and shown(user, user.fit.doubt)
    assert not user.window.layers.outline.band


def test_a_third_pen_teaches_a_third_phase(user):
    user.open(user.write(two_discs()))
    mark_dim_disc(user)
    pens = user.canvas.tool.pens
    assert [pen.text() for pen in pens.buttons() if pen.isVisible()] == ["Object", "Rest", "3", "Erase"]
    user.key("Ctrl+Z")
    user.drag((10, 10), (170, 10), shift=True)
    user.press("3")
    user.drag((120, 50), (140, 70))
    assert np.mean(user.fit.phases == 2 - disc(45) + disc(130)) > 0.99
    assert pens.button(4).isVisible() and not pens.button(5).isVisible()
    assert sorted(row["phase"] for row in user.tab("Measurements").grid.table.rows) == [1, 2, 3]
    assert np.array_equal(tifffile.imread(user.export("phases", "phases.tif")), user.fit.phases)
