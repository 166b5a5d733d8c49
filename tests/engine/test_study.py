import pytest

from boundary_gui import InputError
from boundary_gui.engine import progress
from boundary_gui.engine.study import BEST, Study, run


@pytest.mark.parametrize(("shape", "exponent"), [("wave", -1 / 2), ("brownian", -1 / 3)])
def test_the_error_falls_at_the_rate_of_the_theory(shape, exponent):
    outcome = run(Study(shape, values=(128, 512), rules=("penalty",), repeats=8))
    assert outcome.exponents["penalty"] == pytest.approx(exponent, abs=0.07)
    assert (outcome.risks[BEST] <= outcome.risks["penalty"]).all()
    assert outcome.theory[1] / outcome.theory[0] == pytest.approx(16**exponent)


@pytest.mark.parametrize("points", [False, True])
def test_hold_out_stays_within_its_bound_and_beats_vc(points):
    outcome = run(Study(vary="margin", values=(0.2, 0.9), rules=("holdout", "vc"), points=points, repeats=3))
    assert (outcome.risks["holdout"] < outcome.theory).all()
    assert (outcome.risks["holdout"] < outcome.risks["vc"]).all()
    assert outcome.table()[0] == ["Margin h", "holdout", "vc", BEST, "hold-out's bound"]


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
