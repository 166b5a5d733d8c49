"""Each rule against its formula, worked out here from the pixels."""

import itertools
from math import comb, log, sqrt

import numpy as np
import pytest

import boundary_gui
from boundary_gui.engine import explain, registry, simulation
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.selection import collection
from boundary_gui.engine.settings import Settings

ROWS, COLUMNS = 20, 30
N = ROWS * COLUMNS
IMAGE = simulation.noisy(simulation.region("wave", (ROWS, COLUMNS)), (0.2, 0.8))
KNOWN = {"geometry": "horizon", "levels": (0.2, 0.8)}


def candidate(family, rule, size, **more):
    fit = boundary_gui.fit(IMAGE, family=family, rule=rule, **KNOWN, **more)
    assert fit.chosen.score == pytest.approx(min(c.score for c in fit.candidates))
    return next(c for c in fit.candidates if c.size == size)


@pytest.mark.parametrize(
    ("family", "rule", "more", "expected"),
    [
        ("steps", "penalty", {}, 4 / (N * 0.6)),
        ("polynomial", "penalty", {"degree": 2}, 12 / (N * 0.6)),
        ("adaptive-steps", "penalty", {}, 4 * (1 + log(30 / 4)) / (N * 0.6)),
        # Of 9 heights on 4 pieces, 203 paths never move by more than one; six nets share each D.
        ("net", "penalty", {"degree": 1, "reach": 1}, (log(203) + 4 + log(6)) / (N * 0.6)),
        ("histogram", "penalty", {}, 16 / N),
        ("steps", "vc", {}, 2 * sqrt(2 * 4 * (1 + log(N / 4)) / N) + sqrt(log(N) / (2 * N))),
        ("histogram", "vc", {}, 2 * sqrt(2 * 16 * (1 + log(N / 16)) / N) + sqrt(log(N) / (2 * N))),
        ("steps", "entropy", {}, 4 * sqrt(log(21**4) / N) + 4.1 * sqrt(log(N) / N)),
        ("histogram", "entropy", {}, 4 * sqrt(log(2**16) / N) + 4.1 * sqrt(log(N) / N)),
    ],
)
def test_penalties_take_the_constant_as_a_multiplier(family, rule, more, expected):
    found = candidate(family, rule, 4, constant=0.5, **more)
    assert found.penalty == pytest.approx(0.5 * expected)
    assert found.score == pytest.approx(
        (found.contrast if rule == "penalty" else found.error) + found.penalty
    )


def test_covering_and_the_default_constant_scale_with_the_noise():
    image = simulation.noisy(simulation.region("wave", (100, 100)), (0.2, 0.8))
    variance = boundary_gui.fit(image, rule="penalty", **KNOWN).constant / (4.5 * 0.6)
    assert variance == pytest.approx(0.16, rel=0.15)
    penalty = boundary_gui.fit(image, rule="covering", **KNOWN).candidates[3].penalty
    assert penalty == pytest.approx(0.45 * variance * (4 * log(10_000) + 4) / 10_000)


def test_rademacher_is_the_mean_over_all_signs(monkeypatch):
    monkeypatch.setattr(collection, "SIGN_DRAWS", 600)
    labels = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    masks = [np.arange(4)[:, None] >= heights for heights in itertools.product(range(5), repeat=2)]
    errors = np.array([(mask != labels).ravel() for mask in masks])
    best = np.mean([(errors @ signs).max() / 8 for signs in itertools.product((1, -1), repeat=8)])
    fit = boundary_gui.fit(labels, family="steps", rule="rademacher", **KNOWN)
    assert fit.candidates[1].penalty == pytest.approx(2 * best + sqrt(2 / 16), abs=0.03)


@pytest.mark.parametrize("constant", [0, 0.05, 0.3, 2, 50])
def test_penalty_picks_the_true_minimiser(constant):
    def criterion(m):
        mask = boundary_gui.fit(IMAGE, pieces=m, **KNOWN).mask
        return np.mean((IMAGE - np.where(mask, 0.8, 0.2)) ** 2) + constant * m / (N * 0.6)

    chosen = boundary_gui.fit(IMAGE, constant=constant, **KNOWN).chosen
    assert criterion(chosen.size) == pytest.approx(chosen.score)
    assert chosen.score == pytest.approx(min(map(criterion, range(1, COLUMNS + 1))))


def test_held_out_scores_are_those_of_a_fit_that_never_saw_them():
    settings = {"geometry": "horizon", "family": "steps", "holdout_share": 0.25, "seed": 3}
    held = explain.split(Fitter(IMAGE), Settings(rule="holdout", **settings))
    blind = boundary_gui.fit(IMAGE, pieces=5, exclude=held, **settings)
    chance, labels, n = np.where(blind.mask, *blind.levels[::-1])[held], IMAGE[held], 150
    contrast = np.mean((labels - chance) ** 2)
    expected = {
        "holdout": contrast,
        "penalized-holdout": contrast + 5 * (2 / n / 0.5 + 1 / (3 * n)),
        "likelihood-holdout": -np.mean(np.log(np.where(labels, chance, 1 - chance))) + 5 * 8 / n,
    }
    assert held.sum() == n
    for rule, score in expected.items():
        assert boundary_gui.fit(IMAGE, rule=rule, **settings).candidates[4].score == pytest.approx(score)


def test_a_classifier_is_held_out_by_its_error_rate_and_pays_by_the_margin():
    settings = {"family": "histogram", "holdout_share": 0.5, **KNOWN}
    held = explain.split(Fitter(IMAGE), Settings(rule="holdout", **settings))
    error = np.mean((boundary_gui.fit(IMAGE, pieces=3, exclude=held, **settings).mask != IMAGE)[held])
    found = boundary_gui.fit(IMAGE, rule="penalized-holdout", **settings).candidates[2]
    assert found.score == pytest.approx(error + 9 * (2 / (300 * 0.6) + 1 / 900))


def test_two_folds_are_the_two_halves():
    held = explain.split(Fitter(IMAGE), Settings(rule="vfold", folds=2, **KNOWN))
    masks = [boundary_gui.fit(IMAGE, pieces=5, exclude=part, **KNOWN).mask for part in (held, ~held)]
    expected = np.mean((IMAGE - np.where(np.where(held, *masks), 0.8, 0.2)) ** 2)
    assert candidate("steps", "vfold", 5, folds=2).score == pytest.approx(expected)


def test_free_breaks_weigh_by_their_number():
    found = candidate("adaptive-steps", "likelihood-holdout", 3, holdout_share=0.5)
    assert found.penalty == pytest.approx((3 + log(comb(29, 2))) * 8 / 300)


def test_correlated_pixels_are_held_out_in_blocks():
    image = simulation.noisy(simulation.region("wave", (128, 128)), (0, 2), "correlated")
    held = explain.split(Fitter(image), Settings(rule="holdout"))
    assert np.mean(held[1:] == held[:-1]) > 0.85


@pytest.mark.parametrize("family", registry.FAMILIES)
@pytest.mark.parametrize("points", [False, True])
def test_every_pairing_runs_or_is_refused_with_its_reason(family, points, monkeypatch):
    monkeypatch.setattr(collection, "SIGN_DRAWS", 1)
    y, x = np.indices((ROWS, COLUMNS))
    arc = simulation.noisy(y > 7 + (x - 15) ** 2 / 40, (0.1, 0.9))  # which a conic and a polygon can follow
    fitter = Fitter(simulation.scatter("line", (0.05, 0.95), 50) if points else arc)
    for rule in registry.RULES:
        settings = Settings("horizon", family, rule, folds=2, force=True)
        if reason := registry.refusal(family, rule):
            with pytest.raises(boundary_gui.InputError, match=reason):
                fitter.fit(settings)
        elif rule == "leave-one-out" and family == "fourier":  # it scores only outlines
            with pytest.raises(boundary_gui.InputError, match="cannot follow this edge"):
                fitter.fit(settings)
        else:
            fit = fitter.fit(settings)
            assert fit.chosen.family == family
            assert fit.chosen.score == pytest.approx(min(c.score for c in fit.candidates))
