"""The size of one region, front or gap, with its interval."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base import Z95, Array
from ..geometry.curves import area, centroid, subdivide
from ..geometry.regions import Region
from ..progress import report
from ..result import Fit
from . import columns
from .intensity import Image, intensities
from .roughness import roughness, row_edges
from .scale import Scale
from .shape import shapes

SAMPLES = 2  # heights read from a front for each pixel along it
SIGMAS = 3  # metrology quotes roughness as this many standard deviations
Values = dict[str, float | int | str]


@dataclass(frozen=True)
class Ruler:
    """Measures the parts of a fit. A front or a gap with no stretch to measure gives no values."""

    fit: Fit
    scale: Scale
    image: Image | None = None  # without it, only the curves are measured
    _edges: dict[int, Array | None] = field(default_factory=dict, init=False)

    def area(self, rings: Sequence[Array]) -> float:
        return float(sum(self.scale.area(self._fine(ring)) for ring in rings))

    def region(self, region: Region) -> Values:
        report()
        scale, curves = self.scale, [self.fit.curves[k] for k in region.curves]
        areas, rings = np.array([area(ring) for ring in region.rings]), [*map(self._fine, region.rings)]
        centre = areas @ [centroid(ring) for ring in region.rings] / areas.sum()
        whole, outline = sum(map(scale.area, rings)), float(sum(scale.lengths(ring).sum() for ring in rings))
        weights = [whole / float(areas.sum()) * math.sqrt(share) for share in region.shares]
        place = scale.georeference.coordinates(centre) if scale.georeference else centre * (scale.x, scale.y)
        return {
            **({"phase": region.phase} if region.phase else {"side": self.fit.side(region.bright)}),
            **interval("area", whole, [c.area_error for c in curves], weights, least=0),
            "perimeter": sum(map(self._length, region.rings)) if region.at_border else outline,
            **dict(
                zip(
                    ("longitude", "latitude") if scale.varies else ("centroid_x", "centroid_y"),
                    place.tolist(),
                )
            ),
            "diameter": 2 * math.sqrt(whole / math.pi),
            # Of the whole closed outline, or a region cut by the frame could be rounder than a disc.
            "circularity": whole / (math.pi * (outline / (2 * math.pi)) ** 2),
            "holes": len(region.rings) - 1,
            "at_frame": int(region.at_border),
            **self._further[region],
        }

    def front(self, k: int, along: int) -> Values:
        curve, stretch = self.fit.curves[k], self._stretch([k], along)
        if not stretch:
            return {}
        (heights,) = stretch.heights
        trend = stretch.trend(heights)
        freedom = curve.chosen.dimension if curve.chosen else math.inf
        extent = abs(curve.xy[-1, along] - curve.xy[0, along]) * stretch.step
        return {
            "axis": "yx"[along],
            **interval("position", float(heights.mean()), [curve.area_error], stretch.leverage),
            "length": self._length(curve.xy),
            "tilt": trend.tilt,
            "roughness": float(trend.residuals.std()) * trend.square,
            "resolved_to": float(max(extent / max(freedom, 1), stretch.pixel)) * trend.longer,
            **_roughness("ler", self._edge(k, along), stretch, trend),
        }

    def gap(self, j: int, k: int, along: int) -> Values:
        """Widths are at right angles to the gap's straight midline; the separation is along the axis."""
        if not (stretch := self._stretch([j, k], along)):
            return {}
        trend = stretch.trend(stretch.heights.mean(axis=0))
        apart, square = stretch.heights[1] - stretch.heights[0], trend.square
        mean, errors = float(apart.mean()), [self.fit.curves[j].area_error, self.fit.curves[k].area_error]
        one, other = self._edge(j, along), self._edge(k, along)
        extremes = (self._heights[along][k] - self._heights[along][j]) * stretch.rise
        extremes = extremes[np.isfinite(extremes)] if np.isfinite(extremes).any() else apart
        start, end = self.fit.curves[j].xy[[0, -1], along]
        stacked = self.fit.curves[j].phase or (self.fit.geometry == "layers" and len(self.fit.curves) > 2)
        return {
            **({} if stacked else {"side": self.fit.side((end > start) != along)}),
            **interval("width", mean * square, errors, [w * square for w in stretch.leverage], least=0),
            "width_sd": float(apart.std()) * square,
            **interval("separation", mean, errors, stretch.leverage, least=0),
            "separation_min": float(extremes.min()),
            "separation_max": float(extremes.max()),
            "tilt": trend.tilt,
            **_roughness("lwr", None if one is None or other is None else other - one, stretch, trend),
        }

    @cached_property
    def _further(self) -> dict[Region, Values]:
        """What is quicker to find for all the objects at once."""
        found = shapes(self.fit.objects, self.scale.sides)
        found |= intensities(self.fit, self.image) if self.image else {}
        return {
            region: {name: value for name, value in zip(found, row) if math.isfinite(value)}
            for region, row in zip(self.fit.objects, np.transpose(list(found.values())).tolist())
        }

    @cached_property
    def _heights(self) -> list[dict[int, Array]]:
        """Of each open curve at each column, along x and along y."""
        lines = {k: curve.xy for k, curve in enumerate(self.fit.curves) if not curve.closed}
        return [
            {k: columns.heights(xy, along, columns.centres(self.fit, along)) for k, xy in lines.items()}
            for along in (0, 1)
        ]

    def _edge(self, k: int, along: int) -> Array | None:
        """The image's own edge at each column along a front."""
        if self.image and k not in self._edges:
            values, exclude = self.image.values, self.fit.settings.exclude
            values = values if exclude is None else np.where(exclude, np.float32(np.nan), values)
            others = dict(self._heights[along])
            front = others.pop(k)
            room = (
                np.fmin.reduce([np.full(len(front), np.inf), *(abs(y - front) for y in others.values())]) / 2
            )
            self._edges[k] = row_edges(values if along else values.T, front, float(np.median(room)))
        return self._edges.get(k)

    def _length(self, xy: Array) -> float:
        """Of a curve, but for where it runs along the border of the view."""
        xy = self._fine(xy)
        return float(self.scale.lengths(xy)[~self.fit.view.borders((xy[1:] + xy[:-1]) / 2)].sum())

    def _fine(self, xy: Array) -> Array:
        """The curve with edges so short that the scale is the same all along each."""
        return subdivide(xy, 1) if self.scale.varies else xy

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
        heights = np.array([columns.heights(fit.curves[k].xy, along, places) for k in curves])
        across, ahead = self.scale.sides(np.array([heights.mean(), places.mean()])[::order])[::order]
        rise, step = math.hypot(*across), math.hypot(*ahead)
        # A curve's area error is taken as spread evenly along it.
        spans = (last - first) * (ends[:, 1] - ends[:, 0])
        leverage, skew = (rise / spans**0.5).tolist(), float(across @ ahead) / (rise * step)
        return Stretch(places * step, heights * rise, leverage, rise, step, pixel * step, skew)


@dataclass(frozen=True, eq=False)
class Stretch:
    """Fronts over the stretch that they share, in real units."""

    places: Array  # evenly spaced along the stretch
    heights: Array  # each front's position at each place
    leverage: list[float]  # for each front, the error of its mean position for a unit error of its area
    rise: float  # the length across the stretch of one unit of the curves' coordinates
    step: float  # the same along it
    pixel: float  # and that of one pixel
    skew: float  # the cosine of the angle between a pixel's sides, which on a map need not be square

    def trend(self, heights: Array) -> Trend:
        places, heights = self.places - self.places.mean(), heights - heights.mean()
        slope, upright = float(places @ heights / (places @ places)), math.sqrt(1 - self.skew**2)
        run, rise = 1 + slope * self.skew, slope * upright
        longer = math.hypot(run, rise)
        return Trend(math.degrees(math.atan2(rise, run)), longer, upright / longer, heights - slope * places)


class Trend(NamedTuple):
    """The least-squares line through heights."""

    tilt: float  # in degrees
    longer: float  # its length over that of the stretch
    square: float  # the distance from it of a point at unit height above it
    residuals: Array  # the heights above it


def _roughness(name: str, places: Array | None, stretch: Stretch, trend: Trend) -> Values:
    """Of an edge or a width, given in pixels at each column: at right angles to its line, in real units."""
    if places is None or not (found := roughness(places)):
        return {}
    true, noise, lag = found
    across = SIGMAS * stretch.rise * trend.square
    length: Values = {"correlation_length": lag * stretch.pixel * trend.longer} if math.isfinite(lag) else {}
    return {f"{name}_3sigma": true * across, "noise_3sigma": noise * across, **length}


def interval(
    name: str,
    value: float,
    errors: Sequence[float | None],
    weights: Sequence[float],
    least: float = -math.inf,
    most: float = math.inf,
) -> Values:
    """A value whose error is a weighted sum of the curves' independent area errors."""
    terms = [error * weight for error, weight in zip(errors, weights) if error is not None]
    if len(terms) < len(errors):
        return {name: value}
    reach = Z95 * math.hypot(*terms)
    return {name: value, f"{name}_low": max(value - reach, least), f"{name}_high": min(value + reach, most)}
