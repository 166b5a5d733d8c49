"""Directed curves, each an (N, 2) array with its inside towards (-dy, dx).

Where a function takes `rows`, further columns may follow x and y, and are carried along. A curve with its
band has six: x and y of the curve, of the band's low edge and of its high edge.
"""

from __future__ import annotations

import numpy as np

from ..base import TINY, Array, Frame

CLOSING_GAP = 0.12  # of a stroke's length: ends nearer than this were meant to meet


def unpacked(rows: Array) -> list[Array]:
    """The curve, and then any edges of its band."""
    return [rows[:, k : k + 2] for k in range(0, rows.shape[1], 2)]


def is_closed(xy: Array) -> bool:
    return len(xy) > 2 and bool(xy[0, 0] == xy[-1, 0] and xy[0, 1] == xy[-1, 1])


def area(ring: Array) -> float:
    """The signed area of a closed curve."""
    arms = ring - ring[0]
    products = arms[:-1].T @ arms[1:]
    return float(products[0, 1] - products[1, 0]) / 2


def centroid(ring: Array) -> Array:
    """The centre of the area inside a closed curve."""
    start, end = ring[:-1] - ring[0], ring[1:] - ring[0]
    cross = start[:, 0] * end[:, 1] - end[:, 0] * start[:, 1]
    return np.asarray(ring[0] + cross @ (start + end) / (3 * cross.sum() or 1))


def arc(rows: Array) -> Array:
    """The distance along the curve to each vertex."""
    step = rows[1:] - rows[:-1]
    return np.concatenate([[0], np.hypot(step[:, 0], step[:, 1]).cumsum()])


def length(rows: Array) -> float:
    step = rows[1:] - rows[:-1]
    return float(np.hypot(step[:, 0], step[:, 1]).sum())


def looped(xy: Array) -> Array:
    """A stroke, closed if its ends nearly meet."""
    return np.concatenate([xy, xy[:1]]) if 0 < np.hypot(*(xy[-1] - xy[0])) < CLOSING_GAP * length(xy) else xy


def inwards(step: Array) -> Array:
    """The unit vectors at right angles to these (N, 2) steps, on their inner side."""
    return np.asarray(step[:, ::-1] * (-1, 1) / (np.hypot(*step.T)[:, None] + TINY))


def normals(xy: Array) -> Array:
    """The inward unit normal at each vertex, halfway between those of its two edges."""
    mean = _mean_normals(xy)
    return np.asarray(mean / (np.hypot(*mean.T)[:, None] + TINY))


def mitres(xy: Array) -> Array:
    """How far each vertex must move along its normal for its edges to move by 1; at a sharp tip, 2."""
    return np.asarray(1 / np.maximum(np.hypot(*_mean_normals(xy).T), 0.5))


def _mean_normals(xy: Array) -> Array:
    edges = inwards(np.diff(xy, axis=0))
    first, last = (-1, 0) if is_closed(xy) else (0, -1)
    return np.asarray((np.concatenate([edges[[first]], edges]) + np.concatenate([edges, edges[[last]]])) / 2)


def band(xy: Array, half: float | Array) -> Array:
    """The (2, N, 2) edges of a band that reaches `half` to each side of the vertices."""
    across = normals(xy) * np.reshape(half, (-1, 1))
    return np.stack([xy - across, xy + across])


def spaced(xy: Array, count: int) -> Array:
    """Points at equal distances along a curve, with both ends of an open one, as complex numbers."""
    along = arc(xy)
    places = np.linspace(0, along[-1], count, endpoint=not is_closed(xy))
    return np.asarray(np.interp(places, along, xy[:, 0] + 1j * xy[:, 1]))


def subdivide(rows: Array, step: float) -> Array:
    """Add vertices until no edge is longer than `step`."""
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
