"""The cue on which a boundary's final curve is best placed.

A map of log-odds is smooth, so a curve fitted to it looks surer than it is. The finest cue that still tells
the sides apart beside the boundary is used instead, and says over what distance it is correlated.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base import Array
from ..progress import report
from .cells import enlarge, shrink
from .cues import SCALES
from .division import Phases
from .strokes import OBJECT

BESIDE = 1, 5  # cells from the boundary between which the sides are compared; nearer ones may be mixed
DISTINCT = 2.0  # standard deviations between the sides, once smoothed, at which a cue tells them apart
SMOOTHING = SCALES["medium"][0]
RIDGE = 1e-6  # keeps the discriminant defined where channels are copies of each other


@dataclass(frozen=True, eq=False)
class Placement:
    name: str  # "brightness", "colour", "texture" or "classifiers"
    cue: Array  # (rows, columns), high on the phase that was asked for
    levels: tuple[float, float]  # the cue's means beside the boundary, low then high
    separation: float  # between them, in standard deviations of the smoothed cue; 0 if there is no boundary
    grain: float  # pixels over which making the cue has correlated it; the image's own grain adds to that
    slack: float  # about how far the division's boundary may be off, in pixels


def edge(division: Phases, phase: int = OBJECT, other: int | None = None) -> Placement:
    """For the boundary between `phase` and an `other` one, or all others."""
    cues, order = division.cues, division.lesson.phases
    cells = np.array(order)[division.shares.argmax(axis=0)]
    own = cells == phase
    rest = ~own if other is None else cells == other
    high, low = (_beside(one, across) & (cues.seen > 0.5) for one, across in ((own, rest), (rest, own)))
    if not (high.any() and low.any()):
        return Placement("brightness", cues.grey, (0.0, 1.0), 0.0, 1.0, float(cues.side))

    def judged(name: str, planes: list[Array], grain: float) -> Placement:
        """Fisher's discriminant of some planes."""
        coarse = [shrink(plane, cues.side) for plane in planes]
        smooth = np.array([cues.smooth(plane, SMOOTHING) for plane in coarse])
        step = smooth[:, high].mean(axis=1) - smooth[:, low].mean(axis=1)
        scatter = sum(np.cov(smooth[:, side], bias=True) for side in (high, low)) / 2
        direction = np.linalg.solve(scatter + RIDGE * np.eye(len(planes)), step)
        separation = float(np.sqrt(step @ direction))
        direction = (direction / (np.abs(direction).sum() or 1)).astype(np.float32)
        cue, means = (sum(w * plane for w, plane in zip(direction, some)) for some in (planes, coarse))
        levels = float(np.mean(means, where=low)), float(np.mean(means, where=high))
        return Placement(
            name, np.asarray(cue), levels, separation, grain, cues.side * max(grain / cues.side, 1)
        )

    found = judged("brightness" if len(cues.planes) == 1 else "colour", cues.planes, 1.0)
    if found.separation < DISTINCT:
        texture = judged("texture", [np.sqrt(cues.roughness)], 2.0)
        found = max(found, texture, key=lambda one: one.separation)
    if found.separation < DISTINCT / 2:
        scores = enlarge(division.scores[order.index(phase)], cues.side, cues.grey.shape)
        return judged("classifiers", [scores], 2 * SCALES["medium"][1] * cues.side)
    return found


def _beside(own: Array, across: Array) -> Array:
    """The cells of one side that lie near the other; those that touch it only if there are no others."""
    report()
    touching, near = (own & ndimage.maximum_filter(across, 2 * cells + 1) for cells in BESIDE)
    return np.asarray(near & ~touching if (near & ~touching).any() else near)
