"""Which of a fit's objects count, and the numbers that they carry."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import shapely

from ..geometry import winding
from ..geometry.curves import area
from ..geometry.regions import Region
from ..learning.strokes import OBJECT
from ..measures.shape import polygons
from ..result import Fit


def filtered(fit: Fit) -> Fit:
    """The fit under its filters. Holes are filled first, and an object that fails turns to ground."""
    s = fit.settings
    if not (s.filters and fit.found):
        return fit
    regions, objects = fit.regions, set(fit.objects)
    if s.fill_holes:
        filled = _filled(fit)
        regions, objects = list(filled.values()), {filled[old] for old in objects if old in filled}
    failed = {
        region
        for region in objects
        if (s.drop_at_frame and region.at_border)
        or not (s.min_area or 0) <= _area(region) <= (s.max_area or np.inf)
    }
    kept = f"The filters keep {len(objects - failed)} of {len(fit.objects)} regions."
    return replace(without(fit, regions, objects, failed), summary=f"{fit.summary} {kept}")


def without(fit: Fit, regions: Sequence[Region], objects: Collection[Region], failed: set[Region]) -> Fit:
    """The fit with these regions, of whose objects the `failed` turn to ground, and lose their curves."""
    ground = 0 if fit.bright else 1
    lost = _curves(fit.objects) - _curves(list(set(objects) - failed))
    place = {k: new for new, k in enumerate(k for k in range(len(fit.curves)) if k not in lost)}
    partition = [
        replace(
            replace(region, level=ground, phase=None) if region in failed else region,
            curves=[place[k] for k in region.curves if k in place],
            shares=[share for k, share in zip(region.curves, region.shares) if k in place],
        )
        for region in sorted(regions, key=_area, reverse=True)
    ]
    return replace(
        fit,
        curves=tuple(fit.curves[k] for k in place),
        partition=partition if place else [],
        cut=None,
    )


def numbered_as(fit: Fit, earlier: Fit) -> Fit:
    """Each object takes the least number of the earlier objects that it covers, or else a new one.

    New ones come in the order of the cuts that made them, so that a further cut changes none.
    """
    inner, shapes = shapely.point_on_surface(polygons(earlier.objects)), polygons(fit.objects)
    own, old = shapely.STRtree(inner).query(shapes, "contains")
    numbers, fresh = np.array(list(earlier.numbered), int)[old], count(max(earlier.numbered, default=0) + 1)
    taken = dict(sorted(zip(own.tolist(), numbers.tolist()), reverse=True))
    for stroke in fit.settings.split:
        cut = np.flatnonzero(shapely.dwithin(shapes, shapely.linestrings(stroke), 1)).tolist()
        taken |= {k: next(fresh) for k in cut if k not in taken}
    return replace(fit, numbers=tuple(taken.get(k) or next(fresh) for k in range(len(fit.objects))))


def _filled(fit: Fit) -> dict[Region, Region]:
    """What becomes of each region that lies in no hole. Of several phases, only the first is filled."""
    hollow = {region for region in fit.objects if region.rings[1:] and region.phase in (None, OBJECT)}
    holes = [ring[::-1] for region in hollow for ring in region.rings[1:]]
    x, y = shapely.get_coordinates(shapely.point_on_surface(polygons(fit.regions))).T
    return {
        region: _solid(region, fit) if region in hollow else region
        for region, swallowed in zip(fit.regions, winding.contains(holes, fit.frame, x, y))
        if not swallowed
    }


def _solid(region: Region, fit: Fit) -> Region:
    shell = set((region.rings[0] @ (1, 1j)).tolist())
    outer = {
        k: share
        for k, share in zip(region.curves, region.shares)
        if not shell.isdisjoint((fit.curves[k].xy @ (1, 1j)).tolist())
    }
    return replace(region, rings=region.rings[:1], curves=list(outer), shares=list(outer.values()))


def _area(region: Region) -> float:
    return sum(map(area, region.rings))


def _curves(regions: Sequence[Region]) -> set[int]:
    return {k for region in regions for k in region.curves}
