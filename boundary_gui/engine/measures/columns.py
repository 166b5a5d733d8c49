"""Fronts read one column of pixels at a time. For those that run `along` y, these are the image's rows."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..geometry import winding
from ..result import Fit


def centres(fit: Fit, along: int) -> Array:
    start, end, count = fit.frame[along], fit.frame[2 + along], fit.shape[1 - along]
    return start + (np.arange(count) + 0.5) * (end - start) / count


def heights(xy: Array, along: int, places: Array) -> Array:
    """A front's other coordinate at each of the sorted places, or NaN beyond its ends."""
    line = xy[:, :: 2 * along - 1]
    # A signed sum of crossings levels an overhang out, and keeps the area.
    place, at, turn, _ = winding.crossings([line], places)
    total, net = (np.bincount(place, weights, len(places)) for weights in (at * turn, turn))
    return np.asarray(total / np.where(net, net, np.nan))
