"""The data as every later step sees them: values in [0, 1] on a lattice."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base import Array, Frame
from ..geometry import tables, winding
from ..geometry.curves import frame_ring
from ..geometry.runs import RunningSum
from ..geometry.surface import Surface, centres

LOTS = 1 << 16  # a split draws one of this many lots for each observation
LOTS_STREAM = 3  # keeps a split's random numbers apart from others of the same seed
FINE = 256  # cells a side on which a smooth surface is compared with the data
FEWEST_CELLS = 8  # across a grid, however narrow the image


@dataclass(frozen=True, eq=False)
class Sample:
    """An image's pixels, or fine cells under points.

    Fits are made in the lattice's coordinates, in which a crop starts at 0 and points' axes have no units.
    """

    sums: Array  # of the values in each cell; 0 where it has none
    seen: Array | None  # the number of values in each cell; None if each has one
    frame: Frame  # what the lattice covers, in the data's own coordinates
    binary: bool
    offset: float = 0  # the data's own value is offset + span * ours
    span: float = 1
    cell: Array | None = None  # for points, the flat index of the cell of each
    label: Array | None = None
    xy: Array | None = None  # and its place, in the data's own coordinates
    source: Any = ...  # the index that takes its pixels or points from all that were given
    unrolled: dict[Hashable, tuple[Array, Array]] = field(default_factory=dict, init=False)  # by chart
    _blocks: dict[int, tuple[Array, Array]] = field(default_factory=dict, init=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.sums.shape[0], self.sums.shape[1]

    @property
    def lattice(self) -> Frame:
        return 0, 0, self.shape[1], self.shape[0]

    @property
    def scattered(self) -> bool:
        return self.cell is not None

    @property
    def counts(self) -> Array:
        return np.broadcast_to(True, self.shape) if self.seen is None else self.seen

    @cached_property
    def tables(self) -> tuple[Array, Array]:
        """The summed-area tables of the values and of their number."""
        return tables.accumulate(self.sums), tables.accumulate(self.counts)

    @cached_property
    def running(self) -> tuple[RunningSum, RunningSum]:
        """The running sums of the same, which take far less time and memory to make."""
        return RunningSum(self.sums), RunningSum(self.seen)

    @cached_property
    def total(self) -> float:
        return float(self.running[0].before(np.array([self.sums.size]))[0])

    @cached_property
    def n(self) -> int:
        return self.sums.size if self.seen is None else int(self.seen.sum())

    @property
    def mean(self) -> float:
        return self.total / max(self.n, 1)

    @cached_property
    def squares(self) -> float:
        if self.binary:
            return self.total
        parts = (self.sums[part] for part in tables.chunks(*self.shape))
        return float(sum(np.square(part, dtype=float).sum() for part in parts))

    def edges(self, side: int) -> tuple[Array, Array]:
        """The row and column edges of a grid of nearly square cells, at most `side` along the longer axis."""
        share = min(side / max(self.shape), 1)
        rows, columns = (tables.partition(n, max(round(n * share), min(n, FEWEST_CELLS))) for n in self.shape)
        return rows, columns

    def cells(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """The sum and the number of the values in each cell of the grid with these edges."""
        return tables.cells(self.tables[0], rows, columns), tables.cells(self.tables[1], rows, columns)

    def under(self, surface: Surface) -> tuple[Array, Array, Array]:
        """For each cell of a surface that holds values: their sum, their number and the surface's mean."""
        if surface.exact and self.xy is not None and self.label is not None:
            return self.label.astype(float), np.ones(self.n), surface.exact(self.xy)
        grid, means = (surface.rows, surface.columns), surface.means
        if surface.smooth and max(means.shape) < min(FINE, max(self.shape)):
            grid = self.edges(FINE)
            means = surface.on(centres(grid[1]), centres(grid[0]))
        sums, counts = self.cells(*grid)
        return sums[counts > 0], counts[counts > 0], means[counts > 0]

    def blocks(self, side: int) -> tuple[Array, Array]:
        """As `cells`, for squares of `side` pixels, a power of two. They are summed from any finer ones."""
        if side not in self._blocks:
            finer = max((known for known in self._blocks if known < side), default=1)
            if finer > 1:
                total, count = (tables.block_sums(part, side // finer) for part in self._blocks[finer])
            elif self.seen is not None:
                total, count = tables.block_sums(self.sums, side), tables.block_sums(self.seen, side)
            else:
                total = tables.block_sums(self.sums, side)
                tall, wide = (np.minimum(n - np.arange(0, n, side), side) for n in self.shape)
                count = np.outer(tall.astype(np.float32), wide.astype(np.float32))
            self._blocks[side] = total, count
        return self._blocks[side]

    def inside(self, curves: Sequence[Array]) -> Array:
        """The cells on the high side of curves that are in the lattice's coordinates."""
        return winding.fill(winding.outlines(curves, frame_ring(self.lattice)), self.lattice, self.shape)

    def to_frame(self, xy: Array) -> Array:
        if not self.scattered:
            return xy + self.frame[:2] if any(self.frame[:2]) else xy
        share = xy / self.shape[::-1]
        return np.asarray((1 - share) * self.frame[:2] + share * self.frame[2:])

    def to_lattice(self, xy: Array) -> Array:
        low, high = np.array(self.frame[:2]), np.array(self.frame[2:])
        return np.asarray((xy - low) * (self.shape[::-1] / (high - low)))

    def lots(self, seed: int, block: int = 1) -> Array:
        """A random lot below LOTS for each point, or for each pixel with one lot to a square block."""
        rng = np.random.default_rng([seed, LOTS_STREAM])
        size = self.cell.shape if self.cell is not None else tuple(-(-n // block) for n in self.shape)
        count = int(np.prod(size))
        if count > LOTS:
            lots = rng.integers(0, LOTS, size, np.uint16)
        else:  # few are dealt evenly, so that no part comes out empty
            lots = (rng.permutation(count) * LOTS // count).astype(np.uint16).reshape(size)
        if self.scattered or block == 1:
            return lots
        return lots.repeat(block, 0).repeat(block, 1)[: self.shape[0], : self.shape[1]]

    def part(self, keep: Array) -> Sample:
        """The pixels or points that `keep` marks."""
        if self.cell is None or self.label is None or self.xy is None:
            return replace(self, sums=self.sums * keep, seen=self.counts & keep)
        part = gathered(self.cell[keep], self.label[keep], self.shape[0], self.frame)
        return replace(part, xy=self.xy[keep])

    def relabelled(self, rng: np.random.Generator) -> Sample:
        """The same places, with labels that are tosses of a coin."""
        if self.cell is None:
            tosses = self.counts & rng.integers(0, 2, self.shape, bool)
            return replace(self, sums=tosses.view(np.uint8), binary=True)
        return gathered(self.cell, rng.integers(0, 2, len(self.cell), np.uint8), self.shape[0], self.frame)


def gathered(cell: Array, label: Array, side: int, frame: Frame) -> Sample:
    """Labels that lie in these flat cells of a square lattice."""
    sums, counts = (np.bincount(at, minlength=side**2).reshape(side, side) for at in (cell[label > 0], cell))
    return Sample(sums, counts, frame, True, cell=cell, label=label)
