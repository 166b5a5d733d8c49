"""Single curves of strongest step, by dynamic programming: fronts across the image, and rings."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..base import Array
from ..progress import report

MOVES = np.arange(-3, 4)  # places that a path may shift at each stage
FRONT_CHARGE = 0.4  # for each cell that a front climbs, on the scale of `steps`, where clutter is about 1
RING_CHARGE = 0.2  # for each squared place that a ring moves in or out
CENTRES = np.linspace(0.2, 0.8, 7)  # of rings, along each side of the image
ANGLES = (np.arange(64) + 0.5) * 2 * np.pi / 64
RADII = 56  # evenly spaced in the logarithm, so that a ring's charge does not depend on its size
SMALLEST, LARGEST = 0.06, 0.5  # radius, over the image's shorter and its longer side
STRONGEST = 2.0  # step that counts, so that a ring gains more by being whole than from one strong arc
SIZE_POWER = 0.25  # of the radius, that weighs a ring's mean step: small rings fit clutter more easily


def best_paths(score: Array, charges: Array) -> Array:
    """For scores (stages, problems, places), the (stages, problems) places of greatest sum less charges.

    `charges` are those of `MOVES`.
    """
    reach, places = MOVES[-1], score.shape[2]
    total = np.pad(score.astype(np.float32), ((0, 0), (0, 0), (reach, reach)), constant_values=-np.inf)
    shifted = sliding_window_view(total, places, axis=2).swapaxes(1, 2)  # a view, so it follows the totals
    costs = charges.astype(np.float32)[:, None, None]
    report()
    for before, now in zip(shifted, total[1:, :, reach:-reach]):
        now += (before - costs).max(axis=0)
    path, problems = [total[-1].argmax(axis=1)], np.arange(score.shape[1])[:, None]
    for stage in total[-2::-1]:
        origins = stage[problems, path[-1][:, None] + MOVES]
        path.append(path[-1] + MOVES[(origins - charges).argmax(axis=1)])
    return np.asarray(path[::-1] - reach)


def fronts(steps: Array) -> dict[str, Array]:
    """The high side of the best front with that side below, above, to the right and to the left."""
    found: dict[str, Array] = {}
    for axis, names in enumerate((("below", "above"), ("right", "left"))):
        rise = np.moveaxis(steps[axis], axis, 1)
        between = (rise[:, 1:] + rise[:, :-1]) / 2  # a front runs between cells, whichever way is up
        paths = best_paths(np.stack([between, -between], axis=1), FRONT_CHARGE * np.abs(MOVES))
        beyond = np.arange(rise.shape[1]) > paths.T[..., None]
        found |= {name: np.moveaxis(high, 1, axis) for name, high in zip(names, (beyond[0], ~beyond[1]))}
    return found


def rings(field: Array, known: Array) -> tuple[Array, Array]:
    """The insides of the best star-shaped rings along which `field` is positive, and negative.

    The field is `steps`, read outwards, or `lines`.
    """
    height, width = known.shape
    centres = np.array(np.meshgrid(CENTRES * (height - 1), CENTRES * (width - 1))).reshape(2, -1)
    radii = np.geomspace(SMALLEST * min(known.shape), LARGEST * max(known.shape), RADII)
    outward = np.array([np.sin(ANGLES), np.cos(ANGLES)])[..., None, None]
    y, x = np.rint(centres[:, None, :, None] + outward * radii).astype(int)
    seen = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    score = (field * known)[..., y * seen, x * seen] * seen
    while score.ndim > y.ndim:
        score = (score * outward).sum(axis=-4)
    score = score.clip(-STRONGEST, STRONGEST)
    return _ring(score, centres, radii, known.shape), _ring(-score, centres, radii, known.shape)


def _ring(score: Array, centres: Array, radii: Array, shape: tuple[int, ...]) -> Array:
    # Half a turn before and after lets the path forget its ends, so that it all but closes.
    half = len(ANGLES) // 2
    twice = np.pad(score, ((half, half), (0, 0), (0, 0)), mode="wrap")
    paths = best_paths(twice, RING_CHARGE * MOVES**2)[half:-half]
    gains = np.take_along_axis(score, paths[..., None], axis=2)[..., 0]
    net = (gains - RING_CHARGE * (paths - np.roll(paths, 1, axis=0)) ** 2).sum(axis=0)
    best = np.argmax(net * radii[paths].mean(axis=0) ** SIZE_POWER)
    radius = ndimage.gaussian_filter1d(radii[paths[:, best]], 1, mode="wrap")
    y, x = np.indices(shape) - centres[:, best, None, None]
    return np.asarray(np.hypot(y, x) < np.interp(np.arctan2(y, x), ANGLES, radius, period=2 * np.pi))
