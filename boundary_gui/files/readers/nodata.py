"""The value that a map's file declares to mean "no data"."""

from __future__ import annotations

import numpy as np

from ...engine.base import Array
from .tables.numbers import parse

HUGE = 1e30  # beyond any measurement: a value chosen for being at the end of its type's range
ROUNDING = 1e-5  # such a value is often declared to six digits, as in -3.40282e+38


def undefined(bands: Array, declared: str) -> Array:
    """Which values of (rows, columns, bands) stand for no data."""
    value = parse(declared.replace(",", "."), ".")
    if value is None:
        return np.zeros(bands.shape, bool)
    if bands.dtype.kind == "f" and abs(value) > HUGE:
        nearly = min(abs(value), float(np.finfo(bands.dtype).max)) * (1 - ROUNDING)
        return bands >= nearly if value > 0 else bands <= -nearly
    found: Array = bands == value
    if value == 0 or bands.dtype.kind == "u":  # one band can truly be dark or saturated
        return np.broadcast_to(found.all(axis=2, keepdims=True), bands.shape)
    return found


def blanked(bands: Array, missing: Array) -> Array:
    """The bands with NaN where data are missing. If none are, their type is kept."""
    return np.where(missing, np.float32(np.nan), bands) if missing.any() else bands
