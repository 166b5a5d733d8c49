"""Two-valued images with no noise, which come back exactly."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array
from ..evidence.light import Light
from ..evidence.noise import LEAST_VARIANCE
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..geometry.contours import contours
from ..geometry.curves import is_closed
from ..geometry.surface import count_edges, extend
from ..progress import report
from . import topology
from .first import FirstCurves

# Dense noise makes an image busy, and half of its runs one pixel long. Sparse noise leaves lone pixels.
BUSY = 0.1  # share of neighbouring pairs that differ
SHORT = 0.2  # share of the runs
LONE = 0.01  # lone pixels for each edge of the outlines
LINES = 64  # rows, and columns, on which runs are counted
SMOOTHING = 2.0  # vertices; takes a digital circle's length to within 0.2% of the true one
SQUARE = 9  # vertices about a corner that stay as they are: as many as the smoothing would round
SMALL = 16  # vertices of an outline too short to smooth
SLIDE = 0.49  # pixels that a vertex may move: just short of the pixel centres that it parts


def mask(high: Array, valid: Array | None) -> Array | None:
    """The image, carried on over ignored pixels, if it is a drawing; None if noise, even enlarged noise."""
    if _noisy(high, valid):
        return None
    whole = high if valid is None else extend(high, valid)
    rows, columns = (np.flatnonzero(np.r_[True, (a[1:] != a[:-1]).any(axis=1)]) for a in (whole, whole.T))
    repeats = [np.diff(lines)[1:] for lines in (rows, columns)]
    enlarged = all(len(each) > 2 and each.max() > 1 and np.ptp(each) <= 1 for each in repeats)
    return None if enlarged and _noisy(whole[np.ix_(rows, columns)], None) else whole


def _noisy(high: Array, valid: Array | None) -> bool:
    seen = np.broadcast_to(True, high.shape) if valid is None else valid
    if _ragged(high, seen) and _ragged(high.T, seen.T):
        return True
    return bool(_lone(high, valid) > LONE * count_edges(high))


def _ragged(high: Array, seen: Array) -> bool:
    """Whether rows change value as often and as briefly as noise does, and unlike a regular pattern."""
    high, seen = (lines[:: len(lines) // LINES + 1] for lines in (high, seen))
    pairs = seen[:, 1:] & seen[:, :-1]
    changes = (high[:, 1:] != high[:, :-1]) & pairs
    chance = (changes[:, 1:] & pairs[:, :-1]).sum()
    short = (changes[:, 1:] & changes[:, :-1]).sum() > SHORT * chance
    return bool(changes.sum() > BUSY * pairs.sum() and short and 2 * len(set(map(bytes, high))) > len(high))


def _lone(high: Array, valid: Array | None) -> int:
    """How many pixels, away from the frame, differ from all eight neighbours."""
    inner = high[1:-1, 1:-1]
    lone = np.ones_like(inner) if valid is None else valid[1:-1, 1:-1].copy()
    for down, across in ((r, c) for r in (0, 1, 2) for c in (0, 1, 2) if (r, c) != (1, 1)):
        shifted = np.s_[down : down + inner.shape[0], across : across + inner.shape[1]]
        lone &= inner != high[shifted]
        if valid is not None:
            lone &= valid[shifted]
    return int(np.count_nonzero(lone))


def outlines(sample: Sample, high: Array, geometry: str) -> FirstCurves:
    """Curves that hold exactly the mask's pixel centres: square at its corners, elsewhere smooth."""
    high = topology.constrain(high, _signs(high), geometry)
    evidence = Evidence(sample, Light.even(sample.shape, 0, 1), (LEAST_VARIANCE,) * 2, 1, 1, adapt=False)
    return FirstCurves([_smoothed(xy) for xy in contours(_signs(high))], evidence, exact=True)


def _signs(high: Array) -> Array:
    return 2 * high.view(np.int8) - np.int8(1)


def _smoothed(xy: Array) -> Array:
    report()
    closed = is_closed(xy)
    mode, turns = "wrap" if closed else "nearest", np.diff(xy, axis=0).all(axis=1)
    # A digital line or arc has a run of one pixel beside each turn, so one between longer runs is a corner.
    corner = turns & (ndimage.convolve1d(turns.astype(int), [1, 1, 1], mode=mode) == 1)
    points = xy[: len(xy) - closed]
    blur = ndimage.gaussian_filter1d(points, SMOOTHING, axis=0, mode=mode)
    blur += ndimage.gaussian_filter1d(points - blur, SMOOTHING, axis=0, mode=mode)  # Tukey's twicing
    fixed = np.zeros(len(points), bool)
    fixed[: len(corner)] = corner
    fixed = ndimage.maximum_filter1d(fixed | np.roll(fixed, 1), SQUARE, mode=mode) | (len(xy) < SMALL)
    # Each vertex slides only between the two pixel centres that it parts: along its whole coordinate.
    free = (points % 1 == 0) & ~fixed[:, None]
    if not closed:
        free[[0, -1]] = False
    moved = (points + (blur - points).clip(-SLIDE, SLIDE) * free)[np.arange(len(xy)) % len(points)]
    at = np.flatnonzero(corner)
    return np.asarray(np.insert(moved, at + 1, np.where(xy[at] % 1 == 0, xy[at], xy[at + 1]), axis=0))
