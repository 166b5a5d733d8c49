"""The search gives the same first curves however the image is flipped or inverted."""

import numpy as np
import pytest
from scipy import ndimage

from boundary_gui.engine.evidence.images import sample_of
from boundary_gui.engine.initial.topology import facing_of
from boundary_gui.engine.selection.problem import Problem
from boundary_gui.engine.settings import Settings

Y, X = np.indices((101, 127)) + 0.5


def cluttered(seed):
    """A front under a glow, among blotches that give the search many near-ties."""
    rng = np.random.default_rng(seed)
    blotches = 6 * ndimage.gaussian_filter(rng.normal(size=X.shape), 3)
    light = 1 + X / 80 + (Y / 100) ** 2
    return light * (2 + 2 * (40 + X / 5 < Y) + blotches) + rng.normal(0, 0.6, X.shape)


def searched(image, geometry):
    problem = Problem(sample_of(image, None), Settings(geometry=geometry))
    (first,) = problem.first
    low, contrast = (level + 0 * X for level in first.evidence.light.over(X[0], Y[:, 0]))
    return problem.sample.inside(first.curves), low, contrast, first.facing


@pytest.mark.parametrize("geometry", ["regions", "horizon"])
@pytest.mark.parametrize(("across", "down"), [(1, -1), (-1, 1), (-1, -1)])
def test_a_flip_flips_the_curves_the_light_and_the_facing(geometry, across, down):
    image = cluttered(0)
    *pictures, facing = searched(image, geometry)
    *flipped, turned = searched(image[::down, ::across], geometry)
    for one, other in zip(pictures, flipped):
        assert np.mean(~np.isclose(one[::down, ::across], other, atol=1e-5)) < 0.001
    assert turned == (facing and (facing[0] * across, facing[1] * down))


@pytest.mark.parametrize("seed", range(4))
def test_an_inversion_swaps_the_sides(seed):
    high, low, contrast, _ = searched(cluttered(seed), "regions")
    other, other_low, *_ = searched(-cluttered(seed), "regions")
    assert np.mean(other == high) < 0.01  # rounding can tip a cell, and the next rounds follow it
    assert np.allclose(other_low, 1 - low - contrast, atol=0.01)


def test_a_curve_that_doubles_back_faces_no_way():
    front = np.array([(0, 50), (60, 40), (55, 60), (127, 50)], float)
    hook = np.array([(127, 60), (10, 95), (70, 0)], float)
    assert facing_of(front, X.shape) == (0, 1)
    assert facing_of(hook, X.shape) is None
