"""Gaussian smoothing of small grids."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy import ndimage

from ..base import Array
from ..progress import report

TRUNCATE = 3  # standard deviations
LONGEST = 400  # cells along an axis, up to which a product of matrices is quicker than a filter


def blur(values: Array, width: float) -> Array:
    """Smooth the last two axes, in single precision, as if the grid were mirrored at its edges."""
    report()
    values = values.astype(np.float32, copy=False)
    rows, columns = values.shape[-2:]
    if not width:
        return values
    if max(rows, columns) > LONGEST:
        return np.asarray(ndimage.gaussian_filter(values, width, truncate=TRUNCATE, axes=(-2, -1)))
    return np.asarray(_smoother(rows, width) @ values @ _smoother(columns, width))


@lru_cache(maxsize=64)
def _smoother(length: int, width: float) -> Array:
    """The symmetric matrix that smooths a line."""
    reach = int(TRUNCATE * width + 0.5)
    offsets = np.arange(-reach, reach + 1)
    bell = np.exp(-((offsets / width) ** 2) / 2)
    # A line and its mirror image make one period, in which each cell appears twice.
    period = np.bincount(offsets % (2 * length), bell / bell.sum(), 2 * length).astype(np.float32)
    runs = np.lib.stride_tricks.sliding_window_view(np.tile(period, 2), length)
    return np.asarray(runs[2 * length : length : -1] + runs[1 : length + 1])
