"""Quick tests of whether an image holds anything but noise, smooth light and one given boundary.

Scaled to one pixel, the variance of block means is the same for all large blocks of noise. Structure makes
it grow: about fourfold for each doubling of the block in a natural scene, and eightfold at an edge.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..base import Array
from ..geometry.blur import blur
from .cells import UNCOVERED, grey_of, grown
from .steps import abruptness, corners, slopes

SAMPLES = 256 * 256  # pixels that are looked at, up to four times as many
BLOCK = 8  # samples a side, beyond the reach of most noise's correlation
FEWEST_BLOCKS = 16  # along the shorter side
GROWTH = 1.7  # for a doubling of the block: 1 for white noise, 1.4 for noise blurred by 1.2 pixels
FEWEST = 16  # blocks, or runs of them, that a variance is read from
ROUNDING = 1 / 512  # of the range: the bands that eight bits leave in a noiseless ramp
STEP_WIDTH = 2  # blocks of smoothing: at 1, an outline through noise finds steps that it chose itself
FAINTEST = 0.1  # slope of a smoothed mask, 0.4 on the outline, down to which a place counts as on it
SAMPLE = 4  # blocks of outline that give one independent reading
ERRORS = 3  # standard errors by which a statistic must pass its limit
TESTED = 0.25  # share of the image that can speak for the rest
TWO_LEVELS = 0.8  # share of the variance that two levels explain if they are plain, as in pores
WIDEST, OUTSIDE = 0.05, 0.02  # a blur, over the shorter side, and the share of it that lies beyond its edge
BRIDGE = 3  # blocks over which ignored ones are filled in from the rest


def sampled(image: Array) -> Array:
    """Evenly spaced pixels, as far from one edge as from the other."""
    rows, columns = image.shape[:2]
    stride = max(
        min(int(np.sqrt(rows * columns / SAMPLES)), min(rows, columns) // (BLOCK * FEWEST_BLOCKS)), 1
    )
    return image[(rows - 1) % stride // 2 :: stride, (columns - 1) % stride // 2 :: stride]


class Sides:
    """Samples of (rows, columns, channels) planes, on the two sides of the mask `high`."""

    def __init__(self, planes: Array, valid: Array, high: Array) -> None:
        planes, missing = sampled(planes), ~sampled(valid)
        self.channels = np.moveaxis(planes, 2, 0).astype(np.float32, "C")
        self.channels[:, missing] = 0
        self.valid, self.high = ~grown(missing), np.ascontiguousarray(sampled(high))
        self.block = int(np.clip(min(missing.shape) // FEWEST_BLOCKS, 1, BLOCK))
        self._kinds: dict[int, Array] = {}

    def are_even(self) -> bool:
        """Whether each side is one level and noise, in every channel and in its grain."""
        side = self.block
        kinds = self.kinds(2 * side)
        count = int(np.count_nonzero(kinds))
        if min(count, _count(_runs(self.kinds(side)))) < FEWEST:
            return False

        def is_even(image: Array) -> bool:
            means = _blocks(image, 2 * side)
            within = (means[kinds == kind] for kind in (-1, 1))
            scatter = sum(part.var() * part.size for part in within if part.size) / count * (2 * side) ** 2
            return bool(scatter <= _limit(count) * self._roughness(image, side))

        return all(map(is_even, self.channels)) and is_even(self.grain)

    def are_smooth(self) -> bool:
        """Whether each side is smooth light and noise that is independent from pixel to pixel.

        Only blocks clear of the outline are tested. If those are few, the rest must plainly be two levels.
        """
        side = self.block
        count = _count(_runs(self.kinds(2 * side)))
        if count < FEWEST:
            return False

        def flat_from(size: int, image: Array, rounding: float) -> bool:
            noise = max(self._roughness(image, size), (2 * side * rounding) ** 2)
            return self._roughness(image, 2 * side) <= _limit(count) * noise

        rounding = ROUNDING * max(float(np.ptp(channel[self.valid])) for channel in self.channels)
        return (
            all(flat_from(max(side // 4, 1), channel, rounding) for channel in self.channels)
            # Neighbours share the differences that grain is made of, so it is flat only from larger blocks.
            and flat_from(side, self.grain, np.sqrt(rounding) / 2)
            and (count >= TESTED * _count(_runs(_blocks(self.valid, 2 * side) // 1)) or self.are_two_levels())
        )

    def have_wide_edge(self) -> bool:
        """Whether they are two smooth levels, but for a band in which one turns into the other."""
        near = np.abs(blur(self.high, WIDEST * min(self.high.shape)) - 0.5) < 0.5 - OUTSIDE
        clear = Sides(np.moveaxis(self.channels, 0, 2), self.valid & ~near, self.high)
        return clear.are_smooth() and self.are_two_levels() and all(self.step())

    def are_two_levels(self) -> bool:
        """Whether two levels explain most of the variance, once values beyond them are pulled back."""
        grey, high = self.grey[self.valid], self.high[self.valid]
        if high.all() or not high.any():
            return False
        grey = grey.clip(*np.sort([np.median(grey[side]) for side in (high, ~high)]))
        return bool(np.ptp(grey) and np.corrcoef(grey, high)[0, 1] ** 2 > TWO_LEVELS)

    def step(self) -> tuple[bool, bool]:
        """Whether brightness steps across the outline, and not only slopes: at all, and all along."""
        side = max(self.block // 2, 1)
        total, cover = _blocks(self.grey, side), _blocks(self.valid, side)
        cells = total + (1 - cover) * blur(total, BRIDGE) / np.maximum(blur(cover, BRIDGE), UNCOVERED)
        normal = slopes(blur(_blocks(self.high, side) > 0.5, 1)) / 2
        length = np.hypot(*normal)
        on = (length > FAINTEST) & corners(cover == 1)
        if not on.any():  # finer than any light
            return True, True
        rises = (abruptness(cells, STEP_WIDTH) * normal).sum(axis=0)[on] / length[on]
        mean, spread = float(np.average(rises, weights=length[on])), float(rises.std())
        return mean > ERRORS * spread / float(np.sqrt(length[on].sum() / SAMPLE)), mean > spread

    @cached_property
    def grey(self) -> Array:
        return grey_of(np.moveaxis(self.channels, 0, 2))

    @cached_property
    def grain(self) -> Array:
        return np.asarray(np.sqrt(sum(map(np.abs, np.gradient(self.grey)))))

    def kinds(self, side: int) -> Array:
        """For each block, 1 or -1 if it is valid and wholly on the high or the low side, else 0."""
        if side not in self._kinds:
            self._kinds[side] = np.trunc(_blocks(self._signs, side))
        return self._kinds[side]

    @cached_property
    def _signs(self) -> Array:
        return np.asarray((2 * self.high.view(np.int8) - 1) * self.valid, np.float32)

    def _roughness(self, image: Array, side: int) -> float:
        """The variance per pixel, from third differences of block means, which smooth light does not move."""
        means, pure = _blocks(image, side), _runs(self.kinds(side))
        differences = np.concatenate([np.diff(m, 3, axis=0)[runs] for m, runs in zip((means, means.T), pure)])
        return float(np.mean(differences**2) * side**2 / 20)  # 20 is the sum of the squares of 1, 3, 3, 1


def _blocks(image: Array, side: int) -> Array:
    """Means over whole squares, with what is left over shared between opposite edges."""
    rows, columns = (n // side for n in image.shape)
    top, left = (n % side // 2 for n in image.shape)
    slabs = image[top : top + rows * side, left : left + columns * side].reshape(rows, side, -1)
    lines = slabs.sum(axis=1, dtype=np.float32)
    return np.asarray(sum(lines[:, k::side] for k in range(side)) / side**2)


def _runs(kinds: Array) -> list[Array]:
    """Down and across, which runs of four blocks are all of one side."""
    return [np.abs(k[3:] + k[2:-1] + k[1:-2] + k[:-3]) == 4 for k in (kinds, kinds.T)]


def _count(runs: list[Array]) -> int:
    return sum(int(np.count_nonzero(along)) for along in runs)


def _limit(count: int) -> float:
    """The most that a variance read from so many blocks may grow by, if all is noise."""
    return float(GROWTH * (1 + ERRORS * np.sqrt(2 / count)))
