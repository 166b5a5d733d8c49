"""A mask's outline as weighted cells, along which fields are averaged."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from .cells import blur

FAINTEST = 0.1  # slope of the smoothed mask, 0.4 on the outline, down to which a cell counts as on it
STRETCH = 11  # cells of outline that are judged together; from 6 to 24 made no difference


@dataclass(frozen=True, eq=False)
class CellOutline:
    rows: Array
    columns: Array
    normal: Array  # (2, cells), towards the mask's high side
    length: Array  # that each cell stands for
    stretch: Array  # the number of each cell's stretch, from 0

    @classmethod
    def of(cls, high: Array, known: Array) -> CellOutline:
        slope = np.array(np.gradient(blur(high, 1)))
        size = np.hypot(*slope)
        rows, columns = np.nonzero((size > FAINTEST) & known)
        # Tiles are laid out from the centre, so that a flip maps them onto each other.
        down, across = (np.rint((at - (n - 1) / 2) / STRETCH) for at, n in zip((rows, columns), high.shape))
        _, stretch = np.unique(down * high.shape[1] + across, return_inverse=True)
        length = size[rows, columns]
        return cls(rows, columns, slope[:, rows, columns] / length, length, stretch)

    def across(self, field: Array) -> Array:
        """The normal part of a (..., 2, rows, columns) field."""
        return np.asarray((field[..., self.rows, self.columns] * self.normal).sum(axis=-2))

    def bend(self, field: Array) -> Array:
        """The normal part of a (2, 2, rows, columns) field."""
        return np.asarray((self.across(field) * self.normal).sum(axis=0))

    def mean(self, values: Array) -> float:
        return float(values @ self.length / self.length.sum())

    def by_stretch(self, values: Array) -> Array:
        """At each cell, the mean over its stretch."""
        total, length = (np.bincount(self.stretch, w) for w in (values * self.length, self.length))
        return np.asarray((total / length)[self.stretch])
