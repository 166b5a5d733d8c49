"""A chart in fixed coordinates, where the boundary is one horizon and least squares can be solved exactly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base import Array
from ..evidence.sample import Sample
from ..geometry import tables, winding
from ..geometry.curves import frame_ring
from ..progress import report
from ..result import Candidate, Complexity
from .horizon import Horizon
from .plane import TIE, Candidates, Chart, Model, Tally, gains
from .polar import Polar

Coordinates = Horizon | Polar


@dataclass(frozen=True, eq=False, kw_only=True)
class RigidChart(Chart):
    coordinates: Coordinates

    @property
    def tables(self) -> tuple[Array, Array]:
        """The summed-area tables of the values and of their number, indexed by (u, v)."""
        return unrolled(self.sample, self.coordinates)

    @cached_property
    def strip(self) -> Array:
        """Entry (u, v) is the gain, up to a factor 2(b - a), of height v in all columns before u."""
        return gains(*self.tables, self.cut, self.coordinates.sign)

    @property
    def columns(self) -> int:
        return len(self.tables[0]) - 1

    @property
    def heights(self) -> int:
        """The greatest height; the least is 0."""
        return int(self.tables[0].shape[1]) - 1

    def staircase(self, model: Model, edges: Array, heights: Array, complexity: Complexity) -> Candidate:
        """The curve with these heights between these edges."""
        u, v = edges.repeat(2)[1:-1], heights.repeat(2)
        turns = np.r_[True, (np.diff(heights) != 0).repeat(2), True]
        breaks = self.coordinates.place(edges[1:-1], (heights[:-1] + heights[1:]) / 2)
        xy = self.coordinates.curve(u[turns], v[turns])
        return model.fitted(model.size, xy=xy, breaks=breaks, complexity=complexity)

    def tallies(self, pictures: Sequence[Candidates], sample: Sample) -> list[Tally]:
        found = []
        for (candidate,) in pictures:
            report()
            assert candidate.xy is not None
            rings = winding.outlines([candidate.xy], frame_ring(sample.lattice))
            total, count = tables.enclosed(sample.tables, rings).sum(axis=1)
            found.append(self.two_levels(total, count, sample))
        return found


def unrolled(sample: Sample, coordinates: Coordinates) -> tuple[Array, Array]:
    """The sample's tables in these coordinates. They are kept, as polar ones cost a pass over the image."""
    key = replace(coordinates, sign=1)
    if key not in sample.unrolled:
        sample.unrolled[key] = coordinates.tables(sample)
    return sample.unrolled[key]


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
