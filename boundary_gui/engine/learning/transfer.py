"""Carrying a lesson to an image with few marks or none.

Looks drift from image to image. So the lesson only finds the cores of the phases, and classifiers are taught
afresh on those, as if they had been marked.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..base import Array
from ..progress import report
from . import contest
from .cues import Cues
from .lesson import LAYOUT, Lesson
from .shapes import leads

WANDER = 0.15  # of the frame: how far a front or an outline is expected to move between images
# Log-odds for lying where a phase lay before: less than a sure look has, so that what moves is followed...
HABIT = 2.0
DISTRUST = 6.0  # ...and so many more if the look is worthless
SHALLOW = 0.5  # share of a phase, nearest its boundary, that is no core
UNSURE = 0.3  # share of the remainder, with the least scores, that is none either
TILES = 5  # a side; cores are cut into these, to be held out like strokes


def expected(lesson: Lesson, looks: Array) -> Array:
    """Scores for one front or outline, from its look and from where it lay when it was taught."""
    layout = leads(ndimage.gaussian_filter(lesson.layout, WANDER * LAYOUT, axes=(1, 2)))
    zoom = np.divide(looks.shape[1:], LAYOUT)
    habit = np.array([ndimage.zoom(one, zoom, order=1, mode="nearest", grid_mode=True) for one in layout])
    return np.asarray(lesson.trust * looks + (HABIT + DISTRUST * (1 - lesson.trust)) * habit)


def relearn(lesson: Lesson, cues: Cues, members: Array, scores: Array) -> tuple[Lesson, Array] | None:
    """The lesson of the cores of a first division, and those as cells' marks. None if a phase has none."""
    cores = np.zeros(members.shape[1:], np.uint8)
    for phase, own, score in zip(lesson.phases, members & (cues.seen > 0.5), scores):
        report()
        if not own.any():
            return None
        depth = ndimage.distance_transform_edt(np.pad(own, 1))[1:-1, 1:-1]
        deep, sureness = depth >= np.quantile(depth[own], SHALLOW), cues.smooth(score, 2)
        cores[deep & (sureness >= np.quantile(sureness[deep], UNSURE))] = phase
    rows, columns = (np.arange(n) * TILES % n >= TILES for n in cores.shape)
    tiled = cores * rows[:, None] * columns
    if not np.isin(lesson.phases, tiled).all():
        return None
    classifiers, error = contest.between(lesson.phases, [(cues, tiled)])
    return replace(lesson, classifiers=classifiers, error=error), cores
