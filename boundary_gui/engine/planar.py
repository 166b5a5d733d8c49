"""Plane geometry of directed curves, each an (N, 2) array with its inside towards (-dy, dx)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .base import Array, Frame


def is_closed(xy: Array) -> bool:
    return len(xy) > 2 and bool(xy[0, 0] == xy[-1, 0] and xy[0, 1] == xy[-1, 1])


def area(ring: Array) -> float:
    """The signed area of a closed curve."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def arc(xy: Array) -> Array:
    """The distance along the curve to each vertex."""
    step = xy[1:] - xy[:-1]
    return np.concatenate([[0], np.hypot(step[:, 0], step[:, 1]).cumsum()])


def subdivide(rows: Array, step: float) -> Array:
    """Add vertices until no edge is longer than `step`. Columns after x and y are interpolated too."""
    parts = np.maximum(np.ceil(np.diff(arc(rows)) / step), 1).astype(int)
    edge, part = expand(np.zeros_like(parts), parts)
    share = (part / parts[edge])[:, None]
    return np.concatenate([rows[edge] + share * (rows[edge + 1] - rows[edge]), rows[-1:]])


def expand(start: Array, count: Array) -> tuple[Array, Array]:
    """Every pair (i, start[i] + k) with 0 <= k < count[i]."""
    owner = np.repeat(np.arange(len(count)), count)
    return owner, np.arange(len(owner)) + (start - np.cumsum(count) + count)[owner]


def frame_ring(frame: Frame) -> Array:
    x0, y0, x1, y1 = frame
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], float)


def rings(curves: Sequence[Array], frame: Frame) -> list[Array]:
    """Closed outlines of all that is inside the curves: open ones are joined along the frame."""
    corners = np.tile(frame_ring(frame)[:4], (2, 1))
    closed = [xy for xy in curves if is_closed(xy)]
    fronts = [_to_frame(xy, frame) for xy in curves if not is_closed(xy)]
    if not fronts:
        # The largest ring is inside no other, so if it is a hole the frame is its shell.
        return [corners[:5], *closed] if max(map(area, closed), key=abs, default=0) < 0 else closed
    starts = np.array([start for _, start, _ in fronts])
    free = np.ones(len(fronts), bool)
    while free.any():
        first = following = int(free.argmax())
        parts = []
        while free[following]:
            xy, _, end = fronts[following]
            free[following] = False
            ahead = np.where(free | (np.arange(len(free)) == first), (starts - end) % 4, np.inf)
            following = int(ahead.argmin())
            parts += [xy, corners[int(end) + 1 : int(np.ceil(end + ahead[following]))]]
        closed.append(np.concatenate([*parts, parts[0][:1]]))
    return closed


def _to_frame(xy: Array, frame: Frame) -> tuple[Array, float, float]:
    """An open curve led on to the frame, and the places of its ends round the frame, from 0 to 4."""
    low, high = np.array(frame[:2], float), np.array(frame[2:], float)
    ends, places = [], []
    for end, other in ((xy[0], xy[-1]), (xy[-1], xy[0])):
        x, y = np.clip((end - low) / (high - low), 0, 1)
        gaps = np.array([y, 1 - x, 1 - y, x])
        if gaps.min() > 1e-9:  # it stops short, so it goes on the way that it mainly runs
            dx, dy = end - other
            gaps = -np.array([-dy, dx, dy, -dx])
        side = int(gaps.argmin())
        places.append((side + (x, y, 1 - x, 1 - y)[side]) % 4)
        ends.append(np.clip(end, low, high))
        ends[-1][1 - side % 2] = (low[1], high[0], high[1], low[0])[side]
    parts = [[end] for end in ends]
    head, tail = (part if (part != tip).any() else xy[:0] for part, tip in zip(parts, xy[[0, -1]]))
    return np.concatenate([head, xy, tail]), places[0], places[1]


def share_of_frame(outlines: Sequence[Array], frame: Frame) -> float:
    """The share of the frame's length that the outlines run along."""
    x0, y0, x1, y1 = frame
    start, end = _edges(outlines)
    along = ((start == end) & ((start == (x0, y0)) | (start == (x1, y1)))).any(axis=1)
    return float(np.abs(end - start)[along].sum() / (2 * (x1 - x0 + y1 - y0)))


def _edges(outlines: Sequence[Array]) -> tuple[Array, Array]:
    none = np.empty((0, 2))
    return (
        np.concatenate([none, *(ring[:-1] for ring in outlines)]),
        np.concatenate([none, *(ring[1:] for ring in outlines)]),
    )


def crossings(outlines: Sequence[Array], heights: Array) -> tuple[Array, Array, Array]:
    """Where the outlines cross the sorted `heights`: which height, at what x, and +1 going in or -1 out."""
    start, end = _edges(outlines)
    first, last = np.searchsorted(heights, start[:, 1]), np.searchsorted(heights, end[:, 1])
    edge, row = expand(np.minimum(first, last), np.abs(last - first))
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    return row, x + (heights[row] - y) / dy * dx, np.where(dy < 0, 1, -1)


def fill(outlines: Sequence[Array], frame: Frame, shape: tuple[int, int]) -> Array:
    """Which cells of a grid over the frame have their centres inside the outlines."""
    (x0, y0, x1, y1), (rows, columns) = frame, shape
    row, x, turn = crossings(outlines, y0 + (np.arange(rows) + 0.5) * (y1 - y0) / rows)
    place = row * columns + np.clip(np.ceil((x - x0) * columns / (x1 - x0) - 0.5), 0, columns).astype(int)
    order = np.argsort(place)
    inside = np.concatenate([[False], np.cumsum(turn[order]) > 0])
    return np.repeat(inside, np.diff(place[order], prepend=0, append=rows * columns)).reshape(shape)


def contains(outlines: Sequence[Array], frame: Frame, x: Array, y: Array) -> Array:
    """Which points are inside the outlines. One beyond the frame counts as the nearest within it."""
    x0, y0, x1, y1 = frame
    inset = 1e-7  # keeps points off the frame, where the outlines themselves run
    across = np.clip((x - x0) / (x1 - x0), inset, 1 - inset)
    heights, line = np.unique(np.clip(y, y0 + inset * (y1 - y0), y1 - inset * (y1 - y0)), return_inverse=True)
    row, at, turn = crossings(outlines, heights)
    place = 2 * row + np.clip((at - x0) / (x1 - x0), 0, 1)
    order = np.argsort(place)
    inside = np.concatenate([[False], np.cumsum(turn[order]) > 0])
    return np.asarray(inside[np.searchsorted(place[order], 2 * line.reshape(y.shape) + across, "right")])
