"""Expectation propagation on a strip (Minka, 2001), with one Gaussian site for each column's likelihood.

A sharp edge's log-likelihood is a jagged tent, not a parabola. Each site is the Gaussian that moves the
other columns' prediction, its cavity, as the true likelihood would. A model then needs only weighted least
squares on the sites, and gets its posterior mean, its band and each column's leave-one-out score together.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..geometry.curves import expand
from ..geometry.tube import Tube

NODES = np.linspace(-4.2, 4.2, 25)  # of the quadrature, in standard deviations of a cavity
LOG_PRIOR = (-(NODES**2) / 2 - np.log(np.exp(-(NODES**2) / 2).sum())).astype(np.float32)[:, None]
POWERS = np.vander(NODES, 3, increasing=True).T.astype(np.float32)
UNDERFLOW = -60  # nats below its peak, where a likelihood is cut off before it turns denormal and slow
WITHIN = 1e-3  # of a cell, by which an offset keeps inside the strip
ROUNDING = 1 / 12  # the variance of a place that is known to one cell

POOL = 10  # columns to each side that share their precision: about one degree of freedom's worth
OVERLAP = 48  # columns repeated round a closed curve: several times the widest smoothing
LEAST_OVERLAP = 4  # beyond half of a short curve: the order of the highest penalty

# What keeps the iteration steady; set on simulated scenes.
DAMPING = 0.7  # share of a step that is taken, as all sites move at once
OWN_SHARE = 0.2  # of a site's narrowing that is its own column's, and not pooled
SHIFT_SHARE = 0.7  # of the pooled squared shift, below which the pooled narrowing may not fall
POOLED_FLOOR, SHIFT_FLOOR = 0.1, 0.05  # likewise for one site: of the pooled narrowing, and of its own shift
NARROWING = (1e-6, 0.9)  # the least and the most of its cavity's variance that a site takes away
LEAST_CAVITY = 0.02  # share of a column's precision that is put down to the others


@dataclass(frozen=True, eq=False)
class Strip:
    """`gain[u, k]` is column u's log-likelihood of a boundary at v = k * step - reach, less that at 0."""

    gain: Array
    step: float
    blur: float = 0.0  # how soft the edge is, in pixels

    @property
    def reach(self) -> float:
        return int(self.gain.shape[1] - 1) * self.step / 2

    def at(self, v: Array) -> Array:
        """The gain at offsets whose last axis runs over the columns."""
        count, cells = self.gain.shape
        place = np.minimum(np.maximum((v + self.reach) / self.step, 0), cells - 1 - WITHIN)
        cell = place.astype(np.intp)
        share = place - cell.astype(place.dtype)
        cell += np.arange(0, count * cells, cells)
        flat = self.gain.ravel()
        below = flat.take(cell)
        return np.asarray(below + share * (flat[1:].take(cell) - below))


@dataclass(frozen=True, eq=False)
class Sites:
    """Each column as a Gaussian reading of the offset, in natural parameters."""

    precision: Array
    information: Array  # the precision times the reading
    predictive: Array  # the log-likelihood of each column, as predicted from all the others

    def part(self, columns: Array) -> Sites:
        return Sites(self.precision[columns], self.information[columns], self.predictive[columns])


@dataclass(frozen=True, eq=False)
class MovingMean:
    """A moving mean along curves laid end to end."""

    take: Array
    first: Array
    size: Array

    def __call__(self, values: Array) -> Array:
        total = np.concatenate([[0], values[self.take].cumsum()])
        return np.asarray((total[self.first + self.size] - total[self.first]) / self.size)


@dataclass(frozen=True, eq=False)
class Lineup:
    """A tube's columns in a row of places, with some of each closed curve repeated at both its ends."""

    tube: Tube
    take: Array  # the column at each place
    core: Array  # the place of each column
    room: Array  # places left in its curve after each place
    first: Array  # for each column, the first place of its curve

    def window(self, half: int | Array = POOL) -> MovingMean:
        first = np.maximum(self.core - half, self.first)
        return MovingMean(self.take, first, self.core + 1 + np.minimum(half, self.room[self.core]) - first)


def lay_out(tube: Tube) -> Lineup:
    extra = np.minimum(tube.sizes // 2 + LEAST_OVERLAP, OVERLAP) * tube.closed
    curve, along = expand(-extra, tube.sizes + 2 * extra)
    core = np.flatnonzero((along >= 0) & (along < tube.sizes[curve]))
    room = (tube.sizes + extra)[curve] - 1 - along
    return Lineup(tube, tube.column(curve, along), core, room, core - (along + extra[curve])[core])


def match(strip: Strip, mean: Array, variance: Array, window: MovingMean) -> Sites:
    """The sites that give these cavities the mean and variance that the columns' likelihoods would."""
    spread = np.sqrt(variance)
    log = strip.at(mean.astype(np.float32) + spread.astype(np.float32) * POWERS[1, :, None]) + LOG_PRIOR
    peak = log.max(axis=0)
    mass, first, second = (POWERS @ np.exp(np.maximum(log - peak, UNDERFLOW))).astype(float)
    shift = first / mass
    # A column's own narrowing is noisy and often negative, and clipping it would thin the band. So it
    # is mostly pooled. Its mean is also that of the squared shift, which keeps a step from overshooting.
    own = 1 - second / mass + shift**2
    pooled = np.maximum(window(own), SHIFT_SHARE * window(np.minimum(shift**2, 1)))
    floor = np.maximum(POOLED_FLOOR * pooled, SHIFT_FLOOR * shift**2)
    narrowing = np.maximum(pooled + OWN_SHARE * (own - pooled), floor).clip(*NARROWING)
    precision = narrowing / ((1 - narrowing) * variance)
    return Sites(precision, precision * mean + shift / (spread * (1 - narrowing)), peak + np.log(mass))


def update(strip: Strip, sites: Sites, mean: Array, variance: Array, window: MovingMean) -> Sites:
    """One damped step, given the posterior that `sites` led to."""
    others = np.maximum(1 - sites.precision * variance, LEAST_CAVITY)
    cavity_mean = ((mean - variance * sites.information) / others).clip(-strip.reach, strip.reach)
    cavity_variance = np.minimum(variance / others + ROUNDING * strip.step**2, (strip.reach / 2) ** 2)
    new = match(strip, cavity_mean, cavity_variance, window)
    return Sites(
        sites.precision + DAMPING * (new.precision - sites.precision),
        sites.information + DAMPING * (new.information - sites.information),
        new.predictive,
    )
