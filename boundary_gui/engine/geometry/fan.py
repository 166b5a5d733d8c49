"""A curve as heights along rays that never cross, so that any simple shape can be fitted to it linearly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from . import winding
from .curves import area, centroid, is_closed, subdivide

RAYS = 256
SHARES = (np.arange(RAYS) + 0.5) / RAYS  # how far round, or along, each ray lies
NEAREST = 0.1  # of the mean radius: no curve comes nearer to the centre
OVERSHOOT = 4  # rays' spacings that an open curve is drawn past its last one


@dataclass(frozen=True, eq=False)
class Fan:
    """Rays from a closed curve's centroid, or square to an open one's chord. Places are complex numbers."""

    roots: Array
    rays: Array
    heights: Array  # where the curve would cross each, if its overhangs were levelled out, keeping its area
    closed: bool

    @staticmethod
    def of(xy: Array) -> Fan:
        origin = complex(*(centroid(xy) if is_closed(xy) else xy[0]))
        z = subdivide(xy, 1) @ (1, 1j) - origin
        if not is_closed(xy):
            chord = z[-1] or 1
            heights = _levelled((z / chord).real, (z / chord).imag * abs(chord), SHARES)
            return Fan(origin + chord * SHARES, np.full(RAYS, 1j * np.sign(chord)), heights, closed=False)
        sense = 1 if area(xy) > 0 else -1
        turns = sense * np.unwrap(np.angle(z)) / (2 * np.pi)
        laps = np.arange(np.floor(turns.min()), np.ceil(turns.max()))
        squares = _levelled(turns, np.abs(z) ** 2, np.add.outer(laps, SHARES).ravel()).reshape(-1, RAYS)
        radii = np.sqrt(np.maximum(squares.sum(axis=0), (NEAREST * np.abs(z).mean()) ** 2))
        return Fan(np.full(RAYS, origin), np.exp(2j * np.pi * sense * SHARES), radii, closed=True)

    def fitted(self, basis: Array, base: Array | float = 0) -> Array:
        """The curve whose heights are `base` plus the least-squares sum of the columns of `basis`."""
        heights = base + basis @ np.linalg.lstsq(basis, self.heights - base)[0]
        z = self.roots + self.rays * (
            np.maximum(heights, NEAREST * self.heights.mean()) if self.closed else heights
        )
        first, last = z[[0, -1]] + OVERSHOOT * (z[[0, -1]] - z[[1, -2]])
        z = np.r_[z, z[0]] if self.closed else np.r_[first, z, last]
        return np.column_stack([z.real, z.imag])


def _levelled(along: Array, height: Array, places: Array) -> Array:
    """The signed sum of a curve's heights over each of the sorted places."""
    place, at, turn, _ = winding.crossings([np.c_[height, along]], places)
    return np.bincount(place, -at * turn, len(places))
