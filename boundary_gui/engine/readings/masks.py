"""Thresholds and the tidying of masks, by rules that favour no direction and neither side."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array

BINS = 256


def otsu(values: Array) -> float:
    """The threshold with the least variance within two classes (Otsu, 1979); of several, their mean."""
    if not values.size or values.min() == values.max():
        return np.inf
    counts, edges = np.histogram(values.astype(float), BINS)
    place = np.arange(BINS) - counts @ np.arange(BINS) / values.size
    below, moment = counts.cumsum()[:-1], (counts * place).cumsum()[:-1]
    between = moment**2 / (below * (values.size - below))
    return float(edges[1:-1][np.isclose(between, between.max(), rtol=1e-9, atol=0)].mean())


def thresholds(values: Array, depth: int) -> dict[int, float]:
    """Otsu's threshold at rank 0; at rank k + 1 that of the values above rank k, and likewise downwards."""
    cuts = {0: otsu(values)}
    for rank in range(depth):
        cuts[rank + 1] = otsu(values[values > cuts[rank]])
        cuts[-rank - 1] = otsu(values[values < cuts[-rank]])
    return cuts


def sides(mask: Array) -> tuple[bool, bool]:
    """The rarer side, then the other."""
    rarer = bool(mask.mean() < 0.5)
    return rarer, not rarer


def without_specks(mask: Array, least: float) -> Array:
    """The mask with each region of fewer than `least` cells given to the side round it."""
    for side in sides(mask):
        labels, _ = ndimage.label(mask == side)
        small = np.bincount(labels.ravel()) < least
        small[0] = False
        mask = mask ^ small[labels]
    return mask


def as_outline(mask: Array) -> Array:
    """The largest region, with its holes filled."""
    labels, _ = ndimage.label(mask)
    largest = np.bincount(labels[mask], minlength=1).argmax()
    return np.asarray(ndimage.binary_fill_holes(mask & (labels == largest)))


def as_front(mask: Array) -> Array:
    """The nearest mask that changes side once along one axis."""
    options = []
    for turns in range(4):
        turned = np.rot90(mask, turns)
        lead = np.pad(np.where(turned, -1, 1).cumsum(axis=0), ((1, 0), (0, 0)))
        options.append(np.rot90(np.arange(len(turned))[:, None] >= lead.argmax(axis=0), -turns))
    return np.asarray(min(options, key=lambda option: int((option != mask).sum())))
