"""Regions from a threshold on smoothed block means.

Every choice minimises one cost, in nats: the misfit, plus a charge for each region and for its outline.
The numbers below were set on simulated scenes.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ..base import Array
from ..evidence.noise import NoiseProfile, balance
from ..evidence.sample import Sample
from . import topology
from .division import Division, light_of, net_gain, variances_of
from .grid import LARGE, Grid, border

FINEST = 0.5  # bandwidth in pixels, below which smoothing does nothing
BINS = 256  # thresholds tried at each bandwidth
HALF_OCTAVE = 1.4  # bandwidths are halved, so one within this factor of the right one is the nearest
CLIMBING = 1.5  # a halving that multiplies the gain by this shows that smoothing still dilutes the objects
STRAY = 1  # deviations of a block beyond the threshold, which is itself several from the block's own level
PLAIN = 3  # regions' charges: a gain beyond this shows that something is there
GRAINS = 4  # blocks of this many grains are independent, and smoothing finer than one over it does nothing
SPECK_SIDE = 4  # on a huge image, smaller blocks are not searched while nothing is in sight
NOISE_MARGIN = 1.1  # times the noise's variance, which small blocks must exceed to show anything

ROUNDS = 6  # of the light and the regions in turn, at most
SETTLED = 0.02  # of the smaller side: when fewer cells change, the rounds end
SMALL = 1 << 15  # cells of a grid on which no short cut is taken
LEAST_SHARE = 0.25  # of the contrast, from the threshold to either level
FEWEST_CELLS = 30  # on each side, to tell its spread
TAIL = 0.1  # the quantile at which a side's spread is read
SHOWN = 0.25  # of a side, that must be off the limits of the values to speak for it
LEAST_SPREAD = 0.03  # contrasts added to each side's spread, so that two clean sides count as equal


class Cut(NamedTuple):
    gain: float
    high: Array
    contrast: float
    edges: int


def search(grid: Grid, noise: NoiseProfile, backdrop: Array, cut: float | None) -> tuple[Grid, Array]:
    """Halve the bandwidth until noise would take over, trying every threshold at each.

    Returns the best bandwidth's grid and its mask. `backdrop` is the light to take off first.
    """
    best = -np.inf, grid, np.zeros(grid.count.shape, bool)
    # A faint broad pattern must not end the search while most of what small blocks show is unexplained.
    wanted = _available(grid.sample, noise, backdrop) / 2
    while True:
        found = _threshold(grid, grid.mean - grid.surface(backdrop), noise.loudest, cut)
        climbing = found.gain > CLIMBING * best[0] > 0
        best = max(best, (found.gain, grid, found.high), key=lambda entry: entry[0])
        if found.gain > PLAIN * grid.region_cost:
            fine = grid.bandwidth < HALF_OCTAVE * noise.bandwidth(found.contrast)
            explained = found.gain + 2 * grid.outline_cost(found.edges) > wanted
            done = (grid.large or (fine and explained)) and not climbing
        else:
            done = grid.count.size > 2 * LARGE and grid.side <= SPECK_SIDE
        if done or grid.bandwidth <= max(FINEST, noise.grain / GRAINS):
            return best[1:]
        grid = Grid(grid.sample, grid.bandwidth / 2)


def _available(sample: Sample, noise: NoiseProfile, backdrop: Array) -> float:
    """About how many nats there are to gain: the scatter of small blocks, beyond the noise's."""
    grid = Grid(sample, max(GRAINS * noise.grain, np.sqrt(sample.sums.size / LARGE)))
    weight, values = grid.sampled(grid.count), grid.sampled(grid.mean - grid.surface(backdrop))
    seen = max(weight.sum(), 1)
    scatter = weight @ (values - weight @ values / seen) ** 2
    signal = scatter - NOISE_MARGIN * noise.variance * np.count_nonzero(weight)
    return float(signal / (2 * noise.loudest) * sample.n / seen)


def _threshold(grid: Grid, values: Array, variance: float, cut: float | None) -> Cut:
    """The best cut of the smoothed values: Otsu's criterion on the raw ones, less the outline's charge."""
    field = grid.smooth(values)
    least, span = float(field.min()), float(np.ptp(field)) or 1.0
    level = ((field - least) * ((BINS - 1) / span)).astype(np.uint8)

    def tally(bins: Array, weights: Array | None = None) -> Array:
        return np.bincount(bins.ravel(), weights if weights is None else weights.ravel(), BINS).cumsum()

    count, total = tally(level, grid.count), tally(level, values * grid.count)
    # A pair of neighbours is cut by the thresholds from its lesser level up to its greater.
    edges = np.sum(
        [tally(np.minimum(*pair)) - tally(np.maximum(*pair)) for pair in grid.pairs(level)], axis=0
    )
    above = count[-1] - count
    contrast = (total[-1] - total) / np.maximum(above, 1) - total / np.maximum(count, 1)
    gain = np.maximum(contrast, 0) ** 2 * count * above / (2 * variance * max(count[-1], 1))
    # Regions are not counted here, so outlines pay double: else the peaks of a large image's noise add up.
    gain = np.where(count * above > 0, gain - 2 * grid.outline_cost(edges), np.finfo(np.float32).min)
    best = int(gain.argmax() if cut is None else np.clip((cut - least) / span * (BINS - 1), 0, BINS - 1))
    return Cut(float(gain[best]), level > best, float(contrast[best]), int(edges[best]))


def settle(
    grid: Grid,
    high: Array,
    noise: NoiseProfile,
    geometry: str,
    cut: float | None,
    force: bool,
    even: bool = False,
) -> Division | None:
    """From a first mask, find the light and the regions in turn. None if one side empties."""
    for turn in range(ROUNDS):
        if not _two_sided(grid, high):
            return None
        light = light_of(grid, high, noise, cut, even)
        if not turn:
            enough = noise.bandwidth(light.means[1] - light.means[0])
            limits = max(grid.bandwidth / HALF_OCTAVE, FINEST), 2 * grid.bandwidth
            grid = Grid(grid.sample, float(np.clip(enough, *limits)))
            smooth = grid.smooth(grid.mean)
        low, contrast = light.over(*grid.centres)
        # On a larger grid, smoothing hardly changes the light, nor do a few specks the levels.
        small = grid.count.size <= SMALL
        middle = low + contrast / 2
        field = grid.smooth(grid.mean - middle) if small and light.uneven else smooth - middle
        share = _share(grid, field, contrast, high) if turn and cut is None and geometry != "outline" else 0.5
        field -= (share - 0.5) * contrast
        pruned = partial(_pruned, grid, field, low, contrast, share, noise, geometry, force)
        before, high = high, pruned() if small else field > 0
        smaller = min(count := np.count_nonzero(high), high.size - count)
        if turn and np.count_nonzero(high != before) <= SETTLED * smaller:
            break
    if not _two_sided(grid, high := high if small else pruned()):
        return None
    light = light_of(grid, high, noise, cut, even)
    variances = variances_of(grid, high, noise, light)
    return Division(grid, light, variances, field, high, net_gain(grid, light, high, noise.loudest))


def _pruned(
    grid: Grid,
    field: Array,
    low: Array,
    contrast: Array,
    share: float,
    noise: NoiseProfile,
    geometry: str,
    force: bool,
) -> Array:
    """The regions that pay, in the geometry asked for, at a threshold that is this `share` of the way up."""
    excess = (grid.mean - (low + share * contrast)) * grid.count
    high = topology.prune(grid, field, excess, 2 * min(share, 1 - share) * contrast, noise)
    if force and (high.all() or not high.any()):
        high = field > (0 if field.min() < 0 < field.max() else field.mean())
    return topology.constrain(high, excess, geometry)


def refined(division: Division, noise: NoiseProfile, geometry: str, cut: float | None) -> Division:
    """A division of a large image's blocks, made again in as much detail as the noise allows.

    That is needed only if some block shows what the smoothing has hidden.
    """
    coarse, light = division.grid, division.light
    enough = max(noise.bandwidth(light.means[1] - light.means[0]), 2 * noise.grain / GRAINS, 2 * FINEST)
    grid = Grid(coarse.sample, enough)
    if division.across or not coarse.large or grid.side >= coarse.side:
        return division
    low, contrast = light.over(*coarse.centres)
    astray = (coarse.mean - low - contrast / 2) * np.where(division.high, -1, 1).astype(np.float32)
    if not np.any(
        astray[coarse.known & ~border(division.high)] > STRAY * np.sqrt(noise.loudest) / coarse.side
    ):
        return division
    (rows, columns), times = grid.count.shape, coarse.side // grid.side
    high = division.high.repeat(times, axis=0).repeat(times, axis=1)[:rows, :columns]
    return settle(grid, high, noise, geometry, cut, force=False, even=not light.uneven) or division


def _two_sided(grid: Grid, high: Array) -> bool:
    return bool((grid.known & high).any() and (grid.known & ~high).any())


def _share(grid: Grid, field: Array, contrast: Array, high: Array) -> float:
    """Where to cut between levels 0 and 1: nearer the more uniform side, so that dim objects are kept."""
    inner, own = ~border(high)[grid.cells], high[grid.cells]
    height = field[grid.cells] / np.broadcast_to(contrast, field.shape)[grid.cells]
    sides = [height[inner & side] for side in (~own, own)]
    # Where most of a side is at a limit, as zeros round a scene are, only the rest can show its spread.
    blank = np.isin(grid.mean[grid.cells], (0, 1)) & grid.known[grid.cells] & (not grid.sample.binary)
    parts = [height[inner & side & ~blank] for side in (~own, own)]
    sides = [p if SHOWN * len(side) < len(p) < len(side) / 2 else side for p, side in zip(parts, sides)]
    if min(map(len, sides)) < FEWEST_CELLS:
        return 0.5
    # Each side's outer tail, which no missed region can reach.
    tails = zip(sides, (TAIL, 1 - TAIL))
    dark, bright = (np.ptp(np.quantile(side, (0.5, tail))) + LEAST_SPREAD for side, tail in tails)
    return float(np.clip(balance(bright / dark), LEAST_SHARE, 1 - LEAST_SHARE))
