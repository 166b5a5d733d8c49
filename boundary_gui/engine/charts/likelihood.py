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
from .profile import Pixels, Profile

# Squares that share one search for their nearest curve: their side in reaches, and its range in pixels.
BLOCK, BLOCKS = 0.22, (2, 8)
GLANCED = 50_000  # pixels, to show how soft an edge is

# Set on simulated scenes.
FANNING = 3  # the most that a column is taken to widen or narrow round a bend
BARRIER = 2.0  # nats per bandwidth, against going where another stretch of curve is nearer
AT_FRAME = 1.5  # pixels: a column whose last pixel is this near the frame was ended by it


@dataclass(frozen=True, eq=False, kw_only=True)
class Section(Strip):
    profile: Profile
    support: Array  # the nats by which the low and the high side of each column are not the other

    def leads(self, tube: Tube, count: int) -> Array:
        """For each curve, the nats by which its weaker side beats the scatter among `count` pixels."""
        nats = np.minimum(*map(tube.sums, self.support)) * self.profile.tempering / self.profile.excess
        return np.asarray(nats - REGION_CHARGE - np.log(count))


def section(
    first: FirstCurves, tube: Tube, reach: float, cells: int, error: float, beside: float = 0
) -> Section:
    """The gains of `cells` steps to each side, out to `reach`, round curves that are about `error` off.

    If a distance `beside` them is given, the profile is read only within it, and the edge is taken for sharp.
    """
    evidence, step = first.evidence, reach / cells
    near = _near(evidence, tube, reach)
    room = _room(tube, near)
    pixels, where = _seen(evidence.sample, near)
    del near
    edge = profile.measure(evidence, tube, pixels.within(beside) if beside else pixels, error)
    slope, middle, limit = evidence.ratio(edge.low, edge.contrast, edge.tempering)
    rises, counts = _binned(evidence, pixels, where, middle, limit, cells, step)
    del pixels, where
    support = slope * np.array([-rises[:, : cells + 1].sum(axis=1), rises[:, cells + 1 :].sum(axis=1)])
    if edge.blur > step / 2 and not beside:
        rises += counts * (middle - edge.low - edge.contrast / 2).astype(np.float32)[:, None]
        gain = _soft_gain(tube, edge, rises, counts, step)
        slope = evidence.soft_slope(edge.contrast, edge.tempering, edge.blur)
    else:
        gain, slope = rises.cumsum(axis=1, out=rises), -slope
    del rises, counts
    gain -= gain[:, [cells]]
    gain *= slope.astype(np.float32)[:, None]
    if not tube.facing:
        gain -= _barrier(first, tube, room, reach, cells)
    return Section(gain, step, edge.blur, profile=edge, support=support)


def _binned(
    evidence: Evidence, pixels: Pixels, where: Array, middle: Array, limit: Array, cells: int, step: float
) -> tuple[Array, Array]:
    """In each cell of the strip, the sum of the values above the column's `middle`, and their number."""
    sample, width = evidence.sample, 2 * cells + 1
    rise = pixels.sums - middle.astype(np.float32).take(pixels.u) * pixels.counts
    if not sample.binary:
        most = limit.astype(np.float32).take(pixels.u)
        rise = np.minimum(np.maximum(rise, -most), most)
    if evidence.whitening:
        rise -= evidence.whitening * _laplacian(sample, *np.divmod(where, sample.shape[1]))
    place = (pixels.v / step + (cells + 1)).astype(np.intp) + pixels.u.astype(np.intp) * width
    rises, counts = (np.zeros((len(middle), width), np.float32) for _ in range(2))
    for sums, values in ((rises, rise), (counts, pixels.counts)):
        report()
        np.add.at(sums.ravel(), place, values)
    return rises, counts


def _soft_gain(tube: Tube, edge: Profile, rises: Array, counts: Array, step: float) -> Array:
    """Up to a factor for each column, from the `rises` above half height."""
    report()
    cell = np.arange(rises.shape[1])
    # In single precision, the products' rounding would depend on the number of threads.
    heights = special.ndtr((cell[:, None] - cell - 0.5) * step / edge.blur)
    if edge.tempering > 1:  # beside texture the step's shape is not trusted, only where it passes half height
        return np.asarray(rises / _fanning(tube, (cell - len(cell) / 2) * step) @ heights, np.float32)
    shortfall = counts @ (heights * (1 - heights) / 2) * edge.contrast[:, None]
    return np.asarray(rises @ heights + shortfall, np.float32)


def measured(evidence: Evidence, tube: Tube, reach: float, error: float) -> Profile:
    """The profile alone, with no strip made. In a large image it rests on some of the pixels."""
    pixels, _ = _seen(evidence.sample, _near(evidence, tube, reach, GLANCED))
    return profile.measure(evidence, tube, pixels, error)


def _fanning(tube: Tube, offsets: Array) -> Array:
    """Each column's width at some offsets: round a bend it holds more pixels outside than inside."""
    curvature = tube.bend / tube.spacing[tube.curve] ** 2 * (not tube.facing)
    widths = 1 - np.outer(curvature.astype(np.float32), offsets.astype(np.float32))
    return np.asarray(widths.clip(1 / FANNING, FANNING))


def _near(evidence: Evidence, tube: Tube, reach: float, most: float = np.inf) -> Located:
    block = 1 << round(np.log2(np.clip(BLOCK * evidence.reach, *BLOCKS)))
    return Locator(tube, block).pixels(evidence.sample.shape, reach, most)


def _seen(sample: Sample, near: Located) -> tuple[Pixels, Array]:
    """The pixels that hold values, and their flat indices."""
    report()
    if sample.seen is not None:
        held = sample.seen.take(near.cells) > 0
        near = Located(*(each[held] for each in near))
    cells, u, v = near
    counts = sample.counts.take(cells) if sample.scattered else 1
    sums, counts = (np.asarray(each, np.float32) for each in (sample.sums.take(cells), counts))
    return Pixels(u, v, sums, np.broadcast_to(counts, u.shape)), cells


def _laplacian(sample: Sample, rows: Array, columns: Array) -> Array:
    """At some pixels, the sum of their differences from their four neighbours."""
    here, total = sample.sums[rows, columns].astype(np.float32), np.zeros(len(rows), np.float32)
    for step in (-1, 1):
        down, across = ((index + step).clip(0, n - 1) for index, n in zip((rows, columns), sample.shape))
        for other in ((down, columns), (rows, across)):
            total += (sample.sums[other] - here) * (True if sample.seen is None else sample.seen[other])
    return total


def _room(tube: Tube, near: Located) -> Array:
    """How far each column's pixels reach, to its low and its high side."""
    room = np.zeros((2, len(tube.xy)), np.float32)
    for side, depths in zip(room, (-near.v, near.v)):
        report()
        np.maximum.at(side, near.u, depths)
    return room


def _barrier(first: FirstCurves, tube: Tube, room: Array, reach: float, cells: int) -> Array:
    """Nats against leaving a stroke's corridor, or passing a column's last pixel."""
    tips = tube.at((room + AT_FRAME) * [[-1], [1]])
    room[((tips < 0) | (tips > first.evidence.sample.lattice[2:])).any(axis=2)] = reach
    offsets = np.linspace(-reach, reach, 2 * cells + 1, dtype=np.float32)
    barrier = np.abs(offsets - (room[1] - room[0])[:, None] / 2)
    barrier -= (room.sum(axis=0)[:, None] + 1) / 2
    barrier.clip(0, out=barrier)
    barrier *= BARRIER / max(first.evidence.bandwidth, 1)
    if first.corridor:
        centre = first.corridor.centre
        away, _ = centre.offsets(tube.xy[:, 0], tube.xy[:, 1], centre.nearest(tube.xy, np.inf))
        outside = np.maximum(np.abs(away[:, None] + offsets) - first.corridor.half, 0)
        barrier += outside * SHARPEST * tube.spacing[0]  # steeper than any pixels' gain
    return np.asarray(barrier)
