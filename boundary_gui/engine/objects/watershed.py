"""The hills of a landscape, by steepest ascent, joined wherever the pass between two is high."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..progress import report

NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


def hills(height: Array, inside: Array, highest_pass: float) -> Array:
    """Numbers from 1 on the pixels `inside`, where `height` is positive; 0 elsewhere.

    A hill stands alone if every pass to a higher one is below `highest_pass` times its own top.
    """
    width = height.shape[1] + 2
    padded = np.pad(np.where(inside, height, -np.inf), 1, constant_values=-np.inf).ravel()
    pixels = np.flatnonzero(np.pad(inside, 1))
    index = np.zeros(len(padded), np.int32)
    index[pixels] = np.arange(len(pixels))
    own, uphill, steepest = padded[pixels], np.arange(len(pixels)), np.zeros(len(pixels))
    for down, across in NEIGHBOURS:
        report()
        other = pixels + down * width + across
        slope = (padded[other] - own) / np.hypot(down, across)
        uphill, steepest = np.where(slope > steepest, index[other], uphill), np.maximum(slope, steepest)
    tops, basin = np.unique(_roots(uphill), return_inverse=True)

    beside = np.concatenate([pixels + 1, pixels + width])
    one, other = np.tile(basin, 2), basin[index[beside]]
    passes = np.minimum(np.tile(own, 2), padded[beside])
    border = (one != other) & (passes > -np.inf)
    hill = _joined(own[tops].tolist(), one[border], other[border], passes[border], highest_pass)
    labels = np.zeros(inside.shape, np.int32)
    labels[inside] = np.unique(hill, return_inverse=True)[1][basin] + 1
    return labels


def _roots(parent: Array) -> Array:
    while not np.array_equal(further := parent[parent], parent):
        parent = further
    return parent


def _joined(tops: list[float], one: Array, other: Array, passes: Array, highest: float) -> Array:
    """For each basin, the one whose hill it is part of, as the water falls from the highest pass down."""
    order = np.argsort(-passes)
    pairs = np.sort([one[order], other[order]], axis=0).astype(np.int64)
    firsts = order[np.sort(np.unique(pairs[0] * len(tops) + pairs[1], return_index=True)[1])]
    parent = list(range(len(tops)))

    def root(k: int) -> int:
        while parent[k] != k:
            parent[k] = parent[parent[k]]
            k = parent[k]
        return k

    for a, b, level in zip(one[firsts].tolist(), other[firsts].tolist(), passes[firsts].tolist()):
        lower, higher = sorted((root(a), root(b)), key=tops.__getitem__)
        if level >= highest * tops[lower]:
            parent[lower] = higher
    return _roots(np.array(parent, int))
