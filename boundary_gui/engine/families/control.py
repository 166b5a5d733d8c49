"""Curves shaped by control points, which climb the gain from the pilot's rough curves.

The control points move in the plane, so a size counts the pieces of the final curve. A move is scored on
the summed-area table along a staircase through the curve, with a bounded number of stairs, so that its cost
does not grow with the image. Points are complex numbers here, and every curve and size is one batch.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import spatial

from .. import planar, tables
from ..base import Array
from ..charts.strip import TIE
from ..models import Index, Model, Trace
from ..progress import report
from ..stage import Stage

SHORTEST = 3  # pixels to a piece, at the greatest size that a rule tries; one asked for may have only one
STAIRS = 256  # along a whole curve, which places it to about a tenth of the noise in one column
FEWEST_STAIRS = 4  # to a piece
TRIED = np.arange(-3, 4)  # moves, in steps
PASSES = 6
FINEST = 0.15  # the last step, in pixels
SLIDE = 0.4  # of the way to its neighbour that a corner may go, so that corners keep their order
ROAM = 4  # noise deviations over the gap between the levels, in pixels: about the most that a pilot is off
GIRTH = 0.6  # of its region's thickness that a point may move, so that no curve gains by turning inside out
SOFTNESS = 0.3  # of one label: points make the gain jagged, so moves this near the best are averaged
DRAWN = 8  # vertices to a spline's piece


@dataclass(frozen=True)
class Kind:
    order: int  # 2 for straight pieces, 4 for a cubic B-spline
    free: bool  # whether the control points also slide along the curve
    start: Callable[[Stage, int, int], Array]  # the first place of m control points for a rough curve


def sizes(stage: Stage, degree: int | None) -> tuple[int, int]:
    least = _fewest(stage, stage.rough[0])
    return least, max(int(planar.arc(stage.rough[0])[-1]), 2 * least)


def most_tried(stage: Stage) -> int:
    """The greatest size that a rule tries."""
    return max(int(planar.arc(stage.rough[0])[-1] / SHORTEST), 2 * _fewest(stage, stage.rough[0]))


def spaced(xy: Array, count: int) -> Array:
    """Points at equal distances along a curve, with both ends of an open one."""
    arc = planar.arc(xy)
    along = np.linspace(0, arc[-1], count, endpoint=not planar.is_closed(xy))
    return np.asarray(np.interp(along, arc, xy[:, 0] + 1j * xy[:, 1]))


def propose(stage: Stage, wanted: Sequence[Index], kind: Kind) -> list[Model]:
    lengths = np.array([planar.arc(xy)[-1] for xy in stage.rough])
    scaled = np.outer([index.size for index in wanted], lengths / lengths[0]).round().astype(int)
    counts = np.maximum(scaled, [_fewest(stage, xy) for xy in stage.rough]).tolist()
    report()
    fitted: dict[tuple[int, int], Trace] = stage.memo.setdefault(repr(kind), {})
    batches: dict[int, list[tuple[int, int]]] = {}
    for curve, m in {pair for row in counts for pair in enumerate(row)} - fitted.keys():
        stairs = min(max(STAIRS / m, FEWEST_STAIRS), max(lengths[curve] / m, 1))
        batches.setdefault(2 ** round(math.log2(stairs)), []).append((curve, m))
    for stairs, batch in batches.items():
        for part in tables.chunks(len(batch), 8 * stairs * max(m for _, m in batch)):
            fitted.update(zip(batch[part], _fit(stage, kind, batch[part], stairs)))
    return [_model(tuple(fitted[pair] for pair in enumerate(row))) for row in counts]


def _fewest(stage: Stage, xy: Array) -> int:
    """Two points would bound nothing if the curve is closed, or comes back to the side that it left."""
    comes_back = (np.tile(xy[[0, -1]], 2) == stage.sample.lattice).all(axis=0).any()
    return 3 if comes_back or planar.is_closed(xy) else 2


def _room(stage: Stage, ends: Array) -> Array:
    """How far these ends of open curves may slide, if they are to keep their order round the frame."""
    if "ends" not in stage.memo:
        known = [xy[[0, -1]] for xy in stage.rough if not planar.is_closed(xy)]
        stage.memo["ends"] = spatial.KDTree(np.reshape(known, (-1, 2)))
    return np.asarray(SLIDE * stage.memo["ends"].query(np.c_[ends.real, ends.imag], 2)[0][:, 1])


def _model(traces: tuple[Trace, ...]) -> Model:
    dimension, edges = sum(t.dimension for t in traces), sum(len(t.xy) for t in traces)
    # Goldberg and Jerrum's bound, for two tests of degree 2 on each edge.
    return Model(dimension, traces, vc=2 * dimension * math.log2(32 * math.e * edges))


def _basis(order: int, spans: int, nodes: int) -> Array:
    """The weights of consecutive control points at `nodes` places in each of `spans` pieces, and the end."""
    apart = np.abs(
        np.arange(spans * nodes + 1)[:, None] / nodes - np.arange(spans + order - 1) + order / 2 - 1
    )
    if order == 2:
        return np.asarray(np.maximum(1 - apart, 0))
    return np.asarray((np.maximum(2 - apart, 0) ** 3 - 4 * np.maximum(1 - apart, 0) ** 3) / 6)


def _thickness(stage: Stage, curve: int) -> float:
    """Of the lesser side of a rough curve: a disc's radius, or a band's width."""
    known: dict[int, float] = stage.memo.setdefault("thickness", {})
    if curve not in known:
        xy, frame = stage.rough[curve], stage.sample.lattice
        area = planar.area(xy if planar.is_closed(xy) else planar.rings([xy], frame)[0])
        known[curve] = 2 * min(abs(area), frame[2] * frame[3] - area) / planar.arc(xy)[-1]
    return max(known[curve], 0)


def _pilot_error(stage: Stage) -> float:
    sample, (low, high) = stage.sample, stage.levels
    mean = sample.total / sample.n
    apart = math.sqrt(math.prod(sample.shape) / sample.n) if sample.scattered else 1
    variance = max(sample.squares / sample.n - mean**2 - max((mean - low) * (high - mean), 0), 0)
    return 1 + ROAM * apart * math.sqrt(variance) / max(high - low, 1e-9)


def _fit(stage: Stage, kind: Kind, batch: list[tuple[int, int]], stairs: int) -> list[Trace]:
    counts = np.array([m for _, m in batch])
    closed = np.array([planar.is_closed(stage.rough[curve]) for curve, _ in batch])
    points = np.concatenate([kind.start(stage, curve, m) for curve, m in batch])
    owner, rank = planar.expand(np.zeros_like(counts), counts)
    m, near = counts[owner, None], rank[:, None] + np.arange(1 - kind.order, kind.order)
    near = np.where(closed[owner, None], near % m, near.clip(0, m - 1))
    near += (np.arange(len(rank)) - rank)[:, None]

    behind, ahead = points - points[near[:, kind.order - 2]], points[near[:, kind.order]] - points
    tangent = np.exp(1j * np.angle(np.sign(behind) + np.sign(ahead)))
    across, end = 1j * tangent, (behind == 0) | (ahead == 0)
    rows, columns = stage.sample.shape
    across[end & np.isin(points.real, (0, columns))] = 1j  # an end on the frame slides along it
    across[end & np.isin(points.imag, (0, rows))] = 1
    sides = np.abs([behind, ahead])
    girth = GIRTH * np.array([_thickness(stage, curve) for curve, _ in batch])[owner]
    roam, slide = np.maximum(sides.max(axis=0) / 2, _pilot_error(stage)), SLIDE * sides.min(axis=0)
    roam[end] = np.minimum(roam[end], _room(stage, points[end]))
    axes = [(across, np.minimum(roam, girth)), (tangent, np.minimum(slide, girth))][: 1 + kind.free]

    basis = _basis(kind.order, kind.order, stairs)
    pull = (near == np.arange(len(near))[:, None]) @ basis.T  # how a point moves the curve within its reach
    # Points whose reaches do not overlap move together; round a closed curve the last few go alone.
    spare = closed[owner] & (rank >= counts[owner] // kind.order * kind.order)
    turn = rank % kind.order + kind.order * spare
    moved, softness = np.zeros((len(axes), len(points))), SOFTNESS if stage.sample.scattered else TIE
    for share in np.linspace(0, 1, PASSES):
        for movers in (np.flatnonzero(turn == k) for k in np.unique(turn)):
            for (direction, limit), offset in zip(axes, moved):
                most, now = limit[movers, None], offset[movers, None]
                step = (most / TRIED[-1]) ** (1 - share) * FINEST**share
                tried = np.clip(now + step * TRIED, -most, most) - now
                path, shift = points[near[movers]] @ basis.T, direction[movers, None] * pull[movers]
                gain = _gain(stage.strip, path, shift, tried)
                weight = np.exp((gain - gain.max(axis=1, keepdims=True)) / softness)
                move = (weight * tried).sum(axis=1) / weight.sum(axis=1)
                offset[movers] += move
                points[movers] += move * direction[movers]
    curves = np.split(points, np.cumsum(counts)[:-1])
    return [_trace(controls, shut, kind, columns + 1j * rows) for controls, shut in zip(curves, closed)]


def _gain(table: Array, path: Array, shift: Array, tried: Array) -> Array:
    """The gain of each path, moved by each multiple `tried` of its shift, up to a constant for each path."""
    places = []
    for part in (np.real, np.imag):
        nodes = np.empty((*tried.shape, path.shape[1] + 2), np.float32)
        nodes[..., 1:-1] = part(path)[:, None] + tried[..., None] * part(shift)[:, None]
        # Tied back to where it was, a path whose end moves still bounds an area with the unmoved one.
        nodes[..., 0], nodes[..., -1] = part(path)[:, :1], part(path)[:, -1:]
        places.append(nodes)
    (x, y), (rows, columns) = places, table.shape
    column = ((x[..., 1:] + x[..., :-1] + 1) / 2).clip(0, columns - 1).astype(np.intp)
    row = (y + 0.5).clip(0, rows - 1).astype(np.intp) * columns
    return np.asarray((table.take(row[..., 1:] + column) - table.take(row[..., :-1] + column)).sum(axis=2))


def _trace(controls: Array, closed: bool, kind: Kind, corner: complex) -> Trace:
    m, nodes, reach = len(controls), 1, kind.order // 2
    if kind.order > 2:
        nodes = max(DRAWN, STAIRS // m)
    # An open spline repeats its end points, so that it reaches them.
    spans = np.arange(m) if closed else np.arange(1 - reach, m + reach - 2)
    near = spans[:, None] + np.arange(1 - reach, 1 + reach)
    pieces = controls[near % m if closed else near.clip(0, m - 1)] @ _basis(kind.order, 1, nodes)[:-1].T
    curve = np.r_[pieces.ravel(), pieces[0, 0] if closed else controls[-1]]
    if not closed:
        curve[0] = controls[0]
    xy = np.stack([curve.real, curve.imag], axis=1)
    knots = xy[:-1:nodes] if closed else np.concatenate([xy[:1], xy[::nodes][reach:-reach], xy[-1:]])
    dimension = 2 * m - 2 * (not closed) if kind.free else m
    return Trace(_framed(xy, corner), m, dimension, knots.clip(0, (corner.real, corner.imag)))


def _framed(xy: Array, corner: complex) -> Array:
    """The curve, led straight along the frame wherever it strays beyond it."""
    closed = planar.is_closed(xy)
    for axis, wall, outwards in ((0, 0, -1), (1, 0, -1), (0, corner.real, 1), (1, corner.imag, 1)):
        beyond = outwards * (xy[:, axis] - wall)
        if not 0 < np.count_nonzero(beyond > 0) < len(xy):
            continue
        edge = np.flatnonzero(beyond[:-1] * beyond[1:] < 0)
        share = beyond[edge] / (beyond[edge] - beyond[edge + 1])
        cuts = xy[edge] + share[:, None] * (xy[edge + 1] - xy[edge])
        cuts[:, axis] = wall
        xy = np.insert(xy, edge + 1, cuts, axis=0)[np.insert(beyond <= 0, edge + 1, True)]
        if len(xy) < 2 or (closed and beyond[0] > 0):
            xy = np.concatenate([xy, xy[:1]])
    return np.asarray(xy.clip(0, (corner.real, corner.imag)))
