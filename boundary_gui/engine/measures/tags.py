"""Where the numbers of regions and fronts are written on a picture."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..base import Array
from ..geometry.curves import spaced
from ..result import Fit
from . import fronts_of
from .parts import enclosed
from .shape import polygons

ALONG = 7  # places along a front, of which its tag takes the second, clear of those of the layers beside it


class Tags(NamedTuple):
    texts: list[str]
    xy: Array
    room: Array  # about how wide each thing is
    curves: list[tuple[int, ...]]
    polygons: Array  # of the regions, which come first

    @property
    def fronts(self) -> list[str]:
        return self.texts[len(self.polygons) :]

    @property
    def needed(self) -> bool:
        """Whether there are several regions or several fronts to tell apart, or a name to show."""
        return len(self.polygons) > 1 or self.fronts not in ([], ["F1"])


def tags(fit: Fit) -> Tags:
    """A region's stands at its centre, or elsewhere inside if that is not. A front's is its name, or F1."""
    import shapely

    regions = enclosed(fit)
    areas = polygons(regions.values())
    centres = shapely.centroid(areas)
    inner = np.where(shapely.contains(areas, centres), centres, shapely.point_on_surface(areas))
    fronts = fronts_of(fit)
    ends = (spaced(fit.curves[front.curves[0]].xy, ALONG)[[1, -2]] for front in fronts)
    places = np.array([min(pair, key=lambda z: z.real + z.imag) for pair in ends], complex)
    return Tags(
        [*map(str, regions), *(str(front.values.get("name", f"F{front.number}")) for front in fronts)],
        np.concatenate([shapely.get_coordinates(inner), np.column_stack([places.real, places.imag])]),
        np.append(np.sqrt(shapely.area(areas)), [front.values["length"] for front in fronts]),
        [*(tuple(region.curves) for region in regions.values()), *(front.curves for front in fronts)],
        areas,
    )
