"""Two kinds of classifier between two phases, fitted for many weightings of the sample at once.

A *linear* one is ridge logistic regression. A *density* one compares a Student density for each phase, and so
can tell a phase that lies between others, and gives what it has never seen to the more varied phase.
"""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from ..base import Array

RIDGE = 0.005  # on standardised features; from 0.002 to 0.05 the errors on real images hardly differ
NEWTON_STEPS = 6  # from zero; enough for log-odds well past those that are ever used
LEAST_VARIANCE = 0.02  # of the sample's, added to each phase's: a few strokes understate a phase's variety
FREEDOM = 4  # degrees of the Student density: the usual choice for tails that forgive outliers
LEAST_SPREAD = 1e-4  # of a feature that is all but constant
CONSTANT_RIDGE = RIDGE / 50  # the constant is all but free


def fit(kind: str, features: Array, first: Array, weights: Array) -> Array:
    """The coefficients for each row of `weights` (folds, n), whose last is the whole sample's.

    `features` is (d, n), and `first` says which samples are of the first phase. Coefficients are affine maps
    of the features, with the constant last: (folds, d + 1) to the log-odds of a linear classifier, or
    (folds, 2, d, d + 1) to each phase's whitened coordinates.
    """
    centre = features @ weights[-1]
    spread = np.sqrt((features - centre[:, None]) ** 2 @ weights[-1]) + LEAST_SPREAD
    standardise = np.diag(np.r_[1 / spread, 1])
    standardise[:-1, -1] = -centre / spread
    design = standardise @ np.vstack([features, np.ones(len(first))])
    return np.asarray((_logistic if kind == "linear" else _whiteners)(design, first, weights) @ standardise)


def log_odds(kind: str, coefficients: Array, features: Array) -> Array:
    """For the first phase, at features (d, n). Leading axes of the coefficients are kept."""
    coefficients = coefficients.astype(features.dtype)
    mapped = coefficients[..., :-1] @ features
    mapped += coefficients[..., -1:]
    if kind == "linear":
        return np.asarray(mapped)
    log_scale = np.log(np.diagonal(coefficients, axis1=-2, axis2=-1)).sum(axis=-1, keepdims=True)
    density = log_scale - (FREEDOM + len(features)) / 2 * np.log(
        1 + np.einsum("...ij,...ij->...j", mapped, mapped) / FREEDOM
    )
    return np.asarray(density[..., 0, :] - density[..., 1, :])


def _logistic(design: Array, first: Array, weights: Array) -> Array:
    ridge = np.diag([RIDGE] * (len(design) - 1) + [CONSTANT_RIDGE])
    beta = np.zeros((len(weights), len(design)))
    for _ in range(NEWTON_STEPS):
        chance = expit(beta @ design)
        curvature = (design * (weights * chance * (1 - chance))[:, None]) @ design.T + ridge
        slope = (weights * (first - chance)) @ design.T - beta @ ridge
        beta += np.linalg.solve(curvature, slope[..., None])[..., 0]
    return beta


def _whiteners(design: Array, first: Array, weights: Array) -> Array:
    shares = 2 * weights[:, None] * np.array([first, ~first])  # each phase has half of the weight
    features = design[:-1]
    mean = (shares @ features.T)[..., None]
    covariance = (features * shares[:, :, None]) @ features.T - mean @ mean.swapaxes(-1, -2)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + LEAST_VARIANCE * np.eye(len(features))))
    return np.concatenate([whiten, -whiten @ mean], axis=-1)
