"""Fronts that cross the image and keep their order."""

import numpy as np
import pytest
from scipy import ndimage

import boundary_gui

Y, X = np.indices((140, 200)) + 0.5
WAVE = 7 * np.sin(X / 30)
DEPTHS = (30, 42, 75, 110)


def layered(seed=0):
    clean = np.take([0, 3, 2, 2.8, 0.5], sum(depth + WAVE < Y for depth in DEPTHS))
    return ndimage.gaussian_filter(clean, 0.8) + 0.4 * np.random.default_rng(seed).normal(size=X.shape)


def positions(fit):
    return [row.values["position"] - WAVE.mean() for row in boundary_gui.measure(fit) if row.kind == "front"]


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_each_front_is_found_and_each_layer_is_a_region(turn):
    fit = boundary_gui.fit(turn(layered()), geometry="layers")
    assert positions(fit) == pytest.approx(DEPTHS, abs=0.3)
    assert np.bincount(fit.labels.ravel())[1:] / 200 == pytest.approx([12, 33, 35], abs=0.4)


def test_noise_has_no_layers():
    noises = (np.random.default_rng(seed).normal(size=X.shape) for seed in range(10))
    assert not any(boundary_gui.fit(noise, geometry="layers").found for noise in noises)


def test_fronts_are_removed_and_added():
    stroke = np.c_[X[0], 128 + WAVE[0]]
    edits = {"delete": [(100, 42 + WAVE[0, 100])], "trace": [stroke], "trace_follows": "exact"}
    fit = boundary_gui.fit(layered(), geometry="layers", trace_adds=True, **edits)
    assert positions(fit) == pytest.approx([30, 75, 110, 128], abs=0.3)


def test_fronts_that_would_cross_meet_instead():
    strokes = [[(0, 40), (200, 70)], [(0, 65), (200, 50)]]
    fit = boundary_gui.fit(layered(), geometry="layers", trace=strokes, trace_follows="exact")
    heights = [np.interp(X[0], *curve.xy[np.argsort(curve.xy[:, 0])].T) for curve in fit.curves]
    upper, lower = sorted(heights, key=np.mean)
    assert (upper <= lower).all()
    assert upper == pytest.approx(np.minimum(40 + 0.15 * X[0], 65 - 0.075 * X[0]), abs=0.1)
