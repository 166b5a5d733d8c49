"""Finding the rigid chart, the side of the high level and the two levels, from quick fits of steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import tables
from ..base import Array
from ..samples import Sample
from ..stage import Stage
from . import strip
from .horizon import Horizon
from .polar import Polar

SIDE = 128  # places and heights that the quick fits try
PIECES = (1, 2, 4, 8, 16, 32, 64)
PRICE = 6  # noise variances for a piece: twice what noise alone gains it
UPRIGHT_PRICE = 10  # noise variances by which an upright boundary must win, when either way round would do
ROUNDS = 3  # of levels and steps in turn
MARGIN = 1 / 24  # of the heights, on either side of the steps: too near them to show a level


@dataclass(frozen=True, eq=False)
class _Probe:
    chart: Horizon | Polar
    levels: tuple[float, float]
    saved: float  # sum of squares, against one level everywhere
    pieces: int


def best_stage(
    sample: Sample,
    charts: Sequence[Horizon | Polar],
    levels: tuple[float, float] | None,
    cut: float | None,
    variance: float,
    seed: int,
) -> tuple[Stage, float]:
    """The stage of the chart in which steps fit best, and their sum of squares. What is None is found."""
    probes, known = [], {}
    for chart in charts:
        whole = known[chart] = chart.tables(sample)
        u, v = (tables.partition(n - 1, min(n - 1, SIDE)) for n in whole[0].shape)
        sums, counts = (table[u[:, None], v].astype(float) for table in whole)
        for sign in (1, -1):
            probes += _probes(replace(chart, sign=sign), sums, counts, levels, cut, variance)

    def worth(probe: _Probe) -> float:
        upright = isinstance(probe.chart, Horizon) and probe.chart.upright
        return probe.saved - variance * (PRICE * probe.pieces + UPRIGHT_PRICE * upright)

    best = max(probes, key=worth)
    low, high = levels or best.levels
    # Schwarz's criterion, counting the pieces, the second level and the chart.
    found = any(probe.saved > variance * np.log(sample.n) * (2 + probe.pieces) for probe in probes)
    stage = Stage(
        sample, (low, high), cut or (low + high) / 2, best.chart.geometry, found, best.chart, seed=seed
    )
    vars(stage)["tables"] = known[replace(best.chart, sign=1)]  # a polar chart costs a pass over the image
    return stage, sample.squares - sample.total**2 / sample.n - best.saved


def _probes(
    chart: Horizon | Polar,
    sums: Array,
    counts: Array,
    levels: tuple[float, float] | None,
    cut: float | None,
    variance: float,
) -> list[_Probe]:
    total, n, top = sums[-1, -1], counts[-1, -1], sums.shape[1] - 1

    def below(edges: Array, heights: Array) -> Array:
        heights = heights.clip(0, top)
        return np.array(
            [(table[edges[1:], heights] - table[edges[:-1], heights]).sum() for table in (sums, counts)]
        )

    probes: list[_Probe] = []
    level = cut or (sum(levels) / 2 if levels else total / n)
    for _ in range(1 if levels or cut else ROUNDS):
        gains, probes = strip.gains(sums, counts, level, chart.sign), []
        for pieces in sorted({min(m, len(sums) - 1) for m in PIECES}):
            edges = tables.partition(len(sums) - 1, pieces)
            heights, margin = strip.best_heights(gains, edges), int(MARGIN * top)
            near, far = (first := below(edges, heights)), (total, n) - first
            cores = below(edges, heights - margin), (total, n) - below(edges, heights + margin)
            means = [
                _mean(core if core[1] > side[1] / 4 else side, total / n)
                for core, side in zip(cores, (near, far))
            ]
            high, low = means[:: chart.sign]
            a, b = levels or (_mean(side, total / n) for side in (far, near)[:: chart.sign])
            inside = (near, far)[:: chart.sign][0]
            saved = max(b - a, 0) * (2 * inside[0] - (a + b) * inside[1]) - n * (a - total / n) ** 2
            if cut:  # the gain over one class everywhere, as if the levels were 1/2 apart
                saved = inside[0] - cut * inside[1] - max(total - cut * n, 0)
            probes.append(_Probe(chart, (low, max(high, low)), saved, pieces))
        level = sum(max(probes, key=lambda probe: probe.saved - PRICE * variance * probe.pieces).levels) / 2
    return probes


def _mean(tally: Array, otherwise: float) -> float:
    return float(tally[0] / tally[1]) if tally[1] else float(otherwise)
