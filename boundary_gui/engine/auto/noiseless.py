"""Two-valued images with no noise, which come back exactly."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from .. import planar
from ..base import Array
from ..contours import contours
from .grid import edges

BUSY = 0.1  # share of neighbouring pairs that differ, above which a large image is noise
LONE = 0.01  # lone pixels per edge of the outlines, above which they are noise
SMOOTHING = 2.0  # vertices; takes a digital circle's length to within 0.2% of the true one


def is_noiseless(high: Array) -> bool:
    """Whether a mask is a drawing rather than noise, even noise that has been enlarged."""
    middle = high[max(len(high) // 2 - 128, 0) :][:256]
    if high.size > 4096 and all(edges(part) > 2 * BUSY * part.size for part in (middle, high[::7])):
        return False
    if _lone(high) > LONE * edges(high):
        return False
    for _ in range(2):
        high = high[np.r_[True, (high[1:] != high[:-1]).any(axis=1)]].T
    return _lone(high) <= max(LONE * edges(high), 16)


def _lone(high: Array) -> int:
    """How many pixels, away from the frame, differ from all eight neighbours."""
    lone = np.ones_like(inner := high[1:-1, 1:-1])
    for row, column in np.ndindex(3, 3):
        if (row, column) != (1, 1):
            lone &= inner != high[row:, column:][: inner.shape[0], : inner.shape[1]]
    return int(np.count_nonzero(lone))


def outlines(high: Array) -> list[Array]:
    """Curves that hold exactly the mask's pixel centres: square at its corners, elsewhere smooth."""
    return [_tidy(xy) for xy in contours(2 * high.view(np.int8) - np.int8(1))]


def _tidy(xy: Array) -> Array:
    closed = planar.is_closed(xy)
    mode, step = "wrap" if closed else "nearest", np.diff(xy, axis=0)
    turns = step.all(axis=1)
    # A digital line or arc has a run of one pixel beside each turn, so a turn between longer runs is a corner.
    corner = turns & (ndimage.convolve1d(turns.astype(int), [1, 1, 1], mode=mode) == 1)
    points = xy[: len(xy) - closed]
    blur = ndimage.gaussian_filter1d(points, SMOOTHING, axis=0, mode=mode)
    blur += ndimage.gaussian_filter1d(points - blur, SMOOTHING, axis=0, mode=mode)
    fixed = np.zeros(len(points), bool)
    fixed[: len(corner)] = corner
    fixed = ndimage.maximum_filter1d(fixed | np.roll(fixed, 1), 2 * int(2 * SMOOTHING) + 1, mode=mode) | (len(xy) < 16)
    # Each vertex slides only between the two pixel centres that it parts, which is along its whole coordinate.
    free = (points % 1 == 0) & ~fixed[:, None]
    if not closed:
        free[[0, -1]] = False
    moved = (points + (blur - points).clip(-0.49, 0.49) * free)[np.arange(len(xy)) % len(points)]
    at = np.flatnonzero(corner)
    return np.insert(moved, at + 1, np.where(xy[at] % 1 == 0, xy[at], xy[at + 1]), axis=0)
