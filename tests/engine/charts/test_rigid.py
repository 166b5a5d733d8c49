import numpy as np
import pytest

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.engine.charts.polar import Polar
from boundary_gui.engine.evidence.sample import Sample
from boundary_gui.engine.geometry import tables, winding


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("noise", "levels"), [("binary", (0.1, 0.4)), ("photons", (20, 26))])
def test_direction_side_and_levels_come_from_the_data(turns, noise, levels):
    truth = np.rot90(simulation.region("wave", (120, 160)), turns)
    fit = boundary_gui.fit(simulation.noisy(truth, levels, noise), geometry="horizon", pieces=20)
    assert np.mean(fit.mask != truth) < 0.02
    assert fit.levels == pytest.approx(levels, abs=0.06 * (levels[1] - levels[0]))
    assert len(fit.curves[0].breaks) == 19


def test_a_clean_horizon_comes_back_exactly():
    truth = simulation.region("brownian", (40, 56))
    fit = boundary_gui.fit(
        np.where(truth, 3000, 1000), geometry="horizon", family="steps", rule="penalty", constant=0
    )
    assert (fit.mask == truth).all()
    assert fit.levels == pytest.approx((1000, 3000))


def test_the_polar_chart_counts_each_pixel_once():
    values = np.random.default_rng(0).random((31, 45))
    sample = Sample(values, np.ones(values.shape, bool), (0, 0, 45, 31), False)
    sums, counts = Polar((12.5, 20.0), 50, values.shape).tables(sample)
    assert (sums[-1, -1], counts[-1, -1]) == (pytest.approx(values.sum()), values.size)


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("family", ["steps", "adaptive-steps", "polynomial", "net"])
def test_rigid_families_fit_an_outline_in_the_polar_chart(family, dark):
    truth = simulation.region("ellipse", (90, 110)) != dark
    fit = boundary_gui.fit(simulation.noisy(truth, (0.2, 0.8)), family=family, pieces=30)
    assert (fit.geometry, fit.curves[0].closed) == ("outline", True)
    assert np.mean(fit.mask != truth) < 0.03


@pytest.mark.parametrize("seed", range(5))
def test_enclosed_sums_are_those_of_the_filled_pixels(seed):
    rng = np.random.default_rng(seed)
    values, angles = rng.random((20, 30)), np.sort(rng.uniform(0, 2 * np.pi, 12))
    ring = (15, 10) + rng.uniform(2, 9, (12, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    rings = [np.r_[ring, ring[:1]], np.array([(25, 1), (29.2, 1), (29.2, 7.7), (25, 7.7), (25, 1)])]
    expected = [values[winding.fill([xy], (0, 0, 30, 20), values.shape)].sum() for xy in rings]
    assert tables.enclosed([tables.accumulate(values)], rings)[0] == pytest.approx(expected)
