"""The eight ways in which TIFF and Exif say that stored pixels are to be turned upright."""

from __future__ import annotations

import numpy as np

from ..engine.base import Array

# Each is a transposition or none, and then a mirroring along x, y, both or neither.
TRANSPOSED, MIRRORED_X, MIRRORED_Y = (5, 6, 7, 8), (2, 3, 6, 7), (3, 4, 7, 8)


def upright(stored: Array, orientation: int) -> Array:
    """The pixels as a viewer shows them."""
    pixels = stored.swapaxes(0, 1) if orientation in TRANSPOSED else stored
    return pixels[:: -1 if orientation in MIRRORED_Y else 1, :: -1 if orientation in MIRRORED_X else 1]


def as_stored(xy: Array, shape: tuple[int, ...], orientation: int) -> Array:
    """Where points of an upright image of this shape lie among the stored pixels."""
    mirrored = (orientation in MIRRORED_X, orientation in MIRRORED_Y)
    xy = np.where(mirrored, shape[::-1] - xy, xy)
    return xy[:, ::-1] if orientation in TRANSPOSED else xy
