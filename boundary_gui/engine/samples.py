"""The data, as the user gives them and as the families see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .base import Array, InputError

MAX_POINTS = 10_000_000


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
