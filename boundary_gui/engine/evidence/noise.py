"""How much a sum over many pixels varies, read from the image before any boundary is known.

Chequerboard differences of block means ignore smooth light and most edges. Scaled to one pixel, their
variance is flat in the block's side for independent noise, climbs to a plateau for correlated noise, and
climbs again at the size of the objects. The plateau is the long-run variance, which every likelihood uses.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base import TINY, Array
from .mirror import Mirror
from .sample import Sample

SIDES = (1, 2, 4, 8, 16, 32)  # of the blocks
FEWEST_ACROSS, FEWEST_BLOCKS = 4, 64  # that an image must hold for a side to be used
SAMPLES = 1 << 14  # differences at each side: a variance to about 1%
QUARTET = 4  # blocks to a difference
TILE = 8  # differences a side, among which an outlier is judged
OUTLIER = 5.5  # in median sizes of a difference; 3.7 standard deviations if Gaussian
LEAST_VARIANCE = 1e-7  # on the unit scale; below that of 8-bit rounding, and keeps divisions finite
MOST_VARIANCE = 0.25  # of any values from 0 to 1

# The growth of the variance for a doubling of the side.
WHITE = 1.15  # below this, pixels are independent
LEVELLING = 3.0  # below this, the plateau is near
FEATURELESS = 20  # above this, blocks are finer than anything in the image, as when it was enlarged
CHANCE = 2.5  # standard errors of the first growth, which in a small image can pass WHITE by luck
# Set on simulated correlated noise: the climb that is left is CLIMB * (last growth) ** CLIMB_POWER.
CLIMB, CLIMB_POWER = 1.1, 0.55
SHORTFALL = 1.4  # at its plateau, correlated noise still shows about 1/1.4 of its long-run variance
SURELY_NOISE = 2  # index of the side up to which a plateau is too fine to be made of objects
GAUSSIAN_TAIL = 2.2  # mean square over median square
SPARSE = 3.0  # times that it must grow to show objects; correlated noise of seven kinds reached 1.3
FADING = 2.0  # and times that it must fall again by the plateau
FREQUENCY = 6  # differences of blocks of side s see a squared frequency of about this over s squared
MOST_WHITENING = 3  # stronger filters ring

SEPARATION = 3.2  # standard deviations of smoothed noise from either level to their midpoint
PATCHES = 5  # a side, within which the noise is taken to be even
PATCH_ERRORS = 4  # a patch's variance is lowered by this over the root of its count: three standard errors
PRIOR_READINGS = 30  # that speak for the whole image's variance, when that of a part is asked for
EVEN = 1e-3  # spreads that differ by less than this share are equal


@dataclass(frozen=True, eq=False)
class NoiseProfile:
    variance: float  # of a sum over many pixels, per pixel
    coarse: float  # the most that it can be, if all that the image shows is noise
    grain: float  # about how many pixels wide one independent sample is
    whitening: float  # c such that 1 - c * Laplacian undoes as much of the correlation as is safe
    xy: Array  # (M, 2): places across the image, with a noisy reading at each
    readings: Array  # of the variance
    cubes: Array  # and of the third cumulant
    mirror: Mirror  # in which it was measured
    mirrored: Sample  # the image there, which keeps its blocks for the search

    def bandwidth(self, contrast: float) -> float:
        return bandwidth(float(np.sqrt(self.variance * self.loudest)), contrast)

    def within(self, chosen: Array) -> float:
        """The variance at the `chosen` ones of `xy`, drawn towards the whole image's if they are few."""
        return self._total(chosen) / (int(chosen.sum()) + PRIOR_READINGS)

    def skew(self, chosen: Array) -> float:
        """The third cumulant over the variance, at the `chosen` ones of `xy`."""
        cubes = self.cubes[chosen]
        clear = max(abs(cubes.sum()) - np.sqrt(cubes @ cubes), 0)  # less its standard error
        return float(np.copysign(clear, cubes.sum()) / self._total(chosen))

    def _total(self, chosen: Array) -> float:
        return float(self.readings[chosen].sum() + PRIOR_READINGS * self.variance)

    @cached_property
    def _patches(self) -> Array:
        """The least that the variance can be in each of a few patches of the image."""
        across, down = (self.xy * PATCHES // (self.xy.max(axis=0, initial=0) + 1)).T
        count, total = (np.bincount(down * PATCHES + across, w, PATCHES**2) for w in (None, self.readings))
        least = total / (count + PATCH_ERRORS * np.sqrt(count) + 1)
        return np.asarray(least, np.float32).reshape(PATCHES, PATCHES)

    @property
    def loudest(self) -> float:
        return max(float(self._patches.max()), self.variance)

    def nearby(self, x: Array, y: Array) -> Array:
        """The least that the variance can be at some places."""
        corner = self.xy.max(axis=0, initial=0) + 1
        across, down = (
            np.minimum(axis * PATCHES // n, PATCHES - 1).astype(int) for axis, n in zip((x, y), corner)
        )
        return np.asarray(self._patches[down, across])


def bandwidth(variance: float, contrast: float) -> float:
    """The least Gaussian smoothing that keeps two levels this far apart distinct."""
    return float(SEPARATION * np.sqrt(variance / np.pi) / max(contrast, TINY))


def balance(ratio: float) -> float:
    """Where between two levels a value favours neither, if the spread grows linearly by `ratio` between.

    This is the quasi-likelihood's answer: exact for speckle, and close for photon counts.
    """
    return 0.5 if abs(ratio - 1) < EVEN else float((ratio * np.log(ratio) / (ratio - 1) - 1) / (ratio - 1))


def measure(sample: Sample) -> NoiseProfile:
    mirror = Mirror.of(sample.sums, sample.seen)
    seen = None if sample.seen is None else mirror.image(sample.seen)
    sample = replace(sample, sums=mirror.image(sample.sums), seen=seen)
    fits = min(min(sample.shape) / FEWEST_ACROSS, np.sqrt(sample.sums.size / FEWEST_BLOCKS))
    found = [_Differences.of(sample, side) for side in SIDES if side <= max(fits, 1)]
    squares = [each.squares for each in found]
    variances = np.array([max(s.mean(), LEAST_VARIANCE) if len(s) else MOST_VARIANCE for s in squares])
    growth = variances[1:] / variances[:-1]
    level, climb = _plateau(growth, len(squares[:2][-1]))
    if level > SURELY_NOISE and _sparse(squares[: level + 1]):
        level, climb = 1, 1
    variance = climb * float(variances[level])
    # At no side may the filter lift the variance past the plateau, so half of what would is taken.
    room = [(variance / variances[k] - 1) * SIDES[k] ** 2 / FREQUENCY / 2 for k in range(level)]
    whitening = float(np.clip(min(room), 0, MOST_WHITENING)) if level > 1 else 0
    # Unless it began level, the climb may go on past the largest blocks.
    onward = growth[-1:].clip(1, LEVELLING).prod() if level else 1
    coarse = max(variance, SHORTFALL * float(variances.max() * onward))
    grain = max(SIDES[level] / 2, 1)
    readings = mirror.places(found[level].xy), climb * squares[level], climb * found[level].cubes
    return NoiseProfile(variance, coarse, grain, whitening, *readings, mirror, sample)


def _plateau(growth: Array, count: int) -> tuple[int, float]:
    """Which side's variance to take, and the factor by which it has still to climb.

    The first growth rests on `count` differences.
    """
    if not len(growth) or growth[0] < max(WHITE, 1 + CHANCE * np.sqrt(2 / max(count, 1))):
        return 0, 1
    levelling = growth < LEVELLING
    # A small image may have no room for the blocks at which a growth that is falling fast would level off.
    if len(growth) > 1 and (np.diff(growth) < 0).all():
        levelling[-1] |= growth[-1] ** 2 < LEVELLING * growth[-2]
    if not len(slow := np.flatnonzero(levelling)):
        # The image is structure at every scale, and only its finest part is taken for noise.
        return 1 + int(np.cumprod(growth[1:] > FEATURELESS).sum()), 1
    level = int(slow[0]) + 1
    # The climb is at most the next growth, which has objects in it.
    climb = min([CLIMB * growth[level - 1] ** CLIMB_POWER, *WHITE * growth[level : level + 1]])
    return level, float(max(climb, 1))


def _sparse(squares: list[Array]) -> bool:
    """Whether differences have their longest tails at some middle side, as at the edges of objects.

    Those of noise only shorten as the blocks grow, and those of a patch of grain stay long.
    """
    nonzero = (each[each > TINY * each.max(initial=0)] for each in squares)
    tails = [each.mean() / np.median(each) for each in nonzero if len(each)]
    return bool(tails and max(tails) > max(SPARSE * max(tails[0], GAUSSIAN_TAIL), FADING * tails[-1]))


@dataclass(frozen=True, eq=False)
class _Differences:
    """Chequerboard differences of blocks of one side, spread over the image."""

    xy: Array
    means: Array  # of the four blocks of each
    weight: Array  # scales a squared difference to one pixel
    squares: Array
    limit: Array  # that they are held to

    @staticmethod
    def of(sample: Sample, side: int) -> _Differences:
        total, count, step = _quartets(sample, side)
        whole = count.min(axis=0) > 0
        count = np.maximum(count, 1)
        means, weight = total / count, whole / (1 / count).sum(axis=0)
        squares = limit = (means[0] - means[1] - means[2] + means[3]) ** 2 * weight
        if squares.any():  # edges are outliers, but a noisier part of the image is not
            usual = np.median(squares[squares > TINY * squares.max()])
            limit = OUTLIER**2 * np.maximum(usual, _tile_medians(squares))
        kept = np.flatnonzero(whole)
        xy = np.stack(np.divmod(kept, whole.shape[1])[::-1], axis=1) * step + side
        facts = (each.take(kept) for each in (weight, np.minimum(squares, limit), limit))
        return _Differences(xy, means.reshape(QUARTET, -1).take(kept, axis=1), *facts)

    @property
    def cubes(self) -> Array:
        """The third k-statistic of the four blocks, scaled to one pixel; an edge through them adds none."""
        most = np.sqrt(self.limit / self.weight)
        apart = np.clip(self.means - self.means.mean(axis=0), -most, most)
        unbiased = QUARTET**2 / ((QUARTET - 1) * (QUARTET - 2))
        return np.asarray(unbiased * (apart * apart * apart).mean(axis=0) * (QUARTET * self.weight) ** 2)


def _quartets(sample: Sample, side: int) -> tuple[Array, Array, int]:
    """The sums and the counts of four touching blocks, as (4, rows, columns), and their step in pixels."""
    skip = int(np.sqrt(sample.sums.size / SAMPLES) / side) | 1  # odd, to fall evenly on JPEG's blocks
    if skip > 1 and side <= 2:  # cheaper to read these few blocks than to sum them all
        rows, columns = (
            (np.arange(0, n - 2 * side + 1, skip * side)[:, None] + np.arange(2 * side)).ravel()
            for n in sample.shape
        )
        seen = None if sample.seen is None else sample.seen[rows][:, columns]
        parts, stride = replace(sample, sums=sample.sums[rows][:, columns], seen=seen).blocks(side), 2
    else:
        parts, stride = sample.blocks(side), skip
    total, count = (
        np.array(
            [a[r : len(a) - 1 + r : stride, c : a.shape[1] - 1 + c : stride] for r, c in np.ndindex(2, 2)]
        )
        for a in parts
    )
    return total, count, skip * side


def _tile_medians(values: Array) -> Array:
    """At each place, the lower median of its tile."""
    padded = np.pad(values, [(0, -n % TILE) for n in values.shape], mode="symmetric")
    rows = len(padded) // TILE
    tiles = padded.reshape(rows, TILE, -1, TILE).swapaxes(1, 2).reshape(rows, -1, TILE**2)
    medians = np.sort(tiles)[..., TILE**2 // 2 - 1]
    return medians.repeat(TILE, axis=0).repeat(TILE, axis=1)[: len(values), : values.shape[1]]
