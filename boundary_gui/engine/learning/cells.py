"""Between pixels and the square cells on which the learning is done."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..progress import report


def shrink(values: Array, side: int) -> Array:
    """Means over squares of `side`. Those at the bottom and right are filled out with their last pixels."""
    means: Array = values.astype(np.float32, copy=False)
    if side == 1:
        return means
    for _ in range(2):
        report()
        if short := -len(means) % side:
            means = np.concatenate([means, means[-1:].repeat(short, axis=0)])
        means = (sum((means[k::side] for k in range(1, side)), means[::side]) / side).T
    return np.ascontiguousarray(means)


def repeat(cells: Array, side: int, shape: tuple[int, ...]) -> Array:
    """Each cell's value at all of its pixels, along the last two axes."""
    return np.ascontiguousarray(
        cells.repeat(side, axis=-1).repeat(side, axis=-2)[..., : shape[0], : shape[1]]
    )


def squared_steps(maps: list[Array]) -> tuple[Array, Array]:
    """The squared step to the next cell down, and to the next across, over the mean of such steps."""
    down, across = (sum(np.diff(m, axis=k, append=m.take([-1], k)) ** 2 for m in maps) for k in (0, 1))
    usual = float(np.mean(down + across)) / 2 or 1.0
    return np.asarray(down / usual), np.asarray(across / usual)
