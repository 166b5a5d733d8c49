"""How much a sum over many pixels varies, read from the image before any boundary is known.

Chequerboard differences of block means ignore smooth light and most edges. Scaled to one pixel, their
variance is flat in the block's side for independent noise, climbs to a plateau for correlated noise, and
climbs again at the size of the objects.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from .pixels import Pixels

SAMPLES = 1 << 14  # differences at each scale: a variance to about 1%
FLAT = 1.6  # growth of the variance, per doubling of the side, below which it has reached a plateau
SHORTFALL = 1.4  # at its plateau, correlated noise still shows about 1/1.4 of its long-run variance
OUTLIER = 5.5  # in median sizes of a difference; 3.7 standard deviations if Gaussian
SEPARATION = 3.2  # standard deviations of smoothed noise from either level to their midpoint
LEAST_VARIANCE = 1e-7  # on the unit scale; below that of 8-bit rounding, and keeps divisions finite


@dataclass(frozen=True, eq=False)
class Noise:
    variance: float  # of a sum over many pixels, per pixel
    coarse: float  # the most that it can be, if all that the image shows is noise
    skew: float  # third cumulant over variance
    grain: float  # about how many pixels wide one independent sample is
    xy: Array  # places across the image, and a noisy reading of `variance` at each
    readings: Array

    def bandwidth(self, contrast: float) -> float:
        """The least Gaussian smoothing that keeps two levels this far apart distinct."""
        return float(SEPARATION * np.sqrt(self.variance / np.pi) / max(contrast, 1e-9))

    def within(self, chosen: Array) -> float:
        """The variance at the `chosen` ones of `xy`, drawn towards the whole image's if they are few."""
        return float(self.readings[chosen].sum() + 30 * self.variance) / (int(chosen.sum()) + 30)


def measure(pixels: Pixels) -> Noise:
    shape = pixels.unit.shape
    sides = [s for s in (1, 2, 4, 8, 16, 32) if s == 1 or min(shape) >= 4 * s and np.prod(shape) >= 64 * s * s]
    found = [_differences(pixels, side) for side in sides]
    variances = np.array([max(squares.mean(), LEAST_VARIANCE) if len(squares) else 0.25 for _, squares, _ in found])
    growth = variances[1:] / variances[:-1]
    level = 0
    if len(growth) and growth[0] >= FLAT:
        level = 1 + int(np.argmax(growth < FLAT) if growth.min() < FLAT else growth.argmin())
    elif len(growth) and growth[0] > 1.15:
        level = 1
    xy, squares, cubes = found[level]
    scale = SHORTFALL if level > 1 else 1
    variance = scale * float(variances[level])
    coarse = max(variance, SHORTFALL * float(variances.max()))
    return Noise(variance, coarse, cubes / variances[level], max(sides[level] / 2, 1), xy, scale * squares)


def _differences(pixels: Pixels, side: int) -> tuple[Array, Array, float]:
    """Places, squared differences and the third cumulant, from blocks of `side` spread over the image."""
    rows, columns = pixels.unit.shape
    step = side * max(int(np.sqrt(rows * columns / SAMPLES) / side), 1)
    step += side * (step > side and step // side % 2 == 0)  # odd, to fall evenly on JPEG's blocks
    if step > side and side <= 2:  # cheaper to read these few blocks than to sum them all
        tops, lefts = (np.arange(0, n - 2 * side + 1, step)[:, None] + np.arange(2 * side) for n in (rows, columns))
        shape = (len(tops), 2, side, len(lefts), 2, side)
        seen = pixels.unit[tops.ravel()][:, lefts.ravel()]
        known = np.ones_like(seen) if pixels.valid is None else pixels.valid[tops.ravel()][:, lefts.ravel()]
        total, count = (
            sum(part.reshape(shape)[:, :, r, :, :, c].astype(np.float32) for r in range(side) for c in range(side))
            .transpose(1, 3, 0, 2)  # type: ignore[union-attr]
            for part in (seen, known)
        )
    else:
        skip = step // side
        total, count = (
            np.array([[part[r : len(part) - 1 + r : skip, c : part.shape[1] - 1 + c : skip] for c in (0, 1)] for r in (0, 1)])
            for part in pixels.blocks(side)
        )
    whole = count.min(axis=(0, 1)) > 0
    count = count[:, :, whole].reshape(4, -1)
    means = total[:, :, whole].reshape(4, -1) / count
    weight = 1 / (1 / count).sum(axis=0)
    squares = (means[0] - means[1] - means[2] + means[3]) ** 2 * weight
    if not squares.any():
        return np.argwhere(whole)[:, ::-1] * step + side, squares, 0.0
    limit = OUTLIER**2 * np.median(squares[squares > 1e-12 * squares.max()])
    # Four samples' third central moment is 3/8 of the third cumulant; an edge through them adds none.
    reach = np.sqrt(limit / weight)
    apart = np.clip(means - means.mean(axis=0), -reach, reach)
    cubes = float(((apart * apart * apart).mean(axis=0) * (4 * weight) ** 2).mean()) * 8 / 3
    return np.argwhere(whole)[:, ::-1] * step + side, np.minimum(squares, limit), cubes
