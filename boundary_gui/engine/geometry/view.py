"""The field of view: the frame, less the margins that were cropped, excluded or missing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base import TINY, Array, Frame
from . import winding
from .curves import frame_ring, inwards, is_closed, length, subdivide

if TYPE_CHECKING:
    from shapely import MultiLineString

BRIDGED = 2  # pixels: a flaw no wider, such as a dead column, is bridged even where it meets the frame
RARELY = 0.01  # how often scattered missing pixels may pass for a margin
PROBES = 2000  # along the border, at which its sides are looked up
NUDGE = 1e-4  # of a probe's edge, into the view


@dataclass(frozen=True, eq=False)
class FieldOfView:
    """Its border acts as the frame does: open curves end on it, and regions are closed along it."""

    parts: tuple[Array, ...]  # the outline of each piece; a margin can cut the picture into several
    filled: tuple[Array, ...] = ()  # those of them that hold no curve, and lie wholly on the high side

    @staticmethod
    def of(frame: Frame) -> FieldOfView:
        return FieldOfView((frame_ring(frame),))

    @property
    def box(self) -> Frame:
        corners = np.concatenate(self.parts)
        (x0, y0), (x1, y1) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        return x0, y0, x1, y1

    def part_of(self, curves: Sequence[Array]) -> Array:
        """The index of the part that each curve lies in."""
        part = np.zeros(len(curves), int)
        if len(self.parts) > 1 and curves:
            x, y = np.array([(xy[len(xy) // 2 - 1] + xy[len(xy) // 2]) / 2 for xy in curves]).T
            for k, border in enumerate(self.parts):
                part[winding.contains([border], self.box, x, y)] = k
        return part

    def outlines(self, curves: Sequence[Array]) -> list[Array]:
        """Rings whose winding number is positive just inside the curves."""
        part, rings = self.part_of(curves), list(self.filled)
        for k in np.unique(part):
            rings += winding.outlines([xy for xy, own in zip(curves, part) if own == k], self.parts[k])
        return rings

    @cached_property
    def border(self) -> MultiLineString:
        import shapely

        border = shapely.MultiLineString(self.parts)
        shapely.prepare(border)
        return border

    def borders(self, places: Array) -> Array:
        """Whether each of these (N, 2) places lies on the border."""
        import shapely

        near = winding.ON_BORDER * np.subtract(self.box[2:], self.box[:2]).min()
        return np.asarray(shapely.dwithin(self.border, shapely.points(places), near))

    def completed(self, curves: Sequence[Array]) -> list[Array]:
        """The curves, with any that stops short of the border carried on to it."""
        whole = []
        for xy, part in zip(curves, self.part_of(curves)):
            if not is_closed(xy):
                (head, _), (tail, _) = winding.landings(xy, self.parts[part])
                xy = np.concatenate([[head], xy, [tail]])
            whole.append(xy)
        return whole

    def share_of_border(self, rings: Sequence[Array]) -> float:
        """The share of the border's length that lies inside the rings."""
        step = sum(map(length, self.parts)) / PROBES
        start, end, _ = winding.edges([subdivide(border, step) for border in self.parts])
        lengths = np.hypot(*(end - start).T)
        x, y = ((start + end) / 2 + NUDGE * lengths[:, None] * inwards(end - start)).T
        return float(lengths @ winding.contains(rings, self.box, x, y) / lengths.sum())


def outlines_of_seen(valid: Array) -> list[Array] | None:
    """The pieces of an image that its margins leave, outlined along the pixels' edges; None if it has none.

    A margin is a patch of ignored pixels that meets the frame. One with data all round it is bridged.
    """
    import shapely
    from scipy import ndimage

    if valid[[0, -1]].all() and valid[:, [0, -1]].all():
        return None
    # Pixels that are missing here and there make no margin: it must hold a square too large for chance.
    chance = np.count_nonzero(valid[:, 1:] & ~valid[:, :-1]) / np.count_nonzero(valid)
    side = (
        max(int(np.sqrt(np.log(RARELY / valid.size) / np.log(np.clip(chance, TINY, 1 - RARELY)))), BRIDGED)
        + 1
        | 1
    )
    squares = ~ndimage.maximum_filter(valid, side, mode="constant", cval=True)
    patches, _ = ndimage.label(~valid if side == BRIDGED + 1 else ndimage.maximum_filter(squares, side))
    thick = patches[squares]
    margin = np.zeros(patches.max() + 1, bool)
    margin[np.intersect1d(np.concatenate([*patches[[0, -1]], *patches.T[[0, -1]]]), thick)] = True
    if not margin.any():
        return None
    row, column = np.nonzero(np.diff(~margin[patches], axis=1, prepend=False, append=False))
    runs = shapely.box(column[::2], row[::2], column[1::2], row[::2] + 1)
    pieces = shapely.get_parts(shapely.orient_polygons(shapely.simplify(shapely.union_all(runs), 0)))
    return [shapely.get_coordinates(piece.exterior) for piece in pieces]
