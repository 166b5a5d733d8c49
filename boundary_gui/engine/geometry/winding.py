"""What lies inside a set of curves, by winding numbers.

Each open curve is closed on its own, along the border of the picture. The winding numbers of these rings
then add up, whether or not the curves cross, and a place is inside where the sum is positive.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..base import TINY, Array, Frame
from ..progress import report
from .curves import area, expand, is_closed

ON_BORDER = 1e-9  # of the border's extent: an end this near lies on it
STRIP = 8  # rings across one strip of a crowd
INSET = 1e-7  # of the frame's extent: keeps a place off the frame, where outlines themselves run


def outlines(curves: Sequence[Array], border: Array, inside: float | None = None) -> list[Array]:
    """Rings whose winding number is positive just inside the curves.

    Curves alone fix that number up to whole turns of the `border`. The turns are those that bring the
    area nearest to `inside`, so that no curve can turn the picture inside out by flipping over. Without
    it the curves are taken to be sound, and their area to lie between none and all.
    """
    rings = [closed(xy, border) for xy in curves]
    share = sum(map(area, rings)) / area(border)
    turns = (
        round(share - inside / area(border)) if inside is not None else 0 if 0 <= share <= 1 else share // 1
    )
    return rings + [border[::-1] if turns > 0 else border] * abs(int(turns))


def closed(xy: Array, border: Array) -> Array:
    """The ring round all that lies on the inner side of one curve."""
    if is_closed(xy):
        return xy
    (head, start), (tail, end) = landings(xy, border)
    count = len(border) - 1
    corners = np.arange(int(end) + 1, np.ceil(end + (start - end) % count), dtype=int) % count
    return np.concatenate([[head], xy, [tail], border[corners], [head]])


def landings(xy: Array, border: Array) -> list[tuple[Array, float]]:
    """Where an open curve's two ends meet the border: each place, and how many edges round it lies.

    An end that stops short goes straight on, along the axis on which the curve mainly runs.
    """
    found = []
    for end, other in ((xy[0], xy[-1]), (xy[-1], xy[0])):
        place, edges, gap = nearest_on(border, end)
        if gap > ON_BORDER:
            axis = int(np.abs(end - other).argmax())
            order = [axis, 1 - axis]
            ahead = np.sign(end - other)[axis] or 1
            hits = (crossings([border[:, order]], end[order][1:])[1] - end[axis]) * ahead
            onward = end + ahead * min(hits[hits >= 0], default=0) * np.eye(2)[axis]
            place, edges, _ = nearest_on(border, onward)
        found.append((place, edges))
    return found


def nearest_on(border: Array, place: Array) -> tuple[Array, float, float]:
    """The border's nearest place, how many edges round it lies, and how far off, in shares of the extent."""
    extent = np.ptp(border, axis=0)
    start, step = (border[:-1] - place) / extent, np.diff(border, axis=0) / extent
    share = np.clip(-(start * step).sum(axis=1) / ((step * step).sum(axis=1) + TINY**2), 0, 1)
    gaps = np.hypot(*(start + share[:, None] * step).T)
    k = int(gaps.argmin())
    return place.clip(*np.sort(border[k : k + 2], axis=0)), k + share[k], gaps[k]


def edges(rings: Sequence[Array]) -> tuple[Array, Array, Array]:
    """The start and the end of every edge, and the index of its ring."""
    none = np.empty((0, 2))
    return (
        np.concatenate([none, *(ring[:-1] for ring in rings)]),
        np.concatenate([none, *(ring[1:] for ring in rings)]),
        np.repeat(np.arange(len(rings)), [len(ring) - 1 for ring in rings]),
    )


def crossings(rings: Sequence[Array], heights: Array) -> tuple[Array, Array, Array, Array]:
    """Where rings cross the sorted `heights`: which height, at what x, +1 going in or -1 out, which ring."""
    start, end, ring = edges(rings)
    first, last = np.searchsorted(heights, start[:, 1]), np.searchsorted(heights, end[:, 1])
    edge, row = expand(np.minimum(first, last), np.abs(last - first))
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    return row, x + (heights[row] - y) / dy * dx, np.where(dy < 0, 1, -1), ring[edge]


def steps(rings: Sequence[Array], frame: Frame, shape: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Reading a grid row by row: at which cell the winding number steps, by what, and for which ring."""
    (x0, y0, x1, y1), (rows, columns) = frame, shape
    row, x, turn, ring = crossings(rings, y0 + (np.arange(rows) + 0.5) * (y1 - y0) / rows)
    column = np.clip(np.ceil((x - x0) * columns / (x1 - x0) - 0.5), 0, columns).astype(int)
    return row * columns + column, turn, ring


def fill(rings: Sequence[Array], frame: Frame, shape: tuple[int, int], marks: Array | None = None) -> Array:
    """Which cells of a grid over the frame have their centres inside the rings.

    With `marks`, one for each ring, each cell holds instead the sum of the marks of the rings round it.
    """
    cell, turn, ring = steps(rings, frame, shape)
    order = np.argsort(cell)
    sums = np.concatenate([[0], np.cumsum((turn if marks is None else turn * marks[ring])[order])])
    values = sums > 0 if marks is None else sums.astype(marks.dtype)
    return np.repeat(values, np.diff(cell[order], prepend=0, append=shape[0] * shape[1])).reshape(shape)


def number(rings: Sequence[Array], frame: Frame, x: Array, y: Array) -> Array:
    """The winding number at each place. One beyond the frame counts as the nearest within it."""
    x0, y0, x1, y1 = frame
    x, y = (np.clip(z, a + INSET * (b - a), b - INSET * (b - a)) for z, a, b in ((x, x0, x1), (y, y0, y1)))
    if (strips := math.isqrt(min(len(rings), x.size)) // STRIP) < 2:
        return _scanned(rings, frame, x, y)
    # A ring counts only within its own width, so a crowd is taken in upright strips.
    across, starts = np.concatenate(rings)[:, 0], np.cumsum([0, *map(len, rings[:-1])])
    left, right = np.minimum.reduceat(across, starts), np.maximum.reduceat(across, starts)
    numbers = np.zeros(x.size, int)
    for own in np.array_split(x.ravel().argsort(), strips):
        report()
        near = np.flatnonzero((right >= x.flat[own[0]]) & (left <= x.flat[own[-1]]))
        numbers[own] = _scanned([rings[k] for k in near.tolist()], frame, x.take(own), y.take(own))
    return numbers.reshape(x.shape)


def _scanned(rings: Sequence[Array], frame: Frame, x: Array, y: Array) -> Array:
    """From the crossings of a line through each place."""
    x0, width = frame[0], frame[2] - frame[0]
    heights, line = np.unique(y, return_inverse=True)
    row, at, turn, _ = crossings(rings, heights)
    # One key orders the crossings by height, and then from left to right.
    key = 2 * row + np.clip((at - x0) / width, 0, 1)
    order = np.argsort(key)
    sums = np.concatenate([[0], np.cumsum(turn[order])])
    return np.asarray(
        sums[np.searchsorted(key[order], 2 * line.reshape(y.shape) + (x - x0) / width, "right")]
    )


def contains(rings: Sequence[Array], frame: Frame, x: Array, y: Array) -> Array:
    return np.asarray(number(rings, frame, x, y) > 0)
