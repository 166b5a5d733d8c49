"""The table, its filters and plots, round crops and the figure's preview, worked with the mouse."""

import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import boundary_gui
from boundary_gui.files.project import load_project
from boundary_gui.ui.dialogs.figure import FigureForm

Y, X = np.mgrid[:80, :160] + 0.5
PLACES = ((35, 40, 24), (95, 40, 17), (135, 20, 10), (158, 60, 11))
DISCS = np.any([np.hypot(X - x, Y - y) < radius for x, y, radius in PLACES], axis=0)
LAYERS = ((Y > 10) & (Y < 25)) | ((Y > 40) & (Y < 55 + X / 16))


def opened(user, truth=DISCS):
    user.open_scene(truth, levels=(0.03, 0.97))
    return user.tab("Measurements")


def numbers(view):
    return [row["number"] for row in view.grid.table.rows]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_sorted_table_is_tied_to_the_picture_and_numbers_outlast_a_deletion(user):
    view = opened(user)
    headings = [view.grid.model().heading(k) for k in range(view.grid.model().columnCount())]
    assert {"Major axis", "Intensity SD"} <= {*headings} and user.window.minimumSizeHint().width() < 1024
    header = view.grid.horizontalHeader()
    QTest.mouseClick(
        header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(header.sectionPosition(2) + 20, 8)
    )
    assert numbers(view) == [4, 3, 2, 1]
    user.drag((95, 40))
    assert view.grid.marked_rows == [2]
    user.key("Del")
    user.settle()
    assert numbers(view) == [4, 3, 1] and user.window.layers.tags.texts == ["1", "3", "4"]
    user.canvas.show_frame((0, 50, 40, 80))
    user.click_row(view.grid, 1)
    left, top, right, bottom = user.window.layers.visible
    assert left < 135 < right and top < 20 < bottom


def test_numbers_are_drawn_until_they_are_switched_off(user):
    opened(user)
    before = user.canvas.grab().toImage()
    user.window.do.numbers.trigger()
    assert user.canvas.grab().toImage() != before


def test_filters_are_in_real_units_and_stay_in_reach(user):
    view = opened(user)
    user.enter(user.space.picture.sizes[0], "0.1")
    user.press("Drop at frame")
    user.enter(view.filters.areas["max_area"], "12")
    assert [row["area"] for row in view.grid.table.rows] == pytest.approx([9.1, 3.1], abs=0.3)
    user.choose(view.kinds, "total")
    assert view.grid.model().index(0, 1).data().endswith("%")
    (total,) = rows_of(user.export("totals", "totals.csv"))
    assert (total["count"], float(total["fraction"])) == ("2", pytest.approx(12.2 / 128, rel=0.03))
    assert load_project(user.save()).settings.max_area == pytest.approx(1200)
    user.enter(view.filters.areas["max_area"], "0.01")
    assert not user.fit.found and view.filters.isVisible() and not view.grid.isVisible()
    user.enter(view.filters.areas["max_area"], "")
    assert view.kinds.options["region"] == "Regions (3)"


def test_a_histogram_counts_every_region(user):
    view = opened(user)
    user.choose(view.quantity, "feret_max")
    (bars,) = view.graph.plot.series
    assert bars.y[1::3].sum() == 4 and bars.x.max() == pytest.approx(48, abs=2)
    assert user.export("histogram_pdf", "h.pdf").read_bytes().startswith(b"%PDF")
    assert not user.window.do.exports["thickness_csv"].isVisible()
    user.choose(view.quantity, None)
    assert not view.graph.isVisible()


def test_thickness_between_any_two_fronts(user):
    view = opened(user, LAYERS)
    assert view.graph.plot.series[0].y == pytest.approx(15, abs=0.6) and not view.filters.isVisible()
    user.choose(view.ends[1], 4)
    assert view.graph.plot.series[0].y == pytest.approx(45 + X[0] / 16, abs=1)
    rows = rows_of(user.export("thickness_csv", "t.csv"))
    assert [float(row["thickness_1_4"]) for row in rows] == pytest.approx(view.graph.plot.series[0].y)
    user.drag((80, 40))
    assert view.kind == "front" and view.grid.marked_rows == [2]


@pytest.mark.parametrize(
    ("mode", "places", "area"),
    [
        ("circle", [(65, 40), (125, 40)], np.pi * 30**2),
        ("oval", [(65, 5), (125, 75)], np.pi * 30 * 35),
        ("free", [(95, 5), (130, 40), (95, 75), (60, 40)], 70**2 / 2),
    ],
)
def test_a_crop_of_any_shape_is_the_field_of_the_totals(user, mode, places, area):
    view = opened(user)
    user.key("C")
    user.choose(user.canvas.tool.mode, mode)
    user.drag(*places)
    user.choose(view.kinds, "total")
    (total,) = view.grid.table.rows
    assert (total["count"], total["field_area"]) == (1, pytest.approx(area, rel=0.03))


def test_a_figure_is_previewed_and_written_as_it_was_styled(user):
    opened(user)
    user.canvas.show_frame((70, 15, 120, 65))

    def style(dialog):
        form = dialog.findChild(FigureForm)
        user.wait(lambda: not form.preview.pixmap().isNull())
        before = form.preview.pixmap().toImage()
        user.choose(form.colour, "#0072B2")
        user.choose(form.crop, user.window.layers.visible)
        user.press("Numbers", dialog)
        user.wait(lambda: not form.worker.busy)
        assert form.preview.pixmap().toImage() != before
        user.press("OK", dialog)

    user.answer(style, user.name_file(user.folder / "f.png"))
    user.window.do.exports["figure_png"].trigger()
    user.settle()
    assert (np.asarray(Image.open(user.folder / "f.png")) == (0, 0x72, 0xB2)).all(axis=2).sum() > 1000
    kept = load_project(user.save()).style
    assert kept.numbers and kept.figure_crop == pytest.approx(user.window.layers.visible)


def test_the_table_waits_for_a_held_slider_and_is_then_of_its_fit(user):
    user.open_scene("blobs")
    view, slider = user.tab("Measurements"), user.space.fit.pieces.slider
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=QPoint(20, slider.height() // 2))
    user.wait(lambda: not view.isEnabled())
    user.settle()
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=QPoint(20, slider.height() // 2))
    areas = [row.values["area"] for row in boundary_gui.measure(user.fit)]
    assert view.isEnabled() and [row["area"] for row in view.grid.table.rows] == areas
    assert len(user.window.layers.tags.polygons) == len(areas)
