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
# Growth of the variance, per doubling of the side, below which...
WHITE = 1.15  # pixels are independent
LEVELLING = 3.0  # its plateau is near
SHORTFALL = 1.4  # at its plateau, correlated noise still shows about 1/1.4 of its long-run variance
OUTLIER = 5.5  # in median sizes of a difference; 3.7 standard deviations if Gaussian
SEPARATION = 3.2  # standard deviations of smoothed noise from either level to their midpoint
PATCHES = 5  # a side, within which the noise is taken to be even
LEAST_VARIANCE = 1e-7  # on the unit scale; below that of 8-bit rounding, and keeps divisions finite


@dataclass(frozen=True, eq=False)
class Noise:
    variance: float  # of a sum over many pixels, per pixel
    coarse: float  # the most that it can be, if all that the image shows is noise
    grain: float  # about how many pixels wide one independent sample is
    whitening: float  # c such that 1 - c * Laplacian undoes as much of the correlation as is safe
    xy: Array  # places across the image, with a noisy reading at each
    readings: Array  # of the variance
    cubes: Array  # and of the third cumulant

    def bandwidth(self, contrast: float) -> float:
        """The least Gaussian smoothing that keeps two levels this far apart distinct."""
        return float(SEPARATION * np.sqrt(self.variance / np.pi) / max(contrast, 1e-9))

    def within(self, chosen: Array) -> float:
        """The variance at the `chosen` ones of `xy`, drawn towards the whole image's if they are few."""
        return float(self.readings[chosen].sum() + 30 * self.variance) / (int(chosen.sum()) + 30)

    def nearby(self, x: Array, y: Array) -> Array:
        """The least that the variance can be over a grid of places, from a few patches of the image."""
        corner = self.xy.max(axis=0, initial=0) + 1
        across, down = (self.xy * PATCHES // corner).T
        count, total = (np.bincount(down * PATCHES + across, w, PATCHES**2) for w in (None, self.readings))
        least = (total / (count + 4 * np.sqrt(count) + 1)).reshape(PATCHES, PATCHES).astype(np.float32)
        across, down = (np.minimum(axis * PATCHES // n, PATCHES - 1).astype(int) for axis, n in zip((x, y), corner))
        return np.asarray(least[down][:, across])

    def skew(self, chosen: Array) -> float:
        """The third cumulant over the variance, at the `chosen` ones of `xy`."""
        cubes = self.cubes[chosen]
        clear = max(abs(cubes.sum()) - np.sqrt(cubes @ cubes), 0)  # less its standard error
        return float(np.copysign(clear, cubes.sum()) / (self.readings[chosen].sum() + 30 * self.variance))


def balance(ratio: float) -> float:
    """Where between two levels a value favours neither, if the spread grows linearly, by `ratio`, between them.

    This is the quasi-likelihood's answer: exact for speckle, and close for photon counts.
    """
    return 0.5 if abs(ratio - 1) < 1e-3 else float((ratio * np.log(ratio) / (ratio - 1) - 1) / (ratio - 1))


def measure(pixels: Pixels) -> Noise:
    shape = pixels.unit.shape
    sides = [s for s in (1, 2, 4, 8, 16, 32) if s == 1 or min(shape) >= 4 * s and np.prod(shape) >= 64 * s * s]
    found = [_differences(pixels, side) for side in sides]
    variances = np.array([max(squares.mean(), LEAST_VARIANCE) if len(squares) else 0.25 for _, squares, _ in found])
    growth = variances[1:] / variances[:-1]
    slow = np.flatnonzero(growth < LEVELLING)
    # With no plateau the image is structure at every scale, and only its finest part is taken for noise.
    level, scale = min(2, len(growth)), 1.0
    if len(slow) and growth[0] < WHITE:
        level = 0
    elif len(slow):
        # The climb still to come follows from the last one, and is no more than the next, with the objects in it.
        level = int(slow[0]) + 1
        scale = float(max(min([1.1 * growth[level - 1] ** 0.55, *1.15 * growth[level : level + 1]]), 1))
    levelled = len(slow) > 0
    xy, squares, cubes = found[level]
    variance = scale * float(variances[level])
    # Differences at a side see a squared frequency of about 6 / side^2; at none may the filter overshoot.
    whitening = min(((variance / variances[k] - 1) * sides[k] ** 2 / 12 for k in range(level)), default=0) if level > 1 and levelled else 0
    whitening = float(np.clip(whitening, 0, 3))
    coarse = max(variance, SHORTFALL * float(variances.max() * growth[-1:].clip(1, 3).prod()))
    return Noise(variance, coarse, max(sides[level] / 2, 1), whitening, xy, scale * squares, scale * cubes)


def _differences(pixels: Pixels, side: int) -> tuple[Array, Array, Array]:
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
        return np.argwhere(whole)[:, ::-1] * step + side, squares, squares
    limit = OUTLIER**2 * np.median(squares[squares > 1e-12 * squares.max()])
    # Four samples' third central moment is 3/8 of the third cumulant; an edge through them adds none.
    reach = np.sqrt(limit / weight)
    apart = np.clip(means - means.mean(axis=0), -reach, reach)
    cubes = (apart * apart * apart).mean(axis=0) * (4 * weight) ** 2 * 8 / 3
    return np.argwhere(whole)[:, ::-1] * step + side, np.minimum(squares, limit), cubes
