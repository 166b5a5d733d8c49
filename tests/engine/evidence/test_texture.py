import numpy as np
from numpy.testing import assert_array_equal

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.engine.evidence.texture import texture


def test_grain_is_the_mean_root_difference_from_known_neighbours():
    values = np.array([[0, 9, 9], [4, 200, 25]], np.uint8)
    assert_array_equal(texture(values, values != 200), [[2.5, 1.5, 2], [2, np.nan, 4]])


def test_bands_leave_no_seams():
    image = np.random.default_rng(0).random((30, 20_000))
    np.testing.assert_allclose(texture(image), texture(image.T).T, rtol=1e-6)


def test_regions_of_one_brightness_are_told_apart_by_their_grain():
    truth = simulation.region("disc", (128, 160))
    image = np.random.default_rng(0).normal(100, np.where(truth, 20, 8))
    assert (boundary_gui.fit(image, texture=True).mask != truth).mean() < 0.015
