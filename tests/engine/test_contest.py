"""Every family under one rule, and the user's own classifiers among them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import boundary_gui
from boundary_gui import InputError, Points, cli
from boundary_gui.engine import explain, registry, simulation
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.selection import collection
from boundary_gui.engine.settings import Settings
from boundary_gui.files.document import Document
from boundary_gui.files.project import save_project

IMAGE = simulation.noisy(simulation.region("wave", (24, 32)), (0.1, 0.9))
X, Y = np.random.default_rng(0).random((2, 120)) * [[900], [0.02]]
STRIPES = Points(X, Y, X // 50 % 2)  # too fine for any family


class Stripes:
    def __init__(self, wrong=0):
        self.wrong, self.seen = wrong, None

    def fit(self, xy, label):
        self.seen = xy

    def predict(self, xy):
        return (xy[:, 0] // 50 + self.wrong) % 2


class Nearest:
    def fit(self, xy, label):
        self.xy, self.label = xy, label

    def predict(self, xy):
        return self.label[np.abs(xy[:, :1] - self.xy[:, 0]).argmin(axis=1)]


class Share(Nearest):
    def predict_proba(self, xy):
        return np.tile([1 - self.label.mean(), self.label.mean()], (len(xy), 1))


class Broken(Nearest):
    def fit(self, xy, label):
        raise ValueError("too few neighbours")


@pytest.mark.parametrize("points", [False, True])
def test_all_the_families_that_a_rule_can_score_compete_under_it(points, monkeypatch):
    monkeypatch.setattr(collection, "SIGN_DRAWS", 1)
    fitter = Fitter(simulation.scatter("disc", (0.05, 0.95), 80) if points else IMAGE)
    for rule in registry.RULES.keys() - {"leave-one-out"}:
        fit = fitter.fit(Settings(family="all", rule=rule, folds=2, force=True))
        able = {family for family in registry.FAMILIES if not registry.refusal(family, rule)}
        assert {candidate.family for candidate in fit.candidates} == able
        assert fit.chosen.score == pytest.approx(min(candidate.score for candidate in fit.candidates))
        assert (fitter.fit(registry.showing(fit.settings, fit.chosen)).mask == fit.mask).all()


def test_a_candidate_scores_the_same_among_all_as_in_its_own_family():
    fitter = Fitter(IMAGE)
    among_all = fitter.fit(Settings(family="all", rule="vc")).candidates
    for family in ("steps", "polygon", "tree"):
        own = {c.size: c.score for c in fitter.fit(Settings(family=family, rule="vc")).candidates}
        assert all(c.score == pytest.approx(own[c.size]) for c in among_all if c.family == family)


def test_each_family_pays_its_own_price_under_the_default_penalty():
    listed = boundary_gui.fit(IMAGE, family="all", rule="penalty").candidates
    steps, tree = (next(c for c in listed if (c.family, c.size) == (name, 3)) for name in ("steps", "tree"))
    prices = registry.FAMILIES["tree"].price / registry.FAMILIES["steps"].price
    assert tree.penalty / steps.penalty == pytest.approx(prices)


def test_only_free_curves_compete_for_a_trace():
    fit = boundary_gui.fit(IMAGE, family="all", rule="penalty", trace=[[(0, 12), (32, 12)]])
    assert {registry.FAMILIES[candidate.family].chart for candidate in fit.candidates} == {"tubes"}


def test_a_users_classifier_wins_where_it_is_best_and_is_left_untouched():
    given = {"stripes": Stripes(), "contrary": Stripes(wrong=1)}
    fit = boundary_gui.fit(STRIPES, classifiers=given, rule="holdout")
    scores = {candidate.family: candidate.score for candidate in fit.candidates}
    assert (fit.chosen.family, scores["stripes"], scores["contrary"]) == ("stripes", 0, pytest.approx(1))
    assert scores.keys() == {*registry.FAMILIES, *given}
    assert "'stripes'" in fit.summary
    assert len(fit.curves) == 17
    assert given["stripes"].seen is None


@pytest.mark.parametrize("rule", [name for name, rule in registry.RULES.items() if rule.splits])
def test_a_users_classifier_is_a_family_that_can_be_named(rule):
    fit = boundary_gui.fit(STRIPES, classifiers={"mine": Stripes()}, family="mine", rule=rule)
    assert [candidate.family for candidate in fit.candidates] == ["mine"]
    assert np.isfinite(fit.chosen.score)


def test_a_users_classifier_is_scored_on_points_that_it_never_saw():
    fitter = Fitter(STRIPES, classifiers={"nearest": Nearest(), "share": Share()})
    settings = Settings(family="nearest", rule="holdout", seed=4)
    held, blind, xy = explain.split(fitter, settings), Nearest(), np.c_[X, Y]
    blind.fit(xy[~held], STRIPES.label[~held])
    chosen = fitter.fit(settings).chosen
    assert chosen.held_out == pytest.approx(np.mean(blind.predict(xy[held]) != STRIPES.label[held]))
    assert chosen.held_out > chosen.trained == 0
    mean = STRIPES.label.mean()
    assert fitter.fit(Settings(family="share", pieces=1)).chosen.contrast == pytest.approx(mean * (1 - mean))


@pytest.mark.parametrize(
    ("data", "given", "words"),
    [
        (IMAGE, {"family": "all", "pieces": 3}, "belongs to one family"),
        (IMAGE / 2 + np.linspace(0, 0.1, 32), {"family": "all", "rule": "vc"}, "labels of 0 and 1"),
        (IMAGE, {"classifiers": {"mine": Nearest()}}, "not to images"),
        (STRIPES, {"classifiers": [Nearest()]}, "dictionary"),
        (STRIPES, {"classifiers": {"tree": Nearest()}}, "name that no family has"),
        (STRIPES, {"classifiers": {"mine": Nearest}}, "an object with"),
        (STRIPES, {"classifiers": {"mine": Nearest()}, "rule": "slope"}, "holds data out"),
        (STRIPES, {"classifiers": {"mine": Broken()}, "family": "mine"}, "'mine' failed: too few"),
    ],
)
def test_a_contest_that_has_no_meaning_is_refused(data, given, words):
    with pytest.raises(InputError, match=words):
        boundary_gui.fit(data, **given)


@pytest.mark.external
def test_hold_out_among_all_on_ripley(data):
    train, test = (boundary_gui.load(data / f"points/ripley_{part}.csv") for part in ("train", "test"))
    fits = [boundary_gui.fit(train, family="all", rule="holdout", seed=seed) for seed in range(10)]
    assert np.mean([fit.predict(test.x, test.y) != test.label for fit in fits]) <= 0.11


def test_a_users_classifier_predicts_as_it_does_itself():
    fit = boundary_gui.fit(STRIPES, classifiers={"mine": Stripes()}, family="mine")
    x = np.random.default_rng(1).uniform(-500, 2000, (20, 30))
    assert (fit.predict(x, 0.01) == x // 50 % 2).all()


def test_all_survives_a_project_and_the_command_line(tmp_path):
    settings = Settings(family="all", rule="penalty")
    save_project(tmp_path / "a.boundary", replace(Document.of(IMAGE), settings=settings))
    assert boundary_gui.load_project(tmp_path / "a.boundary").settings.family == "all"
    words = ["--family", "all", "--rule", "vc", "--out", str(tmp_path / "a.json")]
    assert cli.main(["fit", str(tmp_path / "a.boundary"), *words]) == 0
    listed = json.loads((tmp_path / "a.json").read_text())["candidates"]
    assert {"steps", "polygon", "tree"} <= {candidate["family"] for candidate in listed}
