"""Evening out the light, so that two levels describe a whole image and one contrast can judge any fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..base import TINY, Array
from ..evidence.sample import Sample
from ..geometry import tables
from ..geometry.locating import Locator
from ..geometry.tube import STEP, around
from ..initial.first import FirstCurves
from ..solvers.propagation import lay_out
from .plane import Evening

DEPTH = 0.6  # of a trace's width, within which the levels beside it are read
POOLING = 3  # trace widths to each side along the curve, over which they are averaged
BLOCKS = 16  # to a trace's width: squares of pixels that share one search for their nearest trace


def by_light(first: FirstCurves) -> Evening | None:
    """Each pixel less the light's departure from the mean level of the side that the first curves give it."""
    light = first.evidence.light

    @cache
    def evened(sample: Sample) -> Sample:
        high, sums = sample.inside(first.curves), np.empty(sample.shape, np.float32)
        y, x = (np.arange(n) + 0.5 for n in sample.shape)
        for part in tables.chunks(*sample.shape):
            low, contrast = light.over(x, y[part])
            departure = np.clip(low + high[part] * contrast, 0, 1) - np.take(light.means, high[part])
            sums[part] = (sample.sums[part] - departure) * sample.counts[part]
        return replace(sample, sums=sums, binary=False)

    return evened if light.uneven else None


def beside(
    curves: Sequence[Array], sample: Sample, width: float, cut: float, even: bool
) -> tuple[Evening, Array]:
    """For traces, which each have levels of their own: only the pixels within `width` of one count.

    Unless the light is `even`, they are shifted until the midpoint of the levels beside the nearest trace is
    `cut`. Also returns the mask in which each lies on its side of that trace.
    """
    tube = around(curves, max(width / BLOCKS, STEP))
    cells, u, v = Locator(tube, max(int(width / BLOCKS), 1)).pixels(sample.shape, width)
    window = lay_out(tube).window(np.ceil(POOLING * width / tube.spacing).astype(int)[tube.curve])
    near = sample.counts.flat[cells] & (np.abs(v) < DEPTH * width)
    levels = []
    for side in (near & (v <= 0), near & (v > 0)):
        total, count = (
            window(np.bincount(u, weights, len(tube.xy)))
            for weights in (side * sample.sums.flat[cells], side)
        )
        levels.append((total + TINY * cut) / (count + TINY))
    departure = 0 if even else (np.mean(levels, axis=0) - cut)[u]

    @cache
    def evened(other: Sample) -> Sample:
        sums, seen = np.zeros(other.shape, np.float32), np.zeros(other.shape, bool)
        seen.flat[cells] = other.counts.flat[cells]
        sums.flat[cells] = (other.sums.flat[cells] - departure) * seen.flat[cells]
        return replace(other, sums=sums, seen=seen, binary=False)

    high = sample.inside(curves)
    high.flat[cells] = v > 0
    return evened, high
