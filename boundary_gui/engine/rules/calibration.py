"""Rules that read the least workable constant from the table of contrasts, and use twice that."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import MEDIAN_DEVIATION, Array
from ..selection.collection import Collection
from ..settings import Settings
from .choice import Choice
from .penalties import shaped

PLATEAU = 0.15  # the share of the slopes that must agree on one model
BISQUARE = 4.685  # Tukey's constant, 95% efficient on Gaussian residuals
ITERATIONS = 20  # of reweighting, as in the regression that capushe uses
LEAST_SCALE = 1e-14  # of the residuals of points that lie on a line
IN_LINE = 1e-9  # the share by which rounding can part two equal slopes
CLEAR_JUMP = 0.1  # the least share of the dimensions that a jump must span
# Times the default constant: noise gains no more, so a steeper table is still gaining on the boundary.
STEEPEST = 2.5
EXPLOSION = 2  # times the default's dimension: a larger choice is still fitting the noise


class Minimal(NamedTuple):
    """The least constant at which the choice does not explode, as read from the models up to a shape."""

    constant: float = np.nan
    largest: float = np.inf
    failure: str = ""  # a sentence, if the table shows no such constant


def _best_of_each(shape: Array, contrast: Array) -> Array:
    order = np.lexsort((contrast, shape))
    return np.asarray(order[np.r_[True, np.diff(shape[order]) > 0]])


def path(shape: Array, contrast: Array) -> tuple[Array, Array]:
    """The constants, from 0 up, at which the chosen model changes, and the model from each one on."""
    hull: list[int] = []
    kept = _best_of_each(shape, contrast)

    def trade(small: int, large: int) -> float:
        return float((contrast[small] - contrast[large]) / (shape[large] - shape[small]))

    for model in kept[: contrast[kept].argmin() + 1]:
        # Models in line, to within rounding, are all left at the same constant.
        while len(hull) > 1 and trade(hull[-2], hull[-1]) <= trade(hull[-1], model) * (1 + IN_LINE):
            hull.pop()
        hull.append(model)
    return np.array([0, *map(trade, hull[-2::-1], hull[:0:-1])]), np.array(hull[::-1])


def dimension_jump(shape: Array, dimension: Array, contrast: Array) -> float:
    """Where the chosen dimension drops most, or NaN. Of equal drops, that at the greatest constant."""
    constants, models = path(shape, contrast)
    drops = -np.diff(dimension[models])[::-1]
    if not len(drops) or drops.max() < CLEAR_JUMP * np.ptp(dimension):
        return np.nan
    return float(constants[::-1][drops.argmax()])


def stable_slope(shape: Array, contrast: Array) -> float:
    """The slope in the middle of the last long run of slopes that choose the same model, or NaN."""
    kept = _best_of_each(shape, contrast)
    shape, contrast = shape[kept], contrast[kept]
    if len(kept) <= 2:
        return np.nan
    slopes = _robust_slopes(shape, contrast)
    chosen = (contrast - 2 * slopes[:, None] * shape).argmin(axis=1)
    starts = np.flatnonzero(np.r_[True, np.diff(chosen) != 0])
    lengths = np.diff(starts, append=len(chosen))
    middles = (starts + lengths // 2)[lengths >= PLATEAU * len(chosen)]
    if not len(middles) or slopes[middles[-1]] >= 0:
        return np.nan
    return float(-slopes[middles[-1]])


def _robust_slopes(x: Array, y: Array) -> Array:
    """The slope of the bisquare regression of y on x, from each point but the last onwards."""
    used = np.arange(len(x)) >= np.arange(len(x) - 1)[:, None]
    weight, counts, rows = used.astype(float), used.sum(axis=1), np.arange(len(used))
    for _ in range(ITERATIONS + 1):
        weight /= weight.sum(axis=1, keepdims=True)
        mean_x, mean_y = weight @ x, weight @ y
        dx, dy = x - mean_x[:, None], y - mean_y[:, None]
        slopes = (weight * dx * dy).sum(axis=1) / (weight * dx * dx).sum(axis=1)
        residual = np.where(used, np.abs(dy - slopes[:, None] * dx), np.inf)
        ranked = np.sort(residual, axis=1)
        median = (ranked[rows, (counts - 1) // 2] + ranked[rows, counts // 2]) / 2
        scale = np.maximum(median / MEDIAN_DEVIATION, LEAST_SCALE)[:, None]
        weight = (1 - np.minimum(residual / (BISQUARE * scale), 1) ** 2) ** 2
    return np.asarray(slopes)


def minimal(shape: Array, dimension: Array, contrast: Array, default: float, by_slope: bool) -> Minimal:
    """The largest models can run out of noise to fit, and then show too small a constant.

    If the choice still explodes at twice that, the table is read again without the models above the choice.
    """
    what = "There is no clear " + ("plateau of slopes" if by_slope else "jump")
    rows = _best_of_each(shape, contrast)
    if by_slope:  # a search that ends no better than a smaller model's has missed its own least contrast
        rows = rows[contrast[rows] < np.minimum.accumulate(np.r_[np.inf, contrast[rows]])[:-1]]
    ceiling = EXPLOSION * dimension[np.argmin(contrast + default * shape)]
    while True:
        if by_slope:
            constant = stable_slope(shape[rows], contrast[rows])
        else:
            constant = dimension_jump(shape[rows], dimension[rows], contrast[rows])
        if 2 * constant > STEEPEST * default:
            return Minimal(failure=f"{what}: the largest sizes still gain on the boundary itself.")
        if np.isnan(constant):
            return Minimal(failure=f"{what}: too few of this model's sizes fit the noise.")
        chosen = np.argmin(contrast + 2 * constant * shape)
        if dimension[chosen] <= ceiling:
            return Minimal(constant, float(shape[rows[-1]]))
        rows = rows[:-1][shape[rows[:-1]] <= shape[chosen]]


def minimal_constants(collection: Collection) -> tuple[Minimal, Minimal]:
    """By the jump and by the slope."""
    table = collection.shape, collection.dimension, collection.losses.contrast, collection.default_constant
    return minimal(*table, by_slope=False), minimal(*table, by_slope=True)


def _doubled(collection: Collection, found: Minimal, what: str) -> Choice:
    if found.failure:
        choice = shaped(collection, collection.default_constant, ", set from the noise")
        return replace(choice, caveat=found.failure)
    return shaped(collection, 2 * found.constant, f", twice that of the {what}")


def jump(collection: Collection, settings: Settings) -> Choice:
    return _doubled(collection, collection.shared(minimal_constants)[0], "jump")


def slope(collection: Collection, settings: Settings) -> Choice:
    return _doubled(collection, collection.shared(minimal_constants)[1], "plateau of slopes")
