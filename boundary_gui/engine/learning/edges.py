"""The cue on which a boundary's final curve is best placed.

A map of log-odds is smooth, so a curve fitted to it looks surer than it is. The finest cue that still tells
the sides apart beside the boundary is used instead, and says over what distance it is correlated.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base import TINY, Array
from ..geometry.surface import extend
from ..geometry.tents import enlarged
from ..progress import report
from .cells import shrink
from .cues import SCALES
from .division import Phases
from .strokes import OBJECT, REST

BESIDE = 1, 5  # cells from the boundary between which the sides are compared; nearer ones may be mixed
DISTINCT = 2.0  # standard deviations between the sides, once smoothed, at which a cue tells them apart
SMOOTHING = SCALES["medium"][0]
MIXED = 2  # pixels from an edge within which a sharp image blends its two sides
RIDGE = 1e-6  # keeps the discriminant defined where channels are copies of each other


@dataclass(frozen=True, eq=False)
class Placement:
    name: str  # "brightness", "colour", "texture" or "classifiers"
    cue: Array  # (rows, columns), high on the phase that was asked for
    separation: float  # of the sides, in standard deviations of the smoothed cue; 0 if there is no boundary
    grain: float  # pixels over which making the cue has correlated it; the image's own grain adds to that
    slack: float  # about how far the division's boundary may be off, in pixels


def peeling(division: Phases) -> tuple[tuple[int, ...], list[Placement]]:
    """An order in which to part the phases from those after them, and the cue for each but the last.

    A middle grey has no one cue against both its neighbours, so the phase that stands out best goes first.
    The largest is what remains.
    """
    left = list(division.lesson.phases)
    if len(left) == 2:
        return tuple(left), [edge(division, left[0], left[1:])]
    ground, peeled = left[int(division.shares.sum(axis=(1, 2)).argmax())], {}
    while len(left) > 1:
        cues = {one: edge(division, one, [p for p in left if p != one]) for one in left if one != ground}
        best = max(cues, key=lambda one: (cues[one].grain == 1, cues[one].separation))
        peeled[best] = cues[best]
        left.remove(best)
    return (*peeled, ground), list(peeled.values())


def among(division: Phases, phases: Sequence[int], marks: Array | None) -> tuple[Array, Array | None]:
    """Where the first of these phases would lie if there were no others, and the pixels that tell.

    Pixels round another phase are mixed with it, and may look like a third. So they take after those beyond.
    """
    high, gone, valid = division.phases == phases[0], ~np.isin(division.phases, phases), division.cues.valid
    if not gone.any():
        return high, valid
    away, seen = ndimage.distance_transform_edt(~gone), True if valid is None else valid
    marked = False if marks is None else np.isin(marks, phases)
    pure, sure = (seen & ((away > rim) | marked) for rim in (MIXED, MIXED + division.cues.side))
    return (extend(high, sure), pure) if sure.any() else (high, valid)


def edge(division: Phases, phase: int = OBJECT, others: Sequence[int] = (REST,)) -> Placement:
    """For the boundary between a phase and some others."""
    cues, order = division.cues, division.lesson.phases
    cells = np.array(order)[division.shares.argmax(axis=0)]
    own, rest = cells == phase, np.isin(cells, others)
    high, low = (_beside(one, across) & (cues.seen > 0.5) for one, across in ((own, rest), (rest, own)))
    if not (high.any() and low.any()):
        return Placement("brightness", cues.grey, 0.0, 1.0, float(cues.side))

    def judged(name: str, planes: list[Array], grain: float) -> Placement:
        """Fisher's discriminant of some planes."""
        smooth = np.array([cues.smooth(shrink(plane, cues.side), SMOOTHING) for plane in planes])
        step = smooth[:, high].mean(axis=1) - smooth[:, low].mean(axis=1)
        scatter = sum(np.cov(smooth[:, side], bias=True) for side in (high, low)) / 2
        direction = np.linalg.solve(scatter + RIDGE * np.eye(len(planes)), step)
        # Where the phase has several neighbours, it is only as distinct as from the likest.
        nearest = max(
            direction @ smooth[:, low & (cells == one)].mean(axis=1) for one in np.unique(cells[low])
        )
        gap = direction @ smooth[:, high].mean(axis=1) - nearest
        separation = float(gap / (np.sqrt(step @ direction) + TINY))
        direction = (direction / (np.abs(direction).sum() or 1)).astype(np.float32)
        cue = np.asarray(sum(w * plane for w, plane in zip(direction, planes)))
        return Placement(name, cue, separation, grain, max(grain, cues.side))

    found = judged("brightness" if len(cues.planes) == 1 else "colour", cues.planes, 1.0)
    if found.separation < DISTINCT:
        texture = judged("texture", [np.sqrt(cues.roughness)], 2.0)
        found = max(found, texture, key=lambda one: one.separation)
    if found.separation < DISTINCT / 2:
        scores = enlarged(division.scores[order.index(phase)], cues.grey.shape, cues.side)
        return judged("classifiers", [scores], 2 * SCALES["medium"][1] * cues.side)
    return found


def _beside(own: Array, across: Array) -> Array:
    """The cells of one side that lie near the other; those that touch it only if there are no others."""
    report()
    touching, near = (own & ndimage.maximum_filter(across, 2 * cells + 1) for cells in BESIDE)
    return np.asarray(near & ~touching if (near & ~touching).any() else near)
