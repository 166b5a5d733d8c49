"""How much a sum over many pixels varies, read from the image before any boundary is known.

Chequerboard differences of block means ignore smooth light and most edges. Scaled to one pixel, their
variance is flat in the block's side for independent noise, climbs to a plateau for correlated noise, and
climbs again at the size of the objects.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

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
        return float(
            SEPARATION * np.sqrt(np.sqrt(self.variance * self.loudest) / np.pi) / max(contrast, 1e-9)
        )

    def within(self, chosen: Array) -> float:
        """The variance at the `chosen` ones of `xy`, drawn towards the whole image's if they are few."""
        return float(self.readings[chosen].sum() + 30 * self.variance) / (int(chosen.sum()) + 30)

    @cached_property
    def _patches(self) -> Array:
        """The least that the variance can be in each of a few patches of the image."""
        across, down = (self.xy * PATCHES // (self.xy.max(axis=0, initial=0) + 1)).T
        count, total = (np.bincount(down * PATCHES + across, w, PATCHES**2) for w in (None, self.readings))
        return np.asarray(total / (count + 4 * np.sqrt(count) + 1), np.float32).reshape(PATCHES, PATCHES)

    @property
    def loudest(self) -> float:
        return max(float(self._patches.max()), self.variance)

    def nearby(self, x: Array, y: Array) -> Array:
        """The least that the variance can be, over a grid of places."""
        corner = self.xy.max(axis=0, initial=0) + 1
        across, down = (
            np.minimum(axis * PATCHES // n, PATCHES - 1).astype(int) for axis, n in zip((x, y), corner)
        )
        return np.asarray(self._patches[down][:, across])

    def skew(self, chosen: Array) -> float:
        """The third cumulant over the variance, at the `chosen` ones of `xy`."""
        cubes = self.cubes[chosen]
        clear = max(abs(cubes.sum()) - np.sqrt(cubes @ cubes), 0)  # less its standard error
        return float(np.copysign(clear, cubes.sum()) / (self.readings[chosen].sum() + 30 * self.variance))


def balance(ratio: float) -> float:
    """Where between two levels a value favours neither, if the spread grows linearly by `ratio` between.

    This is the quasi-likelihood's answer: exact for speckle, and close for photon counts.
    """
    return 0.5 if abs(ratio - 1) < 1e-3 else float((ratio * np.log(ratio) / (ratio - 1) - 1) / (ratio - 1))


def measure(pixels: Pixels) -> Noise:
    shape = pixels.unit.shape
    sides = [
        s for s in (1, 2, 4, 8, 16, 32) if s == 1 or (min(shape) >= 4 * s and np.prod(shape) >= 64 * s * s)
    ]
    found = [_differences(pixels, side) for side in sides]
    variances = np.array(
        [max(squares.mean(), LEAST_VARIANCE) if len(squares) else 0.25 for _, squares, _ in found]
    )
    growth = variances[1:] / variances[:-1]
    slow = np.flatnonzero(growth < LEVELLING)
    # With no plateau the image is structure at every scale, and only its finest part is taken for noise.
    level, scale = min(1, len(growth)), 1.0
    if len(slow) and growth[0] < WHITE:
        level = 0
    elif len(slow):
        # The climb still to come follows from the last, and is at most the next, which has objects in it.
        level = int(slow[0]) + 1
        scale = float(max(min([1.1 * growth[level - 1] ** 0.55, *1.15 * growth[level : level + 1]]), 1))
    levelled = len(slow) > 0
    xy, squares, cubes = found[level]
    variance = scale * float(variances[level])
    # Differences at a side see a squared frequency of about 6 / side^2; at none may the filter overshoot.
    whitening = (
        min(((variance / variances[k] - 1) * sides[k] ** 2 / 12 for k in range(level)), default=0)
        if level > 1 and levelled
        else 0
    )
    whitening = float(np.clip(whitening, 0, 3))
    # Unless it began level, the climb may go on past the largest blocks.
    onward = growth[-1:].clip(1, 3).prod() if level else 1
    coarse = max(variance, SHORTFALL * float(variances.max() * onward))
    return Noise(variance, coarse, max(sides[level] / 2, 1), whitening, xy, scale * squares, scale * cubes)


def _differences(pixels: Pixels, side: int) -> tuple[Array, Array, Array]:
    """Places, squared differences and third cumulants, from blocks of `side` spread over the image."""
    total, count, step = _quartets(pixels, side)
    whole = count.min(axis=0) > 0
    count = np.maximum(count, 1)
    means, weight = total / count, whole / (1 / count).sum(axis=0)
    squares = (means[0] - means[1] - means[2] + means[3]) ** 2 * weight
    xy = np.argwhere(whole)[:, ::-1] * step + side
    if not squares.any():
        return xy, squares[whole], squares[whole]
    # Edges are outliers, but a noisier part of the image is not.
    limit = (
        OUTLIER**2
        * np.maximum(np.median(squares[squares > 1e-12 * squares.max()]), _tile_medians(squares))[whole]
    )
    means, weight = means[:, whole], weight[whole]
    # Four samples' third central moment is 3/8 of the third cumulant; an edge through them adds none.
    apart = np.clip(means - means.mean(axis=0), -np.sqrt(limit / weight), np.sqrt(limit / weight))
    return (
        xy,
        np.minimum(squares[whole], limit),
        (apart * apart * apart).mean(axis=0) * (4 * weight) ** 2 * 8 / 3,
    )


def _quartets(pixels: Pixels, side: int) -> tuple[Array, Array, int]:
    """The sums and the counts of four touching blocks, on a lattice, and its step in pixels."""
    skip = int(np.sqrt(pixels.unit.size / SAMPLES) / side) | 1  # odd, to fall evenly on JPEG's blocks
    if skip > 1 and side <= 2:  # cheaper to read these few blocks than to sum them all
        lines = [
            (np.arange(0, n - 2 * side + 1, skip * side)[:, None] + np.arange(2 * side)).ravel()
            for n in pixels.unit.shape
        ]
        unit, valid = (a if a is None else a[lines[0]][:, lines[1]] for a in (pixels.unit, pixels.valid))
        parts, stride = Pixels(np.asarray(unit), valid, 0, 1).blocks(side), 2
    else:
        parts, stride = pixels.blocks(side), skip
    total, count = (
        np.array(
            [a[r : len(a) - 1 + r : stride, c : a.shape[1] - 1 + c : stride] for r, c in np.ndindex(2, 2)]
        )
        for a in parts
    )
    return total, count, skip * side


def _tile_medians(values: Array) -> Array:
    """At each place, the median of its 8 x 8 tile."""
    padded = np.pad(values, [(0, -n % 8) for n in values.shape], mode="symmetric")
    tiles = padded.reshape(len(padded) // 8, 8, -1, 8).swapaxes(1, 2).reshape(len(padded) // 8, -1, 64)
    return np.sort(tiles)[..., 31].repeat(8, axis=0).repeat(8, axis=1)[: len(values), : values.shape[1]]
