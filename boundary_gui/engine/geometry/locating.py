"""Where places and pixels lie in a tube. Each pixel is binned once, to its nearest curve."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import spatial

from ..base import Array
from ..progress import in_parallel
from .curves import expand
from .surface import dilated
from .tube import Tube

NEIGHBOUR = 1.5  # columns along: a place further off than this belongs to neither a column nor the next
MOST_STEPS = 16  # columns from a block's own to a pixel's; only a speck's are so close together
INSIDE = 1 - 1e-6  # of the reach: rounding cannot carry a pixel this near out of a strip's last cell
PART = 1 << 16  # pixels that are located together: they stay in the cache
STRIPE = 64  # rows of pixels that are kept or left together, so that their correlation still shows


class Located(NamedTuple):
    """Some pixels: the flat index of each in the image, and its u and v."""

    cells: Array
    u: Array
    v: Array


@dataclass(frozen=True, eq=False)
class Locator:
    """Pixels share the search for their nearest curve, in squares of `block`."""

    tube: Tube
    block: float

    def pixels(self, shape: tuple[int, ...], reach: float, most: float = np.inf) -> Located:
        """All within `reach` or, if they are more than about `most`, those in evenly spaced stripes."""
        if self.tube.facing:
            return self._upright(shape, reach)
        block = int(self.block)
        grid = -(-shape[0] // block), -(-shape[1] // block)
        cells = np.clip(self._skeleton(block)[0][:, ::-1] // block, 0, np.subtract(grid, 1)).astype(int)
        marks = np.zeros(grid, bool)
        marks[tuple(cells.T)] = True
        marks = dilated(marks, int(reach / block) + 1)
        if (skip := int(np.count_nonzero(marks) * block**2 / most)) > 1:
            stripe = np.arange(len(marks)) * block // STRIPE
            marks[(stripe - stripe[marks.sum(axis=1).argmax()]) % skip > 0] = False
        corners = np.array(np.divmod(np.flatnonzero(marks), grid[1]), np.int32) * block
        parts = np.array_split(corners, corners.shape[1] * block**2 // PART + 1, axis=1)
        found = in_parallel(lambda part: self._in_blocks(*part, shape=shape, reach=reach), parts)
        return Located(*map(np.concatenate, zip(*found)))

    def _in_blocks(self, top: Array, left: Array, *, shape: tuple[int, ...], reach: float) -> Located:
        block = int(self.block)
        near = self.nearest(np.stack([left, top], axis=1) + block / 2, reach + block / 2)
        top, left, u = top[near >= 0], left[near >= 0], near[near >= 0]
        down, across = np.divmod(np.arange(block * block, dtype=np.int32)[:, None], block)
        rows, columns = top + down, left + across
        x, y = columns.astype(np.float32) + 0.5, rows.astype(np.float32) + 0.5
        if block > 1:
            cx, cy, nx, ny, pace = self._frames[:5].take(u, axis=1)
            along = ((x - cx) * ny - (y - cy) * nx).clip(-block, block) * pace
            most = self._steps.shape[1] // 2
            u = self._steps.take(
                np.rint(along).clip(-most, most).astype(np.intp) + (u * (2 * most + 1) + most)
            )
        v, past = self.offsets(x, y, u := u.reshape(x.shape))
        kept = np.flatnonzero(~past & (rows < shape[0]) & (columns < shape[1]) & (np.abs(v) < INSIDE * reach))
        return Located(*(each.take(kept) for each in (rows * shape[1] + columns, u.astype(np.int32), v)))

    def _upright(self, shape: tuple[int, ...], reach: float) -> Located:
        tube = self.tube
        assert tube.facing
        axis = abs(tube.facing[1])  # of the heights, in (x, y)
        lines = np.arange(shape[axis])
        ahead = tube.xy[-1, 1 - axis] - tube.xy[0, 1 - axis]
        u = np.rint((lines + 0.5 - tube.xy[0, 1 - axis]) / np.copysign(tube.spacing[0], ahead)).astype(int)
        lines, u = (a[(u >= 0) & (u < len(tube.xy))] for a in (lines, u))
        centre = tube.xy[u, axis]
        wide = reach + np.abs(tube.slope(tube.xy)[u, axis]) / 2
        first, last = (np.clip(centre + side, 0, shape[1 - axis]).astype(int) for side in (-wide, wide + 1))
        line, height = expand(first, last - first)
        rows, columns = (height, lines[line]) if axis else (lines[line], height)
        x, y = columns.astype(np.float32) + 0.5, rows.astype(np.float32) + 0.5
        v, _ = self.offsets(x, y, u[line])
        return Located(
            *(each[np.abs(v) < INSIDE * reach] for each in (rows * shape[1] + columns, u[line], v))
        )

    def nearest(self, xy: Array, reach: float) -> Array:
        """The column nearest to each place, to about a block; or -1 if none is within `reach`."""
        tree, u = self._tree
        return np.asarray(u[tree.query(xy, distance_upper_bound=reach)[1]])

    def offsets(self, x: Array, y: Array, u: Array) -> tuple[Array, Array]:
        """The v of places in their columns u, and which lie past an end."""
        cx, cy, nx, ny, pace, slope, bend, end = self._frames.take(u, axis=1)
        dx, dy = x - cx, y - cy
        along = (dx * ny - dy * nx) * pace
        past, along = np.abs(along) * end > NEIGHBOUR, along.clip(-1, 1)
        return dx * nx + dy * ny - along * (slope + along * bend), past

    @cached_property
    def _frames(self) -> Array:
        """For each column: its place, normal, columns to a pixel, slope, half its bend, and 1 at an end."""
        tube = self.tube
        slope = (tube.slope(tube.xy) * tube.normal).sum(axis=1)
        facts = *tube.xy.T, *tube.normal.T, 1 / tube.spacing[tube.curve], slope, tube.bend / 2, tube.ends
        return np.array(facts, np.float32)

    @cached_property
    def _steps(self) -> Array:
        """For each column, those within a block behind and ahead of it."""
        tube, (before, after) = self.tube, self.tube.neighbours
        steps = [np.arange(len(tube.xy))]
        for _ in range(min(round(self.block / tube.spacing.min()), MOST_STEPS)):
            steps = [before[steps[0]], *steps, after[steps[-1]]]
        return np.stack(steps, axis=1)

    @cached_property
    def _tree(self) -> tuple[spatial.KDTree, Array]:
        places, u = self._skeleton(2 * self.block)
        return spatial.KDTree(places, balanced_tree=False), np.append(u, -1)

    def _skeleton(self, step: float) -> tuple[Array, Array]:
        """Places along the curves at most `step` apart, and their columns."""
        tube = self.tube
        parts = np.ceil(tube.spacing / step).astype(int)[tube.curve]
        u, k = expand(np.zeros_like(parts), parts)
        return tube.xy[u] + tube.slope(tube.xy)[u] * ((k + 0.5) / parts[u] - 0.5)[:, None], u
