"""The scalar images on which the two sides of a boundary may differ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base import Array
from ..progress import report
from .cells import Cells, blur
from .steps import abruptness, lines, steps

POOLING = 2.5  # cells over which grain is averaged: it bridges the gaps between the cells of a monolayer
GRAIN_FLOOR = 0.1  # of the mean grain, so that the logarithm finds no pattern among flat areas
EDGE_WIDTH = 2.0  # cells of smoothing at which a step is told from a ramp
LINE_WIDTH = 2.5  # cells of smoothing at which thin lines are sought
LEAST_COLOUR = 0.02  # spread of the hue over that of the brightness, below which it is rounding
# For levels and for texture: the `widths`, the `smoothings` and the `fronts` of a `Cue`.
LEVEL_SCALES, TEXTURE_SCALES = ((1, 2, 4, 8), (0.5, 2), (1, 3)), ((2, 5), (1, 4), (2, 6))
GRADIENT = 3  # pixels that one gradient is made of


@dataclass(frozen=True, eq=False)
class Cue:
    name: str
    pixels: Array  # (rows, columns), in which an edge is where the image has it
    cells: Array  # on the grid, and on the scale that suits thresholds
    correlation: float  # the least distance, in pixels, at which `pixels` can be independent
    widths: tuple[float, ...]  # in cells, at which its steps are sought
    smoothings: tuple[float, float]  # in cells, after which it is cut: for detail, and for broad regions
    fronts: tuple[
        float, float
    ]  # and after which fronts are sought: a sharp one among others, and a ragged one

    @cached_property
    def steps(self) -> Array:
        """The (widths, 2, rows, columns) steps."""
        return np.array([steps(self.cells, width) for width in self.widths])

    @cached_property
    def lines(self) -> Array:
        return lines(self.cells, LINE_WIDTH)

    @cached_property
    def abruptness(self) -> Array:
        return abruptness(self.cells, EDGE_WIDTH)


def cues_of(planes: Array, grid: Cells) -> list[Cue]:
    """Brightness, texture and, if there is any, colour. Inverting the image at most inverts them."""
    grey = planes.mean(axis=2, dtype=np.float32)
    found = [_level("brightness", grey, grid), _texture(grey, grid)]
    if planes.shape[2] > 1:
        colour = _level("colour", _hue(planes, grey, grid), grid)
        if colour.cells.std() > LEAST_COLOUR * found[0].cells.std():
            found.append(colour)
    return found


def _level(name: str, pixels: Array, grid: Cells) -> Cue:
    return Cue(name, pixels, grid.mean(pixels), 1, *LEVEL_SCALES)


def _texture(grey: Array, grid: Cells) -> Cue:
    """The size of the gradient. Its square root has no long tail, and its logarithm ignores the light.

    Where the sensor was saturated there is no telling, so the grain round about stands in.
    """
    report()
    size = np.hypot(*np.gradient(grey))
    clipped = (size == 0) & np.isin(grey, (grey[grid.valid].min(), grey[grid.valid].max()))
    if clipped.any() or not grid.valid.all():
        whole = ndimage.binary_erosion(grid.valid & ~ndimage.binary_dilation(clipped), border_value=1)
        size = np.where(whole, size, grid.spread(Cells(whole).mean(size)))
    pooled = blur(grid.mean(size), POOLING)
    floor = GRAIN_FLOOR * pooled.mean() or 1
    return Cue("texture", np.sqrt(size), np.log(pooled + floor), GRADIENT, *TEXTURE_SCALES)


def _hue(planes: Array, grey: Array, grid: Cells) -> Array:
    """The first principal component of what the channels hold beyond brightness."""
    tints = planes - grey[..., None]
    samples = np.array([grid.mean(tint)[grid.known] for tint in np.moveaxis(tints, 2, 0)])
    axis = np.linalg.eigh(np.cov(samples))[1][:, -1]
    return np.asarray(tints @ (axis * np.sign(axis[np.abs(axis).argmax()])), np.float32)


def across_line(brightness: Cue, grid: Cells, high: Array, sign: int) -> Cue:
    """The slope across an outline, which changes sign along a thin line whose two sides are alike.

    It is positive on the `high` side of a bright line if `sign` is 1, and of a dark line if it is -1.
    """
    depth = ndimage.distance_transform_edt(high) - ndimage.distance_transform_edt(~high)
    normal = np.array(np.gradient(blur(depth, LINE_WIDTH)))
    slope = -sign * (np.gradient(blur(brightness.cells, LINE_WIDTH)) * normal).sum(axis=0)
    return Cue("line", grid.spread(slope), slope, 2 * LINE_WIDTH * grid.side, *LEVEL_SCALES)
