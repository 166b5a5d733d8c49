"""Thresholds and the shaping of masks, by rules that favour no direction and neither side."""

from __future__ import annotations

import numpy as np

from ..base import Array

BINS = 1024  # enough to cut again within the dimmest tenth of the range


def thresholds(values: Array, depth: int = 0) -> dict[int, float]:
    """Otsu's threshold at rank 0; at rank k + 1 that of the values above rank k, and likewise downwards.

    Where there is nothing to divide, the rank is left out.
    """
    if not values.size or (low := float(values.min())) == (high := float(values.max())):
        return {}
    width = (high - low) / (BINS - 1)
    counts = np.bincount(((values - low) / width + 0.5).astype(np.intp), minlength=BINS)
    cuts = {0: _otsu(counts)}
    for rank in range(depth):
        if rank in cuts and np.count_nonzero(above := counts * (np.arange(BINS) > cuts[rank])) > 1:
            cuts[rank + 1] = _otsu(above)
        if -rank in cuts and np.count_nonzero(below := counts * (np.arange(BINS) < cuts[-rank])) > 1:
            cuts[-rank - 1] = _otsu(below)
    return {rank: low + width * cut for rank, cut in cuts.items()}


def _otsu(counts: Array) -> float:
    """Midway between the two bins whose parting leaves the least variance within classes (Otsu, 1979)."""
    place = np.flatnonzero(counts)
    below, moment = counts[place].cumsum(dtype=float), (counts[place] * place).cumsum(dtype=float)
    between = (moment[:-1] - below[:-1] * moment[-1] / below[-1]) ** 2 / (
        below[:-1] * (below[-1] - below[:-1])
    )
    best = between.argmax()
    return float(place[best] + place[best + 1]) / 2


def as_fronts(masks: Array) -> Array:
    """For each of (masks, rows, columns), the nearest that changes side once along one axis."""
    options = []
    for axis in (1, 2):
        lines = np.moveaxis(masks, axis, 0)
        lead = np.zeros((len(lines) + 1, *lines.shape[1:]), np.int32)  # of low cells over high ones so far
        np.cumsum(1 - 2 * lines.view(np.int8), axis=0, out=lead[1:])
        place = np.arange(len(lines))[:, None, None]
        options += [np.moveaxis(high, 0, axis) for high in (place >= lead.argmax(0), place < lead.argmin(0))]
    nearest = np.argmin([np.count_nonzero(option != masks, axis=(1, 2)) for option in options], axis=0)
    return np.array([options[best][k] for k, best in enumerate(nearest)])
