"""Constant on m equal pieces. Exact: each piece is one argmax over a difference of two rows of the strip."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..base import Array
from ..charts.plane import Model
from ..charts.rigid import RigidChart, best_heights
from ..geometry import tables
from ..result import Candidate, Complexity


def sizes(chart: RigidChart, model: Model) -> tuple[int, int]:
    return 1, chart.columns


def propose(chart: RigidChart, wanted: Sequence[Model]) -> list[Candidate]:
    found = []
    for model in wanted:
        edges = tables.partition(chart.columns, model.size)
        complexity = Complexity(vc=model.size, entropy=partial(_entropy, chart, edges))
        found.append(chart.staircase(model, edges, best_heights(chart.strip, edges), complexity))
    return found


def _entropy(chart: RigidChart, edges: Array) -> float:
    """A piece labels its data in one way more than it has heights that hold any."""
    counts = chart.tables[1]
    parts = tables.chunks(len(edges) - 1, chart.heights)
    held = (np.count_nonzero(np.diff(counts[edges[1:][p]] - counts[edges[p]]), axis=1) for p in parts)
    return float(sum(np.log1p(heights).sum() for heights in held))
