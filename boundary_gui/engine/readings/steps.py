"""How far an edge stands out from the clutter round it, at each cell and in each direction."""

from __future__ import annotations

import numpy as np

from ..base import Array
from .cells import blur

RAMP = 4  # widths of smoothing that a slope of the light survives, and a step does not
SURROUND = 4  # widths over which the clutter is averaged
# Shares of the whole image's median and mean slope that count as clutter everywhere, so that the faintest
# ripple in a flat area is no edge. Halving or quadrupling either changed little on real images.
MEDIAN_FLOOR, MEAN_FLOOR = 0.5, 0.1
SHARPER = 1.15  # slope over that at three times the smoothing: 1 on a ramp, 2 or more on a sharp step
TINY = 1e-20


def steps(cells: Array, width: float) -> Array:
    """The (2, rows, columns) gradient, less that of the light, over its usual size nearby."""
    slope = np.array(np.gradient(blur(cells, width) - blur(cells, RAMP * width)))
    return np.asarray(slope / _clutter(np.hypot(*slope), width))


def lines(cells: Array, width: float) -> Array:
    """The (2, 2, rows, columns) curvature over its usual size nearby: positive across a bright line."""
    curvature = np.array([np.gradient(slope) for slope in np.gradient(blur(cells, width))])
    return np.asarray(-curvature / _clutter(np.sqrt(np.square(curvature).sum(axis=(0, 1))), width))


def abruptness(cells: Array, width: float) -> Array:
    """A (2, rows, columns) field that points up a step and down a ramp, however steep either is."""
    return np.array(np.gradient(blur(cells, width) - SHARPER * blur(cells, 3 * width)))


def _clutter(size: Array, width: float) -> Array:
    floor = MEDIAN_FLOOR * np.median(size) + MEAN_FLOOR * size.mean() + TINY
    return np.asarray(blur(size, SURROUND * (width + 1)) + floor)
