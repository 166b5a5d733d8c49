"""Where an image lies on a map, and how large its pixels are on the ground there."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array
from ..geometry.curves import area

TERMS = 5  # of the series for an area; on the Earth each is a 150th of the last


@dataclass(frozen=True)
class Georeference:
    transform: tuple[float, ...]  # a, b, c, d, e, f: (x, y) lies at (a x + b y + c, d x + e y + f) on the map
    crs: str = ""  # the map's coordinate system, as "EPSG:CODE", a PROJ string or WKT, if it is known
    # If the map is in degrees of longitude and latitude: the equator's radius in metres, and the flattening.
    ellipsoid: tuple[float, float] | None = None
    # The coordinate system as GeoTIFF's three tags hold it, for exports to repeat.
    keys: tuple[int, ...] = field(default=(), repr=False)
    numbers: tuple[float, ...] = field(default=(), repr=False)
    text: str = field(default="", repr=False)

    def coordinates(self, xy: ArrayLike) -> Array:
        """Where points of the image, (..., 2), lie on the map."""
        matrix = np.reshape(self.transform, (2, 3))
        return np.asarray(np.asarray(xy) @ matrix[:, :2].T + matrix[:, 2])

    def sides(self, xy: ArrayLike) -> Array:
        """The pixel at each point as (..., 2, 2): its side along x and its side along y, on the ground."""
        sides = np.reshape(self.transform, (2, 3))[:, :2].T
        if self.ellipsoid is None:
            return sides
        radius, flattening = self.ellipsoid
        latitude, squared = np.radians(self.coordinates(xy)[..., 1]), flattening * (2 - flattening)
        bulge = 1 - squared * np.sin(latitude) ** 2
        # The radius of the parallel, and the meridian's radius of curvature.
        radii = radius * np.stack([np.cos(latitude) / bulge**0.5, (1 - squared) / bulge**1.5], axis=-1)
        return np.asarray(np.radians(sides) * radii[..., None, :])

    def area(self, ring: Array) -> float:
        """On the ground inside a closed curve, with the sign that it has in the image."""
        a, b, _, d, e, _ = self.transform
        if self.ellipsoid is None:
            return area(ring) * abs(a * e - b * d)
        radius, flattening = self.ellipsoid
        longitude, latitude = np.radians(self.coordinates(ring)).T
        sine, squared = np.sin(latitude), flattening * (2 - flattening)
        # The area between the equator and a parallel, a radian wide, as a series in the eccentricity.
        zone = sum((k + 1) / (2 * k + 1) * squared**k * sine ** (2 * k + 1) for k in range(TERMS))
        return (
            area(np.column_stack([longitude, zone]))
            * radius**2
            * (1 - squared)
            * math.copysign(1, a * e - b * d)
        )
