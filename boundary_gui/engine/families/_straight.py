"""What the families of straight-sided curves share: least squares from a start, by `solvers.polyline`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..base import TINY, Array
from ..charts.plane import TIE, Model
from ..charts.tubes import TubeChart
from ..geometry.curves import area, is_closed, length
from ..result import Candidate
from ..solvers import polyline
from ._posterior import banded

ROAM = 4  # noise deviations over the gap between the levels, in pixels: about the most that a start is off
GIRTH = 0.6  # of its region's thickness that a vertex may move, so that no curve gains by flipping over
SOFTNESS = 0.3  # of one label: points make the gain jagged, so moves this near the best are averaged


def sizes(chart: TubeChart, model: Model) -> tuple[int, int]:
    """Two vertices would bound nothing if the curve is closed, or comes back to the side that it left."""
    xy = chart.centre(model.curve)
    comes_back = (np.tile(xy[[0, -1]], 2) == chart.data.lattice).all(axis=0).any()
    least = 2 + bool(comes_back or is_closed(xy))
    return least, max(int(length(xy)), 2 * least)


def propose(
    chart: TubeChart, wanted: Sequence[Model], start: Callable[[TubeChart, Model], Array], slide: bool
) -> list[Candidate]:
    """`start` gives the first vertices, as complex numbers."""
    starts = [
        polyline.Start(
            start(chart, model), is_closed(chart.centre(model.curve)), chart.shared(_roam, model.curve)
        )
        for model in wanted
    ]
    climbed = polyline.climb(chart.strip, starts, slide, SOFTNESS if chart.data.scattered else TIE)
    pairs = [
        [through(chart, model, vertices, slide) for vertices in (end, begun.vertices)]
        for model, end, begun in zip(wanted, climbed, starts)
    ]
    # The search sees one curve alone, and may gain by straying over another, as the picture does not.
    contrasts = chart.contrasts([(each,) for pair in pairs for each in pair]).reshape(-1, 2)
    return [pair[k] for pair, k in zip(pairs, contrasts.argmin(axis=1))]


def through(chart: TubeChart, model: Model, vertices: Array, slide: bool) -> Candidate:
    closed, corners = is_closed(chart.centre(model.curve)), np.c_[vertices.real, vertices.imag]
    xy = np.concatenate([corners, corners[: int(closed)]])
    return banded(
        chart, model, xy, dimension(model.size, closed, slide), breaks=corners.clip(0, chart.data.lattice[2:])
    )


def dimension(vertices: int, closed: bool, slide: bool) -> int:
    """The ends of an open curve move only along the frame."""
    return 2 * (vertices - (not closed)) if slide else vertices


def _roam(chart: TubeChart, curve: int) -> tuple[float, float]:
    """How far noise may have put a start off, and a share of the thickness of the curve's lesser side."""
    sample, (low, high) = chart.sample, chart.levels
    apart = math.sqrt(sample.sums.size / sample.n) if sample.scattered else 1
    explained = max((sample.mean - low) * (high - sample.mean), 0)
    deviation = math.sqrt(max(sample.squares / sample.n - sample.mean**2 - explained, 0))
    inside = abs(area(chart.rings[curve]))
    thickness = 2 * min(inside, sample.sums.size - inside) / (length(chart.centre(curve)) + TINY)
    return 1 + ROAM * apart * deviation / max(high - low, TINY), GIRTH * max(thickness, 0)
