"""Auto and the sliders are one engine: a name means one model, and a contrast is that of its picture."""

import sys
import types

import numpy as np
import pytest
import shapely
from scipy import ndimage

import boundary_gui
from boundary_gui.engine import registry, simulation
from boundary_gui.engine.families._posterior import banded, followed
from boundary_gui.engine.fitting import Fitter
from boundary_gui.engine.settings import Settings

SIZE = (120, 150)
Y, X = np.indices(SIZE) + 0.5
FREE = [name for name, family in registry.FAMILIES.items() if family.chart == "tubes"]


def scene(shape, levels=(0.25, 0.75), seed=0):
    truth = simulation.region(shape, SIZE, seed) if isinstance(shape, str) else shape
    return simulation.noisy(truth, levels, seed=seed), truth


def hoop(corners, width):
    turn = 0.3 + 2 * np.pi * np.arange(corners) / corners
    outline = shapely.LinearRing(np.c_[75 + 48 * np.cos(turn), 60 + 48 * np.sin(turn)])
    return shapely.contains_xy(outline.buffer(width / 2, join_style="mitre"), X, Y)


def residual(image, fit):
    return np.mean((image - fit.probability(X, Y)) ** 2)


@pytest.mark.parametrize("shape", [*(name for name in simulation.SHAPES if name != "blobs"), "hoop", "clean"])
def test_autos_family_and_size_give_its_curves_again(shape):
    image = (
        simulation.region("star", SIZE)
        if shape == "clean"
        else scene(hoop(4, 14) if shape == "hoop" else shape)[0]
    )
    auto = boundary_gui.fit(image)
    named = boundary_gui.fit(image, family=auto.chosen.family, pieces=auto.chosen.size)
    for curve, again in zip(auto.curves, named.curves, strict=True):
        if curve.chosen.family == auto.chosen.family:
            assert (again.xy == curve.xy).all()
            assert (again.band == curve.band).all()


def test_auto_is_its_rule():
    image, _ = scene("star")
    auto, ruled = boundary_gui.fit(image), boundary_gui.fit(image, rule="leave-one-out")
    assert auto.summary == ruled.summary
    assert "held" not in auto.summary
    assert auto.chosen.score == min(each.held_out + each.penalty for each in auto.candidates)


@pytest.mark.parametrize("shape", ["wave", "ellipse", "horseshoe"])
def test_each_of_autos_candidates_has_the_contrast_of_its_own_picture(shape):
    image, _ = scene(shape)
    for candidate in boundary_gui.fit(image).candidates:
        shown = boundary_gui.fit(image, family=candidate.family, rule="leave-one-out")
        assert candidate.contrast == pytest.approx(residual(image, shown), abs=1e-9)


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("family", FREE)
def test_a_small_size_underfits_a_hoop_but_never_turns_it_inside_out(family, dark):
    image, truth = scene(hoop(6, 10) != dark)
    fitter = Fitter(image)
    for settings in (Settings(family=family, pieces=3), Settings(family=family, constant=1000)):
        fit = fitter.fit(settings)
        assert np.mean(fit.mask != truth) < 1.3 * hoop(6, 10).mean()
        assert fit.chosen.contrast == pytest.approx(residual(image, fit), abs=1e-4)
    assert np.mean(fitter.fit(Settings(family=family, constant=0.3)).mask != truth) < 0.06


@pytest.mark.parametrize("shape", ["wave", "triangle", "star", "blobs"])
@pytest.mark.parametrize("family", [name for name, family in registry.FAMILIES.items() if family.nested])
def test_contrast_never_rises_with_size_in_a_nested_family(family, shape):
    fitter = Fitter(scene(shape)[0])
    listed = fitter.fit(Settings(family=family, rule="penalty")).candidates
    assert (np.diff([each.size for each in listed]) > 0).all()
    assert (np.diff([each.contrast for each in listed]) < 1e-12).all()
    given = [fitter.fit(Settings(family=family, pieces=each.size)).chosen.contrast for each in listed[:12]]
    assert (np.diff(given) < 1e-12).all()


@pytest.mark.parametrize("family", ["steps", *FREE])
def test_a_fit_set_by_hand_has_a_band_that_holds_a_truth_of_its_own_kind(family):
    held = []
    for seed in range(6):
        image, _ = scene(Y > 60, (0.35, 0.65), seed)
        low, high = (
            boundary_gui.fit(image, geometry="horizon", family=family, pieces=6).curves[0].band[..., 1]
        )
        held.append(np.mean((low <= 60) & (high >= 60)))
        assert np.mean(high - low) < 12
    assert np.mean(held) > 0.85


def test_a_new_family_is_one_module_and_one_entry(monkeypatch):
    """A level line, whose one parameter is its height."""

    def suggest(chart, curve):
        from boundary_gui.engine.charts.plane import Model

        tube = chart.edge(curve).tube
        slopes = 1 / tube.normal[:, 1:]
        model, start = Model("level", 1, curve=curve), tube.xy[:1, 1]
        return followed(chart, model, lambda q: ((q - tube.xy[:, 1]) * slopes[:, 0], slopes), start, 1, "")

    def propose(chart, wanted):
        return [suggest(chart, m.curve) or banded(chart, m, chart.outline(m.curve), 1) for m in wanted]

    module = types.SimpleNamespace(sizes=lambda chart, model: (1, 1), suggest=suggest, propose=propose)
    monkeypatch.setitem(sys.modules, "boundary_gui.engine.families.level", module)
    monkeypatch.setitem(
        registry.FAMILIES, "level", registry.Family("level", "lines", "", "tubes", 1, 4, patience=8)
    )
    image, truth = scene(Y > 60.2)
    fitter = Fitter(image)
    assert "level" in {candidate.family for candidate in fitter.fit(Settings()).candidates}
    for settings in (
        Settings(family="level", pieces=1),
        *(Settings(family="level", rule=rule) for rule in registry.RULES),
    ):
        fit = fitter.fit(settings)
        assert (fit.chosen.family, (fit.mask != truth).sum()) == ("level", 0)


@pytest.mark.parametrize("seed", range(40))
def test_regions_tile_the_view_whatever_is_asked_for(seed):
    rng = np.random.default_rng(seed)
    size = tuple(rng.integers(12, 90, 2))
    truth = ndimage.gaussian_filter(rng.normal(size=size), rng.uniform(3, 9)) > 0
    y, x = (np.indices(size).T + 0.5 - np.divide(size, 2)).T
    fit = boundary_gui.fit(
        truth if seed % 4 == 0 else simulation.noisy(truth, (0.1, 0.9), seed=seed),
        family=rng.choice(FREE),
        pieces=int(rng.integers(1, 5)),
        exclude=[None, np.hypot(x / size[1], y / size[0]) > 0.48, np.abs(x) < 2][seed % 3],
        side="bright",
    )
    areas = [shapely.Polygon(region.rings[0], region.rings[1:]).area for region in fit.regions]
    assert not fit.found or sum(areas) == pytest.approx(
        sum(shapely.Polygon(part).area for part in fit.view.parts)
    )
    assert {region.level for region in fit.regions} <= {0, 1}
    assert not fit.found or ((fit.labels > 0) == fit.mask).all()


def test_layers_that_both_darken_are_regions_that_share_their_curves():
    image = np.random.default_rng(0).normal(200 - 60 * (Y > 30) - 60 * (Y > 80), 10)
    fit = boundary_gui.fit(image, trace=[[(0, 33), (150, 28)], [(0, 77), (150, 83)]], side="bright")
    assert sorted((region.level, len(region.curves)) for region in fit.regions) == [(0, 1), (1, 2), (2, 1)]
    assert np.bincount(fit.labels.ravel()).tolist() == [40 * 150, 50 * 150, 30 * 150]


def test_a_mend_brings_its_own_uncertainty():
    shelf = 60 - np.clip(30 - np.abs(X - 75), 0, 15)
    image = np.random.default_rng(0).normal(0.25 * (shelf < Y) + 2.75 * (60 + np.sin(X / 9) < Y), 0.2)
    stroke = [(35, 61), (47, 57), (61, 47), (89, 43), (103, 57), (115, 59)]
    before, after = (boundary_gui.fit(image, geometry="horizon", mend=mend) for mend in ([], [stroke]))
    assert after.predict(75, 52) and not before.predict(75, 52)
    assert after.curves[0].area_error > 1.2 * before.curves[0].area_error


def test_the_summary_and_the_contrast_follow_a_deletion():
    image, _ = scene("blobs")
    before = boundary_gui.fit(image)
    after = boundary_gui.fit(image, delete=[before.curves[2].xy[0]])
    assert before.summary.startswith("3 curves") and after.summary.startswith("2 curves")
    assert "1 more was deleted" in after.summary
    assert after.chosen.contrast == pytest.approx(residual(image, after))


def test_a_curve_whose_end_runs_along_a_row_keeps_its_side_of_the_frame():
    edge = 20 + 30 * (Y < 40) + 25 * (Y < 20)
    image, truth = scene((edge < X) & (Y < 90), (0.05, 0.95))
    for size in (1, 5):
        assert np.mean(boundary_gui.fit(image, family="random-walk", pieces=size).mask != truth) < 0.02
