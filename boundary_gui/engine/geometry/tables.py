"""Summed-area tables. Entry (r, c) is the sum of the first r rows and c columns of an image."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..base import Array
from ..progress import report
from . import winding
from .curves import expand

CHUNK = 1 << 18  # elements a pass: they stay in the cache, and a cancellation is seen within milliseconds


def chunks(rows: int, width: int) -> Iterator[slice]:
    """Slices that cover `rows` rows of this width, with a chance to cancel before each."""
    step = max(CHUNK // max(width, 1), 1)
    for start in range(0, rows, step):
        report()
        yield slice(start, min(start + step, rows))


def accumulate(image: Array) -> Array:
    """The table of an image. Whole numbers, which here are labels or counts, are summed exactly."""
    rows, columns = image.shape
    table = np.zeros((rows + 1, columns + 1), float if image.dtype.kind == "f" else np.int32)
    for part in chunks(rows, columns):
        block = table[part.start : part.stop + 1]
        np.cumsum(image[part], axis=1, dtype=table.dtype, out=block[1:, 1:])
        np.cumsum(block, axis=0, out=block)
    return table


def partition(length: int, pieces: int) -> Array:
    """The edges of equal pieces: piece k starts at floor(k * length / pieces)."""
    return np.arange(pieces + 1) * length // pieces


def cells(table: Array, rows: Array, columns: Array) -> Array:
    """The sum over each cell of the grid with these edges."""
    return np.diff(np.diff(table[rows[:, None], columns], axis=0), axis=1)


def before(coordinate: Array, count: int) -> Array:
    """How many of `count` pixel centres lie before each coordinate."""
    return np.asarray(np.ceil(coordinate - 0.5).clip(0, count), np.intp)


def enclosed(tables: Sequence[Array], rings: Sequence[Array]) -> Array:
    """Each table's exact sum over the pixels inside each ring, negative for a hole, by Green's theorem."""
    rows, columns = np.subtract(tables[0].shape, 1)
    start, end, ring = winding.edges(rings)
    first, last = before(start[:, 1], rows), before(end[:, 1], rows)
    # An edge is a stair for each row that it crosses, but an upright one is a single tall stair.
    span = np.abs(last - first)
    tall = np.where(start[:, 0] == end[:, 0], np.maximum(span, 1), 1)
    edge, row = expand(np.minimum(first, last), span // tall)
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    column, below = before(x + (row + 0.5 - y) / dy * dx, columns), row + tall[edge]
    stairs = (np.sign(dy) * (table[below, column] - table[row, column]) for table in tables)
    return np.array([np.bincount(ring[edge], sums, len(rings)) for sums in stairs])


def block_sums(values: Array, side: int) -> Array:
    """Sums over squares of `side`; those at the bottom and right may be cut short."""
    if side == 1:
        return np.asarray(values, np.float32)
    rows, columns = values.shape
    sums = np.zeros((-(-rows // side), -(-columns // side)), np.float32)
    for part in chunks(len(sums), columns * side):
        slab, out = values[part.start * side : part.stop * side], sums[part]
        down: Array = slab[::side].astype(np.uint16 if values.itemsize == 1 else np.float32)
        for k in range(1, side):
            down[: len(slab[k::side])] += slab[k::side]
        for k in range(side):
            out[:, : down[:, k::side].shape[1]] += down[:, k::side]
    return sums
