import numpy as np
import pytest

from boundary_gui.engine import simulation

Y, X = np.ogrid[:80, :140]
TWO_DISCS = (np.hypot(X - 40, Y - 40) < 24) | (np.hypot(X - 105, Y - 40) < 16)


def test_a_click_deletes_a_curve(user):
    user.open_scene(TWO_DISCS)
    assert len(user.fit.curves) == 2
    user.key("D")
    user.drag((75, 5))
    assert len(user.fit.curves) == 2
    user.drag((121.5, 40))
    assert user.fit.predict([40, 105], 40).tolist() == [True, False]
    user.press("Clear delete")
    assert len(user.fit.curves) == 2


def test_a_selected_curve_marks_its_row_and_the_delete_key_drops_it(user):
    user.open_scene(TWO_DISCS)
    grid = user.tab("Measurements").grid
    user.drag((121.5, 40))
    assert grid.marked_rows == [1]
    user.click_row(grid, 0)
    (curve,) = user.window.layers.look.selected
    assert user.fit.curves[curve].xy[:, 0].max() < 70
    user.key("Del")
    assert user.fit.predict([40, 105], 40).tolist() == [False, True]


def test_crop_and_exclude_leave_only_what_matters(user):
    user.open_scene(TWO_DISCS)
    user.key("C")
    user.drag((5, 4), (75, 76))
    assert np.array_equal(~user.session.settings.exclude, (X >= 5) & (X < 75) & (Y >= 4) & (Y < 76))
    assert len(user.fit.curves) == 1
    user.key("X")
    user.choose(user.canvas.tool.mode, "box")
    user.drag((-5, -5), (145, 85), shift=True)
    assert user.session.settings.exclude is None
    user.drag((-5, -5), (145, 85))
    assert "Nothing is left" in user.told
    assert len(user.fit.curves) == 2


def test_a_trace_picks_one_layer_of_many(user):
    user.open_scene(np.broadcast_to(Y // 20 % 2 == 1, (80, 140)))
    assert len(user.fit.curves) == 3
    user.key("T")
    user.enter(user.canvas.tool.width.box, "8")
    user.drag((1, 43), (50, 37), (100, 43), (139, 38))
    (curve,) = user.fit.curves
    assert np.abs(curve.xy[:, 1] - 40).mean() < 1


def test_a_trace_is_added_to_autos_curves_then_changed_and_removed(user):
    user.open_scene(TWO_DISCS)
    user.key("T")
    tool = user.canvas.tool
    user.choose(tool.adds, True)
    user.choose(tool.follows, "exact")
    user.drag((72, 2), (72, 78))
    assert [curve.band is None for curve in user.fit.curves].count(True) == 1 and len(user.fit.curves) == 3
    user.choose(tool.follows, "line")  # for the next trace, as none is picked
    assert user.session.settings.trace_follows == ("exact",)
    user.drag((72, 40))
    assert tool.follows.value == "exact"
    user.enter(tool.width.box, "5")
    assert user.session.settings.trace_widths == (5,)
    user.drag((72, 40), shift=True)
    assert len(user.fit.curves) == 2 and not user.session.settings.trace_widths


@pytest.mark.parametrize("title", ["Size", "Candidates", "Profile", "Measurements"])
def test_a_fit_of_nothing_but_a_hand_drawn_loop_shows_in_every_tab(user, title):
    user.open_scene(TWO_DISCS)
    user.key("T")
    user.choose(user.canvas.tool.follows, "exact")
    user.drag((20, 20), (60, 20), (60, 60), (20, 60), (20, 21))
    user.tab(title)
    assert user.fit.mask.sum() == pytest.approx(1600, rel=0.05) and not user.told


def test_a_loop_that_nearly_closes_is_closed(user):
    user.open_scene(TWO_DISCS)
    user.key("T")
    user.drag(*((40 + 27 * np.cos(t), 40 + 27 * np.sin(t)) for t in np.linspace(0, 6, 20)))
    (curve,) = user.fit.curves
    assert curve.closed
    assert np.hypot(*(curve.xy - 40.5).T).mean() == pytest.approx(24, abs=1)


def test_mending_keeps_the_other_curves(user):
    user.open_scene(TWO_DISCS)
    user.key("M")
    user.drag(*((40 + 25 * np.cos(t), 40 + 25 * np.sin(t)) for t in np.linspace(2, 4, 8)))
    assert len(user.session.settings.mend) == 1
    assert (user.fit.mask != TWO_DISCS).mean() < 0.02


def test_no_boundary_offers_two_ways_on(user):
    user.open(user.write(simulation.noisy(TWO_DISCS, (0.5, 0.5))))
    assert user.told == "No boundary found."
    user.press("Trace it")
    assert user.canvas.tool.name == "Trace"
    user.open(user.folder / "scene.png")
    user.press("Show the best fit anyway")
    assert user.fit.found
    assert not user.told


def test_the_object_can_be_the_dark_side(user):
    user.open_scene(TWO_DISCS)
    grid = user.tab("Measurements").grid
    user.choose(user.space.options.side, "dark")
    (row,) = grid.table.rows
    assert (row["side"], row["holes"]) == ("dark", 2)
    assert row["area"] == pytest.approx((~TWO_DISCS).sum(), rel=0.02)


def test_levels_can_be_given_and_given_back(user):
    user.open_scene()
    low, high = user.space.options.levels
    user.enter(low, "240")  # above the high level's estimate, so it waits
    user.enter(high, "250")
    assert user.session.settings.levels == (240, 250)
    user.enter(low, "")
    assert user.fit.levels == pytest.approx((0.15 * 255, 0.85 * 255), abs=10)
