"""Local grain, for regions that differ in texture rather than in brightness."""

from __future__ import annotations

import numpy as np

from .base import Array


def texture(values: Array, valid: Array | None = None) -> Array:
    """How much each pixel differs from its four neighbours: high where the grain is coarse or strong.

    Nothing is smoothed, so the edge stays where it is and the fit does the averaging. The square root
    of the difference evens out its long tail. Missing pixels are NaN, and are no one's neighbours.
    """
    grey = values.astype(np.result_type(values.dtype, np.float32))
    grey[~np.isfinite(grey) if valid is None else ~(valid & np.isfinite(grey))] = np.nan
    total, count = np.zeros(grey.shape, np.float32), np.zeros(grey.shape, np.uint8)
    for image, sums, counts in ((grey, total, count), (grey.T, total.T, count.T)):
        step = np.sqrt(np.abs(image[1:] - image[:-1]))
        known = ~np.isnan(step)
        step[~known] = 0
        for side in (slice(1, None), slice(None, -1)):
            sums[side] += step
            counts[side] += known
    return np.asarray(np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0))
