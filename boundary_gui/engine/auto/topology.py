"""Which regions of a mask stay, and what geometry they make."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array
from .grid import Grid, border
from .noise import Noise

Way = tuple[int, int]  # the (x, y) direction in which a horizon's high side lies
WAYS = ((0, 1), (0, -1), (1, 0), (-1, 0))
MOST_PER_PIXEL = 4.0  # nats; so that one or two wild pixels never make a region
SURE = 10_000  # cells of a region too large for noise to make


def prune(grid: Grid, field: Array, excess: Array, contrast: Array, noise: Noise) -> Array:
    """`field > 0`, with each region that does not pay for itself given to the side around it.

    `excess` is each cell's sum above the midpoint of the levels.
    """
    high, nearby = field > 0, noise.nearby(*grid.centres)
    for sign in (1, -1) if 2 * np.count_nonzero(high) < high.size else (-1, 1):
        own = high if sign > 0 else ~high
        labels, found = ndimage.label(own)
        around = field[grid.cells][~own[grid.cells]]
        if not found or not len(around):
            break
        # Texture that the noise model missed shows in how the smoothed surroundings scatter. Half of that is
        # put down to the edges in them.
        scatter = (
            (1.4826 * np.median(np.abs(around - np.median(around)))) ** 2 * 4 * np.pi * grid.bandwidth**2
        )
        outside = ~grid.at(own, noise.xy)
        usual, skew = max(noise.within(outside), float(scatter) / 2), noise.skew(outside)
        size = np.bincount(labels.ravel())
        small = size < SURE
        small[0] = False
        cells = np.nonzero(small[labels])
        labels = labels[cells]
        area, beyond, steps, rim, local = (
            np.bincount(labels, weights[cells], found + 1)
            for weights in (grid.count, excess, np.broadcast_to(contrast, own.shape), border(high), nearby)
        )
        beyond = sign * beyond
        step, variance = steps / np.maximum(size, 1), np.maximum(usual, local / np.maximum(size, 1))
        # Under skewed noise a few large values are far likelier than a Gaussian says (Bennett's bound).
        rise = beyond / np.maximum(area, 1) + step / 2
        tilt = np.maximum(sign * skew * rise / variance, 1e-4)
        gain = (
            np.minimum(beyond * step, area * rise**2 * ((1 + tilt) * np.log1p(tilt) - tilt) / tilt**2)
            / variance
        )
        net = np.minimum(gain, MOST_PER_PIXEL * area) - grid.region_cost - grid.outline_cost(np.sqrt(2) * rim)
        # Where regions are many, one more is less of a surprise.
        pays = net > -np.log1p(np.count_nonzero(net > 0) + np.count_nonzero(~small[1:]))
        high[cells] = pays[labels] == (sign > 0)
    return high


def constrain(high: Array, excess: Array, geometry: str) -> Array:
    """The nearest mask of the geometry that the user asked for."""
    if geometry == "horizon":
        return as_horizon(high)[0]
    if geometry != "outline" or high.all() or not high.any():
        return high
    bright = _rim(high).mean() <= 0.5
    labels, _ = ndimage.label(high == bright)
    gains = np.bincount(labels.ravel(), excess.ravel() * (1 if bright else -1))
    outside, _ = ndimage.label(labels != 1 + gains[1:].argmax(), np.ones((3, 3)))
    return np.asarray((outside != 1 + np.bincount(_rim(outside), minlength=2)[1:].argmax()) == bright)


def _rim(cells: Array) -> Array:
    return np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])


def way_of(xy: Array, shape: tuple[int, ...]) -> Way | None:
    """Where an open curve's inside lies, taken as a horizon along the side that it spans more of."""
    run = xy[-1] - xy[0]
    return max(WAYS, key=lambda way: run @ (way[1], -way[0]) / shape[abs(way[1])]) if run.any() else None


def turned(cells: Array, way: Way) -> Array:
    """A view in which `way` points down."""
    return (cells if way[1] else cells.T)[:: sum(way)]


def below(heights: Array, way: Way, shape: tuple[int, ...]) -> Array:
    """The mask that is high from these rows on, once turned so that `way` points down."""
    high = np.empty(shape, bool)
    view = turned(high, way)
    view[:] = np.arange(len(view))[:, None] >= heights
    return high


def as_horizon(high: Array) -> tuple[Array, Way]:
    """The nearest mask that changes side once along one axis."""
    options = []
    for way in WAYS:
        view = turned(high, way)
        lead = np.zeros((len(view) + 1, view.shape[1]), np.int32)
        np.cumsum(1 - 2 * view.view(np.int8), axis=0, out=lead[1:])
        heights = lead.argmax(axis=0)
        right = int((2 * lead.max(axis=0) - lead[-1]).sum())
        # A front across a corner is a horizon both ways; it is taken along the side that it spans more of.
        options.append((right, np.count_nonzero(heights % len(view)), way, heights))
    *_, way, heights = max(options, key=lambda option: option[:2])
    return below(heights, way, high.shape), way


def horizon_curve(high: Array, way: Way) -> Array:
    """The one curve of a horizon's mask, in cells, along the frame wherever it is out of sight."""
    view = turned(high, way)
    depth, width = view.shape
    heights = depth - np.count_nonzero(view, axis=0)
    seen = np.flatnonzero(heights % depth)
    first, last = (seen[0], seen[-1]) if len(seen) else (0, width - 1)
    along = np.r_[first, np.arange(first, last + 1) + 0.5, last + 1]
    heights = heights[np.arange(first - 1, last + 2).clip(0, width - 1)]
    xy = np.stack([along, heights if sum(way) > 0 else depth - heights], axis=1)
    return xy[:: way[1] - way[0], :: 1 if way[1] else -1]
