"""The region that gains most, less a charge on the length of its outline.

Letting a cell be partly inside makes the problem convex, and any level set of the answer solves the original
(Chan, Esedoglu and Nikolova, 2006). The primal-dual steps are Chambolle and Pock's (2011).
"""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..progress import report
from .cells import repeat, shrink

Direction = tuple[int, int]  # an axis, and +1 or -1: where a horizon's object lies

COARSEST = 48  # cells a side at the top of a pyramid of grids
FIRST_STEPS = 30  # there, which carry news across it
STEPS = 12  # on each finer grid; 30 make no fewer errors on real images
STEP = 8**-0.5  # the longest that is stable: one over the norm of the gradient
BALANCE = 2.0  # of dual to primal steps, in mean charges, so that the steps suit any charge


def cut(gain: Array, charge: Array, direction: Direction | None = None) -> Array:
    """How far each cell is inside, from 0 to 1. Going along `direction`, the region is never left."""
    return _solved(gain, charge, direction)[0]


def _solved(gain: Array, charge: Array, direction: Direction | None) -> tuple[Array, Array]:
    """The answer, and the flow (2, rows, columns) to the next cell down and across that proves it."""
    if min(gain.shape) <= COARSEST:
        inside, flow = (gain > 0).astype(np.float32), np.zeros((2, *gain.shape), np.float32)
        return _improved(inside, flow, gain, charge, direction, FIRST_STEPS)
    # A cell of twice the side has four times the area and twice the outline.
    inside, flow = (
        repeat(a, 2, gain.shape) for a in _solved(2 * shrink(gain, 2), shrink(charge, 2), direction)
    )
    return _improved(inside, flow, gain, charge, direction, STEPS)


def _improved(
    inside: Array, flow: Array, gain: Array, charge: Array, direction: Direction | None, steps: int
) -> tuple[Array, Array]:
    """The cells are taken as one long row and worked on in place, which is several times quicker."""
    shape = gain.shape
    columns, scale = gain.shape[1], BALANCE * float(charge.mean())
    # In these units, a step of the flow is a plain difference, and one of the region is STEP² of its ascent.
    unit = np.float32(STEP * scale)
    gain, charge, flow = gain.ravel() / unit, charge.ravel() / unit, flow.reshape(2, -1) / unit
    down, across = flow
    inside, ahead, squares = inside.ravel(), inside.flatten(), np.empty_like(flow)
    for _ in range(steps):
        report()
        for part, reach in ((down, columns), (across, 1)):
            part[:-reach] += ahead[reach:]
            part[:-reach] -= ahead[:-reach]
        across[columns - 1 :: columns] = 0
        if direction:  # flow against the direction has no limit, which is an infinite charge on leaving
            axis, sign = direction
            unlimited = (np.minimum if sign > 0 else np.maximum)(flow[axis], 0)
            flow[axis] -= unlimited
        np.square(flow, out=squares)
        size = np.add(squares[0], squares[1], out=ahead)
        flow *= np.divide(charge, np.maximum(np.sqrt(size, out=size), charge, out=size), out=size)
        if direction:
            flow[axis] += unlimited
        moved = gain + down
        moved += across
        moved[columns:] -= down[:-columns]
        moved[1:] -= across[:-1]
        moved *= STEP**2
        moved += inside
        moved.clip(0, 1, out=moved)
        np.subtract(moved, inside, out=ahead)
        ahead += moved
        inside = moved
    return inside.reshape(shape), (flow * unit).reshape(2, *shape)
