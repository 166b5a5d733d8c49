import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from boundary_gui.engine import simulation
from boundary_gui.engine.registry import FAMILIES, RULES
from boundary_gui.ui.dialogs.study import StudyDialog

LEFT = Qt.MouseButton.LeftButton


def spot(chart, x):
    """Where a value of a logarithmic x axis is drawn."""
    chart.graph.grab()
    return chart.graph.mapFromScene(
        chart.box.mapViewToScene(QPointF(np.log10(x), chart.box.viewRect().center().y()))
    )


def open_points(user):
    points = simulation.scatter("disc", (0.1, 0.9), 300)
    rows = np.column_stack([points.x * 5000, points.y / 100, points.label])
    np.savetxt(user.folder / "points.csv", rows, delimiter=",", header="x,y,label", comments="")
    user.open(user.folder / "points.csv")


def test_the_first_screen_shows_none_of_the_further_views(user):
    user.open_scene()
    tabs = user.space.tabs
    shown = [tabs.tabText(k) for k in range(tabs.count()) if tabs.isTabVisible(k)]
    assert shown == ["Size", "Constant", "Candidates", "Profile", "Measurements"]
    assert not any(box.isVisible() for _, box, _ in user.space.options.boxes.values())
    user.choose(user.space.fit.rule, "vfold")
    assert user.space.options.boxes["folds"][1].isVisible()


def test_the_size_plot_marks_the_choice_and_a_click_picks_a_size(user):
    user.open_scene()
    user.enter(user.space.fit.constant.box, "2")
    chart = user.tab("Size").chart
    contrast, penalty, total = chart.plot.series
    assert total.y == pytest.approx(contrast.y + penalty.y)
    assert total.x[total.y.argmin()] == user.fit.chosen.size
    assert f"chosen: {user.fit.chosen.size}" in chart.key.text()
    QTest.mouseClick(chart.graph.viewport(), LEFT, pos=spot(chart, 7))
    assert user.fit.chosen.size == 7


def test_the_constant_can_be_dragged_on_its_plot(user):
    user.open_scene()
    user.enter(user.space.fit.constant.box, "1")
    chart = user.tab("Constant").chart
    viewport = chart.graph.viewport()
    QTest.mouseMove(viewport, spot(chart, 1))
    QTest.mousePress(viewport, LEFT, pos=spot(chart, 1))
    for value in (2, 4, 8):
        QTest.qWait(15)  # pyqtgraph drops moves that come faster than 100 a second
        QTest.mouseMove(viewport, spot(chart, value))
        user.settle()
    QTest.mouseRelease(viewport, LEFT, pos=spot(chart, 8))
    assert user.fit.constant == pytest.approx(8, rel=0.03)
    assert user.session.history.count() == 2


def test_a_click_draws_one_of_autos_candidates_beside_its_choice(user):
    user.open_scene("triangle", (90, 90))
    view, fit = user.tab("Candidates"), user.fit
    assert len({candidate.family for candidate in view.listed}) > 1
    before = user.canvas.picture(1)
    user.click_row(view.grid, 1)
    assert user.window.layers.look.rival is view.listed[1]
    assert user.canvas.picture(1) != before
    assert user.fit is fit


def test_a_click_takes_a_rules_candidate_and_the_list_stays(user):
    user.open_scene()
    user.choose(user.space.fit.rule, "holdout")
    view = user.tab("Candidates")
    listed = view.listed
    for row in (9, 0):
        user.click_row(view.grid, row)
        assert np.array_equal(user.fit.curves[0].xy, listed[row].xy)
        assert view.listed is listed


def test_every_offered_rule_runs_and_no_other_is_offered(user):
    user.open_scene(size=(24, 32))
    user.tab("Slope")
    for rule in RULES:
        user.choose(user.space.fit.rule, rule)
        assert user.fit.settings.rule == rule
    user.choose(user.space.fit.family, "kernel")
    assert "vc" not in user.space.fit.rule.options
    user.choose(user.space.fit.family, "steps")
    user.choose(user.space.fit.geometry_choice, "regions")
    assert "steps" not in user.space.fit.family.options
    assert user.fit.found


def test_every_family_can_be_chosen_and_explained(user):
    user.open_scene(size=(24, 32))
    user.enter(user.space.fit.pieces.box, "4")
    for family in FAMILIES:
        user.choose(user.space.fit.family, family)
        assert user.fit.chosen.family == user.session.explanation.family == family
        assert FAMILIES[family].noun in user.space.fit.pieces.caption.text()


def test_rules_stand_side_by_side_with_their_true_errors(user):
    user.press("Too few, too many")
    grid = user.tab("Rules").grid
    rules = [name for name, rule in RULES.items() if rule.needs != "posterior"]
    assert [row["Rule"] for row in grid.table.rows] == [RULES[name].label for name in rules]
    row = grid.table.rows[place := rules.index("holdout")]
    user.click_row(grid, place)
    assert row["Size"] == f"{user.fit.chosen.size} pieces"
    training, held_out = user.tab("Held-out").chart.plot.series
    assert training.y[-1] < held_out.y[-1]


def test_points_keep_their_units_and_a_classifier_shows_its_heat_map(user):
    open_points(user)
    assert user.canvas.view.frame(user.canvas.area) == pytest.approx((-200, -4e-4, 5200, 0.0104), rel=0.3)
    user.choose(user.space.fit.family, "kernel")
    assert user.space.shading.value == "probability"
    heat = user.window.layers.shade.rasters[0][0].levels[0]
    assert heat[240, 240] > 0.6 > 0.4 > heat[20, 20]
    assert "margin" in user.tab("Margin").text.text().lower()
    user.choose(user.space.shading, "split")
    assert 30 < len(user.window.layers.shade.held_out.x) < 90  # one fold of five


def test_a_study_runs_cancels_and_exports(user):
    user.window.do.study.trigger()
    dialog = user.window.findChild(StudyDialog)
    user.type(dialog.repeats, "9999")
    user.press("Run", dialog)
    user.press("Cancel", dialog)
    assert not dialog.grid.table.rows
    user.type(dialog.repeats, "1")
    user.choose(dialog.vary, "margin")
    user.press("Run", dialog)
    user.settle()
    assert any("hindsight" in series.name for series in dialog.chart.plot.series)
    for text, name, start in (("Save table…", "t.csv", b"Margin"), ("Save plot…", "p.pdf", b"%PDF")):
        user.answer(user.name_file(user.folder / name))
        user.press(text, dialog)
        user.settle()
        assert (user.folder / name).read_bytes().startswith(start)


def test_a_rule_for_points_keeps_all_the_families_in_and_a_slider_carries_on_from_the_winner(user):
    open_points(user)
    panel = user.space.fit
    for rule in ("holdout", "likelihood-holdout"):
        user.choose(panel.rule, rule)
        assert (panel.family.value, user.fit.settings.rule) == ("all", rule)
        assert {candidate.family for candidate in user.tab("Candidates").listed} == set(FAMILIES)
    winner = user.fit.chosen.family
    assert user.session.explanation.chosen.size == user.fit.chosen.size
    (fit,) = user.slide(panel.pieces, 0.5)
    assert (fit.settings.family, fit.chosen.family) == (winner, winner)


def test_all_models_can_be_chosen_for_an_image(user):
    user.open_scene(size=(24, 32))
    user.enter(user.space.fit.pieces.box, "4")
    user.choose(user.space.fit.rule, "penalty")
    user.choose(user.space.fit.family, "all")
    assert {candidate.family for candidate in user.fit.candidates} == set(FAMILIES)
