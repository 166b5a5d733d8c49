import numpy as np
import pytest
import shapely

import boundary_gui
from boundary_gui.engine import simulation
from boundary_gui.engine.geometry.curves import length


def scene(shape, levels=(0.2, 0.8), size=(120, 150)):
    truth = simulation.region(shape, size)
    return simulation.noisy(truth, levels), truth


def test_three_corners_round_an_ellipse_are_a_triangle_with_its_true_contrast():
    truth = np.pad(scene("ellipse")[1], 30)  # room for the tips, which the frame would cut off
    image = simulation.noisy(truth, (0.2, 0.8))
    fit = boundary_gui.fit(image, pieces=3)
    assert len(fit.curves[0].xy) == 4
    assert fit.chosen.contrast == pytest.approx(np.mean((image - np.where(fit.mask, *fit.levels[::-1])) ** 2))
    # The best triangle misses 36% of an ellipse's area, and the largest inscribed one 59%.
    assert 0.34 < (fit.mask != truth).sum() / truth.sum() < 0.42


@pytest.mark.parametrize(
    ("shape", "family", "pieces"),
    [("triangle", "polygon", 3), ("zigzag", "polygon", 5), ("line", "rough", 2), ("disc", "smooth", 8)],
)
def test_a_shape_of_the_family_is_found_within_half_a_pixel(shape, family, pieces):
    image, truth = scene(shape)
    fit = boundary_gui.fit(image, family=family, pieces=pieces)
    assert len(fit.curves[0].breaks) == pieces
    assert (fit.mask != truth).sum() < 0.5 * length(fit.curves[0].xy)


@pytest.mark.parametrize("family", ["smooth", "polygon", "rough"])
def test_an_open_curve_ends_on_the_frame(family):
    image, _ = scene("wave")
    assert sorted(boundary_gui.fit(image, family=family, pieces=9).curves[0].xy[[0, -1], 0]) == [0, 150]


def test_sizes_scale_with_length():
    fit = boundary_gui.fit(scene("blobs")[0], pieces=17)
    assert [curve.chosen.size for curve in fit.curves] == pytest.approx([17, 14, 11], abs=1)


def test_under_a_shared_constant_each_curve_takes_its_own_size():
    y, x = np.mgrid[:120, :240]
    truth = ((abs(x - 60) < 45) & (abs(y - 60) < 45)) | (np.hypot(x - 180, y - 60) < 35)
    image = simulation.noisy(truth, (0.1, 0.9))
    fit = boundary_gui.fit(image, constant=0.6)
    square, disc = fit.curves
    assert square.chosen.size == 4 < disc.chosen.size
    assert fit.chosen.contrast == pytest.approx(np.mean((image - np.where(fit.mask, *fit.levels[::-1])) ** 2))
    assert all(curve.chosen.score == min(c.score for c in curve.candidates) for curve in fit.curves)


@pytest.mark.parametrize("family", ["smooth", "polygon", "rough"])
@pytest.mark.parametrize("pieces", [3, 5, 90])
def test_curves_never_cross(family, pieces):
    fit = boundary_gui.fit(scene("ring", (0.3, 0.7))[0], family=family, pieces=pieces)
    assert fit.found
    assert shapely.MultiLineString([curve.xy for curve in fit.curves]).is_simple
