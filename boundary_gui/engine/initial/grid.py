"""An image at one bandwidth, on blocks about that wide."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import TINY, Array
from ..evidence import light
from ..evidence.sample import Sample
from ..geometry.blur import blur
from ..geometry.surface import extend
from ..progress import report

OUTLINE_CHARGE = 0.5  # nats per bandwidth of outline; the level sets of smoothed noise earn 0.29
REGION_CHARGE = 2.0  # nats for a region, beyond the log of the number of places for it
LARGE = 1 << 20  # cells: the most on which rival divisions are tried, once one is in sight
KNOWN = 0.25  # of a full window's pixels, from which a local mean is trusted
BOX_VARIANCE = 1 / 12  # of a uniform spread over one cell, which the blocks have smoothed by already
# Cell edges that a curve crosses for each cell of its length, on average over directions.
CROSSINGS = 4 / np.pi
FIT_CELLS = 4096  # block means that the light is fitted to


@dataclass(frozen=True, eq=False)
class Grid:
    sample: Sample
    bandwidth: float

    @cached_property
    def side(self) -> int:
        """The nearest power of two or, where cells are few and so cost little, the next below."""
        octaves = max(float(np.log2(self.bandwidth)), 0)
        return 1 << (int(octaves) if self.sample.sums.size < FIT_CELLS * 4**octaves else round(octaves))

    @cached_property
    def count(self) -> Array:
        return self.sample.blocks(self.side)[1]

    @property
    def large(self) -> bool:
        """Whether the next finer grid would be too large to search."""
        return self.side > 1 and 4 * self.count.size > LARGE

    @cached_property
    def known(self) -> Array:
        return self.count > 0

    @cached_property
    def mean(self) -> Array:
        total = self.sample.blocks(self.side)[0]
        return total if self.side == 1 else np.asarray(total / np.maximum(self.count, 1))

    @cached_property
    def centres(self) -> tuple[Array, Array]:
        y, x = ((np.arange(n) + 0.5) * self.side for n in self.count.shape)
        return x, y

    @cached_property
    def cells(self) -> tuple[slice, slice]:
        """A few thousand cells, spread over the grid."""
        step = round(np.sqrt(self.count.size / FIT_CELLS)) or 1
        return np.s_[::step, ::step]

    @cached_property
    def terms(self) -> Array:
        """The light's terms at `cells`."""
        x, y = (axis[self.cells[0]] for axis in self.centres)
        return light.terms(self.sample.shape, x, y[:, None]).reshape(len(x) * len(y), -1)

    def sampled(self, values: Array) -> Array:
        return values[self.cells].ravel().astype(float)

    def mean_over(self, cells: Array) -> float:
        report()
        total, count = (
            np.einsum("ij,ij->i", a, cells).sum(dtype=float) for a in self.sample.blocks(self.side)
        )
        return float(total / count)

    def at(self, values: Array, xy: Array) -> Array:
        return np.asarray(values[xy[:, 1] // self.side, xy[:, 0] // self.side])

    def surface(self, coefficients: Array) -> Array:
        report()
        return light.surface(self.sample.shape, *self.centres, coefficients)

    def smooth(self, values: Array) -> Array:
        """A local mean. Where all nearby is ignored, it repeats the nearest that is known."""
        width = np.sqrt(max((self.bandwidth / self.side) ** 2 - (1 - self.side**-2) * BOX_VARIANCE, 0))
        if self.sample.seen is None and self.count[-1, -1] == self.count[0, 0]:
            return blur(values, width)
        total, count = blur(values * self.count, width), blur(self.count, width)
        return extend(total / np.maximum(count, TINY), count >= KNOWN * count.max())

    @property
    def pooled(self) -> float:
        """How many pixels the smoothing averages, in effect."""
        return float(np.pi * (2 * self.bandwidth) ** 2)

    def pairs(self, values: Array) -> list[tuple[Array, Array]]:
        """The values of neighbouring cells that both hold data: down the columns, and along the rows."""
        pairs = [(values[:-1], values[1:]), (values[:, :-1], values[:, 1:])]
        if self.sample.seen is None:
            return pairs
        known = self.known
        both = known[:-1] & known[1:], known[:, :-1] & known[:, 1:]
        return [(one[seen], other[seen]) for (one, other), seen in zip(pairs, both)]

    def edges(self, high: Array) -> int:
        """How many such pairs lie on different sides."""
        return sum(int(np.count_nonzero(one != other)) for one, other in self.pairs(high))

    def outline_cost(self, edges: Array | int) -> Array:
        return np.asarray(OUTLINE_CHARGE * self.side / self.bandwidth * edges / CROSSINGS)

    @property
    def region_cost(self) -> float:
        return REGION_CHARGE + float(np.log1p(self.sample.sums.size / self.bandwidth**2))


def border(high: Array) -> Array:
    """The cells with a neighbour on the other side."""
    report()
    marks = np.zeros_like(high)
    for view, side in ((marks, high), (marks.T, high.T)):
        differs = side[1:] != side[:-1]
        view[1:] |= differs
        view[:-1] |= differs
    return marks
