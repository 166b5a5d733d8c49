"""First curves and levels among labelled points, from their local mean."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..base import TINY, Array
from ..evidence import noise
from ..evidence.light import Light
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..evidence.smoothing import local_mean
from ..geometry.curves import length
from ..geometry.surface import Surface
from .first import FirstCurves
from .topology import constrain, facing_of

WINDOWS = (2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64)  # a side: the smoothings that are tried
FEWEST_POINTS = 4  # to a window
PRICE = 2.5  # noise variances for a degree of freedom: above Mallows' 2, since a curve will be refined
REGION_PRICE = 3.0  # nats of likelihood that a region must gain
PUREST = 0.02  # no side is trusted to hold a smaller share of the other label


def find(sample: Sample, cut: float, geometry: str) -> FirstCurves | None:
    """Where the chance of a 1 crosses `cut`, or None if it does nowhere."""
    windows = [m for m in WINDOWS if m == WINDOWS[0] or FEWEST_POINTS * m * m <= sample.n]
    tried = {m: local_mean(sample, m) for m in windows}
    best = min(windows, key=lambda m: _cross_validation(sample, *tried[m]))
    surface = tried[best][0]
    sums, counts = sample.cells(surface.rows, surface.columns)
    high, gain = surface.means > cut, sums - cut * counts
    for side in (True, False):
        if counts[high].any() and counts[~high].any():
            low, top = np.clip(_levels(sums, counts, high), PUREST, 1 - PUREST)
            nats = gain * np.log(top * (1 - low) / (low * (1 - top)))
            high = _paying(high == side, nats if side else -nats) == side
    high = constrain(high, gain, geometry)
    if not counts[high].any() or not counts[~high].any():
        return None
    size = np.abs(surface.means - cut) + TINY
    curves = replace(surface, means=np.where(high, size, -size)).level_set(0)
    if geometry in ("horizon", "outline"):  # the frame can cut one region's edge into several
        curves = [max(curves, key=length)]

    low, top = _levels(sums, counts, high)
    dark, bright = (float(p * (1 - p)) for p in np.clip([low, top], PUREST, 1 - PUREST))
    apart = sample.sums.size / sample.n  # cells to a point
    bandwidth = min(noise.bandwidth((dark + bright) / 2 * apart, top - low), sample.shape[0] / (2 * best))
    light = Light.even(sample.shape, low, max(top, low + PUREST))
    evidence = Evidence(sample, light, (dark, bright), 1, max(bandwidth, 1), adapt=False, cut=cut)
    return FirstCurves(curves, evidence, facing_of(curves[0], sample.shape) if len(curves) == 1 else None)


def _cross_validation(sample: Sample, surface: Surface, dimension: float) -> float:
    """Craven and Wahba's generalized score, which needs no noise level."""
    sums, counts, means = sample.under(surface)
    squares = sample.squares - means @ (2 * sums - counts * means)
    return float(squares / max(1 - PRICE / 2 * dimension / sample.n, TINY) ** 2)


def _levels(sums: Array, counts: Array, high: Array) -> tuple[float, float]:
    low, top = (float(sums[side].sum() / counts[side].sum()) for side in (~high, high))
    return low, top


def _paying(own: Array, gain: Array) -> Array:
    """The regions of one side that pay for themselves, and its best in any case."""
    labels, _ = ndimage.label(own)
    gains = np.bincount(labels[own], gain[own])
    pays = gains > REGION_PRICE
    pays[1 + gains[1:].argmax()] = True
    return np.asarray(pays[labels])
