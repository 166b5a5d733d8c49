"""Evening out the light, so that two levels describe the whole image."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from . import tables
from .result import Fit
from .samples import Sample

Shade = Callable[[Sample], Sample]


def shade(sample: Sample, pilot: Fit) -> Shade | None:
    """What evens out the light that the pilot found, or None if it is even already."""
    if (midway := pilot.midway) is None:
        return None

    def evened(sample: Sample) -> Sample:
        y, x = (np.arange(n) + 0.5 for n in sample.shape)
        sums, counts = np.empty(sample.shape, np.float32), sample.counts.copy()
        for part in tables.chunks(*sample.shape):
            excess = midway(x, y[part]) - sum(pilot.levels) / 2
            counts[part] &= np.isfinite(excess)
            sums[part] = np.where(counts[part], sample.sums[part] - excess, 0)
        return replace(sample, sums=sums, counts=counts, binary=False)

    return evened
