from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import boundary_gui
from boundary_gui import InputError, Points
from boundary_gui.engine import progress, registry, simulation
from boundary_gui.engine.families import steps
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.settings import Settings


def scene(shape, size=(60, 80)):
    truth = simulation.region(shape, size)
    return simulation.noisy(truth, (0.15, 0.85)), truth


WAVE, TRUTH = scene("wave")


@pytest.mark.parametrize(
    ("shape", "given", "family", "words"),
    [
        ("wave", {"pieces": 6}, "steps", "6 pieces, as set"),
        ("disc", {"pieces": 6}, "polygon", "6 corners, as set"),
        ("wave", {"constant": 0.4}, "steps", "K = 0.4"),
        ("ring", {"constant": 0.4}, "polygon", "K = 0.4"),
        ("wave", {"family": "smooth"}, "smooth", "5 held-out folds"),
        ("disc", {"rule": "holdout"}, "polygon", "35% held out"),
        ("wave", {"degree": 2, "pieces": 3}, "polynomial", "of degree 2"),
    ],
)
def test_what_is_given_decides_the_family_and_the_rule(shape, given, family, words):
    fit = boundary_gui.fit(scene(shape)[0], **given)
    assert fit.chosen.family == family
    assert words in fit.summary


@pytest.mark.parametrize("family", registry.FAMILIES)
def test_a_candidate_can_be_shown_and_its_contrast_is_the_mean_squared_residual(family):
    fit = boundary_gui.fit(WAVE, family=family, rule="penalty")
    y, x = np.mgrid[:60, :80] + 0.5
    for candidate in (fit.chosen, fit.candidates[len(fit.candidates) // 4]):
        shown = Fitter(WAVE).fit(registry.showing(fit.settings, candidate))
        assert candidate.contrast == pytest.approx(np.mean((WAVE - shown.probability(x, y)) ** 2))
        assert (shown.predict(x, y) == shown.mask).all()
    assert np.mean(fit.mask != TRUTH) < 0.06


@pytest.mark.parametrize("given", [{"pieces": 30}, {"family": "smooth", "rule": "holdout"}])
def test_uneven_light_is_evened_out(given):
    truth = simulation.region("wave", (120, 160))
    image = 0.3 * simulation.noisy(truth, (0, 4), "gaussian") + np.linspace(0, 3, 160)
    assert np.mean(boundary_gui.fit(image, geometry="horizon", **given).mask != truth) < 0.015


def test_a_trace_picks_one_layer_by_its_own_levels():
    y, x = np.mgrid[:120, :160] + 0.5
    depth = y - 6 * np.sin(x / 20)
    image = np.digitize(depth, (30, 80)).choose([0, 10, 11]) + np.random.default_rng(0).normal(
        0, 0.4, x.shape
    )
    fit = boundary_gui.fit(image, trace=[[(0, 80), (160, 80)]], trace_width=12, family="smooth", pieces=8)
    x, y = fit.curves[0].xy.T
    assert y == pytest.approx(80 + 6 * np.sin(x / 20), abs=1.5)


def test_a_new_constant_refits_nothing_and_new_levels_do(monkeypatch):
    fitter, calls, propose = Fitter(WAVE), [], steps.propose
    monkeypatch.setattr(steps, "propose", lambda *given: calls.append(1) or propose(*given))
    sizes = [fitter.fit(Settings("horizon", constant=k)).chosen.size for k in (0.01, 2, 30)]
    assert (len(calls), sizes) == (1, sorted(set(sizes), reverse=True))
    fitter.fit(Settings("horizon", constant=1, levels=(0.1, 0.9)))
    assert len(calls) == 2


@pytest.mark.parametrize("patience", [0, 3, 40, 200])
def test_a_cancelled_fit_leaves_the_fitter_sound(patience):
    fitter, settings, left = Fitter(WAVE), Settings(family="polynomial", folds=2), iter(range(patience))

    def watcher(*_):
        if next(left, None) is None:
            raise progress.Cancelled

    with pytest.raises(progress.Cancelled), progress.watching(watcher):
        fitter.fit(settings)
    assert fitter.fit(settings).chosen.score == Fitter(WAVE).fit(settings).chosen.score


def test_missing_and_excluded_pixels_are_ignored():
    hidden = np.zeros(WAVE.shape, bool)
    hidden[:10] = True
    missing = boundary_gui.fit(np.where(hidden, np.nan, WAVE), geometry="horizon", pieces=8)
    excluded = boundary_gui.fit(np.where(hidden, 999.0, WAVE), geometry="horizon", pieces=8, exclude=hidden)
    assert (missing.mask == excluded.mask).all()
    assert np.mean(missing.mask != TRUTH) < 0.05


@pytest.mark.parametrize("family", registry.FAMILIES)
def test_a_constant_image_or_pure_noise_has_no_boundary(family):
    assert not boundary_gui.fit(np.full((20, 20), 7.0), family=family, pieces=3).found
    noise = np.random.default_rng(1).random((48, 48))
    assert not boundary_gui.fit(noise, geometry="horizon", family=family, rule="penalty").found


@pytest.mark.parametrize("given", [{}, {"pieces": 12}])
def test_deleting_takes_a_curve_nearby_and_any_inside_it(given):
    ring, _ = scene("ring", (80, 80))
    image = np.hstack([ring, scene("disc", (80, 80))[0]])
    curves = boundary_gui.fit(image, **given).curves
    assert len(curves) == len(boundary_gui.fit(image, delete=[(80, 0)], **given).curves) == 3
    without_hole = boundary_gui.fit(image, delete=[curves[-1].xy[0] + 1], **given)
    assert (len(without_hole.curves), without_hole.mask[40, 40]) == (2, True)
    without_ring = boundary_gui.fit(image, delete=[(5, 40)], **given)
    assert (len(without_ring.curves), without_ring.mask[:, :80].any()) == (1, False)


@pytest.mark.parametrize(
    ("data", "given", "words"),
    [
        (WAVE, {"trace": [[(0, 9), (1e9, 9)]]}, "far outside"),
        (WAVE, {"exclude": [[1], [1, 0]]}, "rectangular"),
        ("scan.tif", {}, "with `load`"),
        (WAVE, {"texture": "no"}, "True or False"),
        (np.zeros((1, 1)), {}, "too small"),
        (np.zeros((4, 4, 3)), {}, "two dimensions"),
        ([["a", "b"], ["c", "d"]], {}, "real numbers"),
        (np.full((5, 5), np.nan), {}, "Nothing is left"),
        (WAVE, {"geometry": "horizon", "pieces": 81}, "at most 80 pieces"),
        (WAVE, {"pieces": 0}, "1 or more"),
        (WAVE, {"pieces": 2.5}, "whole number"),
        (WAVE, {"constant": -1}, "0 or more"),
        (WAVE, {"constant": np.nan}, "finite"),
        (WAVE, {"levels": (0.7, 0.3)}, "below the second"),
        (WAVE, {"levels": 3}, "two finite numbers"),
        (WAVE, {"family": "spline"}, "no family called"),
        (WAVE, {"family": "steps", "geometry": "regions"}, "not several regions"),
        (WAVE, {"family": "steps", "degree": 2}, "cannot be set"),
        (WAVE, {"degree": 4}, "1, 2, 3"),
        (WAVE, {"folds": 1}, "from 2"),
        (WAVE, {"holdout_share": 1}, "between 0 and 1"),
        (WAVE, {"exclude": np.zeros((2, 2))}, "shape"),
        (WAVE, {"trace": [[(1, 1)]]}, "two or more"),
        (WAVE + np.linspace(0, 0.1, 80), {"rule": "vc"}, "grey"),
        (Points([0, 1, 2, 3], [0, 1, 0, 1], [0, 0, 1, 1]), {"texture": True}, "not to points"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, given, words):
    with pytest.raises(InputError, match=words):
        boundary_gui.fit(data, **given)


def test_the_seed_fixes_the_split():
    settings = Settings("horizon", rule="holdout")
    first, again, other = (Fitter(WAVE).fit(replace(settings, seed=seed)).chosen.score for seed in (0, 0, 1))
    assert first == again != other


def test_a_classifiers_curves_carry_its_candidates():
    fit = boundary_gui.fit(WAVE, family="histogram", rule="penalty")
    assert fit.found and all((c.candidates, c.chosen) == (fit.candidates, fit.chosen) for c in fit.curves)


@pytest.mark.parametrize("seed", range(12))
def test_regions_that_meet_the_frame_keep_their_sides(seed):
    rng = np.random.default_rng(seed)
    truth = ndimage.gaussian_filter(rng.normal(size=(30, 150)), 5) > 0
    image = simulation.noisy(truth, (0.08, 0.92), seed=seed)
    fit = boundary_gui.fit(image, geometry="regions", constant=3)
    assert (fit.mask != truth).mean() < 0.1
    assert fit.chosen.contrast == pytest.approx(
        np.mean((image - np.take(fit.levels, fit.mask)) ** 2), abs=0.01
    )


@pytest.mark.parametrize("family", ["polygon", "smooth", "rough"])
def test_a_size_beyond_those_that_rules_try_is_fitted_on_demand(family):
    image, truth = scene("disc")
    fit = boundary_gui.fit(image, family=family, pieces=100)
    assert fit.chosen.size == 100 and (fit.mask != truth).mean() < 0.05


@pytest.mark.parametrize("seed", range(16))
def test_a_faint_horizon_is_not_taken_for_uneven_light(seed):
    truth = simulation.region("wave", (128, 128), seed)
    image = simulation.noisy(truth, (0.4, 0.6), seed=seed)
    fit = boundary_gui.fit(image, geometry="horizon", rule="penalty", force=True)
    assert (fit.mask != truth).mean() < 0.08
