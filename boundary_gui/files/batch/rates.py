"""How fast a measurement changes, and which of its values do not go with their neighbours."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...engine.base import Array

FEWEST = 5  # values, among which one can be told to be the odd one
# Of simulated straight series with Gaussian noise, it flags 6% at 5 values, and under 2% from 8 on.
OUTLYING = 10  # times the usual miss: the median of all, or the mean of those beside it
SLIGHT = 0.02  # of the values' range, or of the value if that is more: a miss below it matters to no one
MOST_OUTLIERS = 0.2  # of the values


class Rate(NamedTuple):
    value: float
    reach: float  # half the width of its 95% interval; NaN from two values


def rate(x: Array, y: Array) -> Rate | None:
    """The least-squares slope through the known values, with Student's interval from their scatter."""
    from scipy import special

    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    if len(x) < 2:
        return None
    x, y, freedom = x - x.mean(), y - y.mean(), len(x) - 2
    slope = float(x @ y / (x @ x))
    if not freedom:
        return Rate(slope, math.nan)
    error = math.sqrt(((y - slope * x) ** 2).sum() / freedom / (x @ x))
    return Rate(slope, float(special.stdtrit(freedom, 0.975)) * error)


def outliers(x: Array, y: Array) -> list[int]:
    """The places of the values that lie far off the line between their neighbours, the worst first."""
    kept, found = np.flatnonzero(np.isfinite(y)), list[int]()
    while len(kept) >= FEWEST and len(found) < MOST_OUTLIERS * len(kept):
        misses = _misses(x[kept], y[kept])
        # An outlier makes its neighbours miss too. It is the one without which the rest miss least.
        worst = int(misses.argmax())
        suspects = range(max(worst - 2, 0), min(worst + 3, len(kept)))
        rests = {k: _misses(*(np.delete(each[kept], k) for each in (x, y))) for k in suspects}
        k = min(suspects, key=lambda k: rests[k].sum())
        usual = max(np.median(rests[k]), rests[k][max(k - 2, 0) : k + 2].mean())
        others = np.delete(y[kept], k)
        if misses[k] <= max(OUTLYING * usual, SLIGHT * max(np.ptp(others), abs(y[kept[k]]))):
            break
        found.append(int(kept[k]))
        kept = np.delete(kept, k)
    return found


def _misses(x: Array, y: Array) -> Array:
    """How far each value lies off the line through its two neighbours, in units of equal noise."""
    places = np.arange(len(x))
    a, b = places - 1, places + 1
    a[0], b[-1] = 2, len(x) - 3
    share = (x - x[a]) / (x[b] - x[a])
    return np.asarray(np.abs(y - y[a] - share * (y[b] - y[a])) / np.sqrt(1 + share**2 + (1 - share) ** 2))
