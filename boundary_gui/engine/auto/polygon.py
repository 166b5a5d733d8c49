"""The `polygon` family: straight pieces between free corners."""

from __future__ import annotations

import numpy as np

from .. import planar
from ..base import Array
from ..charts.tube import Tube
from ..progress import report
from .proposal import Proposal, Z
from .shapes import Model, Problem, Solution, solve

PLACES = 128  # that the first search may put a corner at
MOST_CORNERS = 40
CORNER_CHARGE = 2.0  # nats for a corner's place, which was chosen on all the columns


def propose(problem: Problem) -> Proposal | None:
    """Cut the spline into straight pieces, then drop corners for as long as that pays."""
    tube, closed = problem.tube, bool(problem.tube.closed[0])
    corners = _cut(tube.at(problem.mean), problem.sites.weight, closed)
    if len(corners) > MOST_CORNERS or len(corners) < 2 + closed:
        return None
    model = _model(tube)

    def merit(found: Solution) -> float:
        return found.held_out - CORNER_CHARGE * (len(found.parameters) / 2 - 2 * (not closed))

    best = solve(problem, model, corners.ravel(), problem.sites, 4)
    if merit(best) < problem.merit - 10 - CORNER_CHARGE * len(corners):  # too far behind to catch up
        return _proposal(problem, best, best.held_out - merit(best))
    while len(best.parameters) > 4 + 2 * closed:
        report()
        fewer = solve(
            problem, model, _without_one(best.parameters.reshape(-1, 2), closed).ravel(), best.sites, 4
        )
        if merit(fewer) < merit(best):
            break
        best = fewer
    best = solve(problem, model, best.parameters, best.sites, 3)
    return _proposal(problem, best, best.held_out - merit(best))


def _cut(xy: Array, weight: Array, closed: bool) -> Array:
    """The corners of the best penalized division of a curve into lines, by dynamic programming."""
    if closed:  # start where a corner surely is: furthest from the middle
        first = int(np.hypot(*(xy - xy.mean(axis=0)).T).argmax())
        xy, weight = (np.concatenate([a[first:], a[: first + 1]]) for a in (xy, weight))
    z = (xy - xy.mean(axis=0)) @ (1, 1j)
    stops = np.linspace(0, len(z), min(len(z) // 2, PLACES) + 1).astype(int)
    sums = np.pad(
        np.cumsum([weight, weight * z, weight * z * z, weight * z * z.conj()], axis=1), ((0, 0), (1, 0))
    )[:, stops]
    mass, first_moment, square, spread = sums[:, :, None] - sums[:, None, :]
    mass = np.maximum(mass.real, 1e-12)
    # Half the weighted squared distance from the best line: the lesser eigenvalue of the scatter.
    cost = (spread.real - np.abs(first_moment) ** 2 / mass - np.abs(square - first_moment**2 / mass)) / 4
    total, previous = np.zeros(len(stops)), np.zeros(len(stops), int)
    for stop in range(1, len(stops)):
        options = total[:stop] + cost[stop, :stop]
        previous[stop] = options.argmin()
        total[stop] = options[previous[stop]] + 2 * CORNER_CHARGE
    cuts = [len(stops) - 1]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return np.asarray(xy[np.minimum(stops[cuts[::-1]], len(xy) - 1)][: len(cuts) - closed])


def _without_one(corners: Array, closed: bool) -> Array:
    """The least change in area: a corner dropped, or an edge shrunk to where its neighbours meet."""
    z = corners @ (1, 1j)
    before, edge, after = z - np.roll(z, 1), np.roll(z, -1) - z, np.roll(z, -2) - np.roll(z, -1)
    meet = (edge.conj() * after).imag / ((before.conj() * after).imag + 1e-9) * before
    dropping, shrinking = np.abs((before.conj() * edge).imag), np.abs((meet.conj() * edge).imag)
    shrinking[np.abs(meet) > 3 * np.abs(edge)] = np.inf
    if not closed:
        dropping[[0, -1]] = shrinking[[0, -2, -1]] = np.inf
    k = int(dropping.argmin())
    if shrinking.min() < dropping[k]:
        k = int(shrinking.argmin())
        z[(k + 1) % len(z)] = z[k] + meet[k]
    return np.delete(z, k).view(float).reshape(-1, 2)


def _model(tube: Tube) -> Model:
    place, normal, closed = tube.xy @ (1, 1j), tube.normal @ (1, 1j), tube.closed[0]
    every = np.arange(len(place))

    def model(parameters: Array) -> tuple[Array, Array]:
        z = parameters[::2] + 1j * parameters[1::2]
        start = z if closed else z[:-1]
        edge = np.concatenate([z[1:], z[:1]])[: len(start)] - start + 1e-9
        length = np.abs(edge)
        # Each column's place and normal in the frame of each edge, which runs from 0 to its length.
        turn = (edge / length).conj()[:, None]
        seen, way = (place - start[:, None]) * turn, normal * turn
        across = np.maximum(way.imag, 0.2)
        offset = -seen.imag / across
        along = seen.real + offset * way.real
        beyond = np.maximum(np.maximum(-along, along - length[:, None]), 0)
        k = (np.abs(offset) + 4 * (beyond + (across - way.imag) * length.mean())).argmin(axis=0)
        share, push = along[k, every] / length[k], (1j * edge / length)[k] / across[k, every]
        slopes = np.zeros((len(place), len(z)), complex)
        slopes[every, k], slopes[every, (k + 1) % len(z)] = (1 - share) * push, share * push
        return offset[k, every], slopes.view(float)

    return model


def _proposal(problem: Problem, found: Solution, charge: float) -> Proposal | None:
    closed, corners = bool(problem.tube.closed[0]), found.parameters.reshape(-1, 2)
    pieces = len(corners) - (not closed)
    # Each vertex of the drawn curve as a blend of corners; eight to an edge let the band narrow between them.
    blend = np.eye(len(corners))[np.arange(pieces + 1) % len(corners)]
    if not closed:
        ends = problem.tube.at(found.mean)[[0, -1]]
        for end, inner, place in ((0, 1, ends[0]), (-1, -2, ends[1])):
            edge = corners[end] - corners[inner]
            length = float(np.hypot(*edge)) + 1e-9
            past = ((place - corners[end]) @ edge / length + problem.tube.spacing[0] / 2 + 3) / length
            blend[end, [end, inner]] = 1 + past, -past
    edge, k = np.divmod(np.arange(8 * pieces + 1), 8)
    blend = blend[edge] + (k / 8)[:, None] * (blend[np.minimum(edge + 1, pieces)] - blend[edge])
    xy = blend @ corners
    # No column sees an edge that strays from the tube or doubles back, so nothing has vouched for it.
    tube = problem.tube
    strays = tube.nearest(xy[:, 0], xy[:, 1], problem.strip.reach + tube.spacing[0] + 3, tube.spacing[0]) < 0
    if strays.any() or planar.arc(xy)[-1] > 1.3 * (planar.arc(tube.xy)[-1] + tube.spacing[0]) + 6:
        return None
    way = np.diff(xy @ (1, 1j))
    way /= np.abs(way) + 1e-12
    way = np.append(way, way[closed - 1]) + np.insert(way, 0, way[-closed])
    normal = (1j * way / (np.abs(way) + 1e-12)).view(float).reshape(-1, 2)
    slopes = (blend[:, :, None] * normal[:, None]).reshape(len(xy), -1)
    half = (
        normal
        * np.minimum(Z * np.sqrt((slopes @ found.covariance * slopes).sum(axis=1)), problem.strip.reach)[
            :, None
        ]
    )
    return Proposal(
        "polygon",
        f"a polygon of {pieces} straight pieces" if pieces > 1 else "a straight line",
        pieces,
        2 * pieces,
        float(problem.strip.at(found.mean).sum()),
        found.held_out,
        charge,
        np.hstack([xy, xy - half, xy + half]),
        found.area_variance,
        corners if closed else corners[1:-1],
    )
