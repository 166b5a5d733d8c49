"""Colour laid over the data: the object, the probability of the high level, or the held-out part."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ...engine.base import Frame
from ...engine.evidence.points import Points
from ...engine.geometry.winding import contains
from ...engine.progress import report
from ...engine.result import Fit
from ..widgets import theme
from ..widgets.raster import Pyramid, ramp
from ..widgets.theme import colour
from .overlay import phase_style

if TYPE_CHECKING:
    from ...engine.fitting import Fitter

SHADINGS = {"none": "No shading", "object": "Object", "probability": "Probability", "split": "Held-out data"}
CELLS = 480  # a side of the grid that the visible part of a fit is sampled on
TINT, PAINT = 85, 190  # opacities, out of 255: of a region's shading, and of what the user painted


@cache
def tint(name: str, opacity: int) -> list[int]:
    return ramp(colour(name, 0), colour(name, opacity))


EXCLUDED = tint("#6b3560", PAINT)
_TABLES = {
    "probability": ramp(colour(theme.RED, 105), colour("#ffffff", 90), colour(theme.BLUE, 105)),
    "split": tint(theme.GREEN, 140),
}
CAPTIONS = {
    "object": "The object is shaded, or each phase in the colour of its marks.",
    "probability": "Probability of the high level: red is 0, white is ½, blue is 1.",
    "split": "Green data are held out: they score the candidates that the rest have fitted.",
}


@dataclass(frozen=True, eq=False)
class Shade:
    rasters: Sequence[tuple[Pyramid, list[int]]] = ()  # each with its table of colours
    held_out: Points | None = None


def margins(_: Fitter, fit: Fit) -> Pyramid:
    return Pyramid.of(np.any([margin.pixels for margin in fit.ignored], axis=0), fit.frame)


def shade(kind: str, visible: Frame, points: Points | None, fitter: Fitter, fit: Fit) -> Shade:
    if kind == "split":
        from ...engine.explain import split

        held = split(fitter, fit.settings)
        if points:
            return Shade(held_out=Points(points.x[held], points.y[held], points.label[held]))
        return Shade([(Pyramid.of(held, fit.frame), _TABLES[kind])])
    x0, y0 = np.maximum(visible[:2], fit.frame[:2])
    x1, y1 = np.minimum(visible[2:], fit.frame[2:])
    if x0 >= x1 or y0 >= y1 or not (fit.found or fit.mean):
        return Shade()
    centres = (np.arange(CELLS) + 0.5) / CELLS
    report()
    x, y = (x0 + (x1 - x0) * centres)[None], (y0 + (y1 - y0) * centres)[:, None]
    if kind == "object":
        rasters = []
        for phase in {region.phase for region in fit.objects}:
            rings = [ring for region in fit.objects if region.phase == phase for ring in region.rings]
            inside = Pyramid.of(contains(rings, fit.frame, *np.broadcast_arrays(x, y)), (x0, y0, x1, y1))
            rasters.append((inside, tint(phase_style(phase).colour.name() if phase else theme.ORANGE, TINT)))
        return Shade(rasters)
    if fit.mean:
        low, high = (0, 1) if points else fit.levels
        values = (fit.probability(x, y) - low) / (high - low or 1)
    else:
        values = fit.probability(x, y) if points else fit.confidence(x, y)
    return Shade([(Pyramid.of(values, (x0, y0, x1, y1)), _TABLES[kind])])
