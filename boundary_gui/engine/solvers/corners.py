"""The posterior of a polygon with free corners, and the number of corners that best predicts the columns.

Places are complex numbers here. The parameters are the corners' x and y, in turn.
"""

from __future__ import annotations

import numpy as np

from ..base import TINY, Array
from ..geometry.tube import Tube
from ..progress import report
from .parametric import Edge, Offsets, Posterior, posterior

PLACES = 128  # that the first search may put a corner at
MOST_CORNERS = 40
ROUNDS, LAST_ROUNDS = 4, 3  # of propagation for each number of corners, and further for the best

# Set on simulated scenes.
CORNER_CHARGE = 2.0  # nats for a corner's place, which was chosen on all the columns
# Nats behind the spline, beyond the corners' charges, from which dropping corners cannot catch up.
BEHIND = 10
SPIKE = 3  # edge lengths: neighbours that meet further off would make a spike
GRAZING = 0.2  # the least cosine between a column and a side's normal
MISSED = 4  # pixels of offset that a column would rather have than pass one pixel beyond a side's end


def charge(corners: int, closed: bool) -> float:
    return CORNER_CHARGE * (corners if closed else corners - 2)


def fit(edge: Edge, rival: float) -> Posterior | None:
    """Cut the spline into straight sides, then drop corners for as long as that pays.

    None if it takes too many. The search is cut short if it is far behind the `rival` score, in nats.
    """
    closed, offsets = edge.closed, _offsets(edge.tube)
    corners = _cut(edge.tube.at(edge.mean), edge.sites.precision, closed)
    if not 2 + closed <= len(corners) <= MOST_CORNERS:
        return None

    def merit(found: Posterior) -> float:
        return found.predictive - charge(len(found.parameters) // 2, closed)

    best = posterior(edge, offsets, corners.ravel(), edge.sites, ROUNDS)
    if merit(best) < rival - BEHIND - CORNER_CHARGE * len(corners):
        return best
    while len(best.parameters) // 2 > 2 + closed:
        report()
        fewer = posterior(edge, offsets, _without_one(best.parameters, closed), best.sites, ROUNDS)
        if merit(fewer) < merit(best):
            break
        best = fewer
    return posterior(edge, offsets, best.parameters, best.sites, LAST_ROUNDS)


def _cut(xy: Array, precision: Array, closed: bool) -> Array:
    """The corners of the best penalized division of a curve into lines, by dynamic programming."""
    if closed:  # start where a corner surely is: furthest from the middle
        first = int(np.hypot(*(xy - xy.mean(axis=0)).T).argmax())
        xy, precision = (np.concatenate([a[first:], a[: first + 1]]) for a in (xy, precision))
    z = (xy - xy.mean(axis=0)) @ (1, 1j)
    stops = np.linspace(0, len(z), min(len(z) // 2, PLACES) + 1).astype(int)
    moments = precision * np.array([np.ones(len(z)), z, z * z, z * z.conj()])
    sums = np.pad(moments.cumsum(axis=1), ((0, 0), (1, 0)))[:, stops]
    mass, first_moment, square, spread = sums[:, :, None] - sums[:, None, :]
    mass = np.maximum(mass.real, TINY)
    # The weighted squared distance from the best line is the lesser eigenvalue of the scatter.
    lesser = (spread.real - np.abs(first_moment) ** 2 / mass - np.abs(square - first_moment**2 / mass)) / 2
    total, previous = np.zeros(len(stops)), np.zeros(len(stops), int)
    for stop in range(1, len(stops)):
        options = total[:stop] + lesser[stop, :stop] / 2
        previous[stop] = options.argmin()
        total[stop] = options[previous[stop]] + 2 * CORNER_CHARGE
    cuts = [len(stops) - 1]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return np.asarray(xy[np.minimum(stops[cuts[::-1]], len(xy) - 1)][: len(cuts) - closed])


def _without_one(parameters: Array, closed: bool) -> Array:
    """The least change in area: a corner dropped, or a side shrunk to where its neighbours meet."""
    z = parameters[::2] + 1j * parameters[1::2]
    before, side, after = z - np.roll(z, 1), np.roll(z, -1) - z, np.roll(z, -2) - np.roll(z, -1)
    meet = (side.conj() * after).imag / ((before.conj() * after).imag + TINY) * before
    dropping, shrinking = np.abs((before.conj() * side).imag), np.abs((meet.conj() * side).imag)
    shrinking[np.abs(meet) > SPIKE * np.abs(side)] = np.inf
    if not closed:
        dropping[[0, -1]] = shrinking[[0, -2, -1]] = np.inf
    k = int(dropping.argmin())
    if shrinking.min() < dropping[k]:
        k = int(shrinking.argmin())
        z[(k + 1) % len(z)] = z[k] + meet[k]
    return np.delete(z, k).view(float)


def _offsets(tube: Tube) -> Offsets:
    place, normal, closed = tube.xy @ (1, 1j), tube.normal @ (1, 1j), tube.closed[0]
    every = np.arange(len(place))

    def offsets(parameters: Array) -> tuple[Array, Array]:
        z = parameters[::2] + 1j * parameters[1::2]
        start = z if closed else z[:-1]
        side = np.concatenate([z[1:], z[:1]])[: len(start)] - start + TINY
        length = np.abs(side)
        # Each column's place and normal in the frame of each side, which runs from 0 to its length.
        turn = (side / length).conj()[:, None]
        seen, heading = (place - start[:, None]) * turn, normal * turn
        cosine = np.maximum(heading.imag, GRAZING)
        offset = -seen.imag / cosine
        along = seen.real + offset * heading.real
        beyond = np.maximum(np.maximum(-along, along - length[:, None]), 0)
        k = (np.abs(offset) + MISSED * (beyond + (cosine - heading.imag) * length.mean())).argmin(axis=0)
        share, push = along[k, every] / length[k], (1j * side / length)[k] / cosine[k, every]
        slopes = np.zeros((len(place), len(z)), complex)
        slopes[every, k], slopes[every, (k + 1) % len(z)] = (1 - share) * push, share * push
        return offset[k, every], slopes.view(float)

    return offsets
