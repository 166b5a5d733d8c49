"""What is done to many masks at once, against one at a time and by brute force."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

from boundary_gui.engine.geometry.blur import blur
from boundary_gui.engine.readings import masks, paths
from boundary_gui.engine.readings.outlines import Outlines
from boundary_gui.engine.readings.regions import Regions
from boundary_gui.engine.readings.steps import inflow, slopes

RANDOM = np.random.default_rng(0).random((6, 14, 17))
MASKS = np.linspace(0.3, 0.7, 6)[:, None, None] > RANDOM
SEEN = np.ones((13, 16), bool)


@pytest.mark.parametrize("width", [0, 0.5, 2, 30])
@pytest.mark.parametrize("shape", [(1, 5), (3, 14, 17), (2, 500)])
def test_a_blur_is_the_gaussian_filter(shape, width):
    values = np.random.default_rng(0).random(shape)
    expected = ndimage.gaussian_filter(values, width, truncate=3, axes=(-2, -1))
    assert blur(values, width) == pytest.approx(expected, abs=1e-5)


def test_small_regions_go_to_the_side_round_them():
    regions = Regions.of(MASKS)
    for mask, found in zip(MASKS, regions.without(regions.length, 5).masks):
        for side in (True, False) if mask.mean() < 0.5 else (False, True):
            labels, _ = ndimage.label(mask == side)
            mask = mask ^ ((np.bincount(labels.ravel()) < 5)[labels] & (labels > 0))
        assert np.array_equal(found, mask)


def test_an_outline_is_the_largest_region_without_its_holes():
    twins = np.zeros_like(MASKS[:1])
    twins[0, 2:5, 2:5] = twins[0, 8:11, 8:11] = True
    stack = np.concatenate([MASKS, twins])
    for mask, found in zip(stack, Regions.of(stack).as_outlines().masks):
        labels, _ = ndimage.label(mask)
        assert np.array_equal(found, ndimage.binary_fill_holes(labels == np.bincount(labels[mask]).argmax()))


def test_the_inflow_of_a_regions_cells_crosses_its_outline():
    fields, which = slopes(RANDOM[:2]).swapaxes(0, 1), np.arange(len(MASKS)) % 2
    regions, outlines = Regions.of(MASKS), Outlines.of(MASKS, SEEN)
    sums = regions.sums(np.array([inflow(field) for field in fields]), which)
    crossing = np.choose(which, [outlines.totals(outlines.across(field)) for field in fields])
    assert np.bincount(regions.mask, sums * regions.side) == pytest.approx(2 * crossing)


def test_straight_outlines_have_their_length():
    y, x = np.indices((14, 14))
    lengths = Outlines.of(np.array([y > 4, x > 8, y > x, y < 0]), SEEN[:, :13]).totals()
    assert lengths == pytest.approx([13, 13, 12.5 * 2**0.5, 0])


def test_a_path_is_the_best_of_all():
    score, charges = RANDOM[:4, :6, :3], 0.1 * np.abs(paths.MOVES)
    every = [p for p in itertools.product(range(6), repeat=4) if np.abs(np.diff(p)).max() <= paths.MOVES[-1]]
    for k, found in enumerate(paths.best_paths(score, charges).T):
        worth = [score[range(4), p, k].sum() - 0.1 * np.abs(np.diff(p)).sum() for p in every]
        assert tuple(found) == every[np.argmax(worth)]


def test_thresholds_lie_between_the_levels():
    assert masks.thresholds(np.repeat([0.0, 2, 10, 11], 5), 2) == pytest.approx(
        {0: 6, -1: 1, 1: 10.5}, abs=0.02
    )
    assert masks.thresholds(np.ones(5), 2) == {}
