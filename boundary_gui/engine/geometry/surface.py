"""A function of the place, held on a grid, and its level sets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..progress import report
from .contours import contours

CHAMFER = 0.01  # of a pixel, cut off a cell's corners so that cells which touch there stay apart


@dataclass(frozen=True, eq=False)
class Surface:
    """A fitted mean on a grid: constant in each cell, or interpolated between their centres."""

    means: Array
    rows: Array
    columns: Array
    smooth: bool = False
    # The function itself, if the grid only samples it: of (N, 2) places in the data's own coordinates.
    exact: Callable[[Array], Array] | None = None

    def at(self, x: Array, y: Array) -> Array:
        from scipy import ndimage

        axes = ((y, self.rows), (x, self.columns))
        if not self.smooth:
            return np.asarray(self.means[tuple(np.searchsorted(e[1:-1], at, "right") for at, e in axes)])
        places = [np.interp(at, centres(edges), np.arange(len(edges) - 1)).ravel() for at, edges in axes]
        return np.asarray(ndimage.map_coordinates(self.means, places, order=1)).reshape(x.shape)

    def on(self, x: Array, y: Array) -> Array:
        """A smooth surface's means over the grid of these x and these y."""
        means = self.means
        for edges, at in ((self.rows, y), (self.columns, x)):
            place = np.interp(at, centres(edges), np.arange(len(means)))
            low, share = place.astype(int), (place % 1)[:, None]
            means = ((1 - share) * means[low] + share * means[np.minimum(low + 1, len(means) - 1)]).T
        return means

    def level_set(self, cut: float) -> list[Array]:
        field: Array = self.means - cut
        places = [centres(self.columns), centres(self.rows)]
        if not self.smooth:  # a sample in each corner of each cell gives upright walls
            field = np.where(field > 0, 1, -1).astype(np.int8).repeat(2, 0).repeat(2, 1)
            places = [np.c_[e[:-1] + CHAMFER, e[1:] - CHAMFER].ravel() for e in (self.columns, self.rows)]
        scales = [
            (np.r_[0, np.arange(len(at)) + 0.5, len(at)], np.r_[0, at, edges[-1]])
            for at, edges in zip(places, (self.columns, self.rows))
        ]
        return [np.stack([np.interp(xy[:, k], *scales[k]) for k in (0, 1)], axis=1) for xy in contours(field)]


def centres(edges: Array) -> Array:
    return np.asarray((edges[:-1] + edges[1:]) / 2)


def cell_means(sums: Array, counts: Array) -> Array:
    """The mean in each cell. An empty one takes that of the nearest other."""
    return extend(sums / np.where(counts > 0, counts, 1), counts > 0)


def extend(values: Array, known: Array) -> Array:
    """The values, with each unknown one replaced by the nearest known one."""
    from scipy import ndimage

    if known.all():
        return values
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return np.asarray(values[tuple(nearest)])


def rim(cells: Array) -> Array:
    """The values along the frame."""
    return np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])


def count_edges(mask: Array) -> int:
    """How many pairs of neighbouring cells lie on different sides."""
    return int(np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1]))


def dilated(marks: Array, radius: int) -> Array:
    """The marks grown by a square, in steps that triple: several times quicker than scipy's filters."""
    for _ in range(2):
        done = 0
        while done < radius:
            step = min(2 * done + 1, radius - done)
            grown = marks.copy("K")
            grown[step:] |= marks[:-step]
            grown[:-step] |= marks[step:]
            marks, done = grown, done + step
        marks = marks.T
    return marks


def small_regions(own: Array, most: float) -> tuple[Array, Array, int]:
    """The flat indices of the cells in regions of fewer than `most`, their labels, and the last label."""
    from scipy import ndimage

    report()
    labels, found = ndimage.label(own)
    report()
    cells = np.flatnonzero(own)
    labels = labels.take(cells).astype(np.intp)
    report()
    small = (np.bincount(labels) < most)[labels]
    return cells[small], labels[small], found
