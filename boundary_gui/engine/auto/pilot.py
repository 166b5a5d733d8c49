"""The `kernel` pilot: the scale, the levels and the topology, from smoothed block means.

Every choice minimises one cost, in nats: the misfit, plus a charge for each region and for its outline.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base import Array
from ..contours import contours
from . import light as lighting
from . import ridge, topology
from .grid import Grid, border, edges
from .light import Light
from .noise import Noise, balance
from .pixels import Pixels
from .sites import P
from .topology import Way

FINEST = 0.5  # bandwidth in pixels, below which smoothing does nothing
BINS = 256  # thresholds tried at each bandwidth
LARGE = 1 << 20  # cells of a grid that is refined only while that still changes the outline


@dataclass(frozen=True, eq=False)
class Pilot:
    grid: Grid
    light: Light
    variances: tuple[float, float]  # on the low and the high side, as `Noise.variance`
    field: Array  # the smoothed image, less the midpoint of the levels
    high: Array
    gain: float  # nats by which it beats an image with no boundary

    def curves(self, geometry: str) -> tuple[list[Array], Way | None]:
        """Rough curves, and the way to the high side if they may be one horizon."""
        if geometry == "horizon":
            high, way = topology.as_horizon(self.high)
            return [np.minimum(topology.horizon_curve(high, way) * self.grid.side, self.grid.pixels.frame[2:])], way
        size = np.abs(self.field) + 1e-12
        curves = contours(np.where(self.high, size, -size))
        way = topology.way_of(curves[0], self.high.shape) if len(curves) == 1 else None
        return [np.minimum(xy * self.grid.side, self.grid.pixels.frame[2:]) for xy in curves], way


def find(pixels: Pixels, noise: Noise, geometry: str, levels: Light | None, force: bool) -> Pilot | None:
    """The best division of the image into two levels, or None if it shows none."""
    shape = pixels.unit.shape
    coarse = Grid(pixels, 1 << max(int(np.log2(min(np.sqrt(pixels.unit.size) / 12, min(shape) / 2))), 0))
    # Summing the finest blocks that will be needed first lets all others be summed from them.
    pixels.blocks(min(coarse.side, max(2, 1 << int(np.log2(1 + np.sqrt(pixels.unit.size / LARGE))))))
    best = _horizon(coarse, noise, levels) if geometry == "horizon" else _regions(coarse, noise, geometry, levels, force)
    if best and not force and _looks_gaussian(best, noise) and _gain(best.grid, best.light, best.high, noise.coarse) <= 0:
        return None
    return best if best and (force or best.gain > 0) else None


def _regions(coarse: Grid, noise: Noise, geometry: str, levels: Light | None, force: bool) -> Pilot | None:
    """Start from even light and, unless that gives two clean levels, also from the slopes' own trend."""
    even = _settle(*_search(coarse, noise, np.zeros(1), levels), noise, geometry, levels, force)
    if levels:
        return even
    if even and even.gain > 0 and even.light.size == 2:
        doubtful = np.abs(even.field[even.grid.cells]) < even.light.contrast[0] / 4
        if doubtful.mean() < 0.15:
            return even
    backdrop = lighting.backdrop(coarse.pixels.unit.shape, *coarse.centres, coarse.mean, coarse.count)
    # Fitted to noise alone, the trend swings by about twice the noise of one coarse cell.
    if np.ptp(coarse.surface(backdrop)) < 3 * np.sqrt(noise.variance) / coarse.side:
        return even
    uneven = _settle(*_search(coarse, noise, backdrop, None), noise, geometry, None, force)
    return max(filter(None, (even, uneven)), key=lambda pilot: pilot.gain, default=None)


def _horizon(coarse: Grid, noise: Noise, levels: Light | None) -> Pilot | None:
    """The strongest step that runs across the image, whichever way."""
    pixels = coarse.pixels
    grid = Grid(pixels, max(1, round(np.sqrt(pixels.unit.size) / 256)))
    options = []
    for way in topology.WAYS[::2]:
        mean, count = (topology.turned(cells, way) for cells in (grid.mean, grid.count))
        depth = max(len(mean) / P.get("hd", 16), 1)
        score = ridge.step_heights(mean, count, depth)
        # A row's move costs what a few rows of misplacement would, at the image's strongest steps.
        charge = P.get("hq", 5) * np.abs(ndimage.uniform_filter1d(score, 16)).max(axis=0).mean() / depth
        for sign in (1, -1):
            total, heights = ridge.best_path(sign * score[::sign], charge)
            options.append((total, heights, (sign * way[0], sign * way[1])))
    _, heights, way = max(options, key=lambda option: option[0])
    high = topology.below(heights, way, grid.count.shape)
    if not grid.count[high].any() or not grid.count[~high].any():
        return None
    light = levels or _light(grid, high, noise)
    enough = noise.bandwidth(light.means[1] - light.means[0])
    smooth = Grid(pixels, float(np.clip(enough, grid.side, max(coarse.side, grid.side))))
    skip = smooth.side // grid.side
    high = high[tuple(np.ix_(*(np.minimum(np.arange(0, n, skip) + skip // 2, n - 1) for n in high.shape)))]
    if high.all() or not high.any():
        return None
    low, contrast = light.over(*smooth.centres)
    field = smooth.smooth(smooth.mean - low - contrast / 2)
    return Pilot(smooth, light, _variances(smooth, high, noise), field, high, _gain(smooth, light, high, noise.variance))


def _search(grid: Grid, noise: Noise, backdrop: Array, levels: Light | None) -> tuple[Grid, Array]:
    """Halve the bandwidth until noise would take over, trying every threshold at each."""
    best, before = (-np.inf, grid, np.zeros(grid.count.shape, bool)), 0
    while True:
        gain, high, contrast, cut = _threshold(grid, grid.mean - grid.surface(backdrop), noise.variance, levels)
        best = max(best, (gain, grid, high), key=lambda entry: entry[0])
        settled = grid.count.size >= LARGE and abs(cut * grid.side - before) < 0.05 * before
        sure = gain > 3 * grid.region_cost and (settled or grid.bandwidth < 1.5 * noise.bandwidth(contrast))
        if sure or grid.bandwidth <= max(FINEST, noise.grain / 4):
            return best[1:]
        before, grid = cut * grid.side, Grid(grid.pixels, grid.bandwidth / 2)


def _threshold(grid: Grid, values: Array, variance: float, levels: Light | None) -> tuple[float, Array, float, int]:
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
    gain = np.where(count * above > 0, gain - grid.outline_cost(cuts), -1e30)
    best = int(gain.argmax())
    if levels:
        best = int(np.clip((np.mean(levels.means) - least) / span * (BINS - 1), 0, BINS - 1))
    return float(gain[best]), level > best, float(contrast[best]), int(cuts[best])


def _settle(grid: Grid, high: Array, noise: Noise, geometry: str, levels: Light | None, force: bool) -> Pilot | None:
    """Alternate between the light and the regions."""
    for turn in range(6):
        if not grid.count[high].any() or not grid.count[~high].any():
            return None
        light, variances = levels or _light(grid, high, noise), _variances(grid, high, noise)
        if not turn:
            enough = noise.bandwidth(light.means[1] - light.means[0])
            grid = Grid(grid.pixels, float(np.clip(enough, max(grid.bandwidth / 1.4, FINEST), 2 * grid.bandwidth)))
            smooth = grid.smooth(grid.mean)
        low, contrast = light.over(*grid.centres)
        height = (smooth - low if light.size == 2 else grid.smooth(grid.mean - low)) / contrast
        share = _divide(grid, height, high) if turn else 0.5
        middle, field = low + share * contrast, (height - share) * contrast
        contrast = 2 * min(share, 1 - share) * contrast
        excess = (grid.mean - middle) * grid.count
        before, high = high, topology.prune(grid, field, excess, contrast, noise)
        if force and (high.all() or not high.any()):
            high = field > 0
        high = topology.constrain(high, excess, geometry)
        smaller = min(np.count_nonzero(high), np.count_nonzero(~high))
        if turn and np.count_nonzero(high != before) <= 0.02 * smaller:
            break
    return Pilot(grid, light, variances, field, high, _gain(grid, light, high, noise.variance)) if smaller else None


def _divide(grid: Grid, height: Array, high: Array) -> float:
    """Where to cut between levels 0 and 1: nearer the more uniform side, so that dim objects are kept."""
    inner = ~border(high)[grid.cells]
    sides = [height[grid.cells][inner & side[grid.cells]] for side in (~high, high)]
    if min(map(len, sides)) < 30:
        return 0.5
    # Each side's outer tail, which no missed region can reach.
    dark, bright = (np.ptp(np.quantile(side, (0.5, tail))) + 0.03 for side, tail in zip(sides, (0.1, 0.9)))
    return float(np.clip(balance(bright / dark), P.get("ms", 0.25), 1 - P.get("ms", 0.25)))


def _variances(grid: Grid, high: Array, noise: Noise) -> tuple[float, float]:
    bright = grid.at(high, noise.xy)
    return noise.within(~bright), noise.within(bright)


def _light(grid: Grid, high: Array, noise: Noise) -> Light:
    """The levels, from cells that the boundary does not touch wherever there are enough."""
    inner, sides = ~border(high), []
    for side in (~high, high):
        whole, core = grid.count * side, grid.count * (side & inner)
        sides.append(core if core.sum() > 0.1 * whole.sum() else whole)
    shape, weights = grid.pixels.unit.shape, [grid.sampled(side) for side in sides]
    if weights[0].any() and weights[1].any():
        rim = np.flatnonzero(~inner)
        y, x = (np.add(np.divmod(rim[:: len(rim) // 200 + 1], high.shape[1]), 0.5)) * grid.side
        light = lighting.estimate(
            shape, grid.terms, grid.sampled(grid.mean), np.add(*weights), weights[1] > 0, lighting.terms(shape, x, y).mean(axis=0), noise.variance
        )
        if light.size > 2 and light.means[1] > light.means[0]:
            return light
    low, top = (float((grid.mean * side).sum(dtype=float) / side.sum(dtype=float)) for side in sides)
    return Light.even(shape, low, top)


def _gain(grid: Grid, light: Light, high: Array, variance: float) -> float:
    """Nats saved against the best smooth light with no boundary, after all charges."""
    low, contrast = grid.surface(light.low), grid.surface(light.contrast)
    models = [np.arange(size) for size in (1, 3, 6, 10, 15)]
    _, beta = lighting.best_model(grid.terms, grid.sampled(grid.mean), grid.sampled(grid.count), models, variance)
    plain, residual = grid.mean - grid.surface(beta), grid.mean - low - contrast * high
    saved = float(((plain * plain - residual * residual) * grid.count).sum(dtype=float)) / (2 * variance)
    terms = (light.size - 1 - len(beta)) * np.log(grid.pixels.unit.size) / 2
    return float(saved - grid.outline_cost(edges(high)) - terms - grid.region_cost)


def _looks_gaussian(pilot: Pilot, noise: Noise) -> bool:
    """Whether the smoothed image could be noise that is correlated at some coarser scale."""
    known = pilot.grid.sampled(pilot.grid.count) > 0
    field, high = pilot.grid.sampled(pilot.field)[known], pilot.grid.sampled(pilot.high)[known] > 0
    z = (field - field.mean()) / (field.std() or 1)
    error = min(np.sqrt(noise.coarse / (pilot.grid.pixels.count * field.var() + 1e-30)), 0.15)  # of z's mean
    rises = np.concatenate([(f[3:] - f[:-3])[:: len(f) // 128 + 1].ravel() for f in (pilot.field, pilot.field.T)])
    P["dbg"] = np.round([np.mean(z * high) ** 2 / (high.var() + 1e-9), np.mean(z**3), np.mean(rises**4) / np.mean(rises**2) ** 2, error, pilot.gain], 2).tolist()
    # Two levels explain 2/pi of a Gaussian field, which has no skew, and whose slopes have a kurtosis of 3.
    return bool(
        np.mean(z * high) ** 2 <= (0.68 + error / 3) * high.var()
        and abs(np.mean(z**3)) < 0.4 + 3 * error
        and np.mean(rises**4) <= (3.4 + 5 * error) * np.mean(rises**2) ** 2
    )
