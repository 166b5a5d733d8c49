"""The two levels, as slowly varying functions of the place: polynomials whose degrees BIC chooses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import leg2poly

from ..base import TINY, Array

DEGREE = 4  # of the most uneven light; enough for a vignette
TEXTURE_SAMPLES = 1000  # independent values that misfit beyond the noise is taken to hold
LEAST_CONTRAST = 0.4  # share of its mean below which a varying contrast is taken for bad extrapolation
NO_CONTRAST = 1e-6  # on the unit scale: stands in for none
LOOSE_FIT = 1.5  # times the noise's variance, up to which a misfit is put down to noise
RIDGE = 1e-6  # keeps the normal equations solvable where a side covers little of the image
# The degrees of the low level and of the contrast that compete.
DEGREES = ((0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (3, 0), (3, 1), (3, 2), (4, 0), (4, 2))
BACKDROP_DEGREE = 3
BACKDROP_ROUNDS = 6  # of reweighting
FEWEST_SLOPES = 40  # about four for each of the backdrop's terms
# The products of Legendre polynomials in y and x, by total degree.
POWERS = np.array([(k, total - k) for total in range(DEGREE + 1) for k in range(total + 1)]).T
# Each of those polynomials in powers of the place, as (powers, polynomials).
LEGENDRE = np.array([np.pad(leg2poly([0] * k + [1]), (0, DEGREE - k)) for k in range(DEGREE + 1)]).T


@dataclass(frozen=True, eq=False)
class Light:
    """Coefficients on `terms` of the low level and of the contrast."""

    shape: tuple[int, ...]
    low: Array
    contrast: Array
    means: tuple[float, float]  # each level's mean along the boundary

    @classmethod
    def even(cls, shape: tuple[int, ...], low: float, high: float) -> Light:
        return cls(shape, np.array([low]), np.array([high - low]), (low, high))

    def about(self, cut: float | None) -> Light:
        """Even light whose levels are drawn in until `cut`, if there is one, is their midpoint."""
        if cut is None:
            return self
        half = max(min(cut - self.means[0], self.means[1] - cut), NO_CONTRAST)
        return Light.even(self.shape, cut - half, cut + half)

    @property
    def size(self) -> int:
        return len(self.low) + len(self.contrast)

    @property
    def uneven(self) -> bool:
        return self.size > 2

    def at(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The low level and the contrast at some places."""
        design = terms(self.shape, x, y, len(self.low))
        return self._bounded(design @ self.low, design[:, : len(self.contrast)] @ self.contrast)

    def over(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The same over a grid, as arrays that broadcast to it."""
        return self._bounded(surface(self.shape, x, y, self.low), surface(self.shape, x, y, self.contrast))

    def _bounded(self, low: Array, contrast: Array) -> tuple[Array, Array]:
        """Polynomials run wild far from the side that they were fitted to; the data lie within 0 and 1."""
        kept = np.maximum(contrast, max(LEAST_CONTRAST * (self.means[1] - self.means[0]), NO_CONTRAST))
        if not self.uneven:
            return low, kept
        kept = np.minimum(kept, 1)
        return (low + (contrast - kept) / 2).clip(0, 1 - kept), kept


def term_count(degree: int) -> int:
    return (degree + 1) * (degree + 2) // 2


def _legendre(place: Array, extent: int) -> Array:
    z = (2 * place / extent - 1).clip(-1, 1)
    return np.asarray(np.vander(z.ravel(), DEGREE + 1, increasing=True).reshape(*z.shape, -1) @ LEGENDRE)


def terms(shape: tuple[int, ...], x: Array, y: Array, count: int = POWERS.shape[1]) -> Array:
    """The first `count` polynomials at these places, as (..., count)."""
    if count == 1:
        return np.ones((len(x), 1))
    return np.asarray(
        _legendre(y, shape[0])[..., POWERS[0, :count]] * _legendre(x, shape[1])[..., POWERS[1, :count]]
    )


def surface(shape: tuple[int, ...], x: Array, y: Array, coefficients: Array) -> Array:
    """A polynomial over the grid of these x and these y, as an array that broadcasts to it."""
    if len(coefficients) == 1:
        return coefficients.astype(np.float32)
    down, across = POWERS[:, : len(coefficients)]
    rows = (_legendre(y, shape[0])[:, down] * coefficients).astype(np.float32)
    return np.asarray(rows @ _legendre(x, shape[1])[:, across].T.astype(np.float32))


def best_model(
    design: Array,
    mean: Array,
    weight: Array,
    models: list[Array],
    variance: float,
    sound: Callable[[Array, Array], bool] = lambda *_: True,
) -> tuple[Array, Array]:
    """Of some sets of columns, the `sound` one that BIC picks, and its coefficients. The first must do.

    A term must pay against the misfit where that exceeds the noise, or texture would pass for light.
    """
    weighted = design * weight[:, None]
    gram, moment, total = weighted.T @ design, weighted.T @ mean, weight @ mean**2
    used = np.array([np.bincount(m, minlength=len(gram)) for m in models])[:, None]
    solved = np.linalg.solve(used * gram * used.mT + RIDGE * np.eye(len(gram)), (used * moment).mT)[..., 0]
    misfit = total - solved @ moment
    charge = np.array([len(m) for m in models]) * np.log(max(weight.sum(), 2)) / 2
    texture = max(misfit.min() - LOOSE_FIT * variance * np.count_nonzero(weight), 0) / TEXTURE_SAMPLES
    order = np.argsort(misfit / (2 * (variance + texture)) + charge, kind="stable")
    best = next(k for k in order if not k or sound(models[k], solved[k, models[k]]))
    return models[best], solved[best, models[best]]


def estimate(
    shape: tuple[int, ...],
    design: Array,
    mean: Array,
    weight: Array,
    high: Array,
    rim: Array,
    variance: float,
) -> Light:
    """The light that best explains block means, given which are `high`.

    `design` is their `terms`, and `rim` the mean of the terms along the boundary.
    """
    count = design.shape[1]
    models = [np.append(np.arange(term_count(low)), count + np.arange(term_count(up))) for low, up in DEGREES]
    both = np.hstack([design, design[:, : term_count(DEGREES[-1][1])] * high[:, None]])

    def apart(model: Array, beta: Array) -> bool:
        """Where the two levels meet, any ripple would pass for the other side."""
        contrast = beta[model >= count]
        return len(contrast) == 1 or bool((design[:, : len(contrast)] @ contrast).min() > 0)

    model, beta = best_model(both, mean, weight, models, variance, apart)
    low, contrast = beta[model < count], beta[model >= count]
    dark = float(rim[: len(low)] @ low)
    return Light(shape, low, contrast, (dark, dark + float(rim[: len(contrast)] @ contrast)))


def backdrop(shape: tuple[int, ...], x: Array, y: Array, mean: Array, count: Array) -> Array:
    """Coefficients of the light behind unknown objects, from slopes alone, among which edges are outliers."""
    design = terms(shape, x, y[:, None], term_count(BACKDROP_DEGREE))
    known = [(count[1:] > 0) & (count[:-1] > 0), (count[:, 1:] > 0) & (count[:, :-1] > 0)]
    slopes = np.concatenate([np.diff(mean, axis=axis)[known[axis]] for axis in (0, 1)])
    design = np.concatenate([np.diff(design, axis=axis)[known[axis]] for axis in (0, 1)])
    beta = np.zeros(design.shape[1])
    for _ in range(BACKDROP_ROUNDS if len(slopes) > FEWEST_SLOPES else 0):
        residual = np.abs(slopes - design @ beta)
        weighted = design.T / (1 + (residual / (2 * np.median(residual) + TINY)) ** 2)  # Cauchy's weights
        beta = np.linalg.solve(weighted @ design + RIDGE**2 * np.eye(len(beta)), weighted @ slopes)
    return beta
