"""Finding a rigid chart's coordinates, its high side and its levels, from quick fits of steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import Array
from ..geometry import tables
from .horizon import Horizon
from .plane import Chart, gains
from .rigid import Coordinates, RigidChart, best_heights, unrolled

SIDE = 128  # places and heights that the quick fits try
PIECES = (1, 2, 4, 8, 16, 32, 64)
PRICE = 6  # noise variances for a piece: twice what noise alone gains it
UPRIGHT_PRICE = 10  # noise variances by which an upright boundary must win, when either way round would do
ROUNDS = 3  # of levels and steps in turn
MARGIN = 1 / 24  # of the heights, on either side of the steps: too near them to show a level
CORE = 0.25  # the least share of a side that must lie beyond that margin, for its level to be read there


@dataclass(frozen=True, eq=False)
class _Probe:
    coordinates: Coordinates
    levels: tuple[float, float]
    saved: float  # sum of squares, against one level everywhere
    pieces: int


def best_chart(
    plane: Chart,
    options: Sequence[Coordinates],
    levels: tuple[float, float] | None,
    cut: float | None,
    variance: float,
) -> tuple[RigidChart, float]:
    """The chart in which steps fit a plane's data best, and their sum of squares. What is None is found."""
    probes, sample = [], plane.sample
    for coordinates in options:
        whole = unrolled(sample, coordinates)
        u, v = (tables.partition(n - 1, min(n - 1, SIDE)) for n in whole[0].shape)
        sums, counts = (table[u[:, None], v].astype(float) for table in whole)
        for sign in (1, -1):
            probes += _probes(replace(coordinates, sign=sign), sums, counts, levels, cut, variance)

    def worth(probe: _Probe) -> float:
        upright = isinstance(probe.coordinates, Horizon) and probe.coordinates.upright
        return probe.saved - variance * (PRICE * probe.pieces + UPRIGHT_PRICE * upright)

    best = max(probes, key=worth)
    low, high = levels or best.levels
    chart = RigidChart(
        data=plane.data,
        levels=(low, high),
        cut=cut or (low + high) / 2,
        geometry=best.coordinates.geometry,
        # Schwarz's criterion, counting the pieces, the second level and the coordinates.
        found=any(probe.saved > variance * np.log(sample.n) * (2 + probe.pieces) for probe in probes),
        evening=plane.evening,
        seed=plane.seed,
        coordinates=best.coordinates,
    )
    return chart, sample.squares - sample.total**2 / sample.n - best.saved


def _probes(
    coordinates: Coordinates,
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
        strip, probes = gains(sums, counts, level, coordinates.sign), []
        for pieces in sorted({min(m, len(sums) - 1) for m in PIECES}):
            edges = tables.partition(len(sums) - 1, pieces)
            heights, margin = best_heights(strip, edges), int(MARGIN * top)
            near, far = (first := below(edges, heights)), (total, n) - first
            cores = below(edges, heights - margin), (total, n) - below(edges, heights + margin)
            means = [
                _mean(core if core[1] > CORE * side[1] else side, total / n)
                for core, side in zip(cores, (near, far))
            ]
            high, low = means[:: coordinates.sign]
            a, b = levels or (_mean(side, total / n) for side in (far, near)[:: coordinates.sign])
            inside = (near, far)[:: coordinates.sign][0]
            saved = max(b - a, 0) * (2 * inside[0] - (a + b) * inside[1]) - n * (a - total / n) ** 2
            if cut:  # the gain over one class everywhere, as if the levels were 1/2 apart
                saved = inside[0] - cut * inside[1] - max(total - cut * n, 0)
            probes.append(_Probe(coordinates, (low, max(high, low)), saved, pieces))
        level = sum(max(probes, key=lambda probe: probe.saved - PRICE * variance * probe.pieces).levels) / 2
    return probes


def _mean(tally: Array, otherwise: float) -> float:
    return float(tally[0] / tally[1]) if tally[1] else float(otherwise)
