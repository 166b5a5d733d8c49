"""The coarse grid on which readings are proposed and judged."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base import Array
from ..geometry.tents import averaged, enlarged

CELLS = 100 * 100  # enough to show what a person sees in a thumbnail, and few enough to try many masks
FINEST = 2  # pixels to a cell's side
FEWEST = 12  # cells across a narrow image
ROWS = 8  # of pixels to a cell, that its mean is read from: with all their columns, they leave little noise
UNCOVERED = 1e-6  # share of a cell that stands in for none


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells that tile the image exactly, so that flipping the image flips the grid."""

    valid: Array  # of the pixels
    shape: tuple[int, int]

    @staticmethod
    def over(valid: Array, split: int = 1) -> Cells:
        """Nearly square cells, each of which may be split in both directions."""
        side = max(np.sqrt(valid.size / CELLS), FINEST) / split
        rows, columns = (max(round(n / side), min(n, FEWEST)) for n in valid.shape)
        return Cells(valid, (rows, columns))

    @cached_property
    def side(self) -> float:
        """Of a cell, in pixels."""
        return float(np.sqrt(self.valid.size / np.prod(self.shape)))

    @cached_property
    def whole(self) -> bool:
        return bool(self.valid.all())

    @cached_property
    def known(self) -> Array:
        """The cells that are mostly valid."""
        return np.asarray(self._cover >= self._cover.max() / 2)

    def mean(self, image: Array) -> Array:
        """Each cell's mean over its valid pixels. An unknown cell repeats the nearest known one.

        The image may have channels, as its last axis.
        """
        rows = self.rows(ROWS)
        if self.whole:
            return averaged(image[rows], self.shape)
        valid, cover = (a if image.ndim == 2 else a[..., None] for a in (self.valid[rows], self._cover))
        means = averaged(np.where(valid, image[rows], 0), self.shape) / np.maximum(cover, UNCOVERED)
        return np.asarray(means[self._nearest])

    def rows(self, least: int) -> Array | slice:
        """Evenly spaced rows of pixels, at least so many to a cell."""
        height = len(self.valid)
        count = height // max(height // (least * self.shape[0]), 1)
        return (2 * np.arange(count) + 1) * height // (2 * count) if count < height else slice(None)

    def spread(self, values: Array) -> Array:
        """The cells' values at every pixel, by linear interpolation."""
        return enlarged(values, self.valid.shape)

    def above(self, values: Array) -> Array:
        """The pixels at which the cells' values are positive."""
        return self.spread(values) > 0

    @cached_property
    def _cover(self) -> Array:
        """The share of each cell that is valid."""
        return np.ones(self.shape) if self.whole else averaged(self.valid[self.rows(ROWS)], self.shape)

    @cached_property
    def _nearest(self) -> tuple[Array, ...]:
        return tuple(ndimage.distance_transform_edt(~self.known, return_distances=False, return_indices=True))


def grey_of(planes: Array) -> Array:
    """The mean of the channels; a lone channel as it is."""
    if planes.shape[2] == 1:
        return planes[..., 0]
    total = planes[..., 0].astype(np.float32)
    for channel in range(1, planes.shape[2]):
        total += planes[..., channel]
    total /= planes.shape[2]
    return total


def grown(mask: Array, steps: int = 1) -> Array:
    """The mask and its four neighbours, so many times: `binary_dilation`, but ten times as quick."""
    for _ in range(steps):
        before, mask = mask, mask.copy()
        for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
            mask[one] |= before[other]
            mask[other] |= before[one]
    return mask
