"""Filters, against the same steps on a label image, and numbers that outlast a deletion."""

import numpy as np
import pytest
from scipy import ndimage

import boundary_gui

Y, X = np.mgrid[:90, :150] + 0.5


def disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


# A ring with an island in it, two discs, and one that the frame cuts.
SCENE = (disc(40, 45, 32) & ~disc(40, 45, 20)) | disc(40, 45, 9) | disc(100, 25, 15) | disc(100, 70, 7)
SCENE |= disc(145, 50, 13)


def expected(min_area=0, max_area=np.inf, drop_at_frame=False, fill_holes=False):
    labels, count = ndimage.label(ndimage.binary_fill_holes(SCENE) if fill_holes else SCENE)
    pieces = [labels == k + 1 for k in range(count)]
    kept = [p for p in pieces if min_area <= p.sum() <= max_area and not (drop_at_frame and p[:, -1].any())]
    return sorted(kept, key=np.sum, reverse=True)


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize(
    "filters",
    [
        {"min_area": 200},
        {"max_area": 1000},
        {"drop_at_frame": True},
        {"fill_holes": True},
        {"fill_holes": True, "min_area": 2500},
    ],
)
def test_masks_labels_and_rows_follow_the_filters(filters, dark):
    fit, pieces = boundary_gui.fit(dark != SCENE, **filters), expected(**filters)
    assert np.mean(fit.labels == sum(k * piece for k, piece in enumerate(pieces, 1))) > 0.995
    assert np.array_equal(fit.mask != dark, fit.labels > 0)
    rows = boundary_gui.measure(fit)
    assert [row.values["area"] for row in rows] == pytest.approx([p.sum() for p in pieces], rel=0.03)
    assert sorted(k for row in rows for k in row.curves) == list(range(len(fit.curves)))
    assert f"keep {len(pieces)} of 5" in fit.summary


def test_filters_may_leave_nothing():
    fit = boundary_gui.fit(~SCENE, min_area=1e6, delete=[(100, 10)])
    assert not (fit.found or fit.labels.any() or boundary_gui.measure(fit))


@pytest.mark.parametrize(
    "filters", [{"min_area": -1}, {"max_area": 0}, {"min_area": 9, "max_area": 8}, {"fill_holes": "no"}]
)
def test_senseless_filters_are_refused(filters):
    with pytest.raises(boundary_gui.InputError):
        boundary_gui.fit(SCENE, **filters)


def test_numbers_stay_put_after_a_deletion():
    before, after = (boundary_gui.fit(SCENE, delete=places) for places in ([], [(100, 10)]))
    assert np.array_equal(after.labels, before.labels * (before.labels != 2))
    assert [row.number for row in boundary_gui.measure(after)] == [1, 3, 4, 5]


def test_an_object_whose_hole_is_deleted_keeps_its_number():
    assert list(boundary_gui.fit(SCENE, delete=[(40, 25)]).numbered) == [1, 2, 3, 5]


def test_filters_keep_the_edges_that_another_phase_still_needs():
    phases = np.where(disc(50, 45, 30), np.where(disc(50, 45, 12), 3, 1), 2)
    image = phases + 0.1 * np.random.default_rng(0).normal(size=phases.shape)
    marks = phases * (abs(Y - 45) < 3)
    inner = boundary_gui.fit(image, marks=marks, drop_at_frame=True)
    assert np.mean(inner.phases == phases * (phases != 2)) > 0.995
    assert [row.values["perimeter"] for row in boundary_gui.measure(inner)] == pytest.approx(
        [2 * np.pi * 42, 2 * np.pi * 12], rel=0.03
    )
    filled = boundary_gui.fit(image, marks=marks, fill_holes=True)
    assert np.mean(filled.phases == np.where(phases == 3, 1, phases)) > 0.995
    assert all(np.hypot(*(curve.xy - (50, 45)).T).min() > 25 for curve in filled.curves)
