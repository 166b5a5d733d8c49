"""One hidden layer of k sigmoids with bounded output weights, by least squares.

A network of k units starts from that of k - 1, with each of the likeliest new units in turn, and
Levenberg-Marquardt steps take it to a local minimum. A unit is a row (x weight, y weight, bias).
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import special

from ..base import Array
from ..models import Index, Model, Surface, centres
from ..progress import report
from ..registry import FAMILIES
from ..stage import Stage

BOUND = 2.0  # on each output weight; twice the range of the labels
CELLS = 48  # a side: the data are pooled, so that a step costs the same at any sample size
DRAWN_CELLS = 128
DECAY = 2e-3  # ridge on the hidden weights, in squared residuals: it keeps a sigmoid from becoming a step
UNITS_TRIED = 200
GENTLEST, STEEPEST = 2, 20  # slopes of the units tried, across half of the frame
STARTS = 2
STEPS = 15


def sizes(stage: Stage, degree: int | None) -> tuple[int, int]:
    return 1, FAMILIES["network"].largest


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    sample = stage.sample
    sums, counts = (values.ravel() for values in sample.blocks(*sample.edges(CELLS)))
    seen = counts > 0
    data = _inputs(*sample.edges(CELLS))[seen], sums[seen] / counts[seen], np.sqrt(counts[seen])
    grown = stage.memo.setdefault("network", [np.array([sample.total / sample.n])])
    while len(grown) <= max(index.size for index in wanted):
        starts = _starts(grown[-1], *data, np.random.default_rng([stage.seed, 4, len(grown)]))
        grown.append(min((_descended(start, *data) for start in starts), key=lambda found: found[0])[1])
    rows, columns = sample.edges(DRAWN_CELLS)
    models = []
    for index in wanted:
        means = _output(grown[index.size], _inputs(rows, columns))[0].clip(0, 1).reshape(len(rows) - 1, -1)
        models.append(Model(len(grown[index.size]), surface=Surface(means, rows, columns, smooth=True)))
    return models


def _inputs(rows: Array, columns: Array) -> Array:
    x, y = np.meshgrid(*(2 * centres(edges) / edges[-1] - 1 for edges in (columns, rows)))
    return np.stack([x.ravel(), y.ravel(), np.ones(x.size)], axis=1)


def _output(weights: Array, inputs: Array) -> tuple[Array, Array]:
    """The network's values, and its units'. The weights are a constant, k output weights and k units."""
    k = len(weights) // 4
    hidden = special.expit(inputs @ weights[k + 1 :].reshape(k, 3).T)
    return weights[0] + hidden @ weights[1 : k + 1], hidden


def _starts(
    weights: Array, inputs: Array, means: Array, root: Array, rng: np.random.Generator
) -> list[Array]:
    """The network with one more unit, for each of the random units that best explain its residuals."""
    k, angle = len(weights) // 4, rng.uniform(0, np.pi, UNITS_TRIED)
    normal = np.c_[np.cos(angle), np.sin(angle)]
    through = inputs[rng.integers(len(inputs), size=UNITS_TRIED), :2]
    steepness = np.exp(rng.uniform(np.log(GENTLEST), np.log(STEEPEST), UNITS_TRIED))
    units = steepness[:, None] * np.c_[normal, -(normal * through).sum(axis=1)]
    values, hidden = _output(weights, inputs)
    basis = np.linalg.qr(root[:, None] * np.c_[np.ones(len(root)), hidden])[0]
    tried = root[:, None] * special.expit(inputs @ units.T)
    tried -= basis @ (basis.T @ tried)
    explained = ((root * (means - values)) @ tried) ** 2 / ((tried**2).sum(axis=0) + 1e-9)
    return [np.r_[weights[: k + 1], 0, weights[k + 1 :], units[j]] for j in np.argsort(-explained)[:STARTS]]


def _descended(weights: Array, inputs: Array, means: Array, root: Array) -> tuple[float, Array]:
    k = len(weights) // 4
    decay = np.r_[np.zeros(k + 1), np.full(3 * k, DECAY)]
    bound = np.r_[np.inf, np.full(k, BOUND), np.full(3 * k, np.inf)]

    def assessed(tried: Array) -> tuple[float, Array, Array]:
        values, hidden = _output(tried, inputs)
        residual = root * (means - values)
        return float(residual @ residual + decay @ tried**2), residual, hidden

    (loss, residual, hidden), damping = assessed(weights), 1e-3
    for _ in range(STEPS):
        report()
        slopes = (hidden * (1 - hidden) * weights[1 : k + 1])[..., None] * inputs[:, None]
        jacobian = root[:, None] * np.c_[np.ones(len(root)), hidden, slopes.reshape(len(root), -1)]
        curvature, pull = jacobian.T @ jacobian + np.diag(decay), jacobian.T @ residual - decay * weights
        held = 1e12 * ((np.abs(weights) >= bound) & (pull * weights > 0))  # pressed against their bound
        while damping < 1e6:
            step = np.linalg.solve(curvature + np.diag(damping * (curvature.diagonal() + 1e-6) + held), pull)
            tried = np.clip(weights + step, -bound, bound)
            if (found := assessed(tried))[0] < loss:
                weights, (loss, residual, hidden), damping = tried, found, damping / 5
                break
            damping *= 5
    return loss, weights
