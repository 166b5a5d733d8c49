"""The regions between curves: the faces into which they cut the field of view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Array
from . import winding
from .view import FieldOfView

SLIVER = 1e-14  # of the view's area: a smaller face comes of rounding, where two curves meet


@dataclass(frozen=True, eq=False)
class Region:
    """One connected piece of the view. No place is in two, and neighbours share the curve between them."""

    rings: list[Array]  # its shell, of positive area, then its holes, of negative
    curves: list[int]  # which curves bound it
    level: int  # it rises by one across each curve, to the high side; two-level pictures have only 0 and 1
    at_border: bool

    @property
    def bright(self) -> bool:
        return self.level > 0


def regions(curves: Sequence[Array], view: FieldOfView) -> list[Region]:
    """All regions, the largest first."""
    import shapely

    lines = [shapely.linestrings(xy) for xy in (*view.completed(curves), *view.parts)]
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(lines))))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).T
    areas, levels = shapely.area(faces), winding.number(view.outlines(curves), view.box, x, y)
    seen = winding.contains(view.parts, view.box, x, y) & (areas > SLIVER * areas.sum())
    border = shapely.multilinestrings(lines[len(curves) :])
    shapely.prepare(border)
    at_border = shapely.intersects(border, faces)
    curve_at = {place: k for k, xy in enumerate(curves) for place in (xy @ (1, 1j)).tolist()}
    found = []
    for k in sorted(np.flatnonzero(seen), key=lambda k: -areas[k]):
        rings = [
            shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.orient_polygons(faces[k]))
        ]
        places = (np.concatenate(rings) @ (1, 1j)).tolist()
        own = sorted({curve_at[place] for place in places if place in curve_at})
        found.append(Region(rings, own, int(levels[k]), bool(at_border[k])))
    return found
