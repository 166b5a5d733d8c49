"""Sizes of regions, fronts and the gaps between fronts, in real units."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base import Array
from ..result import Fit
from .regions import regions
from .ruler import PIXELS, Ruler, Scale, Values

__all__ = ["Measurement", "Scale", "measure"]


@dataclass(frozen=True)
class Measurement:
    kind: str  # "gap", "front" or "region"
    number: int  # among those of its kind, from 1
    curves: tuple[int, ...]  # which of the fit's curves it measures
    values: Values  # `NAME_low` and `NAME_high` are the 95% interval of `NAME`, if the curves have a band


def measure(fit: Fit, scale: Scale = PIXELS) -> list[Measurement]:
    """The gaps, then the fronts, both in order of position, then the regions, the largest first."""
    ruler = Ruler.of(fit, scale)
    gaps: list[Measurement] = []
    fronts: list[Measurement] = []
    for along, group in enumerate(_fronts(fit)):
        measured = [(k, values) for k in group if (values := ruler.front(k, along))]
        measured.sort(key=lambda pair: pair[1]["position"])
        for k, values in measured:
            fronts.append(Measurement("front", len(fronts) + 1, (k,), values))
        for (j, _), (k, _) in pairwise(measured):
            if values := ruler.gap(j, k, along):
                gaps.append(Measurement("gap", len(gaps) + 1, (j, k), values))
    # A traced stroke that stops short of the frame encloses nothing.
    loose = {k for front in fronts for k in front.curves if not _sides(fit, k).any(axis=1).all()}
    areas = [
        Measurement("region", number, tuple(region.curves), values)
        for number, region in enumerate(regions(fit), 1)
        if loose.isdisjoint(region.curves) and (values := ruler.region(region))
    ]
    return [*gaps, *fronts, *areas]


def _sides(fit: Fit, k: int) -> Array:
    """For each end of a curve, which of the frame's four sides it lies on."""
    size = np.subtract(fit.frame[2:], fit.frame[:2])
    return np.asarray(np.abs(np.tile(fit.curves[k].xy[[0, -1]], 2) - fit.frame) <= 1e-6 * np.tile(size, 2))


def _fronts(fit: Fit) -> tuple[list[int], list[int]]:
    """The curves that run along x, and those along y: the traced, and those that cross half of the frame."""
    size = np.subtract(fit.frame[2:], fit.frame[:2])
    spans = {}
    for k, curve in enumerate(fit.curves):
        if curve.closed:
            continue
        sides, span = _sides(fit, k), np.abs(curve.xy[-1] - curve.xy[0]) / size
        crosses = span.max() >= 0.5 and not sides.all(axis=0).any()
        if span.any() and (crosses or fit.geometry == "horizon" or not sides.any(axis=1).all()):
            spans[k] = span if span.max() > 1 - 1e-6 else span * size / size.max()
    # Diagonal fronts could be read either way, and must all be read the same way to have gaps between them.
    main = int(np.argmax(sum(spans.values(), np.zeros(2))))
    along = [k for k, span in spans.items() if span[main] >= 0.8 * span[1 - main]]
    across = [k for k in spans if k not in along]
    return (across, along) if main else (along, across)
