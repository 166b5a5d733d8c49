"""A stack or a folder in the main window: its strip, its plot and its table."""

import csv
import shlex
import threading

import numpy as np
import pytest
import roifile
import tifffile
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from boundary_gui import cli
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.progress import report
from boundary_gui.files.batch import course

Y, X = np.indices((60, 90)) + 0.5
HALVES = (24, 21, 18, 15, 12, 9)
ISLAND = (45, 24)  # a place on the edge of frame 3's


def frames():
    gaps = np.array([np.abs(X - 45) < half for half in HALVES])
    gaps[2] &= np.hypot(X - 45, Y - 34) > 10
    return np.random.default_rng(0).normal(160 - 90 * gaps, 6).astype(np.uint8)


def open_stack(user, pages=None):
    notes = {"axes": "TYX", "finterval": 3600}
    tifffile.imwrite(
        user.folder / "stack.tif", frames() if pages is None else pages, imagej=True, metadata=notes
    )
    user.open(user.folder / "stack.tif")


def open_folder(user):
    (folder := user.folder / "frames").mkdir()
    for number, image in enumerate(frames(), 8):
        Image.fromarray(image).save(folder / f"t{number}.png")
    user.answer(user.name_file(folder))
    user.key("Ctrl+B")
    user.settle()


def rows(user):
    user.settle()
    return user.space.series.grid.table.rows


def widths(user):
    return [row.get("width") for row in rows(user)]


def click_frame(user, frame):
    strip = user.space.pages.strip
    QTest.mouseClick(
        strip.viewport(),
        Qt.MouseButton.LeftButton,
        pos=strip.visualRect(strip.model().index(frame - 1)).center(),
    )
    user.settle()


def trigger(user, action, *replies):
    user.answer(*replies)
    action.trigger()
    user.settle()


@pytest.fixture
def fits(monkeypatch):
    """The fitters that have been set to work: one for each time that a frame is read to be fitted."""
    made, fit = set(), Fitter._fit
    monkeypatch.setattr(Fitter, "_fit", lambda *given: made.add(given[0]) or fit(*given))
    monkeypatch.setattr("boundary_gui.ui.state.live_fit.LiveFit.explain", lambda _: None)
    return made


@pytest.mark.parametrize("opening", [open_stack, open_folder])
def test_correcting_one_frame_changes_its_row_and_no_other_also_after_reopening(user, opening, fits):
    opening(user)
    before = rows(user)
    assert len(fits) == len(HALVES)
    assert [row["frame"] for row in before if "flag" in row] == [3] and user.space.pages.strip.flag(3)
    click_frame(user, 3)
    assert len(fits) == len(HALVES) and not user.window.do.undo.isEnabled()
    user.key("D")
    user.drag(ISLAND)
    after = rows(user)
    assert [old["frame"] for old, new in zip(before, after, strict=True) if old != new] == [3]
    assert widths(user) == pytest.approx(np.multiply(HALVES, 2), abs=0.2)
    assert user.space.series.chart.plot.series[0].y.tolist() == widths(user)
    assert len(fits) == len(HALVES) + 1

    click_frame(user, 5)
    path = user.save()
    user.key("Ctrl+W")
    fits.clear()
    user.open(path)
    assert rows(user) == after and len(fits) == 1  # that of the frame in view
    click_frame(user, 3)
    assert len(user.fit.curves) == 2


@pytest.mark.parametrize("opening", [open_stack, open_folder])
@pytest.mark.parametrize("edited", [False, True])
def test_the_saved_table_and_the_copied_command_give_the_table_on_screen(user, opening, edited, monkeypatch):
    monkeypatch.chdir(user.folder)
    opening(user)
    user.enter(user.space.series.interval, "20")
    user.choose(user.space.series.quantity, "separation")
    if edited:
        click_frame(user, 3)
        user.key("D")
        user.drag(ISLAND)
        user.save()
    trigger(user, user.window.do.series["series"], user.name_file(user.folder / "screen.csv"))
    trigger(user, user.window.do.series["plot"], user.name_file(user.folder / "screen.png"))
    assert (user.folder / "screen.csv").read_bytes() == user.space.series.grid.table.csv()
    assert [row["minutes"] for row in rows(user)] == [0, 20, 40, 60, 80, 100]
    user.key("Ctrl+Shift+C")
    user.settle()
    assert cli.main([*shlex.split(QGuiApplication.clipboard().text())[1:], "--workers", "1"]) == 0
    for pattern, name in (("*-series.csv", "screen.csv"), ("*-plot.png", "screen.png")):
        (again,) = user.folder.glob(pattern)
        assert again.read_bytes() == (user.folder / name).read_bytes()


def test_the_plot_and_the_table_lead_to_their_frames(user):
    open_stack(user)
    view = user.space.series
    at = view.chart.graph.mapFromScene(view.chart.box.mapViewToScene(QPointF(3.9, 30)))
    QTest.mouseClick(view.chart.graph.viewport(), Qt.MouseButton.LeftButton, pos=at)
    user.settle()
    assert user.session.scene.data.page == 5 and view.grid.marked_rows == [4]
    user.click_row(view.grid, 1)
    assert user.session.scene.data.page == 2


def test_a_new_scale_or_an_undone_change_costs_no_fit(user, fits):
    open_stack(user)
    before = widths(user)
    user.choose(user.space.fit.family, "smooth")
    assert widths(user) != before
    fits.clear()
    user.window.do.undo.trigger()
    assert widths(user) == before
    user.enter(user.space.picture.sizes[0], "2")
    assert widths(user) == pytest.approx(np.multiply(before, 2)) and not fits


def test_the_frame_in_view_is_measured_on_the_side_of_its_series(user):
    discs = np.array([np.hypot(X - 45, Y - 30) < radius for radius in (15, 48)])
    open_stack(user, np.random.default_rng(0).normal(60 + 90 * discs, 6).astype(np.uint8))
    click_frame(user, 2)
    assert (user.fit.labels > 0).mean() == pytest.approx(discs[1].mean(), abs=0.01)


def test_traces_drawn_on_different_frames_each_follow_their_edge(user):
    edges = np.arange(10, 27, 4)
    levels = np.array([40 * (row < Y) + 90 * (row + 22 < Y) for row in edges])
    open_stack(user, np.random.default_rng(0).normal(50 + levels, 4).astype(np.uint8))
    user.key("T")
    user.drag((1, 11), (45, 9), (89, 11))
    assert [row["position"] for row in rows(user)] == pytest.approx(edges, abs=0.2)
    click_frame(user, 5)
    user.drag((1, 49), (45, 47), (89, 49))
    assert widths(user) == pytest.approx([22] * 5, abs=0.3)


def test_a_damaged_file_is_flagged_told_and_stepped_over(user):
    open_folder(user)
    damaged = user.folder / "frames" / "t9.png"
    damaged.write_bytes(damaged.read_bytes()[:60])
    user.key("PgDown")
    assert "t9.png" in user.told and user.session.document.frame == 1 and user.fit.found
    user.key("PgDown")
    assert len(user.fit.curves) == 3
    user.enter(user.space.series.interval, "1")
    assert rows(user)[1]["flag"].startswith("failed: t9.png")


def test_a_folder_and_its_project_can_move_together(user):
    open_folder(user)
    before = rows(user)
    user.save("frames/work.boundary")
    user.key("Ctrl+W")
    (user.folder / "frames").rename(user.folder / "moved")
    user.open(user.folder / "moved" / "work.boundary")
    click_frame(user, 3)
    assert len(user.fit.curves) == 3 and rows(user) == before


def test_cancelling_keeps_what_is_done_and_the_rest_can_follow(user, monkeypatch):
    reached, go, perform = threading.Event(), threading.Event(), course.perform

    def stall(job, kinds, keep, task, *known):
        while task.frame.number == 3 and not go.wait(0.01):
            reached.set()
            report()
        return perform(job, kinds, keep, task, *known)

    monkeypatch.setattr(course, "perform", stall)
    tifffile.imwrite(user.folder / "stack.tif", frames())
    user.window.filing.open(user.folder / "stack.tif")
    user.wait(
        lambda: reached.is_set() and user.window.status.work.isVisible() and not user.session.worker.busy
    )
    user.press("Cancel")
    assert len(rows(user)) == 2 and user.space.series.state.text() == "2 of 6 frames fitted"
    go.set()
    user.press("Fit the rest")
    assert len(rows(user)) == 6


def test_every_frame_is_exported_and_files_are_replaced_only_when_agreed(user, fits):
    open_stack(user)
    every = user.window.do.frames
    trigger(user, every["roi"], user.name_file(user.folder / "all.zip"))
    assert {roi.position for roi in roifile.roiread(user.folder / "all.zip")} == set(range(1, 7))
    trigger(user, every["measurements"], user.name_file(user.folder / "all.csv"))
    saved = csv.DictReader((user.folder / "all.csv").read_text().splitlines())
    assert [float(row["width"]) for row in saved if row["width"]] == pytest.approx(widths(user))
    assert len(fits) == len(HALVES)

    (mine := user.folder / "stack-figure_2.png").write_text("mine")
    user.enter(user.space.picture.ends[1].box, "4000")
    trigger(user, every["figure_png"], user.pressing("OK"), user.name_file(user.folder), user.pressing("No"))
    assert list(user.folder.glob("*.png")) == [mine] and mine.read_text() == "mine"
    trigger(user, every["figure_png"], user.pressing("OK"), user.name_file(user.folder), user.pressing("Yes"))
    assert len(list(user.folder.glob("*.png"))) == 6 and Image.open(mine).getpixel((100, 500))[0] < 20


def test_a_single_image_shows_nothing_of_a_series(user):
    open_stack(user)
    user.open_scene()
    assert not (
        user.space.series.isVisible() or user.space.pages.isVisible() or user.space.tabs.isTabVisible(0)
    )
    assert not any(action.isVisible() for action in user.window.do.series.values())


def test_files_that_a_folder_cannot_read_are_named(user):
    (folder := user.folder / "frames").mkdir()
    for name in ("a.png", "c.png"):
        user.write(np.indices((30, 40))[1] // 20, f"frames/{name}")
    (folder / "b.nd2").write_bytes(b"\xda\xce\xbe\x0a" + bytes(60))
    user.window.filing.open(folder)
    assert "Passed over b.nd2" in user.told and user.session.document.frames == 2
