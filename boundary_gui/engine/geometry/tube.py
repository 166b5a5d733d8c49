"""Coordinates round a set of curves: u counts columns along them, and v is the offset to the high side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..base import Array
from ..progress import report
from .curves import expand, inwards

Facing = tuple[int, int]  # the (x, y) direction of the image in which a horizon's high side lies

STEP = 1.5  # pixels between the vertices of a drawn curve
LEAST_COLUMNS = 8
MOST_PARTS = 16  # vertices drawn for one column
EASED_COLUMNS = 10  # a curve of this many is eased once, at most; the limit grows with their square
SHORTEST = 1e-6  # spacing, in pixels, round a curve of no length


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
        return np.asarray((rows.take(after, 0) - rows.take(before, 0)) * np.where(self.ends, 1, 0.5)[:, None])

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
        rate = share[self.curve] * ~self.ends / 4
        own = 1 - 2 * rate

        def blur(z: Array) -> Array:
            for _ in range(times):
                report()
                z = z * own + (z.take(before) + z.take(after)) * rate
            return z

        once = blur(places := self.xy @ (1, 1j))
        return replace(self, xy=(once + blur(places - once)).view(float).reshape(-1, 2))

    def at(self, offset: Array) -> Array:
        return np.asarray(self.xy + offset[..., None] * self.normal)

    def drawn(self, rows: Array, step: float, beyond: float) -> list[Array]:
        """Each curve's rows, cubically interpolated about every `step`. Open ones run `beyond` their ends."""
        parts = np.clip(np.ceil(self.spacing / step), 1, MOST_PARTS).astype(int)
        curve, k = expand(np.zeros_like(parts), (self.sizes - ~self.closed) * parts + 1)
        left, t = self.column(curve, k // parts[curve]), (k % parts[curve] / parts[curve])[:, None]
        right, slope = self.neighbours[1][left], self.slope(rows)
        rest, dense = 1 - t, np.zeros((len(k), rows.shape[1]))
        hermite = rest**2 * (1 + 2 * t), t**2 * (1 + 2 * rest), t * rest**2, -rest * t**2
        for weight, values, at in zip(hermite, (rows, rows, slope, slope), (left, right) * 2):
            dense += weight * values.take(at, 0)
        curves = [dense[a:b] for a, b in pairwise([*np.flatnonzero(k == 0).tolist(), len(k)])]
        for index in np.flatnonzero(~self.closed):
            ends = [self.starts[index], self.starts[index] + self.sizes[index] - 1]
            pace = np.maximum(np.abs(slope[ends, :2]).max(axis=1, keepdims=True), self.spacing[index])
            tips = rows[ends] + slope[ends] * [[-1], [1]] * (0.5 + beyond / pace)
            curves[index] = np.concatenate([tips[:1], curves[index], tips[1:]])
        return curves


def in_view(xy: Array, seen: Array | None) -> Array:
    """Which places lie on the pixels that are `seen`, if not all are."""
    if seen is None:
        return np.ones(len(xy), bool)
    column, row = xy.astype(int).clip(0, np.subtract(seen.shape[::-1], 1)).T
    return np.asarray(seen[row, column])


def around(curves: Sequence[Array], spacing: Array | float, facing: Facing | None = None) -> Tube:
    """Columns about `spacing` apart along each curve."""
    counts = np.array([len(xy) for xy in curves])
    points, last = np.concatenate(curves)[:, :2], np.cumsum(counts) - 1
    first = last - counts + 1
    # All curves lie along one line, each a step beyond the one before.
    steps = np.hypot(*np.diff(points, axis=0).T)
    steps[last[:-1]] = 1
    along = np.append(0, steps.cumsum())
    if facing:
        along = np.maximum.accumulate((points - points[0]) @ (facing[1], -facing[0]))
    lengths = along[last] - along[first]
    sizes = np.maximum(np.rint(lengths / spacing), LEAST_COLUMNS).astype(int)
    curve, k = expand(np.zeros_like(sizes), sizes)
    places = along[first][curve] + (k + 0.5) * (lengths / sizes)[curve]
    xy = np.stack([np.interp(places, along, axis) for axis in points.T], axis=1)
    closed = (counts > 2) & (points[first] == points[last]).all(axis=1)
    return Tube(xy, sizes, closed, np.maximum(lengths / sizes, SHORTEST), facing)
