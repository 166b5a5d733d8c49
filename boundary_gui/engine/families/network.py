"""One hidden layer of k sigmoids with bounded output weights, by least squares.

A network of k units starts from that of k - 1, with each of the likeliest new units in turn, and
Levenberg-Marquardt steps take it to a local minimum. A unit is a row (x weight, y weight, bias).
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import special

from ..base import TINY, Array
from ..charts.plane import Chart, Model
from ..geometry.surface import Surface, centres
from ..progress import report
from ..registry import FAMILIES
from ..result import Candidate

BOUND = 2.0  # on each output weight; twice the range of the labels
CELLS = 48  # a side: the data are pooled, so that a step costs the same at any sample size
DRAWN_CELLS = 128
DECAY = 2e-3  # ridge on the hidden weights, in squared residuals: it keeps a sigmoid from becoming a step
UNITS_TRIED = 200
GENTLEST, STEEPEST = 2, 20  # slopes of the units tried, across half of the frame
STARTS = 2
STEPS = 15
STREAM = 4  # keeps the units' random numbers apart from others of the same seed
INPUTS = 3  # of a unit: x, y and a constant
FIRST_DAMPING, MOST_DAMPING, DAMPING_STEP = 1e-3, 1e6, 5


def sizes(chart: Chart, model: Model) -> tuple[int, int]:
    return 1, FAMILIES["network"].largest


def propose(chart: Chart, wanted: Sequence[Model]) -> list[Candidate]:
    rows, columns = chart.sample.edges(DRAWN_CELLS)
    found = []
    for model in wanted:
        weights = chart.shared(_grown, model.size)
        means = _output(weights, _inputs(rows, columns))[0].clip(0, 1).reshape(len(rows) - 1, -1)
        found.append(model.fitted(len(weights), surface=Surface(means, rows, columns, smooth=True)))
    return found


def _grown(chart: Chart, units: int) -> Array:
    """The weights of the network of so many units."""
    if not units:
        return np.array([chart.sample.mean])
    grid = chart.sample.edges(CELLS)
    sums, counts = (values.ravel() for values in chart.sample.cells(*grid))
    seen = counts > 0
    data = _inputs(*grid)[seen], sums[seen] / counts[seen], np.sqrt(counts[seen])
    starts = _starts(
        chart.shared(_grown, units - 1), *data, np.random.default_rng([chart.seed, STREAM, units])
    )
    return min((_descended(start, *data) for start in starts), key=lambda found: found[0])[1]


def _inputs(rows: Array, columns: Array) -> Array:
    x, y = np.meshgrid(*(2 * centres(edges) / edges[-1] - 1 for edges in (columns, rows)))
    return np.stack([x.ravel(), y.ravel(), np.ones(x.size)], axis=1)


def _output(weights: Array, inputs: Array) -> tuple[Array, Array]:
    """The network's values, and its units'. The weights are a constant, k output weights and k units."""
    k = len(weights) // (INPUTS + 1)
    hidden = special.expit(inputs @ weights[k + 1 :].reshape(k, INPUTS).T)
    return weights[0] + hidden @ weights[1 : k + 1], hidden


def _starts(
    weights: Array, inputs: Array, means: Array, root: Array, rng: np.random.Generator
) -> list[Array]:
    """The network with one more unit, for each of the random units that best explain its residuals."""
    k, angle = len(weights) // (INPUTS + 1), rng.uniform(0, np.pi, UNITS_TRIED)
    normal = np.c_[np.cos(angle), np.sin(angle)]
    through = inputs[rng.integers(len(inputs), size=UNITS_TRIED), :2]
    steepness = np.exp(rng.uniform(np.log(GENTLEST), np.log(STEEPEST), UNITS_TRIED))
    units = steepness[:, None] * np.c_[normal, -(normal * through).sum(axis=1)]
    values, hidden = _output(weights, inputs)
    basis = np.linalg.qr(root[:, None] * np.c_[np.ones(len(root)), hidden])[0]
    tried = root[:, None] * special.expit(inputs @ units.T)
    tried -= basis @ (basis.T @ tried)
    explained = ((root * (means - values)) @ tried) ** 2 / ((tried**2).sum(axis=0) + TINY)
    return [np.r_[weights[: k + 1], 0, weights[k + 1 :], units[j]] for j in np.argsort(-explained)[:STARTS]]


def _descended(weights: Array, inputs: Array, means: Array, root: Array) -> tuple[float, Array]:
    k = len(weights) // (INPUTS + 1)
    decay = np.r_[np.zeros(k + 1), np.full(INPUTS * k, DECAY)]
    bound = np.r_[np.inf, np.full(k, BOUND), np.full(INPUTS * k, np.inf)]

    def assessed(tried: Array) -> tuple[float, Array, Array]:
        values, hidden = _output(tried, inputs)
        residual = root * (means - values)
        return float(residual @ residual + decay @ tried**2), residual, hidden

    (loss, residual, hidden), damping = assessed(weights), FIRST_DAMPING
    for _ in range(STEPS):
        report()
        slopes = (hidden * (1 - hidden) * weights[1 : k + 1])[..., None] * inputs[:, None]
        jacobian = root[:, None] * np.c_[np.ones(len(root)), hidden, slopes.reshape(len(root), -1)]
        curvature, descent = jacobian.T @ jacobian + np.diag(decay), jacobian.T @ residual - decay * weights
        held = ((np.abs(weights) >= bound) & (descent * weights > 0)) / TINY  # pressed against their bound
        while damping < MOST_DAMPING:
            step = np.linalg.solve(
                curvature + np.diag(damping * (curvature.diagonal() + 1 / MOST_DAMPING) + held), descent
            )
            tried = np.clip(weights + step, -bound, bound)
            if (found := assessed(tried))[0] < loss:
                weights, (loss, residual, hidden), damping = tried, found, damping / DAMPING_STEP
                break
            damping *= DAMPING_STEP
    return loss, weights
