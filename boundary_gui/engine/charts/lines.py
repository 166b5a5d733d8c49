"""The middle of a thin line, bright or dark, whose two sides may be alike.

The line is taken to be Gaussian in section, so its log-likelihood at each offset is a matched filter.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import TINY, Array
from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from ..evidence.sides import SHARPEST
from ..geometry.curves import area, is_closed
from ..geometry.tube import Tube, around
from ..initial import paths, strokes
from ..settings import Trace
from ..solvers import spline
from ..solvers.propagation import Strip
from ..solvers.spline import Spline
from .centring import CENTRING, EASINGS, FINAL

THINNEST = 0.5  # pixels: the standard deviation of a line's section, once it is sampled
CELLS = 24  # to each side of the line
GROUND = 2.5  # standard deviations of its section, beyond which pixels are the ground's
POOLING = 4  # trace widths along the line, over which its ground and its height are read
WIDTHS = 12  # that are tried


def fit(sample: Sample, noise: NoiseProfile, trace: Trace) -> tuple[Tube, Spline]:
    """The tube round the line that a stroke means, and the line in it. A loop has its inside inside."""
    beside = strokes.Unrolled.of(sample, trace)
    _, _, sign, path = beside.features(paths.ridge_heights, (1, -1))[0]
    curve, spacing = beside.curve(path), float(beside.tube.spacing[0])
    curve = curve[::-1] if is_closed(curve) and area(curve) < 0 else curve
    for penalties in (*CENTRING, FINAL):
        tube = around([curve], max(spacing, noise.grain)).eased(EASINGS)
        strip = _strip(sample, tube, sign, trace.width, beside.variance(noise))
        found = spline.fit(tube, strip, np.array([strip.blur]), np.array([1 / strokes.COLUMN]), penalties)
        (curve,) = tube.drawn(tube.at(found.mean), np.inf, 0)
    return tube, found


def _strip(sample: Sample, tube: Tube, sign: int, reach: float, variance: float) -> Strip:
    step = reach / CELLS
    total, count = strokes.binned(sample, tube, step, CELLS)
    total, offsets = sign * total, np.arange(-CELLS, CELLS + 1) * step
    middles = offsets[1:] - step / 2
    width = _width(middles, total.sum(axis=1), count.sum(axis=1))
    section = np.exp(-(((offsets[:, None] - middles) / width) ** 2) / 2)

    def pooled(columns: Array) -> Array:
        return np.asarray(ndimage.uniform_filter1d(columns, int(POOLING * reach / tube.spacing[0]) + 1))

    ground = np.abs(middles) >= min(GROUND * width, reach / 2)
    rise = total - count * pooled(ground @ total) / (pooled(ground @ count) + TINY)
    matched, energy = section @ rise, section**2 @ count
    height = max(matched[CELLS].sum() / (energy[CELLS].sum() + TINY), TINY)
    gain = (matched - height * energy / 2) * min(height / variance, SHARPEST / height)
    return Strip(np.ascontiguousarray((gain - gain[CELLS]).T, np.float32), step, width)


def _width(offsets: Array, total: Array, count: Array) -> float:
    """That of the Gaussian which, over a level ground, best fits the line's mean section."""
    widths = np.geomspace(THINNEST, max(offsets[-1] / GROUND, THINNEST), WIDTHS)
    sections = np.exp(-((offsets / widths[:, None]) ** 2) / 2)
    sections -= (sections @ count / count.sum())[:, None]
    return float(widths[np.argmax(sections @ total / np.sqrt(sections**2 @ count + TINY))])
