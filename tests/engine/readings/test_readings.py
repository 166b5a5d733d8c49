import numpy as np
import pytest
from scipy import ndimage

from boundary_gui.engine.progress import Cancelled, watching
from boundary_gui.engine.readings import find_readings
from boundary_gui.engine.readings.cells import Cells
from boundary_gui.engine.readings.cues import cues_of
from boundary_gui.engine.readings.plain import Sides

Y, X = np.indices((150, 180)) + 0.5
RADIUS = np.hypot(X - 84, Y - 70)
DISC = RADIUS < 40
GAP = abs(X - 90 + 4 * np.sin(Y / 20)) < 30


def noise(seed=0, width=0):
    values = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), width)
    return values / values.std()


def read(image, geometry="auto", pilot=None, valid=None, name=None):
    return find_readings(np.atleast_3d(image), valid, geometry, pilot, name)


def scratch():
    return 130 + ~GAP * 25 * noise(1, 1.2) + 3 * noise()


@pytest.mark.parametrize("image", [noise(), noise(1, 1.2), noise(2, 3), noise() > 0, X / 9 + noise(), 0 * X])
def test_noise_and_smooth_light_have_no_reading(image):
    assert read(image) == []


@pytest.mark.parametrize("seed", range(4))
def test_coarse_speckle_has_no_reading(seed):
    assert read(noise(seed, 3) ** 2 + noise(seed + 9, 3) ** 2) == []


def test_fine_grain_is_told_from_coarse_grain_of_the_same_strength():
    best = read(np.where(GAP, noise(1, 0.6), noise(2, 2)))[0]
    assert best.cue_name == "texture" and (best.mask == GAP).mean() > 0.93


def test_a_large_image_is_read_from_some_of_its_rows():
    image, valid = (np.kron(a, np.ones((12, 12), a.dtype)) for a in (scratch(), Y > 20))
    best = read(image, valid=valid)[0]
    assert (best.mask[::12, ::12] == ~GAP)[Y > 20].mean() > 0.93


def test_a_pilot_that_explains_the_image_is_the_only_reading():
    (reading,) = read(DISC + noise(), pilot=DISC)
    assert reading.name == "two levels" and reading.mask is DISC and not reading.doubt


def test_a_pilot_through_a_glow_is_dropped():
    assert read(150 * np.exp(-(RADIUS**2) / 2e4) + noise(), pilot=DISC) == []


@pytest.mark.parametrize("width", [15, 25])
@pytest.mark.parametrize("depth", [40 - RADIUS, X - 90], ids=["disc", "front"])
def test_a_wide_edge_lies_at_its_half_height_and_not_at_its_foot(depth, width):
    best = read(40 * (depth / width + 0.5).clip(0, 1) + noise(), pilot=depth > 0)[0]
    assert np.array_equal(best.mask, depth > 0) and not best.doubt


def test_a_scratch_is_seen_by_its_texture():
    best = read(scratch())[0]
    assert best.cue_name == "texture"
    assert (best.mask == ~GAP).mean() > 0.93
    assert best.cue[~GAP].mean() > best.cue[GAP].mean()


def test_sides_of_equal_brightness_are_seen_by_their_colour():
    best = read(np.dstack([100 + sign * 20 * DISC + 3 * noise(sign + 1) for sign in (1, 0, -1)]))[0]
    assert best.cue_name == "colour"
    assert ((best.mask ^ best.mask[0, 0]) == DISC).mean() > 0.99


def test_an_outline_follows_a_broken_thin_line():
    ring = (abs(RADIUS - 40) < 1.5) & (abs(Y - 70) > 5)
    best = read(8 * ring + noise(), "outline")[0]
    assert min((best.mask != DISC).mean(), (best.mask == DISC).mean()) < 0.04


def test_a_bright_object_hides_no_dim_ones():
    dim = (np.hypot(X % 45 - 22, Y % 50 - 25) < 12) & (X < 135)
    bright = np.hypot(X - 158, Y - 75) < 12
    best = read(ndimage.gaussian_filter(2.5 * dim + 14 * bright, 1) + 0.3 * noise(), pilot=bright)[0]
    assert ndimage.label(best.mask)[1] == 10


def test_an_object_in_the_middle_hides_none_at_the_edge():
    middle, aside = RADIUS < 25, (Y > 125) & (X % 45 < 20)
    best = read(60 * middle + 140 * aside + 5 * noise(), pilot=aside)[0]
    assert (best.mask == middle | aside).mean() > 0.98


def test_particles_too_fine_for_the_grid_are_not_read_as_patches():
    rng = np.random.default_rng(0)
    field = ndimage.gaussian_filter(rng.normal(size=(900, 900)), 5)
    field /= field.std()
    rims = np.exp(-((4 * (field - 0.7)) ** 2)) * (1 + ndimage.zoom(rng.random((9, 9)), 100, order=1))
    best = read((field > 0.7) + rims + 0.3 * rng.normal(size=field.shape), pilot=field > 0.7)[0]
    assert best.name == "two levels"


def test_crowded_objects_are_not_noise():
    discs = ndimage.distance_transform_edt(np.random.default_rng(0).random(X.shape) > 0.012) <= 3
    assert np.array_equal(read(150 * discs + 10 * noise())[0].mask, discs)


def test_a_horizon_changes_side_once():
    land = 70 + 10 * np.sin(X / 20) < Y
    best = read(land * 25 * noise(1, 1.2) + 3 * noise(), "horizon")[0]
    assert (np.diff(best.mask, axis=0).sum(axis=0) == 1).all()
    assert (best.mask == land).mean() > 0.96


def test_flips_and_inversion_change_nothing():
    image = scratch()
    mask = read(image)[0].mask
    assert np.array_equal(read(image[::-1, ::-1])[0].mask, mask[::-1, ::-1])
    assert np.array_equal(read(-image)[0].mask, mask)


@pytest.mark.parametrize("seed", range(4))
def test_two_equal_edges_that_cross_leave_a_doubt(seed):
    assert "Another reading" in read(50 * (Y > 75) + 50 * (X > 90) + 6 * noise(seed), pilot=X > 90)[0].doubt


def test_a_name_repeats_its_reading():
    last = read(scratch())[-1]
    (again,) = read(scratch(), name=last.name)
    assert np.array_equal(again.mask, last.mask)


def test_pixels_that_are_not_valid_may_hold_anything():
    valid = Y > 20
    best = read(np.where(valid, scratch(), np.nan), valid=valid)[0]
    assert (best.mask == ~GAP)[valid].mean() > 0.93


def test_the_search_can_be_cancelled():
    def cancel(*_):
        raise Cancelled

    with watching(cancel), pytest.raises(Cancelled):
        read(scratch())


def test_saturated_pixels_have_no_texture_of_their_own():
    image = np.where(X < 50, 255, 130 + 3 * noise())
    texture = cues_of(image[..., None], Cells.over(X > 0))[1].pixels()
    assert np.median(texture[:, :30]) == pytest.approx(np.median(texture[:, 90:]), rel=0.3)


def test_of_two_like_objects_an_outline_takes_the_one_in_the_middle():
    middle, aside = (np.hypot(X - x, Y - y) < 18 for x, y in ((90, 75), (36, 30)))
    clutter = 0.1 * noise(1, 4) + 0.1 * noise()
    best = read(middle + 0.9 * aside + clutter, "outline")[0]
    assert best.mask[middle].mean() > 0.9 > 0.1 > best.mask[aside].mean()


def test_a_few_clear_blocks_do_not_vouch_for_a_pilot_through_the_grain():
    y, x = np.indices((384, 384))
    rng = np.random.default_rng(0)
    grain = 100 * ndimage.gaussian_filter(rng.normal(size=x.shape), 2) * (x > 80)
    image = grain + 10 * rng.normal(size=x.shape)
    assert not Sides(image[..., None], y >= 0, grain > 10).are_smooth()
