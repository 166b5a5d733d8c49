"""The `smooth` family: a penalty on the final curve's differences, whose strength varies along it.

All curves are solved at once, as one banded system. A closed curve is laid out with some of itself
repeated at both ends.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import blas, lapack

from .. import planar
from ..base import Array
from ..charts.tube import Tube
from ..progress import report
from . import sites as ep
from .sites import P, Sites, Strip, Window

OVERLAP = 48  # columns repeated round a closed curve: several times the widest smoothing


@dataclass(frozen=True, eq=False)
class Layout:
    """A tube's columns with the overlaps added."""

    tube: Tube
    take: Array  # the tube's column at each place
    core: Array  # the place of each of the tube's columns
    room: Array  # places left in its curve after each place
    first: Array  # for each column, the first place of its curve

    def window(self, half: int | Array) -> Window:
        return Window(
            self.take, np.maximum(self.core - half, self.first), self.core + 1 + np.minimum(half, self.room[self.core])
        )


def lay_out(tube: Tube) -> Layout:
    extra = np.minimum(tube.sizes, OVERLAP) * tube.closed
    curve, along = planar.expand(-extra, tube.sizes + 2 * extra)
    core = np.flatnonzero((along >= 0) & (along < tube.sizes[curve]))
    room = (tube.sizes + extra)[curve] - 1 - along
    return Layout(tube, tube.column(curve, along), core, room, core - (along + extra[curve])[core])


@dataclass(frozen=True, eq=False)
class Spline:
    mean: Array
    variance: Array
    sites: Sites
    dimension: Array  # of each curve: the sum of its columns' leverages
    width: Array  # of each curve's smoothing, in columns
    area_variance: Array


def fit(layout: Layout, strip: Strip, sites: Sites, width: Array, order: int, rounds: int, local: tuple | None) -> Spline:
    """Alternate between the sites, the curves, and MacKay's estimate of the penalty's strength."""
    tube, take, core = layout.tube, layout.take, layout.core
    stencil, bands = _stencil(order)
    turning = tube.bend - (tube.sums(tube.bend) / tube.sizes * tube.closed)[tube.curve]
    # Row i of the penalty covers places i to i + order, and the pilot's own share of it is `base`.
    base = np.append(np.diff(turning[take[1:-1]], order - 2), np.zeros(order))
    exists = layout.room >= order
    middle = np.roll(take, -(order // 2))
    row = np.maximum(core - order // 2, layout.first)
    counted = (core - order // 2 >= layout.first) & exists[row]
    free = np.where(tube.closed, 3, order)
    widest = np.clip(tube.sizes / np.where(tube.closed, P.get("wc", 14), 2), 0.6, np.where(tube.closed, 10, 30))
    usual = layout.window(P["win"])
    near = layout.window(local[0]) if local else usual
    level = tube.sums(sites.weight) / tube.sizes
    strength, relative = level * np.clip(width, 0.3, widest) ** (2 * order), np.ones(len(core))
    for turn in range(rounds):
        report()
        penalty = (strength[tube.curve] * relative)[middle] * exists
        padded = np.concatenate([np.zeros(order), penalty])
        matrix = (np.stack([padded[k : k + len(take)] for k in range(order + 1)], axis=1) @ bands).T
        matrix[0] += sites.weight[take] + 1e-12 * matrix[0] + P.get("anchor", 0.1) / strip.reach**2
        factor, _ = lapack.dpbtrf(matrix, lower=1, overwrite_ab=1)
        solved, _ = lapack.dpbtrs(factor, sites.pull[take] - np.convolve(penalty * base, stencil)[:-order], lower=1)
        mean, variance = solved[core].clip(-strip.reach, strip.reach), _inverse_diagonal(factor)[core]
        leverage = sites.weight * variance
        if turn == rounds - 1:
            break
        sites = ep.update(strip, sites, mean, variance, usual)
        energy = (np.append(np.correlate(solved, stencil), np.zeros(order)) + base)[row] ** 2 * counted
        level, dimension = tube.sums(sites.weight) / tube.sizes, tube.sums(leverage)
        paid = np.maximum(dimension - free, 0.1 * dimension)
        wanted = (paid * P.get("bias", 0.85)) / (tube.sums(energy * relative) + 1e-30)
        strength = np.clip(wanted.clip(strength / 8, strength * 8), level * 0.3 ** (2 * order), level * widest ** (2 * order))
        if local:
            prior = local[1] / (2 * local[0] + 1)
            share = near(leverage * (paid / dimension)[tube.curve] * counted)
            relative = ((share + prior) / (near(energy) * strength[tube.curve] + prior)).clip(1e-4, 30)
    dimension = tube.sums(leverage)
    final = ep.update(strip, sites, mean, variance, usual)
    total, _ = lapack.dpbtrs(factor, np.ones(len(take)), lower=1)
    return Spline(
        mean, variance, final, dimension, (strength / level) ** (0.5 / order), tube.sums(total[core]) * tube.spacing**2
    )


def blend(layout: Layout, strip: Strip, splines: list[Spline]) -> Spline:
    """The splines averaged, by how well each predicts held-out columns nearby and on the whole curve."""
    if len(splines) == 1:
        return splines[0]
    tube, window = layout.tube, layout.window(P.get("bw", 10))
    held_out = np.array([s.sites.held_out for s in splines])
    score = np.array([window(window(h)) * (window.last - window.first) * P.get("bl", 0.5) + P.get("bg", 0.2) * tube.sums(h)[tube.curve] for h in held_out])
    share = np.exp(score - score.max(axis=0))
    share = np.array([layout.window(2)(part) for part in share / share.sum(axis=0)])
    whole = np.array([tube.sums(part) / tube.sizes for part in share])

    def mix(parts: list[Array], weights: Array = share) -> Array:
        return np.asarray((weights * parts).sum(axis=0))

    mean = mix([s.mean for s in splines])
    return Spline(
        mean,
        mix([s.variance + (s.mean - mean) ** 2 for s in splines]),
        Sites(mix([s.sites.weight for s in splines]), mix([s.sites.pull for s in splines]), mix(list(held_out))),
        mix([s.dimension for s in splines], whole),
        mix([s.width for s in splines], whole),
        mix([s.area_variance for s in splines], whole),
    )


@cache
def _stencil(order: int) -> tuple[Array, Array]:
    """The differences' weights, and what each row of the penalty adds to each band of the matrix."""
    stencil = np.diff(np.eye(order + 1), order, axis=0)[0]
    padded = np.append(stencil, np.zeros(order))
    return stencil, np.array([stencil[k] * padded[k : k + order + 1] for k in range(order, -1, -1)])


@cache
def _recursion(order: int) -> Array:
    """Which multiplier joins each entry of a row of the inverse to each later entry."""
    joins = np.zeros((order, order + 1, order * order + 1))
    for d in range(order + 1):
        for k in range(1, order + 1):
            joins[k - 1, d, min(k, d) * (order + 1) + abs(k - d) - d] = 1
    return joins.reshape(order, -1)


def _inverse_diagonal(factor: Array) -> Array:
    """The diagonal of the inverse of L L', for banded L.

    Takahashi's recursion for the inverse's band is linear, so it is itself one banded triangular solve.
    """
    order = len(factor) - 1
    system = ((factor[1:] / factor[0]).T @ _recursion(order)).reshape(-1, order * order + 1)
    known = np.zeros(len(system))
    known[:: order + 1] = factor[0] ** -2
    return np.asarray(blas.dtbsv(order * order, system.T, known, lower=1, trans=1, diag=1)[:: order + 1])
