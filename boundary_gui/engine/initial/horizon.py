"""A division by one path across the image, along its strongest step."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array
from ..evidence.noise import NoiseProfile
from . import paths, topology
from .division import Division, light_of, net_gain, variances_of
from .grid import Grid

CELLS = 256  # a side, of the grid on which the path is sought
DEPTH = 1 / 16  # of the image: how far to each side of a step its levels are read
RUN = 16  # columns over which a step's height is averaged, to tell how strong the image's steps are
STIFFNESS = 5.0  # rows of misplacement that moving a horizon by one row is worth


def find(coarse: Grid, noise: NoiseProfile, backdrop: Array, cut: float | None) -> Division | None:
    """The strongest step that runs across the image, whichever way. `backdrop` is light to take off first."""
    sample = coarse.sample
    grid = Grid(sample, max(1, round(np.sqrt(sample.sums.size) / CELLS)))
    options, flat = [], grid.mean - grid.surface(backdrop)
    for forward, backward in ((topology.DOWN, topology.UP), (topology.RIGHT, topology.LEFT)):
        mean, count = (topology.turned(cells, forward) for cells in (flat, grid.count))
        depth = max(DEPTH * len(mean), 1)
        score = paths.step_heights(mean, count, depth)
        # A row's move costs what a few rows of misplacement would, at the image's strongest steps.
        charge = STIFFNESS * np.abs(ndimage.uniform_filter1d(score, RUN)).max(axis=0).mean() / depth
        options.append((*paths.best_path(score, charge), forward))
        options.append((*paths.best_path(-np.flipud(score), charge), backward))
    _, heights, facing = max(options, key=lambda option: option[0])
    high = topology.below(heights, facing, grid.count.shape)
    if not grid.count[high].any() or not grid.count[~high].any():
        return None
    light = light_of(grid, high, noise, cut)
    enough = noise.bandwidth(light.means[1] - light.means[0])
    smooth = Grid(sample, float(np.clip(enough, grid.side, max(coarse.side, grid.side))))
    skip = smooth.side // grid.side
    rows, columns = (np.minimum(np.arange(0, n, skip) + skip // 2, n - 1) for n in high.shape)
    high = high[np.ix_(rows, columns)]
    if high.all() or not high.any():
        return None
    low, contrast = light.over(*smooth.centres)
    field, gain = (
        smooth.smooth(smooth.mean - low - contrast / 2),
        net_gain(smooth, light, high, noise.loudest),
    )
    return Division(smooth, light, variances_of(smooth, high, noise, light), field, high, gain, across=True)
