"""Offsets that a scanning instrument adds to whole rows or columns."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..base import Array
from ..progress import report

SAMPLES = 256  # pixels of each line that its offset is read from
PROBE = 64  # lines that say whether there are offsets at all
FEWEST = 32  # lines, and pixels in each
CLEAR = 3.0  # times its standard error that the typical jump between lines must be
ZIGZAG = -0.25  # correlation of successive jumps: -0.5 for independent offsets, positive for real layers
TREND = 101  # lines, over which a change of level belongs to the scene
WILDEST = 5.0  # standard deviations, beyond which an offset is a thin line in the scene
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
            offsets = np.array([_offsets(*_some(plane, seen)) for plane in np.moveaxis(lines, 2, 0)]).T
            planes = planes - np.expand_dims(offsets, 1 - axis)
    return planes


def _striped(lines: Array, seen: Array) -> bool:
    """Judged on the middle lines of those that are mostly seen: one that is not would seem free of noise."""
    counts = np.count_nonzero(seen[:, :: seen.shape[1] // SAMPLES + 1], axis=1)
    full = np.flatnonzero(2 * counts > counts.max())
    if len(full) < FEWEST:
        return False
    first = max(len(full) - PROBE, 0) // 2
    middle = full[first : len(full) - first]
    jumps, error = _jumps(*_some(lines[middle, :, lines.shape[2] // 2], seen[middle]))
    size = MAD * np.median(np.abs(jumps - np.median(jumps)))
    if not 0 < CLEAR * error < size:
        return False
    tame = np.clip(jumps - np.median(jumps), -2 * size, 2 * size)
    return bool(tame[1:] @ tame[:-1] < ZIGZAG * (tame @ tame))


def _some(lines: Array, seen: Array) -> tuple[Array, Array]:
    """Evenly spaced pixels of each line, and which of them are valid. The others are 0."""
    report()
    some = np.linspace(0, lines.shape[1] - 1, min(SAMPLES, lines.shape[1])).round().astype(int)
    return np.where(seen[:, some], lines[:, some], 0).astype(np.float32), seen[:, some]


def _jumps(lines: Array, seen: Array) -> tuple[Array, float]:
    """The usual difference of each line from the last, and the standard error of that."""
    both = seen[1:] & seen[:-1]
    differences = np.diff(lines, axis=0)
    # The mean of the middle half, since the median of whole numbers is itself too coarse.
    count = both.sum(axis=1, keepdims=True)
    ordered = np.sort(np.where(both, differences, np.inf), axis=1)
    middle = np.abs(np.arange(seen.shape[1]) - (count - 1) / 2) < count / 4
    jumps = np.where(middle, ordered, 0).sum(axis=1) / np.maximum(middle.sum(axis=1), 1)
    # Neighbours along a line may be alike, so the error is read from how far its two halves disagree.
    apart = np.where(both, differences - jumps[:, None], 0)
    halves = apart[:, : seen.shape[1] // 2].sum(axis=1) - apart[:, (seen.shape[1] + 1) // 2 :].sum(axis=1)
    return jumps, float(MAD * np.median(np.abs(halves) / np.maximum(count[:, 0], 1)))


def _offsets(lines: Array, seen: Array) -> Array:
    profile = np.r_[0, _jumps(lines, seen)[0].cumsum()]
    offsets = profile - _profile_trend(profile)
    # Soft edges bias the jumps a little, and that adds up. What is left shows against each column's trend.
    level = lines - offsets[:, None]
    rest = np.full(lines.shape, np.nan)
    for column, known, out in zip(level.T, seen.T, rest.T):
        out[known] = column[known] - _trend(column[known])
    offsets += [_commonest(line[known]) for line, known in zip(rest, seen)]
    wild = np.abs(offsets) > WILDEST * MAD * np.median(np.abs(offsets[seen.any(axis=1)]))
    return np.where(wild, 0, offsets).astype(np.float32)


def _profile_trend(profile: Array) -> Array:
    """A running median that keeps to its own side of a step, where a plain one takes extreme values."""
    rough = _trend(profile)
    spread = MAD * np.median(np.abs(np.diff(profile))) / np.sqrt(2)
    values, levels = (
        sliding_window_view(np.pad(series, TREND // 2, "reflect"), TREND) for series in (profile, rough)
    )
    alike = np.abs(levels - rough[:, None]) <= CLEAR * spread
    return np.asarray(np.nanmedian(np.where(alike, values, np.nan), axis=1))


def _trend(values: Array) -> Array:
    report()
    return np.asarray(ndimage.median_filter(values, min(TREND, len(values) | 1), mode="mirror"))


def _commonest(values: Array) -> float:
    """The mean of the half of the values that lie closest together."""
    ordered, half = np.sort(values), len(values) // 2
    if not half:
        return 0
    first = np.argmin(ordered[half:] - ordered[: len(values) - half])
    return float(ordered[first : first + half + 1].mean())
