"""Finite nets of smoothness balls, solved and counted exactly by dynamic programming.

A member has one lattice height on each of m equal pieces. At degree 1 its first differences are at most k
steps. At degree 2 its second differences are, and its first at most STEEPEST.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import ndimage

from ..base import Array
from ..charts.plane import Model
from ..charts.rigid import RigidChart
from ..geometry import tables
from ..progress import report
from ..registry import FAMILIES
from ..result import Candidate, Complexity

STEPS_PER_PIECE = 2  # so a difference of one step is a slope of 1/2 in the unit square, whatever m
FEWEST_STEPS = 8
STEEPEST = 8


def sizes(chart: RigidChart, model: Model) -> tuple[int, int]:
    return 1, chart.columns


def lattice(heights: int, pieces: int) -> Array:
    return tables.partition(heights, min(heights, max(STEPS_PER_PIECE * pieces, FEWEST_STEPS)))


def propose(chart: RigidChart, wanted: Sequence[Model]) -> list[Candidate]:
    found = []
    siblings = math.log(len(FAMILIES["net"].degrees) * len(FAMILIES["net"].reaches))
    for model in wanted:
        report()
        m, k = model.size, model.reach
        assert k is not None
        slope, bend = (k, 2 * k) if model.degree == 1 else (STEEPEST, k)
        edges, levels = tables.partition(chart.columns, m), lattice(chart.heights, m)
        path = _best_path(np.diff(chart.strip[edges[:, None], levels], axis=0), slope, bend)
        entropy = _log_count(m, len(levels), slope, bend)
        complexity = Complexity(
            shape=entropy + m + siblings, vc=min(m, entropy / math.log(2)), entropy=entropy
        )
        found.append(chart.staircase(model, edges, levels[path], complexity))
    return found


def _origins(levels: int, slope: int) -> Array:
    """For each state (height, last difference), the flat index of its height before, or -1 if none."""
    width = 2 * slope + 1
    earlier = np.arange(levels)[:, None] - np.arange(-slope, slope + 1)
    return np.where((earlier >= 0) & (earlier < levels), earlier * width + np.arange(width), -1)


def _best_path(gain: Array, slope: int, bend: int) -> Array:
    origins = _origins(gain.shape[1], slope)
    barred = np.where(origins < 0, -np.inf, 0)
    best = [np.broadcast_to(gain[0][:, None], origins.shape)]
    for row in gain[1:]:
        reached = ndimage.maximum_filter1d(best[-1], 2 * bend + 1, axis=1, mode="nearest")
        best.append(reached.take(origins) + barred + row[:, None])
    height, difference = divmod(int(best[-1].argmax()), origins.shape[1])
    path = [height]
    for values in best[-2::-1]:
        path.append(path[-1] - difference + slope)
        least = max(difference - bend, 0)
        difference = least + int(values[path[-1], least : difference + bend + 1].argmax())
    return np.array(path[::-1])


@cache
def _log_count(pieces: int, levels: int, slope: int, bend: int) -> float:
    origins = _origins(levels, slope)
    allowed = np.abs(np.subtract.outer(*[np.arange(origins.shape[1])] * 2)) <= bend
    reached, total = np.ones(origins.shape), 0.0
    if pieces == 1:
        return math.log(levels)
    for _ in range(pieces - 1):
        paths = reached.take(origins) * (origins >= 0)
        total += math.log(paths.sum())
        reached = paths / paths.sum() @ allowed
    return total
