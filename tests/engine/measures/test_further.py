"""Shapes, intensities, totals, thickness and roughness, against exact answers and brute force."""

import numpy as np
import pytest
import shapely
from scipy import signal, special

import boundary_gui
from boundary_gui import Scale
from boundary_gui.engine.geometry.curves import frame_ring
from boundary_gui.engine.geometry.regions import Region
from boundary_gui.engine.measures import intensity
from boundary_gui.engine.measures.shape import shapes
from boundary_gui.files.colour import from_planes

Y, X = np.mgrid[:80, :120] + 0.5
DISCS = (np.hypot(X - 35, Y - 40) < 22) | (np.hypot(X - 90, Y - 40) < 13)


def region(*rings):
    return Region(list(rings), [], [], 1, False)


def test_a_hollow_rectangle_in_oblong_pixels():
    found = shapes(
        [region(frame_ring((0, 0, 4, 1)), frame_ring((1, 0.25, 3, 0.75))[::-1])], Scale(1, 3).sides
    )
    variances = np.array([4**3 * 3 - 2**3 * 1.5, 4 * 3**3 - 2 * 1.5**3]) / 12 / 9
    assert [found[name][0] for name in ("feret_max", "feret_min", "solidity")] == pytest.approx([5, 3, 0.75])
    assert [found["major_axis"][0], found["minor_axis"][0]] == pytest.approx(4 * np.sqrt(variances))


@pytest.mark.parametrize("angle", [20, 90, 150])
def test_an_ellipse_has_its_own_axes_and_its_angle_turns_anticlockwise(angle):
    t = np.linspace(0, 2 * np.pi, 2000)
    z = (9 * np.cos(t) + 4j * np.sin(t)) * np.exp(-1j * np.radians(angle)) + 500 + 70j
    found = shapes([region(np.c_[z.real, z.imag])], Scale().sides)
    assert [each[0] for each in found.values()] == pytest.approx([18, 8, 18, 8, angle, 1], rel=1e-4)


def test_callipers_match_brute_force():
    random, rings = np.random.default_rng(0), []
    for _ in range(60):
        corners = random.integers(0, random.choice([5, 1000]), (12, 2))  # few places make parallel sides
        hull = shapely.orient_polygons(shapely.convex_hull(shapely.multipoints(corners)))
        rings.append(shapely.get_coordinates(hull))
    found = shapes([region(ring) for ring in rings], Scale().sides)
    for ring, longest, shortest in zip(rings, found["feret_max"], found["feret_min"]):
        z = ring @ (1, 1j)
        assert longest == pytest.approx(abs(z - z[:, None]).max())
        assert shortest == pytest.approx(np.ptp((z * np.sign(np.diff(z)).conj()[:, None]).imag, axis=1).min())


def test_each_channel_is_measured_over_the_known_pixels_of_each_label(monkeypatch):
    monkeypatch.setattr(intensity, "BLOCK", 1000)
    planes = np.dstack([DISCS, 1e9 + X * Y])
    planes[40, 35, 1] = np.nan
    picture, exclude = from_planes(planes, ("1", "2"), "1"), np.hypot(X - 90, Y - 40) < 3
    fit = boundary_gui.fit(picture, exclude=exclude)
    rows = boundary_gui.measure(fit, data=picture)
    assert len(rows) == 2
    for row in rows:
        own = planes[(fit.labels == row.number) & ~exclude, 1]
        found = [row.values[f"intensity_{name}_2"] for name in ("mean", "sd", "sum")]
        assert found == pytest.approx([np.nanmean(own), np.nanstd(own), np.nansum(own)], rel=1e-9)


def test_totals_are_of_the_cropped_view():
    noisy = DISCS + 0.3 * np.random.default_rng(0).normal(size=DISCS.shape)
    fit = boundary_gui.fit(noisy, exclude=Y < 10)
    (total,) = boundary_gui.totals(fit, Scale(2, 3, "µm"))
    areas = [row.values for row in boundary_gui.measure(fit, Scale(2, 3, "µm"))]
    assert (total["count"], total["field_area"]) == (2, 6 * 70 * 120)
    assert total["area"] == pytest.approx(sum(each["area"] for each in areas))
    assert total["area_high"] - total["area"] == pytest.approx(sum(a["area_high"] - a["area"] for a in areas))
    assert total["fraction_low"] < DISCS[10:].mean() < total["fraction_high"]


def test_the_phases_fill_the_view():
    phases = np.where(DISCS, np.where(X < 65, 1, 3), 2)
    noisy = phases + 0.1 * np.random.default_rng(0).normal(size=DISCS.shape)
    whole, *each = boundary_gui.totals(boundary_gui.fit(noisy, marks=phases * (abs(Y - 40) < 3)))
    assert (whole["fraction_low"], whole["count"]) == (pytest.approx(1), 3)
    assert {row["phase"]: row["fraction"] for row in each} == pytest.approx(
        {phase: np.mean(phases == phase) for phase in (1, 2, 3)}, abs=0.003
    )


@pytest.mark.parametrize("upright", [False, True])
def test_thickness_follows_a_wedge(upright):
    image = np.clip(Y - 19.5, 0, 1) * np.clip(40.5 + X / 6 - Y, 0, 1)
    image += 0.1 * np.random.default_rng(0).normal(size=image.shape)
    fit, scale = boundary_gui.fit(image.T if upright else image), Scale(*(2, 3)[:: 1 - 2 * upright])
    layer, truth = boundary_gui.thickness(fit, 2, 1, scale), 3 * (20 + X[0] / 6)
    assert (layer.axis, layer.places.tolist()) == ("xy"[upright], (2 * X[0]).tolist())
    assert layer.values == pytest.approx(truth, abs=0.6)
    assert np.mean((layer.low < truth) & (truth < layer.high)) > 0.8
    gap = boundary_gui.measure(fit, scale)[0].values
    assert (gap["separation_min"], gap["separation_max"]) == pytest.approx(
        (min(layer.values), max(layer.values))
    )
    with pytest.raises(boundary_gui.InputError, match="two different fronts of the 2"):
        boundary_gui.thickness(fit, 1, 3)


@pytest.mark.parametrize(("noise", "glow"), [(0.1, 0), (0.35, 0), (0.35, 0.8)])
def test_roughness_is_the_edges_and_not_the_noises(noise, glow):
    random, rho = np.random.default_rng(1), np.exp(-1 / 10)
    edges = signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], random.normal(size=(2, 800)))
    u = np.arange(60) + 0.5 - edges[..., None] - [[[18]], [[42]]]
    image = special.ndtr(u[0]) - special.ndtr(u[1]) + glow * np.exp(-(u**2) / 4).sum(axis=0)
    image += noise * random.normal(size=image.shape)
    gap, *fronts = (
        row.values for row in boundary_gui.measure(boundary_gui.fit(image), Scale(2, 5), image)[:3]
    )
    true = signal.detrend(edges)
    assert [front["ler_3sigma"] for front in fronts] == pytest.approx(6 * true.std(axis=1), rel=0.1)
    assert gap["lwr_3sigma"] == pytest.approx(6 * (true[1] - true[0]).std(), rel=0.1)
    assert gap["correlation_length"] == pytest.approx(50, rel=0.35)


@pytest.mark.parametrize("smear", [0, 0.6])
def test_a_straight_edge_is_not_rough_even_in_noise_that_is_smeared_along_it(smear):
    noise = signal.lfilter([1 - smear], [1, -smear], np.random.default_rng(0).normal(size=(600, 40)), axis=0)
    image = (np.arange(40) > 20) + 0.3 * noise
    front = boundary_gui.measure(boundary_gui.fit(image), data=image)[0].values
    assert front["ler_3sigma"] < front["noise_3sigma"] / 2 and "correlation_length" not in front
