"""Fronts that cross the image and never each other: the strongest, and then more between those found.

A new front is sought in coordinates in which its neighbours are flat, so faint layers borrow their shape.
"""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..base import TINY, Array
from ..evidence.sample import Sample
from ..progress import report
from ..settings import Trace
from . import paths
from .strokes import DEPTH, sure_strength

COLUMNS = 200  # about; the image's own are pooled into so many
FINEST, COARSEST = 1.5, 1 / 30  # depths over which a step is read: in pixels, and as a share of the height
# Set on retinas, radar, sonar and coatings.
STIFFNESS = 0.3  # of a column's best score: the cost of moving by one row against the neighbours
FAINTEST = 0.06  # of the strongest front's step; real layers hold weaker ones without end
COARSENESS = 0.5  # the power of its depth by which a step counts for less, since a coarse one blends layers
STEEPEST = 6  # rows a column
CLEAR = 1.0  # pixels beside a front, which are mixed
TAIL = 2  # times their two depths, within which a step of its neighbour's sign is only that one's tail
MOST = 64


class Front(NamedTuple):
    strength: float
    sign: int
    depth: float
    heights: Array  # in each column


def find(sample: Sample) -> list[Trace]:
    """Traces on the fronts, with the high side inside. They run along the axis that has the stronger ones."""
    found = []
    for order in (1, -1):
        sums, counts = (np.transpose(each, (0, 1)[::order]) for each in (sample.sums, sample.counts))
        ends = np.r_[0 : sums.shape[1] : max(sums.shape[1] // COLUMNS, 1), sums.shape[1]]
        total, count = (np.add.reduceat(each, ends[:-1], axis=1, dtype=float) for each in (sums, counts))
        fronts, x = _fronts(total / (count + TINY), count), np.r_[0, (ends[1:] + ends[:-1]) / 2, ends[-1]]
        curves = (np.c_[x, np.pad(f.heights, 1, "edge")][:: f.sign * order, ::order] for f in fronts)
        traces = [Trace(sample.to_frame(xy), f.depth / DEPTH) for xy, f in zip(curves, fronts)]
        found.append((sum(front.strength for front in fronts), traces))
    return max(found, key=lambda entry: entry[0])[1]


def _fronts(mean: Array, count: Array) -> list[Front]:
    depths = FINEST * 2 ** np.arange(max(np.log2(COARSEST * len(mean) / FINEST), 1))
    found: list[Front] = []
    gaps: list[tuple[Front | None, Front | None]] = [(None, None)]
    while gaps and len(found) < MOST:
        above, below = gaps.pop(0)
        rows, clear = _between(above, below, mean.shape)
        places = [rows - 0.5, np.broadcast_to(np.arange(mean.shape[1]), rows.shape)]
        flat, weight = (ndimage.map_coordinates(a, places, order=1, mode="nearest") for a in (mean, count))
        beside = [each for each in (above, below) if each]
        offers = (
            _offers(flat, weight * clear, rows, depth, beside) for depth in depths[depths < len(rows) / 3]
        )
        front = max(chain(*offers), key=lambda front: front.strength / front.depth**COARSENESS, default=None)
        if front and front.strength > FAINTEST * max((each.strength for each in found), default=0):
            found.append(front)
            gaps += [(above, front), (front, below)]
    return found


def _between(above: Front | None, below: Front | None, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """The heights of lines that follow both neighbours, or the only one; and where they are clear of them."""
    top = above.heights if above else np.zeros(shape[1])
    bottom = below.heights if below else np.full(shape[1], shape[0])
    gap = max(float(np.mean(bottom - top) if above and below else np.max(bottom - top)), 1)
    start = bottom - gap if below and not above else top
    rows = start + np.arange(0.5, gap)[:, None] / gap * (bottom - top if above and below else gap)
    return rows, (rows > top + CLEAR) & (rows < bottom - CLEAR)


def _offers(mean: Array, count: Array, rows: Array, depth: float, neighbours: list[Front]) -> list[Front]:
    """The best front of each sign, with its step read over this depth."""
    stride, found = max(int(depth / 2), 1), []
    height = paths.step_heights(mean, count, depth)[1:] * (count > 0)
    # A step has flanks, which are no steps themselves: they do not stand above what is beside them.
    peak = height - ndimage.gaussian_filter1d(height, 2 * depth, axis=0)
    for sign in (1, -1):
        score = np.minimum(sign * height, sign * peak)
        for other in neighbours:
            if other.sign == sign:
                score *= np.abs(rows - other.heights) > TAIL * (depth + other.depth)
        score = score[::stride]
        tamed = np.sign(score) * np.sqrt(np.abs(score))  # so that a steady step beats a chain of strong blots
        path = _smooth_path(tamed, STIFFNESS * np.abs(tamed).max(axis=0).mean())
        heights = ndimage.gaussian_filter1d(
            rows[path * stride, np.arange(len(path))] + 0.5, 1, mode="nearest"
        )
        found.append(Front(sure_strength(score, path), sign, depth, heights))
    return found


def _smooth_path(score: Array, charge: float) -> Array:
    """As `paths.best_path`, but a move costs its square, so that no path leaps from one layer to another."""
    moves = np.arange(-STEEPEST, STEEPEST + 1)
    sources, costs = (
        (np.arange(len(score)) + moves[:, None]).clip(0, len(score) - 1),
        charge * moves[:, None] ** 2,
    )
    totals = np.array(score.T, float, order="C")
    for u in range(1, len(totals)):
        totals[u] += (totals[u - 1][sources] - costs).max(axis=0)
    report()
    path = [int(totals[-1].argmax())]
    for before in totals[-2::-1]:
        options = sources[:, path[-1]]
        path.append(int(options[(before[options] - costs[:, 0]).argmax()]))
    return np.array(path[::-1])
