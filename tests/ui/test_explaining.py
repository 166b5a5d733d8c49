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
    user.find("regions")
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
    view = user.tab("Margin")
    assert "95% interval" in view.text.text()
    tenths, h = view.chart.plot.series
    assert (view.chart.isVisible(), len(tenths.x)) == (True, 10)
    assert h.low[0] <= 0.8 <= h.high[0]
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
    user.type(dialog.values, "0.3 fast")
    user.press("Run", dialog)
    assert "must be numbers" in dialog.state.text()
    user.type(dialog.repeats, "2")
    user.type(dialog.values, "0.3, 0,6")
    user.type(dialog.count, "500")
    user.press("Run", dialog)
    user.settle()
    holdout, _, best, fast, _ = dialog.chart.plot.series
    assert (list(holdout.x), fast.name) == ([0.3, 0.6], "theory: h^-1.00")
    assert "hindsight" in best.name
    assert "n = 500" in dialog.chart.plot.y_label
    assert (holdout.low < holdout.high).all()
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


def test_a_study_of_sizes_takes_its_levels_and_a_soft_edge(user):
    user.window.do.study.trigger()
    dialog = user.window.findChild(StudyDialog)
    assert (dialog.count.isVisible(), dialog.pair.isVisible()) == (True, False)
    user.choose(dialog.vary, "size")
    user.choose(dialog.soft, True)
    for box, text in ((dialog.values, "16 32"), (dialog.repeats, "1"), (dialog.levels[1], "0.9")):
        user.type(box, text)
    (plan,) = dialog.work().args
    assert (plan.levels, plan.family, plan.points, plan.soft) == ((0.4, 0.9), "steps", False, True)
    user.press("Run", dialog)
    user.settle()
    assert list(dialog.chart.plot.series[0].x) == [256, 1024]
    user.answer(user.name_file(user.folder / "t.csv"))
    user.press("Save table…", dialog)
    user.settle()
    assert "holdout standard error" in (user.folder / "t.csv").read_text()


@pytest.mark.parametrize("rule", ["penalty", "holdout"])
def test_the_size_plot_is_tall_and_shows_every_size(user, rule):
    user.open_scene("star", (90, 90))
    user.choose(user.space.fit.rule, rule)
    for title in ("Size", "Held-out")[: 1 + (rule == "holdout")]:
        chart = user.tab(title).chart
        chart.graph.grab()
        low, high = chart.box.viewRange()[1]
        drawn = [item.yData for item in chart.box.allChildren() if hasattr(item, "yData")]
        assert low < np.min(drawn) < np.max(drawn) < high
        assert "Contrast" in chart.axes["left"].labelText
        assert chart.box.height() > 160


def test_the_jump_and_the_slope_show_on_an_outline(user):
    user.open_scene("star", (140, 140), (0.3, 0.7))
    user.choose(user.space.fit.family, "polygon")
    user.choose(user.space.fit.rule, "jump")
    chart, jump = user.tab("Constant").chart, user.session.explanation.jump
    assert (user.fit.constant, chart.title.text()) == (2 * jump, "")
    assert "jump" in chart.key.text()
    chosen = user.fit.chosen.size
    QTest.mouseClick(chart.graph.viewport(), LEFT, pos=spot(chart, 0.8 * jump))
    assert user.fit.chosen.size > 1.5 * chosen
    user.choose(user.space.fit.rule, "slope")
    _, line = user.tab("Slope").chart.plot.series
    assert -np.diff(line.y) / np.diff(line.x) == pytest.approx(user.fit.constant / 2)
