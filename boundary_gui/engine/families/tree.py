"""The mean in each leaf of a dyadic tree, pruned exactly to m leaves.

The full tree halves the longer side of its cells, level by level. For each node, a knapsack over its two
children gives the best gain with each number of leaves.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..charts.plane import Chart, Model
from ..geometry import tables
from ..geometry.surface import Surface
from ..progress import report
from ..registry import FAMILIES
from ..result import Candidate, Complexity

DEPTH = 16  # 256 cells a side, far finer than the most leaves can use
SPARE_LEVELS = 2  # beyond one cell for each observation, for points that lie in clusters


@dataclass(frozen=True, eq=False)
class _Level:
    axis: int  # along which its nodes are halved
    sums: Array
    counts: Array
    first: Array  # [row, column, leaves - 1]: the leaves that the first child gets, or 0 for a leaf


def sizes(chart: Chart, model: Model) -> tuple[int, int]:
    return 1, 2 ** len(_axes(chart))


def propose(chart: Chart, wanted: Sequence[Model]) -> list[Candidate]:
    rows, columns = _finest(chart)
    found = []
    for model in wanted:
        report()
        m = model.size
        means = _painted(chart.shared(_pruned), m)
        edges = [
            all_edges[:: (len(all_edges) - 1) // n] for all_edges, n in zip((rows, columns), means.shape)
        ]
        means = means[np.diff(edges[0]) > 0][:, np.diff(edges[1]) > 0]
        choices = math.lgamma(2 * m - 1) - math.lgamma(m) - math.lgamma(m + 1)  # the Catalan number
        entropy = choices + m * math.log(2)
        surface = Surface(means, np.unique(edges[0]), np.unique(edges[1]))
        complexity = Complexity(choices, vc=entropy / math.log(2), entropy=entropy)
        found.append(model.fitted(m, surface=surface, complexity=complexity))
    return found


def _axes(chart: Chart) -> list[int]:
    cell, axes = np.array(chart.sample.shape, float), list[int]()
    while cell.max() > 1 and len(axes) < min(DEPTH, math.log2(chart.sample.n) + SPARE_LEVELS):
        axes.append(int(cell[1] >= cell[0]))
        cell[axes[-1]] /= 2
    return axes


def _finest(chart: Chart) -> tuple[Array, Array]:
    """The row and column edges of the full tree's leaves."""
    axes = _axes(chart)
    rows, columns = (tables.partition(n, 2 ** axes.count(axis)) for axis, n in enumerate(chart.sample.shape))
    return rows, columns


def _halves(values: Array, axis: int) -> tuple[Array, Array]:
    return (values[::2], values[1::2]) if axis == 0 else (values[:, ::2], values[:, 1::2])


def _pruned(chart: Chart) -> list[_Level]:
    sums, counts = chart.sample.cells(*_finest(chart))
    sums = sums.astype(float)
    best = (sums**2 / np.maximum(counts, 1))[..., None]
    levels = [_Level(0, sums, counts, np.zeros(best.shape, np.int16))]
    for axis in reversed(_axes(chart)):
        sums, counts, (one, other) = (
            np.add(*_halves(sums, axis)),
            np.add(*_halves(counts, axis)),
            _halves(best, axis),
        )
        most = min(2 * one.shape[2], FAMILIES["tree"].largest)
        best, first = np.full((*sums.shape, most), -np.inf), np.zeros((*sums.shape, most), np.int16)
        best[..., 0] = sums**2 / np.maximum(counts, 1)
        for leaves in range(1, min(one.shape[2] + 1, most)):
            report()
            gain = one[..., leaves - 1, None] + other[..., : most - leaves]
            totals = slice(leaves, leaves + gain.shape[2])
            np.copyto(first[..., totals], leaves, where=gain > best[..., totals])
            np.maximum(best[..., totals], gain, out=best[..., totals])
        levels.append(_Level(axis, sums, counts, first))
    return levels[::-1]


def _painted(levels: list[_Level], leaves: int) -> Array:
    """The best tree's means, on the grid of its deepest level. A leaf without data keeps its parent's."""
    quota, means = np.array([[leaves]]), np.zeros((1, 1))
    for level in levels:
        means = np.where((quota > 0) & (level.counts > 0), level.sums / np.maximum(level.counts, 1), means)
        if quota.max() <= 1:
            break
        first = np.take_along_axis(level.first, np.maximum(quota - 1, 0)[..., None], axis=2)[..., 0]
        shares = first, np.where(first > 0, quota - first, 0)
        quota, means = quota.repeat(2, level.axis), means.repeat(2, level.axis)
        for child, share in zip(_halves(quota, level.axis), shares):
            child[:] = share
    return means
