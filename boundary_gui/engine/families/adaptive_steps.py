"""Constant on m pieces with free breaks, by dynamic programming over breaks and heights together."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .. import tables
from ..base import Array
from ..charts.strip import best_heights
from ..models import Index, Model
from ..progress import report
from ..stage import Stage

EXACT_CELLS = 1 << 19  # each further piece costs a pass over the strip: about 4 ms at this size


def sizes(stage: Stage, degree: int | None) -> tuple[int, int]:
    return 1, len(_lattice(stage)[0]) - 1


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    places, levels = _lattice(stage)
    exact = (len(places), len(levels)) == stage.strip.shape
    if "breaks" not in stage.memo:
        stage.memo["breaks"] = _Programme(stage.strip[places[:, None], levels])
    models = []
    for m in (index.size for index in wanted):
        edges = places[stage.memo["breaks"].edges(m)]
        if not exact:
            edges = _polished(stage.strip, edges, int(np.diff(places).max()))
        choices = math.lgamma(stage.columns) - math.lgamma(m) - math.lgamma(stage.columns - m + 1)
        entropy = choices + m * math.log1p(stage.heights)
        models.append(
            Model(
                m,
                (stage.staircase(edges, best_heights(stage.strip, edges)),),
                choices=choices,
                shape=m * (1 + math.log(stage.columns / m)),
                vc=min(entropy / math.log(2), stage.sample.n),
                entropy=entropy,
                note="" if exact else f"The breaks were sought among {len(places) - 1} places, then refined.",
            )
        )
    return models


def _lattice(stage: Stage) -> tuple[Array, Array]:
    """The places and heights that the programme tries: all of them, unless the strip is large."""
    share = min(math.sqrt(EXACT_CELLS / (stage.columns * stage.heights)), 1)
    places, levels = (tables.partition(n, math.ceil(n * share)) for n in (stage.columns, stage.heights))
    return places, levels


class _Programme:
    """For each number of pieces so far and each place: the best gain up to there, and its last height."""

    def __init__(self, strip: Array) -> None:
        self.strip = strip
        self.best = [np.r_[0, np.full(len(strip) - 1, -np.inf)]]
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
