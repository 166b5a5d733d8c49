"""The search of an image for its scale, its levels and its topology, or the finding that it has no boundary.

The numbers below were set on simulated scenes and on images of noise alone.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ..base import TINY, Array
from ..evidence import light as lighting
from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from . import horizon, threshold
from .division import Division, light_of, net_gain
from .grid import LARGE, Grid

COARSEST = 12  # cells a side, at least, of the grid that the search starts on
CLEAN = 0.15  # two levels that leave a smaller share of the image ambiguous need no second opinion
TREND = 3  # deviations of one coarse cell that a backdrop must swing by; fitted to noise it swings by two
TERM_SHARE = 0.004  # of its edges' worth, that a division pays for each term of its light: this settles ties
HORIZON_SHARE = 0.35  # of the best regions' gain, that a horizon must reach to stand in for them

# A Gaussian field has no skew, two levels explain 2/pi of its variance, and its slopes have a kurtosis of 3.
# Each limit is a margin above that, and a multiple of the standard error of the field's mean.
EXPLAINED, SKEW, KURTOSIS = (0.7, 1 / 3), (0.4, 3), (3.7, 5)
MOST_ERROR = 0.15  # beyond this nothing would be told from a Gaussian field
LAG, LINES = 3, 128  # cells over which a slope is taken, and the lines of cells on which it is


def find(
    sample: Sample, noise: NoiseProfile, geometry: str, cut: float | None, force: bool
) -> Division | None:
    """The best division of the image into two levels, or None if it shows none.

    With a `cut`, the light is even and the levels lie equally far from it.
    """
    size = sample.sums.size
    coarse = Grid(sample, _power_of_two(min(np.sqrt(size) / COARSEST, min(sample.shape) / 2)))
    # Summing the finest blocks that will be needed first lets all others be summed from them.
    sample.blocks(min(coarse.side, max(2, _power_of_two(1 + np.sqrt(size / LARGE)))))
    if geometry == "horizon":
        best = horizon.find(coarse, noise, _backdrop(coarse), cut)
    else:
        best = _regions(coarse, noise, geometry, cut, force)
        best = best and threshold.refined(best, noise, geometry, cut)
    if best is None or force:
        return best
    # A given cut may part one phase from several others, and is judged by the levels that it really has.
    given = cut is not None
    light = light_of(best.grid, best.high, noise, None, even=True) if given else best.light
    gain = partial(net_gain, best.grid, light, best.high, even=given)
    mere_noise = _looks_gaussian(best, noise) and gain(noise.coarse) <= 0
    return best if (gain(noise.loudest) if given else best.gain) > 0 and not mere_noise else None


def _power_of_two(most: float) -> int:
    return 1 << max(int(np.log2(most)), 0)


def _regions(
    coarse: Grid, noise: NoiseProfile, geometry: str, cut: float | None, force: bool
) -> Division | None:
    """Try even light and, unless that gives two clean levels, uneven light from two starts, and a horizon.

    A polynomial can always fit better by dividing what has no edge, so the clearest edges decide.
    """
    start = threshold.search(coarse, noise, np.zeros(1), cut)
    first = threshold.settle(*start, noise, geometry, cut, force)
    if cut is not None or (first and first.gain > 0 and not first.light.uneven and first.ambiguous < CLEAN):
        return first
    tried, backdrop = [first], _backdrop(coarse)
    sloping = np.ptp(coarse.surface(backdrop)) > TREND * np.sqrt(noise.variance) / coarse.side
    if first and first.light.uneven:
        tried.append(threshold.settle(*start, noise, geometry, None, force, even=True))
    if first and geometry == "auto" and (first.light.uneven or sloping):
        tried.append(horizon.find(coarse, noise, backdrop, None))
    if sloping:
        start = threshold.search(coarse, noise, backdrop, None)
        tried.append(threshold.settle(*start, noise, geometry, None, force))
    gain = max((each.gain for each in tried if each), default=0)
    found = [each for each in tried if each and not (each.across and each.gain < HORIZON_SHARE * gain)]
    if len(found) < 2:
        return found[0] if found else None
    grid = found[0].grid
    smooth = grid.smooth(grid.mean)
    lengths = np.array([each.grid.edges(each.high) * each.grid.side for each in found])
    rises = np.array([_rise(each, grid, smooth) for each in found])
    thrift = np.array([1 - TERM_SHARE * each.light.size for each in found])
    return replace(found[int(np.argmax(thrift * lengths * (rises - rises.max() / 2)))], gain=gain)


def _backdrop(coarse: Grid) -> Array:
    return lighting.backdrop(coarse.sample.shape, *coarse.centres, coarse.mean, coarse.count)


def _rise(division: Division, grid: Grid, smooth: Array) -> float:
    """How much the image, smoothed on another grid, rises across a division's boundary, on average."""
    rises, side, lag = [], division.grid.side, 2 * grid.bandwidth + 1
    for high, values in ((division.high, smooth), (division.high.T, smooth.T)):
        rows, columns = np.nonzero(high[1:] != high[:-1])
        before, after = (
            values[
                (((rows + 1) * side + step) // grid.side).astype(int).clip(0, len(values) - 1),
                columns * side // grid.side,
            ]
            for step in (-lag, lag)
        )
        rises.append(np.where(high[rows, columns], before - after, after - before))
    return float(np.concatenate(rises).mean())


def _looks_gaussian(division: Division, noise: NoiseProfile) -> bool:
    """Whether the smoothed image could be noise that is correlated at some coarser scale."""
    grid = division.grid
    known = grid.sampled(grid.count) > 0
    if max(division.field.shape) <= LAG or not known.any():
        return True
    field, high = grid.sampled(division.field)[known], grid.sampled(division.high)[known] > 0
    z = (field - field.mean()) / (field.std() or 1)
    error = min(np.sqrt(noise.coarse / (grid.sample.n * field.var() + TINY)), MOST_ERROR)
    explained, skew, kurtosis = (margin + errors * error for margin, errors in (EXPLAINED, SKEW, KURTOSIS))
    fields = division.field, division.field.T
    squares = [
        (f[LAG:] - f[:-LAG])[:: len(f) // LINES + 1].astype(float) ** 2 for f in fields if len(f) > LAG
    ]
    return bool(
        np.mean(z * high) ** 2 <= explained * high.var()
        and abs(np.mean(z * z * z)) < skew
        and np.mean([np.mean(s * s) / (np.mean(s) ** 2 or 1) for s in squares]) <= kurtosis
    )
