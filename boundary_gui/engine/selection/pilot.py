"""The pilot for labelled points: rough curves and levels, from the local mean."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from .. import planar
from ..auto.topology import constrain
from ..base import Array
from ..families import kernel
from ..models import Index, Losses
from ..samples import Sample
from ..stage import Stage

WINDOWS = (2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64)
PRICE = 2.5  # noise variances for a degree of freedom: above Mallows' 2, since a curve will be refined
REGION_PRICE = 3.0  # nats of likelihood that a region must gain


def pilot(sample: Sample, cut: float, geometry: str) -> tuple[list[Array], tuple[float, float]]:
    mean = sample.total / sample.n
    wanted = [Index(m) for m in WINDOWS if m == WINDOWS[0] or 4 * m * m <= sample.n]
    models = kernel.propose(Stage(sample, (0, 1), cut, geometry, True), wanted)
    # Generalized cross-validation, which needs no noise level.
    spent = np.minimum([PRICE / 2 * model.dimension / sample.n for model in models], 0.99)
    contrasts = [Losses(*model.losses(sample, (0, 1), cut)).contrast for model in models]
    surface = models[int(np.argmin(contrasts / (1 - spent) ** 2))].surface
    assert surface is not None
    sums, counts = sample.blocks(surface.rows, surface.columns)
    high = surface.means > cut
    gain = sums - cut * counts
    for side in (True, False):
        if counts[high].any() and counts[~high].any():
            high = _paying(high == side, gain * _nats(sums, counts, high) * (1 if side else -1)) == side
    high = constrain(high, gain, geometry)
    if not counts[high].any() or not counts[~high].any():
        return [], (mean, mean)
    size = np.abs(surface.means - cut) + 1e-9
    curves = replace(surface, means=np.where(high, size, -size)).level_set(0)
    if geometry in ("horizon", "outline"):  # the frame can cut one region's edge into several
        curves = [max(curves, key=lambda xy: planar.arc(xy)[-1])]
    return curves, _levels(sums, counts, high)


def _levels(sums: Array, counts: Array, high: Array) -> tuple[float, float]:
    low, top = (float(sums[side].sum() / counts[side].sum()) for side in (~high, high))
    return low, top


def _nats(sums: Array, counts: Array, high: Array) -> float:
    """The log-likelihood that a unit of gain is worth."""
    low, top = np.clip(_levels(sums, counts, high), 0.02, 0.98)
    return float(np.log(top * (1 - low) / (low * (1 - top))))


def _paying(own: Array, gain: Array) -> Array:
    """The regions of one side that pay for themselves, and its best in any case."""
    labels, _ = ndimage.label(own)
    gains = np.bincount(labels[own], gain[own])
    pays = gains > REGION_PRICE
    pays[1 + gains[1:].argmax()] = True
    return np.asarray(pays[labels])
