"""Local grain, for regions that differ in texture rather than in brightness."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..geometry.tables import chunks


def texture(values: Array, valid: Array | None = None) -> Array:
    """How much each pixel differs from its four neighbours: high where the grain is coarse or strong.

    Nothing is smoothed, so the edge stays where it is and the fit does the averaging. The square root
    of the difference evens out its long tail. Missing pixels are NaN, and are no one's neighbours.
    """
    grain = np.empty(values.shape, np.float32)
    for part in chunks(*values.shape):
        rows = slice(max(part.start - 1, 0), part.stop + 1)
        band = _grain(values[rows], None if valid is None else valid[rows])
        grain[part] = band[part.start - rows.start : part.stop - rows.start]
    return grain


def _grain(values: Array, valid: Array | None) -> Array:
    known = np.isfinite(values) if valid is None else np.isfinite(values) & valid
    grey = values.astype(np.result_type(values.dtype, np.float32))
    grey[~known] = 0
    total, count = np.zeros(grey.shape, np.float32), np.zeros(grey.shape, np.uint8)
    for before, after in ((np.s_[:-1, :], np.s_[1:, :]), (np.s_[:, :-1], np.s_[:, 1:])):
        both = known[before] & known[after]
        step = np.sqrt(np.abs(grey[after] - grey[before])) * both
        for side in (before, after):
            total[side] += step
            count[side] += both
    with np.errstate(invalid="ignore"):
        return np.asarray(total / count)
