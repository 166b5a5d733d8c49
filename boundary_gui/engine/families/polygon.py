"""Straight sides between m free corners. The two ends of an open curve count among them.

At the size that best predicts the columns, the corners are at their posterior mean. Every other size starts
from that polygon, or from the spline if that predicts better, and climbs to least squares.
"""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base import TINY, Z95, Array
from ..charts.plane import Model
from ..charts.tubes import BEYOND, TubeChart
from ..geometry.curves import band, is_closed, length, normals, spaced, subdivide
from ..geometry.locating import Locator
from ..progress import report
from ..result import Candidate, Nats
from ..solvers import corners
from ..solvers.parametric import Edge, Posterior
from ..solvers.propagation import ROUNDING
from . import _straight, smooth
from ._posterior import banded

PLACES = 2048  # along a curve, at most, that corners start from
SAG = 0.25  # pixels by which even a straight stretch counts as bent, so that spare corners spread out
VERTICES = 8  # drawn for each side, which lets the band narrow between the corners
DETOUR = 1.3  # times its tube's length, beyond which a polygon has doubled back
EXACT_BAND = 0.45  # pixels: an edge that is known to the pixel lies within half of one


def sizes(chart: TubeChart, model: Model) -> tuple[int, int]:
    least, most = _straight.sizes(chart, model)
    return least, max(most, _vertices(chart.centre(model.curve))) if chart.exact else most


def suggest(chart: TubeChart, curve: int) -> Candidate | None:
    return chart.shared(_exact if chart.exact else _posterior, curve)


def propose(chart: TubeChart, wanted: Sequence[Model]) -> list[Candidate]:
    found = {model: own for model in wanted if (own := _known(chart, model.curve)) and own.size == model.size}
    if others := [model for model in wanted if model not in found]:
        found.update(zip(others, _straight.propose(chart, others, _simplified, slide=True)))
    return [found[model] for model in wanted]


def _known(chart: TubeChart, curve: int) -> Candidate | None:
    """The suggestion, if it is better than the spline."""
    own = suggest(chart, curve)
    return (
        own
        if chart.exact or (own and own.nats.merit > chart.shared(smooth.suggest, curve).nats.merit)
        else None
    )


def _vertices(xy: Array) -> int:
    return len(xy) - is_closed(xy)


def _exact(chart: TubeChart, curve: int) -> Candidate:
    xy = chart.centre(curve)
    dimension = _straight.dimension(_vertices(xy), is_closed(xy), slide=True)
    return Model("polygon", _vertices(xy), curve=curve).fitted(
        dimension,
        xy=xy,
        band=band(xy, EXACT_BAND),
        area_variance=ROUNDING * len(xy),
        note="the exact outline",
    )


def _posterior(chart: TubeChart, curve: int) -> Candidate | None:
    edge = chart.edge(curve)
    if (found := corners.fit(edge, chart.shared(smooth.suggest, curve).nats.merit)) is None:
        return None
    places, tube = found.parameters.reshape(-1, 2), edge.tube
    blend = _blend(edge, found)
    xy = blend @ places
    # No column sees a side that strays from the tube or doubles back, so nothing has vouched for it.
    strays = Locator(tube, tube.spacing[0]).nearest(xy, edge.strip.reach + tube.spacing[0] + BEYOND) < 0
    if strays.any() or length(xy) > DETOUR * (length(tube.xy) + tube.spacing[0]) + 2 * BEYOND:
        return None
    slopes = (blend[:, :, None] * normals(xy)[:, None]).reshape(len(xy), -1)
    half = np.minimum(
        Z95 * np.sqrt(np.abs((slopes @ found.covariance * slopes).sum(axis=1))), edge.strip.reach
    )
    nats = Nats(
        float(edge.strip.at(found.mean).sum()), found.predictive, corners.charge(len(places), edge.closed)
    )
    candidate = banded(
        chart,
        Model("polygon", len(places), curve=curve),
        np.hstack([xy, *band(xy, half)]),
        _straight.dimension(len(places), edge.closed, slide=True),
        nats=nats,
        area_variance=found.area_variance,
        note="a straight line" if len(places) == 2 else "",
    )
    assert candidate.xy is not None
    return replace(
        candidate, breaks=places if edge.closed else np.r_[candidate.xy[:1], places[1:-1], candidate.xy[-1:]]
    )


def _blend(edge: Edge, found: Posterior) -> Array:
    """Each vertex of the drawn curve as a blend of the corners. An open one runs past its last columns."""
    places = found.parameters.reshape(-1, 2)
    sides = len(places) - (not edge.closed)
    blend = np.eye(len(places))[np.arange(sides + 1) % len(places)]
    for end, inner in () if edge.closed else ((0, 1), (-1, -2)):
        side, last = places[end] - places[inner], edge.tube.at(found.mean)[end]
        size = float(np.hypot(*side)) + TINY
        past = ((last - places[end]) @ side / size + edge.tube.spacing[0] / 2 + BEYOND) / size
        blend[end, [end, inner]] = 1 + past, -past
    side, k = np.divmod(np.arange(VERTICES * sides + 1), VERTICES)
    return np.asarray(
        blend[side] + (k / VERTICES)[:, None] * (blend[np.minimum(side + 1, sides)] - blend[side])
    )


def _simplified(chart: TubeChart, model: Model) -> Array:
    """The points of the curve that matter most to its area."""
    points, ranking = chart.shared(_ranked, model.curve)
    if model.size > len(points):
        return spaced(chart.outline(model.curve), model.size)
    return np.asarray(points[np.sort(ranking[: model.size])])


def _ranked(chart: TubeChart, curve: int) -> tuple[Array, Array]:
    report()
    own = _known(chart, curve)
    xy = chart.outline(curve) if own is None or own.xy is None else own.xy
    xy = (
        subdivide(xy, max(length(xy) / PLACES, 2))
        if own
        else xy[np.r_[: len(xy) - 1 : len(xy) // PLACES + 1, -1]]
    )
    points = xy[: _vertices(xy)] @ (1, 1j)
    return points, _ranking(points.tolist(), is_closed(xy))


def _ranking(points: list[complex], closed: bool) -> Array:
    """Visvalingam's order, from the last to go to the first: the point with the least triangle goes."""
    count = len(points)
    behind, ahead = [(k - 1) % count for k in range(count)], [(k + 1) % count for k in range(count)]

    def cost(k: int) -> float:
        if not closed and k in (0, count - 1):
            return np.inf
        one, other = points[k] - points[behind[k]], points[ahead[k]] - points[k]
        return abs((one.conjugate() * other).imag) + SAG * (abs(one) + abs(other))

    costs, gone = [cost(k) for k in range(count)], []
    queue = sorted(zip(costs, range(count)))
    while queue:
        least, k = heapq.heappop(queue)
        if least == costs[k]:
            gone.append(k)
            costs[k], ahead[behind[k]], behind[ahead[k]] = -1, ahead[k], behind[k]
            for neighbour in {behind[k], ahead[k]} - {k}:
                costs[neighbour] = cost(neighbour)
                heapq.heappush(queue, (costs[neighbour], neighbour))
    return np.array(gone[::-1])
