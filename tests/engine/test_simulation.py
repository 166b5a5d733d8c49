import numpy as np
import pytest
from scipy import ndimage

from boundary_gui import InputError
from boundary_gui.engine import simulation
from boundary_gui.engine.simulation import NOISES, SHAPES, Noise

MASK = simulation.region("wave", (200, 300))


@pytest.mark.parametrize("kind", NOISES)
def test_noise_has_the_levels_as_its_means(kind):
    levels = NOISES[kind].levels
    image = simulation.noisy(MASK, levels, kind)
    assert (image[~MASK].mean(), image[MASK].mean()) == pytest.approx(levels, abs=0.05 * np.ptp(levels))


@pytest.mark.parametrize("kind", NOISES)
def test_a_stroke_changes_only_its_own_pixels(kind):
    noise, painted = Noise(kind, NOISES[kind].levels, 4), MASK.copy()
    painted[20:70, 50:60] ^= True
    before, after = noise.over(MASK), noise.over(painted)
    assert (before == after)[painted == MASK].all()
    assert (noise.over(painted, slice(20, 70)) == after[20:70]).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_has_its_stated_geometry(shape):
    mask = simulation.region(shape, (120, 120), 3)
    parts = ndimage.label(mask)[1] + ndimage.label(~mask)[1]
    found = "regions" if parts > 2 else "horizon" if mask[-1].all() else "outline"
    assert found == SHAPES[shape].geometry


def test_points_follow_a_drawn_mask():
    points = simulation.scatter(np.array([[False, True]]), (0, 1), 50)
    assert (points.label == (points.x > 0.5)).all()


def test_levels_that_the_noise_cannot_have_are_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        simulation.noisy(MASK, (0.5, 2))
