"""The size of one region, front or gap, with its interval."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import planar
from ..base import Array, InputError
from ..result import Fit
from .regions import Region
from .view import View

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


PIXELS = Scale()


@dataclass(frozen=True)
class Ruler:
    """Measures what is in view. Each method gives no values for something that is wholly out of it."""

    fit: Fit
    scale: Scale
    view: View | None

    @staticmethod
    def of(fit: Fit, scale: Scale) -> Ruler:
        return Ruler(fit, scale, View.of(fit.valid))

    def region(self, region: Region) -> Values:
        size, curves = (self.scale.x, self.scale.y), [self.fit.curves[k] for k in region.curves]
        origin = region.rings[0][0]  # moments about a nearby point lose no digits
        start = np.concatenate([ring[:-1] for ring in region.rings]) - origin
        end = np.concatenate([ring[1:] for ring in region.rings]) - origin
        cross = start[:, 0] * end[:, 1] - end[:, 0] * start[:, 1]
        whole, outline = float(cross.sum()) / 2, float(np.hypot(*((end - start) * size).T).sum())
        lost, centres = self.view.beyond(region.rings) if self.view else (0, np.zeros(2))
        if whole - lost <= 0:
            return {}
        x, y = ((cross @ (start + end) / 6 - (centres - lost * origin)) / (whole - lost) + origin) * size
        area, pixel = (whole - lost) * math.prod(size), math.prod(size)
        cut = bool(lost) or len(curves) < len(region.rings) or not all(curve.closed for curve in curves)
        return {
            "side": "bright" if region.bright else "dark",
            **_interval("area", area, [c.area_error for c in curves], [pixel] * len(curves), least=0),
            "perimeter": float(sum(map(self._length, region.curves))) if cut else outline,
            "centroid_x": float(x),
            "centroid_y": float(y),
            "diameter": 2 * math.sqrt(area / math.pi),
            # Of the whole closed outline, or a region cut by the frame could be rounder than a disc.
            "circularity": 4 * math.pi * whole * pixel / outline**2,
            "holes": len(region.rings) - 1,
            "at_frame": int(cut),
        }

    def front(self, k: int, along: int) -> Values:
        curve, stretch = self.fit.curves[k], self._stretch([k], along)
        if not stretch:
            return {}
        (heights,) = stretch.heights
        tilt, residuals = _trend(stretch.places, heights)
        freedom = curve.chosen.dimension if curve.chosen else math.inf
        extent = abs(curve.xy[-1, along] - curve.xy[0, along]) * (self.scale.x, self.scale.y)[along]
        return {
            "axis": "yx"[along],
            **_interval("position", float(heights.mean()), [curve.area_error], stretch.leverage),
            "length": self._length(k),
            "tilt": math.degrees(tilt),
            "roughness": float(residuals.std()) * math.cos(tilt),
            "resolved_to": float(max(extent / max(freedom, 1), stretch.pixel)) / math.cos(tilt),
        }

    def gap(self, j: int, k: int, along: int) -> Values:
        """Widths are at right angles to the gap's straight midline; the separation is along the axis."""
        if not (stretch := self._stretch([j, k], along)):
            return {}
        tilt, _ = _trend(stretch.places, stretch.heights.mean(axis=0))
        apart, square = stretch.heights[1] - stretch.heights[0], math.cos(tilt)
        mean, errors = float(apart.mean()), [self.fit.curves[j].area_error, self.fit.curves[k].area_error]
        start, end = self.fit.curves[j].xy[[0, -1], along]
        return {
            "side": "bright" if (end > start) != along else "dark",
            **_interval("width", mean * square, errors, [w * square for w in stretch.leverage], least=0),
            "width_sd": float(apart.std()) * square,
            **_interval("separation", mean, errors, stretch.leverage, least=0),
            "tilt": math.degrees(tilt),
        }

    def _length(self, k: int) -> float:
        xy = self.fit.curves[k].xy
        steps = self.view.part(xy) if self.view else np.diff(xy, axis=0)
        return float(np.hypot(steps[:, 0] * self.scale.x, steps[:, 1] * self.scale.y).sum())

    def _stretch(self, curves: Sequence[int], along: int) -> Stretch | None:
        fit, order = self.fit, 2 * along - 1
        lines = [fit.curves[k].xy[:, ::order] for k in curves]  # the second column runs along
        ends = np.sort([line[[0, -1], 1] for line in lines], axis=1)
        first, last = ends[:, 0].max(), ends[:, 1].min()
        if last <= first:
            return None
        pixel = (fit.frame[2 + along] - fit.frame[along]) / fit.shape[1 - along]
        count = SAMPLES * math.ceil((last - first) / pixel)
        places = first + (np.arange(count) + 0.5) * (last - first) / count
        heights, seen = np.empty((len(lines), count)), np.ones((len(lines), count), bool)
        for k, line in enumerate(lines):
            # A signed sum of crossings levels an overhang out, and keeps the area.
            place, at, turn = planar.crossings([line], places)
            heights[k] = np.bincount(place, at * turn, count) * np.sign(line[0, 1] - line[-1, 1])
            if self.view:
                seen[k] = self.view.holds(*(heights[k], places)[::order])
        if (shared := seen.all(axis=0)).sum() < 2:
            return None
        rise, step = (self.scale.x, self.scale.y)[::order]
        # A curve's area error is taken as spread evenly along the part of it that is in view.
        spans = (last - first) * shared.mean() * (ends[:, 1] - ends[:, 0]) * seen.mean(axis=1)
        return Stretch(
            places[shared] * step, heights[:, shared] * rise, (rise / spans**0.5).tolist(), pixel * step
        )


@dataclass(frozen=True, eq=False)
class Stretch:
    """Fronts over the stretch that they share, in real units."""

    places: Array  # evenly spaced along the stretch
    heights: Array  # each front's position at each place
    leverage: list[float]  # for each front, the error of its mean position for a unit error of its area
    pixel: float  # its length along the stretch


def _trend(places: Array, heights: Array) -> tuple[float, Array]:
    """The angle of the least-squares line, and the heights above that line."""
    places, heights = places - places.mean(), heights - heights.mean()
    slope = float(places @ heights / (places @ places))
    return math.atan(slope), heights - slope * places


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
