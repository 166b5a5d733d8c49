"""The `smooth` family: a penalty on the final curve's differences, whose strength varies along it.

All curves are solved at once, as one banded system.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import blas, lapack

from ..base import Array
from ..charts.tube import Tube
from ..progress import report
from . import sites as ep
from .sites import Layout, Sites, Strip

NARROWEST = 0.3  # smoothing, in columns: next to interpolation
UNDERSMOOTHING = 0.85  # of the estimated strength, which trades a little error for a band that covers
ANCHOR = 0.1  # precision, per squared reach, that keeps a stretch with no data from drifting away


@dataclass(frozen=True)
class Penalty:
    order: int  # of the differences
    rounds: int
    half: int = 0  # columns to each side from which the local strength is estimated; 0 keeps it even
    prior: float = 0.0  # degrees of freedom that speak for the whole curve's strength in each such window


@dataclass(frozen=True, eq=False)
class Spline:
    mean: Array
    variance: Array
    sites: Sites
    dimension: Array  # of each curve: the sum of its columns' leverages
    width: Array  # of each curve's smoothing, in columns
    area_variance: Array


def fit(tube: Tube, strip: Strip, spread: Array, width: Array, penalties: list[Penalty]) -> Spline:
    """The blend of one spline for each penalty. `spread` and `width` are first guesses for each curve."""
    report()
    layout, splines = ep.lay_out(tube), []
    sites = ep.read(strip, np.zeros(len(tube.xy)), spread[tube.curve] ** 2, layout.window())
    for penalty in penalties:
        splines.append(_spline(layout, strip, sites, width, penalty))
        sites = splines[-1].sites
    return _blend(layout, splines) if len(splines) > 1 else splines[0]


def _spline(layout: Layout, strip: Strip, sites: Sites, width: Array, penalty: Penalty) -> Spline:
    """Alternate between the curves, the sites, and MacKay's estimate of the penalty's strength."""
    tube, take, core, order = layout.tube, layout.take, layout.core, penalty.order
    stencil, bands = _stencil(order)
    # Row i of the penalty covers places i to i + order. `base` is the tube's own share, less a circle's.
    turning = tube.bend - (tube.sums(tube.bend) / tube.sizes * tube.closed)[tube.curve]
    base = np.append(np.diff(turning[take[1:-1]], order - 2), np.zeros(order))
    exists, middle = layout.room >= order, np.roll(take, -(order // 2))
    row = np.maximum(core - order // 2, layout.first)
    counted = (core - order // 2 >= layout.first) & exists[row]
    # Wider smoothing would outreach a closed curve's overlap, or double precision on an open one.
    widest = np.where(tube.closed, (tube.sizes / 14).clip(0.6, 10), (tube.sizes / 2).clip(0.6, 30))
    limits = NARROWEST ** (2 * order), widest ** (2 * order)
    pool, near = layout.window(), layout.window(penalty.half)
    level, relative = tube.sums(sites.weight) / tube.sizes, np.ones(len(core))
    strength = level * np.clip(width ** (2 * order), *limits)
    for turn in range(penalty.rounds):
        report()
        stiffness = (strength[tube.curve] * relative)[middle] * exists
        padded = np.concatenate([np.zeros(order), stiffness])
        matrix = (np.stack([padded[k : k + len(take)] for k in range(order + 1)], axis=1) @ bands).T
        matrix[0] += sites.weight[take] + 1e-12 * matrix[0] + ANCHOR / strip.reach**2
        factor, _ = lapack.dpbtrf(matrix, lower=1, overwrite_ab=1)
        solved, _ = lapack.dpbtrs(
            factor, sites.pull[take] - np.convolve(stiffness * base, stencil)[:-order], lower=1
        )
        mean, variance = solved[core].clip(-strip.reach, strip.reach), np.abs(_inverse_diagonal(factor)[core])
        leverage = sites.weight * variance
        sites, dimension = ep.update(strip, sites, mean, variance, pool), tube.sums(leverage)
        if turn == penalty.rounds - 1:
            break
        energy = (np.append(np.correlate(solved, stencil), np.zeros(order)) + base)[row] ** 2 * counted
        paid = np.maximum(dimension - np.where(tube.closed, 3, order), dimension / 10)
        wanted = UNDERSMOOTHING * paid / (tube.sums(energy * relative) + 1e-30)
        level = tube.sums(sites.weight) / tube.sizes
        strength = level * np.clip(wanted.clip(strength / 8, strength * 8) / level, *limits)
        if penalty.half:
            prior, share = (
                penalty.prior / (2 * penalty.half + 1),
                leverage * (paid / dimension)[tube.curve] * counted,
            )
            relative = ((near(share) + prior) / (near(energy) * strength[tube.curve] + prior)).clip(1e-4, 30)
    swept = tube.sums(lapack.dpbtrs(factor, np.ones(len(take)), lower=1)[0][core]) * tube.spacing**2
    return Spline(mean, variance, sites, dimension, (strength / level) ** (0.5 / order), np.abs(swept))


def _blend(layout: Layout, splines: list[Spline]) -> Spline:
    """The splines averaged, mostly by how well each predicts the held-out columns nearby."""
    tube, window = layout.tube, layout.window()
    held_out = [spline.sites.held_out for spline in splines]
    score = np.array([window(window(h)) * window.size / 2 + tube.sums(h)[tube.curve] / 5 for h in held_out])
    share = np.exp(score - score.max(axis=0))
    share = np.array([layout.window(2)(part) for part in share / share.sum(axis=0)]).clip(0, 1)
    whole = np.array([tube.sums(part) / tube.sizes for part in share])

    def mix(parts: list[Array], weights: Array = share) -> Array:
        return np.asarray((weights * parts).sum(axis=0))

    mean = mix([s.mean for s in splines])
    return Spline(
        mean,
        mix([s.variance + (s.mean - mean) ** 2 for s in splines]),
        Sites(mix([s.sites.weight for s in splines]), mix([s.sites.pull for s in splines]), mix(held_out)),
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
