"""Signs of a scene in an image that the fit of two levels took for correlated noise."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..geometry.blur import blur
from .cells import Cells, grey_of
from .masks import thresholds

MIDDLE = 256  # pixels a side that are searched for a crowd
BIMODAL = 0.76  # share of the variance between two classes: 0.64 if Gaussian, 0.75 if uniform
ALIKE = 0.5  # correlation of neighbouring pixels, which is 0 for tossed coins
FEWEST = 96 * 96  # pixels, below which long-tailed noise was taken for structure in simulations
KURTOSIS = 3.3  # of slopes: 3 in any Gaussian field, more where there are edges
ERRORS = 3  # standard errors by which it must pass that


def crowd(planes: Array, valid: Array) -> Array | None:
    """The bright pixels, if objects too small and many to tell from noise by blocks make two clear levels."""
    rims = [max((n - MIDDLE) // 2, 0) for n in valid.shape]
    middle = tuple(slice(rim, n - rim) for rim, n in zip(rims, valid.shape))
    seen = valid[middle]
    grey = np.where(seen, grey_of(planes[middle]), 0).astype(np.float32)
    values = grey[seen]
    if (cut := thresholds(values).get(0)) is None:
        return None
    high = grey > cut
    share = high[seen].mean()
    within = share * values[values > cut].var() + (1 - share) * values[values <= cut].var()
    changes = max(
        ((h[1:] != h[:-1]) & s[1:] & s[:-1]).sum() / seen.sum() for h, s in ((high, seen), (high.T, seen.T))
    )
    alike = 1 - changes / (2 * share * (1 - share))
    samples = values.size * (1 - alike) ** 2 + 1
    if alike < ALIKE or 1 - within / values.var() < BIMODAL + 1 / np.sqrt(samples):
        return None
    return np.asarray(grey_of(planes) > cut)


def has_edges(planes: Array, valid: Array) -> bool:
    """Whether any channel has edges, which the blotches of correlated noise lack."""
    grid = Cells.over(valid, split=2)
    channels = np.moveaxis(grid.mean(planes), 2, 0)
    return int(np.count_nonzero(valid)) >= FEWEST and any(_long_tailed(one, grid.known) for one in channels)


def _long_tailed(cells: Array, known: Array) -> bool:
    """Whether slopes have longer tails than in a Gaussian field."""
    slopes = np.array(np.gradient(blur(cells, 1)))
    bends = np.array([np.gradient(slope, axis=axis) for axis, slope in enumerate(slopes)])
    slopes, bends = slopes[:, known].astype(float), bends[:, known].astype(float)
    power = np.mean(slopes**2, axis=1) + 1e-60
    kurtosis = np.mean(np.mean(np.square(slopes**2), axis=1) / power**2)
    # The squared frequency of the slopes says how many of them are independent.
    samples = known.sum() * np.mean(np.mean(bends**2, axis=1) / power) / np.pi + 1
    return bool(kurtosis > KURTOSIS + ERRORS * np.sqrt(24 / samples))
