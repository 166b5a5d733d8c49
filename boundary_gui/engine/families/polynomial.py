"""A polynomial on each of m equal pieces.

Lines are searched exhaustively with their ends on a lattice, then refined. Each higher degree climbs from
the fit of the degree below, so it never ends worse. The pieces of all sizes are fitted in one batch.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import legendre

from ..base import Array
from ..charts.plane import TIE, Model
from ..charts.rigid import RigidChart, best_heights
from ..geometry import tables
from ..geometry.curves import expand
from ..progress import report
from ..result import Candidate, Complexity

LATTICE = 16  # intervals between the heights at which a line may start and end
FINEST = 0.25  # the climb's last step, in heights: a smaller one seldom moves a pixel
NUDGE = 1e-6  # keeps a curve off the pixel centres, where the strip and the mask could round differently


def sizes(chart: RigidChart, model: Model) -> tuple[int, int]:
    return 1, max(chart.columns // ((model.degree or 1) + 1), 1)


def propose(chart: RigidChart, wanted: Sequence[Model]) -> list[Candidate]:
    fitted: dict[tuple[int, int], Array] = {}
    for degree in range(1, max(model.degree or 1 for model in wanted) + 1):
        todo = sorted({model.size for model in wanted if (model.degree or 1) >= degree})
        for part in tables.chunks(len(todo), LATTICE * chart.columns):
            partitions = [tables.partition(chart.columns, m) for m in todo[part]]
            first = np.concatenate([edges[:-1] for edges in partitions])
            width = np.concatenate([np.diff(edges) for edges in partitions])
            if degree == 1:
                flat = np.concatenate([best_heights(chart.strip, edges) for edges in partitions])
                start = _lines(chart.strip, first, width, flat)
            else:
                start = np.pad(np.concatenate([fitted[m, degree - 1] for m in todo[part]]), ((0, 0), (0, 1)))
            found = np.split(_climbed(chart.strip, first, width, start), np.cumsum(todo[part])[:-1])
            fitted.update({(m, degree): coefficients for m, coefficients in zip(todo[part], found)})
    return [_candidate(chart, model, fitted[model.size, model.degree or 1]) for model in wanted]


def _columns(first: Array, width: Array, terms: int) -> tuple[Array, Array, Array]:
    """Each column of each piece: the piece, the column, and the Legendre polynomials at its centre."""
    piece, column = expand(first, width)
    return piece, column, legendre.legvander((2 * (column - first[piece]) + 1) / width[piece] - 1, terms - 1)


def _gain(strip: Array, column: Array, width: Array, heights: Array) -> Array:
    """Each piece's gain, for each row of heights."""
    at = column * strip.shape[1] + tables.before(heights + NUDGE, strip.shape[1] - 1)
    gain = strip.take(at + strip.shape[1]) - strip.take(at)
    return np.asarray(np.add.reduceat(gain, np.cumsum(width) - width, axis=-1))


def _lines(strip: Array, first: Array, width: Array, flat: Array) -> Array:
    """The best line of each piece, among the best constant and all with their ends on the lattice."""
    piece, column, basis = _columns(first, width, 2)
    best, lines = _gain(strip, column, width, flat[piece]), np.c_[flat, np.zeros(len(flat))]
    ends = tables.partition(strip.shape[1] - 1, min(LATTICE, strip.shape[1] - 1))
    for left in ends:
        report()
        tried = np.c_[ends + left, ends - left] / 2
        gain = _gain(strip, column, width, tried @ basis.T)
        better = gain.max(axis=0) > best + TIE
        best[better], lines[better] = gain.max(axis=0)[better], tried[gain.argmax(axis=0)[better]]
    return np.asarray(lines)


def _climbed(strip: Array, first: Array, width: Array, coefficients: Array) -> Array:
    """Pattern search: a piece takes its best move, or halves its step if no move gains."""
    terms = coefficients.shape[1]
    axes = np.eye(terms)
    moves = np.concatenate([axes, (axes[0] + axes[1:]) / 2, (axes[0] - axes[1:]) / 2])
    moves = np.concatenate([np.zeros((1, terms)), moves, -moves])
    step = np.full(len(first), max(strip.shape[1] / LATTICE, 1.0))
    while len(active := np.flatnonzero(step >= FINEST)):
        report()
        piece, column, basis = _columns(first[active], width[active], terms)
        heights = (coefficients[active][piece] * basis).sum(axis=1) + step[active][piece] * (moves @ basis.T)
        gain = _gain(strip, column, width[active], heights)
        move = np.where(gain.max(axis=0) > gain[0] + TIE, gain.argmax(axis=0), 0)
        coefficients[active] += step[active, None] * moves[move]
        step[active[move == 0]] /= 2
    return coefficients


def _candidate(chart: RigidChart, model: Model, coefficients: Array) -> Candidate:
    m, terms = coefficients.shape
    edges = tables.partition(chart.columns, m)
    piece, column, basis = _columns(edges[:-1], np.diff(edges), terms)
    left, right = (coefficients @ legendre.legvander([-1, 1], terms - 1).T).T
    # Each piece runs from its left edge through its columns' centres to its right edge.
    at = np.c_[edges[:-1], edges[1:]].ravel()
    u = np.insert(column + 0.5, at, at)
    v = np.insert((coefficients[piece] * basis).sum(axis=1), at, np.c_[left, right].ravel())
    xy = chart.coordinates.curve(u, (v + NUDGE).clip(0, chart.heights))
    breaks = chart.coordinates.place(edges[1:-1], ((right[:-1] + left[1:]) / 2).clip(0, chart.heights))
    return model.fitted(m * terms, xy=xy, breaks=breaks, complexity=Complexity(vc=m * terms))
