"""Making curves sound: inside the frame, crossing nothing, and cut off where nothing was seen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from scipy import spatial

from ..base import Array, Frame
from . import winding
from .contours import paths
from .curves import area, frame_ring, inwards, is_closed

NUDGE = 1e-5  # pixels to each side of a curve, where its sides are looked up
SPECK = 2.0  # pixels of area; a smaller loop that a crossing pinches off is only a kink
DECIMALS = 9  # rounding to these puts a cut end exactly on a pixel's edge

Sourced = list[tuple[int, Array]]  # curves, each with the index of the one that it mostly comes from


def clip(rows: Array, frame: Frame, snap: float = np.inf) -> Array:
    """A curve led along the frame wherever it strays beyond it, by Sutherland and Hodgman's method.

    An open curve is cut off where it first and last meets the frame. An end that stops within `snap` of the
    frame is led on to it.
    """
    low, high, closed = np.array(frame[:2]), np.array(frame[2:]), is_closed(rows)
    if closed and ((rows[:, :2] >= low) & (rows[:, :2] <= high)).all():
        return rows
    for side, limit in enumerate(frame):
        axis = side % 2
        beyond = (rows[:, axis] - limit) * (-1 if side < 2 else 1)
        if 0 < np.count_nonzero(beyond > 0) < len(rows):
            edge = np.flatnonzero(beyond[:-1] * beyond[1:] < 0)
            share = beyond[edge] / (beyond[edge] - beyond[edge + 1])
            cuts = rows[edge] + share[:, None] * (rows[edge + 1] - rows[edge])
            cuts[:, axis] = limit
            rows = np.insert(rows, edge + 1, cuts, axis=0)[np.insert(beyond <= 0, edge + 1, True)]
            if len(rows) < 2 or (closed and beyond[0] > 0):
                rows = np.concatenate([rows, rows[:1]])
    rows = np.hstack([rows[:, :2].clip(low, high), rows[:, 2:]])
    if closed:
        return rows
    if len(inside := np.flatnonzero(((rows[:, :2] > low) & (rows[:, :2] < high)).all(axis=1))):
        rows = rows[max(inside[0] - 1, 0) : inside[-1] + 2]
    return np.concatenate([_led_on(rows[0], frame, snap), rows, _led_on(rows[-1], frame, snap)])


def _led_on(end: Array, frame: Frame, snap: float) -> Array:
    """The one further row that takes an end to the nearest side, or none."""
    gaps = frame - np.tile(end[:2], 2)
    side, tip = int(np.abs(gaps).argmin()), end.copy()
    tip[side % 2 :: 2] += gaps[side]
    tip[side % 2] = frame[side]
    return tip[None][: int(0 < abs(gaps[side]) <= snap)]


def untangle(curves: Sequence[Array], frame: Frame, inside: float | None, speck: float = SPECK) -> Sourced:
    """Curves with the same inside and no crossings.

    They are cut where they cross, and the pieces that have the inside on just one side are joined up. Given
    about the area `inside`, whole curves that bound nothing go too, such as one that has flipped over.
    """
    if not curves:
        return []
    places, lines = [rows[:, :2] for rows in curves], _lines(curves)
    tangled = _tangled(lines)
    rings = winding.outlines(places, frame_ring(frame), inside)
    sound = np.flatnonzero(~tangled)
    if inside is not None:
        sound = sound[_direction([places[k] for k in sound.tolist()], rings, frame) > 0]
    kept = [(k, curves[k]) for k in sound.tolist()]
    if tangled.any():
        pieces = _coordinates(shapely.union_all(lines[tangled]))
        senses = _direction(pieces, rings, frame)
        joined = _joined([xy[::sense] for xy, sense in zip(pieces, senses) if sense])
        joined = [xy for xy in joined if not is_closed(xy) or abs(area(xy)) > speck]
        kept += carried(joined, curves, np.flatnonzero(tangled))
    return sorted(kept, key=lambda entry: entry[0])


def within(curves: Sequence[Array], view: shapely.Geometry) -> Sourced:
    """The stretches of the curves that lie inside some polygons."""
    lines = _lines(curves)
    shapely.prepare(view)
    kept: Sourced = []
    for k, whole in enumerate(shapely.contains_properly(view, lines)):
        if whole:
            kept.append((k, curves[k]))
        else:
            pieces = [xy.round(DECIMALS) for xy in _coordinates(shapely.intersection(lines[k], view))]
            kept += carried(_joined([xy for xy in pieces if len(xy) > 1]), curves, np.array([k]))
    return kept


def _lines(curves: Sequence[Array]) -> Array:
    return np.array([shapely.linestrings(rows[:, :2]) for rows in curves], object)


def _coordinates(lines: shapely.Geometry) -> list[Array]:
    return [shapely.get_coordinates(part) for part in shapely.get_parts(lines)]


def _tangled(lines: Array) -> Array:
    """Which lines touch themselves or another."""
    tangled, size = ~shapely.is_simple(lines), shapely.get_num_coordinates(lines)
    if len(lines) > 1:
        pairs = shapely.STRtree(lines).query(lines)
        # Only the first of a pair has its edges indexed, so it should be the larger.
        rank = size.argsort().argsort()
        pairs = pairs[:, rank[pairs[0]] > rank[pairs[1]]]
        shapely.prepare(lines)
        tangled[pairs[:, shapely.intersects(*lines[pairs])]] = True
    return np.asarray(tangled)


def _direction(pieces: Sequence[Array], rings: Sequence[Array], frame: Frame) -> Array:
    """For each piece, 1 if the inside is on its inner side alone, -1 if on its outer, and otherwise 0."""
    start, end, piece = winding.edges(pieces)
    along_frame = (np.tile(start == end, 2) & (np.tile(start, 2) == frame)).any(axis=1)
    clear = np.hypot(*(end - start).T) * ~along_frame
    longest = np.lexsort((clear, piece))[np.cumsum(np.bincount(piece, minlength=len(pieces))) - 1]
    middle, across = (start + end)[longest] / 2, NUDGE * inwards((end - start)[longest])
    inner, outer = winding.contains(
        rings, frame, *np.stack([middle + across, middle - across]).transpose(2, 0, 1)
    )
    return np.asarray((inner.astype(int) - outer) * (clear[longest] > 0))


def _joined(pieces: Sequence[Array]) -> list[Array]:
    """Pieces chained wherever one ends at another's start."""
    starts = defaultdict(list)
    for k, xy in enumerate(pieces):
        starts[tuple(xy[0])].append(2 * k)
    # Node 2k is the start of piece k, and node 2k + 1 its end.
    following = np.arange(1, 2 * len(pieces) + 1)
    following[1::2] = [(starts[tuple(xy[-1])] or [-1]).pop() for xy in pieces]
    chains = ([pieces[end // 2] for end in path[1::2]] for path in paths(following))
    return [np.concatenate([chain[0][:1], *(xy[1:] for xy in chain)]) for chain in chains]


def carried(made: Sequence[Array], curves: Sequence[Array], sources: Array) -> Sourced:
    """New curves, each vertex with the further columns of the nearest old one, moved along with it."""
    old = np.concatenate([curves[k] for k in sources])
    source, tree = np.repeat(sources, [len(curves[k]) for k in sources]), spatial.KDTree(old[:, :2])
    found = []
    for xy in made:
        near = tree.query(xy)[1]
        rows = old[near] + np.tile(xy - old[near, :2], old.shape[1] // 2)
        rows[:, :2] = xy
        found.append((int(np.bincount(source[near]).argmax()), rows))
    return found
