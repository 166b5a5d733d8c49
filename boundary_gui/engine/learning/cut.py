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

STEPS = 30  # on each level of the pyramid; more change the errors on real images by about 1%
COARSEST = 48  # cells a side, across which that many steps carry news
STEP = 8**-0.5  # the longest that is stable: one over the norm of the gradient
BALANCE = 2.0  # of dual to primal steps, in mean charges, so that the steps suit any charge


def cut(gain: Array, charge: Array, direction: Direction | None = None) -> Array:
    """How far each cell is inside, from 0 to 1. Going along `direction`, the region is never left."""
    return _solve(gain, charge, direction)[0]


def _solve(gain: Array, charge: Array, direction: Direction | None) -> tuple[Array, Array]:
    """The answer, and the flow (2, rows, columns) to the next cell down and across that proves it."""
    if min(gain.shape) > COARSEST:
        # A cell of twice the side has four times the area and twice the outline.
        inside, flow = _solve(2 * shrink(gain, 2), shrink(charge, 2), direction)
        inside, flow = repeat(inside, 2, gain.shape), np.array([repeat(f, 2, gain.shape) for f in flow])
    else:
        inside, flow = (gain > 0).astype(np.float32), np.zeros((2, *gain.shape), np.float32)
    down, across = flow
    scale = BALANCE * float(charge.mean())
    ahead = inside
    for _ in range(STEPS):
        report()
        ahead = ahead * (STEP * scale)
        down[:-1] += ahead[1:] - ahead[:-1]
        across[:, :-1] += ahead[:, 1:] - ahead[:, :-1]
        if direction:  # flow against the direction has no limit, which is an infinite charge on leaving
            axis, sign = direction
            unlimited = sign * np.minimum(sign * flow[axis], 0)
            flow[axis] -= unlimited
        flow *= charge / np.maximum(np.sqrt(down * down + across * across), charge)
        if direction:
            flow[axis] += unlimited
        ascent = gain + down + across
        ascent[1:] -= down[:-1]
        ascent[:, 1:] -= across[:, :-1]
        moved = (inside + ascent * (STEP / scale)).clip(0, 1)
        ahead, inside = 2 * moved - inside, moved
    return inside, flow
