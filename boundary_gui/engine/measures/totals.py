"""How many objects there are, and how much of the field of view they cover."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..geometry.curves import area
from ..geometry.regions import Region
from ..result import Fit
from .parts import enclosed
from .ruler import Ruler, Values, interval
from .scale import PIXELS, Scale


def totals(fit: Fit, scale: Scale = PIXELS) -> list[Values]:
    """For all the objects, then for each phase if there are several."""
    ruler, regions = Ruler(fit, scale), list(enclosed(fit).values())
    phases = sorted({region.phase for region in regions if region.phase})
    return [
        _total(ruler, regions),
        *({"phase": phase} | _total(ruler, [r for r in regions if r.phase == phase]) for phase in phases),
    ]


def _total(ruler: Ruler, regions: Sequence[Region]) -> Values:
    fit, parts = ruler.fit, ruler.fit.view.parts
    whole, field = ruler.area([ring for region in regions for ring in region.rings]), ruler.area(parts)
    shares = Counter[int]()
    for region in regions:
        shares.update(dict(zip(region.curves, region.shares)))
    # Where a curve has one of these regions on each side, its error only moves area between them.
    outer = np.sqrt([max(min(share, 2 - share), 0) for share in shares.values()])
    # The curves share their levels, and so much of their error: errors are added, not their squares.
    errors = [fit.curves[k].area_error for k in shares]
    error = None if None in errors else float(outer @ np.array(errors, float)) / sum(map(area, parts))
    return {
        "count": len(regions),
        **interval("area", whole, [error], [field], 0, field),
        **interval("fraction", min(whole / field, 1), [error], [1], 0, 1),
        "field_area": field,
    }
