"""The margin, on points whose chance of a 1 is known."""

import numpy as np
import pytest

from boundary_gui import Points
from boundary_gui.engine import simulation
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.margin import estimate, margin
from boundary_gui.engine.settings import Settings


def estimated(chance, count, cut=0.5):
    """Beside the best line, which spares Auto's contest."""
    x, y, lot = np.random.default_rng(0).random((3, count))
    fitter, settings = (
        Fitter(Points(x, y, lot < chance(x, y))),
        Settings("horizon", "polygon", pieces=2, cut=cut),
    )
    return estimate(fitter.fit(settings), fitter.problem(settings).sample)


@pytest.mark.parametrize(
    ("h", "size"),
    [
        (0.4, lambda x, y: 0.4),
        (0.4, lambda x, y: 0.4 + np.abs(y - 0.5)),
        (0.1, lambda x, y: 0.1 + 0.85 * x),
        (0.2, lambda x, y: np.where(y > 0.5, 0.8, 0.2)),
    ],
    ids=["steady", "growing outwards", "growing along the edge", "unequal sides"],
)
def test_the_interval_holds_the_least_margin_and_not_the_mean(h, size):
    found = estimated(lambda x, y: 0.5 + np.sign(y - 0.5) * size(x, y) / 2, 20_000)
    assert found.interval[0] <= h <= found.interval[1] < h + 0.2
    assert h < 0.2 or (found.interval[0] > 0, found.exponent) == (True, -1)


@pytest.mark.parametrize("kappa", [1.5, 2])
def test_a_vanishing_margin_gives_tsybakov_s_exponent(kappa):
    found = estimated(lambda x, y: 0.5 + np.sign(y - 0.5) * np.abs(2 * y - 1) ** (kappa - 1) / 2, 20_000)
    assert (found.h, found.interval[0], found.kappa) == (0, 0, pytest.approx(kappa, abs=0.2))
    assert found.kappas[0] < kappa < found.kappas[1]
    assert found.exponent == pytest.approx(-found.kappa / (2 * found.kappa - 1))


def test_the_margin_is_taken_from_the_cut():
    found = estimated(lambda x, y: np.where(y > 0.5, 0.5, 0.1), 5000, cut=0.3)
    assert found.h == pytest.approx(0.4, abs=0.04)


def test_the_margin_is_that_of_the_data_whatever_the_fit_and_gives_the_remainder():
    fitter = Fitter(simulation.scatter("disc", (0.1, 0.9), 900))
    poor = margin(fitter, Settings(family="histogram", pieces=2, folds=2))
    assert (poor.h, "jumps" in poor.text) == (pytest.approx(0.8, abs=0.06), True)
    settings = Settings(family="polygon", rule="holdout", holdout_share=0.5, folds=2)
    found, candidates = margin(fitter, settings), len(fitter.fit(settings).candidates)
    assert found.remainder == pytest.approx((20 / 3 + 14 / 3 * np.log(candidates)) / (450 * poor.interval[0]))


def test_few_points_cannot_tell():
    x, y, lot = np.random.default_rng(0).random((3, 120))
    assert "cannot tell" in margin(Fitter(Points(x, y, lot < y)), Settings(folds=2)).text
