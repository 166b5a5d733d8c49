"""An ellipse, or an arc of any conic. Larger sizes add the slowest waves that a conic cannot make."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.legendre import legvander

from ..base import Array
from ..charts.plane import Model
from ..charts.tubes import TubeChart
from ..geometry.fan import RAYS, SHARES
from ..result import Candidate
from ..solvers.parametric import Edge, Offsets
from ._posterior import banded, followed

FREEDOM, COEFFICIENTS = 5, 6  # of a conic, whose equation may be multiplied by anything
FIRST_WAVE = 3  # slower waves only move a conic or change its axes
COLUMNS = 3  # at least, for each term
# Far from the conic its equation has no nearby root. These keep the offset finite there.
LEAST_SLOPE, LEAST_ROOT = 0.02, 0.25


def sizes(chart: TubeChart, model: Model) -> tuple[int, int]:
    return FREEDOM, max(len(chart.edge(model.curve).mean) // COLUMNS, FREEDOM)


def suggest(chart: TubeChart, curve: int) -> Candidate | None:
    return _followed(chart, Model("conic", FREEDOM, curve=curve))


def propose(chart: TubeChart, wanted: Sequence[Model]) -> list[Candidate]:
    return [_followed(chart, model) or _underfit(chart, model) for model in wanted]


def _followed(chart: TubeChart, model: Model) -> Candidate | None:
    return followed(
        chart, model, *_offsets(chart.edge(model.curve), model.size), model.size, _note(chart, model)
    )


def _underfit(chart: TubeChart, model: Model) -> Candidate:
    """The ellipse with the curve's area and moments, or the nearest parabola, and then the waves."""
    fan = chart.fan(model.curve)
    basis, base = _waves(RAYS, model.size - FREEDOM, fan.closed), np.zeros(RAYS)
    if fan.closed:
        rays, areas = np.c_[fan.rays.real, fan.rays.imag], fan.heights**2
        squares = 1 / (rays @ np.linalg.inv(rays.T * areas**2 @ rays) * rays).sum(axis=1)
        base = np.sqrt(squares * areas.sum() / squares.sum())
    else:
        basis = np.hstack([legvander(2 * SHARES - 1, 2), basis])
    return banded(chart, model, fan.fitted(basis, base), model.size, note=_note(chart, model))


def _note(chart: TubeChart, model: Model) -> str:
    return "" if model.size > FREEDOM else "an ellipse" if chart.edge(model.curve).closed else "a conic arc"


def _offsets(edge: Edge, size: int) -> tuple[Offsets, Array]:
    """With first parameters: the coefficients of x², xy, y², x, y and 1, and then the waves' heights."""
    tube, waves = edge.tube, _waves(len(edge.mean), size - FREEDOM, edge.closed)
    centre, radius = tube.xy.mean(axis=0), float(tube.xy.std(axis=0).max()) or 1
    nx, ny = tube.normal.T

    def terms(offset: Array) -> tuple[Array, Array]:
        """The monomials at these offsets, and their derivatives along the columns."""
        x, y = ((tube.at(offset) - centre) / radius).T
        along = np.array([2 * x * nx, x * ny + y * nx, 2 * y * ny, nx, ny, 0 * x])
        return np.array([x * x, x * y, y * y, x, y, 1 + 0 * x]).T, along.T / radius

    values, slopes = terms(edge.mean)
    bends = np.array([nx * nx, nx * ny, ny * ny]).T / radius**2
    start = np.linalg.eigh(values.T @ values)[1][:, 0]  # the algebraic least-squares fit
    start /= np.mean(slopes @ start) or 1

    def offsets(parameters: Array) -> tuple[Array, Array]:
        # Along a column the equation is a quadratic, and the nearer root is wanted.
        q, heights = np.split(parameters, [COEFFICIENTS])
        a, b, c = bends @ q[:3], np.maximum(slopes @ q, LEAST_SLOPE), values @ q
        root = np.sqrt(np.maximum((b / 2) ** 2 - a * c, (LEAST_ROOT * b / 2) ** 2))
        offset = edge.mean - c / (b / 2 + root)
        return offset + waves @ heights, np.hstack([-terms(offset)[0] / (2 * root[:, None]), waves])

    return offsets, np.r_[start, np.zeros(size - FREEDOM)]


def _waves(places: int, count: int, closed: bool) -> Array:
    """Sines and cosines round a closed curve, or polynomials along an open one, as (places, count)."""
    share, k = (np.arange(places) + 0.5) / places, np.arange(count)
    if closed:
        return np.asarray(np.cos(2 * np.pi * np.outer(share, FIRST_WAVE + k // 2) - k % 2 * np.pi / 2))
    return np.asarray(legvander(2 * share - 1, FIRST_WAVE + count)[:, FIRST_WAVE + k])
