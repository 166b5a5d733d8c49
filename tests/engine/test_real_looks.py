"""What real images have and textbook scenes lack, through the public interface: cues, margins and marks."""

import numpy as np
import pytest
from scipy import ndimage

import boundary_gui
from boundary_gui.files.colour import from_planes

Y, X = np.indices((200, 260)) + 0.5
DISC = np.hypot(X - 130, Y - 100) < 55


def noise(deviation, seed=0, blur=0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), blur)
    return deviation * field / field.std()


def strokes(*boxes):
    marks = np.zeros(X.shape, np.uint8)
    for phase, left, top, right, bottom in boxes:
        marks[top:bottom, left:right] = phase
    return marks


MARKS = strokes((1, 110, 80, 150, 83), (1, 110, 120, 150, 123), (2, 10, 20, 60, 23), (2, 200, 170, 250, 173))


def test_a_scratch_is_found_by_its_texture_and_the_sliders_follow_that_cue():
    gap = np.abs(X - 130) < 35
    image = 130 + ~gap * noise(25, 1, 1.2) + noise(3)
    fit = boundary_gui.fit(image)
    assert "texture" in fit.summary
    assert np.mean(fit.mask == gap) < 0.02
    assert np.mean(boundary_gui.fit(image, family="smooth", pieces=3).mask == gap) < 0.02


def test_a_border_is_ignored_unless_it_is_kept():
    image = np.pad(150 + 40 * DISC + noise(8), 4)
    fit = boundary_gui.fit(image)
    assert [margin.kind for margin in fit.ignored] == ["border"]
    assert np.mean(fit.mask != np.pad(DISC, 4)) < 0.001
    assert boundary_gui.fit(image, keep_margins=True).ignored == ()


def test_each_alternative_is_repeated_by_its_settings_and_by_like():
    image = (
        60 * (Y > 150) + 60 * (np.hypot(X - 130, Y - 70) < 45) + 60 * (Y > 175) + noise(4, 1, 3) + noise(6)
    )
    fit = boundary_gui.fit(image)
    assert 1 <= len(fit.alternatives) <= 3
    for other in fit.alternatives:
        assert np.mean(other.mask != fit.mask) > 0.02
        assert (boundary_gui.fit(image, **vars(other.settings)).mask == other.mask).all()
        assert (boundary_gui.fit(image, like=other).mask == other.mask).all()


def test_a_plain_scene_has_no_doubt_and_no_alternative():
    fit = boundary_gui.fit(DISC + noise(0.7))
    assert (fit.doubt, fit.alternatives, fit.ignored) == ("", (), ())


@pytest.mark.parametrize("sign", [1, -1])
def test_the_marked_object_is_the_mask_whichever_side_is_brighter(sign):
    fit = boundary_gui.fit(sign * DISC + noise(0.7), marks=MARKS)
    assert (fit.mask != DISC).sum() < 40
    (row,) = boundary_gui.measure(fit)
    assert row.values["side"] == ("bright" if sign > 0 else "dark")
    assert row.values["area_low"] - 10 < DISC.sum() < row.values["area_high"] + 10


@pytest.mark.parametrize("given", [{}, {"pieces": 4}, {"family": "smooth", "rule": "holdout"}])
def test_marks_are_obeyed_even_against_the_pixels(given):
    marks = MARKS + strokes((1, 20, 100, 23, 102), (2, 130, 100, 132, 101), (1, 182, 98, 190, 100))
    fit = boundary_gui.fit(DISC + noise(0.3), marks=marks, **given)
    assert (fit.mask == (marks == 1))[marks > 0].all()
    assert {region.level for region in fit.regions} == {0, 1}


def test_what_marks_taught_finds_the_like_in_another_image():
    def painted(disc, seed):
        colours = np.where(disc[..., None], (150, 100, 50), (50, 100, 150))
        return from_planes(colours + np.stack([noise(15, seed + k) for k in range(3)], axis=-1))

    moved = np.hypot(X - 90, Y - 120) < 40
    taught = boundary_gui.fit(painted(DISC, 0), marks=MARKS)
    assert (boundary_gui.fit(painted(moved, 5), like=taught).mask != moved).sum() < 20


def test_a_taught_front_is_fitted_by_hand_as_the_marked_one_was():
    below = 100 + 20 * np.sin(X / 40) < Y
    marks = strokes((1, 20, 170, 240, 173), (2, 20, 20, 240, 23))
    taught = boundary_gui.fit(below + noise(0.3), marks=marks, geometry="horizon", pieces=12)
    other = boundary_gui.fit(below + noise(0.3, 1), like=taught, geometry="horizon", pieces=12)
    assert other.chosen.family == taught.chosen.family == "polygon"
    with pytest.raises(boundary_gui.InputError, match="cannot follow"):
        boundary_gui.fit(below + noise(0.3, 1), like=taught, family="steps")


def test_two_levels_may_be_asked_of_an_image_that_has_none():
    assert not boundary_gui.fit(noise(1), reading="two levels").found
    with pytest.raises(boundary_gui.InputError, match="no reading called"):
        boundary_gui.fit(noise(1), reading="tartan")


def test_given_levels_pick_the_brightest_of_three_phases():
    spot = np.hypot(X - 130, Y - 100) < 12
    fit = boundary_gui.fit(120 * DISC + 120 * spot + noise(8), levels=(120, 240))
    assert (fit.mask != spot).sum() < 10


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"marks": MARKS[1:]}, "same size"),
        ({"marks": MARKS * 0.5}, "whole numbers"),
        ({"marks": "stroke"}, "whole numbers"),
        ({"marks": MARKS, "texture": True}, "cannot go with"),
        ({"marks": MARKS, "family": "steps"}, "cannot follow"),
        ({"like": 3}, "earlier fit"),
        ({"reading": "no such"}, "no reading"),
    ],
)
def test_senseless_hints_are_refused(given, words):
    with pytest.raises(boundary_gui.InputError, match=words):
        boundary_gui.fit(DISC + noise(0.3), **given)
