"""The values that ImageJ measures: the stored numbers, through the file's calibration function.

That is also how ImageJ keeps signed 16-bit values: it stores them plus 32768, with a line that takes it off.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from ....engine.base import Array

OFFSET = 1 << 15
LOG_OF_ZERO = -1000  # what ImageJ takes it to be
OPTICAL_DENSITY = 21  # the one function without coefficients
# The functions of Analyze > Calibrate, by their numbers in the file.
FUNCTIONS: dict[int, Callable[..., Array]] = {
    **dict.fromkeys(range(4), lambda x, *coefficients: polyval(x, coefficients)),
    4: lambda x, a, b, *_: a * np.exp(b * x),
    5: lambda x, a, b, *_: a * x**b,
    6: lambda x, a, b, *_: a * np.where(x > 0, np.log(b * x), LOG_OF_ZERO),
    7: lambda x, a, b, c, d, *_: d + (a - d) / (1 + (x / c) ** b),
    8: lambda x, a, b, c, d, *_: np.where(x > a, b * (x - a) ** c * np.exp((a - x) / d), 0),
    9: lambda x, a, b, c, *_: a + b * np.log(x - c),
    10: lambda x, a, b, c, d, *_: np.where(x > a, c * ((x - a) / (d - x)) ** (1 / b), 0),
    11: lambda x, a, b, c, *_: a * np.exp(-b * x) + c,
    12: lambda x, a, b, c, d, *_: a + (b - a) * np.exp(-((x - c) ** 2) / (2 * d**2)),
    13: lambda x, a, b, c, *_: a * (1 - np.exp(-b * x)) + c,
}


def measured(stored: Array, notes: Mapping[str, Any], inverted: bool) -> Array:
    """NaN where the function has no value. `inverted` says that 0 is displayed as white."""
    function = notes.get("cf")
    if stored.dtype.str[1:] not in ("u1", "u2", "i2") or function not in (*FUNCTIONS, OPTICAL_DENSITY):
        return stored
    levels = np.arange(1 << 8 * stored.itemsize, dtype=float)
    if function != OPTICAL_DENSITY:
        coefficients = [float(notes[name]) for name in ("c0", "c1", "c2", "c3", "c4") if name in notes]
        with np.errstate(all="ignore"):
            table = FUNCTIONS[function](levels, *coefficients).astype(np.float32)
    elif stored.itemsize == 1:  # no light at all counts as half a level
        table = np.log10(255 / np.maximum(255 - levels if inverted else levels, 0.5)).astype(np.float32)
    else:
        return stored
    if notes.get("zeroclip"):
        table = np.maximum(table, 0)
    table = np.where(np.isfinite(table), table, np.float32(np.nan))
    if np.array_equal(table, levels - OFFSET):
        table = table.astype(np.int16)
    return table[stored.astype(np.int32) + OFFSET if stored.dtype.kind == "i" else stored]
