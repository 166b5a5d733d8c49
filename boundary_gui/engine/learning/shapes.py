"""What a horizon or an outline asks of the object, as far as the marks allow."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array
from .cut import Way

WAYS = ((0, 1), (0, -1), (1, 1), (1, -1))


def best_way(gain: Array, inside: Array, outside: Array) -> Way | None:
    """Where the object lies if it is a horizon; None if no horizon has these cells inside and outside."""

    def from_object(cells: Array, way: Way) -> Array:
        axis, sign = way
        return np.moveaxis(cells, axis, 0)[::-sign]

    def allowed(way: Way) -> bool:
        return not (np.logical_or.accumulate(from_object(outside, way)) & from_object(inside, way)).any()

    def worth(way: Way) -> float:
        return float(from_object(gain, way).cumsum(axis=0).max(axis=0, initial=0).sum())

    return max(filter(allowed, WAYS), key=worth, default=None)


def without_islands(region: Array, inside: Array, outside: Array, largest: bool) -> Array:
    """The region without its unmarked pieces and holes.

    The largest piece of a side stays as well if `largest` is set, or if that side has no marks.
    """
    for marked in (inside, outside):
        pieces, count = ndimage.label(region)
        kept = np.zeros(count + 1, bool)
        kept[pieces[marked]] = True
        if largest or not marked.any():
            kept[np.bincount(pieces[region], minlength=1).argmax()] = True
        region = ~(region & kept[pieces])
    return region
