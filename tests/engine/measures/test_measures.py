import numpy as np
import pytest
from pytest import approx
from scipy import ndimage

import boundary_gui
from boundary_gui import InputError, Scale, measure
from boundary_gui.engine.geometry.contours import contours
from boundary_gui.engine.geometry.view import FieldOfView
from boundary_gui.engine.result import Candidate, Curve, Fit
from boundary_gui.engine.settings import Settings


def made(*curves, error=None, geometry="regions", **settings):
    """A fit in a frame 100 wide and 60 high."""
    chosen = Candidate("steps", 5, 5, 0)
    curves = [
        Curve(xy, bool((xy[0] == xy[-1]).all()), chosen=chosen, area_error=error)
        for xy in map(np.array, curves)
    ]
    return Fit(
        tuple(curves),
        (0, 1),
        geometry,
        (0, 0, 100, 60),
        (60, 100),
        FieldOfView.of((0, 0, 100, 60)),
        Settings(**settings),
        "",
    )


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], float)


def rows(fit, kind, *scale):
    return [m.values | {"curves": m.curves} for m in measure(fit, *scale) if m.kind == kind]


def test_a_region_with_a_hole_and_an_island_on_unequal_axes():
    fit = made(box(24, 24, 26, 26), box(10, 10, 50, 40), box(20, 20, 30, 30)[::-1], error=3)
    outer, island = rows(fit, "region", Scale(2, 3, "mm"))
    reach = 1.96 * np.hypot(3, 3) * 6
    assert (outer.pop("curves"), outer.pop("side")) == ((1, 2), "bright")
    assert outer == approx(
        {
            **{"area": 6600, "area_low": 6600 - reach, "area_high": 6600 + reach},
            **{"perimeter": 440, "centroid_x": 2 * (30 * 12 - 25) / 11, "centroid_y": 75},
            **{"diameter": np.sqrt(4 * 6600 / np.pi), "circularity": 4 * np.pi * 6600 / 440**2},
            **{
                "holes": 1,
                "at_frame": 0,
                "feret_max": np.hypot(80, 90),
                "feret_min": 80,
                "solidity": 11 / 12,
            },
            **{"major_axis": 12 * np.sqrt((30**2 * 12 - 10**2) / 12 / 11), "angle": 90},
            **{"minor_axis": 8 * np.sqrt((40**2 - 10**2 / 12 - 5**2) / 11 - (5 / 11) ** 2)},
        },
        rel=1e-5,
    )
    assert (island["area"], island["area_low"], island["curves"]) == (approx(24), 0, (0,))


def test_the_enclosed_side_is_the_object_unless_told():
    (dark,) = rows(made(box(10, 10, 20, 30)[::-1]), "region")
    (rest,) = rows(made(box(10, 10, 20, 30)[::-1], side="bright"), "region")
    assert (dark["side"], dark["area"], "area_low" in dark) == ("dark", 200, False)
    assert (rest["area"], rest["perimeter"], rest["holes"], rest["at_frame"]) == (5800, 60, 1, 1)


def test_a_bright_and_a_dark_loop_are_both_measured():
    found = rows(made(box(10, 10, 30, 30), box(50, 10, 60, 20)[::-1]), "region")
    assert [(row["side"], row["area"]) for row in found] == [("bright", 400), ("dark", 100)]


@pytest.mark.parametrize("seed", range(5))
def test_regions_are_the_connected_parts_of_the_mask(seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(60, 100)), 2)
    fit = made(*contours(field), side="bright")
    found = rows(fit, "region")
    labels, count = ndimage.label(field > 0)
    assert [row["area"] for row in found] == approx(
        sorted(np.bincount(labels.ravel())[1:])[::-1], rel=0.03, abs=4
    )
    assert sorted(k for row in found for k in row["curves"]) == list(range(len(fit.curves)))
    assert len(found) == count and all(0 < row["circularity"] <= 1 for row in found)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_tilted_wavy_front(turned, backwards):
    span, (step, rise) = (60, (3, 2)) if turned else (100, (2, 3))
    u = np.linspace(0, span, 2001)
    v = 20 + 0.1 * u + 2 * np.cos(2 * np.pi * 5 * u / span)
    xy = np.column_stack([v, u] if turned else [u, v])[:: -1 if backwards else 1]
    (front,) = rows(made(xy, error=10), "front", Scale(2, 3, "mm"))
    tilt = np.arctan(0.1 * rise / step)
    assert (front["axis"], front["position"]) == ("x" if turned else "y", approx((20 + span / 20) * rise))
    assert front["position_high"] - front["position"] == approx(1.96 * 10 / span * rise, rel=1e-4)
    assert front["tilt"] == approx(np.degrees(tilt), rel=1e-3)
    assert front["roughness"] == approx(np.sqrt(2) * rise * np.cos(tilt), rel=1e-3)
    assert front["resolved_to"] == approx(span * step / 5 / np.cos(tilt), rel=1e-3)
    assert front["length"] == approx(np.hypot(np.diff(u) * step, np.diff(v) * rise).sum())


def test_an_overhang_keeps_the_mean_position_true_to_the_area():
    fit = made([(0, 20), (60, 20), (40, 30), (100, 30)], geometry="horizon")
    assert rows(fit, "front")[0]["position"] == approx(60 - rows(fit, "region")[0]["area"] / 100)


def test_gaps_lie_between_neighbours_and_are_measured_square_on():
    fit = made([(70, 60), (90, 0)], [(10, 60), (30, 0)], [(56, 0), (24, 60)], error=30)
    first, second = rows(fit, "gap")
    cosine = 60 / np.hypot(60, 26)
    assert (first["curves"], first["side"], second["curves"], second["side"]) == (
        (1, 2),
        "bright",
        (2, 0),
        "dark",
    )
    assert (first["width"], second["width"]) == approx((20 * cosine, 40 * cosine))
    assert (first["separation"], second["separation"]) == approx((20, 40))
    assert first["width_sd"] == approx(12 / np.sqrt(12) * cosine, rel=1e-3)
    assert first["width_high"] - first["width"] == approx(1.96 * np.hypot(30, 30) / 60 * cosine, rel=1e-4)


def test_a_diagonal_gap_whose_fronts_leave_by_different_sides():
    (gap,) = rows(made([(10, 0), (70, 60)], [(50, 60), (0, 10)]), "gap")
    assert gap["width"] == approx(20 / np.sqrt(2))


def test_traced_strokes_give_a_width_where_they_overlap_and_no_region():
    fit = made([(10, 20), (60, 20)], [(80, 35), (40, 35)])
    assert [m.kind for m in measure(fit)] == ["gap", "front", "front"]
    assert (rows(fit, "gap")[0]["width"], rows(fit, "gap")[0]["side"]) == (approx(15), "bright")


@pytest.mark.parametrize("how", ["cropped", "missing"])
def test_only_what_is_in_view_is_measured(how):
    y, x = np.indices((200, 300)) + 0.5
    image = np.random.default_rng(0).normal(np.abs(x - 150) > 30 + y / 10, 0.2)
    hidden = (y < 20) | (y > 100) | (x < 40) | (np.hypot(x - 150, y - 60) < 9)
    fit = (
        boundary_gui.fit(image, exclude=hidden)
        if how == "cropped"
        else boundary_gui.fit(np.where(hidden, np.nan, image))
    )
    (gap,), (region,) = rows(fit, "gap"), [row for row in rows(fit, "region") if len(row["curves"]) == 2]
    assert (gap["width"], rows(fit, "front")[0]["length"]) == approx((72, 80.4), rel=0.015)
    assert (region["area"], region["perimeter"]) == approx((72 * 80, 161), rel=0.015)
    assert (region["centroid_x"], region["centroid_y"]) == approx((150, 60 + 80**2 / 12 / 360), abs=0.5)


def test_intervals_cover_the_truth():
    """A quick guard; benchmarks/intervals.py measures the coverage. 95% falls below 50 of 60 once in 3000."""
    y, x = np.indices((96, 128)) + 0.5
    covered = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        centre, size, wave = rng.uniform(44, 52), rng.uniform(20, 30), 5 * np.cos(2 * np.pi * x / 128)
        for kind, name, truth, mask in (
            ("region", "area", np.pi * size**2, np.hypot(x - centre, y - centre) < size),
            ("front", "position", centre, y > centre + wave),
            ("gap", "width", 2 * size, np.abs(y - centre - wave) < size),
        ):
            values = rows(boundary_gui.fit(rng.normal(mask, 0.7)), kind)[0]
            covered += values[f"{name}_low"] <= truth <= values[f"{name}_high"]
            assert values[f"{name}_high"] - values[name] < 0.04 * truth
    assert covered >= 50


def test_a_bump_on_one_side_is_a_region_and_no_front():
    assert [m.kind for m in measure(made([(10, 60), (50, 40), (90, 60)]))] == ["region"]


@pytest.mark.parametrize("size", [0, -1, np.nan, np.inf])
def test_a_pixel_size_is_positive(size):
    with pytest.raises(InputError, match="positive"):
        Scale(1, size)
