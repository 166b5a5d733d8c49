"""The automatic fit as users call it."""

import csv
import io

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy import ndimage

import boundary_gui
from boundary_gui.engine.simulation import SHAPES, noisy, region

SIZE = (160, 224)
Y, X = np.indices(SIZE) + 0.5


def offset(fit, truth):
    """Wrong pixels per pixel edge of the true boundary."""
    return (fit.mask != truth).sum() / (
        (truth[1:] != truth[:-1]).sum() + (truth[:, 1:] != truth[:, :-1]).sum()
    )


def jpeg(values):
    stream = io.BytesIO()
    Image.fromarray(np.clip(128 + 20 * values, 0, 255).astype(np.uint8)).save(stream, "JPEG", quality=30)
    return np.asarray(Image.open(stream))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_is_found_any_way_round(shape, turns):
    truth = np.rot90(region(shape, SIZE, turns), turns) ^ (turns == 3)
    fit = boundary_gui.fit(noisy(truth, (0.25, 0.75), seed=turns))
    assert fit.geometry == SHAPES[shape].geometry
    assert fit.levels == pytest.approx((0.25, 0.75), abs=0.03)
    assert offset(fit, truth) < (0.55 if shape == "brownian" else 0.25)
    assert shapely.MultiLineString([curve.xy for curve in fit.curves]).is_simple


@pytest.mark.parametrize(
    ("shape", "family"),
    [
        ("wave", "smooth"),
        ("triangle", "polygon"),
        ("terraces", "random-walk"),
        ("brownian", "random-walk"),
        ("ellipse", "conic"),
        ("star", "fourier"),
    ],
)
def test_auto_chooses_the_family_that_made_the_curve(shape, family):
    fit = boundary_gui.fit(noisy(region(shape, SIZE), (0.2, 0.8)))
    assert fit.chosen.family == family
    assert fit.chosen.score == min(candidate.score for candidate in fit.candidates)


def test_the_contrast_is_the_mean_squared_residual():
    image = noisy(region("wave", SIZE), (0.3, 0.7))
    fit = boundary_gui.fit(image)
    assert fit.chosen.contrast == pytest.approx(np.mean((image - fit.probability(X, Y)) ** 2))


def test_the_band_holds_the_truth_without_being_wide():
    missed = edges = inside = wrong = 0
    for seed, shape in enumerate(SHAPES):
        truth = region(shape, SIZE, seed)
        fit = boundary_gui.fit(noisy(truth, (0.35, 0.65), seed=seed))
        rim = truth ^ ndimage.binary_erosion(truth, border_value=1) | truth ^ ndimage.binary_dilation(truth)
        missed, edges = missed + (rim & (fit.mask != truth) & ~fit.band).sum(), edges + rim.sum() / 2
        inside, wrong = inside + fit.band.sum(), wrong + (fit.mask != truth).sum()
    assert missed / edges < 0.08
    assert inside / wrong < 6.5


REAL_NOISE = {
    "photons": lambda t, rng: rng.poisson(1 + 2 * t),
    "speckle": lambda t, rng: rng.exponential(1 + 2 * t),
    "unequal spread": lambda t, rng: rng.normal(2 * t, 1 + 2 * t),
    "correlated": lambda t, rng: t + 2 * ndimage.gaussian_filter(rng.normal(size=SIZE), 1.2),
    "jpeg": lambda t, rng: jpeg(rng.normal(1.5 * t)),
    "enlarged": lambda t, rng: 3 * t + np.kron(rng.normal(size=(80, 112)), np.ones((2, 2))),
    "ramp": lambda t, rng: rng.normal(t + 4 * X / SIZE[1]),
    "vignette": lambda t, rng: rng.poisson((5 + 4 * t) * np.exp(-((X - 100) ** 2 + (Y - 80) ** 2) / 2e4)),
    "hot pixels": lambda t, rng: np.where(rng.random(SIZE) < 0.01, 65535, rng.normal(t)),
}


@pytest.mark.parametrize("shape", ["wave", "blobs"])
@pytest.mark.parametrize("kind", REAL_NOISE)
def test_real_noise_needs_no_setting(kind, shape):
    truth = region(shape, SIZE)
    assert offset(boundary_gui.fit(REAL_NOISE[kind](truth, np.random.default_rng(1))), truth) < 0.3


@pytest.mark.parametrize("kind", REAL_NOISE)
def test_noise_alone_has_no_boundary(kind):
    for seed in range(3):
        assert not boundary_gui.fit(REAL_NOISE[kind](np.zeros(SIZE), np.random.default_rng(seed))).found


def test_a_boundary_can_be_forced_from_noise():
    image = noisy(np.zeros(SIZE, bool), (0.5, 0.6))
    assert not boundary_gui.fit(image).found
    assert boundary_gui.fit(image, force=True).found


def test_a_faint_disc_is_found():
    truth = np.hypot(*(np.indices((256, 256)) - 120)) < 50
    assert all(
        offset(boundary_gui.fit(noisy(truth, (0.46, 0.54), seed=seed)), truth) < 4 for seed in range(5)
    )


def test_a_small_region_survives_beside_a_large_one():
    truth = (np.hypot(X - 70, Y - 80) < 50) | (np.hypot(X - 180, Y - 40) < 6)
    fit = boundary_gui.fit(noisy(truth, (0.25, 0.75)))
    assert len(fit.curves) == 2
    assert fit.predict(180, 40)


def test_a_soft_level_edge_is_placed_between_pixels():
    image = np.random.default_rng(0).normal(np.tanh((Y - 70.3) / 1.5), 0.05)
    assert boundary_gui.fit(image).curves[0].xy[:, 1] == pytest.approx(70.3, abs=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_a_noiseless_image_comes_back_exactly(seed):
    truth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=SIZE), 3 + seed) > 0
    assert (boundary_gui.fit(truth).mask == truth).all()


def layers():
    heights = [level + 8 * np.sin(X / 25 + level) for level in (40, 80, 120)]
    return heights, np.random.default_rng(0).normal(
        2.0 * (heights[0] < Y) - (heights[1] < Y) + 2 * (heights[2] < Y), 0.5
    )


def test_each_trace_snaps_to_its_own_layer():
    heights, image = layers()
    strokes = [
        np.array([(x, level + 8 * np.sin(x / 25 + level) + 3) for x in range(0, 225, 32)])
        for level in (80, 120)
    ]
    fit = boundary_gui.fit(image, trace=strokes)
    for curve, height in zip(sorted(fit.curves, key=lambda curve: curve.xy[0, 1]), heights[1:], strict=True):
        assert np.abs(curve.xy[:, 1] - np.interp(curve.xy[:, 0], X[0], height[0])).mean() < 0.4


def test_a_stroke_mends_only_its_own_stretch():
    # Between x = 80 and 140 a faint shelf lies above the strong edge.
    shelf = 80 - np.clip(30 - np.abs(X - 110), 0, 15)
    image = np.random.default_rng(0).normal(0.6 * (shelf < Y) + 2.4 * (Y > 80), 0.2)
    stroke = np.array([(70, 81), (82, 77), (96, 67), (124, 63), (138, 77), (150, 79)])
    before, after = (boundary_gui.fit(image, geometry="horizon", mend=mend) for mend in ([], [stroke]))
    assert before.predict([20, 20, 110], [78, 82, 70]).tolist() == [False, True, False]
    assert after.predict([20, 20, 110, 110], [78, 82, 70, 62]).tolist() == [False, True, True, False]


@pytest.mark.parametrize("seed", range(60))
def test_odd_images_give_finite_curves_inside_the_frame(seed):
    rng = np.random.default_rng(seed)
    size = tuple(np.exp(rng.uniform(0.8, 5, 2)).astype(int))
    image = rng.normal(region(rng.choice(list(SHAPES)), size, seed) * np.exp(rng.uniform(-1, 4)))
    geometry = rng.choice(["auto", "horizon", "outline", "regions"])
    fit = boundary_gui.fit(image, geometry=geometry, force=bool(seed % 2))
    assert fit.mask.shape == fit.band.shape == size
    refined = [curve for curve in fit.curves if curve.chosen or not fit.settings.force]
    assert all(np.isfinite(curve.band).all() and curve.area_error >= 0 for curve in refined)
    assert all(((curve.xy >= 0) & (curve.xy <= size[::-1])).all() for curve in fit.curves)


def reference(path):
    return np.asarray(Image.open(path).convert("L")) > 127


@pytest.mark.external
@pytest.mark.parametrize(
    ("name", "geometry", "most"),
    [
        ("uav_horizon_hills.jpg", "horizon", 0.0068),
        ("uav_horizon_glare.jpg", "horizon", 0.03),
        ("sem_coating_oxide.jpg", "horizon", 0.025),
        ("fluo_nuclei_dsb.tif", "regions", 0.05),
        ("ct_sandstone.tif", "regions", 0.024),
        ("sem_superalloy.tif", "regions", 0.13),
    ],
)
def test_real_images_match_their_references(data, name, geometry, most):
    path = data / "images" / name
    wrong = np.mean(
        boundary_gui.fit(boundary_gui.load(path), geometry=geometry).mask
        != reference(path.with_suffix(".truth.png"))
    )
    assert min(wrong, 1 - wrong) <= most


@pytest.mark.external
def test_bayesbd_is_beaten_on_its_own_cases(data):
    errors = {}
    for row in csv.DictReader((data / "bayesbd" / "results.csv").read_text().splitlines()):
        mask = boundary_gui.fit(boundary_gui.load(data / "bayesbd" / row["image"])).mask
        wrong = np.mean(mask != reference(data / "bayesbd" / row["truth"]))
        errors.setdefault(row["truth"], []).append((wrong, float(row["wrong_share"])))
    ratios = [np.divide(*np.mean(pairs, axis=0)) for pairs in errors.values()]
    assert max(ratios) < 1
    assert np.exp(np.log(ratios).mean()) < 0.6


def test_given_levels_say_where_to_cut():
    truth = region("wave", SIZE)
    fit = boundary_gui.fit(noisy(truth, (0.2, 0.8)), levels=(0, 1))
    assert fit.levels == (0, 1)
    assert offset(fit, truth) < 0.2


def test_a_lone_small_region_is_found_in_a_large_image():
    truth = np.hypot(*(np.indices((2048, 2048)) - 700)) < 9
    fit = boundary_gui.fit(noisy(truth, (0.25, 0.75)))
    assert len(fit.curves) == 1
    assert offset(fit, truth) < 0.5
