"""Which regions of a mask stay, and what geometry they make."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import MEDIAN_DEVIATION, Array
from ..evidence.noise import NoiseProfile
from ..geometry.surface import rim, small_regions
from ..geometry.tube import Facing
from .grid import Grid, border

DOWN, UP, RIGHT, LEFT = FACINGS = (0, 1), (0, -1), (1, 0), (-1, 0)
MOST_PER_PIXEL = 4.0  # nats; so that one or two wild pixels never make a region
OVERHANG = 0.2  # of its span, that noise may take a horizon's first curve back by
SURE = 10_000  # cells of a region too large for noise to make
LEAST_SKEW = 1e-4  # below this Bennett's bound is the Gaussian one, and its formula loses its digits


def prune(grid: Grid, field: Array, excess: Array, contrast: Array, noise: NoiseProfile) -> Array:
    """`field > 0`, with each region that does not pay for itself given to the side around it.

    All arrays are over the grid. `excess` is each cell's sum above the midpoint of the levels.
    """
    high = field > 0
    rarer = 1 if 2 * np.count_nonzero(high) < high.size else -1
    for sign in (rarer, -rarer):
        own = high if sign > 0 else ~high
        cells, labels, found = small_regions(own, SURE)
        around = field[grid.cells][~own[grid.cells]]
        if not found or not len(around):
            break
        # Texture that the noise model missed shows in how the smoothed surroundings scatter. Half of that is
        # put down to the edges in them.
        scatter = (np.median(np.abs(around - np.median(around))) / MEDIAN_DEVIATION) ** 2 * grid.pooled
        outside = ~grid.at(own, noise.xy)
        usual, skew = max(noise.within(outside), float(scatter) / 2), noise.skew(outside)
        terms = grid.count, excess, border(high) & grid.known
        area, beyond, outline = (np.bincount(labels, term.take(cells), found + 1) for term in terms)
        # The contrast and the noise change slowly, and are read at one cell of each region.
        first = np.zeros(found + 1, np.intp)
        first[labels] = cells
        row, column = np.divmod(first, own.shape[1])
        step = np.broadcast_to(contrast, own.shape)[row, column]
        local = noise.nearby(grid.centres[0][column], grid.centres[1][row])
        gain = _gain(area, sign * beyond, step, np.maximum(usual, local), sign * skew)
        net = gain - grid.region_cost - grid.outline_cost(np.sqrt(2) * outline)
        # Where regions are many, one more is less of a surprise.
        pays = net > -np.log1p(np.count_nonzero((net > 0) | (area == 0)) - 1)
        high.put(cells[~pays[labels]], sign < 0)
    return high


def _gain(area: Array, beyond: Array, contrast: Array, variance: Array, skew: float) -> Array:
    """Nats for regions whose values sum to `beyond` past the midpoint of the levels.

    Under skewed noise a few large values are far likelier than a Gaussian says, so the log-likelihood
    ratio is capped by Bennett's bound on the region's rise above its surroundings.
    """
    rise = beyond / np.maximum(area, 1) + contrast / 2
    tilt = np.maximum(skew * rise / variance, LEAST_SKEW)
    bennett = area * rise**2 * ((1 + tilt) * np.log1p(tilt) - tilt) / tilt**2
    return np.asarray(np.minimum(np.minimum(beyond * contrast, bennett) / variance, MOST_PER_PIXEL * area))


def constrain(high: Array, excess: Array, geometry: str) -> Array:
    """The nearest mask of the geometry that the user asked for. An outline is the region of most `excess`."""
    if geometry == "horizon":
        return as_horizon(high)[0]
    if geometry != "outline" or high.all() or not high.any():
        return high
    bright = rim(high).mean() <= 0.5
    objects, _ = ndimage.label(high == bright)
    gains = np.bincount(objects.ravel(), excess.ravel() * (1 if bright else -1))
    best = objects == 1 + gains[1:].argmax()
    rest, _ = ndimage.label(~best, ndimage.generate_binary_structure(2, 2))
    ground = rest == 1 + np.bincount(rim(rest), minlength=2)[1:].argmax()
    return np.asarray(ground != bright)


def facing_of(xy: Array, shape: tuple[int, ...]) -> Facing | None:
    """Where an open curve's inside lies, taken as a horizon along the side that it spans more of.

    A curve that doubles far back is no horizon.
    """
    dx, dy = (xy[-1] - xy[0]) / shape[::-1]
    along = xy[:, 0] * np.sign(dx) if abs(dx) >= abs(dy) else xy[:, 1] * np.sign(dy)
    if (np.maximum.accumulate(along) - along).max() >= OVERHANG * (along[-1] - along[0]):
        return None
    return (DOWN if dx > 0 else UP) if abs(dx) >= abs(dy) else (LEFT if dy > 0 else RIGHT)


def turned(cells: Array, facing: Facing) -> Array:
    """A view of the cells in which `facing` points down."""
    upright = cells if facing in (DOWN, UP) else cells.T
    return upright if facing in (DOWN, RIGHT) else np.flipud(upright)


def below(heights: Array, facing: Facing, shape: tuple[int, ...]) -> Array:
    """The mask that is high from these rows on, once turned so that `facing` points down."""
    high = np.empty(shape, bool)
    view = turned(high, facing)
    view[:] = np.arange(len(view))[:, None] >= heights
    return high


def as_horizon(high: Array) -> tuple[Array, Facing]:
    """The nearest mask that changes side once along one axis."""
    options = []
    for facing in FACINGS:
        view = turned(high, facing)
        lead = np.zeros((len(view) + 1, view.shape[1]), np.int32)  # of low cells over high, above each row
        np.cumsum(1 - 2 * view.view(np.int8), axis=0, out=lead[1:])
        heights = lead.argmax(axis=0)
        agreement = int((2 * lead.max(axis=0) - lead[-1]).sum())
        # A front across a corner is a horizon both ways; it is taken along the side that it spans more of.
        options.append(((agreement, np.count_nonzero(_in_sight(heights, len(view)))), facing, heights))
    _, facing, heights = max(options, key=lambda option: option[0])
    return below(heights, facing, high.shape), facing


def _in_sight(heights: Array, depth: int) -> Array:
    return (heights > 0) & (heights < depth)


def horizon_curve(high: Array, facing: Facing) -> Array:
    """The one curve of a horizon's mask, in cells, along the frame wherever it is out of sight."""
    view = turned(high, facing)
    depth, width = view.shape
    heights = depth - np.count_nonzero(view, axis=0)
    seen = np.flatnonzero(_in_sight(heights, depth))
    first, last = (seen[0], seen[-1]) if len(seen) else (0, width - 1)
    along = np.r_[first, np.arange(first, last + 1) + 0.5, last + 1]
    across = heights[np.arange(first - 1, last + 2).clip(0, width - 1)]
    if facing in (UP, LEFT):
        across = depth - across
    xy = np.column_stack([along, across] if facing in (DOWN, UP) else [across, along])
    return xy if facing in (DOWN, LEFT) else np.flipud(xy)
