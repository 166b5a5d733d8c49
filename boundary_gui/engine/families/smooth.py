"""A spline with m degrees of freedom, which it spends where the curve bends.

From the size that the data ask for upwards, it is the penalized spline in the tube. A stiffer one would leave
the tube, so it is that spline's nearest cubic on m knots, spaced as its freedom is.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base import Array
from ..charts.centring import FINAL, Bundle
from ..charts.plane import Model
from ..charts.tubes import TubeChart
from ..geometry.tables import chunks
from ..result import Candidate, Nats
from ..solvers import spline
from ..solvers.propagation import NODES, Strip
from ._posterior import banded, gaussian

CHARGE = 0.5  # nats per degree of freedom, for strengths that were estimated from all the columns
COLUMNS = 4  # at least, for each degree of freedom that is asked for
SIZED = [replace(penalty, rounds=4) for penalty in FINAL]  # a given size is reached in fewer rounds
WIDTH = 1 / 3  # of a smoothing, in columns for each degree of freedom
CUBIC = 3
VERTICES = 8, 128  # of a stiff spline: for each knot, and at least
RIDGE = 1e-9  # holds a knot that no column speaks for


def sizes(chart: TubeChart, model: Model) -> tuple[int, int]:
    edge, own = chart.edge(model.curve), _own(chart, model.curve)
    finest = len(edge.mean) * edge.tube.spacing[0] / chart.bundle(model.curve).first.evidence.grain
    return 2 + edge.closed, max(int(finest), 2 * own)


def suggest(chart: TubeChart, curve: int) -> Candidate:
    bundle, k = chart.members[curve]
    rows, nats = chart.shared(_suggested, bundle)
    dimension, area_variance = float(bundle.spline.dimension[k]), float(bundle.spline.area_variance[k])
    model, facts = (
        Model("smooth", _own(chart, curve), curve=curve),
        Nats(nats[k][0], nats[k][1], CHARGE * dimension),
    )
    return banded(chart, model, rows[k], dimension, nats=facts, area_variance=area_variance)


def propose(chart: TubeChart, wanted: Sequence[Model]) -> list[Candidate]:
    found, supple = {}, defaultdict(list)
    for model in wanted:
        if model.size > (own := _own(chart, model.curve)):
            octave = math.ceil(math.log2(max(COLUMNS * model.size / len(chart.edge(model.curve).mean), 1)))
            supple[chart.bundle(model.curve), octave].append(model)
        else:
            found[model] = suggest(chart, model.curve) if model.size == own else _stiff(chart, model)
    for (bundle, octave), models in supple.items():
        for part in chunks(len(models), len(NODES) * 2 * COLUMNS * max(model.size for model in models)):
            found.update(zip(models[part], _supple(chart, bundle, octave, models[part])))
    return [found[model] for model in wanted]


def _own(chart: TubeChart, curve: int) -> int:
    """The size that the data ask for."""
    bundle, k = chart.members[curve]
    return max(round(bundle.spline.dimension[k]), 2 + int(bundle.unrolled()[0].closed[k]))


def _suggested(chart: TubeChart, bundle: Bundle) -> tuple[list[Array], list[list[float]]]:
    """Each curve's rows, and its fitted and predictive nats."""
    (tube, strip), found = bundle.unrolled(), bundle.spline
    nats = np.c_[tube.sums(strip.at(found.mean)), tube.sums(found.sites.predictive)]
    return gaussian(tube, found.mean, found.variance), nats.tolist()


def _supple(chart: TubeChart, bundle: Bundle, octave: int, models: list[Model]) -> list[Candidate]:
    members, size = (
        [chart.members[model.curve][1] for model in models],
        np.array([model.size for model in models]),
    )
    whole, strip = bundle.unrolled(octave)
    tube, columns = whole.part(members)
    # At a sharp edge, a curve's error grows in step with its freedom.
    spread = np.minimum(bundle.spread[members] * size / bundle.spline.dimension[members], strip.reach / 2)
    found = spline.fit(
        tube, Strip(strip.gain[columns], strip.step), spread, WIDTH * tube.sizes / size, SIZED, size
    )
    return [
        banded(chart, model, rows, model.size, area_variance=float(variance))
        for model, rows, variance in zip(
            models, gaussian(tube, found.mean, found.variance), found.area_variance
        )
    ]


def _stiff(chart: TubeChart, model: Model) -> Candidate:
    edge, knots = chart.edge(model.curve), model.size
    freedom = edge.leverage + edge.leverage.mean() / 2  # even a straight stretch gets its share of the knots
    design = _basis((freedom.cumsum() - freedom / 2) / freedom.sum(), knots, edge.closed)
    gram = design.T @ design + RIDGE * np.eye(knots)
    controls = np.linalg.solve(gram, design.T @ edge.tube.at(edge.mean))
    if not edge.closed:  # an end on the frame stays on it
        ends = chart.outline(model.curve)[[0, -1]]
        on_frame = (ends == 0) | (ends == chart.data.lattice[2:])
        controls[[0, -1]] = np.where(on_frame, ends, controls[[0, -1]])
    xy = _basis(np.linspace(0, 1, max(VERTICES[0] * knots, VERTICES[1]) + 1), knots, edge.closed) @ controls
    xy[[0, -1]] = xy[0] if edge.closed else controls[[0, -1]]
    breaks = _basis(np.linspace(0, 1, knots, endpoint=not edge.closed), knots, edge.closed) @ controls
    return banded(chart, model, xy, knots, breaks=breaks)


def _basis(share: Array, count: int, closed: bool) -> Array:
    """The weights of an even B-spline's control points at these shares of its length (de Boor)."""
    degree = CUBIC if closed else min(CUBIC, count - 1)
    spans = count if closed else count - degree
    knots = np.arange(-degree, spans + degree + 1)
    if not closed:  # repeated at the ends, which the spline then reaches
        knots = knots.clip(0, spans)
    span = np.minimum((share * spans).astype(int), spans - 1)[:, None]
    at, weights = (share * spans)[:, None], np.ones((len(share), 1))
    for order in range(1, degree + 1):
        first = span + degree + 1 - order + np.arange(order)
        rise = weights * (at - knots[first]) / (knots[first + order] - knots[first])
        weights = np.pad(weights - rise, ((0, 0), (0, 1))) + np.pad(rise, ((0, 0), (1, 0)))
    basis = np.zeros((len(share), count))
    np.add.at(basis, (np.arange(len(share))[:, None], (span + np.arange(degree + 1)) % count), weights)
    return basis
