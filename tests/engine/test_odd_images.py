"""Small images, clean ones, and those with margins."""

import numpy as np
import pytest
from scipy import ndimage

import boundary_gui
from boundary_gui import Points
from boundary_gui.engine import simulation
from boundary_gui.engine.evidence.points import originals

Y, X = np.indices((150, 200)) + 0.5
DISCS = np.hypot(X % 50 - 25, Y % 50 - 25) < 12


def grey(mean, deviation, seed=0):
    return np.random.default_rng(seed).normal(mean, deviation)


def rows(fit, kind="region"):
    return [row.values for row in boundary_gui.measure(fit) if row.kind == kind]


@pytest.mark.parametrize("chance", [0.5, 0.2, 0.05])
@pytest.mark.parametrize("side", [16, 24, 40, 64])
def test_small_coin_tosses_have_no_boundary(side, chance):
    for seed in range(5):
        assert not boundary_gui.fit(np.random.default_rng(seed).random((side, side)) < chance).found


@pytest.mark.parametrize("times", [2, 3, 8])
def test_enlarged_coin_tosses_have_none(times):
    tosses = np.random.default_rng(times).random((40, 40)) < 0.5
    assert not boundary_gui.fit(np.kron(tosses, np.ones((times, times)))).found


@pytest.mark.parametrize(("side", "levels"), [(12, (0.05, 0.95)), (24, (0.2, 0.8)), (64, (0.38, 0.62))])
@pytest.mark.parametrize("shape", ["disc", "line"])
def test_a_small_noisy_image_is_fitted(shape, side, levels):
    truth = simulation.region(shape, (side, side))
    masks = [boundary_gui.fit(simulation.noisy(truth, levels, seed=seed)).mask for seed in range(4)]
    assert np.mean(np.not_equal(masks, truth)) < 0.04


@pytest.mark.parametrize("square", [1, 2, 3, 4, 16])
def test_a_chequerboard_comes_back_exactly(square):
    board = ((X // square + Y // square) % 2 > 0)[:32, :48]
    assert (boundary_gui.fit(board).mask == board).all()


@pytest.mark.parametrize("rate", [2e-4, 2e-3, 2e-2])
def test_stray_pixels_take_nothing_from_a_mask(rate):
    strays = np.random.default_rng(0).random(DISCS.shape) < rate
    strays[::50, ::20] = True
    areas = [row["area"] for row in rows(boundary_gui.fit(DISCS ^ strays))]
    assert areas == pytest.approx([DISCS.sum() / 12] * 12, rel=0.025)


@pytest.mark.parametrize(
    "given", [{}, {"pieces": 7}, {"family": "steps", "rule": "holdout"}, {"family": "kernel", "pieces": 9}]
)
def test_a_crop_is_exactly_a_frame(given):
    image = grey(np.hypot(X - 90, Y - 70) < 40, 0.4)
    cut, cropped = (
        boundary_gui.fit(image[20:, 90:], **given),
        boundary_gui.fit(image, exclude=(X < 90) | (Y < 20), **given),
    )
    assert cropped.curves[0].xy == pytest.approx(cut.curves[0].xy + np.array([90, 20]))
    assert cropped.curves[0].area_error == cut.curves[0].area_error
    assert (cropped.mask == np.pad(cut.mask, ((20, 0), (90, 0)))).all()
    assert rows(cropped)[0]["area"] == pytest.approx(rows(cut)[0]["area"])


@pytest.mark.parametrize("margin", [np.hypot(X - 100, Y - 75) > 70, X + Y / 2 < 110, np.abs(X - 100) < 8])
def test_curves_and_masks_stop_at_a_margin_and_intervals_stay_narrow(margin):
    pores = ndimage.gaussian_filter(grey(0 * X, 1, 3), 7) > 0.02
    image = grey(np.where(margin, 5, 1 - pores), 0.25)
    fit = boundary_gui.fit(image, exclude=margin, side="dark")
    assert not (fit.mask | fit.band | (fit.labels > 0))[margin].any()
    assert np.mean((fit.mask == pores)[~margin]) < 0.005
    near = ndimage.binary_dilation(~margin, np.ones((3, 3)))
    for curve in fit.curves:
        assert near[tuple(np.minimum(curve.xy, (199, 149)).astype(int).T[::-1])].all()
    assert sum(row["area"] for row in rows(fit)) == pytest.approx((pores & ~margin).sum(), rel=0.01)
    assert max(row["area_high"] - row["area_low"] for row in rows(fit)) < 40


def test_a_part_of_the_view_with_no_curve_keeps_its_side():
    margin = np.abs(X - 100) < 8
    truth = np.hypot(X - 40, Y - 75) > 25
    assert np.mean(boundary_gui.fit(grey(truth, 0.3), exclude=margin).mask != (truth & ~margin)) < 0.001


@pytest.mark.parametrize(
    "hidden", [np.hypot(X - 100, Y - 75) < 12, X // 1 == 100, np.random.default_rng(0).random(X.shape) < 0.6]
)
def test_a_patch_a_dead_column_and_scattered_gaps_are_bridged(hidden):
    truth = Y > 75 + X / 50
    fit = boundary_gui.fit(np.where(hidden, np.nan, grey(truth, 0.3)))
    assert len(fit.curves) == 1
    assert np.mean(fit.mask != truth) < 0.003


@pytest.mark.parametrize("times", [2, 3])
def test_points_listed_again_give_the_same_fit(times):
    points = simulation.scatter("disc", (0.2, 0.8), 200)
    again = Points(*(np.tile(column, times) for column in (points.x, points.y, points.label)))
    one, other = (boundary_gui.fit(each, family="kernel") for each in (points, again))
    assert [c.score for c in one.candidates] == [c.score for c in other.candidates]


def test_copies_are_dropped_but_repeated_trials_are_kept():
    x, y, lot = np.random.default_rng(0).random((3, 300))
    some = np.r_[:300, :100, :30]
    assert originals(Points(x[some], y[some], lot[some] < 0.5)).tolist() == list(range(300))
    assert len(originals(Points(x.round(1) // 0.3, y // 0.3, lot < x))) == 300
