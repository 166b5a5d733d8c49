"""Coordinates round a set of curves: u counts columns along them, and v is the offset to the high side.

Each pixel is binned once, to its nearest curve.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import spatial

from ..base import Array
from ..progress import report
from .curves import arc, expand, inwards, is_closed

Facing = tuple[int, int]  # the (x, y) direction of the image in which a horizon's high side lies

STEP = 1.5  # pixels between the vertices of a drawn curve
LEAST_COLUMNS = 8
MOST_PARTS = 16  # vertices drawn for one column
EASED_COLUMNS = 10  # a curve of this many is eased once, at most; the limit grows with their square
NEIGHBOUR = 1.5  # columns along: a place further off than this belongs to neither a column nor the next
SHORTEST = 1e-6  # spacing, in pixels, round a curve of no length
QUERIES = 1 << 16  # nearest-curve searches between two chances to cancel


@dataclass(frozen=True, eq=False)
class Tube:
    """The columns of all curves, end to end. Column u holds the places `xy[u] + v * normal[u]`.

    If it is `facing` along an axis of the image, so is every normal, and the one curve is a graph over the
    other axis.
    """

    xy: Array
    sizes: Array  # columns of each curve
    closed: Array
    spacing: Array  # of each curve's columns
    facing: Facing | None = None
    hidden: Array | None = None  # the columns that lie out of view

    @cached_property
    def starts(self) -> Array:
        return np.asarray(np.cumsum(self.sizes) - self.sizes)

    @cached_property
    def curve(self) -> Array:
        """Which curve each column belongs to."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def part(self, curves: Sequence[int]) -> tuple[Tube, Array]:
        """The tube of some of the curves, which may repeat, and the index here of each of its columns."""
        sizes, closed, spacing, starts = (
            each[list(curves)] for each in (self.sizes, self.closed, self.spacing, self.starts)
        )
        _, columns = expand(starts, sizes)
        hidden = None if self.hidden is None else self.hidden[columns]
        return Tube(self.xy[columns], sizes, closed, spacing, self.facing, hidden=hidden), columns

    def over(self, seen: Array | None) -> Tube:
        """The tube, knowing which of its columns lie on the pixels that are in view."""
        return self if seen is None else replace(self, hidden=~in_view(self.xy, seen))

    @cached_property
    def seen(self) -> Array:
        return np.ones(len(self.xy), bool) if self.hidden is None else ~self.hidden

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def column(self, curve: Array, along: Array) -> Array:
        """The column that is `along` a curve, going round a closed one and stopping at an open one's ends."""
        size = self.sizes[curve]
        return np.asarray(
            self.starts[curve] + np.where(self.closed[curve], along % size, along.clip(0, size - 1))
        )

    @cached_property
    def neighbours(self) -> tuple[Array, Array]:
        along = np.arange(len(self.xy)) - self.starts[self.curve]
        return self.column(self.curve, along - 1), self.column(self.curve, along + 1)

    @cached_property
    def ends(self) -> Array:
        before, after = self.neighbours
        here = np.arange(len(self.xy))
        return np.asarray((before == here) | (after == here))

    def slope(self, rows: Array) -> Array:
        """The change of each row per column."""
        before, after = self.neighbours
        return np.asarray((rows[after] - rows[before]) * np.where(self.ends, 1, 0.5)[:, None])

    @cached_property
    def normal(self) -> Array:
        if self.facing:
            return np.tile(np.array(self.facing, float), (len(self.xy), 1))
        before, after = self.neighbours
        tangent = self.slope(self.xy)
        return inwards(tangent[before] + 2 * tangent + tangent[after])

    @cached_property
    def bend(self) -> Array:
        """The curve's second difference, along the normal."""
        before, after = self.neighbours
        return np.asarray(
            ((self.xy[before] + self.xy[after] - 2 * self.xy) * self.normal).sum(axis=1) * ~self.ends
        )

    def eased(self, times: int) -> Tube:
        """The same curves without wiggles shorter than about 3 sqrt(times) columns, and hardly shrunk."""
        before, after = self.neighbours
        # A short curve is eased less, or it would collapse.
        share = np.minimum((self.sizes / EASED_COLUMNS) ** 2 / max(times, 1), 1)
        rate = (share[self.curve] * ~self.ends)[:, None] / 2

        def blur(xy: Array) -> Array:
            for _ in range(times):
                xy = xy + ((xy[before] + xy[after]) / 2 - xy) * rate
            return xy

        once = blur(self.xy)
        return replace(self, xy=once + blur(self.xy - once))

    def at(self, offset: Array) -> Array:
        return np.asarray(self.xy + offset[..., None] * self.normal)

    def drawn(self, rows: Array, step: float, beyond: float) -> list[Array]:
        """Each curve's rows, cubically interpolated about every `step`. Open ones run `beyond` their ends."""
        parts = np.clip(np.ceil(self.spacing / step), 1, MOST_PARTS).astype(int)
        curve, k = expand(np.zeros_like(parts), (self.sizes - ~self.closed) * parts + 1)
        left, t = self.column(curve, k // parts[curve]), (k % parts[curve] / parts[curve])[:, None]
        right, slope = self.neighbours[1][left], self.slope(rows)
        rise = rows[right] - rows[left]
        dense = rows[left] + t * (
            rise + (1 - t) * ((1 - t) * (slope[left] - rise) - t * (slope[right] - rise))
        )
        curves = np.split(dense, np.flatnonzero(k == 0)[1:])
        for index in np.flatnonzero(~self.closed):
            ends = [self.starts[index], self.starts[index] + self.sizes[index] - 1]
            pace = np.maximum(np.abs(slope[ends, :2]).max(axis=1, keepdims=True), self.spacing[index])
            tips = rows[ends] + slope[ends] * [[-1], [1]] * (0.5 + beyond / pace)
            curves[index] = np.concatenate([tips[:1], curves[index], tips[1:]])
        return curves

    def pixels(self, shape: tuple[int, ...], reach: float, block: int) -> tuple[Array, Array, Array, Array]:
        """The row, the image column, u and v of each pixel within `reach`.

        Pixels share the search for their nearest curve in squares of `block`.
        """
        if self.facing:
            return self._upright_pixels(shape, reach)
        grid = (-(-shape[0] // block), -(-shape[1] // block))
        places, _ = self._skeleton(block)
        marks = np.zeros(grid, bool)
        marks[tuple(np.clip(places[:, ::-1] // block, 0, np.subtract(grid, 1)).astype(int).T)] = True
        top, left = np.divmod(np.flatnonzero(_dilate(marks, int(reach / block) + 1)), grid[1])
        top, left = top * block, left * block
        near = self.nearest(left + block / 2, top + block / 2, reach + block / 2, block)
        down, across = np.divmod(np.arange(block * block), block)
        rows, columns = (top[near >= 0, None] + down).ravel(), (left[near >= 0, None] + across).ravel()
        u = np.repeat(near[near >= 0], block * block)
        if shape[0] % block or shape[1] % block:
            inside = (rows < shape[0]) & (columns < shape[1])
            rows, columns, u = rows[inside], columns[inside], u[inside]
        x, y = columns.astype(np.float32) + 0.5, rows.astype(np.float32) + 0.5
        u, v, past = self.coordinates(x, y, u, block)
        return (rows[~past], columns[~past], u[~past], v[~past]) if past.any() else (rows, columns, u, v)

    def _upright_pixels(self, shape: tuple[int, ...], reach: float) -> tuple[Array, Array, Array, Array]:
        assert self.facing
        axis = abs(self.facing[1])  # of the heights, in (x, y)
        lines = np.arange(shape[axis])
        ahead = self.xy[-1, 1 - axis] - self.xy[0, 1 - axis]
        u = np.rint((lines + 0.5 - self.xy[0, 1 - axis]) / np.copysign(self.spacing[0], ahead)).astype(int)
        lines, u = (a[(u >= 0) & (u < len(self.xy))] for a in (lines, u))
        centre = self.xy[u, axis]
        wide = reach + np.abs(self.slope(self.xy)[u, axis]) / 2
        first, last = (np.clip(centre + side, 0, shape[1 - axis]).astype(int) for side in (-wide, wide + 1))
        line, height = expand(first, last - first)
        rows, columns = (height, lines[line]) if axis else (lines[line], height)
        x, y = columns.astype(np.float32) + 0.5, rows.astype(np.float32) + 0.5
        return rows, columns, *self.coordinates(x, y, u[line], 0)[:2]

    def _skeleton(self, step: float) -> tuple[Array, Array]:
        """Places along the curves at most `step` apart, and their columns."""
        parts = np.ceil(self.spacing / step).astype(int)[self.curve]
        u, k = expand(np.zeros_like(parts), parts)
        return self.xy[u] + self.slope(self.xy)[u] * ((k + 0.5) / parts[u] - 0.5)[:, None], u

    def nearest(self, x: Array, y: Array, reach: float, precision: float) -> Array:
        """The column nearest to each place, or -1 if none is within `reach`."""
        places, u = self._skeleton(2 * precision)
        tree, found = spatial.KDTree(places, balanced_tree=False), [np.empty(0, int)]
        for start in range(0, len(x), QUERIES):
            report()
            part = np.stack([x[start : start + QUERIES], y[start : start + QUERIES]], axis=1)
            found.append(tree.query(part, distance_upper_bound=reach)[1])
        return np.asarray(np.append(u, -1)[np.concatenate(found)])

    def coordinates(self, x: Array, y: Array, u: Array, slack: float) -> tuple[Array, Array, Array]:
        """The u and v of places, given columns within `slack` of their own, and which lie past an end."""
        report()
        cx, cy, nx, ny = (np.ascontiguousarray(part, x.dtype) for part in (*self.xy.T, *self.normal.T))
        pace = (1 / self.spacing[self.curve]).astype(x.dtype)
        if slack > 1:
            along = ((x - cx[u]) * ny[u] - (y - cy[u]) * nx[u]).clip(-slack, slack) * pace[u]
            if slack * pace.max() < NEIGHBOUR:
                u = np.where(
                    along > 0.5, self.neighbours[1][u], np.where(along < -0.5, self.neighbours[0][u], u)
                )
            else:
                curve = self.curve[u]
                u = self.column(curve, u - self.starts[curve] + np.rint(along).astype(int))
        dx, dy, nx, ny = x - cx[u], y - cy[u], nx[u], ny[u]
        along = (dx * ny - dy * nx) * pace[u]
        past, along = self.ends[u] & (np.abs(along) > NEIGHBOUR), along.clip(-1, 1)
        slope = (self.slope(self.xy) * self.normal).sum(axis=1).astype(x.dtype)
        v = dx * nx + dy * ny - along * (slope[u] + along * (self.bend / 2).astype(x.dtype)[u])
        return u, v, past


def in_view(xy: Array, seen: Array | None) -> Array:
    """Which places lie on the pixels that are `seen`, if not all are."""
    if seen is None:
        return np.ones(len(xy), bool)
    column, row = xy.astype(int).clip(0, np.subtract(seen.shape[::-1], 1)).T
    return np.asarray(seen[row, column])


def _dilate(marks: Array, radius: int) -> Array:
    """The marks grown by a square, in steps that triple: several times quicker than scipy's filters."""
    for _ in range(2):
        done = 0
        while done < radius:
            step = min(2 * done + 1, radius - done)
            grown = marks.copy("K")
            grown[step:] |= marks[:-step]
            grown[:-step] |= marks[step:]
            marks, done = grown, done + step
        marks = marks.T
    return marks


def around(curves: Sequence[Array], spacing: Array | float, facing: Facing | None = None) -> Tube:
    """Columns about `spacing` apart along each curve."""
    points, steps = [], []
    for xy, wanted in zip(curves, np.broadcast_to(spacing, len(curves))):
        along = arc(xy) if facing is None else np.maximum.accumulate((xy - xy[0]) @ (facing[1], -facing[0]))
        count = max(round(along[-1] / wanted), LEAST_COLUMNS)
        steps.append(max(along[-1] / count, SHORTEST))
        places = (np.arange(count) + 0.5) * steps[-1]
        points.append(
            np.stack([np.interp(places, along, xy[:, 0]), np.interp(places, along, xy[:, 1])], axis=1)
        )
    sizes, closed = np.array([len(xy) for xy in points]), np.array([is_closed(xy) for xy in curves])
    return Tube(np.concatenate(points), sizes, closed, np.array(steps), facing)
