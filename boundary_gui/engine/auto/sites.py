"""Expectation propagation on a strip, with one Gaussian site for each column's likelihood."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import planar
from ..base import Array
from ..charts.tube import Tube

NODES = np.linspace(-4.2, 4.2, 25)  # in standard deviations of a column's prediction
LOG_PRIOR = (-(NODES**2) / 2 - np.log(np.exp(-(NODES**2) / 2).sum())).astype(np.float32)[:, None]
POWERS = np.vander(NODES, 3, increasing=True).T.astype(np.float32)
DAMPING = 0.7  # share of a step that is taken, as all sites move at once
POOL = 10  # columns to each side that share their precision: about one degree of freedom's worth
OVERLAP = 48  # columns repeated round a closed curve: several times the widest smoothing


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
        place = np.minimum(np.maximum((v + self.reach) / self.step, 0), cells - 1.001)
        cell = place.astype(np.intp)
        share = place - cell.astype(place.dtype)
        cell += np.arange(0, count * cells, cells)
        flat = self.gain.ravel()
        below = flat.take(cell)
        return np.asarray(below + share * (flat[1:].take(cell) - below))


@dataclass(frozen=True, eq=False)
class Sites:
    """Each column as a Gaussian reading of the offset: its precision, and precision times reading."""

    weight: Array
    pull: Array
    held_out: Array  # the log-likelihood of each column, as predicted from all the others


@dataclass(frozen=True, eq=False)
class Window:
    """A moving mean along curves laid end to end."""

    take: Array
    first: Array
    size: Array

    def __call__(self, values: Array) -> Array:
        total = np.concatenate([[0], values[self.take].cumsum()])
        return np.asarray((total[self.first + self.size] - total[self.first]) / self.size)


@dataclass(frozen=True, eq=False)
class Layout:
    """A tube's columns in a row of places, with some of each closed curve repeated at both its ends."""

    tube: Tube
    take: Array  # the column at each place
    core: Array  # the place of each column
    room: Array  # places left in its curve after each place
    first: Array  # for each column, the first place of its curve

    def window(self, half: int | Array = POOL) -> Window:
        first = np.maximum(self.core - half, self.first)
        return Window(self.take, first, self.core + 1 + np.minimum(half, self.room[self.core]) - first)


def lay_out(tube: Tube) -> Layout:
    extra = np.minimum(tube.sizes // 2 + 4, OVERLAP) * tube.closed
    curve, along = planar.expand(-extra, tube.sizes + 2 * extra)
    core = np.flatnonzero((along >= 0) & (along < tube.sizes[curve]))
    room = (tube.sizes + extra)[curve] - 1 - along
    return Layout(tube, tube.column(curve, along), core, room, core - (along + extra[curve])[core])


def read(strip: Strip, mean: Array, variance: Array, window: Window) -> Sites:
    """The sites that move a prediction of each column as the column's own likelihood would."""
    spread = np.sqrt(variance)
    log = strip.at(mean.astype(np.float32) + spread.astype(np.float32) * POWERS[1, :, None]) + LOG_PRIOR
    peak = log.max(axis=0)
    mass, first, second = (POWERS @ np.exp(np.maximum(log - peak, -60))).astype(float)
    shift = first / mass
    # A column's own narrowing is noisy and often negative, and clipping it would thin the band. So it
    # is mostly pooled. Its mean is also that of the squared shift, which keeps a step from overshooting.
    own = 1 - second / mass + shift**2
    pooled = np.maximum(window(own), 0.7 * window(np.minimum(shift**2, 1)))
    narrowing = np.maximum(0.8 * pooled + 0.2 * own, np.maximum(pooled / 10, shift**2 / 20)).clip(1e-6, 0.9)
    weight = narrowing / ((1 - narrowing) * variance)
    return Sites(weight, weight * mean + shift / (spread * (1 - narrowing)), peak + np.log(mass))


def update(strip: Strip, sites: Sites, mean: Array, variance: Array, window: Window) -> Sites:
    """One damped step, given the posterior that `sites` led to."""
    others = np.maximum(1 - sites.weight * variance, 0.02)
    centre = ((mean - variance * sites.pull) / others).clip(-strip.reach, strip.reach)
    new = read(
        strip, centre, np.minimum(variance / others + strip.step**2 / 12, (strip.reach / 2) ** 2), window
    )
    weight, pull = (
        old + DAMPING * (to - old) for old, to in ((sites.weight, new.weight), (sites.pull, new.pull))
    )
    return Sites(weight, pull, new.held_out)
