"""The coarse grid on which readings are proposed and judged."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import ndimage, sparse

from ..base import Array
from ..progress import report

CELLS = 100 * 100  # enough to show what a person sees in a thumbnail, and few enough to try many masks
FINEST = 2  # pixels to a cell's side
FEWEST = 12  # cells across a narrow image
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
        if self.whole:
            return self._shrunk(image)
        valid, cover = (a if image.ndim == 2 else a[..., None] for a in (self.valid, self._cover))
        means = self._shrunk(np.where(valid, image, 0)) / np.maximum(cover, UNCOVERED)
        return np.asarray(means[self._nearest])

    def spread(self, values: Array) -> Array:
        """The cells' values at every pixel, by linear interpolation."""
        report()
        down, across = map(_tents, self.valid.shape, self.shape)
        return np.asarray(down @ (across @ values.T.astype(np.float32)).T)

    def above(self, values: Array) -> Array:
        """The pixels at which the cells' values are positive."""
        return self.spread(values) > 0

    @cached_property
    def _cover(self) -> Array:
        return np.ones(self.shape, np.float32) if self.whole else self._shrunk(self.valid)

    @cached_property
    def _nearest(self) -> tuple[Array, ...]:
        return tuple(ndimage.distance_transform_edt(~self.known, return_distances=False, return_indices=True))

    def _shrunk(self, image: Array) -> Array:
        for cells in self.shape:
            report()
            lines = image.astype(np.float32, "C", copy=False).reshape(len(image), -1)
            image = (_averages(len(image), cells) @ lines).reshape(cells, *image.shape[1:]).swapaxes(0, 1)
        return np.ascontiguousarray(image)


@lru_cache(maxsize=8)
def _tents(pixels: int, cells: int) -> sparse.csr_array:
    """The (pixels, cells) weights of linear interpolation."""
    place = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    before, share = np.divmod(place, 1)
    neighbours = np.stack([before, np.minimum(before + 1, cells - 1)], axis=1).astype(int)
    weights = np.stack([1 - share, share], axis=1).astype(np.float32)
    return sparse.csr_array((weights.ravel(), neighbours.ravel(), 2 * np.arange(pixels + 1)), (pixels, cells))


@lru_cache(maxsize=8)
def _averages(pixels: int, cells: int) -> sparse.csc_array:
    """The (cells, pixels) weights of means. They are tents too, since boxes would give moiré."""
    tents = _tents(pixels, cells)
    totals = np.bincount(tents.indices, tents.data).astype(np.float32)
    return sparse.csc_array(
        (tents.data / totals[tents.indices], tents.indices, tents.indptr), (cells, pixels)
    )


def grey_of(planes: Array) -> Array:
    """The mean of the channels; a lone channel as it is."""
    if planes.shape[2] == 1:
        return planes[..., 0]
    total = planes[..., 0].astype(np.float32)
    for channel in range(1, planes.shape[2]):
        total += planes[..., channel]
    total /= planes.shape[2]
    return total


def grown(mask: Array) -> Array:
    """The mask and its four neighbours."""
    grown = mask.copy()
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        grown[one] |= mask[other]
        grown[other] |= mask[one]
    return grown
