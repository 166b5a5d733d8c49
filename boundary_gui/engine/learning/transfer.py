"""Carrying a lesson to an image with few marks or none.

Looks drift from image to image. So the lesson only finds the cores of the phases, and classifiers are taught
afresh on those, as if they had been marked.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..base import Array
from ..geometry.blur import blur
from ..geometry.tents import enlarged
from ..lessons import Lesson
from ..progress import report
from . import contest, walker
from .cues import Cues
from .lesson import LAYOUT
from .shapes import Constraint, leads, members

WANDER = 0.15  # of the frame: how far a front or an outline is expected to move between images
# Log-odds for lying where a phase lay before: less than a sure look has, so that what moves is followed...
HABIT = 2.0
DISTRUST = 6.0  # ...and so many more if the look is worthless
GONE = 0.02  # share of the image below which a side of a horizon has vanished
SHALLOW = 0.5  # share of a phase, nearest its boundary, that is no core
UNSURE = 0.3  # share of the remainder, with the least scores, that is none either
TILES = 5  # a side; cores are cut into these, to be held out like strokes


def relearn(lesson: Lesson, cues: Cues, looks: Array, shape: Constraint) -> tuple[Lesson, Array] | None:
    """The lesson of the cores of a first division, and those as cells' marks. None if a phase has none."""
    steps, scores = walker.steps(cues.calm, list(looks), lesson.trust), looks
    if shape.geometry in ("horizon", "outline"):
        habit = _habit(lesson, looks.shape[1:])
        scores = lesson.trust * looks + (HABIT + DISTRUST * (1 - lesson.trust)) * habit
    first = members(shape.cut(scores, steps))
    if (
        shape.geometry == "horizon"
        and cues.exposure != lesson.exposure
        and first.mean(axis=(1, 2)).min() < GONE
    ):
        # Under another exposure, a front that vanishes more likely means that the look no longer holds.
        scores, first = habit, members(habit)
    cores = _cores(lesson.phases, cues, first, scores)
    rows, columns = (np.arange(n) * TILES % n >= TILES for n in cores.shape)
    tiled = cores * rows[:, None] * columns
    if not np.isin(lesson.phases, tiled).all():
        return None
    classifiers, error = contest.between(lesson.phases, [(cues, tiled)])
    return replace(lesson, classifiers=classifiers, error=error), cores


def _habit(lesson: Lesson, shape: tuple[int, ...]) -> Array:
    """For each phase, from -1 to 1 on cells: whether it lay about there when it was taught."""
    layout = leads(blur(lesson.layout, WANDER * LAYOUT))
    return np.array([enlarged(one, shape) for one in layout])


def _cores(phases: tuple[int, ...], cues: Cues, first: Array, scores: Array) -> Array:
    """Marks on the cells that are both deep in their phase and sure of it."""
    cores = np.zeros(first.shape[1:], np.uint8)
    for phase, own, score in zip(phases, first & (cues.seen > 0.5), scores):
        report()
        if not own.any():
            continue
        depth = ndimage.distance_transform_edt(np.pad(own, 1))[1:-1, 1:-1]
        deep, sureness = depth >= np.quantile(depth[own], SHALLOW), cues.smooth(score, 2)
        cores[deep & (sureness >= np.quantile(sureness[deep], UNSURE))] = phase
    return cores
