"""Constant on m equal pieces. Exact: each piece is one argmax over a difference of two rows of the strip."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from .. import tables
from ..base import Array
from ..charts.strip import best_heights
from ..models import Index, Model
from ..stage import Stage


def sizes(stage: Stage, degree: int | None) -> tuple[int, int]:
    return 1, stage.columns


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    models = []
    for index in wanted:
        edges = tables.partition(stage.columns, index.size)
        trace = stage.staircase(edges, best_heights(stage.strip, edges))
        models.append(Model(index.size, (trace,), vc=index.size, entropy=partial(_entropy, stage, edges)))
    return models


def _entropy(stage: Stage, edges: Array) -> float:
    """A piece labels its data in one way more than it has heights that hold any."""
    counts = stage.tables[1]
    parts = tables.chunks(len(edges) - 1, stage.heights)
    held = (np.count_nonzero(np.diff(counts[edges[1:][p]] - counts[edges[p]]), axis=1) for p in parts)
    return float(sum(np.log1p(heights).sum() for heights in held))
