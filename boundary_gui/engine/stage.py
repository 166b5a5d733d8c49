"""What a family is given: a sample, its levels, and a chart or rough curves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .base import Array
from .charts import strip
from .charts.horizon import Horizon
from .models import Trace
from .samples import Sample

Shade = Callable[[Sample], Sample]


@dataclass(frozen=True, eq=False)
class Stage:
    sample: Sample
    levels: tuple[float, float]  # on the sample's scale
    cut: float  # the mean at which the boundary lies
    geometry: str
    found: bool  # whether the data show a boundary
    chart: strip.Chart = field(default_factory=lambda: Horizon(upright=True))
    rough: tuple[Array, ...] = ()  # the pilot's curves, the longest first
    shade: Shade | None = None  # what has evened out the light of `sample`, for any other to be judged alike
    seed: int = 0
    memo: dict[str, Any] = field(default_factory=dict, init=False)  # work that a family's sizes share

    @cached_property
    def tables(self) -> tuple[Array, Array]:
        """The summed-area tables of the values and of their number, in the chart."""
        return self.chart.tables(self.sample)

    @cached_property
    def strip(self) -> Array:
        return strip.gains(*self.tables, self.cut, self.chart.sign)

    @property
    def columns(self) -> int:
        return len(self.tables[0]) - 1

    @property
    def heights(self) -> int:
        """The greatest height; the least is 0."""
        return int(self.tables[0].shape[1]) - 1

    def staircase(self, edges: Array, heights: Array) -> Trace:
        """The curve with these heights between these edges."""
        u, v = edges.repeat(2)[1:-1], heights.repeat(2)
        turns = np.r_[True, (np.diff(heights) != 0).repeat(2), True]
        breaks = self.chart.place(edges[1:-1], (heights[:-1] + heights[1:]) / 2)
        return Trace(self.chart.curve(u[turns], v[turns]), len(heights), len(heights), breaks)
