"""Least squares for straight-sided curves, by a pattern search on their vertices.

The vertices move in the plane, so they may go far from any tube, as those of a triangle round an ellipse
must. A move is scored on a summed-area table of gains, along a staircase with a bounded number of stairs, so
its cost does not grow with the image. Places are complex numbers here, and many curves are one batch.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import TINY, Array
from ..geometry.curves import expand
from ..geometry.tables import chunks

STAIRS = 1024  # along a whole curve: with fewer, the search gains on the stairs more than on the data
FEWEST_STAIRS = 4  # to a side
TRIED = np.arange(-3, 4)  # moves, in steps
PASSES = 6
FINEST = 0.15  # the last step, in pixels
SLIDE = 0.4  # of the way to its neighbour that a vertex may go, so that vertices keep their order


@dataclass(frozen=True, eq=False)
class Start:
    vertices: Array
    closed: bool
    roam: tuple[float, float]  # how far a vertex may move: at least, and at most, whatever its sides' length

    @property
    def stairs(self) -> int:
        """For each side: a power of two, so that curves can share a batch."""
        count = len(self.vertices)
        side = np.abs(np.diff(self.vertices)).mean()
        return int(2 ** round(math.log2(min(max(STAIRS / count, FEWEST_STAIRS), max(side, 1)))))


def climb(gains: Array, starts: Sequence[Start], slide: bool, softness: float) -> list[Array]:
    """Each curve's vertices at a local maximum of the gain inside it.

    They move across the curve and, if they may `slide`, along it. Moves whose gain is within about
    `softness` of the best are averaged.
    """
    batches, found = defaultdict(list), dict[int, Array]()
    for k, start in enumerate(starts):
        batches[start.stairs].append(k)
    for stairs, batch in batches.items():
        for part in chunks(len(batch), len(TRIED) * stairs * max(len(starts[k].vertices) for k in batch)):
            some = [starts[k] for k in batch[part]]
            found.update(zip(batch[part], _climb(gains, some, stairs, slide, softness)))
    return [found[k] for k in range(len(starts))]


def _climb(gains: Array, starts: list[Start], stairs: int, slide: bool, softness: float) -> list[Array]:
    counts = np.array([len(start.vertices) for start in starts])
    points = np.concatenate([start.vertices for start in starts])
    owner, rank = expand(np.zeros_like(counts), counts)
    closed, count = np.array([start.closed for start in starts])[owner], counts[owner]
    near = rank[:, None] + np.arange(-1, 2)  # each vertex between its two neighbours
    near = np.where(closed[:, None], near % count[:, None], near.clip(0, count[:, None] - 1))
    near += (np.arange(len(rank)) - rank)[:, None]

    behind, ahead = np.diff(points[near]).T
    tangent = np.exp(1j * np.angle(np.sign(behind) + np.sign(ahead)))
    across, end = 1j * tangent, (behind == 0) | (ahead == 0)
    across[end & np.isin(points.real, (0, gains.shape[1] - 1))] = 1j  # an end on the frame slides along it
    across[end & np.isin(points.imag, (0, gains.shape[0] - 1))] = 1
    sides, (least, most) = np.abs([behind, ahead]), np.array([start.roam for start in starts])[owner].T
    axes = [(across, np.minimum(np.maximum(sides.max(axis=0) / 2, least), most))]
    if slide:
        axes.append((tangent, np.minimum(SLIDE * sides.min(axis=0), most)))

    # The weights of those three at each stair of the two sides, and so how a vertex moves each stair.
    basis = np.maximum(1 - np.abs(np.linspace(-1, 1, 2 * stairs + 1)[:, None] - np.arange(-1, 2)), 0)
    influence = (near == np.arange(len(near))[:, None]) @ basis.T
    # Every other vertex moves at once; round a closed curve, an odd one out goes alone.
    turn = rank % 2 + 2 * (closed & (rank >= count // 2 * 2))
    moved = np.zeros((len(axes), len(points)))
    for share in np.linspace(0, 1, PASSES):
        for movers in (np.flatnonzero(turn == k) for k in np.unique(turn)):
            for (direction, limit), offset in zip(axes, moved):
                room, now = limit[movers, None], offset[movers, None]
                step = (room / TRIED[-1]) ** (1 - share) * FINEST**share
                tried = np.clip(now + step * TRIED, -room, room) - now
                path, shift = points[near[movers]] @ basis.T, direction[movers, None] * influence[movers]
                gain = _gain(gains, path, shift, tried)
                weight = np.exp((gain - gain.max(axis=1, keepdims=True)) / softness)
                move = (weight * tried).sum(axis=1) / weight.sum(axis=1)
                offset[movers] += move
                points[movers] += move * direction[movers]
    return np.split(points, np.cumsum(counts)[:-1])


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
    # A stair stands where the path meets the middle of the rows that it passes, which for one row is exact.
    passed = np.floor(y + 0.5)
    share = ((passed[..., 1:] + passed[..., :-1]) / 2 - y[..., :-1]) / (np.diff(y) + np.float32(TINY))
    column = (x[..., :-1] + share.clip(0, 1) * np.diff(x) + 0.5).clip(0, columns - 1).astype(np.intp)
    row = passed.clip(0, rows - 1).astype(np.intp) * columns
    return np.asarray((table.take(row[..., 1:] + column) - table.take(row[..., :-1] + column)).sum(axis=2))
