"""The user's rough strokes, snapped to the edges or lines that they mean."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..base import TINY, Array, InputError
from ..evidence.light import NO_CONTRAST, Light
from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..geometry.clipping import clip
from ..geometry.curves import length, subdivide
from ..geometry.locating import Locator
from ..geometry.tube import STEP, Tube, around
from ..settings import Trace
from . import paths
from .first import Corridor, FirstCurves

# In trace widths:
CELL, COLUMN = 1 / 16, 1 / 6  # across and along the stroke, of the grid on which its edge is sought
REACH = 1.6  # of that grid to each side, so that an edge a whole width off still has two sides
DEPTH = 0.25  # how far to each side of an edge its levels are read
HAND = 1 / 3  # the standard deviation of a hand's distance from what it means

EASING = 16  # takes the hand's tremor, up to two widths long, out of the stroke
SMOOTH = 72  # easings that leave no wiggle under four widths long, and so none that follows the noise
POOLED = 3  # columns that are averaged
FALLOFF = 4  # the power by which an edge counts for less with its distance: flat within the width
STIFFNESS = 1.0  # rows of misplacement that moving the path by one row is worth
ERRORS = 4  # standard errors that a path's strength must exceed, since the path was chosen for it
LEAST_CORRIDOR = 3  # bandwidths to each side of the path, within which it can be off
NEXT_LAYER = 0.5  # of a step's contrast: a level further from the one beside it is another layer's
LEAST_ROOM = 2  # pixels to each side, which belong to the step itself

Heights = Callable[[Array, Array, float], Array]  # as `paths.step_heights`


class Feature(NamedTuple):
    """A step or a ridge along a stroke."""

    merit: float  # 0 unless it is surely there
    gain: float  # which decides among those that are not
    sign: int
    path: Array  # its row in each column


@dataclass(frozen=True, eq=False)
class Unrolled:
    """The pixels beside a stroke, on a grid whose columns cross it."""

    sample: Sample
    tube: Tube
    width: float
    cell: float
    total: Array  # (rows, columns)
    count: Array

    @staticmethod
    def of(sample: Sample, trace: Trace) -> Unrolled:
        width = trace.width
        tube = around([on_lattice(sample, trace)], max(COLUMN * width, 1)).eased(EASING)
        cell = max(CELL * width, 1)
        sums = binned(sample, tube, cell, int(np.ceil(REACH * width / cell)))
        return Unrolled(sample, tube, width, cell, *(ndimage.uniform_filter1d(each, POOLED) for each in sums))

    @property
    def offsets(self) -> Array:
        """Of the gaps between the rows, from the stroke."""
        return (np.arange(len(self.total) + 1) - len(self.total) / 2) * self.cell

    @property
    def middle(self) -> Array:
        """The path of the stroke itself."""
        return np.full(len(self.tube.xy), len(self.total) // 2)

    @property
    def depth(self) -> float:
        return DEPTH * self.width / self.cell

    def features(self, heights: Heights, signs: Sequence[int]) -> list[Feature]:
        """What the stroke may mean, the likeliest first: a near feature before a far one, if it is sure."""
        height = heights(self.total / np.maximum(self.count, TINY), self.count, self.depth)
        away = self.offsets / self.width

        def best(sign: int, nearness: Array) -> tuple[float, Array]:
            score = sign * height * nearness[:, None]
            return paths.best_path(score, STIFFNESS * np.abs(score).max(axis=0).mean() / self.depth)

        found = []
        for sign in signs:
            gain, strongest = best(sign, np.exp(-(away**FALLOFF) / 2))
            _, nearest = best(sign, np.exp(-((away / HAND) ** 2) / 2))
            far, near, between = (
                sure_strength(sign * height, path) for path in (strongest, nearest, (strongest + nearest) / 2)
            )
            # With no dip between them, the nearer path is only on the flank of the other's feature.
            for strength, path in [(far, strongest), (near, nearest)][: 1 + (between < near)]:
                prior = np.exp(-np.mean((away[path] / HAND) ** 2) / 2)
                found.append(Feature(strength * prior, gain, sign, path))
        return sorted(found, key=lambda feature: feature[:2], reverse=True)

    def curve(self, path: Array) -> Array:
        tube = self.tube
        mode = "wrap" if tube.closed[0] else "nearest"
        smooth = ndimage.uniform_filter1d(self.offsets[path], POOLED, mode=mode)
        return clip(tube.drawn(tube.at(smooth), STEP, 0)[0], self.sample.lattice, self.width)

    def levels(self, path: Array) -> tuple[float, float]:
        """The means beside a path: on its outer side, and on its inner."""
        beyond = np.arange(len(self.total))[:, None] + 0.5 - path
        sides = [(np.abs(beyond) < 2 * self.depth) & ((beyond > 0) == inner) for inner in (False, True)]
        if not all(self.count[side].any() for side in sides):
            raise InputError("A trace must have pixels of the image on both of its sides.")
        outer, inner = (float(self.total[side].sum() / self.count[side].sum()) for side in sides)
        return outer, inner

    def variance(self, noise: NoiseProfile) -> float:
        return noise.within(Locator(self.tube, self.cell).nearest(noise.xy, self.width) >= 0)


def snap(
    sample: Sample, noise: NoiseProfile, traces: Sequence[Trace], cut: float | None, directed: bool = False
) -> list[FirstCurves]:
    """The step that each stroke means. The surest choose first, and the others take another if they can.

    Unless they are `directed`, curves are reversed where that puts the high side inside.
    """
    strokes = [Unrolled.of(sample, trace) for trace in traces]
    offers = [beside.features(paths.step_heights, (1,) if directed else (1, -1)) for beside in strokes]
    first: dict[int, FirstCurves] = {}
    for k in sorted(range(len(strokes)), key=lambda k: -offers[k][0].merit):
        beside, taken = strokes[k], [each.corridor.centre.tube for each in first.values() if each.corridor]
        free = (step for step in offers[k] if step.merit and not _along(beside, step, taken))
        first[k] = _first(beside, next(free, offers[k][0]), noise, cut)
    return [first[k] for k in sorted(first)]


def as_found(sample: Sample, noise: NoiseProfile, trace: Trace, cut: float | None) -> FirstCurves:
    """A stroke that lies on its step already, with the high side inside."""
    beside = Unrolled.of(sample, trace)
    return _first(beside, Feature(0, 0, 1, beside.middle), noise, cut)


def _along(beside: Unrolled, step: Feature, others: Sequence[Tube]) -> bool:
    """Whether most of a step is one of these curves."""
    near = DEPTH * beside.width
    own = around([beside.curve(step.path)[:: step.sign]], near)
    columns = (Locator(other, near / 4).nearest(own.xy, near) for other in others)
    return any(
        np.mean((u >= 0) & ((own.normal * other.normal[u]).sum(axis=1) > 0)) > 0.5
        for other, u in zip(others, columns)
    )


def _first(beside: Unrolled, step: Feature, noise: NoiseProfile, cut: float | None) -> FirstCurves:
    """A step's curve, with the levels and the pixels that are its own."""
    sample, width, (_, _, sign, path) = beside.sample, beside.width, step
    (low, high), variance = beside.levels(path)[::sign], beside.variance(noise)
    enough = np.sqrt(variance / noise.variance) * noise.bandwidth(high - low)
    bandwidth = float(np.clip(enough, 1, max(width / 2, 1)))
    light = Light.even(sample.shape, low, max(high, low + NO_CONTRAST)).about(cut)
    curve = beside.curve(path)[::sign]
    tube, half = around([curve], STEP), max(width / 2, LEAST_CORRIDOR * bandwidth)
    u = Locator(tube, beside.cell).nearest(noise.xy, width)
    bright = ((noise.xy - tube.xy[u]) * tube.normal[u]).sum(axis=1) > 0
    variances = noise.within((u >= 0) & ~bright), noise.within((u >= 0) & bright)
    evidence = Evidence(sample, light, variances, noise.grain, bandwidth, cut is None, noise.whitening)
    if (room := _room(evidence, around([curve], beside.tube.spacing).eased(SMOOTH))).min() < np.inf:
        cells, _, v = Locator(tube, 1).pixels(sample.shape, evidence.reach + half)
        own = np.zeros(sample.shape, bool)
        own.flat[cells] = (-room[0] < v) & (v < room[1])
        evidence, half = replace(evidence, sample=sample.part(own)), min(half, room.min() / 2)
    return FirstCurves([curve], evidence, corridor=Corridor(Locator(tube, 1), half), snap=width)


def _room(evidence: Evidence, tube: Tube) -> Array:
    """How far the low and the high level hold beside a curve, before another layer begins; or infinity."""
    cells = int(evidence.reach)
    total, count = (each.sum(axis=1) for each in binned(evidence.sample, tube, 1, cells))
    mean, error = total / (count + TINY), np.sqrt(evidence.variances[0] / (count + TINY))
    sides = np.arange(cells)[::-1], np.arange(cells, 2 * cells)
    # The step itself, however soft, ends where its slope has halved.
    steep = np.gradient(mean) > (mean[cells] - mean[cells - 1]) / 2 - error
    steep[[0, -1]] = False
    shoulders = [rows[max(steep[rows].argmin(), 1)] for rows in sides]
    contrast, room = mean[shoulders[1]] - mean[shoulders[0]], []
    for rows, shoulder in zip(sides, shoulders):
        other = np.abs(mean[rows] - mean[shoulder]) > NEXT_LAYER * contrast + ERRORS * error[rows]
        other[: max(abs(shoulder - rows[0]), LEAST_ROOM)] = False
        room.append(other.argmax() if other.any() else np.inf)
    return np.array(room, float)


def on_lattice(sample: Sample, trace: Trace) -> Array:
    """A stroke, within the lattice and in its coordinates."""
    stroke = clip(subdivide(sample.to_lattice(trace.xy), trace.width), sample.lattice, trace.width)
    if length(stroke) < 2:
        raise InputError("A trace must run for at least two pixels inside the image.")
    return stroke


def binned(sample: Sample, tube: Tube, cell: float, cells: int) -> tuple[Array, Array]:
    """The sum and the number of the pixels at each offset and column of a tube, as (2 * cells, columns)."""
    where, u, v = Locator(tube, 1).pixels(sample.shape, cells * cell)
    keep = sample.counts.flat[where]
    place = (v[keep] / cell + cells).astype(int).clip(0, 2 * cells - 1) * len(tube.xy) + u[keep]
    total, count = (
        np.bincount(place, weights, 2 * cells * len(tube.xy)).reshape(2 * cells, -1).astype(float)
        for weights in (sample.sums.flat[where[keep]], None)
    )
    return total, count


def sure_strength(height: Array, path: Array) -> float:
    """The least that the mean height can be along a path, once that is too smooth to chase the noise."""
    smooth = ndimage.gaussian_filter1d(path.astype(float), 1 / COLUMN, mode="nearest")
    along = ndimage.map_coordinates(height, [smooth, np.arange(len(path))], order=1)
    return max(float(along.mean() - ERRORS * along.std() / np.sqrt(len(path) * COLUMN)), 0)
