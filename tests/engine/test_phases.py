"""Three or more kinds of mark give that many phases, which share their edges."""

import json
from itertools import permutations

import numpy as np
import pytest
import shapely
import tifffile
from scipy import ndimage

import boundary_gui

Y, X = np.indices((120, 160)) + 0.5
WAVE = 60 + 8 * np.sin(X / 20) < Y
DISC, SPECK = np.hypot(X - 60, Y - 60) < 25, np.hypot(X - 130, Y - 25) < 10
TRUTH = np.where(DISC | SPECK, 3, 1 + WAVE)  # the disc lies across the wave, so all three meet


def image(levels=(0, 4, 8), seed=0, truth=TRUTH):
    clean = ndimage.gaussian_filter(np.take(levels, truth - 1).astype(float), 0.8)
    return clean + 0.6 * np.random.default_rng(seed).normal(size=X.shape)


def marks(truth=TRUTH):
    marked = np.zeros(X.shape, np.uint8)
    for x, y in ((20, 15), (90, 15), (25, 105), (120, 100), (60, 50), (60, 72)):
        marked[y - 2 : y + 2, x - 10 : x + 10] = truth[y, x]
    return marked


@pytest.fixture(scope="module")
def fit():
    return boundary_gui.fit(image(), marks=marks())


@pytest.mark.parametrize("levels", list(permutations((0, 4, 8))))
def test_each_phase_is_found_whichever_is_the_middle_grey(levels):
    fit = boundary_gui.fit(image(levels), marks=marks())
    assert np.count_nonzero(fit.phases != TRUTH) < 90  # a quarter of a pixel along the edges
    assert np.array_equal(fit.mask, fit.phases == 1)
    assert sorted(region.phase for region in fit.regions) == [1, 2, 3, 3]


def test_the_regions_tile_the_frame_and_each_edge_is_one_curve(fit):
    polygons = [shapely.Polygon(region.rings[0], region.rings[1:]) for region in fit.regions]
    assert sum(shapely.area(polygons)) == pytest.approx(shapely.union_all(polygons).area) == X.size
    rows = [row.values for row in boundary_gui.measure(fit) if row.kind == "region"]
    drawn = sum(shapely.LineString(curve.xy).length for curve in fit.curves)
    assert sum(row["perimeter"] for row in rows) == pytest.approx(2 * drawn)
    assert [np.unique(fit.phases[fit.labels == k]).item() for k in (1, 2, 3, 4)] == [r["phase"] for r in rows]
    assert [row["area"] for row in rows[2:]] == pytest.approx([DISC.sum(), SPECK.sum()], rel=0.03)
    assert all(row["area_low"] < row["area"] < row["area_high"] for row in rows)


def test_the_lesson_holds_on_an_image_that_lacks_a_phase(fit):
    for truth in (1 + WAVE, 1 + 2 * DISC, 2 + 0 * WAVE):
        assert np.mean(boundary_gui.fit(image(seed=1, truth=truth), like=fit).phases != truth) < 0.005


def test_a_deletion_takes_one_curve_and_a_size_holds_for_all(fit):
    edited = boundary_gui.fit(image(), marks=marks(), delete=[(140, 25)])
    assert len(edited.curves) == len(fit.curves) - 1
    assert np.array_equal(edited.phases, np.where((X > 115) & (Y < 40), 1, fit.phases))
    sized = boundary_gui.fit(image(), marks=marks(), family="polygon", pieces=6)
    assert {curve.chosen.family for curve in sized.curves} == {"polygon"}
    assert {curve.phase for curve in sized.curves if curve.chosen.size == 6} == {c.phase for c in fit.curves}


def test_even_senseless_marks_keep_their_phase():
    marked = marks()
    marked[58:61, 70:74], marked[30:33, 100:103], marked[90:93, 10:13] = 1, 2, 3
    assert np.array_equal(boundary_gui.fit(image(), marks=marked).phases[marked > 0], marked[marked > 0])


def test_four_layers_give_three_fronts_and_two_widths():
    truth = 1 + (Y // 30).astype(int)
    marked = np.where((Y % 30 // 4 == 3) & (X % 80 // 20 == 1), truth, 0)
    rows = boundary_gui.measure(boundary_gui.fit(image((0, 6, 3, 9), truth=truth), marks=marked))
    assert [row.values["width"] for row in rows if row.kind == "gap"] == pytest.approx([30, 30], abs=0.2)


def test_exports_say_the_phase(fit, tmp_path):
    for kind, name in (("phases", "p.tif"), ("mask", "m.tif"), (None, "r.geojson")):
        boundary_gui.export(tmp_path / name, image(), fit, kind)
    assert np.array_equal(tifffile.imread(tmp_path / "p.tif"), fit.phases)
    assert np.array_equal(tifffile.imread(tmp_path / "m.tif") > 0, fit.mask)
    features = json.loads((tmp_path / "r.geojson").read_text())["features"]
    assert [each["properties"]["phase"] for each in features] == [region.phase for region in fit.regions]
