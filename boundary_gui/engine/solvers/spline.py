"""Penalized splines in a tube: a penalty on the final curve's differences, whose strength varies along it.

All curves are solved at once, as one banded system. The strengths are MacKay's (1992) estimates, which
equate a penalty's value with the degrees of freedom that it restrains. Arrays run over the tube's columns.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from scipy.linalg import blas, lapack

from ..base import Array
from ..geometry.tube import Tube
from ..progress import in_parallel, report
from . import propagation
from .propagation import Lineup, Sites, Strip

# Widths of the smoothing, in columns.
NARROWEST = 0.3  # next to interpolation
WIDEST_CLOSED = (1 / 14, 10)  # of a curve's columns, and outright: wider would outreach its overlap
WIDEST_OPEN = (1 / 2, 30)  # wider would exhaust double precision

PART = 4096  # columns that are solved together: their arrays stay in the cache
CIRCLE = 3  # degrees of freedom that a closed curve's penalty leaves alone
ANCHOR = 0.1  # precision, per squared reach, that keeps a stretch with no data from drifting away
ROUND_OFF = 1e-15  # of the diagonal: keeps it positive. More would hold a stiff curve to its tube
UNDERFLOW = 1e-30  # the least roughness, for a curve that has none

# Set on simulated scenes.
UNDERSMOOTHING = 0.85  # of the estimated strength, which trades a little error for a band that covers
LEAST_RESTRAINED = 0.1  # share of the degrees of freedom that count as restrained, however few there are
FASTEST = 8  # the most that a strength is multiplied or divided by in one round
LOCAL = (1e-4, 30)  # the range of a local strength, over the whole curve's
WHOLE_WEIGHT = 0.2  # of the whole curve's score in a blend, beside half of that of the columns nearby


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
    leverage: Array  # the degrees of freedom in each column
    dimension: Array  # of each curve: their sum
    width: Array  # of each curve's smoothing, in columns
    area_variance: Array  # of the area that each curve sweeps, where it is in view


T = TypeVar("T", Spline, Sites)


def fit(
    tube: Tube,
    strip: Strip,
    spread: Array,
    width: Array,
    penalties: Sequence[Penalty],
    dimension: Array | None = None,
) -> Spline:
    """The blend of one spline for each penalty.

    `spread` and `width` are first guesses for each curve. Its `dimension` is estimated unless it is given.
    """
    if len(parts := _parts(tube)) > 1:

        def one(curves: Array) -> Spline:
            part, columns = tube.part(curves.tolist())
            own, size = (
                Strip(strip.gain[columns], strip.step),
                None if dimension is None else dimension[curves],
            )
            return fit(part, own, spread[curves], width[curves], penalties, size)

        return _joined(in_parallel(one, parts))
    report()
    layout, splines = propagation.lay_out(tube), []
    sites = propagation.match(strip, np.zeros(len(tube.xy)), spread[tube.curve] ** 2, layout.window())
    for penalty in penalties:
        splines.append(_spline(layout, strip, sites, width, penalty, dimension))
        sites = splines[-1].sites
    return _blend(layout, splines) if len(splines) > 1 else splines[0]


def _parts(tube: Tube) -> list[Array]:
    """The curves, in runs that start within one stretch of columns."""
    return np.split(np.arange(len(tube.sizes)), np.flatnonzero(np.diff(tube.starts // PART)) + 1)


def _joined(parts: list[T]) -> T:
    """Splines or sites, end to end."""
    fields = map(list, zip(*(vars(part).values() for part in parts)))
    joined: list[Any] = [_joined(f) if isinstance(f[0], Sites) else np.concatenate(f) for f in fields]
    return type(parts[0])(*joined)


def _spline(
    layout: Lineup, strip: Strip, sites: Sites, width: Array, penalty: Penalty, target: Array | None
) -> Spline:
    """Alternate between the curves, the sites and the penalty's strength."""
    tube, take, core, order = layout.tube, layout.take, layout.core, penalty.order
    stencil = _stencil(order)[0]
    # Row i of the penalty covers places i to i + order. `base` is the tube's own share, less a circle's.
    turning = tube.bend - (tube.sums(tube.bend) / tube.sizes * tube.closed)[tube.curve]
    base = np.append(np.diff(turning[take[1:-1]], order - 2), np.zeros(order))
    exists, middle = layout.room >= order, np.roll(take, -(order // 2))
    row = np.maximum(core - order // 2, layout.first)
    counted = (core - order // 2 >= layout.first) & exists[row]
    # A smoothing of width w has a strength of w ** (2 * order) times the columns' precision.
    share, most = np.where(tube.closed[:, None], WIDEST_CLOSED, WIDEST_OPEN).T
    limits = NARROWEST ** (2 * order), (share * tube.sizes).clip(2 * NARROWEST, most) ** (2 * order)
    pool, near = layout.window(), layout.window(penalty.half)
    precision, local = tube.sums(sites.precision) / tube.sizes, np.ones(len(core))
    strength = precision * np.clip(width ** (2 * order), *limits)
    for turn in range(penalty.rounds):
        report()
        stiffness = (strength[tube.curve] * local)[middle] * exists
        factor = _factor(sites.precision[take] + ANCHOR / strip.reach**2, stiffness, order)
        solved = _solve(factor, sites.information[take] - np.convolve(stiffness * base, stencil)[:-order])
        mean, variance = solved[core].clip(-strip.reach, strip.reach), np.abs(_inverse_diagonal(factor)[core])
        leverage = sites.precision * variance
        sites, dimension = propagation.update(strip, sites, mean, variance, pool), tube.sums(leverage)
        if turn == penalty.rounds - 1:
            break
        roughness = (np.append(np.correlate(solved, stencil), np.zeros(order)) + base)[row] ** 2 * counted
        restrained = np.maximum(
            dimension - np.where(tube.closed, CIRCLE, order), LEAST_RESTRAINED * dimension
        )
        estimate = UNDERSMOOTHING * restrained / (tube.sums(roughness * local) + UNDERFLOW)
        if target is None:
            strength = estimate = estimate.clip(strength / FASTEST, strength * FASTEST)
        else:
            strength = strength * (dimension / target) ** (2 * order)
        precision = tube.sums(sites.precision) / tube.sizes
        strength = precision * np.clip(strength / precision, *limits)
        if penalty.half:
            prior = penalty.prior / (2 * penalty.half + 1)
            freedom = leverage * (restrained / dimension)[tube.curve] * counted
            typical = (strength if target is None else estimate)[tube.curve]
            local = ((near(freedom) + prior) / (near(roughness) * typical + prior)).clip(*LOCAL)
    swept = tube.sums(tube.seen * _solve(factor, 1.0 * tube.seen[take])[core]) * tube.spacing**2
    width = (strength / precision) ** (0.5 / order)
    return Spline(mean, variance, sites, leverage, dimension, width, np.abs(swept))


def _blend(layout: Lineup, splines: list[Spline]) -> Spline:
    """The splines averaged, mostly by how well each predicts the columns nearby."""
    tube, window = layout.tube, layout.window()
    scores = [spline.sites.predictive for spline in splines]
    score = np.array(
        [
            window(window(each)) * window.size / 2 + WHOLE_WEIGHT * tube.sums(each)[tube.curve]
            for each in scores
        ]
    )
    share = np.exp(score - score.max(axis=0))
    share = np.array([layout.window(2)(part) for part in share / share.sum(axis=0)]).clip(0, 1)
    whole = np.array([tube.sums(part) / tube.sizes for part in share])

    def mix(parts: list[Array], weights: Array = share) -> Array:
        return np.asarray((weights * parts).sum(axis=0))

    mean = mix([s.mean for s in splines])
    return Spline(
        mean,
        mix([s.variance + (s.mean - mean) ** 2 for s in splines]),
        Sites(
            mix([s.sites.precision for s in splines]),
            mix([s.sites.information for s in splines]),
            mix(scores),
        ),
        mix([s.leverage for s in splines], whole[:, tube.curve]),
        mix([s.dimension for s in splines], whole),
        mix([s.width for s in splines], whole),
        mix([s.area_variance for s in splines], whole),
    )


def _factor(precision: Array, stiffness: Array, order: int) -> Array:
    """The banded Cholesky factor of the precisions plus the penalty, as (order + 1, places)."""
    padded = np.concatenate([np.zeros(order), stiffness])
    rows = np.stack([padded[k : k + len(precision)] for k in range(order + 1)], axis=1)
    matrix = (rows @ _stencil(order)[1]).T
    matrix[0] += precision + ROUND_OFF * matrix[0]
    return np.asarray(lapack.dpbtrf(matrix, lower=1, overwrite_ab=1)[0])


def _solve(factor: Array, known: Array) -> Array:
    return np.asarray(lapack.dpbtrs(factor, known, lower=1)[0])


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
