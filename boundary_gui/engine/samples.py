"""The data, as the user gives them and as the families see them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from . import tables
from .base import Array, Frame, InputError

MAX_POINTS = 10_000_000
LATTICE = (256, 1024)  # cells a side for points: powers of two, with about sixteen cells to a point
PADDING = 0.005  # of the points' extent, so that none lies on the frame
TAIL = 0.02  # the share of points, at either end of an axis, that may be strays
FAR = 3  # spans of the others from their middle: twelve deviations if they are Gaussian
LOTS = 1 << 16  # a split draws one of this many lots for each observation


@dataclass(frozen=True, eq=False)
class Points:
    """Scattered points of two classes. Of any two labels, the greater becomes 1 and the other 0."""

    x: Array
    y: Array
    label: Array

    def __post_init__(self) -> None:
        try:
            x, y, label = np.asarray(self.x, float), np.asarray(self.y, float), np.asarray(self.label)
        except (TypeError, ValueError):
            raise InputError("The points' x and y must be numbers.") from None
        if x.ndim != 1 or not x.shape == y.shape == label.shape:
            raise InputError("The points' x, y and label must be three lists of the same length.")
        if len(x) > MAX_POINTS:
            raise InputError(f"There are {len(x):,} points, and the limit is {MAX_POINTS:,}.")
        if label.dtype.kind == "O":
            label = np.array(label.tolist())
        if label.dtype.kind == "O" or not (np.isfinite(x) & np.isfinite(y) & (label == label)).all():
            raise InputError("Some points have a missing or infinite x, y or label.")
        classes = np.unique(label)
        if len(classes) > 2:
            raise InputError(f"The points must be of two classes, but have {len(classes)} different labels.")
        ones = label == classes[1] if len(classes) == 2 else label.astype(bool) & (label != -1)
        for name, value in (("x", x), ("y", y), ("label", ones.astype(np.uint8))):
            object.__setattr__(self, name, value)


@dataclass(frozen=True, eq=False)
class Sample:
    """Observations in [0, 1], gathered on a lattice: an image's pixels, or fine cells under points.

    Families work in the lattice's coordinates, in which the points' axes have lost their units.
    """

    sums: Array
    counts: Array
    frame: Frame
    binary: bool
    unit: tuple[float, float] = (0, 1)  # offset and span: the data's own value is offset + span * ours
    cell: Array | None = None  # for points, the flat index of the cell of each
    label: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.sums.shape[0], self.sums.shape[1]

    @property
    def lattice(self) -> Frame:
        return 0, 0, self.shape[1], self.shape[0]

    @property
    def scattered(self) -> bool:
        return self.cell is not None

    @cached_property
    def tables(self) -> tuple[Array, Array]:
        """The summed-area tables of the values and of their number."""
        return tables.accumulate(self.sums), tables.accumulate(self.counts)

    @property
    def n(self) -> int:
        return int(self.tables[1][-1, -1])

    @property
    def total(self) -> float:
        return float(self.tables[0][-1, -1])

    @cached_property
    def squares(self) -> float:
        if self.binary:
            return self.total
        return float(
            sum(np.square(self.sums[part], dtype=float).sum() for part in tables.chunks(*self.shape))
        )

    def edges(self, side: int) -> tuple[Array, Array]:
        """The row and column edges of a grid of nearly square cells, at most `side` along the longer axis."""
        share = min(side / max(self.shape), 1)
        rows, columns = (tables.partition(n, max(round(n * share), min(n, 8))) for n in self.shape)
        return rows, columns

    def blocks(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """The sum and the number of the values in each cell of the grid with these edges."""
        return tables.cells(self.tables[0], rows, columns), tables.cells(self.tables[1], rows, columns)

    def to_frame(self, xy: Array) -> Array:
        if not self.scattered:
            return xy
        share = xy / self.shape[::-1]
        return np.asarray((1 - share) * self.frame[:2] + share * self.frame[2:])

    def to_lattice(self, xy: Array) -> Array:
        low, high = np.array(self.frame[:2]), np.array(self.frame[2:])
        return np.asarray((xy - low) * (self.shape[::-1] / (high - low)))

    def lots(self, seed: int, block: int = 1) -> Array:
        """A random lot below LOTS for each point, or for each pixel with one lot to a square block."""
        rng = np.random.default_rng([seed, 3])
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
        if self.cell is None or self.label is None:
            return replace(self, sums=self.sums * keep, counts=self.counts & keep)
        return _binned(self.cell[keep], self.label[keep], self.shape[0], self.frame)

    def relabelled(self, rng: np.random.Generator) -> Sample:
        """The same places, with labels that are tosses of a coin."""
        if self.cell is None:
            return replace(self, sums=self.counts & rng.integers(0, 2, self.shape, bool), binary=True)
        return _binned(self.cell, rng.integers(0, 2, len(self.cell), np.uint8), self.shape[0], self.frame)


def from_points(points: Points) -> Sample:
    side = int(np.clip(2 ** round(np.log2(4 * np.sqrt(len(points.x)))), *LATTICE))
    limits, places = [], []
    for axis in (points.x, points.y):
        low, high = _extent(axis)
        limits.append((low, high))
        places.append(((axis - low) / (high - low) * side).clip(0, side - 1).astype(np.intp))
    (x0, x1), (y0, y1) = limits
    return _binned(places[1] * side + places[0], points.label, side, (x0, y0, x1, y1))


def _extent(axis: Array) -> tuple[float, float]:
    """The frame along one axis. Points far beyond all the rest count as on it, or they would squash those."""
    low, high = np.quantile(axis, (TAIL, 1 - TAIL), method="nearest")
    near = axis[np.abs(axis - (low + high) / 2) <= FAR * (high - low)] if high > low else axis
    low, high = float(near.min()), float(near.max())
    pad = PADDING * (high - low) if high > low else max(abs(low), 1) / 2
    return low - pad, high + pad


def _binned(cell: Array, label: Array, side: int, frame: Frame) -> Sample:
    sums, counts = (np.bincount(at, minlength=side**2).reshape(side, side) for at in (cell[label > 0], cell))
    return Sample(sums, counts, frame, True, cell=cell, label=label)
