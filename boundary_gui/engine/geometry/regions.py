"""The regions between curves: the faces into which they cut the field of view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..progress import report
from . import winding
from .view import FieldOfView

SLIVER = 1e-14  # of the view's area: a smaller face comes of rounding, where two curves meet


@dataclass(frozen=True, eq=False)
class Region:
    """One connected piece of the view. No place is in two, and neighbours share the curve between them."""

    rings: list[Array]  # its shell, of positive area, then its holes, of negative
    curves: list[int]  # which curves bound it
    shares: list[float]  # and about how much of each of them does
    level: int  # it rises by one across each curve, to the high side; two-level pictures have only 0 and 1
    at_border: bool
    phase: int | None = None  # if three or more were marked; then the high side is phase 1

    @property
    def bright(self) -> bool:
        return self.level > 0


def regions(curves: Sequence[Array], view: FieldOfView) -> list[Region]:
    """All regions, the largest first."""
    polygons, x, y = faces(curves, view)
    return described(polygons, winding.number(view.outlines(curves), view.box, x, y), curves, view)


def faces(curves: Sequence[Array], view: FieldOfView) -> tuple[Array, Array, Array]:
    """The polygons between the curves, and the x and y of a place in each."""
    import shapely

    lines = [shapely.linestrings(xy) for xy in (*view.completed(curves), *view.parts)]
    polygons = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(lines))))
    x, y = shapely.get_coordinates(shapely.point_on_surface(polygons)).T
    areas = shapely.area(polygons)
    seen = winding.contains(view.parts, view.box, x, y) & (areas > SLIVER * areas.sum())
    return polygons[seen], x[seen], y[seen]


def described(
    polygons: Array, levels: Array, curves: Sequence[Array], view: FieldOfView, phases: Array | None = None
) -> list[Region]:
    """Polygons as regions, the largest first."""
    import shapely

    at_border = shapely.intersects(view.border, polygons)
    # An end may be a junction, where the curves of other regions end too.
    vertices = [set(((xy[1:-1] if len(xy) > 2 else xy) @ (1, 1j)).tolist()) for xy in curves]
    curve_at = {place: k for k, places in enumerate(vertices) for place in places}
    found = []
    for k in np.argsort(-shapely.area(polygons), kind="stable"):
        report()
        rings = list(map(shapely.get_coordinates, shapely.get_rings(shapely.orient_polygons(polygons[k]))))
        places = set((np.concatenate(rings) @ (1, 1j)).tolist())
        own = sorted({curve_at[place] for place in places if place in curve_at})
        shares = [len(places & vertices[j]) / len(vertices[j]) for j in own]
        phase = None if phases is None else int(phases[k])
        found.append(Region(rings, own, shares, int(levels[k]), bool(at_border[k]), phase))
    return found
