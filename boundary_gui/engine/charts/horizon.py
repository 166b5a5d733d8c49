"""The image itself as coordinates: u is x and v is y, or the other way round."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..evidence.sample import Sample


@dataclass(frozen=True)
class Horizon:
    upright: bool  # whether the boundary runs down the image
    sign: int = 1  # 1 if the high level lies at small v, and -1 if it lies at great v
    geometry = "horizon"

    def tables(self, sample: Sample) -> tuple[Array, Array]:
        sums, counts = sample.tables
        return (sums, counts) if self.upright else (sums.T, counts.T)

    def place(self, u: Array, v: Array) -> Array:
        """The lattice's x and y at these places."""
        return np.stack([v, u] if self.upright else [u, v], axis=1, dtype=float)

    def curve(self, u: Array, v: Array) -> Array:
        """The boundary through these places, directed so that the high level is inside."""
        return self.place(u, v)[:: self.sign if self.upright else -self.sign]
