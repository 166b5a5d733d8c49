"""The `kernel` pilot: the scale, the levels and the topology, or the finding that there is no boundary."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..base import Array
from . import light as lighting
from . import ridge, topology
from .division import Division, levels_of, net_gain, variances_of
from .grid import LARGE, Grid, edges
from .noise import Noise
from .pixels import Pixels
from .threshold import search, settle

HORIZON_SHARE = 0.35  # of the best regions' gain, that a horizon must reach to stand in for them
STIFFNESS = 5.0  # rows of misplacement that moving a horizon by one row is worth


def find(pixels: Pixels, noise: Noise, geometry: str, cut: float | None, force: bool) -> Division | None:
    """The best division of the image into two levels, or None if it shows none.

    With a `cut`, the light is even and the levels lie equally far from it.
    """
    shape = pixels.unit.shape
    coarse = Grid(pixels, 1 << max(int(np.log2(min(np.sqrt(pixels.unit.size) / 12, min(shape) / 2))), 0))
    # Summing the finest blocks that will be needed first lets all others be summed from them.
    pixels.blocks(min(coarse.side, max(2, 1 << int(np.log2(1 + np.sqrt(pixels.unit.size / LARGE))))))
    best = (
        _horizon(coarse, noise, _backdrop(coarse), cut)
        if geometry == "horizon"
        else _regions(coarse, noise, geometry, cut, force)
    )
    if (
        best
        and not force
        and _looks_gaussian(best, noise)
        and net_gain(best.grid, best.light, best.high, noise.coarse) <= 0
    ):
        return None
    return best if best and (force or best.gain > 0) else None


def _regions(coarse: Grid, noise: Noise, geometry: str, cut: float | None, force: bool) -> Division | None:
    """Try even light and, unless that gives two clean levels, uneven light from two starts, and a horizon.

    A polynomial can always fit better by dividing what has no edge, so the clearest edges decide.
    """
    start = search(coarse, noise, np.zeros(1), cut)
    first = settle(*start, noise, geometry, cut, force)
    pilots = [first]
    if cut is not None or (first and first.gain > 0 and first.light.size == 2 and first.doubtful < 0.15):
        return first
    backdrop = _backdrop(coarse)
    if first and first.light.size > 2:
        pilots.append(settle(*start, noise, geometry, None, force, even=True))
        if geometry == "auto":
            pilots.append(_horizon(coarse, noise, backdrop, None))
    # Fitted to noise alone, the trend swings by about twice the noise of one coarse cell.
    if np.ptp(coarse.surface(backdrop)) > 3 * np.sqrt(noise.variance) / coarse.side:
        pilots.append(settle(*search(coarse, noise, backdrop, None), noise, geometry, None, force))
    gain = max((pilot.gain for pilot in pilots if pilot), default=0)
    found = [pilot for pilot in pilots if pilot and not (pilot.across and pilot.gain < HORIZON_SHARE * gain)]
    if len(found) < 2:
        return found[0] if found else None
    grid = found[0].grid
    smooth = grid.smooth(grid.mean)
    lengths, jumps = np.array([(edges(p.high) * p.grid.side, _jump(p, grid, smooth)) for p in found]).T
    best = found[int(np.argmax(lengths * (jumps - jumps.max() / 2)))]
    return replace(best, gain=gain)


def _backdrop(coarse: Grid) -> Array:
    return lighting.backdrop(coarse.pixels.unit.shape, *coarse.centres, coarse.mean, coarse.count)


def _jump(pilot: Division, grid: Grid, smooth: Array) -> float:
    """How much the smoothed image rises across the pilot's boundary, on average."""
    rises = []
    for high, values in ((pilot.high, smooth), (pilot.high.T, smooth.T)):
        rows, columns = np.nonzero(high[1:] != high[:-1])
        lag, across = 2 * grid.bandwidth + 1, columns * pilot.grid.side // grid.side
        before, after = (
            (((rows + 1) * pilot.grid.side + d) // grid.side).astype(int).clip(0, len(values) - 1)
            for d in (-lag, lag)
        )
        rises.append((values[after, across] - values[before, across]) * np.where(high[rows, columns], -1, 1))
    return float(np.concatenate(rises).mean())


def _horizon(coarse: Grid, noise: Noise, backdrop: Array, cut: float | None) -> Division | None:
    """The strongest step that runs across the image, whichever way."""
    pixels = coarse.pixels
    grid = Grid(pixels, max(1, round(np.sqrt(pixels.unit.size) / 256)))
    options, flat = [], grid.mean - grid.surface(backdrop)
    for way in topology.WAYS[::2]:
        mean, count = (topology.turned(cells, way) for cells in (flat, grid.count))
        depth = max(len(mean) / 16, 1)
        score = ridge.step_heights(mean, count, depth)
        # A row's move costs what a few rows of misplacement would, at the image's strongest steps.
        charge = STIFFNESS * np.abs(ndimage.uniform_filter1d(score, 16)).max(axis=0).mean() / depth
        for sign in (1, -1):
            total, heights = ridge.best_path(sign * score[::sign], charge)
            options.append((total, heights, (sign * way[0], sign * way[1])))
    _, heights, way = max(options, key=lambda option: option[0])
    high = topology.below(heights, way, grid.count.shape)
    if not grid.count[high].any() or not grid.count[~high].any():
        return None
    light = levels_of(grid, high, noise, cut)
    enough = noise.bandwidth(light.means[1] - light.means[0])
    smooth = Grid(pixels, float(np.clip(enough, grid.side, max(coarse.side, grid.side))))
    skip = smooth.side // grid.side
    high = high[tuple(np.ix_(*(np.minimum(np.arange(0, n, skip) + skip // 2, n - 1) for n in high.shape)))]
    if high.all() or not high.any():
        return None
    low, contrast = light.over(*smooth.centres)
    field = smooth.smooth(smooth.mean - low - contrast / 2)
    return Division(
        smooth,
        light,
        variances_of(smooth, high, noise),
        field,
        high,
        net_gain(smooth, light, high, noise.loudest),
        True,
    )


def _looks_gaussian(pilot: Division, noise: Noise) -> bool:
    """Whether the smoothed image could be noise that is correlated at some coarser scale."""
    known = pilot.grid.sampled(pilot.grid.count) > 0
    if max(pilot.field.shape) < 4 or not known.any():
        return True
    field, high = pilot.grid.sampled(pilot.field)[known], pilot.grid.sampled(pilot.high)[known] > 0
    z = (field - field.mean()) / (field.std() or 1)
    error = min(np.sqrt(noise.coarse / (pilot.grid.pixels.count * field.var() + 1e-30)), 0.15)  # of z's mean
    rises = [(f[3:] - f[:-3])[:: len(f) // 128 + 1].astype(float) for f in (pilot.field, pilot.field.T)]
    kurtosis = np.mean([np.mean(r**4) / (np.mean(r**2) ** 2 + 1e-60) for r in rises if r.size])
    # Two levels explain 2/pi of a Gaussian field, which has no skew, and whose slopes have a kurtosis of 3.
    return bool(
        np.mean(z * high) ** 2 <= (0.7 + error / 3) * high.var()
        and abs(np.mean(z**3)) < 0.4 + 3 * error
        and kurtosis <= 3.7 + 5 * error
    )
