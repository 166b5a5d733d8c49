"""How far the true edge may lie from a candidate: its band, and the error of its area.

The noise moves a curve within its model. To that are added the doubt about the model and its smoothing, and
what is not known of the edge's profile.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import spatial, special

from ..base import TINY, Z95, Array
from ..charts.centring import Bundle, glance
from ..charts.plane import Chart
from ..charts.profile import Profile
from ..charts.tubes import TubeChart
from ..evidence.sides import GAUSSIAN_SPAN, Evidence
from ..families import smooth
from ..geometry.curves import arc, area, band, is_closed, length, mitres, normals, subdivide
from ..geometry.tube import STEP, in_view
from ..initial.first import FirstCurves
from ..result import Candidate
from ..selection.problem import Problem

# The least-squares place of a jump errs as the peak of a two-sided Brownian motion with drift does. In units
# of variance over squared contrast and length, this is its variance, and the reach of 95% of it.
JUMP_VARIANCE, JUMP_95 = 26, 11.03
# On a soft edge the drift is a parabola, and the peak has Chernoff's distribution: its standard deviation.
CHERNOFF = 0.513
ROUNDING_VARIANCE, ROUNDING_95 = 1 / 12, 0.475  # in pixels, for rounding to the edge of one

# Set on simulated scenes.
TEMPERATURE = 5  # nats of merit that change the odds between two families by e: merit is itself noisy
PRIOR_FREEDOM = 4  # degrees that a spline's roughness is known from, besides the curve's own
SATURATED = 0.5  # of a side's pixels: once so many are at the limit, its level lies beyond


class Band(NamedTuple):
    rows: Array  # x and y of the curve, and of the band's low and high edge
    area_variance: float
    saturated: str = ""  # the side, "low" or "high", whose level the image cannot show


@dataclass(frozen=True)
class _Edge:
    """A profile, averaged along one curve."""

    profile: Profile
    evidence: Evidence
    columns: slice

    def along(self, values: Array | float) -> Array:
        return values[self.columns] if isinstance(values, np.ndarray) else np.array(values)

    def mean(self, values: Array | float) -> float:
        return float(self.along(values).mean())

    @property
    def noise(self) -> float:
        """The variance at half height over the squared contrast: the inverse of a pixel's information."""
        variance = float(self.evidence.variance(np.array(0.5))) * self.profile.excess
        contrast = self.along(self.profile.contrast) * (1 - self.along(self.profile.doubt))
        return variance * float(np.sqrt(np.mean(contrast**-4)))

    def band(self, xy: Array, across: Array, errors: Array, area_variance: float, bias: float = 0) -> Band:
        """From standard errors along the (N, 2) vectors `across`, to which the profile's own are added."""
        profile, size, clipped = self.profile, length(xy), self.mean(self.profile.clipped)
        saturated = "" if abs(clipped) < SATURATED else "high" if clipped > 0 else "low"
        # Overexposure by a factor of three moves the half height by less than twice the blur that is left.
        drift = np.linalg.norm([profile.drift, bias, bool(saturated) * max(profile.blur, ROUNDING_95)])
        wander = min(self.mean(profile.wander), self.evidence.reach)
        low, high = Z95 * np.sqrt(np.broadcast_to(errors, (2, len(xy))) ** 2 + drift**2 + wander**2)
        area_variance += (drift * size) ** 2 + wander**2 * size * min(size, profile.stretch)
        rows = np.hstack([xy, xy - low[:, None] * across, xy + high[:, None] * across])
        return Band(rows, float(area_variance), saturated)


def of(problem: Problem, chart: Chart, candidate: Candidate, xy: Array) -> Band | None:
    """The band of a candidate's curve `xy`, or None if the data show no edge to measure it by."""
    if isinstance(chart, TubeChart) and candidate.band is not None:
        if chart.exact:
            return Band(np.hstack([xy, *candidate.band]), candidate.area_variance)
        return _posterior(chart, candidate)
    if chart.data.scattered:
        return _beside_splines(problem.tubes, xy) if problem.tubes else None
    return None if candidate.surface else _least_squares(problem, chart, candidate, xy)


def _edge(chart: TubeChart, curve: int) -> _Edge:
    bundle, k = chart.members[curve]
    tube, section = bundle.unrolled()
    return _Edge(
        section.profile, bundle.first.evidence, slice(tube.starts[k], tube.starts[k] + tube.sizes[k])
    )


def _posterior(chart: TubeChart, candidate: Candidate) -> Band:
    """The posterior of a curve's own family, mixed with the spline's by their odds.

    The spline holds what a family of few parameters leaves out, such as a bump too slight to be chosen.
    """
    xy, edges, edge = candidate.xy, candidate.band, _edge(chart, candidate.curve)
    assert xy is not None and edges is not None
    spline, across = chart.shared(smooth.suggest, candidate.curve), edges[1] - edges[0]
    variances, area_variance = ((edges - xy) ** 2).sum(axis=2) / Z95**2, candidate.area_variance
    bundle, k = chart.members[candidate.curve]
    seen = in_view(xy, bundle.seen)
    if candidate.family != spline.family:
        assert spline.xy is not None and spline.band is not None
        share = special.expit(min(spline.nats.merit - candidate.nats.merit, 0) / TEMPERATURE)
        away, reaches = _Reference(np.hstack([spline.xy, *spline.band])).seen_from(xy)
        variances += share * (away**2 + (reaches / Z95) ** 2 - variances)
        area_variance += share * (_along(xy, away * seen) ** 2 + spline.area_variance - area_variance)
    # The smoothing is estimated, as a variance is for Student's t.
    widening = special.stdtrit(spline.dimension + PRIOR_FREEDOM, 0.975) / Z95
    jump = not (edge.profile.blur or edge.evidence.whitening)
    gaussian = candidate.family != "random-walk"  # whose quantiles have a jump's heavy tails already
    # A jump's error goes as the inverse square of the contrast, and a soft edge's as its inverse.
    unsure = np.sqrt(1 + (10 if jump else 3) * np.mean(edge.along(edge.profile.doubt) ** 2))
    widening *= np.sqrt(edge.profile.excess / edge.profile.tempering)
    errors = (
        unsure
        * widening
        * np.sqrt(variances)
        * (JUMP_95 / np.sqrt(JUMP_VARIANCE) / Z95 if jump and gaussian else 1)
    )
    # An area averages the noise over the width of the edge, be that its blur or the curve's own error.
    sharp = np.sqrt(JUMP_VARIANCE * np.mean(errors**2 * seen)) * (not edge.evidence.whitening)
    sandwich = unsure * edge.noise * np.hypot(GAUSSIAN_SPAN * edge.profile.blur, sharp) * length(xy)
    across = across / (np.hypot(*across.T)[:, None] + TINY)
    whole = chart.shared(_spurious, bundle)[k] * area(xy) ** 2 if is_closed(xy) else 0
    return edge.band(xy, across, errors, max(widening**2 * area_variance, sandwich) + whole)


def _spurious(chart: TubeChart, bundle: Bundle) -> Array:
    """The chance that noise made each curve."""
    tube, section = bundle.unrolled()
    return np.asarray(special.expit(-section.leads(tube, chart.data.n)))


def _least_squares(problem: Problem, chart: Chart, candidate: Candidate, xy: Array) -> Band:
    """What noise alone does to a curve with no posterior, each of whose parameters places one stretch."""
    stretch, size = max(length(xy) / candidate.dimension, 1), length(xy)
    edge: _Edge | None
    if isinstance(chart, TubeChart) and not chart.exact:
        edge, traced = _edge(chart, candidate.curve), chart.sides is not None
        noise = edge.noise
    else:
        edge, traced = chart.shared(_glanced, problem.first[0]) if problem.first else None, False
        noise = problem.variance / max(chart.levels[1] - chart.levels[0], TINY) ** 2
    unit, blur = noise / stretch, edge.profile.blur if edge else 0
    soft = CHERNOFF * np.cbrt(8 * np.pi * blur**2 * unit)
    error = np.linalg.norm([JUMP_95 * unit / Z95, ROUNDING_95 / Z95, soft])
    area_variance = float(JUMP_VARIANCE * unit**2 + ROUNDING_VARIANCE + soft**2) * stretch * size
    if edge is None:
        return Band(np.hstack([xy, *band(xy, Z95 * error * mitres(xy))]), area_variance)
    # It is cut midway between the mean levels of its two sides, which a blur draws in unequally.
    low, contrast = edge.mean(edge.profile.low), edge.mean(edge.profile.contrast)
    bias = 0 if traced else np.sqrt(2 * np.pi) * blur * ((chart.cut - low) / contrast - 0.5)
    return edge.band(xy, normals(xy) * mitres(xy)[:, None], np.array(error), area_variance, bias)


def _glanced(chart: Chart, first: FirstCurves) -> _Edge | None:
    return None if first.exact else _Edge(glance(first), first.evidence, slice(None))


def _beside_splines(chart: TubeChart, xy: Array) -> Band:
    """Among points, a curve with no posterior borrows the splines': its band reaches across theirs."""
    reference, density = chart.shared(_splines)
    away, (low, high) = reference.seen_from(xy)
    most, across = chart.bundles[0].first.evidence.reach, normals(xy) * mitres(xy)[:, None]
    away = away.clip(-most, most)
    low, high = np.maximum([low - away, high + away], 0)[..., None]
    rows = np.hstack([xy, xy - low * across, xy + high * across])
    return Band(rows, density * length(xy) + _along(xy, away) ** 2)


def _splines(chart: TubeChart) -> tuple[_Reference, float]:
    """All the splines with their bands, and the variance of their area for each unit of length."""
    bands = [_posterior(chart, chart.shared(smooth.suggest, curve)) for curve in range(chart.curves)]
    density = sum(each.area_variance for each in bands) / (sum(length(each.rows) for each in bands) + TINY)
    return _Reference(*(each.rows for each in bands)), density


class _Reference:
    """Curves with bands, that another curve is compared with."""

    def __init__(self, *curves: Array) -> None:
        dense = [subdivide(rows, STEP) for rows in curves]
        self._rows, self._normals = np.concatenate(dense), np.concatenate([normals(r[:, :2]) for r in dense])
        self._tree = spatial.KDTree(self._rows[:, :2], balanced_tree=False)

    def seen_from(self, xy: Array) -> tuple[Array, Array]:
        """How far to the high side of each place the nearest curve lies, and its band's (2, N) reaches."""
        nearest = self._tree.query(xy)[1]
        place, *edges = np.hsplit(self._rows[nearest], 3)
        return ((place - xy) * self._normals[nearest]).sum(axis=1), np.linalg.norm(edges - place, axis=2)


def _along(xy: Array, values: Array) -> float:
    return float(np.diff(arc(xy)) @ (values[1:] + values[:-1]) / 2)
