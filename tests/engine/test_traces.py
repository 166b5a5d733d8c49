"""Traces: each with its own reach, on an edge, a line or as drawn, alone or added to Auto's curves."""

import numpy as np
import pytest
import shapely
from scipy import ndimage

import boundary_gui
from boundary_gui import InputError

Y, X = np.indices((100, 160)) + 0.5
TURN = np.linspace(0, 2 * np.pi, 25)


def noisy(clean, spread, seed=0):
    return clean + spread * np.random.default_rng(seed).normal(size=X.shape)


def level(y):
    return [(0, y), (160, y)]


def loop(x, y, radius):
    xy = np.c_[x + radius * np.cos(TURN), y + radius * np.sin(TURN)]
    return np.concatenate([xy[:-1], xy[:1]])


def heights(fit):
    return sorted(row.values["position"] for row in boundary_gui.measure(fit) if row.kind == "front")


def test_a_trace_takes_its_own_weak_edge_beside_a_strong_one():
    for weak in (1, -1):
        image = noisy(6 * (Y > 44) + weak * (Y > 50), 0.5)
        assert heights(boundary_gui.fit(image, trace=[level(51)], trace_width=8)) == pytest.approx(
            [50], abs=0.3
        )


def test_a_lone_edge_is_found_a_whole_reach_away():
    fit = boundary_gui.fit(noisy(1.0 * (Y > 50), 1), trace=[level(61)], trace_width=12)
    assert heights(fit) == pytest.approx([50], abs=0.5)


def test_each_trace_has_its_own_reach():
    image, strokes = noisy(1.0 * (Y > 20) - (Y > 50), 0.3), [level(22), level(70)]
    assert heights(boundary_gui.fit(image, trace=strokes, trace_widths=[4, 24])) == pytest.approx(
        [20, 50], abs=0.3
    )
    assert heights(boundary_gui.fit(image, trace=strokes, trace_widths=4))[1] > 60


def test_traces_that_cross_each_keep_their_curve():
    image = noisy(1.0 * (Y > 30 + X / 4) + (Y > 70 - X / 4), 0.2)
    fit = boundary_gui.fit(image, trace=[[(0, 32), (160, 68)], [(0, 68), (160, 32)]])
    assert sorted(round(np.polyfit(*curve.xy.T, 1)[0], 2) for curve in fit.curves) == [-0.25, 0.25]


@pytest.mark.parametrize(("height", "width"), [(2, 0.8), (-2, 1.5), (1, 2.5)])
def test_a_line_is_followed_along_its_middle_within_its_band(height, width):
    def middle(x):
        return 50.3 + 9 * np.sin(x / 22)

    x, errors, inside = np.linspace(0, 160, 20), [], []
    for seed in range(6):
        image = noisy(height * np.exp(-(((Y - middle(X)) / width) ** 2) / 2), 0.7, seed)
        stroke = np.c_[x, middle(x) + 3 * np.cos(x / 30)]
        (curve,) = boundary_gui.fit(image, trace=[stroke], trace_follows="line", trace_width=10).curves
        errors.append(np.abs(curve.xy[:, 1] - middle(curve.xy[:, 0])).mean())
        low, high = (edge[:, 1] - middle(edge[:, 0]) for edge in curve.band)
        inside.append(np.mean(low * high < 0))
    assert np.mean(errors) < 0.2 * max(width, 1)
    assert np.mean(inside) > 0.87


def test_a_membrane_encloses_its_area():
    image = noisy(-2 * np.exp(-((np.hypot(X - 80, Y - 50) - 30) ** 2) / 3), 0.5)
    for stroke in (loop(82, 49, 32), loop(82, 49, 32)[::-1]):
        fit = boundary_gui.fit(image, trace=[stroke], trace_follows="line")
        (row,) = boundary_gui.measure(fit)
        assert row.values["area"] == pytest.approx(np.pi * 30**2, rel=0.01)


def test_an_exact_trace_keeps_its_vertices_and_claims_no_band():
    corners = np.array([(30.25, 20), (90, 22.5), (70, 80), (30.25, 20)])
    fit = boundary_gui.fit(noisy(1.0 * (X > 60), 0.3), trace=[corners], trace_follows="exact")
    (curve,), (row,) = fit.curves, boundary_gui.measure(fit)
    assert np.array_equal(curve.xy, corners) or np.array_equal(curve.xy, corners[::-1])
    assert curve.band is None and "area_low" not in row.values
    assert row.values["area"] == pytest.approx(shapely.Polygon(corners).area)
    assert fit.summary == "One trace is kept as drawn."


BRIGHT, DIM = np.hypot(X - 40, Y - 50) < 22, np.hypot(X - 115, Y - 50) < 15


@pytest.mark.parametrize("follows", ["edge", "exact"])
def test_an_added_trace_leaves_autos_curves_as_they_are(follows):
    image = noisy(20 * BRIGHT + 2 * DIM, 1)
    alone = boundary_gui.fit(image, levels=(0, 20))
    fit = boundary_gui.fit(
        image, levels=(0, 20), trace=[loop(115, 50, 15)], trace_adds=True, trace_follows=follows
    )
    assert len(alone.curves) == 1 and np.array_equal(fit.curves[0].xy, alone.curves[0].xy)
    assert np.count_nonzero(fit.mask != BRIGHT | DIM) < 40
    assert fit.labels.max() == 2


def test_a_trace_over_a_found_curve_replaces_it():
    fit = boundary_gui.fit(
        noisy(5 * BRIGHT, 1), trace=[loop(41, 49, 24)], trace_adds=True, trace_follows="exact"
    )
    assert [len(curve.xy) for curve in fit.curves] == [len(TURN)]


def test_an_added_trace_can_be_deleted_and_stands_where_auto_finds_nothing():
    settings = {"trace": [level(40)], "trace_adds": True, "trace_follows": "exact"}
    assert heights(boundary_gui.fit(noisy(0 * X, 1), **settings)) == pytest.approx([40])
    fit = boundary_gui.fit(noisy(5 * BRIGHT, 1), delete=[(120, 40)], **settings)
    assert [curve.closed for curve in fit.curves] == [True]


def test_a_soft_edge_is_not_taken_for_several_layers():
    image = noisy(ndimage.gaussian_filter(1.0 * (Y > 50), 4), 0.05)
    assert heights(boundary_gui.fit(image, trace=[level(53)])) == pytest.approx([50], abs=0.3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"trace_widths": [3, 4]}, "more `trace_widths`"),
        ({"trace_widths": [0]}, "positive number"),
        ({"trace_follows": "ridge"}, "edge, line, exact"),
        ({"trace_adds": "yes"}, "True or False"),
    ],
)
def test_refusals(settings, cause):
    with pytest.raises(InputError, match=cause):
        boundary_gui.fit(X, trace=[level(40)], **settings)


@pytest.mark.parametrize("end", [2 * np.pi, 6.15, 6.4])
def test_a_stroke_that_ends_near_its_start_is_a_loop(end):
    truth = np.hypot(*(np.indices((128, 128)) - 63.5)) < 30
    turn = np.linspace(0, end, 40)
    fit = boundary_gui.fit(
        np.random.default_rng(0).normal(2.0 * truth), trace=[64 + 31 * np.c_[np.cos(turn), np.sin(turn)]]
    )
    assert [curve.closed for curve in fit.curves] == [True] and (fit.mask != truth).sum() < 40
