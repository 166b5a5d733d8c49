"""Two-valued images with no noise, which come back exactly."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from .. import planar
from ..base import Array
from ..contours import contours
from ..progress import report
from .grid import edges, extend

BUSY = 0.1  # share of neighbouring pairs that differ, above which a large image is noise
LONE = 0.01  # lone pixels per edge of the outlines, above which they are noise
SMOOTHING = 2.0  # vertices; takes a digital circle's length to within 0.2% of the true one


def mask(high: Array, valid: Array | None) -> Array | None:
    """The image, carried on over ignored pixels, if it is a drawing; None if noise, even enlarged noise."""
    if high.size > 4096 and _busy(high, valid) and _busy(high.T, None if valid is None else valid.T):
        return None
    if _lone(high, valid) > LONE * edges(high):
        return None
    whole = distinct = high if valid is None else extend(high, valid)
    for _ in range(2):
        distinct = distinct[np.r_[True, (distinct[1:] != distinct[:-1]).any(axis=1)]].T
    return whole if _lone(distinct, None) <= max(LONE * edges(distinct), 16) else None


def _busy(high: Array, valid: Array | None) -> bool:
    """Whether some rows change value as often as noise does."""
    rows = np.s_[:: len(high) // 64 + 1]
    pairs = np.ones_like(high[rows, 1:]) if valid is None else valid[rows, 1:] & valid[rows, :-1]
    return bool(np.count_nonzero((high[rows, 1:] != high[rows, :-1]) & pairs) > BUSY * pairs.sum())


def _lone(high: Array, valid: Array | None) -> int:
    """How many pixels, away from the frame, differ from all eight neighbours."""
    lone = np.ones_like(inner := high[1:-1, 1:-1])
    for row, column in np.ndindex(3, 3):
        shifted = np.s_[row : row + inner.shape[0], column : column + inner.shape[1]]
        if valid is not None:
            lone &= valid[shifted]
        if (row, column) != (1, 1):
            lone &= inner != high[shifted]
    return int(np.count_nonzero(lone))


def outlines(high: Array) -> list[Array]:
    """Curves that hold exactly the mask's pixel centres: square at its corners, elsewhere smooth."""
    return [_tidy(xy) for xy in contours(2 * high.view(np.int8) - np.int8(1))]


def _tidy(xy: Array) -> Array:
    report()
    closed = planar.is_closed(xy)
    mode, step = "wrap" if closed else "nearest", np.diff(xy, axis=0)
    turns = step.all(axis=1)
    # A digital line or arc has a run of one pixel beside each turn, so one between longer runs is a corner.
    corner = turns & (ndimage.convolve1d(turns.astype(int), [1, 1, 1], mode=mode) == 1)
    points = xy[: len(xy) - closed]
    blur = ndimage.gaussian_filter1d(points, SMOOTHING, axis=0, mode=mode)
    blur += ndimage.gaussian_filter1d(points - blur, SMOOTHING, axis=0, mode=mode)
    fixed = np.zeros(len(points), bool)
    fixed[: len(corner)] = corner
    fixed = ndimage.maximum_filter1d(fixed | np.roll(fixed, 1), 2 * int(2 * SMOOTHING) + 1, mode=mode) | (
        len(xy) < 16
    )
    # Each vertex slides only between the two pixel centres that it parts: along its whole coordinate.
    free = (points % 1 == 0) & ~fixed[:, None]
    if not closed:
        free[[0, -1]] = False
    moved = (points + (blur - points).clip(-0.49, 0.49) * free)[np.arange(len(xy)) % len(points)]
    at = np.flatnonzero(corner)
    return np.asarray(np.insert(moved, at + 1, np.where(xy[at] % 1 == 0, xy[at], xy[at + 1]), axis=0))
