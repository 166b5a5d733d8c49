"""Where the marks reach: the chance that a random walk from a cell ends on each stroke.

The walk seldom crosses an edge (Grady, "Random walks for image segmentation", 2006). It may also get lost, so
a stroke says nothing about what is far from it or walled off.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from ..base import Array
from ..geometry.tents import enlarged
from ..progress import report
from . import strokes
from .cells import shrink, squared_steps
from .cues import Cues

NODES = 12_000  # about; 5,000 make 1% more errors on real images
# These three were set on real images.
SHYNESS = 1.5  # a step of the usual size is taken exp(-this) times as readily as none
SEEPAGE = 1e-3  # how readily the highest step is taken
FRAME = 0.03  # how readily the frame is crossed, where all beyond it is known to be the rest
UNDERFLOW = 1e-300  # a flow between far strokes can be this small


@dataclass(frozen=True, eq=False)
class Diffusion:
    marks: Array  # on nodes, which are squares of `side` cells
    side: int
    shape: tuple[int, ...]  # of the cells
    stroke: Array  # the number of each node's stroke, from 1; 0 for none
    phase: Array  # of each stroke
    ends: Array  # (nodes, strokes + 1): the chance of ending on each stroke, and last beyond the frame
    error: float  # of a stroke's phase as guessed from the others, as `Classifier.error`

    def means(self, cells: Array) -> Array:
        """The mean of a map under each stroke."""
        total = np.bincount(self.stroke, shrink(cells, self.side).ravel())
        return np.asarray(total[1:] / np.bincount(self.stroke)[1:])

    def spread(self, values: Array, beyond: float = 0) -> Array:
        """On cells, the expected value at a walk's end, given each stroke's and that beyond the frame."""
        nodes = (self.ends @ np.r_[values, beyond]).astype(np.float32)
        return enlarged(nodes.reshape(self.marks.shape), self.shape, self.side)


def steps(channels: list[Array], scores: list[Array], trust: float) -> tuple[Array, Array]:
    """Squared steps down and across: those of the image and, as far as they are trusted, of the scores."""
    down, across = (
        (seen + trust * learned) / (1 + trust)
        for seen, learned in zip(squared_steps(channels), squared_steps(scores))
    )
    return down, across


def walk(cues: Cues, marks: Array, scores: Array, trust: float, enclosed: bool, reach: float) -> Diffusion:
    """Walk among the cells' `marks`. If the object is `enclosed`, a walk may also end beyond the frame.

    On level ground, it is lost after about `reach` sides of the image.
    """
    side = max(round((marks.size / NODES) ** 0.5), 2)
    nodes = strokes.on_cells(marks, side)
    down, across = steps([shrink(c, side) for c in cues.calm], [shrink(s, side) for s in scores], trust)
    exits = np.full(nodes.shape, FRAME * enclosed)
    exits[1:-1, 1:-1] = 0
    laplacian = _laplacian(down, across, exits + 1 / (reach**2 * nodes.size))

    stroke = strokes.numbered(nodes).ravel()
    free, count = stroke == 0, int(stroke.max())
    phase = np.zeros(count, int)
    phase[stroke[~free] - 1] = nodes.ravel()[~free]
    ends = (stroke[:, None] == np.arange(1, count + 2)).astype(float)
    arrivals = -(laplacian @ ends)
    arrivals[:, -1] = exits.ravel()
    ends[free] = _solved(laplacian, arrivals, free, nodes.shape)

    # With a stroke left out, a walk from it ends on each of the others as current would flow to them.
    flow = -ends[:, :-1].T @ (laplacian @ ends[:, :-1])
    np.fill_diagonal(flow, 0)
    miss = 1 - (flow * (phase[:, None] == phase)).sum(axis=1) / (flow.sum(axis=1) + UNDERFLOW)
    error = float(np.mean([np.mean(miss[phase == one] ** 2) for one in np.unique(phase)]))
    return Diffusion(nodes, side, marks.shape, stroke, phase, ends, error)


def _laplacian(down: Array, across: Array, lost: Array) -> sparse.csr_array:
    """From squared steps: minus how readily the walk joins two nodes, and how readily it leaves each."""
    node = np.arange(down.size).reshape(down.shape)
    start = np.r_[node[:-1].ravel(), node[:, :-1].ravel()]
    end = np.r_[node[1:].ravel(), node[:, 1:].ravel()]
    ease = np.exp(-SHYNESS * np.r_[down[:-1].ravel(), across[:, :-1].ravel()].astype(float)) + SEEPAGE
    links = sparse.csr_array((np.r_[ease, ease], (np.r_[start, end], np.r_[end, start])), (node.size,) * 2)
    return sparse.csr_array(sparse.diags_array(links.sum(axis=1) + lost.ravel()) - links)


def _solved(laplacian: sparse.csr_array, arrivals: Array, free: Array, shape: tuple[int, ...]) -> Array:
    """The free nodes' values. Taken along the shorter side, their equations make a narrow band."""
    report()
    if not free.any():
        return arrivals[free]
    order = np.arange(len(free)).reshape(shape).ravel("C" if shape[0] >= shape[1] else "F")
    order = order[free[order]]
    lower = sparse.tril(laplacian[order][:, order])
    band = np.zeros(((lower.row - lower.col).max() + 1, len(order)), order="F")
    band[lower.row - lower.col, lower.col] = lower.data
    values = linalg.solveh_banded(band, arrivals[order], overwrite_ab=True, lower=True, check_finite=False)
    return np.asarray(values[order.argsort()])
