"""Evening out the light, so that two levels describe the whole image."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage, spatial

from .. import planar, tables
from ..base import Array
from ..models import Surface, centres
from ..result import Fit
from ..samples import Sample
from ..settings import usual_width
from ..stage import Shade

CELLS = 128  # a side, on which slowly varying light is worked out
NEAR = 4  # cells from a curve, within which both levels show
SAMPLES = 8  # places read on each side of a traced curve, and cells of its light, to a trace's width
DEPTH = 0.6  # of a trace's width, within which its levels are read
STRETCH = 2  # trace widths along the curve over which they are averaged

Midway = Callable[[Array, Array], Array]  # the midpoint of the levels, over the grid of these x and y


def shade(sample: Sample, pilot: Fit) -> Shade | None:
    """What evens out the light that the pilot found, or None if it is even already.

    Traced or mended curves have the levels on either side of them, and pixels far from all are left out.
    """
    if pilot.settings.steered:
        midway = _beside_traces(sample, pilot)
    elif pilot.midway:
        midway = _everywhere(sample, pilot, pilot.midway)
    else:
        return None

    def evened(sample: Sample) -> Sample:
        y, x = (np.arange(n) + 0.5 for n in sample.shape)
        sums, counts = np.empty(sample.shape, np.float32), sample.counts.copy()
        for part in tables.chunks(*sample.shape):
            excess = midway(x, y[part]) - sum(pilot.levels) / 2
            counts[part] &= np.isfinite(excess)
            sums[part] = np.where(counts[part], sample.sums[part] - excess, 0)
        return replace(sample, sums=sums, counts=counts, binary=False)

    return evened


def _everywhere(sample: Sample, pilot: Fit, midway: Midway) -> Midway:
    """The pilot's midpoint near its curves. Far from them only one level shows, and that is followed."""
    rows, columns = sample.edges(CELLS)
    sums, counts = sample.blocks(rows, columns)
    high, far = planar.fill(pilot.rings, pilot.frame, (len(rows) - 1, len(columns) - 1)), np.zeros(sums.shape)
    for side, level in zip((~high, high), pilot.levels):
        excess, count = (
            ndimage.gaussian_filter(side * a, NEAR, output=float) for a in (sums - level * counts, counts)
        )
        far[side] = sum(pilot.levels) / 2 + (excess / (count + 1e-9))[side]
    x, y = np.concatenate([planar.subdivide(curve.xy, columns[1]) for curve in pilot.curves]).T
    apart = ndimage.distance_transform_edt(np.histogram2d(y, x, (rows, columns))[0] == 0)
    share = np.clip(apart / NEAR - 1, 0, 1)
    surface = Surface(
        share * far + (1 - share) * midway(centres(columns), centres(rows)), rows, columns, True
    )
    return surface.on


def _beside_traces(sample: Sample, pilot: Fit) -> Midway:
    width = pilot.settings.trace_width or usual_width(sample.shape)
    step, places, midpoints = max(width / SAMPLES, 1), [], []
    for curve in pilot.curves:
        z = planar.subdivide(curve.xy, step) @ (1, 1j)
        places_a_width = width * len(z) / planar.arc(curve.xy)[-1]
        across = 1j * np.sign(ndimage.gaussian_filter1d(np.gradient(z), places_a_width / 2))
        levels = []
        for side, otherwise in zip((-1, 1), pilot.levels):
            read = z + side * np.linspace(0, DEPTH * width, SAMPLES + 1)[1:, None] * across
            at = tuple(
                np.clip(axis, 0, n - 1).astype(int) for axis, n in zip((read.imag, read.real), sample.shape)
            )
            sums, counts = (
                ndimage.gaussian_filter1d(image[at].sum(axis=0, dtype=float), STRETCH * places_a_width)
                for image in (sample.sums, sample.counts)
            )
            levels.append((sums + 1e-3 * otherwise) / (counts + 1e-3))
        places.append(np.c_[z.real, z.imag])
        midpoints.append(np.mean(levels, axis=0))
    tree, known = spatial.KDTree(np.concatenate(places)), np.r_[np.concatenate(midpoints), np.nan]
    if pilot.settings.levels:
        known[:-1] = np.mean(pilot.levels)

    def midway(x: Array, y: Array) -> Array:
        (columns, left), (rows, top) = (np.unique(axis // step, return_inverse=True) for axis in (x, y))
        centres = (np.stack(np.meshgrid(columns, rows), axis=-1) + 0.5) * step
        return np.asarray(known[tree.query(centres, distance_upper_bound=width)[1]][top][:, left])

    return midway
