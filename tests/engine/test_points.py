"""Labelled points."""

import numpy as np
import pytest

import boundary_gui
from boundary_gui import InputError, Points
from boundary_gui.engine import registry, simulation
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.settings import Settings

X, Y = (np.mgrid[:50, :50].reshape(2, -1) + 0.5) / 50


@pytest.mark.parametrize("label", [[-1, 1], [False, True], ["fail", "pass"], [1, 2]])
def test_the_greater_label_is_one(label):
    assert Points([0, 1], [0, 1], label).label.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (([0, 1], [0], [0, 1]), "same length"),
        (([0, np.nan], [0, 1], [0, 1]), "missing"),
        (([0, 1, 2], [0, 1, 2], [0, 1, 2]), "two classes"),
        ((["a"], [0], [0]), "numbers"),
    ],
)
def test_bad_points_are_refused(columns, words):
    with pytest.raises(InputError, match=words):
        Points(*columns)


def test_every_family_competes_and_units_do_not_matter():
    points = simulation.scatter("ellipse", (0.15, 0.85), 600)
    fitter = Fitter(points)
    fit = fitter.fit(Settings(folds=3))
    assert {candidate.family for candidate in fit.candidates} == set(registry.FAMILIES)
    assert fit.chosen.score == pytest.approx(min(candidate.score for candidate in fit.candidates), abs=1e-13)
    assert np.mean(fit.predict(X, Y) != simulation.inside("ellipse", X, Y)) < 0.05
    stretched = Points(3e6 + 1e5 * points.x, 1e-4 * points.y, points.label)
    shown = Fitter(stretched).fit(registry.showing(Settings(), fit.chosen))
    assert (shown.predict(3e6 + 1e5 * X, 1e-4 * Y) == fit.predict(X, Y)).all()


@pytest.mark.parametrize("chance", [0, 0.5, 0.8, 1])
def test_labels_that_ignore_the_place_give_no_boundary_and_the_commoner_class(chance):
    points = simulation.scatter("disc", (chance, chance), 100)
    fit = boundary_gui.fit(points, folds=3)
    assert not fit.found
    assert (fit.predict(X, Y) == (points.label.mean() > 0.5)).all()


@pytest.mark.parametrize("family", ["steps", "kernel", "smooth"])
@pytest.mark.parametrize("cut", [0.3, 0.5])
def test_the_boundary_lies_where_the_probability_crosses_the_cut(family, cut):
    x, y, lot = np.random.default_rng(0).random((3, 40_000))
    fit = boundary_gui.fit(Points(x, y, lot < y), family=family, pieces=3, cut=cut)
    assert fit.curves[0].xy[:, 1] == pytest.approx(cut, abs=0.06)


def test_a_stray_point_does_not_squash_the_rest():
    points = simulation.scatter("disc", (0.1, 0.9), 1000)
    fit = boundary_gui.fit(
        Points(np.r_[-9999, points.x[1:]], points.y, points.label), family="smooth", pieces=6
    )
    assert np.mean(fit.predict(X, Y) != simulation.inside("disc", X, Y)) < 0.03


@pytest.mark.external
def test_ripley(data):
    train, test = (boundary_gui.load(data / f"points/ripley_{part}.csv") for part in ("train", "test"))
    errors = [
        np.mean(boundary_gui.fit(train, seed=s).predict(test.x, test.y) != test.label) for s in range(3)
    ]
    assert np.mean(errors) <= 0.105
