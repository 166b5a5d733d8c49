"""Curves that stay inside the frame and never cross."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import spatial

from . import planar
from .base import Array, Frame
from .contours import paths

KINK = 24  # vertices


def clip(rows: Array, frame: Frame, snap: float = np.inf) -> Array:
    """A curve cut off at the frame. Ends that stop within `snap` of it are led on to it.

    Columns after x and y are carried along.
    """
    low, high = np.array(frame[:2]), np.array(frame[2:])
    rows = rows.copy()
    inside = np.flatnonzero(((rows[:, :2] > low) & (rows[:, :2] < high)).all(axis=1))
    if len(inside) and not planar.is_closed(rows):
        tips = []
        for last, beyond in ((inside[0], inside[0] - 1), (inside[-1], inside[-1] + 1)):
            gaps = np.array([low, high]) - rows[last, :2]
            tip = rows[last].copy()
            if 0 <= beyond < len(rows):
                step = rows[beyond] - tip
                shares = np.where(step[:2] != 0, (gaps / np.where(step[:2], step[:2], 1)).max(axis=0), np.inf)
                tip += shares.min() * step
                gaps = np.array([low, high]) - tip[:2]
            side, axis = np.unravel_index(np.abs(gaps).argmin(), (2, 2))
            if abs(gaps[side, axis]) <= snap:
                tip[axis::2] += gaps[side, axis]
                tip[axis] = (low, high)[side][axis]
            tips.append(tip[None][: int((tip != rows[last]).any())])
        rows = np.concatenate([tips[0], rows[inside[0] : inside[-1] + 1], tips[1]])
    rows[:, :2] = rows[:, :2].clip(low, high)
    return rows


def untangle(curves: Sequence[Array], frame: Frame, area: float | None = None) -> list[tuple[int, Array]]:
    """Curves with the same inside and no crossings, each with the index of the one that it mostly comes from.

    Where two edges cross they swap ends, and loops that then bound nothing go. Given roughly the inside's
    `area`, so do curves that turned inside out without crossing. Columns after x and y are carried along.
    """
    result = [(index, rows, area is not None) for index, rows in enumerate(curves)]
    for _ in range(4):  # a swap can rarely make a new crossing
        parts = [rows for _, rows, _ in result]
        if not parts or not len(
            pairs := _crossings((rows := np.concatenate(parts))[:, :2], following := _following(parts))
        ):
            break
        sizes = np.array([len(part) for part in parts])
        part_of = np.repeat(np.arange(len(parts)), sizes)
        touched = np.isin(np.arange(len(parts)), part_of[pairs])
        for first, second in pairs:
            following[[first, second]] = following[[second, first]]
        following[~touched[part_of]] = -1
        # A small loop that is a small part of its curve is only a kink.
        loops = [
            p for p in paths(following) if p[0] != p[-1] or len(p) > min(KINK, 3 + sizes[part_of[p[0]]] / 5)
        ]
        swapped = [(result[np.bincount(part_of[path]).argmax()][0], rows[path], True) for path in loops]
        result = [entry for entry, tangled in zip(result, touched) if not tangled] + swapped
    bounds = _bound_something([rows[:, :2] for _, rows, _ in result], frame, area)
    kept = [(index, rows) for (index, rows, doubted), sound in zip(result, bounds) if sound or not doubted]
    return sorted(kept, key=lambda entry: entry[0])


def _following(curves: Sequence[Array]) -> Array:
    """Each vertex's successor, or -1. A closed curve's repeated last vertex is passed over."""
    stops = np.cumsum([len(xy) for xy in curves])
    closed = np.array([planar.is_closed(xy) for xy in curves])
    following = np.arange(1, stops[-1] + 1)
    following[stops - 1] = -1
    following[stops[closed] - 2] = np.concatenate([[0], stops[:-1]])[closed]
    return following


def _crossings(xy: Array, following: Array) -> Array:
    """The pairs of vertices whose outgoing edges cross."""
    edges = np.flatnonzero(following >= 0)
    start, step = xy[edges], xy[following[edges]] - xy[edges]
    length = np.hypot(*step.T)
    spacing = 1.5 * float(length.mean()) + 1e-9
    parts = (length // spacing).astype(int) + 1
    edge, k = planar.expand(np.zeros_like(parts), parts)
    tree = spatial.KDTree(start[edge] + step[edge] * ((k + 0.5) / parts[edge])[:, None], balanced_tree=False)
    a, b = edge[tree.query_pairs(spacing, output_type="ndarray")].T
    apart = (a != b) & (following[edges[a]] != edges[b]) & (following[edges[b]] != edges[a])
    a, b = a[apart], b[apart]

    def parts_ends(one: Array, other: Array) -> Array:
        across, gap = step[one, ::-1] * (-1, 1), start[other] - start[one]
        return np.asarray((across * gap).sum(axis=1) * (across * (gap + step[other])).sum(axis=1) < 0)

    cross = parts_ends(a, b) & parts_ends(b, a)
    return np.unique(edges[np.sort(np.stack([a[cross], b[cross]], axis=1))], axis=0)


def _bound_something(curves: Sequence[Array], frame: Frame, area: float | None) -> Array:
    """Whether the inside lies on just one side of each curve, by a vote of a few of its edges."""
    outlines, whole = planar.rings(curves, frame), planar.frame_ring(frame)
    # Joining a stray open curve along the frame can wind round the whole of it once too often.
    excess = sum(map(planar.area, outlines)) - (planar.area(whole) / 2 if area is None else area)
    turns = round(excess / planar.area(whole))
    outlines += [whole[::-1] if turns > 0 else whole] * abs(turns)
    probes = [
        xy[((np.arange(7) + 0.5) / 7 * (len(xy) - 1)).astype(int) + np.arange(2)[:, None]] for xy in curves
    ]
    start, end = np.reshape(probes, (-1, 2, 7, 2)).transpose(1, 3, 0, 2)
    nudge = 1e-4 * np.array([start[1] - end[1], end[0] - start[0]])
    inner, outer = planar.contains(
        outlines, frame, *np.stack([(start + end) / 2 + side for side in (nudge, -nudge)], axis=1)
    )
    # An edge that runs along the frame has only one side, and abstains.
    votes = ~((start == end) & ((frame[:2] == start.T) | (frame[2:] == start.T)).T).any(axis=0)
    return np.asarray(2 * (inner & ~outer & votes).sum(axis=1) > votes.sum(axis=1))
