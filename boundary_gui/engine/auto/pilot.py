"""The `kernel` pilot: the scale, the levels and the topology, from smoothed block means.

Every choice minimises one cost, in nats: the misfit, plus a charge for each region and for its outline.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base import Array
from ..contours import contours
from ..progress import report
from . import light as lighting
from .light import Light
from .noise import Noise
from .pixels import Pixels

OUTLINE_CHARGE = 0.5  # nats per bandwidth of outline; the level sets of smoothed noise earn 0.29
REGION_CHARGE = 4.0  # nats for a region, beyond the log of the number of places for it
SEPARATION = 3.2  # standard deviations of the smoothed noise from either level to the threshold
FINEST = 0.5  # bandwidth in pixels, below which smoothing does nothing
BINS = 256
FIT_CELLS = 4096  # block means that the light is fitted to
LARGE = 1 << 20  # cells of a grid that is refined only while that still changes the outline


@dataclass(frozen=True, eq=False)
class Grid:
    """The image at one bandwidth, on blocks about that wide."""

    pixels: Pixels
    bandwidth: float

    @cached_property
    def side(self) -> int:
        return 1 << max(round(np.log2(self.bandwidth)), 0)

    @cached_property
    def count(self) -> Array:
        return self.pixels.blocks(self.side)[1]

    @cached_property
    def mean(self) -> Array:
        return np.asarray(self.pixels.blocks(self.side)[0] / np.maximum(self.count, 1))

    @cached_property
    def centres(self) -> tuple[Array, Array]:
        y, x = ((np.arange(n) + 0.5) * self.side for n in self.count.shape)
        return x, y

    @cached_property
    def sample(self) -> tuple[tuple[slice, slice], Array]:
        """Cells spread over the grid, and the light's terms at them."""
        step = int(np.sqrt(self.count.size / FIT_CELLS)) or 1
        x, y = np.meshgrid(*(axis[::step] for axis in self.centres))
        return np.s_[::step, ::step], lighting.terms(self.pixels.unit.shape, x.ravel(), y.ravel())

    def smooth(self, values: Array) -> Array:
        """A local mean. Where all nearby is ignored, it repeats the nearest that is known."""
        report()
        width = np.sqrt(max((self.bandwidth / self.side) ** 2 - (1 - self.side**-2) / 12, 0))
        if self.pixels.valid is None and self.count[-1, -1] == self.count[0, 0]:
            return np.asarray(ndimage.gaussian_filter(values, width, truncate=3))
        total, count = (ndimage.gaussian_filter(a, width, truncate=3) for a in (values * self.count, self.count))
        field = total / np.maximum(count, 1e-9)
        if (unknown := count < 0.3 * count.max()).any():
            field = field[tuple(ndimage.distance_transform_edt(unknown, None, False, True))]
        return np.asarray(field)

    def outline_cost(self, edges: Array | int) -> Array:
        # A curve crosses 4/pi cell edges per cell of its length, on average over directions.
        return np.asarray(OUTLINE_CHARGE * np.pi / 4 * self.side / self.bandwidth * edges)

    @property
    def region_cost(self) -> float:
        return REGION_CHARGE + float(np.log1p(self.pixels.unit.size / self.bandwidth**2))


@dataclass(frozen=True, eq=False)
class Pilot:
    grid: Grid
    light: Light
    variances: tuple[float, float]  # on the low and the high side, as `Noise.variance`
    field: Array  # the smoothed image, less the midpoint of the levels
    high: Array
    gain: float  # nats by which it beats an image with no boundary

    def curves(self) -> list[Array]:
        size = np.abs(self.field) + 1e-12
        corner = self.grid.pixels.frame[2:]
        return [np.minimum(xy * self.grid.side, corner) for xy in contours(np.where(self.high, size, -size))]


def find(pixels: Pixels, noise: Noise, geometry: str, levels: Light | None, force: bool) -> Pilot | None:
    """The best division of the image into two levels, or None if it shows none."""
    shape = pixels.unit.shape
    coarse = Grid(pixels, 1 << max(int(np.log2(min(np.sqrt(pixels.unit.size) / 12, min(shape) / 2))), 0))
    # Summing the finest blocks that will be needed first lets all others be summed from them.
    pixels.blocks(min(coarse.side, max(2, 1 << int(np.log2(1 + np.sqrt(pixels.unit.size / LARGE))))))
    starts = [np.zeros(1)]
    if levels is None:
        starts.append(lighting.backdrop(shape, *coarse.centres, coarse.mean, coarse.count))
    best, grids = None, {}  # type: Pilot | None, dict[float, Grid]
    for backdrop in starts:
        if best and not _uneven(best, coarse, backdrop):
            break
        grid, high = _search(coarse, grids, noise, backdrop, levels)
        pilot = _settle(grid, high, noise, geometry, levels, force)
        if pilot and (best is None or pilot.gain > best.gain):
            best = pilot
    if best and not force and _looks_gaussian(best):
        noise = replace(noise, variance=noise.coarse, readings=noise.readings * noise.coarse / noise.variance)
        if _gain(best.grid, best.light, best.high, noise) <= 0:
            return None
    return best if best and (force or best.gain > 0) else None


def _uneven(pilot: Pilot, coarse: Grid, backdrop: Array) -> bool:
    """Whether a start from uneven light could end elsewhere than this pilot did."""
    swing = np.ptp(lighting.surface(pilot.light.shape, *coarse.centres, backdrop))
    cells, _ = pilot.grid.sample
    contrast = pilot.light.means[1] - pilot.light.means[0]
    clean = len(pilot.light.low) == 1 and np.mean(np.abs(pilot.field[cells]) < contrast / 4) < 0.15
    return bool(swing > contrast / 2 and not (clean and pilot.gain > 0))


def _search(grid: Grid, grids: dict[float, Grid], noise: Noise, backdrop: Array, levels: Light | None) -> tuple[Grid, Array]:
    """Halve the bandwidth while that pays, trying every threshold at each."""
    best, before = (-np.inf, grid, np.zeros(grid.count.shape, bool)), 0
    while True:
        values = grid.mean - lighting.surface(grid.pixels.unit.shape, *grid.centres, backdrop)
        gain, high, contrast, edges = _threshold(grid, values, noise.variance, levels)
        if gain < best[0] and best[0] > 3 * grid.region_cost:
            break
        best = max(best, (gain, grid, high), key=lambda entry: entry[0])
        enough = SEPARATION * np.sqrt(noise.variance / np.pi) / max(contrast, 1e-9)
        settled = grid.count.size >= LARGE and abs(edges * grid.side - before) < 0.05 * before
        sure = gain > 3 * grid.region_cost and (settled or grid.bandwidth < 1.5 * enough)
        if sure or grid.bandwidth <= max(FINEST, noise.grain / 4):
            break
        before = edges * grid.side
        grid = grids.setdefault(grid.bandwidth / 2, Grid(grid.pixels, grid.bandwidth / 2))
    return best[1:]


def _threshold(grid: Grid, values: Array, variance: float, levels: Light | None) -> tuple[float, Array, float, int]:
    """The best cut of the smoothed values: its net gain, its mask, its contrast and its edges."""
    field = grid.smooth(values)
    least, span = float(field.min()), float(np.ptp(field)) or 1.0
    level = ((field - least) * ((BINS - 1) / span)).astype(np.uint8)
    flat = level.ravel().astype(np.intp)
    count, total = (np.bincount(flat, w.ravel(), BINS).cumsum() for w in (grid.count, values * grid.count))
    # A pair of neighbours is cut by the thresholds from its lesser level up to its greater.
    lesser = sum(
        np.bincount(np.minimum(a, b).ravel(), minlength=BINS) * 2
        - np.bincount(a[:1].ravel(), minlength=BINS) * -1
        - np.bincount(b[-1:].ravel(), minlength=BINS) * -1
        for a, b in ((level[:-1], level[1:]), (level.T[:-1], level.T[1:]))
    )
    edges = np.cumsum(lesser - 4 * np.bincount(flat, minlength=BINS))
    above = count[-1] - count
    contrast = (total[-1] - total) / np.maximum(above, 1) - total / np.maximum(count, 1)
    gain = np.maximum(contrast, 0) ** 2 * count * above / (2 * variance * max(count[-1], 1))
    gain = np.where(count * above > 0, gain - grid.outline_cost(edges), -1e30)
    cut = int(gain.argmax())
    if levels:
        cut = int(np.clip((np.mean(levels.means) - least) / span * (BINS - 1), 0, BINS - 1))
    return float(gain[cut]), level > cut, float(contrast[cut]), int(edges[cut])


def _settle(grid: Grid, high: Array, noise: Noise, geometry: str, levels: Light | None, force: bool) -> Pilot | None:
    """Alternate between the light and the regions."""
    smooth = grid.smooth(grid.mean)
    for turn in range(6):
        report()
        if not grid.count[high].any() or not grid.count[~high].any():
            return None
        light = levels or _light(grid, high, noise)
        low, contrast = light.over(*grid.centres)
        uneven = len(light.low) > 1
        field = grid.smooth(grid.mean - low - contrast / 2) if uneven else smooth - (low + contrast / 2)
        x, y = (noise.xy // grid.side).T
        variances = noise.within(~high[y, x]), noise.within(high[y, x])
        before, high = high, field > 0
        excess = (grid.mean - (low + contrast / 2)) * grid.count
        paying = _prune(grid, high, field, excess, contrast, variances, noise.skew)
        if not force or (paying.any() and not paying.all()):
            high = paying
        high = _constrain(high, excess, geometry)
        if turn and np.count_nonzero(high != before) <= 0.02 * min(high.sum(), (~high).sum()):
            break
    if high.all() or not high.any():
        return None
    return Pilot(grid, light, variances, field, high, _gain(grid, light, high, noise))


def _border(high: Array) -> Array:
    """The cells with a neighbour on the other side."""
    border = np.zeros_like(high)
    for marks, side in ((border, high), (border.T, high.T)):
        differs = side[1:] != side[:-1]
        marks[1:] |= differs
        marks[:-1] |= differs
    return border


def _light(grid: Grid, high: Array, noise: Noise) -> Light:
    """The levels, from cells that the boundary does not touch wherever there are enough."""
    inner = ~_border(high)
    sides = []
    for side in (~high, high):
        whole, core = grid.count * side, grid.count * (side & inner)
        sides.append(core if core.sum() > 0.1 * whole.sum() else whole)
    cells, design = grid.sample
    weight, sampled = (sides[0][cells] + sides[1][cells]).ravel().astype(float), high[cells].ravel()
    shape = grid.pixels.unit.shape
    if min(np.count_nonzero(weight[sampled]), np.count_nonzero(weight[~sampled])) > 0:
        light = lighting.estimate(shape, design, grid.mean[cells].ravel().astype(float), weight, sampled, noise.variance)
        if light.size > 2 and light.means[1] > light.means[0]:
            return light
    low, top = (float((grid.mean * side).sum(dtype=float) / side.sum(dtype=float)) for side in sides)
    return Light.even(shape, low, top)


def _prune(
    grid: Grid, high: Array, field: Array, excess: Array, contrast: Array, variances: tuple[float, float], skew: float
) -> Array:
    """Give each region that does not pay for itself to the side around it."""
    cells, _ = grid.sample
    for sign in (1, -1) if 2 * np.count_nonzero(high) < high.size else (-1, 1):
        own = high if sign > 0 else ~high
        labels, found = ndimage.label(own)
        around = field[cells][~own[cells]]
        if not found or not len(around):
            break
        # Texture that the noise model missed shows in how the smoothed surroundings scatter.
        scatter = (1.4826 * np.median(np.abs(around - np.median(around)))) ** 2 * 4 * np.pi * grid.bandwidth**2
        variance = max(variances[sign < 0], float(scatter))
        labels = labels[own].astype(np.intp)
        step = np.broadcast_to(contrast, own.shape)[own]
        area, beyond, steps, edges, size = (
            np.bincount(labels, weights, found + 1)
            for weights in (grid.count[own], excess[own], step, _border(high)[own], None)
        )
        step = steps / np.maximum(size, 1)
        gain = sign * beyond * step / variance
        # Under skewed noise a few large values are far likelier than a Gaussian says (Bennett's bound).
        rise = sign * beyond / np.maximum(area, 1) + step / 2
        tilt = np.maximum(sign * skew * rise / variance, 1e-4)
        gain = np.minimum(gain, area * rise**2 / variance * ((1 + tilt) * np.log1p(tilt) - tilt) / tilt**2)
        pays = gain > grid.region_cost + grid.outline_cost(np.sqrt(2) * edges)
        high = high.copy()
        high[own] = pays[labels] == (sign > 0)
    return high


def _constrain(high: Array, excess: Array, geometry: str) -> Array:
    """The nearest mask of the geometry that the user asked for."""
    if geometry == "horizon":
        return as_horizon(high)[0]
    if geometry != "outline" or high.all() or not high.any():
        return high
    rim = np.concatenate([high[0], high[-1], high[:, 0], high[:, -1]])
    bright = rim.mean() <= 0.5
    labels, _ = ndimage.label(high == bright)
    gains = np.bincount(labels.ravel(), excess.ravel() * (1 if bright else -1))
    outside, _ = ndimage.label(labels != 1 + gains[1:].argmax(), np.ones((3, 3)))
    rim = np.concatenate([outside[0], outside[-1], outside[:, 0], outside[:, -1]])
    return np.asarray((outside != 1 + np.bincount(rim, minlength=2)[1:].argmax()) == bright)


def as_horizon(high: Array) -> tuple[Array, tuple[int, int]]:
    """The nearest mask that changes side once down each column, or along each row, and the way to its high side."""
    options = []
    for axis in (0, 1):
        lines = high if axis == 0 else high.T
        low_less_high = np.pad(np.cumsum(1 - 2 * lines.view(np.int8), axis=0, dtype=np.int32), ((1, 0), (0, 0)))
        for sign in (1, -1):
            lead = sign * (2 * low_less_high - low_less_high[-1])
            mask = (np.arange(len(lines))[:, None] >= lead.argmax(axis=0)) == (sign > 0)
            way = (0, sign) if axis == 0 else (sign, 0)
            options.append((int(lead.max(axis=0).sum()), len(lines.T), mask if axis == 0 else mask.T, way))
    # A front across a corner is a horizon both ways; it is taken along the side that it spans more of.
    best = max(options, key=lambda o: (o[0], np.count_nonzero(o[2].any(axis=o[3][0] ** 2) & ~o[2].all(axis=o[3][0] ** 2))))
    return best[2], best[3]


def _gain(grid: Grid, light: Light, high: Array, noise: Noise) -> float:
    """Nats saved against the best smooth light with no boundary, after all charges."""
    low, contrast = light.over(*grid.centres)
    cells, design = grid.sample
    weight = grid.count[cells].ravel().astype(float)
    models = [np.arange(size) for size in (1, 3, 6, 10, 15)]
    _, beta, _ = lighting.best_model(design, grid.mean[cells].ravel().astype(float), weight, models, noise.variance)
    plain = grid.mean - lighting.surface(light.shape, *grid.centres, beta)
    residual = grid.mean - low - contrast * high
    saved = float(((plain * plain - residual * residual) * grid.count).sum(dtype=float)) / (2 * noise.variance)
    edges = np.count_nonzero(high[1:] != high[:-1]) + np.count_nonzero(high[:, 1:] != high[:, :-1])
    terms = (light.size - 1 - len(beta)) * np.log(grid.pixels.unit.size) / 2
    return float(saved - grid.outline_cost(int(edges)) - terms - grid.region_cost)


def _looks_gaussian(pilot: Pilot) -> bool:
    """Whether the smoothed image has one symmetric mode, as correlated noise has at any scale."""
    cells, _ = pilot.grid.sample
    field = pilot.field[cells][pilot.grid.count[cells] > 0].astype(float)
    z = (field - field.mean()) / (field.std() or 1)
    # Kurtosis less squared skewness is 3 for a Gaussian, and 1 for any two levels.
    skewness, kurtosis = np.mean(z**3), np.mean(z**4)
    return bool(abs(skewness) < 0.6 and 2.3 < kurtosis - skewness**2 < 4)
