"""Colour laid over the data: the object, the probability of the high level, or the held-out part."""

from __future__ import annotations

from dataclasses import dataclass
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
from .overlay import PHASES

if TYPE_CHECKING:
    from ...engine.fitting import Fitter

SHADINGS = {"none": "No shading", "object": "Object", "probability": "Probability", "split": "Held-out data"}
CELLS = 480  # a side of the grid that the visible part of a fit is sampled on
EXCLUDED = ramp(colour("#6b3560", 0), colour("#6b3560", 185))
MARKED = {
    phase: ramp(colour(style.colour.name(), 0), colour(style.colour.name(), 190))
    for phase, style in PHASES.items()
}
_TABLES = {
    "object": ramp(colour(theme.ORANGE, 0), colour(theme.ORANGE, 85)),
    "probability": ramp(colour(theme.RED, 105), colour("#ffffff", 90), colour(theme.BLUE, 105)),
    "split": ramp(colour(theme.GREEN, 0), colour(theme.GREEN, 140)),
}
CAPTIONS = {
    "object": "The object is shaded.",
    "probability": "Probability of the high level: red is 0, white is ½, blue is 1.",
    "split": "Green data are held out: they score the candidates that the rest have fitted.",
}


@dataclass(frozen=True, eq=False)
class Shade:
    raster: Pyramid | None = None
    table: list[int] | None = None
    held_out: Points | None = None


def margins(_: Fitter, fit: Fit) -> Pyramid:
    return Pyramid.of(np.any([margin.pixels for margin in fit.ignored], axis=0), fit.frame)


def shade(kind: str, visible: Frame, points: Points | None, fitter: Fitter, fit: Fit) -> Shade:
    if kind == "split":
        from ...engine.explain import split

        held = split(fitter, fit.settings)
        if points:
            return Shade(held_out=Points(points.x[held], points.y[held], points.label[held]))
        return Shade(Pyramid.of(held, fit.frame), _TABLES[kind])
    x0, y0 = np.maximum(visible[:2], fit.frame[:2])
    x1, y1 = np.minimum(visible[2:], fit.frame[2:])
    if x0 >= x1 or y0 >= y1 or not (fit.found or fit.mean):
        return Shade()
    centres = (np.arange(CELLS) + 0.5) / CELLS
    report()
    x, y = (x0 + (x1 - x0) * centres)[None], (y0 + (y1 - y0) * centres)[:, None]
    if kind == "object":
        values = contains(
            [ring for region in fit.objects for ring in region.rings], fit.frame, *np.broadcast_arrays(x, y)
        )
    elif fit.mean:
        low, high = (0, 1) if points else fit.levels
        values = (fit.probability(x, y) - low) / (high - low or 1)
    else:
        values = fit.probability(x, y) if points else fit.confidence(x, y)
    return Shade(Pyramid.of(values, (x0, y0, x1, y1)), _TABLES[kind])
