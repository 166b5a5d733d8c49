"""Lessons and divisions, on simulated scenes whose phases are known."""

import itertools
from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from scipy import ndimage

from boundary_gui.engine.base import InputError
from boundary_gui.engine.learning import divide, edge, teach
from boundary_gui.engine.learning.cut import cut
from boundary_gui.engine.progress import Cancelled, watching

SHAPE = 120, 150
Y, X = np.indices(SHAPE) + 0.5


def disc(x=75, y=60, radius=35):
    return np.hypot(X - x, Y - y) < radius


def noise(seed=0, channels=1):
    return np.random.default_rng(seed).normal(size=(*SHAPE, channels))


def bright(region, seed=0):
    return 3.0 * region[..., None] + noise(seed)


def painted(*strokes):
    """Level strokes, each (phase, x, y) at its middle."""
    marks = np.zeros(SHAPE, np.uint8)
    for phase, x, y in strokes:
        marks[y - 1 : y + 2, x - 8 : x + 8] = phase
    return marks


MARKS = painted((1, 70, 45), (1, 80, 75), (2, 20, 20), (2, 130, 100), (2, 20, 100), (2, 130, 20))


def divided(planes, marks=MARKS, geometry="auto", valid=None):
    return divide(teach([(planes, valid, marks)]), planes, valid, marks, geometry)


def offset(found, truth):
    """The mean distance between the two boundaries, in pixels."""
    return np.count_nonzero(found != truth) / np.count_nonzero(
        truth & ~ndimage.binary_erosion(truth, border_value=1)
    )


SCENES = {
    "bright": (bright(disc()), "brightness", 0.3),
    "dark": (-bright(disc()), "brightness", 0.3),
    "hue": (10 + disc()[..., None] * [1.5, -1.5, 0] + noise(channels=3), "colour", 0.5),
    "rough": ((1 + 2 * disc()[..., None]) * noise(), "texture", 2),
    "stripes": (np.sin(np.where(disc(), X, Y))[..., None] + noise() / 4, "classifiers", 2.5),
}


@pytest.mark.parametrize("geometry", ["auto", "outline", "regions"])
@pytest.mark.parametrize("scene", SCENES)
def test_the_cue_that_differs_is_found_and_offered_for_the_final_curve(scene, geometry):
    planes, name, tolerance = SCENES[scene]
    division = divided(planes, geometry=geometry)
    assert offset(division.phases == 1, disc()) < tolerance
    found = edge(division)
    assert found.name == name
    assert found.cue[disc()].mean() > found.cue[~disc()].mean()


def test_an_outline_may_be_a_line_between_like_sides():
    ring = disc(radius=36.5) & ~disc(radius=33.5)
    assert offset(divided(2 * bright(ring), geometry="outline").phases == 1, disc()) < 3


@pytest.mark.parametrize("turns", range(4))
def test_a_horizon_has_no_islands(turns):
    below = 60 + 10 * np.sin(X / 20) < Y
    planes = bright(below ^ disc(110, 20, 8) ^ disc(30, 100, 8))
    marks = painted((1, 70, 95), (1, 120, 100), (2, 30, 20), (2, 70, 25))
    phases = divided(np.rot90(planes, turns), np.rot90(marks, turns), "horizon").phases
    assert offset(np.rot90(phases, -turns) == 1, below) < 0.5


@pytest.mark.parametrize("geometry", ["auto", "regions"])
def test_one_mark_alone_finds_every_object_of_its_kind(geometry):
    discs = disc(30, 30, 16) | disc(100, 40, 14) | disc(70, 90, 18)
    assert offset(divided(bright(discs), painted((1, 30, 30)), geometry).phases == 1, discs) < 0.5


def test_three_phases_of_which_one_lies_between_the_others():
    truth = np.where(disc(45, 60, 28), 1, np.where(X > 60, 3, 2))
    planes = np.choose(truth - 1, [4.0, 0, 8])[..., None] + noise()
    division = divided(
        planes, painted((1, 45, 50), (1, 45, 70), (2, 15, 10), (2, 20, 110), (3, 120, 30), (3, 110, 90))
    )
    for phase in (1, 2, 3):
        assert offset(division.phases == phase, truth == phase) < 0.5
    for other, sign in ((2, 1), (3, -1)):
        assert np.corrcoef(edge(division, 1, [other]).cue.ravel(), planes.ravel())[0, 1] * sign > 0.99


@pytest.mark.parametrize("geometry", ["auto", "horizon", "outline", "regions"])
def test_even_senseless_marks_are_obeyed(geometry):
    rng = np.random.default_rng(1)
    marks = rng.integers(1, 4, SHAPE) * (rng.random(SHAPE) < 0.003)
    assert (divided(bright(disc()), marks, geometry).phases == marks)[marks > 0].all()


def test_a_further_stroke_takes_away_one_object_and_leaves_the_others():
    kept, unwanted = disc(30, 30, 16) | disc(100, 30, 16) | disc(40, 90, 16), disc(110, 90, 16)
    planes, marks = (
        bright(kept | unwanted),
        painted((1, 30, 30), (1, 100, 30), (2, 70, 60), (2, 135, 60), (2, 12, 60)),
    )
    assert offset(divided(planes, marks, "regions").phases == 1, kept | unwanted) < 0.3
    assert offset(divided(planes, marks + painted((2, 110, 90)), "regions").phases == 1, kept) < 0.5


@pytest.mark.parametrize("geometry", ["outline", "regions"])
def test_a_lesson_follows_an_object_that_moves_under_another_exposure(geometry):
    lesson, moved = teach([(bright(disc()), None, MARKS)]), disc(120, 90, 20)
    assert offset(divide(lesson, 40 * bright(moved, 1) + 500, None, None, geometry).phases == 1, moved) < 0.5


def test_a_frame_without_the_object_has_none():
    lesson = teach([(bright(disc()), None, MARKS)])
    division = divide(lesson, noise(1), None, None, "regions")
    assert (division.phases == 2).all()
    assert edge(division).separation == 0


def test_a_stroke_on_another_frame_mends_only_its_surroundings():
    lesson, kept = teach([(bright(disc()), None, MARKS)]), disc(40, 40, 20)
    phases = divide(
        lesson, bright(kept | disc(110, 90, 16), 1), None, painted((2, 110, 90)), "regions"
    ).phases
    assert offset(phases == 1, kept) < 0.5


def test_frames_that_each_mark_one_phase_teach_together():
    lesson = teach([(bright(disc(), phase), None, MARKS * (phase == MARKS)) for phase in (1, 2)])
    assert not lesson.presumed
    assert offset(divide(lesson, bright(disc(), 3), None, None, "auto").phases == 1, disc()) < 0.3


def test_what_ignored_pixels_hold_changes_nothing():
    valid = (X > 10) & ~disc(110, 60, 8)
    one, other = (
        divided(np.where(valid[..., None], bright(disc()), filler), valid=valid).phases
        for filler in (np.nan, 1e9)
    )
    assert (one == other).all()
    assert offset((one == 1) & valid, disc() & valid) < 0.3


def test_a_lesson_is_plain_data_that_lists_its_classifiers():
    def plain(value):
        if is_dataclass(value):
            return all(plain(getattr(value, field.name)) for field in fields(value))
        return (
            all(map(plain, value))
            if isinstance(value, tuple)
            else type(value) in (np.ndarray, int, float, bool, str)
        )

    lesson = teach([(SCENES["rough"][0], None, MARKS)])
    assert plain(lesson)
    assert sum(one.weight for one in lesson.classifiers) == pytest.approx(1)
    assert "texture" in max(lesson.classifiers, key=lambda one: one.weight).name
    assert (
        {one.name: one.error for one in lesson.classifiers}["fine brightness (linear)"]
        > 0.2
        > 4 * lesson.error
    )


@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (3, 3), (2, 40)])
@pytest.mark.parametrize("geometry", ["auto", "horizon", "outline"])
def test_tiny_flat_images_are_divided(shape, geometry):
    planes, marks = np.zeros((*shape, 1), np.uint8), np.zeros(shape, np.uint8)
    marks[0, 0], marks[-1, -1] = 1, 2
    division = divided(planes, marks, geometry)
    assert (division.phases == marks)[marks > 0].all()
    assert np.isfinite(edge(division).cue).all()
    assert divide(division.lesson, planes, None, None, geometry).phases.shape == shape


def test_refusals_name_their_cause():
    planes = bright(disc())
    lesson = teach([(planes, None, MARKS)])
    for cause, call in {
        "Mark a little": lambda: teach([(planes, None, 0 * MARKS)]),
        "same size": lambda: teach([(planes, None, MARKS[1:])]),
        "unlike the marks": lambda: teach([(0 * planes, None, painted((1, 70, 45)))]),
        "channels": lambda: divide(lesson, noise(channels=3), None, None, "auto"),
        "Phase 3": lambda: divide(lesson, planes, None, painted((3, 70, 45)), "auto"),
    }.items():
        with pytest.raises(InputError, match=cause):
            call()


def test_learning_can_be_cancelled():
    def cancel(done, preview):
        raise Cancelled

    with watching(cancel), pytest.raises(Cancelled):
        divided(bright(disc()))


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_of_a_row_is_the_best_of_all_regions(seed):
    gain = np.random.default_rng(seed).normal(0, 2, 10).astype(np.float32)
    regions = np.array(list(itertools.product((0, 1), repeat=len(gain))))
    best = regions[(regions @ gain - np.abs(np.diff(regions)).sum(axis=1)).argmax()]
    assert ((cut(gain[None], np.ones((1, 10), np.float32))[0] > 0.5) == best).all()
