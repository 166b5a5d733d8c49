"""The empty window: recent files, and the examples that look like a laboratory's work."""

import numpy as np
import pytest

import boundary_gui


def test_a_recent_file_opens_with_a_click(user):
    user.open(user.write(np.eye(40, 50), "a&b.png"))
    user.key("Ctrl+W")
    user.press("ab.png")  # as `press` reads "a&&b.png"
    assert user.fit.shape == (40, 50)


def test_the_scratch_closes_at_its_true_rate(user):
    user.press("A scratch assay")
    user.settle()
    assert user.space.tabs.currentWidget() is user.space.series
    (rate,) = user.session.series.results.trend.rates
    assert float(rate.split()[0]) == pytest.approx(-2 * 6.5 * 2.5 / 2, rel=0.02) and rate.endswith("µm/h")
    user.key("PgDown")
    user.slide(user.space.fit.pieces, 0.3)
    assert not user.session.unsaved


def test_the_touching_nuclei_are_told_apart(user):
    user.press("Touching nuclei")
    areas = [row.values["area"] for row in boundary_gui.measure(user.fit)]
    assert any(curve.divides for curve in user.fit.curves) and len(areas) > 40
    assert max(areas) < 1.1 * np.pi * 18 * 14


def test_the_coating_has_named_layers_and_a_row_chooses_the_thickness(user):
    user.press("Layers of a coating")
    view = user.tab("Measurements")
    assert view.kinds.currentText() == "Layers (2)"
    user.click_row(view.grid, 1)
    assert [end.currentText() for end in view.ends] == ["bond", "metal"]


def test_two_strokes_teach_the_texture(user):
    user.press("A texture to mark")
    assert "Paint a stroke" in user.told
    user.drag((160, 120), (240, 135))
    user.drag((25, 25), (30, 220), shift=True)
    y, x = np.indices(user.fit.shape)
    assert np.mean(user.fit.mask != (np.hypot((x - 200) / 120, (y - 128) / 78) < 1)) < 0.06


def test_exploring_an_example_is_no_work_to_save_but_drawing_on_it_is(user):
    user.press("Too few, too many")
    user.settle()
    user.slide(user.space.fit.pieces, 0.6)
    user.key("N")
    user.find("regions")
    assert not user.session.unsaved
    user.key("B")
    user.drag((20, 20), (60, 20))
    assert user.session.unsaved
    user.key("Ctrl+Z")
    user.save()
    user.slide(user.space.fit.pieces, 0.3)
    assert user.session.unsaved


def test_a_bright_line_is_no_gap_and_a_small_pixel_shows_its_digits(user):
    user.open_scene(np.abs(np.indices((60, 90))[1] - 45) < 12)
    view, box = user.space.tabs.currentWidget(), user.space.picture.sizes[0]
    assert view.grid.model().text(0, 0) == "Line 1"
    user.enter(box, "0.001234567")
    assert box.text() == "0.001234567"
    assert box.fontMetrics().horizontalAdvance(box.text()) < box.width()
