"""From a rough mask of bright objects to the pixels of each.

An object ends where it has fallen to half of its own level, above the ground round it. For a dome, such as
a sphere seen through, that is the level of its flank: half of its peak would lie far inside it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base import MEDIAN_DEVIATION, TINY, Array
from ..evidence.noise import bandwidth
from ..geometry.blur import blur
from ..geometry.surface import extend
from ..progress import report
from .watershed import hills

# Set on real nuclei, and on simulated particles: flat, domed and bright-rimmed.
NECK = 0.9  # of the lower hill's top, in depth times brightness, below which a pass parts two objects
DARK = 0.8  # of the level round it, below which a line is dark
FLANK = 1 / 3  # the quantile of an object's values that is its level
FAINTEST = 0.2  # of the usual contrast, that an object which the mask missed must have
FAINT_NECK = 0.6  # as NECK, in brightness alone, between such an object and its neighbour's glow
# In radii of the usual object:
GRAIN = 0.15  # of the smoothing that hides an object's inner texture
GROUND = 2  # of the smoothing of the ground
GROWTH = 0.6  # of its own radius, that an object may reach beyond the mask

ERRORS = 8  # standard deviations of the ground by which a missed object must stand out
LEAST_SMOOTHING = 0.6  # pixels
ROUNDS = 3  # of reading levels and moving outlines; more change nothing


@dataclass(frozen=True, eq=False)
class Extents:
    labels: Array
    excess: Array  # how far each pixel's surroundings rise above its object's level


def extents(values: Array, mask: Array, seen: Array, variance: float) -> Extents:
    """`variance` is the noise's. The mask must have `seen` pixels on both of its sides."""
    values, radius = extend(values, seen), _radius(mask)
    away = ndimage.distance_transform_edt(~mask)
    clear = seen & (away >= min(radius / 2, np.median(away[seen & ~mask])))
    above = values - _mean(values, clear, GROUND * radius)
    contrast = float(np.median(above[mask & seen]))
    smoothing = max(min(bandwidth(variance, contrast), radius / 3), LEAST_SMOOTHING)
    rise = blur(above, smoothing)
    mask = mask | _missed(blur(above, max(smoothing, GRAIN * radius)), mask, clear, contrast)

    labels = told_apart(mask, rise)
    away, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    zones = labels[tuple(nearest)]
    room = away < GROWTH * np.sqrt(np.bincount(labels.ravel()) / np.pi)[zones] + 1
    core, grown = ndimage.binary_erosion(mask, border_value=1), mask
    for _ in range(ROUNDS):
        report()
        level = _quantiles(rise[grown], zones[grown], int(labels.max()))[zones]
        grown = core | (room & (rise > level / 2))
    grown = ndimage.binary_propagation(mask & grown, mask=grown)
    gaps, _ = ndimage.label(~grown)
    enclosed = np.bincount(gaps.ravel(), (rise < level / 4).ravel()) == 0  # only dimmer, and not ground
    grown |= enclosed[gaps] & (gaps > 0)
    return Extents(told_apart(grown, rise), np.maximum(_mean(rise, grown, 1) - level, 0) * grown)


def told_apart(mask: Array, rise: Array | None = None) -> Array:
    """Labels from 1 for a mask's objects, parted at its necks and wherever the `rise` above ground dips."""
    if mask.all() or not mask.any():
        return mask.astype(np.int32)
    depth, level = ndimage.distance_transform_edt(mask), np.ones(())
    if rise is not None:
        level = _mean(rise, mask, max(GRAIN * _radius(mask), 1)).clip(TINY)
        # A dark line that comes in from the outline is as good as a notch. A dark spot within is not.
        notched = ndimage.binary_propagation(~mask, mask=~mask | (rise < DARK * level))
        depth = (depth + ndimage.distance_transform_edt(~notched)) / 2
    return hills(blur(depth, 1) * level, mask, NECK)


def _radius(mask: Array) -> float:
    """Of the usual object: a disc's pixels lie a third of its radius deep, on average."""
    return float(3 * ndimage.distance_transform_edt(mask)[mask].mean())


def _mean(values: Array, where: Array, width: float) -> Array:
    """The Gaussian mean of the chosen pixels; of all of them, where none is near."""
    total, count = (blur(a, width) for a in (values * where, where))
    return np.asarray((total + TINY * values[where].mean()) / (count + TINY))


def _missed(rise: Array, mask: Array, clear: Array, contrast: float) -> Array:
    """The upper halves of the hills that stand out from the `clear` ground, but are not in the mask."""
    scatter = np.median(np.abs(rise[clear] - np.median(rise[clear]))) / MEDIAN_DEVIATION
    least = max(FAINTEST * contrast, ERRORS * scatter, TINY)
    labels = hills(rise, rise > least / 2, FAINT_NECK)
    tops = np.zeros(labels.max() + 1)
    np.maximum.at(tops, labels[labels > 0], rise[labels > 0])
    tops[labels[mask]] = 0
    return np.asarray((tops > least)[labels] & (rise > tops[labels] / 2))


def _quantiles(values: Array, labels: Array, count: int) -> Array:
    """The level of each label from 0 to `count`."""
    sizes = np.bincount(labels, minlength=count + 1)
    ranked = np.append(values[np.lexsort((values, labels))], 0)
    return np.asarray(ranked[np.cumsum(sizes) - sizes + (FLANK * sizes).astype(int)])
