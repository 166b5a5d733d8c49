from dataclasses import replace

import numpy as np
import pytest

from boundary_gui import InputError
from boundary_gui.engine import progress
from boundary_gui.engine.study import BEST, BOUND, Study, rate, run


@pytest.mark.parametrize(("shape", "exponent"), [("wave", -1 / 2), ("brownian", -1 / 3)])
def test_the_error_falls_at_the_rate_of_the_theory(shape, exponent):
    outcome = run(Study(shape, values=(128, 512), rules=("penalty",), repeats=8))
    assert outcome.exponents["penalty"] == pytest.approx(exponent, abs=0.07)
    assert (outcome.risks[BEST] <= outcome.risks["penalty"]).all()
    assert np.divide(*outcome.theories[f"n^{exponent:.2f}"][::-1]) == pytest.approx(16**exponent)


@pytest.mark.parametrize("points", [False, True])
def test_hold_out_stays_within_its_bound_and_beats_vc(points):
    outcome = run(Study("wave", "margin", (0.2, 0.9), "steps", points=points, side=128, repeats=3))
    assert (outcome.risks["holdout"] < outcome.theories[BOUND]).all()
    assert (outcome.risks["holdout"] < outcome.risks["vc"]).all()
    assert outcome.table()[0][:6] == ["Margin h", "holdout", "vc", BEST, "h^0.00", BOUND]


def test_the_usual_margin_study_shows_hold_out_at_the_fast_rate_and_vc_not():
    outcome = run(Study(vary="margin", values=(0.15, 0.6), repeats=3))
    assert "h^-1.00" in outcome.theories
    assert outcome.exponents["holdout"] == pytest.approx(-1, abs=0.4)
    assert outcome.exponents["vc"] > 0


@pytest.mark.parametrize(
    ("shape", "family", "soft", "expected"),
    [
        ("terraces", "steps", False, 1 / 2),
        ("terraces", "adaptive-steps", False, 1),
        ("wave", "polygon", False, 2 / 3),
        ("line", "polygon", True, 2 / 3),
        ("wave", "steps", True, 1 / 2),
    ],
)
def test_the_rate_follows_from_what_the_family_holds_and_from_the_edge(shape, family, soft, expected):
    assert rate(Study(shape, family=family, soft=soft)) == pytest.approx(expected)


def test_a_soft_edge_is_judged_by_its_excess_risk():
    outcome = run(Study(values=(64, 256), rules=("holdout",), repeats=4, soft=True))
    assert outcome.y_label == "Excess risk"
    assert outcome.exponents[BEST] == pytest.approx(-1 / 2, abs=0.15)


def test_standard_errors_are_those_of_the_repeats():
    study = Study(values=(32,), rules=("penalty",), repeats=3)
    singles = [run(replace(study, repeats=1, seed=seed)).risks["penalty"][0] for seed in range(3)]
    assert run(study).errors["penalty"] == pytest.approx([np.std(singles, ddof=1) / np.sqrt(3)])


def test_progress_only_rises():
    shares = []
    with progress.watching(lambda done, _: done is None or shares.append(done)):
        run(Study(values=(16, 32), repeats=2))
    assert shares == sorted(shares)
    assert set(shares) == {0, 0.25, 0.5, 0.75}


@pytest.mark.parametrize(
    "given", [{"shape": "cube"}, {"shape": "ring"}, {"repeats": 0}, {"values": (1e6,)}, {"rules": ("x",)}]
)
def test_a_study_that_cannot_run_is_refused(given):
    with pytest.raises(InputError):
        run(Study(**given))
