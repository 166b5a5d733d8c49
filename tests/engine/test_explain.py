import numpy as np
import pytest

from boundary_gui.engine import registry, simulation
from boundary_gui.engine.explain import compare, explain
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.settings import Settings


@pytest.mark.parametrize("shape", ["wave", "blobs"])
def test_the_plots_agree_with_the_fits_that_they_explain(shape):
    fitter = Fitter(simulation.noisy(simulation.region(shape, (100, 120)), (0.25, 0.75)))
    shown = explain(fitter, Settings(pieces=7))
    assert shown.chosen.size == 7
    assert abs(fitter.fit(Settings(constant=shown.constant)).chosen.size - 7) == np.abs(shown.sizes - 7).min()
    held = explain(fitter, Settings(rule="holdout"))
    assert held.chosen.size == fitter.fit(Settings(rule="holdout")).chosen.size
    assert held.chosen.held_out == pytest.approx(min(candidate.held_out for candidate in held.candidates))
    default = fitter.fit(Settings(rule="penalty")).constant
    for rule, minimal in (("jump", shown.jump), ("slope", shown.slope)):
        expected = default if np.isnan(minimal) else 2 * minimal
        assert fitter.fit(Settings(rule=rule)).constant == expected
    for constant, size in zip(shown.constants, shown.sizes):
        assert fitter.fit(Settings(constant=constant * 1.0001)).chosen.size == size


@pytest.mark.parametrize("family", ["steps", "histogram"])
def test_rules_side_by_side_are_the_rules_one_by_one(family):
    truth = simulation.region("wave", (50, 60))
    fitter = Fitter(simulation.noisy(truth, (0.1, 0.6)))
    verdicts = compare(fitter, Settings(family=family, pieces=3), truth)
    assert [verdict.rule for verdict in verdicts] == [
        rule for rule in registry.RULES if rule != "leave-one-out"
    ]
    for verdict in verdicts:
        fit = fitter.fit(Settings(family=family, rule=verdict.rule))
        assert verdict.size == fit.chosen.size
        assert not fit.found or verdict.true_error == pytest.approx(np.mean(fit.mask != truth))
