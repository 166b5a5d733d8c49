"""What a series keeps of one frame's fit: plain values, few enough to store for thousands of frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..engine.base import Z95, Array
from ..engine.geometry.curves import centroid
from ..engine.geometry.regions import Region
from ..engine.measures import Scale
from ..engine.result import Fit
from .table import Row

Line: TypeAlias = Sequence[Sequence[float]]  # a curve's vertices, in pixels
SKETCH = 1 / 200  # of the longer side: how far a sketch strays, which is under a pixel of a thumbnail
MOST_SKETCHED = 200  # curves; a thumbnail could not show more
CARRIED = 0.5  # pixels by which a carried trace may stray from its curve


@dataclass(frozen=True)
class Part:
    """A region on either side of the boundary."""

    side: str
    area: float  # in real units
    reach: float | None  # half the width of its 95% interval
    place: tuple[float, float]  # the centre of its shell, in pixels
    curves: int  # how many bound it

    @staticmethod
    def of(region: Region, fit: Fit, scale: Scale) -> Part:
        errors = [fit.curves[k].area_error for k in region.curves]
        variances = [error**2 * share for error, share in zip(errors, region.shares) if error is not None]
        reach = Z95 * math.sqrt(sum(variances)) * scale.x * scale.y if len(variances) == len(errors) else None
        x, y = map(float, centroid(region.rings[0]))
        area = float(sum(map(scale.area, region.rings)))
        return Part(fit.side(region.bright), area, reach, (x, y), len(errors))


@dataclass(frozen=True)
class Outcome:
    rows: Sequence[Row]  # its measurements, with its status and time; the first has its note
    shape: tuple[int, int] | None = None  # rows and columns, if it is an image that was fitted
    pixel: tuple[float, float] = (1, 1)  # its size along x and y
    reading: str = "auto"
    side: str = "auto"
    sketch: Sequence[Line] = ()  # its first curves, roughly
    parts: Sequence[Part] = ()
    carried: Sequence[Line] = ()  # each trace, moved on to its curve

    @property
    def status(self) -> str:
        return str(self.rows[0]["status"])

    @staticmethod
    def failed(reason: str) -> Outcome:
        return Outcome([{"status": "failed", "note": reason}])

    @staticmethod
    def of(rows: Sequence[Row], fit: Fit, scale: Scale) -> Outcome:
        return Outcome(
            rows,
            fit.shape,
            (scale.x, scale.y),
            fit.learned.reading,
            fit.learned.side,
            [_thinned(curve.xy, SKETCH * max(fit.shape)) for curve in fit.curves[:MOST_SKETCHED]],
            [Part.of(region, fit, scale) for region in fit.regions],
            _carried(fit),
        )


def _carried(fit: Fit) -> list[Line]:
    """A trace that is kept as drawn, or has no curve within twice its reach, stays where it is."""
    import shapely

    from ..engine.settings import usual_width

    traces = fit.settings.traces(usual_width(fit.shape))
    curves = [shapely.LineString(curve.xy) for curve in fit.curves] if traces else []
    carried = []
    for trace in traces:
        points, xy = shapely.points(trace.xy), trace.xy
        apart = [shapely.distance(points, curve).mean() for curve in curves]
        if trace.follows != "exact" and min(apart, default=math.inf) <= 2 * trace.width:
            xy = fit.curves[apart.index(min(apart))].xy
        carried.append(_thinned(xy, CARRIED) if xy is not trace.xy else xy.tolist())
    return carried


def _thinned(xy: Array, tolerance: float) -> Line:
    import shapely

    return list(shapely.get_coordinates(shapely.LineString(xy).simplify(tolerance)).round(2).tolist())
