"""The size of a pixel, and lengths and areas in its unit."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..base import Array, InputError
from ..geometry.curves import area
from .georeference import Georeference

SIZES = (1e-30, 1e30)  # of a pixel: beyond them an area would not be a number


@dataclass(frozen=True)
class Scale:
    """The size of one pixel along x and along y: at the image's centre, if on a map it varies."""

    x: float = 1.0
    y: float = 1.0
    unit: str = "px"
    georeference: Georeference | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not all(SIZES[0] < size < SIZES[1] for size in (self.x, self.y)):
            raise InputError(f"The pixel size must be a positive number, not {self.x:g} by {self.y:g}.")

    def sides(self, xy: Array) -> Array:
        """The pixel at each point as (..., 2, 2): its side along x and its side along y, in the unit."""
        return self.georeference.sides(xy) if self.georeference else np.diag((self.x, self.y))

    @property
    def varies(self) -> bool:
        return bool(self.georeference and self.georeference.ellipsoid)

    def lengths(self, xy: Array) -> Array:
        """Of a curve's edges."""
        steps = xy[1:] - xy[:-1]
        if not self.georeference:
            return np.asarray(np.hypot(steps[:, 0] * self.x, steps[:, 1] * self.y))
        return np.asarray(np.hypot(*(steps[:, None] @ self.sides(xy[:-1] + steps / 2))[:, 0].T))

    def area(self, ring: Array) -> float:
        """Inside a closed curve, and signed."""
        return self.georeference.area(ring) if self.georeference else area(ring) * self.x * self.y


PIXELS = Scale()
