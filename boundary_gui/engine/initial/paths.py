"""The strongest step or ridge across a chart, found from local levels alone, so whatever the light."""

from __future__ import annotations

import numpy as np

from ..base import TINY, Array
from ..geometry.blur import blur_down
from ..progress import REPORT_EVERY, report


def step_heights(mean: Array, count: Array, depth: float) -> Array:
    """At each gap between rows, about how much higher the `depth` rows after it are than those before.

    `mean` and `count` are (rows, columns), and the result (rows + 1, columns).
    """
    total, weight = (blur_down(a, depth) for a in (mean * count, count))
    detail = (mean - total / np.maximum(weight, TINY)) * count / max(count.max(), 1)
    # A unit step, less its Gaussian blur, sums to depth / sqrt(2 pi) on either side.
    steps = detail.cumsum(axis=0)[:-1] * (-np.sqrt(2 * np.pi) / depth)
    return np.pad(steps, ((1, 1), (0, 0)))


def ridge_heights(mean: Array, count: Array, depth: float) -> Array:
    """At each gap between rows, how much higher the nearest rows are than those about `depth` away."""

    def blurred(width: float) -> Array:
        total, weight = (blur_down(a, width) for a in (mean * count, count))
        return np.asarray(total / np.maximum(weight, TINY))

    ridges = (blurred(depth / 2) - blurred(depth)) * (count > 0)
    return np.pad((ridges[1:] + ridges[:-1]) / 2, ((1, 1), (0, 0)))


def best_path(score: Array, charge: float) -> tuple[float, Array]:
    """The row in each column that maximises the total score less `charge` for each row moved, by Viterbi."""
    ramp = charge * np.arange(len(score))
    totals = np.array(score.T, float, order="C")
    for u in range(1, len(totals)):
        if not u % REPORT_EVERY:
            report()
        down = np.maximum.accumulate(totals[u - 1] + ramp) - 2 * ramp
        totals[u] += np.maximum.accumulate(down[::-1])[::-1] + ramp
    path = [int(totals[-1].argmax())]
    for before in totals[-2::-1]:
        path.append(int((before - np.abs(ramp - ramp[path[-1]])).argmax()))
    return float(totals[-1].max()), np.array(path[::-1])
