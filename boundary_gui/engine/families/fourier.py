"""A circle whose radius varies by the few harmonics that stand out most; for an open curve, a line and sines.

The circle or the line counts as the first harmonic.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..base import Array
from ..charts.plane import Model
from ..charts.tubes import TubeChart
from ..geometry.curves import centroid
from ..geometry.fan import RAYS, SHARES
from ..result import Candidate
from ..solvers import parametric
from ..solvers.parametric import Edge, Offsets
from ._posterior import banded, followed

HARMONICS = 16
COLUMNS = 6  # at least, to the shortest wave
CIRCLE = 3  # parameters: the centre and the radius
STANDS_OUT = 11.0  # summed squared z-scores of a harmonic's two terms: noise passes it once in 250
HARMONIC_CHARGE = 2.0  # nats for picking one, on all the columns
GRAZING = 0.2, 0.3  # the least cosine between a column and its ray: for a star shape, and in the offsets


def sizes(chart: TubeChart, model: Model) -> tuple[int, int]:
    return 1, 1 + len(_orders(chart.edge(model.curve)))


def suggest(chart: TubeChart, curve: int) -> Candidate | None:
    if (found := chart.shared(_strengths, curve)) is None:
        return None
    return _followed(chart, Model("fourier", 1 + int(np.count_nonzero(found[1] > STANDS_OUT)), curve=curve))


def propose(chart: TubeChart, wanted: Sequence[Model]) -> list[Candidate]:
    return [_followed(chart, model) or _underfit(chart, model) for model in wanted]


def _followed(chart: TubeChart, model: Model) -> Candidate | None:
    if (found := chart.shared(_strengths, model.curve)) is None:
        return None
    (parameters, strengths), edge, extra = found, chart.edge(model.curve), model.size - 1
    kept = np.sort(np.argsort(-strengths)[:extra])
    start = np.r_[parameters[:CIRCLE], parameters[CIRCLE:].reshape(-1, 2)[kept].ravel()]
    offsets, note = _offsets(edge, _orders(edge)[kept]), "" if extra else "a circle"
    return followed(chart, model, offsets, start, len(start), note, HARMONIC_CHARGE * extra)


def _underfit(chart: TubeChart, model: Model) -> Candidate:
    fan, extra = chart.fan(model.curve), model.size - 1
    if fan.closed:
        orders = 2 + np.argsort(-np.abs(np.fft.rfft(fan.heights)[2 : HARMONICS + 1]))[:extra]
        basis = np.c_[np.ones(RAYS), np.exp(2j * np.pi * np.outer(SHARES, orders)).view(float)]
    else:
        basis = np.c_[1 - SHARES, SHARES, np.sin(np.pi * np.outer(SHARES, np.arange(1, model.size)))]
    dimension, plain = (CIRCLE + 2 * extra, "a circle") if fan.closed else (2 + extra, "a straight line")
    return banded(chart, model, fan.fitted(basis), dimension, note="" if extra else plain)


def _orders(edge: Edge) -> Array:
    return np.arange(2, min(HARMONICS, len(edge.mean) // COLUMNS) + 1)


def _strengths(chart: TubeChart, curve: int) -> tuple[Array, Array] | None:
    """The parameters with all harmonics in, and each one's summed squared z-scores; if it is star-shaped."""
    edge = chart.edge(curve)
    if not edge.closed:
        return None
    xy, orders = edge.tube.at(edge.mean), _orders(edge)
    centre = centroid(np.concatenate([xy, xy[:1]]))
    radii = np.hypot(*(xy - centre).T)
    along = ((xy - centre) * edge.tube.normal).sum(axis=1)
    if (along * np.sign(along.sum()) <= GRAZING[0] * radii).any():
        return None
    start, readings = (
        np.r_[centre, radii.mean(), np.zeros(2 * len(orders))],
        edge.sites.information / edge.sites.precision,
    )
    parameters, covariance = parametric.project(edge, _offsets(edge, orders), start, readings)
    return parameters, (parameters**2 / covariance.diagonal())[CIRCLE:].reshape(-1, 2).sum(axis=1)


def _offsets(edge: Edge, orders: Array) -> Offsets:
    """The parameters are the centre, the radius, and each order's cosine and sine. Places are complex."""
    place, normal = edge.tube.at(edge.mean) @ (1, 1j), edge.tube.normal @ (1, 1j)

    def offsets(q: Array) -> tuple[Array, Array]:
        arm = place - complex(*q[:2])
        radius, out = np.abs(arm), np.sign(arm)
        waves, heights = out[:, None] ** orders, q[CIRCLE::2] - 1j * q[CIRCLE + 1 :: 2]
        gradient = out * (1 - 1j * (waves @ (1j * orders * heights)).real / radius)
        cosine = (gradient.conj() * normal).real
        cosine = np.copysign(np.maximum(np.abs(cosine), GRAZING[1]), cosine)
        slopes = np.column_stack([gradient.real, gradient.imag, np.ones(len(arm)), waves.view(float)])
        return edge.mean + (q[2] + (waves @ heights).real - radius) / cosine, slopes / cosine[:, None]

    return offsets
