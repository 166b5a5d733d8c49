"""Quick tests of whether an image holds anything but noise, smooth light and one given boundary.

Scaled to one pixel, the variance of block means is the same for all large blocks of noise. Structure makes
it grow: about fourfold for each doubling of the block in a natural scene, and eightfold at an edge.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import Array
from . import masks
from .cells import UNCOVERED, blur
from .outline import CellOutline
from .steps import abruptness

SAMPLES = 256 * 256  # pixels that are looked at, up to four times as many
BLOCK = 8  # samples a side, beyond the reach of most noise's correlation
FEWEST_BLOCKS = 16  # along the shorter side
GROWTH = 1.7  # for a doubling of the block: 1 for white noise, 1.4 for noise blurred by 1.2 pixels
FEWEST = 16  # blocks, or runs of them, that a variance is read from
ROUNDING = 1 / 512  # of the range: the bands that eight bits leave in a noiseless ramp
STEP_WIDTH = 2  # blocks of smoothing: at 1, an outline through noise finds steps that it chose itself
SAMPLE = 4  # blocks of outline that give one independent reading
ERRORS = 3  # standard errors by which a statistic must pass its limit
BIMODAL = 0.76  # share of the variance between two classes: 0.64 if Gaussian, 0.75 if uniform
ALIKE = 0.5  # correlation of neighbouring pixels, which is 0 for tossed coins
KURTOSIS = 3.3  # of slopes: 3 in any Gaussian field, more where there are edges
TESTED = 0.25  # share of the image that can speak for the rest
TWO_LEVELS = 0.8  # share of the variance that a detailed mask must explain to need no judging, as pores do
BRIDGE = 3  # blocks over which ignored ones are filled in from the rest


def sampled(image: Array) -> Array:
    """Evenly spaced pixels, as far from one edge as from the other."""
    rows, columns = image.shape[:2]
    stride = max(
        min(int(np.sqrt(rows * columns / SAMPLES)), min(rows, columns) // (BLOCK * FEWEST_BLOCKS)), 1
    )
    return image[(rows - 1) % stride // 2 :: stride, (columns - 1) % stride // 2 :: stride]


def is_even(planes: Array, valid: Array, high: Array) -> bool:
    """Whether each side of `high` is one level and noise, in every channel and in its grain."""
    channels, grain, valid, high = _samples(planes, valid, high)
    side = _block(valid)
    kinds, pure = _kinds(valid, high, 2 * side), _runs(_kinds(valid, high, side))
    count = int(np.count_nonzero(kinds))
    if min(count, _count(pure)) < FEWEST:
        return False

    def scatter(image: Array) -> float:
        means = _blocks(image, 2 * side)
        within = (means[kinds == kind] for kind in (-1, 1))
        return float(sum(part.var() * part.size for part in within if part.size) / count * (2 * side) ** 2)

    return all(
        scatter(image) <= _limit(count) * _roughness(image, side, pure) for image in (*channels, grain)
    )


def is_smooth(planes: Array, valid: Array, high: Array) -> bool:
    """Whether each side of `high` is smooth light and noise that is independent from pixel to pixel.

    Only blocks clear of the outline are tested. If those are few, the rest must plainly be two levels.
    """
    clean = explained(planes, valid, high) > TWO_LEVELS
    channels, grain, valid, high = _samples(planes, valid, high)
    side = _block(valid)
    pure = {size: _runs(_kinds(valid, high, size)) for size in (max(side // 4, 1), side, 2 * side)}
    count, room = _count(pure[2 * side]), _count(_runs(_kinds(valid, valid, 2 * side)))
    if count < FEWEST or (count < TESTED * room and not clean):
        return False

    def flat_from(size: int, image: Array, rounding: float) -> bool:
        noise = max(_roughness(image, size, pure[size]), (2 * side * rounding) ** 2)
        return _roughness(image, 2 * side, pure[2 * side]) <= _limit(count) * noise

    # Neighbours share the differences that grain is made of, so it is flat only from larger blocks on.
    rounding = ROUNDING * max(float(np.ptp(channel[valid])) for channel in channels)
    return flat_from(side, grain, np.sqrt(rounding) / 2) and all(
        flat_from(min(pure), channel, rounding) for channel in channels
    )


def steps_up(planes: Array, valid: Array, high: Array) -> tuple[bool, bool]:
    """Whether brightness steps across the outline of `high`, not only slopes: at all, and all along."""
    channels, _, valid, high = _samples(planes, valid, high)
    side = max(_block(valid) // 2, 1)
    total, cover = _blocks(channels.mean(axis=0), side), _blocks(valid, side)
    cells = total + (1 - cover) * blur(total, BRIDGE) / np.maximum(blur(cover, BRIDGE), UNCOVERED)
    outline = CellOutline.of(_blocks(high, side) > 0.5, cover == 1)
    if not len(outline.length):  # finer than any light
        return True, True
    rises = outline.across(abruptness(cells, STEP_WIDTH))
    mean, spread = outline.mean(rises), float(rises.std())
    return mean > ERRORS * spread / float(np.sqrt(outline.length.sum() / SAMPLE)), mean > spread


def explained(planes: Array, valid: Array, high: Array) -> float:
    """The share of the variance that two levels explain, once values beyond them are pulled back to them."""
    channels, _, valid, high = _samples(planes, valid, high)
    grey, high = channels.mean(axis=0)[valid], high[valid]
    if high.all() or not high.any():
        return 0
    grey = grey.clip(*np.sort([np.median(grey[side]) for side in (high, ~high)]))
    return float(np.corrcoef(grey, high)[0, 1] ** 2) if np.ptp(grey) else 0


def crowd(planes: Array, valid: Array) -> Array | None:
    """The bright pixels, if objects too small and many to tell from noise by blocks make two clear levels."""
    half = int(np.sqrt(SAMPLES)) // 2
    middle = tuple(slice(max(n // 2 - half, 0), n - max(n // 2 - half, 0)) for n in valid.shape)
    seen = valid[middle]
    grey = np.where(seen, planes[middle].mean(axis=2, dtype=np.float32), 0)
    cut = masks.otsu(grey[seen])
    if cut == np.inf:
        return None
    values, high = grey[seen], grey > cut
    share = high[seen].mean()
    within = share * values[values > cut].var() + (1 - share) * values[values <= cut].var()
    changes = max(
        ((h[1:] != h[:-1]) & s[1:] & s[:-1]).sum() / seen.sum() for h, s in ((high, seen), (high.T, seen.T))
    )
    alike = 1 - changes / (2 * share * (1 - share))
    samples = values.size * (1 - alike) ** 2 + 1
    if alike < ALIKE or 1 - within / values.var() < BIMODAL + 1 / np.sqrt(samples):
        return None
    return np.asarray(planes.mean(axis=2, dtype=np.float32) > cut)


def has_edges(cells: Array, known: Array) -> bool:
    """Whether slopes have longer tails than in correlated noise, whose blotches can look like objects."""
    slopes = np.array(np.gradient(blur(cells, 1)))
    bends = np.array([np.gradient(slope, axis=axis) for axis, slope in enumerate(slopes)])
    slopes, bends = slopes[:, known].astype(float), bends[:, known].astype(float)
    power = np.mean(slopes**2, axis=1) + 1e-60
    kurtosis = np.mean(np.mean(slopes**4, axis=1) / power**2)
    # The squared frequency of the slopes says how many of them are independent.
    samples = known.sum() * np.mean(np.mean(bends**2, axis=1) / power) / np.pi + 1
    return bool(kurtosis > KURTOSIS + ERRORS * np.sqrt(24 / samples))


def _samples(planes: Array, valid: Array, high: Array) -> tuple[Array, Array, Array, Array]:
    """Samples of the (channels, rows, columns) values, of their grain, of `valid` and of `high`."""
    valid = sampled(valid)
    channels = np.where(valid, np.moveaxis(sampled(planes), 2, 0), 0).astype(np.float32)
    grain = np.sqrt(sum(map(np.abs, np.gradient(channels.mean(axis=0)))))
    whole = valid if valid.all() else ndimage.binary_erosion(valid, border_value=1)
    return channels, grain, whole, sampled(high)


def _block(image: Array) -> int:
    return int(np.clip(min(image.shape) // FEWEST_BLOCKS, 1, BLOCK))


def _blocks(image: Array, side: int) -> Array:
    """Means over whole squares, with what is left over shared between opposite edges."""
    rows, columns = (n // side for n in image.shape)
    top, left = (n % side // 2 for n in image.shape)
    slabs = image[top : top + rows * side, left : left + columns * side].reshape(rows, side, -1)
    return np.asarray(slabs.sum(axis=1, dtype=np.float32).reshape(rows, columns, side).sum(axis=2) / side**2)


def _kinds(valid: Array, high: Array, side: int) -> Array:
    """For each block, 1 or -1 if it is valid and wholly on the high or the low side, else 0."""
    return np.asarray((_blocks(valid & high, side) == 1).astype(int) - (_blocks(valid & ~high, side) == 1))


def _runs(kinds: Array) -> list[Array]:
    """Down and across, which runs of four blocks are all of one side."""
    return [np.abs(k[3:] + k[2:-1] + k[1:-2] + k[:-3]) == 4 for k in (kinds, kinds.T)]


def _count(runs: list[Array]) -> int:
    return sum(int(along.sum()) for along in runs)


def _limit(count: int) -> float:
    """The most that a variance read from so many blocks may grow by, if all is noise."""
    return float(GROWTH * (1 + ERRORS * np.sqrt(2 / count)))


def _roughness(image: Array, side: int, pure: list[Array]) -> float:
    """The variance per pixel, from third differences of block means, which smooth light does not move."""
    means = _blocks(image, side)
    differences = np.concatenate([np.diff(m, 3, axis=0)[runs] for m, runs in zip((means, means.T), pure)])
    return float(np.mean(differences**2) * side**2 / 20)  # 20 is the sum of the squares of 1, 3, 3, 1
