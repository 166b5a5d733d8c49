import numpy as np
import pytest
from scipy import ndimage

from boundary_gui.engine.evidence import images, noise

SHAPE = (256, 256)


def measured(image):
    sample = images.sample_of(image, None)
    profile = noise.measure(sample)
    return np.sqrt(profile.variance) * sample.span, profile.grain


@pytest.mark.parametrize("seed", range(3))
def test_soft_objects_on_a_quiet_ground_are_not_its_noise(seed):
    rng = np.random.default_rng(seed)
    discs = ndimage.distance_transform_edt(rng.random(SHAPE) > 0.002) < 6
    deviation, grain = measured(ndimage.gaussian_filter(50.0 * discs, 1.2) + rng.normal(size=SHAPE))
    assert deviation < 8 and grain == 1


@pytest.mark.parametrize("look", [np.positive, np.exp, np.square])
def test_coarse_noise_of_any_tail_is_noise(look):
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=SHAPE), 3)
    assert measured(look(field / field.std()))[1] >= 4


def test_grain_beside_a_wide_flat_gap_is_no_crowd_of_objects():
    rng = np.random.default_rng(0)
    grain = 150 * ndimage.gaussian_filter(rng.normal(size=SHAPE), 1.5) * (abs(np.arange(256) - 128) > 62)
    assert measured(grain + rng.normal(0, 4, SHAPE))[1] >= 4


def test_correlated_noise_is_known_in_an_image_too_small_for_its_plateau():
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(96, 96)), 1.5)
    assert 0.7 < measured(field + (np.hypot(*np.ogrid[-48:48, -48:48]) < 28))[0] < 2  # the truth is 1


def test_an_enlarged_image_has_the_grain_of_its_original_pixels():
    rng = np.random.default_rng(0)
    scene = sum(width * ndimage.gaussian_filter(rng.normal(size=(64, 64)), width) for width in (0.7, 2, 5))
    assert measured(ndimage.zoom(scene, 8, order=1))[1] >= 4
