"""Seeded scenes that hold each part of the engine to its worth: without it, its limit is passed."""

import numpy as np
import pytest
from scipy import ndimage, special

import boundary_gui
from boundary_gui.engine import simulation

SIZE = (192, 192)
Y, X = np.indices(SIZE) + 0.5
SEEDS = range(4)


def wrong(scenes):
    return np.mean([(boundary_gui.fit(image).mask != truth).sum() for image, truth in scenes])


def simulated(shape, levels, noise="binary"):
    truths = [simulation.region(shape, SIZE, seed) for seed in SEEDS]
    return [(simulation.noisy(truth, levels, noise, seed), truth) for seed, truth in zip(SEEDS, truths)]


def lit(shape, draw):
    truths = [simulation.region(shape, SIZE, seed) for seed in SEEDS]
    return [(draw(truth, np.random.default_rng(seed)), truth) for seed, truth in zip(SEEDS, truths)]


def rippled(truth, rng):
    return rng.normal(truth + 0.4 * np.sin(X / 11) * np.cos(Y / 13), 0.3)


def vignetted(truth, rng):
    return rng.normal(truth - 3 * ((X - 96) ** 2 + (Y - 96) ** 2) / 96**2, 0.7)


PARTS = {
    "conics": (lambda: simulated("ellipse", (0.3, 0.7)), 25),
    "harmonics": (lambda: simulated("star", (0.3, 0.7)), 65),
    "polygons": (lambda: simulated("triangle", (0.3, 0.7)), 65),
    "the upright walk": (lambda: simulated("terraces", (0.3, 0.7)), 15),
    "the walk": (lambda: simulated("brownian", (0.15, 0.85)), 175),
    "the smooth penalty": (lambda: simulated("wave", (0.3, 0.7)), 72),
    "local strengths": (lambda: simulated("horseshoe", (0.25, 0.75)), 153),
    "whitening": (lambda: simulated("wave", (0, 1.5), "correlated"), 65),
    "unequal spread": (lambda: lit("wave", lambda truth, rng: rng.exponential(1 + 5 * truth)), 30),
    "local levels": (lambda: lit("wave", rippled), 18),
    "uneven light": (lambda: lit("blobs", vignetted), 30),
}


@pytest.mark.parametrize("part", PARTS)
def test_wrong_pixels(part):
    scenes, most = PARTS[part]
    assert wrong(scenes()) < most


def soft_error():
    """The mean distance, in pixels, from an edge blurred by three."""
    errors = []
    for seed in SEEDS:
        height = 96 + 20 * np.sin(X / 30 + seed)
        image = np.random.default_rng(seed).normal(special.ndtr((Y - height) / 3), 0.15)
        x, y = boundary_gui.fit(image).curves[0].xy.T
        errors.append(np.abs(y - 96 - 20 * np.sin(x / 30 + seed)).mean())
    return np.mean(errors)


def test_a_soft_edge_is_fitted_as_soft():
    assert soft_error() < 0.18


def standard_errors(**given):
    """The root mean square of areas' errors, each over its own standard error, on faint blobs."""
    errors = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        field = ndimage.gaussian_filter(rng.normal(size=(96, 96)), 10)
        truth = np.hypot(X - 48, Y - 48)[:96, :96] < 28 + 4 * field / field.std()
        (curve,) = (fit := boundary_gui.fit(simulation.noisy(truth, (0.33, 0.67), seed=seed), **given)).curves
        errors.append((int(fit.mask.sum()) - int(truth.sum())) / curve.area_error)
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("given", [{}, {"family": "polygon", "pieces": 12}])
def test_an_areas_standard_error_is_about_the_size_of_its_errors(given):
    assert 0.6 < standard_errors(**given) < 1.4
