"""The coarse grid on which readings are proposed and judged."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, sparse

from ..base import Array
from ..progress import report

CELLS = 200 * 200  # enough to show what a person sees in a thumbnail, and few enough to try many masks
FEWEST = 16  # cells across a narrow image
TRUNCATE = 3  # standard deviations of a smoothing
UNCOVERED = 1e-6  # share of a cell that stands in for none


@dataclass(frozen=True, eq=False)
class Cells:
    """Nearly square cells that tile the image exactly, so that flipping the image flips the grid."""

    valid: Array  # of the pixels

    @cached_property
    def shape(self) -> tuple[int, int]:
        side = max(np.sqrt(self.valid.size / CELLS), 1)
        rows, columns = (max(round(n / side), min(n, FEWEST)) for n in self.valid.shape)
        return rows, columns

    @cached_property
    def side(self) -> float:
        """Of a cell, in pixels."""
        return float(np.sqrt(self.valid.size / np.prod(self.shape)))

    @cached_property
    def known(self) -> Array:
        """The cells that are mostly valid."""
        return np.asarray(self._cover >= self._cover.max() / 2)

    def mean(self, image: Array) -> Array:
        """Each cell's mean over its valid pixels. An unknown cell repeats the nearest known one."""
        means = self._shrunk(np.where(self.valid, image, 0)) / np.maximum(self._cover, UNCOVERED)
        return np.asarray(means[self._nearest])

    def spread(self, values: Array) -> Array:
        """The cells' values at every pixel, by linear interpolation."""
        report()
        down, across = map(_tents, self.valid.shape, self.shape)
        return np.asarray(down @ (across @ values.T.astype(np.float32)).T)

    @cached_property
    def _cover(self) -> Array:
        return self._shrunk(self.valid)

    @cached_property
    def _nearest(self) -> tuple[Array, ...]:
        return tuple(ndimage.distance_transform_edt(~self.known, return_distances=False, return_indices=True))

    def _shrunk(self, image: Array) -> Array:
        report()
        down, across = (_tents(n, cells).T for n, cells in zip(image.shape, self.shape))
        total = (across @ (down @ image.astype(np.float32, copy=False)).T).T
        return np.asarray(total / np.outer(down.sum(axis=1), across.sum(axis=1)))


def _tents(pixels: int, cells: int) -> sparse.csr_array:
    """The (pixels, cells) weights of linear interpolation. Averaging by them, too, avoids moiré."""
    place = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    before, share = np.divmod(place, 1)
    neighbours = np.r_[before, np.minimum(before + 1, cells - 1)].astype(int)
    weights = np.r_[1 - share, share].astype(np.float32)
    return sparse.csr_array((weights, (np.tile(np.arange(pixels), 2), neighbours)), (pixels, cells))


def blur(values: Array, width: float) -> Array:
    """Gaussian smoothing."""
    report()
    return np.asarray(ndimage.gaussian_filter(values, width, output=np.float32, truncate=TRUNCATE))
