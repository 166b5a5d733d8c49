"""The log-odds are a plane plus a Gaussian process, whose length scale shrinks by √2 with each grade.

On a grid the Gaussian kernel is a product of one for each axis, and so are its eigenfunctions. The fit is a
ridge logistic regression on the leading ones, at a cost that does not grow with the data. It is averaged over
the process's height and aspect, each weighed by its evidence in Laplace's approximation.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from ..base import TINY, Array
from ..charts.plane import OWN, Chart, Model
from ..geometry.surface import Surface, centres
from ..progress import report
from ..registry import FAMILIES, SOFT
from ..result import Candidate

CELLS = 64  # a side: four to the shortest length scale
LONGEST = 2  # length scale, in frames, at which the process hardly bends
ASPECTS = (1, 2, 1 / 2)  # of the length scales along the two axes, since the frame's own shape is arbitrary
ODD_ASPECT = 1  # nats by which an unequal one is less likely beforehand
HEIGHTS = np.geomspace(1 / 2, 32, 13)  # deviations of the process, in log-odds: from faint to all but a step
# Those of the plane: at the middle, and across the frame for each frame of length scale, as a process of
# fine detail has little need of it. These priors were set on simulated smooth chances.
LEVEL, TILT = 2, 8
FEWEST = 4  # data to a square of the length scale
FAINTEST = 3e-5  # the share of the process's variance below which an eigenfunction is left out
HOPELESS = 4  # nats below the best evidence, at which a search stops
SETTLED, STEPS = 0.03, 50  # Newton's method ends at a gain of so few nats, or after so many steps


@dataclass(frozen=True, eq=False)
class _Basis:
    """Functions on the grid, each a function of the row times one of the column. The first three are flat."""

    down: Array
    across: Array
    pairs: tuple[Array, Array]

    def combined(self, weights: Array) -> Array:
        table = np.zeros((self.down.shape[1], self.across.shape[1]))
        table[self.pairs] = weights
        return np.asarray(self.down @ table @ self.across.T)

    def sums(self, values: Array) -> Array:
        """Of each function times the values."""
        return np.asarray((self.down.T @ values @ self.across)[self.pairs])

    @cached_property
    def _products(self) -> tuple[Array, Array, Array]:
        """Of every two functions of the row and of the column, and the place of each two of ours."""
        down, across = (np.einsum("ki,kj->kij", a, a).reshape(len(a), -1) for a in (self.down, self.across))
        row, column = (k[:, None] * a.shape[1] + k for k, a in zip(self.pairs, (self.down, self.across)))
        return down, across, row * across.shape[1] + column

    def gram(self, weights: Array) -> Array:
        down, across, places = self._products
        return np.asarray((down.T @ weights @ across).take(places))

    def variance(self, covariance: Array) -> Array:
        down, across, places = self._products
        table = np.zeros((down.shape[1], across.shape[1]))
        table.put(places, covariance)
        return np.asarray(down @ table @ across.T)


class _Mode(NamedTuple):
    evidence: float
    aspect: float
    prior: Array  # each weight's precision
    weights: Array


def sizes(chart: Chart, model: Model) -> tuple[int, int]:
    """Each grade halves the area that one length scale covers, which must still hold a few data."""
    return 1, int(np.clip(1 + np.log2(LONGEST**2 * chart.sample.n / FEWEST), 1, FAMILIES[SOFT].largest))


def propose(chart: Chart, wanted: Sequence[Model]) -> list[Candidate]:
    return [_averaged(chart, m._replace(size=_likeliest(chart, m)) if m.size == OWN else m) for m in wanted]


def _likeliest(chart: Chart, model: Model) -> int:
    """The grade of the greatest evidence."""
    evidence: list[float] = []
    for grade in range(1, sizes(chart, model)[1] + 1):
        evidence.append(special.logsumexp([mode.evidence for mode in chart.shared(_modes, grade)]))
        if evidence[-1] < max(evidence) - HOPELESS:
            break
    return 1 + int(np.argmax(evidence))


def _averaged(chart: Chart, model: Model) -> Candidate:
    modes, trials = chart.shared(_modes, model.size), chart.shared(_pooled)[1]
    bases = {aspect: _basis(chart, model.size, aspect) for aspect in {mode.aspect for mode in modes}}
    mean, square, dimension = np.zeros(trials.shape), np.zeros(trials.shape), 0.0
    for mode, share in zip(modes, special.softmax([mode.evidence for mode in modes])):
        basis = bases[mode.aspect]
        odds = basis.combined(mode.weights)
        chance = special.expit(odds)
        covariance = np.linalg.inv(basis.gram(trials * chance * (1 - chance)) + np.diag(mode.prior))
        variance = basis.variance(covariance)
        # The posterior is skewed, so its mean lies beyond its mode by about this.
        skew = basis.sums(trials * chance * (1 - chance) * (chance - 1 / 2) * variance)
        odds += basis.combined(covariance @ skew)
        mean, square = mean + share * odds, square + share * (odds**2 + variance)
        dimension += share * (len(covariance) - mode.prior @ covariance.diagonal())
    means = special.expit(mean / np.sqrt(1 + np.pi / 8 * (square - mean**2)))  # MacKay's mean of a sigmoid
    return model.fitted(dimension, surface=Surface(means, *chart.sample.edges(CELLS), smooth=True))


def _pooled(chart: Chart) -> tuple[Array, Array]:
    """The ones and the trials in each cell. A grey value varies less than a label, so counts as more."""
    sample = chart.sample
    sums, counts = sample.cells(*sample.edges(CELLS))
    trials = (sample.mean * (1 - sample.mean) + TINY) / (sample.squares / sample.n - sample.mean**2 + TINY)
    return trials * sums.clip(0, counts), trials * counts


def _scale(grade: int) -> float:
    return float(LONGEST / np.sqrt(2) ** (grade - 1))


def _basis(chart: Chart, grade: int, aspect: float) -> _Basis:
    scale, factors, shares = _scale(grade), [], []
    for edges, length in zip(chart.sample.edges(CELLS), (scale * aspect**0.5, scale / aspect**0.5)):
        at = (centres(edges) - edges[-1] / 2) / max(chart.sample.shape)
        values, vectors = np.linalg.eigh(np.exp(-(((at[:, None] - at) / length) ** 2) / 2))
        kept = values > FAINTEST * len(at)
        factors.append(np.c_[np.ones(len(at)), at, vectors[:, kept] * np.sqrt(values[kept])])
        shares.append(values[kept] / len(at))
    row, column = np.nonzero(np.outer(*shares) > FAINTEST)
    return _Basis(factors[0], factors[1], (np.r_[0, 1, 0, row + 2], np.r_[0, 0, 1, column + 2]))


def _modes(chart: Chart, grade: int) -> list[_Mode]:
    """The fits at those aspects and heights that the data leave in the running."""
    found, tilt = list[_Mode](), TILT * _scale(grade)
    for aspect in ASPECTS:
        basis, best = _basis(chart, grade, aspect), -np.inf
        weights = np.zeros(len(basis.pairs[0]))
        for height in HEIGHTS:
            prior = np.r_[LEVEL, tilt, tilt, np.full(len(weights) - 3, height)] ** -2.0
            weights, evidence = _ascended(basis, prior, weights, *chart.shared(_pooled))
            found.append(_Mode(evidence - ODD_ASPECT * (aspect != 1), aspect, prior, weights))
            if evidence < (best := max(best, evidence)) - HOPELESS:
                break
    best = max(mode.evidence for mode in found)
    return [mode for mode in found if mode.evidence > best - HOPELESS]


def _ascended(basis: _Basis, prior: Array, weights: Array, ones: Array, trials: Array) -> tuple[Array, float]:
    """The posterior's mode, by Newton's method from these weights, and the log of the evidence."""

    def assessed(tried: Array) -> tuple[float, Array]:
        odds = basis.combined(tried)
        softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        nats = (ones * odds - trials * softplus).sum() - prior @ tried**2 / 2
        return float(nats), np.exp(odds - softplus)

    nats, chance = assessed(weights)
    for _ in range(STEPS):
        report()
        root = np.linalg.cholesky(basis.gram(trials * chance * (1 - chance)) + np.diag(prior))
        ascent = basis.sums(ones - trials * chance) - prior * weights
        step = linalg.cho_solve((root, True), ascent, check_finite=False)
        if ascent @ step < 2 * SETTLED:
            break
        while (found := assessed(weights + step))[0] < nats:
            step /= 2
        weights, (nats, chance) = weights + step, found
    return weights, float(nats + np.log(prior).sum() / 2 - np.log(root.diagonal()).sum())
