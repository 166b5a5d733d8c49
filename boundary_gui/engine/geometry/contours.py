"""Level sets of a sampled field, by marching squares."""

from __future__ import annotations

import numpy as np

from ..base import TINY, Array

CLEAR = 0.01  # of a pixel, by which a curve keeps off the samples, so that each lies on one side of it


def contours(field: Array, inside: Array | None = None) -> list[Array]:
    """The curves where `field` crosses zero, directed with the positive side inside.

    Sample (r, c) stands at (c + 1/2, r + 1/2), and open curves are led on to the frame. Filling the
    curves gives back exactly `field > 0`. Positive samples that touch only at a corner stay apart.
    If the samples `inside` are given, the field says only where between two samples a curve passes.
    """
    rows, columns = field.shape
    width = columns + 2
    high = np.pad(field > 0 if inside is None else inside, 1, mode="edge")
    flat = high.ravel()
    across = np.flatnonzero(flat[:-1] != flat[1:])
    across = across[across % width != width - 1]
    down = np.flatnonzero(flat[:-width] != flat[width:])
    first = np.concatenate([across, down])
    second = np.concatenate([across + 1, down + width])
    if not len(first):
        return []
    inner, outer = np.where(flat[first], first, second), np.where(flat[first], second, first)

    # Each crossing lies between an inner and an outer sample; the two samples ahead say where it leads.
    out = outer - inner
    ahead = np.where(np.abs(out) == 1, out * width, -np.sign(out))
    row, column = np.divmod(inner, width)
    row, column = row + ahead // width * (np.abs(out) == 1), column + ahead * (np.abs(out) != 1)
    leaves = (row < 0) | (row > rows + 1) | (column < 0) | (column >= width)
    ahead[leaves] = 0
    straight, wide = flat[inner + ahead], flat[outer + ahead]
    next_inner = np.where(straight, np.where(wide, outer, inner) + ahead, inner)
    next_outer = np.where(straight, np.where(wide, outer, outer + ahead), inner + ahead)
    least = np.minimum(next_inner, next_outer)
    following = np.where(
        np.abs(next_inner - next_outer) == 1,
        np.searchsorted(across, least),
        len(across) + np.searchsorted(down, least),
    )
    following[leaves] = -1

    places, values = [], []
    for sample in (inner, outer):
        row, column = np.divmod(sample, width)
        places.append(np.stack([np.clip(column - 0.5, 0, columns), np.clip(row - 0.5, 0, rows)], axis=1))
        values.append(field[np.clip(row - 1, 0, rows - 1), np.clip(column - 1, 0, columns - 1)].astype(float))
    within, without = np.abs(values) + TINY
    share = np.clip(within / (within + without), CLEAR, 1 - CLEAR)
    xy = places[0] + share[:, None] * (places[1] - places[0])
    return [xy[path] for path in paths(following)]


def paths(following: Array) -> list[list[int]]:
    """The chains, then the cycles, that each node's successor (-1 for none) makes."""
    heads = np.ones(len(following), bool)
    heads[following[following >= 0]] = False
    successor, found = following.tolist(), []
    for node in [*np.flatnonzero(heads).tolist(), *range(len(successor))]:
        if successor[node] < 0:
            continue
        path = [node]
        while (step := successor[node]) >= 0:
            successor[node], node = -1, step
            path.append(node)
        found.append(path)
    return found
