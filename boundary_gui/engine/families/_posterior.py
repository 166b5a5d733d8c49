"""What the families with a posterior share: from offsets in a tube to a candidate with its band."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base import Z95, Array
from ..charts.plane import Model
from ..charts.tubes import TubeChart, drawn
from ..geometry.curves import unpacked
from ..geometry.tube import Tube
from ..progress import report
from ..result import Candidate, Nats
from ..solvers import parametric
from ..solvers.parametric import Offsets

ROUNDS = 6  # of propagation


def banded(chart: TubeChart, model: Model, rows: Array, dimension: float, **facts: Any) -> Candidate:
    """The candidate whose `rows` hold x and y of the curve, and of its band's low and high edge."""
    report()
    xy, *band = unpacked(chart.bundle(model.curve).clipped(rows))
    return model.fitted(dimension, xy=xy, band=np.array(band) if band else None, **facts)


def gaussian(tube: Tube, mean: Array, variance: Array) -> list[Array]:
    """The rows of each curve whose offsets have these means and variances."""
    half = Z95 * np.sqrt(variance)
    return drawn(tube, mean, mean - half, mean + half)


def followed(
    chart: TubeChart,
    model: Model,
    offsets: Offsets,
    start: Array,
    dimension: int,
    note: str,
    charge: float = 0,
) -> Candidate | None:
    """The posterior of a curve with a few parameters, or None if it cannot keep to the edge."""
    edge = chart.edge(model.curve)
    start, _ = parametric.project(edge, offsets, start, edge.mean)
    if not edge.allows(offsets(start)[0], dimension):
        return None
    fit = parametric.posterior(edge, offsets, start, edge.sites, ROUNDS)
    nats = Nats(float(edge.strip.at(fit.mean).sum()), fit.predictive, charge)
    (rows,) = gaussian(edge.tube, fit.mean, fit.variance)
    return banded(chart, model, rows, dimension, nats=nats, area_variance=fit.area_variance, note=note)
