"""From a lesson to the phase of every pixel.

A cell's score for a phase adds how it looks to where it lies among the marks. A cut with a charge on length
turns scores into regions, whose boundaries then settle between the levels beside them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array, InputError
from ..geometry.tents import enlarged
from ..lessons import Lesson
from ..settings import GEOMETRIES
from . import levels, strokes, transfer, walker
from .cells import squared_steps
from .contest import LOUDEST
from .cues import Cues, read
from .lesson import scores_of
from .shapes import Constraint, leads, members


@dataclass(frozen=True)
class Prior:
    place: float  # log-odds for a cell from which every walk ends on one phase
    length: float  # log-odds charged for a cell's length of boundary, on level ground


# These were set on real images, where half or twice each changes the errors by a few percent.
MANY = Prior(place=2.0, length=2.0)
SINGLE = Prior(place=6.0, length=16.0)  # one front or outline
# How far a stroke reaches, in sides of the image: a short way keeps a mend local, but with no geometry to
# hold what lies far from all strokes, they must reach it.
NEAR, FAR = 0.3, 1.0
MENDED = 2.0  # log-odds to which a stroke lifts its own phase, if it was given less
MEMORY = 0.3  # share of the scores that still counts while a boundary settles
SETTLINGS = 3  # rounds; fewer leave halos on small bright objects
BENEFIT = 0.02  # held-out error within which place is as good as look, and so preferred as the simpler
SPARSE = 0.5  # of the lesson's most marked image; fewer marks are mends, and do not say where everything lies


@dataclass(frozen=True, eq=False)
class Phases:
    phases: Array  # (rows, columns): each pixel's phase, carried on through ignored pixels
    lesson: Lesson
    cues: Cues
    scores: Array  # (phases, rows, columns) on cells: log-odds by look and place, before any cut
    shares: Array  # the same: how far each cell belongs to each phase, from 0 to 1


def divide(lesson: Lesson, planes: Array, valid: Array | None, marks: Array | None, geometry: str) -> Phases:
    """The phase of every pixel. A marked pixel has its mark's, even where the geometry must give way.

    A horizon or an outline is that of the first phase. With "auto", two phases are taken to have one front or
    outline if held-out strokes are better told by their place than by their look.
    """
    if geometry not in GEOMETRIES:
        raise InputError(f"The geometry must be one of {', '.join(GEOMETRIES)}.")
    if planes.shape[2] != lesson.channels:
        raise InputError(f"The marks were made on {lesson.channels} channels, not {planes.shape[2]}.")
    cues = read(planes, valid, lesson.side, lesson.exposure)
    marks = np.zeros(planes.shape[:2], np.uint8) if marks is None else marks
    marks = strokes.checked(marks, planes.shape, cues.valid)
    if unknown := set(strokes.phases_of(marks)) - set(lesson.phases):
        raise InputError(f"Phase {min(unknown)} is marked, but has not been taught.")
    cells = strokes.on_cells(marks, lesson.side)
    sparse = bool(np.count_nonzero(marks) < SPARSE * lesson.marked)
    prior = SINGLE if geometry in ("horizon", "outline") else MANY
    looks, trust, walk = scores_of(lesson, cues), lesson.trust, None
    places = np.zeros_like(looks)
    if sparse:
        looks, trust, places = _carried_over(lesson, cues, looks, geometry, prior)
    if cells.any():
        alone = lesson.presumed and not sparse and len(strokes.phases_of(cells)) == 1
        seeds = strokes.with_presumed(cues, cells) if alone else cells
        reach = FAR if geometry == "auto" and not sparse else NEAR
        walk = walker.walk(cues, seeds, looks, trust, geometry == "outline" and not sparse, reach)
        if not sparse and len(set(walk.phase)) == len(lesson.phases):
            places = _places(walk, lesson.phases)
            two_sides = len(lesson.phases) == 2 and not alone
            if geometry == "auto" and two_sides and walk.error < lesson.error + BENEFIT:
                prior = SINGLE

    weight = trust if prior is SINGLE else 1  # unmarked regions have only their look to be found by
    scores = weight * _mended(looks, walk, lesson.phases) + prior.place * places
    shape = Constraint(geometry, np.array([cells == phase for phase in lesson.phases]), prior.length, sparse)
    shares = shape.cut(scores, walker.steps(cues.calm, list(looks), trust))
    steps, memory = squared_steps(cues.calm), MEMORY * scores.clip(-LOUDEST, LOUDEST)
    for _ in range(SETTLINGS):
        gains = leads(levels.likelihoods(cues, members(shares))) + memory
        shares = shape.cut(_mended(gains, walk, lesson.phases), steps)
    phases = np.where(marks > 0, marks, _on_pixels(shares, lesson, marks.shape))
    return Phases(phases, lesson, cues, scores, shares)


def _carried_over(
    lesson: Lesson, cues: Cues, looks: Array, geometry: str, prior: Prior
) -> tuple[Array, float, Array]:
    """The looks, their trust and the places, on an image with too few marks to say where its phases lie."""
    unmarked = Constraint(geometry, np.zeros(looks.shape, bool), prior.length, sparse=True)
    if not (relearned := transfer.relearn(lesson, cues, looks, unmarked)):
        return looks, lesson.trust, np.zeros_like(looks)
    adapted, cores = relearned
    anew = scores_of(adapted, cues)
    if prior is MANY:  # with no place to hold them, cores may be wrong, so the marks keep half of the say
        return (looks + anew) / 2, lesson.trust, np.zeros_like(looks)
    walk = walker.walk(cues, cores, anew, adapted.trust, geometry == "outline", NEAR)
    return anew, adapted.trust, _places(walk, lesson.phases)


def _mended(scores: Array, walk: walker.Diffusion | None, phases: tuple[int, ...]) -> Array:
    """The scores, with what they get wrong on each stroke put right there and in its surroundings."""
    if walk is None:
        return scores
    signs = np.where(walk.phase == np.array(phases)[:, None], 1, -1)
    wanting = signs * np.maximum(MENDED - signs * np.array([walk.means(score) for score in scores]), 0)
    return scores + np.array([walk.spread(own) for own in wanting]) if wanting.any() else scores


def _on_pixels(shares: Array, lesson: Lesson, shape: tuple[int, ...]) -> Array:
    """The phase that has the largest share of each pixel."""
    found, most = np.full(shape, lesson.phases[0], np.uint8), np.zeros(shape, np.float32)
    for phase, share in zip(lesson.phases[1:], shares[1:]):
        lead = enlarged(share - shares[0], shape, lesson.side)
        found[lead > most] = phase
        np.maximum(most, lead, out=most)
    return found


def _places(walk: walker.Diffusion, phases: tuple[int, ...]) -> Array:
    """For each phase, the chance that a walk ends on it, less that of its likeliest rival."""
    return leads(np.array([walk.spread(walk.phase == one, beyond=one == phases[1]) for one in phases]))
