"""The strip: the gain of putting the boundary at (u, v), which is all that a rigid family sees."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from .. import tables
from ..base import Array
from ..samples import Sample

TIE = 1e-7  # gains closer than this differ only by rounding in the table


class Chart(Protocol):
    @property
    def geometry(self) -> str: ...

    @property
    def sign(self) -> int:
        """1 if the high level lies at small v, and -1 if it lies at great v."""

    def tables(self, sample: Sample) -> tuple[Array, Array]:
        """The sample's summed-area tables, indexed by (u, v)."""

    def place(self, u: Array, v: Array) -> Array:
        """The lattice's x and y at these places."""

    def curve(self, u: Array, v: Array) -> Array:
        """The boundary through these places, from the first u to the last, with the high level inside."""


def gains(sums: Array, counts: Array, cut: float, sign: int = 1) -> Array:
    """The strip: entry (u, v) is the gain, up to a factor 2(b - a), of height v in all columns before u."""
    strip = np.empty(sums.shape)
    for part in tables.chunks(*sums.shape):
        np.multiply(counts[part], -sign * cut, out=strip[part])
        strip[part] += sign * sums[part]
    return strip


def best_heights(strip: Array, edges: Array) -> Array:
    """The best height of each piece. Of tied heights the middle one is taken, or the fit would be biased."""
    heights, blank = np.empty(len(edges) - 1, int), np.empty(len(edges) - 1, bool)
    for part in tables.chunks(len(heights), strip.shape[1]):
        gain = strip[edges[1:][part]]
        gain -= strip[edges[part]]
        piece, height = np.divmod(np.flatnonzero(gain >= gain.max(axis=1)[:, None] - TIE), gain.shape[1])
        ties = np.bincount(piece)
        heights[part], blank[part] = height[ties.cumsum() - ties + ties // 2], ties == gain.shape[1]
    if blank.any() and not blank.all():  # a piece without data follows its neighbours
        heights[blank] = np.interp(np.flatnonzero(blank), np.flatnonzero(~blank), heights[~blank]).round()
    return heights
