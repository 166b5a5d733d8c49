"""Signs of a scene in an image that the fit of two levels took for correlated noise."""

from __future__ import annotations

import numpy as np
from scipy import special

from ..base import Array
from ..geometry.blur import blur
from .cells import Cells, grey_of
from .cues import texture_of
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
    changes = max(
        ((h[1:] != h[:-1]) & s[1:] & s[:-1]).sum() / seen.sum() for h, s in ((high, seen), (high.T, seen.T))
    )
    alike = 1 - changes / (2 * share * (1 - share))
    samples = values.size * (1 - alike) ** 2 + 1
    if alike < ALIKE or _between(values) < BIMODAL + 1 / np.sqrt(samples):
        return None
    return np.asarray(grey_of(planes) > cut)


def has_structure(planes: Array, valid: Array) -> bool:
    """Whether a channel has edges, or the grain two levels. Correlated noise has neither."""
    if np.count_nonzero(valid) < FEWEST:
        return False
    grid, halves = Cells.over(valid), Cells.over(valid, split=2)
    for channel in np.moveaxis(halves.mean(planes), 2, 0):
        # Speckle has long tails of its own, which its ranks do not.
        if _long_tailed(channel, halves.known) and _long_tailed(_normal_scores(channel), halves.known):
            return True
    return _between(texture_of(planes, grid).cells[grid.known]) > BIMODAL


def _between(values: Array) -> float:
    """The share of the variance that lies between Otsu's two classes."""
    if (cut := thresholds(values).get(0)) is None:
        return 0
    return float(np.corrcoef(values, values > cut)[0, 1] ** 2)


def _normal_scores(cells: Array) -> Array:
    """Gaussian values in the same order."""
    _, index, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.asarray(special.ndtri((counts.cumsum() - counts / 2) / cells.size)[index].reshape(cells.shape))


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
