"""Labelled points, and their gathering on a lattice."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..base import Array, InputError
from .sample import Sample, gathered

MAX_POINTS = 10_000_000
LATTICE = (256, 1024)  # the least and the most cells a side; a power of two
CELLS = 16  # to a point, within those limits
PADDING = 0.005  # of the points' extent, so that none lies on the frame
TAIL = 0.02  # the share of points, at either end of an axis, that may be strays
FAR = 3  # spans of the others from their middle: twelve deviations if they are Gaussian
MIXED = 0.1  # of the places that repeat: as many hold both labels if each is drawn anew with 5% noise


@dataclass(frozen=True, eq=False)
class Points:
    """Scattered points of two classes. Of any two labels, the greater becomes 1 and the other 0."""

    x: Array
    y: Array
    label: Array

    def __post_init__(self) -> None:
        try:
            x, y, label = np.asarray(self.x, float), np.asarray(self.y, float), np.asarray(self.label)
        except (TypeError, ValueError):
            raise InputError("The points' x and y must be numbers.") from None
        if x.ndim != 1 or not x.shape == y.shape == label.shape:
            raise InputError("The points' x, y and label must be three lists of the same length.")
        if len(x) > MAX_POINTS:
            raise InputError(f"There are {len(x):,} points, and the limit is {MAX_POINTS:,}.")
        if label.dtype.kind == "O":
            label = np.array(label.tolist())
        if label.dtype.kind == "O" or not (np.isfinite(x) & np.isfinite(y) & (label == label)).all():
            raise InputError("Some points have a missing or infinite x, y or label.")
        classes = np.unique(label)
        if len(classes) > 2:
            raise InputError(f"The points must be of two classes, but have {len(classes)} different labels.")
        ones = label == classes[1] if len(classes) == 2 else label.astype(bool) & (label != -1)
        for name, value in (("x", x), ("y", y), ("label", ones.astype(np.uint8))):
            object.__setattr__(self, name, value)


def sample_of(points: Points) -> Sample:
    kept = originals(points)
    x, y, label = points.x[kept], points.y[kept], points.label[kept]
    side = int(np.clip(2 ** round(np.log2(CELLS * len(x)) / 2), *LATTICE))
    (x0, x1), (y0, y1) = _extent(x), _extent(y)
    column, row = (
        (share * side).clip(0, side - 1).astype(np.intp)
        for share in ((x - x0) / (x1 - x0), (y - y0) / (y1 - y0))
    )
    return replace(gathered(row * side + column, label, side, (x0, y0, x1, y1)), source=kept, xy=np.c_[x, y])


def originals(points: Points) -> Array:
    """The indices of the points that are not copies of others, in order. A copy is no further evidence.

    Labels drawn anew at one place often differ there. Where they hardly ever do, the repeats are copies.
    Where they do, only a whole table that is listed several times over is one.
    """
    order = np.lexsort((points.label, points.y, points.x))
    x, y, label = points.x[order], points.y[order], points.label[order]
    new_place = np.r_[True, (x[1:] != x[:-1]) | (y[1:] != y[:-1])]
    new_row = new_place | np.r_[True, label[1:] != label[:-1]]
    repeated = np.count_nonzero(new_place[:-1] & ~new_place[1:])
    if np.count_nonzero(new_row & ~new_place) < MIXED * repeated:
        return np.sort(order[new_row])
    return np.sort(order[:: np.gcd.reduce(np.diff(np.flatnonzero(new_row), append=len(order)))])


def _extent(axis: Array) -> tuple[float, float]:
    """The frame along one axis. Points far beyond all the rest count as on it, or they would squash those."""
    low, high = np.quantile(axis, (TAIL, 1 - TAIL), method="nearest")
    near = axis[np.abs(axis - (low + high) / 2) <= FAR * (high - low)] if high > low else axis
    low, high = float(near.min()), float(near.max())
    pad = PADDING * (high - low) if high > low else max(abs(low), 1) / 2
    return low - pad, high + pad
