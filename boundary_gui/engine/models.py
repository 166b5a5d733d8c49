"""A fitted model, which is curves or a grid of means, and its losses on a sample."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from . import planar, tables
from .base import Array
from .contours import contours
from .samples import Sample

FINE = 256  # cells a side on which a smooth surface's losses are summed
CHAMFER = 0.01  # of a pixel, cut off a cell's corners so that cells which touch there stay apart
CERTAINTY = 1e-3  # no likelihood trusts a probability nearer than this to 0 or 1


class Index(NamedTuple):
    """Which model of a family."""

    size: int
    degree: int | None = None
    reach: int | None = None


class Losses(NamedTuple):
    contrast: Array
    error: Array  # the error rate at a cut of 1/2; at another, each kind of error is weighed by its cost
    likelihood: Array  # the negative log-likelihood


@dataclass(frozen=True, eq=False)
class Trace:
    """One curve of a model, in the lattice's coordinates."""

    xy: Array
    size: int
    dimension: float
    breaks: Array


@dataclass(frozen=True, eq=False)
class Surface:
    """A fitted mean on a grid: constant in each cell, or interpolated between their centres."""

    means: Array
    rows: Array
    columns: Array
    smooth: bool = False

    def at(self, x: Array, y: Array) -> Array:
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


@dataclass(frozen=True, eq=False)
class Model:
    dimension: float
    traces: tuple[Trace, ...] = ()  # the longest first
    surface: Surface | None = None
    choices: float = 0  # the log of the number of partitions among which this one was found
    shape: float | None = None  # what `penalty` charges for, if not the dimension
    vc: float = np.nan  # the VC dimension, or a bound on it
    # The log of the number of labellings, if better known than from `vc`; put off if it is costly.
    entropy: float | Callable[[], float] = np.inf
    note: str = ""  # a sentence, if the search was not the family's usual one

    def inside(self, sample: Sample) -> Array:
        """The sum and the number of the values on the high side of the curves."""
        rings = planar.rings([trace.xy for trace in self.traces], sample.lattice)
        return np.asarray(tables.enclosed(sample.tables, rings).sum(axis=1))

    def losses(self, sample: Sample, levels: tuple[float, float], cut: float) -> Array:
        """The fields of `Losses`, each summed over the sample."""
        if self.surface is None:
            total, count = self.inside(sample)
            sums, counts = np.array([sample.total - total, total]), np.array([sample.n - count, count])
            means, high = np.array(levels), np.array([False, True])
        else:
            grid, means = (self.surface.rows, self.surface.columns), self.surface.means
            if self.surface.smooth and max(means.shape) < min(FINE, max(sample.shape)):
                grid = sample.edges(FINE)
                means = self.surface.on(centres(grid[1]), centres(grid[0]))
            sums, counts = sample.blocks(*grid)
            seen = counts > 0
            sums, counts, means = sums[seen], counts[seen], means[seen]
            high = means > cut
        chance = means.clip(CERTAINTY, 1 - CERTAINTY)
        return np.array(
            [
                sample.squares - means @ (2 * sums - counts * means),
                2 * np.where(high, cut * (counts - sums), (1 - cut) * sums).sum(),
                -sums @ np.log(chance) - (counts - sums) @ np.log1p(-chance),
            ]
        )


def centres(edges: Array) -> Array:
    return np.asarray((edges[:-1] + edges[1:]) / 2)


def cell_means(sums: Array, counts: Array, least: float = 0) -> Array:
    """The mean in each cell. One with no more than the `least` count takes that of the nearest other."""
    blank = counts <= least
    means = sums / np.where(blank, 1, counts)
    if not blank.any():
        return np.asarray(means)
    nearest = ndimage.distance_transform_edt(blank, return_distances=False, return_indices=True)
    return np.asarray(means[tuple(nearest)])


def sauer(vc: Array, n: int) -> Array:
    """Sauer's bound on the log of the number of labellings of n points."""
    vc = np.minimum(vc, n)
    return np.asarray(vc * (1 + np.log(n / vc)))
