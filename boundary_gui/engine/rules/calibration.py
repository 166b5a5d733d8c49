"""Rules that read the least workable constant from the table of contrasts, and use twice that."""

from __future__ import annotations

from dataclasses import replace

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
# Times the default constant. Above, the largest models are still gaining on the boundary, as in a clean
# image; below, they have run out of data to overfit. Either way the table does not show the noise.
PLAUSIBLE = (2 / 3, 2.5)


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


def minimal_constants(collection: Collection) -> tuple[float, float]:
    """By the jump and by the slope. Each is NaN if the table shows none that noise could have made."""
    shape, contrast = collection.shape, collection.losses.contrast
    least, most = np.multiply(PLAUSIBLE, collection.default_constant / 2)
    found = dimension_jump(shape, collection.dimension, contrast), stable_slope(shape, contrast)
    jump, slope = (constant if least <= constant <= most else np.nan for constant in found)
    return jump, slope


def _doubled(collection: Collection, minimal: float, what: str) -> Choice:
    if np.isnan(minimal):
        choice = shaped(collection, collection.default_constant, ", set from the noise")
        return replace(choice, caveat=f"There is no clear {what}.")
    return shaped(collection, 2 * minimal, f", twice that of the {what}")


def jump(collection: Collection, settings: Settings) -> Choice:
    return _doubled(collection, collection.shared(minimal_constants)[0], "jump")


def slope(collection: Collection, settings: Settings) -> Choice:
    return _doubled(collection, collection.shared(minimal_constants)[1], "plateau of slopes")
