"""The image itself as a chart: u is x and v is y, or the other way round."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..samples import Sample


@dataclass(frozen=True)
class Horizon:
    upright: bool  # whether the boundary runs down the image
    sign: int = 1
    geometry = "horizon"

    def tables(self, sample: Sample) -> tuple[Array, Array]:
        sums, counts = sample.tables
        return (sums, counts) if self.upright else (sums.T, counts.T)

    def place(self, u: Array, v: Array) -> Array:
        return np.stack([v, u] if self.upright else [u, v], axis=1, dtype=float)

    def curve(self, u: Array, v: Array) -> Array:
        return self.place(u, v)[:: self.sign if self.upright else -self.sign]
