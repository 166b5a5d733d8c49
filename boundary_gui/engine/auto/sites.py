"""Expectation propagation on a strip, with one Gaussian site for each column's likelihood."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array

P = dict(damp=0.7, own=0.0, gg=0.3, win=10)
NODES = np.linspace(-4.2, 4.2, 25)  # in standard deviations of a column's prediction
LOG_PRIOR = (-(NODES**2) / 2 - np.log(np.exp(-(NODES**2) / 2).sum())).astype(np.float32)[:, None]
POWERS = np.vander(NODES, 3, increasing=True).T.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Strip:
    """`gain[u, k]` is the log-likelihood of a boundary at v = k * step - reach in column u, less that at 0."""

    gain: Array
    step: float
    blur: float = 0.0  # how soft the edge is, in pixels

    @property
    def reach(self) -> float:
        return (self.gain.shape[1] - 1) * self.step / 2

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
    last: Array

    def __call__(self, values: Array) -> Array:
        total = np.concatenate([[0], values[self.take].cumsum()])
        return np.asarray((total[self.last] - total[self.first]) / (self.last - self.first))


def read(strip: Strip, mean: Array, variance: Array, window: Window) -> Sites:
    """The sites that move a prediction of each column as the column's own likelihood would."""
    spread = np.sqrt(variance)
    log = strip.at(mean.astype(np.float32) + spread.astype(np.float32) * POWERS[1, :, None]) + LOG_PRIOR
    peak = log.max(axis=0)
    mass, first, second = (POWERS @ np.exp(np.maximum(log - peak, -60))).astype(float)
    shift = first / mass
    # A column's own narrowing is noisy and often negative. Its mean is also that of the squared shift.
    own = 1 - second / mass + shift**2
    narrowing = np.maximum(window(own), P["gg"] * window(np.minimum(shift**2, 1)))
    narrowing = np.maximum(narrowing + P["own"] * (own - narrowing), np.maximum(0.1 * narrowing, shift**2 * P.get("tr", 0.05))).clip(1e-6, 0.9)
    weight = narrowing / ((1 - narrowing) * variance)
    return Sites(weight, weight * mean + shift / (spread * (1 - narrowing)), peak + np.log(mass))


def update(strip: Strip, sites: Sites, mean: Array, variance: Array, window: Window) -> Sites:
    """One damped step, given the posterior that `sites` led to."""
    others = np.maximum(1 - sites.weight * variance, 0.02)
    apart = np.minimum(np.abs(variance) / others + strip.step**2 / 12, (strip.reach / 2) ** 2)
    new = read(strip, ((mean - variance * sites.pull) / others).clip(-strip.reach, strip.reach), apart, window)
    d = P["damp"]
    return Sites(sites.weight + d * (new.weight - sites.weight), sites.pull + d * (new.pull - sites.pull), new.held_out)
