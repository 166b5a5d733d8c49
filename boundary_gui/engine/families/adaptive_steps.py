"""Constant on m pieces with free breaks, by dynamic programming over breaks and heights together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base import Array
from ..charts.plane import Model
from ..charts.rigid import RigidChart, best_heights
from ..geometry import tables
from ..progress import report
from ..result import Candidate, Complexity

EXACT_CELLS = 1 << 19  # each further piece costs a pass over the strip: about 4 ms at this size


def sizes(chart: RigidChart, model: Model) -> tuple[int, int]:
    return 1, len(_lattice(chart)[0]) - 1


def propose(chart: RigidChart, wanted: Sequence[Model]) -> list[Candidate]:
    places, levels = _lattice(chart)
    exact = (len(places), len(levels)) == chart.strip.shape
    caveat = "" if exact else f"The breaks were sought among {len(places) - 1} places, then refined."
    found = []
    for model in wanted:
        m = model.size
        edges = places[chart.shared(_Programme).edges(m)]
        if not exact:
            edges = _polished(chart.strip, edges, int(np.diff(places).max()))
        choices = math.lgamma(chart.columns) - math.lgamma(m) - math.lgamma(chart.columns - m + 1)
        entropy = choices + m * math.log1p(chart.heights)
        shape, vc = m * (1 + math.log(chart.columns / m)), min(entropy / math.log(2), chart.sample.n)
        candidate = chart.staircase(
            model, edges, best_heights(chart.strip, edges), Complexity(choices, shape, vc, entropy)
        )
        found.append(replace(candidate, caveat=caveat))
    return found


def _lattice(chart: RigidChart) -> tuple[Array, Array]:
    """The places and heights that the programme tries: all of them, unless the strip is large."""
    share = min(math.sqrt(EXACT_CELLS / (chart.columns * chart.heights)), 1)
    places, levels = (tables.partition(n, math.ceil(n * share)) for n in (chart.columns, chart.heights))
    return places, levels


class _Programme:
    """For each number of pieces so far and each place: the best gain up to there, and its last height."""

    def __init__(self, chart: RigidChart) -> None:
        self.strip = chart.strip[np.ix_(*_lattice(chart))]
        self.best = [np.r_[0, np.full(len(self.strip) - 1, -np.inf)]]
        self.last: list[Array] = []

    def edges(self, pieces: int) -> Array:
        while len(self.last) < pieces:
            report()
            gain = self.best[-1][:-1, None] - self.strip[:-1]
            np.maximum.accumulate(gain, axis=0, out=gain)
            gain += self.strip[1:]
            self.last.append(gain.argmax(axis=1))
            self.best.append(np.r_[-np.inf, gain[np.arange(len(gain)), self.last[-1]]])
        edges = [len(self.strip) - 1]
        for piece in reversed(range(pieces)):
            end = edges[-1]
            edges.append(int((self.best[piece][:end] - self.strip[:end, self.last[piece][end - 1]]).argmax()))
        return np.array(edges[::-1])


def _polished(strip: Array, edges: Array, reach: int) -> Array:
    """Each break moved to its best column within `reach`, given the heights on either side of it."""
    heights, edges = best_heights(strip, edges)[:, None], edges.copy()
    for first in (1, 2):
        k = np.arange(first, len(edges) - 1, 2)
        tried = np.clip(
            edges[k, None] + np.arange(-reach, reach + 1), edges[k - 1, None] + 1, edges[k + 1, None] - 1
        )
        gain = strip[tried, heights[k - 1]] - strip[tried, heights[k]]
        edges[k] = tried[np.arange(len(k)), gain.argmax(axis=1)]
    return edges
