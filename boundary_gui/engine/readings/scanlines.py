"""Offsets that a scanning instrument adds to whole rows or columns."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array
from ..progress import report

SAMPLES = 256  # pixels of each line that its offset is read from
PROBE = 64  # lines that say whether there are offsets at all
FEWEST = 32  # lines, and pixels in each
CLEAR = 3.0  # times its standard error that the typical jump between lines must be
ZIGZAG = -0.25  # correlation of successive jumps: -0.5 for independent offsets, positive for real layers
TREND = 101  # lines, over which a change of level belongs to the scene
WILDEST = 4.0  # standard deviations, beyond which an offset is a thin line in the scene
MAD = 1.4826  # standard deviations of a Gaussian in its median size


def without_scan_lines(planes: Array, valid: Array | None) -> Array:
    """The (rows, columns, channels) planes less each line's offset; the same array if there are none.

    The median difference between two lines ignores the objects that cross them. Summed, these jumps give
    the offsets and the scene's own profile, which a running median tells apart, steps included.
    """
    valid = np.broadcast_to(True, planes.shape[:2]) if valid is None else valid
    for axis in (0, 1):
        lines, seen = np.moveaxis(planes, axis, 0), np.moveaxis(valid, axis, 0)
        if min(seen.shape) >= FEWEST and _striped(lines, seen):
            jumps = np.array([_jumps(plane, seen)[0] for plane in np.moveaxis(lines, 2, 0)])
            offsets = np.array([_offsets(channel) for channel in jumps], np.float32).T
            planes = planes - np.expand_dims(offsets, 1 - axis)
    return planes


def _striped(lines: Array, seen: Array) -> bool:
    first = max(len(lines) - PROBE, 0) // 2
    middle = slice(first, len(lines) - first)
    jumps, error = _jumps(lines[middle, :, lines.shape[2] // 2], seen[middle])
    size = MAD * np.median(np.abs(jumps - np.median(jumps)))
    if not 0 < CLEAR * error < size:
        return False
    tame = np.clip(jumps - np.median(jumps), -2 * size, 2 * size)
    return bool(tame[1:] @ tame[:-1] < ZIGZAG * (tame @ tame))


def _jumps(lines: Array, seen: Array) -> tuple[Array, float]:
    """The usual difference of each line from the last, and the standard error of that."""
    report()
    some = np.linspace(0, lines.shape[1] - 1, min(SAMPLES, lines.shape[1])).round().astype(int)
    seen = seen[:, some]
    both = seen[1:] & seen[:-1]
    differences = np.diff(np.where(seen, lines[:, some], 0).astype(np.float32), axis=0)
    # The mean of the middle half, since the median of whole numbers is itself too coarse.
    count = both.sum(axis=1, keepdims=True)
    ordered = np.sort(np.where(both, differences, np.inf), axis=1)
    middle = np.abs(np.arange(len(some)) - (count - 1) / 2) < count / 4
    jumps = np.where(middle, ordered, 0).sum(axis=1) / np.maximum(middle.sum(axis=1), 1)
    # Neighbours along a line may be alike, so the error is read from how far its two halves disagree.
    apart = np.where(both, differences - jumps[:, None], 0)
    halves = apart[:, : len(some) // 2].sum(axis=1) - apart[:, (len(some) + 1) // 2 :].sum(axis=1)
    return jumps, float(MAD * np.median(np.abs(halves) / np.maximum(count[:, 0], 1)))


def _offsets(jumps: Array) -> Array:
    profile = np.r_[0, jumps.cumsum()]
    offsets = profile - ndimage.median_filter(profile, TREND, mode="mirror")
    return np.where(np.abs(offsets) > WILDEST * MAD * np.median(np.abs(offsets)), 0, offsets)
