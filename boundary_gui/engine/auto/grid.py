"""An image at one bandwidth, on blocks about that wide."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base import Array
from ..progress import report
from . import light
from .pixels import Pixels

OUTLINE_CHARGE = 0.5  # nats per bandwidth of outline; the level sets of smoothed noise earn 0.29
REGION_CHARGE = 2.0  # nats for a region, beyond the log of the number of places for it
LARGE = 1 << 20  # cells of a grid that is refined only while that still changes the outline
FIT_CELLS = 4096  # block means that the light is fitted to


@dataclass(frozen=True, eq=False)
class Grid:
    pixels: Pixels
    bandwidth: float

    @cached_property
    def side(self) -> int:
        return 1 << max(round(np.log2(self.bandwidth)), 0)

    @cached_property
    def count(self) -> Array:
        return self.pixels.blocks(self.side)[1]

    @cached_property
    def mean(self) -> Array:
        return np.asarray(self.pixels.blocks(self.side)[0] / np.maximum(self.count, 1))

    @cached_property
    def centres(self) -> tuple[Array, Array]:
        y, x = ((np.arange(n) + 0.5) * self.side for n in self.count.shape)
        return x, y

    @cached_property
    def cells(self) -> tuple[slice, slice]:
        """A few thousand cells, spread over the grid."""
        step = int(np.sqrt(self.count.size / FIT_CELLS)) or 1
        return np.s_[::step, ::step]

    @cached_property
    def terms(self) -> Array:
        """The light's terms at `cells`."""
        x, y = np.meshgrid(*(axis[self.cells[0]] for axis in self.centres))
        return light.terms(self.pixels.unit.shape, x.ravel(), y.ravel())

    def sampled(self, values: Array) -> Array:
        return values[self.cells].ravel().astype(float)

    def at(self, values: Array, xy: Array) -> Array:
        return np.asarray(values[xy[:, 1] // self.side, xy[:, 0] // self.side])

    def surface(self, coefficients: Array) -> Array:
        return light.surface(self.pixels.unit.shape, *self.centres, coefficients)

    def smooth(self, values: Array) -> Array:
        """A local mean. Where all nearby is ignored, it repeats the nearest that is known."""
        report()
        width = np.sqrt(max((self.bandwidth / self.side) ** 2 - (1 - self.side**-2) / 12, 0))
        if self.pixels.valid is None and self.count[-1, -1] == self.count[0, 0]:
            return np.asarray(ndimage.gaussian_filter(values, width, truncate=3))
        total, count = (
            ndimage.gaussian_filter(a, width, truncate=3) for a in (values * self.count, self.count)
        )
        return extend(total / np.maximum(count, 1e-9), count >= 0.25 * count.max())

    def outline_cost(self, edges: Array | int) -> Array:
        # A curve crosses 4/pi cell edges per cell of its length, on average over directions.
        return np.asarray(OUTLINE_CHARGE * np.pi / 4 * self.side / self.bandwidth * edges)

    @property
    def region_cost(self) -> float:
        return REGION_CHARGE + float(np.log1p(self.pixels.unit.size / self.bandwidth**2))


def extend(values: Array, known: Array) -> Array:
    """The values, with each unknown one replaced by the nearest known one."""
    if known.all():
        return values
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return np.asarray(values[tuple(nearest)])


def border(high: Array) -> Array:
    """The cells with a neighbour on the other side."""
    marks = np.zeros_like(high)
    for view, side in ((marks, high), (marks.T, high.T)):
        differs = side[1:] != side[:-1]
        view[1:] |= differs
        view[:-1] |= differs
    return marks


def edges(high: Array) -> int:
    """How many pairs of neighbouring cells lie on different sides."""
    return int(np.count_nonzero(high[1:] != high[:-1]) + np.count_nonzero(high[:, 1:] != high[:, :-1]))
