"""The connected regions of many masks at once, found from the runs of cells along their rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..base import Array
from ..progress import report


@dataclass(frozen=True, eq=False)
class Regions:
    """Both sides of (masks, rows, columns) masks. The arrays have an entry for each run."""

    shape: tuple[int, ...]
    start: Array  # its first cell, counted through all the masks
    length: Array
    mask: Array  # the number of its mask
    touching: Array  # (runs, 3): those above, below and before its first cell; itself at the frame
    side: Array

    @staticmethod
    def of(masks: Array) -> Regions:
        _, rows, columns = masks.shape
        cells = masks.ravel()
        first = np.append(True, cells[1:] != cells[:-1])
        first[::columns] = True
        start = np.flatnonzero(first)
        length, run = np.diff(start, append=len(cells)), np.arange(len(start), dtype=np.int32)
        line, column = np.divmod(start, columns)
        mask, row = np.divmod(line, rows)
        # Of two runs that touch, one starts beside the other.
        run_at = run.repeat(length)
        above, below = run_at[start - columns * (row > 0)], run_at[start + columns * (row < rows - 1)]
        touching = np.stack([above, below, run - (column > 0)], axis=1)
        return Regions(masks.shape, start, length, mask, touching, cells[start])

    @property
    def masks(self) -> Array:
        return self.side.repeat(self.length).reshape(self.shape)

    def sums(self, fields: Array, which: Array) -> Array:
        """Each run's sum over one of (fields, rows, columns); `which` says which for each mask."""
        before = np.append(0, fields.cumsum(dtype=float))
        first = self.start + (which[self.mask] - self.mask) * fields[0].size
        return np.asarray(before[first + self.length] - before[first])

    def without(self, weights: Array, least: Array | float) -> Regions:
        """With each region whose runs weigh less than `least` given to the side round it.

        Weights may be (2, runs), for a run on the low and on the high side. The rarer side goes first.
        """
        regions, weights = self, np.broadcast_to(weights, (2, len(self.side)))
        share = (np.bincount(self.mask, self.length * self.side) / np.prod(self.shape[1:]))[self.mask]
        rarer = share < 0.5
        for side in (rarer, ~rarer):
            light = regions._totals(np.where(side, weights[1], weights[0])) < least
            regions = regions._flipped(light & (regions.side == side))
        return regions

    def as_outlines(self) -> Regions:
        """The largest high region of each mask, with its holes filled."""
        areas = self._totals(self.length) * self.side
        largest = np.lexsort((-areas, self.mask))[np.flatnonzero(np.diff(self.mask, prepend=-1))]
        one = self._flipped(self.side & (self._labels != self._labels[largest][self.mask]))
        ends_row = (self.start + self.length) % self.shape[2] == 0
        at_frame = ends_row | (self.touching == np.arange(len(self.side))[:, None]).any(axis=1)
        return one._flipped(~one.side & (one._totals(at_frame) == 0))

    def holding(self, cells: Array) -> Array:
        """The masks of only those high regions that hold one of these cells, counted like `start`."""
        held = np.isin(self._labels, self._labels[np.searchsorted(self.start, cells, "right") - 1])
        return self._flipped(self.side & ~held).masks

    def _flipped(self, runs: Array) -> Regions:
        return replace(self, side=self.side ^ runs) if runs.any() else self

    def _totals(self, weights: Array) -> Array:
        """For each run, the weight of its whole region."""
        return np.asarray(np.bincount(self._labels, weights)[self._labels])

    @cached_property
    def _labels(self) -> Array:
        report()
        count = len(self.side)
        run = np.arange(count + 1, dtype=np.int32)
        links = np.where(self.side[self.touching] == self.side[:, None], self.touching, run[:-1, None])
        graph = sparse.csr_array((np.ones(links.size), links.ravel(), 3 * run), (count, count))
        return np.asarray(connected_components(graph, directed=False)[1], np.intp)
