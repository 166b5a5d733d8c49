"""Touching objects, cuts and joins, label images, and outlines from elsewhere."""

import numpy as np
import pytest
import shapely
from scipy import ndimage

import boundary_gui
from boundary_gui import InputError
from boundary_gui.engine.objects import is_label_image
from boundary_gui.engine.objects.watershed import hills

Y, X = np.indices((100, 170)) + 0.5
CENTRES = ((35, 35), (71, 35), (81, 70), (135, 50))
DISTANCES = np.array([np.hypot(X - x, Y - y) for x, y in CENTRES])
TRUTH = (DISTANCES.argmin(axis=0) + 1) * (DISTANCES.min(axis=0) < 20)  # three that touch, and one alone


def noisy(clean, spread=0.1):
    return ndimage.gaussian_filter(1.0 * clean, 0.8) + spread * np.random.default_rng(0).normal(size=X.shape)


IMAGE = noisy(TRUTH > 0)


def objects(image=IMAGE, **settings):
    return boundary_gui.fit(image, geometry="objects", **settings)


def areas(fit):
    return sorted(row.values["area"] for row in boundary_gui.measure(fit))


def assert_are(fit, truth):
    found = [np.bincount(fit.labels[truth == k]).argmax() for k in range(truth.max() + 1)]
    assert len(set(found)) == len(found) == len(fit.objects) + 1
    assert np.mean(np.take(found, truth) != fit.labels) < 0.012


@pytest.mark.parametrize("seed", range(20))
def test_hills_are_the_tops_whose_every_way_up_dips_enough(seed):
    height = np.random.default_rng(seed).random(30)
    expected = 0
    for k, top in enumerate(height):
        ways = [height[min(j, k) : max(j, k) + 1].min() for j in np.flatnonzero(height > top)]
        expected += max(ways, default=0) < 0.6 * top
    assert hills(height[None], np.ones((1, 30), bool), 0.6).max() == expected


@pytest.mark.parametrize("image", [IMAGE, -IMAGE, TRUTH > 0], ids=["bright", "dark", "drawn"])
def test_necks_part_objects(image):
    fit = objects(image)
    assert_are(fit, TRUTH)
    assert areas(fit) == pytest.approx(sorted(np.bincount(TRUTH.ravel())[1:]), rel=0.03)
    assert sum(curve.divides for curve in fit.curves) == 2
    assert all(sum(k in r.curves for r in fit.regions) == 2 for k in range(len(fit.curves)))
    shapes = [shapely.Polygon(region.rings[0], region.rings[1:]) for region in fit.regions]
    assert sum(shapely.area(shapes)) == pytest.approx(X.size)


def test_a_dark_line_parts_objects_that_have_no_neck():
    oval = np.hypot((X - 85) / 45, (Y - 50) / 28) < 1
    assert len(objects(noisy(oval)).objects) == 1
    assert_are(objects(noisy(oval * np.where(np.abs(X - 85) < 2, 0.6, 1))), oval * (1 + (X > 85)))


def test_a_dome_reaches_nearly_to_its_rim():
    dome = np.sqrt(np.clip(1 - (DISTANCES[3] / 20) ** 2, 0, 1))
    (whole,), (half_height,) = areas(objects(noisy(dome, 0.03))), areas(boundary_gui.fit(noisy(dome, 0.03)))
    assert max(half_height, 0.85 * np.pi * 400) < whole < np.pi * 400


def test_a_stroke_cuts_and_a_click_joins_or_drops():
    cut = np.where((TRUTH == 4) & (X > 135), 5, TRUTH)
    assert_are(objects(split=[[(135, 20), (135, 80)]]), cut)
    assert_are(objects(delete=[(53, 35)]), np.array([0, 1, 1, 2, 3])[TRUTH])
    whole, less = objects(), objects(delete=[(15, 35)])
    assert np.array_equal(less.labels, whole.labels * (whole.labels != whole.labels[35, 35]))
    assert_are(objects(delete=[(155, 50)]), TRUTH % 4)


def test_a_label_image_opens_as_its_objects():
    assert_are(boundary_gui.fit(TRUTH.astype(np.uint16)), TRUTH)
    assert not any(map(is_label_image, (TRUTH * 60, (X // 30).astype(int), IMAGE, 1 * (TRUTH > 0))))


@pytest.mark.parametrize("sign", [1, -1])
def test_rough_outlines_become_exact(sign):
    rough = np.roll(ndimage.grey_dilation(TRUTH % 4, 3), 1, axis=1)
    assert_are(boundary_gui.fit(sign * IMAGE, start=rough), TRUTH % 4)
    assert len(boundary_gui.fit(sign * IMAGE, start=rough > 0).objects) == 1
    assert len(objects(sign * IMAGE, start=rough > 0).objects) == 3


def test_nothing_has_no_objects():
    assert not objects(noisy(0 * X)).found
    assert not boundary_gui.fit(IMAGE, start=0 * TRUTH).found


@pytest.mark.parametrize(("start", "cause"), [(TRUTH[1:], "same size"), (IMAGE, "whole numbers")])
def test_refusals(start, cause):
    with pytest.raises(InputError, match=cause):
        boundary_gui.fit(IMAGE, start=start)


def test_numbers_stay_put_through_cuts_and_joins():
    y, x = np.indices((70, 200)) + 0.5
    discs = [np.hypot(x - at, y - 35) < radius for at, radius in ((35, 28), (100, 24), (160, 20))]
    image = np.random.default_rng(0).normal(100 * np.any(discs, axis=0), 5)
    cuts = [np.array([(at, 0), (at, 70)], float) for at in (168, 30)]

    def numbers(**edits):
        return boundary_gui.fit(image, **edits).labels[35, [45, 100, 155, 175, 20]].tolist()

    assert numbers() == [1, 2, 3, 3, 1]
    assert numbers(split=cuts[:1]) == [1, 2, 3, 4, 1]
    assert numbers(split=cuts) == [1, 2, 3, 4, 5]
    assert numbers(split=cuts, delete=[(168, 35)]) == [1, 2, 3, 3, 5]
