"""Three or more phases, from fits that each peel one off the rest.

Each fit divides only what the earlier ones left. So its curves end on theirs, and every edge between two
phases is one curve that both share.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from .. import summary
from ..base import Array
from ..geometry import clipping, winding
from ..geometry.regions import described, faces
from ..learning.strokes import OBJECT
from ..result import Fit
from ..settings import Settings


def combined(fits: Sequence[Fit], settings: Settings) -> Fit:
    first, view = fits[0], fits[0].view
    order = first.origin.phases
    pieces, x, y = faces([curve.xy for fit in fits for curve in fit.curves], view)
    inside = [winding.contains(fit.rings, view.box, x, y) for fit in fits]
    peel = np.argmax([*inside, np.ones(len(pieces), bool)], axis=0)

    curves = [replace(curve, phase=order[0]) for curve in first.curves]
    for k, fit in enumerate(fits[1:], 1):
        left = shapely.union_all(pieces[peel >= k])
        stretches = clipping.within([curve.rows for curve in fit.curves], left)
        curves += [replace(fit.curves[j].stretch(rows), phase=order[k]) for j, rows in stretches]
    merged = [shapely.get_parts(shapely.union_all(pieces[peel == k])) for k in range(len(order))]
    phases = np.repeat(order, list(map(len, merged)))
    regions = described(np.concatenate(merged), phases == OBJECT, [c.xy for c in curves], view, phases)
    words = summary.of_phases(first, len(set(phases)), len(curves))
    return replace(
        first, curves=tuple(curves), partition=regions, geometry="regions", settings=settings, summary=words
    )


def shared_out(fits: Sequence[Fit], settings: Settings) -> list[Settings]:
    """For each of the unedited fits, the settings with just those mends and deletions that are nearest it."""
    whole = combined(fits, settings)
    if not whole.found:
        return [fit.settings for fit in fits]
    lines = shapely.STRtree([shapely.linestrings(curve.xy) for curve in whole.curves])

    def phase_at(place: Array | tuple[float, float]) -> int | None:
        return whole.curves[int(lines.nearest(shapely.points(place)))].phase

    return [
        replace(
            settings,
            mend=tuple(xy for xy in settings.mend if phase_at(xy[0]) == phase),
            delete=tuple(place for place in settings.delete if phase_at(place) == phase),
        )
        for phase in whole.origin.phases[:-1]
    ]
