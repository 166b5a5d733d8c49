"""Strokes that are fitted each on its own, whatever the family and the rule: mends, and added traces."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..base import Z95, Array
from ..charts import lines
from ..charts.tubes import drawn
from ..geometry.clipping import clip
from ..initial import given_cut, strokes
from ..result import Candidate
from ..selection.problem import Problem
from ..selection.proposals import Proposals
from ..settings import Trace
from .pieces import Piece, banded


def piece(problem: Problem, trace: Trace, directed: bool = False) -> Piece | None:
    """The curve of one stroke. A `directed` one has the high side on its right already."""
    if trace.follows == "edge":
        return _edge(problem, trace, directed)
    return (_line if trace.follows == "line" else _exact)(problem, trace)


def _edge(problem: Problem, trace: Trace, directed: bool) -> Piece | None:
    sample, noise = problem.sample, problem.noise
    assert noise is not None
    first = strokes.snap(sample, noise, [trace], given_cut(sample, problem.settings), directed)
    if not (chart := problem.chart_of(first, None)):
        return None
    best = Proposals(chart).auto[0]
    model = Candidate(best.family, best.size, best.dimension, note=best.note)
    return replace(banded(problem, chart, best), curve=None, model=model)


def _line(problem: Problem, trace: Trace) -> Piece:
    assert problem.noise is not None
    tube, spline = lines.fit(problem.sample, problem.noise, trace)
    half, dimension = Z95 * np.sqrt(spline.variance), float(spline.dimension[0])
    (rows,) = drawn(tube, spline.mean, spline.mean - half, spline.mean + half)
    model = Candidate("smooth", round(dimension), dimension)
    return Piece(
        clip(rows, problem.sample.lattice, trace.width), None, float(spline.area_variance[0]), model=model
    )


def _exact(problem: Problem, trace: Trace) -> Piece:
    """The stroke itself, with the brighter side inside. Nothing is estimated, so its band has no width."""
    beside = strokes.Unrolled.of(problem.sample, trace)
    outer, inner = beside.levels(beside.middle)
    xy: Array = clip(problem.sample.to_lattice(trace.xy), problem.sample.lattice, 0)
    return Piece(np.tile(xy if inner >= outer else xy[::-1], 3), None, None)
