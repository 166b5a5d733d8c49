"""Which of a fit's curves are fronts, and which of its objects have a size."""

from __future__ import annotations

import numpy as np

from ..geometry.regions import Region
from ..result import Fit

DIAGONAL = 0.8  # of its span across the others that a front must span along them, to be read as they are


def fronts_along(fit: Fit) -> tuple[list[int], list[int]]:
    """The curves that run along x, and those along y: the traced, and those that cross half of the view."""
    box = fit.view.box
    size, spans = np.subtract(box[2:], box[:2]), {}
    for k, curve in enumerate(fit.curves):
        if curve.closed or fit.geometry == "objects":
            continue
        span = np.abs(curve.xy[-1] - curve.xy[0]) / size
        comes_back = (np.tile(curve.xy[[0, -1]], 2) == box).all(axis=0).any()
        if span.any() and (
            (span.max() >= 0.5 and not comes_back) or fit.geometry == "horizon" or _loose(fit, k)
        ):
            spans[k] = span if np.isclose(span.max(), 1) else span * size / size.max()
    # Diagonal fronts could be read either way, and must all be read the same way to have gaps between them.
    main = int(np.argmax(sum(spans.values(), np.zeros(2))))
    along = [k for k, span in spans.items() if span[main] >= DIAGONAL * span[1 - main]]
    across = [k for k in spans if k not in along]
    return (across, along) if main else (along, across)


def enclosed(fit: Fit) -> dict[int, Region]:
    """The objects that have a size, by number. A trace that stops short of the border encloses nothing."""
    loose = {k for group in fronts_along(fit) for k in group if _loose(fit, k)}
    return {number: region for number, region in fit.numbered.items() if loose.isdisjoint(region.curves)}


def _loose(fit: Fit, k: int) -> bool:
    curve = fit.curves[k]
    return not (curve.phase or fit.view.borders(curve.xy[[0, -1]]).all())
