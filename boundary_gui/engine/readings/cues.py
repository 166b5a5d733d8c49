"""The scalar images on which the two sides of a boundary may differ."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base import Array
from ..geometry.blur import blur
from ..progress import report
from .cells import Cells, grey_of, grown
from .steps import lines, steps

POOLING = 1.2  # cells over which grain is averaged: it bridges the gaps between the cells of a monolayer
GRAIN_FLOOR = 0.1  # of the mean grain, so that the logarithm finds no pattern among flat areas
GRAIN_ROWS = 4  # of pixels to a cell, at least, on which its grain is measured
LINE_WIDTH = 1.25  # cells of smoothing at which thin lines are sought
LEAST_COLOUR = 0.02  # spread of the hue over that of the brightness, below which it is rounding
GRADIENT = 3  # pixels that one gradient is made of


@dataclass(frozen=True)
class Scales:
    """Widths of smoothing, in cells."""

    steps: tuple[float, ...]  # at which an outline's step is judged
    cuts: tuple[float, float]  # before a threshold: for detail, and for broad regions
    fronts: tuple[float, float]  # for a sharp front among others, and for a ragged one


LEVEL = Scales(steps=(0.5, 1.5, 4), cuts=(0, 1), fronts=(0.5, 1.5))
TEXTURE = Scales(steps=(1, 2.5), cuts=(0, 1.5), fronts=(1, 2.5))


@dataclass(frozen=True, eq=False)
class Cue:
    name: str
    cells: Array  # on the grid, and on the scale that suits thresholds
    pixels: Callable[[], Array]  # makes the (rows, columns) cue, in which an edge is where the image has it
    scales: Scales = LEVEL
    correlation: float = 1  # the least distance, in pixels, at which the pixels can be independent
    _steps: dict[float, Array] = field(default_factory=dict)

    def steps(self, width: float) -> Array:
        if width not in self._steps:
            self._steps[width] = steps(self.cells, width)
        return self._steps[width]

    @cached_property
    def lines(self) -> Array:
        return lines(self.cells, LINE_WIDTH)


def cues_of(planes: Array, grid: Cells) -> list[Cue]:
    """Brightness, texture and, if there is any, colour. Inverting the image at most inverts them."""
    channels = grid.mean(planes)
    grey = grey_of(channels)
    found = [Cue("brightness", _standard(grey), lambda: grey_of(planes)), texture_of(planes, grid)]
    if planes.shape[2] > 1:
        tints = channels - grey[..., None]
        axis = _principal(tints[grid.known])
        hue = tints @ axis
        if hue.std() > LEAST_COLOUR * grey.std():
            found.append(Cue("colour", _standard(hue), lambda: _seen(planes, grid.valid) @ axis))
    return found


def _standard(cells: Array) -> Array:
    """With no offset and a range of 1, so that single precision serves in any units."""
    return np.asarray((cells - cells.mean()) / (np.ptp(cells) or 1))


def _seen(planes: Array, valid: Array) -> Array:
    """The planes, with nothing in them that is not finite."""
    return planes if planes.dtype.kind != "f" or valid.all() else np.where(valid[..., None], planes, 0)


def _principal(tints: Array) -> Array:
    """The direction in which (cells, channels) vary most."""
    axis = np.linalg.eigh(np.cov(tints.T))[1][:, -1]
    return np.asarray(axis * np.sign(axis[np.abs(axis).argmax()]), np.float32)


def texture_of(planes: Array, grid: Cells) -> Cue:
    """The size of the gradient. Its square root has no long tail, and its logarithm ignores the light."""

    def pixels() -> Array:
        size, told = _grain(planes, grid.valid, slice(None))
        return np.sqrt(size if told.all() else np.where(told, size, grid.spread(means)))

    size, told = _grain(planes, grid.valid, grid.rows(GRAIN_ROWS))
    means = Cells(told, grid.shape).mean(size)
    pooled = blur(means, POOLING)
    floor = GRAIN_FLOOR * pooled.mean() or 1
    return Cue("texture", _standard(np.log(pooled + floor)), pixels, TEXTURE, GRADIENT)


def _grain(planes: Array, valid: Array, some: Array | slice) -> tuple[Array, Array]:
    """On some rows: the size of the gradient, and where it tells of the scene.

    It does not beside pixels that are missing, or where the sensor was saturated.
    """
    report()
    rows = np.arange(len(planes))[some]
    up, low = np.maximum(rows - 1, 0), np.minimum(rows + 1, len(planes) - 1)
    above, grey, below = (np.asarray(grey_of(_seen(planes[at], valid[at])), "f4") for at in (up, rows, low))
    down = (below - above) / (low - up).astype(np.float32)[:, None]
    size = np.sqrt(down**2 + np.gradient(grey, axis=1) ** 2)
    told = valid[up] & valid[rows] & valid[low]
    ends = grey.min(where=told, initial=np.inf), grey.max(where=told, initial=-np.inf)
    saturated = (size == 0) & ((grey == ends[0]) | (grey == ends[1]))
    return size, ~grown(~told | grown(saturated))


def across_line(brightness: Cue, grid: Cells, high: Array, sign: int) -> Cue:
    """The slope across an outline, which changes sign along a thin line whose two sides are alike.

    It is positive on the `high` side of a bright line if `sign` is 1, and of a dark line if it is -1.
    """

    def pixels() -> Array:
        depth = ndimage.distance_transform_edt(high) - ndimage.distance_transform_edt(~high)
        normal = np.array(np.gradient(blur(depth, LINE_WIDTH)))
        return grid.spread(-sign * (np.gradient(blur(brightness.cells, LINE_WIDTH)) * normal).sum(axis=0))

    return Cue("line", brightness.cells, pixels, correlation=2 * LINE_WIDTH * grid.side)
