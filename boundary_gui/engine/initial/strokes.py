"""The user's rough strokes, snapped to the edges that they mean."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import TINY, Array, InputError
from ..evidence.light import NO_CONTRAST, Light
from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..geometry.clipping import clip
from ..geometry.curves import length, subdivide
from ..geometry.tube import STEP, Tube, around
from ..settings import Settings
from . import paths
from .first import Corridor, FirstCurves

# In trace widths:
CELL, COLUMN = 1 / 16, 1 / 6  # across and along the stroke, of the grid on which its edge is sought
REACH = 1.6  # of that grid to each side, so that an edge a whole width off still has two sides
DEPTH = 0.3  # how far to each side of an edge its levels are read

EASING = 16  # takes the hand's tremor, up to two widths long, out of the stroke
POOLED = 3  # columns that are averaged
FALLOFF = 4  # the power by which an edge counts for less with its distance: flat near the stroke
STIFFNESS = 0.7  # rows of misplacement that moving the path by one row is worth
LEAST_CORRIDOR = 3  # bandwidths to each side of the path, within which it can be off


def snap(
    sample: Sample,
    noise: NoiseProfile,
    stroke: Array,
    settings: Settings,
    cut: float | None,
    directed: bool = False,
) -> FirstCurves:
    """The strongest step within the trace width of a stroke, and the levels beside it.

    Unless it is `directed`, the curve is reversed where that puts the high side inside.
    """
    width = settings.trace_width
    assert width is not None
    stroke = clip(subdivide(sample.to_lattice(stroke), width), sample.lattice, width)
    if length(stroke) < 2:
        raise InputError("A trace must run for at least two pixels inside the image.")
    tube, cell = around([stroke], max(COLUMN * width, 1)).eased(EASING), max(CELL * width, 1)
    cells, depth = int(np.ceil(REACH * width / cell)), DEPTH * width / cell
    total, count = _unrolled(sample, tube, cell, cells)
    offsets = np.arange(-cells, cells + 1) * cell
    # Of two like edges, the nearer is meant.
    nearness = np.exp(-((offsets / width) ** FALLOFF) / 2)
    score = paths.step_heights(total / np.maximum(count, TINY), count, depth) * nearness[:, None]
    charge = STIFFNESS * np.abs(score).max(axis=0).mean() / depth
    found = {sign: paths.best_path(sign * score, charge) for sign in ((1,) if directed else (1, -1))}
    sign = max(found, key=lambda sign: found[sign][0])
    path = found[sign][1]

    beyond = sign * (np.arange(2 * cells)[:, None] + 0.5 - path)
    sides = [(np.abs(beyond) < 2 * depth) & ((beyond > 0) == high) for high in (False, True)]
    if not all(count[side].any() for side in sides):
        raise InputError("A trace must have pixels of the image on both of its sides.")
    low, high = (float(total[side].sum() / count[side].sum()) for side in sides)
    variance = noise.within(tube.nearest(noise.xy[:, 0], noise.xy[:, 1], width, cell) >= 0)
    enough = np.sqrt(variance / noise.variance) * noise.bandwidth(high - low)
    bandwidth = float(np.clip(enough, 1, max(width / 2, 1)))
    light = Light.even(sample.shape, low, max(high, low + NO_CONTRAST)).about(cut)
    evidence = Evidence(sample, light, (variance, variance), noise.grain, bandwidth, adapt=cut is None)

    smooth = ndimage.uniform_filter1d(offsets[path], POOLED, mode="wrap" if tube.closed[0] else "nearest")
    curve = clip(tube.drawn(tube.at(smooth), STEP, 0)[0][::sign], sample.lattice, width)
    corridor = Corridor(around([curve], STEP), max(width / 2, LEAST_CORRIDOR * bandwidth))
    return FirstCurves([curve], evidence, corridor=corridor, snap=width)


def _unrolled(sample: Sample, tube: Tube, cell: float, cells: int) -> tuple[Array, Array]:
    """The sum and the number of the pixels at each offset and column of a tube, as (2 * cells, columns)."""
    rows, columns, u, v = tube.pixels(sample.shape, cells * cell, 1)
    keep = (np.abs(v) < cells * cell) & sample.counts[rows, columns]
    place = (v[keep] / cell + cells).astype(int).clip(0, 2 * cells - 1) * len(tube.xy) + u[keep]
    total, count = (
        np.bincount(place, weights, 2 * cells * len(tube.xy)).reshape(2 * cells, -1).astype(float)
        for weights in (sample.sums[rows, columns][keep], None)
    )
    return ndimage.uniform_filter1d(total, POOLED), ndimage.uniform_filter1d(count, POOLED)
