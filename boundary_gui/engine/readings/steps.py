"""How far an edge stands out from the clutter round it, in each direction.

Outlines run between cells, so these fields lie on the corners where four cells meet: (rows - 1, columns - 1).
"""

from __future__ import annotations

import numpy as np

from ..base import TINY, Array
from ..geometry.blur import blur

RAMP = 4  # widths of smoothing that a slope of the light survives, and a step does not
SURROUND = 4  # widths over which the clutter is averaged
# Shares of the whole image's median and mean slope that count as clutter everywhere, so that the faintest
# ripple in a flat area is no edge. Halving or quadrupling either changed little on real images.
MEDIAN_FLOOR, MEAN_FLOOR = 0.5, 0.1
SHARPER = 1.15  # slope over that at three times the smoothing: 1 on a ramp, 2 or more on a sharp step
OWN = 0.5  # cells of smoothing that the grid and a slope on it have by themselves


def slopes(cells: Array) -> Array:
    """Twice the (2, ...) gradient over the last two axes, down and across, at the corners."""
    falling, rising = cells[..., 1:, 1:] - cells[..., :-1, :-1], cells[..., 1:, :-1] - cells[..., :-1, 1:]
    return np.array([falling + rising, falling - rising])


def inflow(field: Array) -> Array:
    """What a (2, ...) field carries into each cell. Summed over a region, it is what crosses its outline."""
    down, across = np.pad(field, ((0, 0), (1, 1), (1, 1)))
    return np.asarray(-slopes(down)[0] - slopes(across)[1])


def corners(known: Array) -> Array:
    """The corners between four known cells."""
    return np.asarray(known[1:, 1:] & known[1:, :-1] & known[:-1, 1:] & known[:-1, :-1])


def steps(cells: Array, width: float) -> Array:
    """The (2, ...) gradient, less that of the light, over its usual size nearby."""
    slope = slopes(blur(cells, width) - blur(cells, RAMP * width))
    return np.asarray(slope / _clutter(np.sqrt(np.square(slope).sum(axis=0)), width))


def lines(cells: Array, width: float) -> Array:
    """The (2, 2, ...) curvature over its usual size nearby: positive across a bright line."""
    curvature = np.array(np.gradient(slopes(blur(cells, width)), axis=(1, 2)))
    return np.asarray(-curvature / _clutter(np.sqrt(np.square(curvature).sum(axis=(0, 1))), width))


def abruptness(cells: Array, width: float) -> Array:
    """A (2, ...) field that points up a step and down a ramp, however steep either is."""
    return slopes(blur(cells, width) - SHARPER * blur(cells, 3 * width))


def _clutter(size: Array, width: float) -> Array:
    floor = MEDIAN_FLOOR * np.median(size[::2, ::2]) + MEAN_FLOOR * size.mean() + TINY
    return np.asarray(blur(size, SURROUND * (width + OWN)) + floor)
