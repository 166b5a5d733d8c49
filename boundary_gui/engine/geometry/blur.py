"""Gaussian smoothing as products of small matrices, which is several times quicker than a filter."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ..base import Array
from ..progress import report

TRUNCATE = 3  # standard deviations
BLOCK = 32  # lines that one product gives; from 24 to 64 are about as quick


def blur(values: Array, width: float) -> Array:
    """Smooth the last two axes, in single precision, as if the finite values were mirrored at the edges."""
    values = values.astype(np.float32, copy=False)
    if not width:
        return values
    down, both = blur_down(values, width), np.empty(values.shape, np.float32)
    report()
    for lines, near, weights in _blocks(values.shape[-1], width):
        np.matmul(down[..., near], weights, out=both[..., lines])
    return both


def blur_down(values: Array, width: float) -> Array:
    """The same along the last axis but one alone."""
    report()
    values, down = np.ascontiguousarray(values, np.float32), np.empty(values.shape, np.float32)
    for lines, near, weights in _blocks(values.shape[-2], width):
        np.matmul(weights.T, values[..., near, :], out=down[..., lines, :])
    return down


@lru_cache(maxsize=64)
def _blocks(length: int, width: float) -> list[tuple[slice, slice, Array]]:
    """Each block of lines, the lines near it, and the (near, block) weights."""
    reach = int(TRUNCATE * width + 0.5)
    offsets = np.arange(-reach, reach + 1)
    bell = np.exp(-((offsets / width) ** 2) / 2)
    # The lines and their mirror image make one period, in which each appears twice.
    period = np.bincount(offsets % (2 * length), bell / bell.sum(), 2 * length).astype(np.float32)
    blocks: list[tuple[slice, slice, Array]] = []
    places = np.arange(length)
    for start in range(0, length, BLOCK):
        lines, near = slice(start, start + BLOCK), slice(max(start - reach, 0), start + BLOCK + reach)
        if start - BLOCK >= reach and near.stop <= length:  # away from the edges, all are alike
            weights = blocks[-1][2]
        else:
            source, target = places[near, None], places[lines]
            weights = period[source - target] + period[source + target + 1]
        blocks.append((lines, near, weights))
    return blocks
