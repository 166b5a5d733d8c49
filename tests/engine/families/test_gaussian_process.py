"""The Gaussian process against the same model worked out on the full kernel matrix."""

import numpy as np
import pytest
from scipy import special

import boundary_gui
from boundary_gui import Points
from boundary_gui.engine.charts.plane import Chart
from boundary_gui.engine.evidence.points import sample_of
from boundary_gui.engine.families import gaussian_process as process

X, Y = (np.mgrid[:60, :60].reshape(2, -1) + 0.5) / 60


def labelled(chance, count, seed=0):
    x, y, lot = np.random.default_rng(seed).random((3, count))
    return Points(x, y, lot < chance(x, y))


def ramp(x, y):
    return special.expit(6 * (x + y - 1))


def bump(x, y):
    return 0.1 + 0.8 * np.exp(-((x - 0.4) ** 2 + (y - 0.6) ** 2) / 0.1)


@pytest.mark.parametrize("grade", [2, 6])
def test_the_evidence_is_laplaces_on_the_full_kernel(grade):
    sample = sample_of(labelled(bump, 80))
    at = (np.c_[np.divmod(sample.cell, 256)] // 4 + 0.5) / 64 - 0.5
    scale = 2 / np.sqrt(2) ** (grade - 1)
    for mode in process._modes(Chart(data=sample, levels=(0, 1), cut=0.5), grade)[::4]:
        level, tilt, _, height = mode.prior[:4] ** -0.5
        apart = (at[:, None] - at) / (scale * mode.aspect ** np.array([0.5, -0.5]))
        kernel = level**2 + tilt**2 * at @ at.T + height**2 * np.exp(-(apart**2).sum(axis=2) / 2)
        odds = np.zeros(80)
        for _ in range(30):
            chance = special.expit(odds)
            weight = chance * (1 - chance)
            matrix = np.eye(80) + weight[:, None] * kernel
            dual = np.linalg.solve(matrix, weight * odds + sample.label - chance)
            odds = kernel @ dual
        nats = sample.label @ odds - np.logaddexp(0, odds).sum() - dual @ odds / 2
        nats -= np.linalg.slogdet(matrix)[1] / 2 + process.ODD_ASPECT * (mode.aspect != 1)
        assert mode.evidence == pytest.approx(nats, abs=0.15)


@pytest.mark.parametrize("chance", [ramp, bump])
def test_auto_gives_a_smooth_chance_a_smooth_fit_that_its_size_repeats(chance):
    points = labelled(chance, 500)
    fit = boundary_gui.fit(points, folds=3)
    assert fit.chosen.family == "gaussian-process"
    assert np.abs(fit.probability(X, Y) - chance(X, Y)).mean() < 0.05
    again = boundary_gui.fit(points, family="gaussian-process", pieces=fit.chosen.size)
    assert (again.probability(X, Y) == fit.probability(X, Y)).all()
