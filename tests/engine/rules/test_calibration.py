import csv

import numpy as np
import pytest

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.rules.calibration import dimension_jump, minimal, path, stable_slope
from boundary_gui.engine.settings import Settings


@pytest.mark.parametrize("seed", range(10))
def test_the_path_gives_the_minimiser_at_every_constant(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 15, 30).astype(float)
    contrast = 1 / shape + 0.2 * rng.random(30)
    constants, models = path(shape, contrast)
    for constant in np.geomspace(1e-4, 2, 50):
        assert models[np.searchsorted(constants, constant) - 1] == np.argmin(contrast + constant * shape)


def test_both_read_the_slope_of_a_table_that_ends_in_a_line():
    size = np.arange(1.0, 41)
    contrast = np.maximum(6 - size, 0) - 0.01 * size
    assert dimension_jump(size, size, contrast) == pytest.approx(0.01)
    assert stable_slope(size, contrast) == pytest.approx(0.01)


def test_of_equal_jumps_the_greatest_constant_is_taken():
    size = np.array([1.0, 3, 5])
    assert dimension_jump(size, size, np.array([10.0, 4, 2])) == 3


@pytest.mark.parametrize("rule", ["jump", "slope"])
def test_a_clean_image_shows_neither_and_the_fit_says_so(rule):
    truth = simulation.region("brownian", (64, 64))
    fit = boundary_gui.fit(simulation.noisy(truth, (0.01, 0.99)), geometry="horizon", rule=rule)
    assert "no clear" in fit.summary
    assert np.mean(fit.mask != truth) < 0.002


@pytest.mark.external
def test_the_models_and_constants_are_those_of_capushe(data):
    for row in csv.DictReader((data / "capushe/expected.csv").read_text().splitlines()):
        table = np.array(
            list(csv.reader((data / f"capushe/{row['table']}.csv").read_text().splitlines()))[1:]
        )
        shape, dimension, contrast = table[:, 1:].astype(float).T
        jump = row["method"] == "Djump"
        constant = dimension_jump(shape, dimension, contrast) if jump else stable_slope(shape, contrast)
        assert constant == pytest.approx(float(row["minimal_constant"]), rel=1e-4)
        assert table[np.argmin(contrast + 2 * constant * shape), 0] == row["model"]


def test_models_that_have_run_out_of_noise_are_left_out():
    size = np.arange(1.0, 201)
    contrast = np.maximum(6 - size, 0) - 0.01 * np.minimum(size, 60) - 0.001 * size
    assert dimension_jump(size, size, contrast) == pytest.approx(0.001)
    for by_slope in (False, True):
        assert minimal(size, size, contrast, 0.03, by_slope) == (pytest.approx(0.011), 60, "")
        assert "gain on the boundary" in minimal(size, size, contrast, 0.0005, by_slope).failure


@pytest.mark.parametrize("family", ["polygon", "smooth", "rough"])
@pytest.mark.parametrize("shape", ["ellipse", "star", "blobs"])
def test_both_read_their_constant_on_an_outline(shape, family):
    truth = simulation.region(shape, (140, 140), 5)
    fitter = Fitter(simulation.noisy(truth, (0.25, 0.75), seed=5))
    default = np.mean(fitter.fit(Settings(family=family, rule="penalty")).mask != truth)
    for rule in ("jump", "slope"):
        fit = fitter.fit(Settings(family=family, rule=rule))
        assert "twice that of" in fit.summary
        assert np.mean(fit.mask != truth) < 1.6 * default
