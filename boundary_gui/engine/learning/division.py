"""From a lesson to the phase of every pixel.

A cell's score for a phase adds how it looks to where it lies among the marks. A cut with a charge on length
turns scores into regions, whose boundaries then settle between the levels beside them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array, InputError
from . import levels, shapes, strokes, walker
from .cells import enlarge
from .cues import Cues, read
from .cut import cut
from .lesson import Lesson

GEOMETRIES = ("auto", "horizon", "outline", "regions")


@dataclass(frozen=True)
class Prior:
    place: float  # log-odds for a cell from which every walk ends on one phase
    length: float  # log-odds charged for a cell's length of boundary, on level ground


# These were set on real images, where half or twice each changes the errors by 2% or less.
MANY = Prior(place=1.0, length=2.0)
SINGLE = Prior(place=6.0, length=16.0)  # one front or outline
CHEAPEST = 0.1  # share of the charge on length that is paid along the strongest edge
MENDED = 2.0  # log-odds to which a stroke lifts its own phase, if the classifiers gave it less
MEMORY = 0.3  # share of the scores that still counts while a boundary settles
SETTLINGS = 3
OBEYED = 200.0  # log-odds of a marked cell: more than its whole outline can cost


@dataclass(frozen=True, eq=False)
class Division:
    phases: Array  # (rows, columns): each pixel's phase, carried on through ignored pixels
    lesson: Lesson
    cues: Cues
    scores: Array  # (phases, rows, columns) on cells: log-odds by look and place, before any cut
    shares: Array  # the same: how far each cell belongs to each phase, from 0 to 1


def divide(lesson: Lesson, planes: Array, valid: Array | None, marks: Array | None, geometry: str) -> Division:
    """The phase of every pixel. A marked pixel has its mark's, even where the geometry must give way.

    A horizon or an outline is that of the first phase. With "auto", there is taken to be one front or outline
    if held-out strokes are better told by their place than by their look.
    """
    if geometry not in GEOMETRIES:
        raise InputError(f"The geometry must be one of {', '.join(GEOMETRIES)}.")
    if planes.shape[2] != lesson.channels:
        raise InputError(f"The marks were made on {lesson.channels} channels, not {planes.shape[2]}.")
    cues = read(planes, valid, lesson.side)
    marks = np.zeros(planes.shape[:2], np.uint8) if marks is None else marks
    marks = strokes.checked(marks, planes.shape, cues.valid)
    if unknown := set(strokes.phases_of(marks)) - set(lesson.phases):
        raise InputError(f"Phase {min(unknown)} is marked, but has not been taught.")
    cells = strokes.on_cells(marks, lesson.side)
    # A few strokes on an image that others taught for are mends, and do not say where everything lies.
    fullness = min(np.count_nonzero(marks) / lesson.marked, 1)
    looks = lesson.scores(cues) * cues.seen
    trust = max(1 - 4 * lesson.error, 0.05)

    prior, scores = MANY if geometry in ("auto", "regions") else SINGLE, looks
    if cells.any():
        alone = lesson.presumed and len(strokes.phases_of(cells)) == 1
        seeds = strokes.with_presumed(cues, cells) if alone else cells
        walk = walker.walk(cues, seeds, looks, trust, geometry == "outline")
        if geometry == "auto" and not alone and len(set(walk.phase)) > 1 and walk.error < lesson.error:
            prior = SINGLE
        weight = trust if prior is SINGLE else 1  # unmarked regions have only their look to be found by
        scores = np.array(
            [
                weight * (look + _mend(walk, look, phase))
                + prior.place * fullness * _place(walk, phase, lesson.phases)
                for phase, look in zip(lesson.phases, looks)
            ],
            np.float32,
        )

    marked = np.array([cells == phase for phase in lesson.phases])
    shape = _Shape(geometry, marked, prior.length, fullness < 0.5)
    shares = shape.cut(scores, walker.steps(cues.calm, list(looks), trust))
    steps = walker.steps(cues.calm, list(looks), 0)
    for _ in range(SETTLINGS):
        members = shares.argmax(axis=0) == np.arange(len(shares))[:, None, None]
        shares = shape.cut(_leads(levels.likelihoods(cues, members)) + MEMORY * scores.clip(-6, 6), steps)

    best = np.argmax([enlarge(share, lesson.side, marks.shape) for share in shares], axis=0)
    phases = np.where(marks > 0, marks, np.array(lesson.phases, np.uint8)[best])
    return Division(phases, lesson, cues, scores, shares)


def _mend(walk: walker.Walk, look: Array, phase: int) -> Array:
    """What the classifiers got wrong on each stroke, spread over its surroundings."""
    sign = np.where(walk.phase == phase, 1, -1)
    return walk.spread(sign * np.maximum(MENDED - sign * walk.means(look), 0))


def _place(walk: walker.Walk, phase: int, phases: tuple[int, ...]) -> Array:
    """The chance that a walk ends on this phase, less that of its likeliest rival."""
    chances = {one: walk.spread(walk.phase == one, beyond=one == phases[1]) for one in phases}
    own = chances.pop(phase)
    return np.asarray(own - np.max(list(chances.values()), axis=0))


def _leads(scores: Array) -> Array:
    """Each phase's score less the best of the others'."""
    return np.array([own - np.delete(scores, k, axis=0).max(axis=0) for k, own in enumerate(scores)])


@dataclass(frozen=True, eq=False)
class _Shape:
    """What every cut of one image must respect."""

    geometry: str
    marked: Array  # (phases, rows, columns)
    length: float
    sparse: bool  # whether the marks are too few to say that an unmarked piece is stray

    def cut(self, gains: Array, steps: tuple[Array, Array]) -> Array:
        """The shares of the phases, each cut against all the others."""
        charge = self.length * (CHEAPEST + 1 / (1 + steps[0] + steps[1]))
        inside, outside = self.marked[0], self.marked[1:].any(axis=0)
        way = shapes.best_way(gains[0], inside, outside) if self.geometry == "horizon" else None
        gains = np.where(self.marked.any(axis=0), np.where(self.marked, OBEYED, -OBEYED), gains)
        gains = gains.astype(np.float32)
        if self.geometry == "outline":  # running along the frame is no way to save on length
            gains[0, [0, -1]] -= self.length
            gains[0, 1:-1, [0, -1]] -= self.length
        first = cut(gains[0], charge, way)
        if len(gains) == 2:
            shares = np.array([first, 1 - first])
        else:  # where no phase or several claim a cell, its gains decide
            shares = np.array([first, *(cut(gain, charge) for gain in gains[1:])])
            shares += np.tanh(gains / levels.CLEAREST) / 10
        if self.geometry in ("horizon", "outline"):
            region = shares.argmax(axis=0) == 0
            whole = shapes.without_islands(region, inside, outside, self.sparse)
            shares[:, whole & ~region] = np.eye(len(shares))[:, :1]
            shares[0, region & ~whole] = 0
            shares[1:, region & ~whole] += 1 / (len(shares) - 1)
        return shares.clip(0, 1)
