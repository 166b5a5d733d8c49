"""From the pixels in a tube to a strip of log-likelihoods, with the levels that hold beside each column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..base import Array
from ..evidence.sample import Sample
from ..evidence.sides import SHARPEST, Evidence
from ..geometry.locating import Located, Locator
from ..geometry.tube import Tube
from ..initial.first import FirstCurves
from ..initial.grid import REGION_CHARGE
from ..progress import report
from ..solvers.propagation import Strip
from . import profile
from .profile import ENOUGH, Pixels, Profile

# Squares that share one search for their nearest curve: their side in reaches, and its range in pixels.
BLOCK, BLOCKS = 0.22, (2, 8)
INSIDE = 1 - 1e-6  # of the reach: rounding cannot carry a pixel this near out of the last cell

# Set on simulated scenes.
FANNING = 3  # the most that a column is taken to widen or narrow round a bend
BARRIER = 2.0  # nats per bandwidth, against going where another stretch of curve is nearer
AT_FRAME = 1.5  # pixels: a column whose last pixel is this near the frame was ended by it


@dataclass(frozen=True, eq=False, kw_only=True)
class Section(Strip):
    profile: Profile
    support: Array  # the nats by which the low and the high side of each column are not the other

    def leads(self, tube: Tube, count: int) -> Array:
        """For each curve, the nats by which its weaker side beats noise among `count` pixels."""
        nats = np.minimum(*map(tube.sums, self.support))
        return np.asarray(nats - REGION_CHARGE - np.log(count))


def section(
    first: FirstCurves, tube: Tube, reach: float, cells: int, error: float, beside: float = 0
) -> Section:
    """The gains of `cells` steps to each side, out to `reach`, round curves that are about `error` off.

    If a distance `beside` them is given, the profile is read only within it, and the edge is taken for sharp.
    """
    evidence, sample = first.evidence, first.evidence.sample
    near = _near(evidence, tube, reach)
    barrier = 0 if tube.facing else _barrier(first, tube, near.u, near.v, reach, cells)
    pixels, where = _seen(sample, *near, reach)
    del near
    report()
    edge = profile.measure(evidence, tube, pixels.within(beside) if beside else pixels, error)
    slope, middle, limit = (
        a.astype(np.float32) for a in evidence.ratio(edge.low, edge.contrast, edge.tempering)
    )
    report()
    u, step, width = pixels.u, reach / cells, 2 * cells + 1
    rise = pixels.sums - middle.take(u) * pixels.counts
    if not sample.binary:
        most = limit.take(u)
        rise = np.minimum(np.maximum(rise, -most), most)
    if evidence.whitening:
        rise -= evidence.whitening * _laplacian(sample, *np.divmod(where, sample.shape[1]))
    place = (pixels.v / step + (cells + 1)).astype(np.intp) + u * width

    def binned(values: Array) -> Array:
        report()
        return np.bincount(place, values, len(tube.xy) * width).reshape(-1, width).astype(np.float32)

    rises = binned(rise)
    below = rises.cumsum(axis=1)
    support = slope * np.array([-below[:, cells], below[:, -1] - below[:, cells]])
    if edge.blur > step / 2 and not beside:
        counts, cell = binned(pixels.counts), np.arange(width)
        heights = special.ndtr((cell[:, None] - cell - 0.5) * step / edge.blur).astype(np.float32)
        low, contrast = (a[:, None].astype(np.float32) for a in (edge.low, edge.contrast))
        above = rises + counts * (middle[:, None] - low)
        if edge.tempering <= 1:
            gain = above @ heights - counts * contrast @ (heights**2 / 2)
        else:  # beside texture the step's shape is not to be trusted, but only where it crosses half height
            gain = (above - counts * contrast / 2) / _fanning(tube, (cell - cells - 0.5) * step) @ heights
        slope = evidence.soft_slope(edge.contrast, edge.tempering, edge.blur).astype(np.float32)
    else:
        gain = -below
    return Section(
        (gain - gain[:, [cells]]) * slope[:, None] - barrier, step, edge.blur, profile=edge, support=support
    )


def measured(evidence: Evidence, tube: Tube, reach: float, error: float) -> Profile:
    """The profile alone, with no strip made. In a large image it rests on some of the pixels."""
    pixels, _ = _seen(evidence.sample, *_near(evidence, tube, reach, ENOUGH), reach)
    return profile.measure(evidence, tube, pixels, error)


def _fanning(tube: Tube, offsets: Array) -> Array:
    """Each column's width at some offsets: round a bend it holds more pixels outside than inside."""
    widths = 1 - np.outer(tube.bend / tube.spacing[tube.curve] ** 2 * (not tube.facing), offsets)
    return np.asarray(widths.clip(1 / FANNING, FANNING), np.float32)


def _near(evidence: Evidence, tube: Tube, reach: float, most: float = np.inf) -> Located:
    block = 1 << round(np.log2(np.clip(BLOCK * evidence.reach, *BLOCKS)))
    return Locator(tube, block).pixels(evidence.sample.shape, reach, most)


def _seen(sample: Sample, cells: Array, u: Array, v: Array, reach: float) -> tuple[Pixels, Array]:
    """The pixels within reach that hold values, and their flat indices."""
    report()
    keep = np.abs(v) < INSIDE * reach
    if sample.seen is not None:
        keep &= sample.seen.take(cells) > 0
    cells = cells[keep]
    counts = (
        sample.counts.take(cells).astype(np.float32) if sample.scattered else np.ones(len(cells), np.float32)
    )
    return Pixels(u[keep], v[keep], sample.sums.take(cells).astype(np.float32, copy=False), counts), cells


def _laplacian(sample: Sample, rows: Array, columns: Array) -> Array:
    """At some pixels, the sum of their differences from their four neighbours."""
    here, total = sample.sums[rows, columns].astype(np.float32), np.zeros(len(rows), np.float32)
    for step in (-1, 1):
        down, across = ((index + step).clip(0, n - 1) for index, n in zip((rows, columns), sample.shape))
        for other in ((down, columns), (rows, across)):
            total += (sample.sums[other] - here) * (True if sample.seen is None else sample.seen[other])
    return total


def _barrier(first: FirstCurves, tube: Tube, u: Array, v: Array, reach: float, cells: int) -> Array:
    """Nats against leaving a stroke's corridor, or passing a column's last pixel."""
    room = np.zeros((2, len(tube.xy)), np.float32)
    np.maximum.at(room[0], u, -v)
    np.maximum.at(room[1], u, v)
    tips = tube.at((room + AT_FRAME) * [[-1], [1]])
    room[((tips < 0) | (tips > first.evidence.sample.lattice[2:])).any(axis=2)] = reach
    offsets = np.linspace(-reach, reach, 2 * cells + 1, dtype=np.float32)
    past = np.maximum(offsets - room[1, :, None], -offsets - room[0, :, None]) - 0.5
    barrier = np.maximum(past, 0) * (BARRIER / max(first.evidence.bandwidth, 1))
    if first.corridor:
        centre = first.corridor.centre
        away, _ = centre.offsets(tube.xy[:, 0], tube.xy[:, 1], centre.nearest(tube.xy, np.inf))
        outside = np.maximum(np.abs(away[:, None] + offsets) - first.corridor.half, 0)
        barrier += outside * SHARPEST * tube.spacing[0]  # steeper than any pixels' gain
    return np.asarray(barrier)
