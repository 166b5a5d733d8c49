"""Regions from a threshold on smoothed block means.

Every choice minimises one cost, in nats: the misfit, plus a charge for each region and for its outline.
"""

from __future__ import annotations

import numpy as np

from ..base import Array
from . import topology
from .division import Division, levels_of, net_gain, variances_of
from .grid import LARGE, Grid, border
from .noise import Noise, balance
from .pixels import Pixels

FINEST = 0.5  # bandwidth in pixels, below which smoothing does nothing
BINS = 256  # thresholds tried at each bandwidth
LEAST_SHARE = 0.25  # of the contrast, from the threshold to either level


def search(grid: Grid, noise: Noise, backdrop: Array, cut: float | None) -> tuple[Grid, Array]:
    """Halve the bandwidth until noise would take over, trying every threshold at each."""
    best, before = (-np.inf, grid, np.zeros(grid.count.shape, bool)), 0
    # A faint broad pattern must not end the search while most of what small blocks show is unexplained.
    wanted = _available(grid.pixels, noise, backdrop) / 2
    while True:
        values = grid.mean - grid.surface(backdrop)
        gain, high, contrast, edges = _threshold(grid, values, noise.loudest, cut)
        climbing = gain > 1.5 * best[0] > 0  # the smoothing still dilutes the objects, and so the contrast
        best = max(best, (gain, grid, high), key=lambda entry: entry[0])
        settled = grid.count.size >= LARGE and abs(edges * grid.side - before) < 0.05 * before
        enough = (
            grid.bandwidth < 1.5 * noise.bandwidth(contrast) and gain + 2 * grid.outline_cost(edges) > wanted
        )
        # With nothing in sight on a huge grid, the last halvings would cost seconds to find only specks.
        done = (
            (settled or enough) and not climbing
            if gain > 3 * grid.region_cost
            else grid.count.size > 2 * LARGE and grid.side <= 4
        )
        if done or grid.bandwidth <= max(FINEST, noise.grain / 4):
            return best[1:]
        before, grid = edges * grid.side, Grid(grid.pixels, grid.bandwidth / 2)


def _available(pixels: Pixels, noise: Noise, backdrop: Array) -> float:
    """About how many nats there are to gain: the scatter of small blocks, beyond the noise's."""
    grid = Grid(pixels, max(4 * noise.grain, np.sqrt(pixels.unit.size / LARGE)))
    weight, values = grid.sampled(grid.count), grid.sampled(grid.mean - grid.surface(backdrop))
    seen = max(weight.sum(), 1)
    scatter = weight @ (values - weight @ values / seen) ** 2
    signal = scatter - 1.1 * noise.variance * np.count_nonzero(weight)
    return float(signal / (2 * noise.loudest) * pixels.count / seen)


def _threshold(
    grid: Grid, values: Array, variance: float, cut: float | None
) -> tuple[float, Array, float, int]:
    """The best cut of the smoothed values: its net gain, its mask, its contrast and its edges."""
    field = grid.smooth(values)
    least, span = float(field.min()), float(np.ptp(field)) or 1.0
    level = ((field - least) * ((BINS - 1) / span)).astype(np.uint8)

    def tally(bins: Array, weights: Array | None = None) -> Array:
        return np.bincount(bins.ravel(), weights if weights is None else weights.ravel(), BINS).cumsum()

    count, total = tally(level, grid.count), tally(level, values * grid.count)
    # A pair of neighbours is cut by the thresholds from its lesser level up to its greater.
    pairs = (level[:-1], level[1:]), (level[:, :-1], level[:, 1:])
    cuts = np.sum([tally(np.minimum(*pair)) - tally(np.maximum(*pair)) for pair in pairs], axis=0)
    above = count[-1] - count
    contrast = (total[-1] - total) / np.maximum(above, 1) - total / np.maximum(count, 1)
    gain = np.maximum(contrast, 0) ** 2 * count * above / (2 * variance * max(count[-1], 1))
    # Regions are not counted here, so outlines pay double: else the peaks of a large image's noise add up.
    gain = np.where(count * above > 0, gain - 2 * grid.outline_cost(cuts), -1e30)
    best = int(gain.argmax())
    if cut is not None:
        best = int(np.clip((cut - least) / span * (BINS - 1), 0, BINS - 1))
    return float(gain[best]), level > best, float(contrast[best]), int(cuts[best])


def settle(
    grid: Grid,
    high: Array,
    noise: Noise,
    geometry: str,
    cut: float | None,
    force: bool,
    even: bool = False,
) -> Division | None:
    """Alternate between the light and the regions."""
    for turn in range(6):
        if not grid.count[high].any() or not grid.count[~high].any():
            return None
        light, variances = levels_of(grid, high, noise, cut, even), variances_of(grid, high, noise)
        if not turn:
            enough = noise.bandwidth(light.means[1] - light.means[0])
            grid = Grid(
                grid.pixels, float(np.clip(enough, max(grid.bandwidth / 1.4, FINEST), 2 * grid.bandwidth))
            )
            smooth = grid.smooth(grid.mean)
        low, contrast = light.over(*grid.centres)
        height = (smooth - low if light.size == 2 else grid.smooth(grid.mean - low)) / contrast
        share = _divide(grid, height, high) if turn and cut is None and geometry != "outline" else 0.5
        middle, field = low + share * contrast, (height - share) * contrast
        contrast = 2 * min(share, 1 - share) * contrast
        excess = (grid.mean - middle) * grid.count
        before, high = high, topology.prune(grid, field, excess, contrast, noise)
        if force and (high.all() or not high.any()):
            high = field > (0 if field.min() < 0 < field.max() else field.mean())
        high = topology.constrain(high, excess, geometry)
        smaller = min(np.count_nonzero(high), np.count_nonzero(~high))
        if turn and np.count_nonzero(high != before) <= 0.02 * smaller:
            break
    return (
        Division(grid, light, variances, field, high, net_gain(grid, light, high, noise.loudest))
        if smaller
        else None
    )


def _divide(grid: Grid, height: Array, high: Array) -> float:
    """Where to cut between levels 0 and 1: nearer the more uniform side, so that dim objects are kept."""
    inner = ~border(high)[grid.cells]
    sides = [height[grid.cells][inner & side[grid.cells]] for side in (~high, high)]
    if min(map(len, sides)) < 30:
        return 0.5
    # Each side's outer tail, which no missed region can reach.
    dark, bright = (np.ptp(np.quantile(side, (0.5, tail))) + 0.03 for side, tail in zip(sides, (0.1, 0.9)))
    return float(np.clip(balance(bright / dark), LEAST_SHARE, 1 - LEAST_SHARE))
