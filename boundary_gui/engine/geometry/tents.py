"""Between pixels and the cells of a coarser grid, by the weights of linear interpolation."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy import sparse

from ..base import Array
from ..progress import report


def enlarged(cells: Array, shape: tuple[int, ...], side: int | None = None) -> Array:
    """Values at the centres of cells, at every pixel of an image of this shape.

    The cells tile it exactly, unless they are squares of a given `side` that start at its top left.
    """
    report()
    down, across = (
        _tents(pixels, count, side or pixels / count) for pixels, count in zip(shape, cells.shape)
    )
    return np.asarray(down @ (across @ cells.T.astype(np.float32)).T)


def averaged(image: Array, shape: tuple[int, int]) -> Array:
    """Means of a (rows, columns, ...) image over cells that tile it exactly. Boxes would give moiré."""
    for count in shape:
        report()
        lines = image.astype(np.float32, "C", copy=False).reshape(len(image), -1)
        image = (_averages(len(image), count) @ lines).reshape(count, *image.shape[1:]).swapaxes(0, 1)
    return np.ascontiguousarray(image)


@lru_cache(maxsize=8)
def _tents(pixels: int, cells: int, side: float) -> sparse.csr_array:
    """The (pixels, cells) weights, which add up to 1 at each pixel."""
    place = np.clip((np.arange(pixels) + 0.5) / side - 0.5, 0, cells - 1)
    before, share = np.divmod(place, 1)
    neighbours = np.stack([before, np.minimum(before + 1, cells - 1)], axis=1).astype(int)
    weights = np.stack([1 - share, share], axis=1).astype(np.float32)
    return sparse.csr_array((weights.ravel(), neighbours.ravel(), 2 * np.arange(pixels + 1)), (pixels, cells))


@lru_cache(maxsize=8)
def _averages(pixels: int, cells: int) -> sparse.csc_array:
    """The (cells, pixels) weights, which add up to 1 in each cell."""
    tents = _tents(pixels, cells, pixels / cells)
    weights = tents.data / np.bincount(tents.indices, tents.data).astype(np.float32)[tents.indices]
    return sparse.csc_array((weights, tents.indices, tents.indptr), (cells, pixels))
