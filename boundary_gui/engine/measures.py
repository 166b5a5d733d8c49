"""Sizes of regions, fronts and the gaps between fronts, in real units."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from . import planar
from .base import Array, InputError
from .regions import Region, regions
from .result import Fit

Z95 = 1.959964  # a normal error is within this many standard errors 95 times in 100
SAMPLES = 2  # heights read from a front for each pixel along it
Values = dict[str, float | int | str]


@dataclass(frozen=True)
class Scale:
    """The size of one pixel along x and along y."""

    x: float = 1.0
    y: float = 1.0
    unit: str = "px"

    def __post_init__(self) -> None:
        if not all(1e-30 < size < 1e30 for size in (self.x, self.y)):
            raise InputError(f"The pixel size must be a positive number, not {self.x:g} by {self.y:g}.")


@dataclass(frozen=True)
class Measurement:
    kind: str  # "gap", "front" or "region"
    number: int  # among those of its kind, from 1
    curves: tuple[int, ...]  # which of the fit's curves it measures
    values: Values  # `NAME_low` and `NAME_high` are the 95% interval of `NAME`, if the curves have a band


def measure(fit: Fit, scale: Scale = Scale()) -> list[Measurement]:
    """The gaps, then the fronts, both in order of position, then the regions, the largest first."""
    gaps: list[Measurement] = []
    fronts: list[Measurement] = []
    for along, group in enumerate(_fronts(fit)):
        measured = sorted(((k, _front(fit, k, along, scale)) for k in group), key=lambda m: m[1]["position"])
        for k, values in measured:
            fronts.append(Measurement("front", len(fronts) + 1, (k,), values))
        for (j, _), (k, _) in pairwise(measured):
            if values := _gap(fit, j, k, along, scale):
                gaps.append(Measurement("gap", len(gaps) + 1, (j, k), values))
    # A traced stroke that stops short of the frame encloses nothing.
    loose = {k for front in fronts for k in front.curves if not _sides(fit, k).any(axis=1).all()}
    return [
        *gaps,
        *fronts,
        *(
            Measurement("region", number, tuple(region.curves), measure_region(fit, region, scale))
            for number, region in enumerate(regions(fit), 1)
            if loose.isdisjoint(region.curves)
        ),
    ]


def measure_region(fit: Fit, region: Region, scale: Scale) -> Values:
    origin = region.rings[0][0]  # moments about a nearby point lose no digits
    start = (np.concatenate([ring[:-1] for ring in region.rings]) - origin) * (scale.x, scale.y)
    end = (np.concatenate([ring[1:] for ring in region.rings]) - origin) * (scale.x, scale.y)
    cross = start[:, 0] * end[:, 1] - end[:, 0] * start[:, 1]
    area, outline = float(cross.sum()) / 2, float(np.hypot(*(end - start).T).sum())
    x, y = cross @ (start + end) / (6 * area) + origin * (scale.x, scale.y)
    at_frame = not (region.curves and all(fit.curves[k].closed for k in region.curves))
    at_frame = at_frame or len(region.curves) < len(region.rings)
    errors = [fit.curves[k].area_error for k in region.curves]
    return {
        "side": "bright" if region.bright else "dark",
        **_interval("area", area, errors, [scale.x * scale.y] * len(errors), least=0),
        "perimeter": sum(_length(fit, k, scale) for k in region.curves) if at_frame else outline,
        "centroid_x": float(x),
        "centroid_y": float(y),
        "diameter": 2 * math.sqrt(abs(area) / math.pi),
        # The frame's part of the outline counts here, or a region cut by it could be rounder than a disc.
        "circularity": 4 * math.pi * area / outline**2,
        "holes": len(region.rings) - 1,
        "at_frame": int(at_frame),
    }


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


def _heights(fit: Fit, curves: Sequence[int], along: int, scale: Scale) -> tuple[Array, Array, list[float]]:
    """Over the stretch that the fronts share: even places along it, and each front's position at each.

    Last comes, for each front, the error of its mean position there for a unit error of its area.
    """
    lines = [fit.curves[k].xy[:, :: 2 * along - 1] for k in curves]  # the second column runs along
    ends = np.sort([line[[0, -1], 1] for line in lines], axis=1)
    first, last = ends[:, 0].max(), ends[:, 1].min()
    if last <= first:
        return np.empty(0), np.empty(0), []
    pixel = (fit.frame[2 + along] - fit.frame[along]) / fit.shape[1 - along]
    count = SAMPLES * math.ceil((last - first) / pixel)
    places = first + (np.arange(count) + 0.5) * (last - first) / count
    # A signed sum of crossings levels an overhang out, and keeps the area.
    heights = []
    for line in lines:
        place, at, turn = planar.crossings([line], places)
        heights.append(np.bincount(place, at * turn, count) * np.sign(line[0, 1] - line[-1, 1]))
    step, rise = (scale.y, scale.x) if along else (scale.x, scale.y)
    leverage = rise / np.sqrt((last - first) * (ends[:, 1] - ends[:, 0]))
    return places * step, np.array(heights) * rise, leverage.tolist()


def _trend(places: Array, heights: Array) -> tuple[float, Array]:
    """The angle of the least-squares line, and the heights above that line."""
    places, heights = places - places.mean(), heights - heights.mean()
    slope = float(places @ heights / (places @ places))
    return math.atan(slope), heights - slope * places


def _front(fit: Fit, k: int, along: int, scale: Scale) -> Values:
    curve = fit.curves[k]
    places, (heights,), leverage = _heights(fit, [k], along, scale)
    tilt, residuals = _trend(places, heights)
    step = places[1] - places[0]
    freedom = curve.chosen.dimension if curve.chosen else math.inf
    return {
        "axis": "yx"[along],
        **_interval("position", float(heights.mean()), [curve.area_error], leverage),
        "length": _length(fit, k, scale),
        "tilt": math.degrees(tilt),
        "roughness": float(residuals.std()) * math.cos(tilt),
        "resolved_to": float(step * max(len(places) / max(freedom, 1), SAMPLES)) / math.cos(tilt),
    }


def _gap(fit: Fit, j: int, k: int, along: int, scale: Scale) -> Values:
    """Widths are at right angles to the gap's straight midline."""
    places, heights, leverage = _heights(fit, [j, k], along, scale)
    if not leverage:
        return {}
    tilt, _ = _trend(places, heights.mean(axis=0))
    widths = (heights[1] - heights[0]) * math.cos(tilt)
    errors = [fit.curves[j].area_error, fit.curves[k].area_error]
    start, end = fit.curves[j].xy[[0, -1], along]
    return {
        "side": "bright" if (end > start) != along else "dark",
        **_interval("width", float(widths.mean()), errors, [w * math.cos(tilt) for w in leverage], least=0),
        "width_sd": float(widths.std()),
        "tilt": math.degrees(tilt),
    }


def _length(fit: Fit, k: int, scale: Scale) -> float:
    return float(planar.arc(fit.curves[k].xy * (scale.x, scale.y))[-1])


def _interval(
    name: str,
    value: float,
    errors: Sequence[float | None],
    weights: Sequence[float],
    least: float = -math.inf,
) -> Values:
    """A value whose error is a weighted sum of the curves' independent area errors."""
    terms = [error * weight for error, weight in zip(errors, weights) if error is not None]
    if len(terms) < len(errors):
        return {name: value}
    reach = Z95 * math.hypot(*terms)
    return {name: value, f"{name}_low": max(value - reach, least), f"{name}_high": value + reach}
