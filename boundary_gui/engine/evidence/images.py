"""An image's values, put on a scale from 0 to 1 that hot pixels cannot upset."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..geometry.tables import chunks
from .sample import Sample

COMMON = 0.03  # values that this share of the pixels reach are no outliers, however they are scattered
TAIL = 5e-4  # of the pixels: to pull back fewer moves no level noticeably
QUANTILE_PIXELS = 20_000  # enough to place that share
GLANCE = 64  # the first rows or values, which nearly always show that an image is not two-valued


Box = tuple[slice, slice]


def box_of(valid: Array | None, shape: tuple[int, ...]) -> Box:
    """The rows and columns that hold any valid pixel. From there on, they are the frame."""
    if valid is None:
        return np.s_[0 : shape[0], 0 : shape[1]]
    (top, bottom), (left, right) = (np.flatnonzero(valid.any(axis=axis))[[0, -1]].tolist() for axis in (1, 0))
    return np.s_[top : bottom + 1, left : right + 1]


def sample_of(values: Array, valid: Array | None, box: Box | None = None) -> Sample:
    """`box` says where these pixels lie in the image. Those that are not `valid` may hold anything."""
    rows, columns = box = box or box_of(None, values.shape)
    frame = float(columns.start), float(rows.start), float(columns.stop), float(rows.stop)
    seen, least, most, binary = _range(values, valid)
    if not binary:
        # Lone values far beyond all that any patch reaches are hot pixels, and are pulled back.
        floor, ceiling = _supported_range(values, valid, seen)
        if _tails_off(seen, ceiling, ceiling - floor):
            ceiling += ceiling - floor
        reach = ceiling - floor
        if reach > 0 and (float(most) > ceiling + reach or float(least) < floor - reach):
            values = np.where(values > ceiling + reach, values.dtype.type(ceiling), values)
            values = np.where(values < floor - reach, values.dtype.type(floor), values)
            _, least, most, binary = _range(values, valid)
    span = float(most) - float(least) or 1.0
    if binary:
        high = values > least
        unit: Array = np.ascontiguousarray(high if valid is None else high & valid).view(np.uint8)
    else:
        unit = np.zeros(values.shape, np.float32)
        for part in chunks(*values.shape):
            scaled = np.subtract(values[part], least, dtype=float) / span
            np.copyto(unit[part], scaled, where=True if valid is None else valid[part])
    return Sample(unit, valid, frame, binary, float(least), span, source=box)


def _tails_off(values: Array, ceiling: float, reach: float) -> bool:
    """Whether the values that would pass for hot are outnumbered by those just below, as in speckle."""
    some = values.ravel()[:: values.size // QUANTILE_PIXELS | 1]
    near, beyond = (int(np.count_nonzero(some > ceiling + share * reach)) for share in (0.5, 1))
    return near > 2 * beyond and beyond > TAIL * some.size


def _range(values: Array, valid: Array | None) -> tuple[Array, float, float, bool]:
    """The valid values, the least and the greatest of them, and whether they take no others."""
    seen = values if valid is None else values[valid]
    least, most = seen.min(), seen.max()
    adjacent = seen.dtype.kind in "biu" and int(most) - int(least) <= 1
    binary = adjacent or all(((part == least) | (part == most)).all() for part in (seen[:GLANCE], seen))
    return seen, least, most, binary


def _supported_range(values: Array, valid: Array | None, seen: Array) -> tuple[float, float]:
    """The extremes that whole 2 x 2 patches reach, or that many pixels do."""
    some = seen.ravel()[:: seen.size // QUANTILE_PIXELS | 1]
    floor, ceiling = np.quantile(some, (COMMON, 1 - COMMON), method="nearest")
    rows, columns = (n // 2 * 2 for n in values.shape)
    corners = [np.s_[r:rows:2, c:columns:2] for r in (0, 1) for c in (0, 1)]
    whole = True if valid is None else np.logical_and.reduce([valid[corner] for corner in corners])
    a, b, c, d = (values[corner] for corner in corners)
    return (
        float(np.maximum(np.maximum(a, b), np.maximum(c, d)).min(initial=floor, where=whole)),
        float(np.minimum(np.minimum(a, b), np.minimum(c, d)).max(initial=ceiling, where=whole)),
    )
