"""One way up for an image and its mirror images.

Blocks start from the top left corner, and a search on them has near-ties. Made on the image as the mirror
shows it, a search gives the same answer however the image was flipped.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from .light import POWERS, Light

LINES = 8  # at each edge, that decide which way is up


@dataclass(frozen=True)
class Mirror:
    """Each method takes what lies in the image to the mirror, and back."""

    shape: tuple[int, ...]
    signs: tuple[int, int]  # of x and of y: -1 if it is reversed

    @staticmethod
    def of(values: Array, valid: Array | None) -> Mirror:
        """The one that brings the busier of two opposite edges first. Inverting the image leaves it so."""
        valid = np.broadcast_to(True, values.shape[:2]) if valid is None else valid
        signs = []
        for lines, seen in ((values.swapaxes(0, 1), valid.T), (values, valid)):
            step = len(lines) // (4 * LINES) + 1
            ends = (
                lines[::way][::step][:LINES][seen[::way][::step][:LINES]].astype(float) for way in (1, -1)
            )
            first, last = (end.var() if end.size else 0 for end in ends)
            signs.append(-1 if last > first else 1)
        return Mirror(valid.shape, (signs[0], signs[1]))

    def image(self, pixels: Array) -> Array:
        return pixels[:: self.signs[1], :: self.signs[0]]

    def places(self, xy: Array) -> Array:
        return np.where(np.less(self.signs, 0), self.shape[::-1] - xy, xy)

    def curve(self, xy: Array) -> Array:
        """Its inside stays inside."""
        return self.places(xy)[:: self.signs[0] * self.signs[1]]

    def light(self, light: Light) -> Light:
        signs = self.signs[1] ** POWERS[0] * self.signs[0] ** POWERS[1]
        low, contrast = (terms * signs[: len(terms)] for terms in (light.low, light.contrast))
        return Light(light.shape, low, contrast, light.means)
