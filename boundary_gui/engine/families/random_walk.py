"""A random walk, read at its pointwise median. Its size grades the spread of its steps.

Across the image it runs in the image's own columns and may jump, so the least size is a flight of steps.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..base import Array
from ..charts import likelihood
from ..charts.plane import Model
from ..charts.tubes import BEYOND, TubeChart, drawn
from ..geometry import winding
from ..geometry.clipping import clip
from ..geometry.tube import Facing, Tube, around
from ..result import Candidate, Nats
from ..solvers import walk
from ..solvers.propagation import Strip
from ._posterior import banded

MOST_CELLS = 4e6  # to one side of a horizon, in all its columns
CLEAR = 4  # squared contrast over variance, from which a soft edge is seen to lie between rows
OVERHANG = 1.2  # crossings of a column, on average, beyond which the curve is no horizon
# In a tube; set on simulated scenes.
CELL = 0.25  # bandwidths
SMOOTHING = 2.5  # times the spline's own: of the curve that the walk is made about
CHARGE, CHARGE_EACH = 7, 0.4  # nats for that curve, which saw every column; and for each degree of freedom


class Track(NamedTuple):
    """Where a walk runs."""

    tube: Tube
    strip: Strip
    shift: Array  # cells by which each column starts beyond the one before
    origin: float  # the gain there of the centre line of the curve's own tube
    charge: float


def sizes(chart: TubeChart, model: Model) -> tuple[int, int]:
    return 1, len(walk.SPREADS)


def suggest(chart: TubeChart, curve: int) -> Candidate:
    return _walk(chart, curve, None)


def propose(chart: TubeChart, wanted: Sequence[Model]) -> list[Candidate]:
    return [_walk(chart, model.curve, model.size - 1) for model in wanted]


def _walk(chart: TubeChart, curve: int, grade: int | None) -> Candidate:
    tube, strip, shift, origin, charge = chart.shared(_track, curve)
    found = walk.fit(tube, strip, shift, grade)
    low, middle, high = found.offsets
    return banded(
        chart,
        Model("random-walk", found.grade + 1, curve=curve),
        drawn(tube, middle, low, high)[0],
        found.dimension,
        nats=Nats(float(strip.at(middle).sum()) - origin, found.predictive - origin, charge),
        area_variance=found.area_variance,
        note="a flight of steps" if tube.facing and not found.grade else "",
    )


def _track(chart: TubeChart, curve: int) -> Track:
    bundle = chart.bundle(curve)
    evidence, facing = bundle.first.evidence, bundle.first.facing
    # A soft edge that stands well clear of the noise lies between rows, where the upright walk cannot go.
    between_rows = evidence.blur and np.ptp(evidence.light.means) ** 2 > CLEAR * max(evidence.variances)
    upright = (
        _upright(chart, curve, facing) if facing and len(bundle.curves) == 1 and not between_rows else None
    )
    return upright or _in_tube(chart, curve)


def _in_tube(chart: TubeChart, curve: int) -> Track:
    """About a far smoother curve than the spline, whose own wiggles the walk must then pay for."""
    edge = chart.edge(curve)
    tube, gain = edge.tube, edge.strip.gain
    skip = max(round(CELL * chart.bundle(curve).first.evidence.bandwidth / edge.strip.step), 1)
    strip = Strip(gain[:, gain.shape[1] // 2 % skip :: skip], edge.strip.step * skip)
    width, mode = SMOOTHING * len(tube.xy) / max(edge.dimension, 1), "wrap" if edge.closed else "constant"
    wiggle = tube.xy if edge.closed else tube.xy - np.linspace(tube.xy[0], tube.xy[-1], len(tube.xy))
    for _ in range(2):
        wiggle = wiggle - ndimage.gaussian_filter1d(wiggle, width, axis=0, mode=mode)
    heights = np.rint((wiggle * tube.normal).sum(axis=1) / strip.step).astype(int)
    return Track(tube, strip, heights - np.roll(heights, 1), 0, CHARGE + CHARGE_EACH * edge.dimension)


def _upright(chart: TubeChart, curve: int, facing: Facing) -> Track | None:
    """In the image's own columns and rows, where a jump is a vertical edge. None for an overhang."""
    bundle, own = chart.bundle(curve), chart.edge(curve).tube
    evidence, axis = bundle.first.evidence, abs(facing[1])
    spacing = evidence.grain
    centre = clip(drawn(own, np.zeros(len(own.xy)))[0], chart.data.lattice, BEYOND)
    centre[[0, -1], 1 - axis] = centre[[0, -1], 1 - axis].round()
    tube = around([centre], spacing, facing).over(bundle.seen)
    tube.xy[:, axis] = tube.xy[:, axis].round()
    # The strip must hold any jump that the spline has spread over a few bandwidths.
    heights, near = tube.xy @ facing, 2 * (int(2 * evidence.bandwidth / spacing) + 1) + 1
    swing = (ndimage.maximum_filter1d(heights, near) - ndimage.minimum_filter1d(heights, near)).max()
    cells = int(max(min(evidence.reach + swing, MOST_CELLS / len(heights)), evidence.reach))
    turned = np.array([facing, (facing[1], -facing[0])]).T
    u, height, turn, _ = winding.crossings([centre @ turned], tube.xy @ turned[:, 1])
    cell = np.rint(height - heights[u]).astype(int)
    if (
        tube.spacing[0] < spacing / 2
        or len(u) > OVERHANG * len(heights)
        or np.abs(cell).max(initial=0) > cells
    ):
        return None
    if (np.abs(centre[[0, -1]] @ facing - heights[[0, -1]]) > cells).any():
        return None  # an end runs along the last column, which cannot say to which side of the frame
    strip = likelihood.section(bundle.first, tube, cells, cells, bundle.error, evidence.reach)
    shift = np.diff(heights, prepend=heights[0]).astype(int)
    return Track(tube, strip, shift, float(-turn @ strip.gain[u, cell + cells]) + strip.profile.nats, 0)
