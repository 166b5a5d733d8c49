"""The band holds the true curve, and says what the image cannot show."""

import numpy as np
import pytest
from scipy import ndimage, special

import boundary_gui
from boundary_gui.engine.charts.step import Readings, Step
from boundary_gui.engine.evidence.images import sample_of

Y, X = np.indices((96, 96)) + 0.5
RADIUS = 28.3
DEPTH = RADIUS - np.hypot(X - 48.2, Y - 47.6)
SOFT = special.ndtr(DEPTH / 2)
OFFSETS = np.arange(-160, 160) / 8 + 1 / 16
NOISES = {
    "binary": lambda rng: rng.random(SOFT.shape) < 0.1 + 0.6 * SOFT,
    "photons": lambda rng: rng.poisson(2 + 25 * SOFT),
    "speckle": lambda rng: rng.exponential(1 + 4 * SOFT),
    "correlated": lambda rng: SOFT + ndimage.gaussian_filter(rng.normal(size=SOFT.shape), 1.5),
    "uneven": lambda rng: rng.normal(4 * SOFT * (1 + 0.3 * np.sin(X / 15))),
}
WAYS = {
    "auto": {},
    "marks": {"marks": (abs(DEPTH - 14) < 1) + 2 * (abs(DEPTH + 14) < 1)},
    "trace": {"trace": [48 + 30 * np.c_[np.cos(t := np.arange(41) % 40 * np.pi / 20), np.sin(t)]]},
    "by hand": {"family": "polygon", "pieces": 40},
}


def radii(curve):
    """Of the band's outer and inner edge."""
    return np.linalg.norm(curve.band - (48.2, 47.6), axis=2)


def row(fit):
    return boundary_gui.measure(fit)[0].values


@pytest.mark.parametrize(
    ("noise", "way"), [*((noise, "auto") for noise in NOISES), *(("photons", way) for way in list(WAYS)[1:])]
)
def test_the_band_and_the_interval_hold_a_soft_edge_at_half_height(noise, way):
    fits = [boundary_gui.fit(NOISES[noise](np.random.default_rng(k)), **WAYS[way]) for k in range(12)]
    edges = [radii(fit.curves[0]) for fit in fits]
    assert np.mean([np.mean((inner < RADIUS) & (outer > RADIUS)) for outer, inner in edges]) > 0.87
    assert np.mean([np.mean(outer - inner) for outer, inner in edges]) < 4
    assert sum(row(fit)["area_low"] < np.pi * RADIUS**2 < row(fit)["area_high"] for fit in fits) >= 10


@pytest.mark.parametrize("family", ["smooth", "kernel", "tree"])
def test_labelled_points_have_a_band_in_their_own_units(family):
    x, y, lot = np.random.default_rng(0).random((3, 3000))
    points = boundary_gui.Points(100 * x, y, lot < special.expit(20 * (y - 0.4)))
    curve = boundary_gui.fit(points, family=family, pieces=6).curves[0]
    low, high = np.sort(curve.band[..., 1], axis=0)
    assert np.mean((low < 0.4) & (high > 0.4)) > 0.6
    assert np.median(high - low) < 0.2
    assert 0.1 < curve.area_error < 15


@pytest.mark.parametrize("step", [Step(0.1, 1.3, 2, 0), Step(0, 0.8, 0.5, 0.02)])
def test_a_steps_levels_blur_and_ground_are_recovered(step):
    found, _ = Readings(OFFSETS, step.at(OFFSETS), np.full(len(OFFSETS), 1e3), 20).fit(may_slope=True)
    assert found == pytest.approx(step, rel=0.04, abs=0.005)


def test_a_second_edge_is_not_taken_for_a_wide_blur():
    heights = Step(0, 1, 0.5, 0).at(OFFSETS) + 2 * (OFFSETS > 8)
    found, part = Readings(OFFSETS, heights, np.full(len(OFFSETS), 1e3), 20).fit(may_slope=True)
    assert part.reach < 8
    assert found == pytest.approx((0, 1, 0.5, 0), abs=0.03)


def test_the_tail_of_speckle_is_not_taken_for_hot_pixels():
    values = np.random.default_rng(0).exponential(1 + 3 * (DEPTH > 0))
    sample = sample_of(values, None)
    assert sample.offset + sample.span * sample.mean == pytest.approx(values.mean(), rel=0.005)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_saturated_side_is_said_so_and_its_interval_holds(sign):
    fit = boundary_gui.fit(sign * np.random.default_rng(0).normal(20 + 400 * SOFT, 8).clip(None, 255))
    assert fit.curves[0].saturated == ("high" if sign > 0 else "low")
    assert "saturated" in row(fit)["caveat"]
    assert row(fit)["area_low"] < np.pi * RADIUS**2 < row(fit)["area_high"]


def test_counts_that_are_mostly_zero_are_not_saturated():
    assert "caveat" not in row(boundary_gui.fit(np.random.default_rng(0).poisson(0.3 + 8 * SOFT)))


def test_a_roughness_that_is_not_resolved_is_an_upper_limit():
    straight, wavy = (
        row(boundary_gui.fit(np.random.default_rng(0).normal(2 * (40 + X / 7 + size * np.sin(X / 6) < Y))))
        for size in (0, 4)
    )
    assert 0.01 < straight["roughness"] < 1
    assert "upper limit" in straight["caveat"]
    assert wavy["roughness"] == pytest.approx(4 / np.sqrt(2), rel=0.1)
    assert "caveat" not in wavy


@pytest.mark.parametrize(("width", "contrast", "widest"), [(16, 5, 2), (30, 20, 5)])
def test_a_wide_clean_edge_is_not_taken_for_the_step_that_its_first_curve_makes(width, contrast, widest):
    depth = 90 - np.hypot(*(np.indices((300, 300)) - 149.5))
    (curve,) = boundary_gui.fit(
        np.random.default_rng(0).normal(contrast * (depth / width + 0.5).clip(0, 1))
    ).curves
    inner, outer = np.sort(np.linalg.norm(curve.band - 150, axis=2), axis=0)
    assert np.mean((inner < 90) & (outer > 90)) > 0.9 and np.mean(outer - inner) < widest
