"""The outlines of many masks at once, as weighted corners along which fields are averaged."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from .steps import slopes

STRETCH = 5.5  # cells of outline that are judged together; from 3 to 12 made no difference


@dataclass(frozen=True, eq=False)
class Outlines:
    """Each outline is cut into stretches by the tiles of a grid."""

    count: int  # of the masks
    corner: Array  # the number of each corner that an outline passes, counted along the rows
    normal: Array  # (2, corners): towards the high side, and as long as the outline there
    stretch: Array  # the number of each corner's stretch
    mask: Array  # of each stretch
    length: Array  # of each stretch

    @staticmethod
    def of(highs: Array, seen: Array) -> Outlines:
        """Of (masks, rows, columns), on the corners that are `seen`."""
        slope = slopes(highs.view(np.int8)).reshape(2, -1)
        passed = np.flatnonzero((slope[0] | slope[1]).astype(bool).reshape(len(highs), -1) & seen.ravel())
        mask, corner = np.divmod(passed, seen.size)
        normal = slope.take(passed, axis=1) * np.float32(0.5)
        # Tiles are laid out from the centre, so that a flip maps them onto each other.
        down, across = (np.rint((np.arange(n) - (n - 1) / 2) / STRETCH).astype(int) for n in seen.shape)
        tiles = (down - down[0])[:, None] * (1 - 2 * across[0]) + across - across[0]
        count = tiles[-1, -1] + 1
        tile = mask * count + tiles.take(corner)
        length = np.bincount(tile, np.sqrt(np.square(normal).sum(axis=0)))
        used = np.flatnonzero(length)
        return Outlines(
            len(highs), corner, normal, ((length > 0).cumsum() - 1)[tile], used // count, length[used]
        )

    def across(self, field: Array) -> Array:
        """Each stretch's mean of the normal part of a (2, ...) field."""
        return self._means((field.reshape(2, -1).take(self.corner, axis=1) * self.normal).sum(axis=0))

    def bend(self, field: Array) -> Array:
        """Each stretch's mean of the normal part of a (2, 2, ...) field."""
        values = field.reshape(2, 2, -1).take(self.corner, axis=2) * self.normal[:, None] * self.normal
        return self._means(values.sum(axis=(0, 1)) / np.sqrt(np.square(self.normal).sum(axis=0)))

    def totals(self, values: Array | float = 1) -> Array:
        """The integral along each outline of its stretches' values."""
        return np.bincount(self.mask, values * self.length, self.count)

    def _means(self, values: Array) -> Array:
        return np.asarray(np.bincount(self.stretch, values) / self.length)
