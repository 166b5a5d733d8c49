"""Single curves of strongest step, by dynamic programming: fronts across the image, and rings."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..base import Array
from ..progress import report

MOVES = np.arange(-3, 4)  # places that a path may shift at each stage
CLIMB_CHARGE = 0.4  # for each cell that a front climbs, on the scale of `steps`, where clutter is about 1
RING_CHARGE = 0.1  # for each squared place that a ring moves in or out
CENTRES = np.linspace(0.2, 0.8, 7)  # of rings, along each side of the image
ANGLES = (np.arange(32) + 0.5) * 2 * np.pi / 32
RADII = 40  # evenly spaced in the logarithm, so that a ring's charge does not depend on its size
SMALLEST, LARGEST = 0.06, 0.5  # radius, over the image's shorter and its longer side
STRONGEST = 2.0  # step that counts, so that a ring gains more by being whole than from one strong arc
SIZE_POWER = 0.25  # of the radius, that weighs a ring's mean step: small rings fit clutter more easily
LAP = 8  # angles before and after a whole turn, that let a path forget its ends so that it all but closes
ROUNDING = 0.5  # angles of smoothing, that take the steps between radii off a ring
OFF_TIES = 1.001  # stretches the cells about the middle, so that a front meets no centre, whichever way is up


def best_paths(score: Array, charges: Array) -> Array:
    """For scores (stages, places, problems), the (stages, problems) places of greatest sum less charges.

    `charges` are those of `MOVES`.
    """
    report()
    reach, (stages, places, problems) = MOVES[-1], score.shape
    total = np.full((stages, places + 2 * reach, problems), -np.inf, np.float32)
    total[:, reach:-reach] = score
    total = total.reshape(stages, -1)
    # A view of the totals so far under each move, so that one stage of all the problems is three operations.
    shifted = sliding_window_view(total, places * problems, axis=1)[:, ::problems]
    costs = charges.astype(np.float32)[:, None]
    for before, now in zip(shifted, total[1:, reach * problems : -reach * problems]):
        now += np.maximum.reduce(before - costs)
    moves = MOVES * problems
    path = [total[-1].reshape(-1, problems).argmax(axis=0) * problems + np.arange(problems)]
    for stage in total[-2::-1]:
        path.append(path[-1] + moves[(stage[path[-1] + moves[:, None]] - costs).argmax(axis=0)])
    return np.asarray(np.array(path[::-1]) // problems - reach)


def fronts(steps: Array) -> dict[str, Array]:
    """For (fields, 2, ...) steps, each field's best front with its high side below, above, right and left.

    A front is given as how far each cell lies on its high side.
    """
    found: dict[str, Array] = {}
    for axis, names in enumerate((("below", "above"), ("right", "left"))):
        rise = np.moveaxis(steps[:, axis], (0, axis + 1), (2, 1))
        paths = best_paths(np.concatenate([rise, -rise], axis=2), CLIMB_CHARGE * np.abs(MOVES))
        ends = np.concatenate([paths[:1], paths, paths[-1:]]).T.astype(np.float32)
        # A line of cells lies between two stages. Both heights and places are from the middle.
        heights = (ends[:, 1:] + ends[:, :-1] + 1 - rise.shape[1]) / 2
        places = (np.arange(rise.shape[1] + 1, dtype=np.float32) - rise.shape[1] / 2) * OFF_TIES
        beyond = np.expand_dims(places, 1 - axis) - np.expand_dims(heights, axis + 1)
        found |= dict(zip(names, (beyond[: len(steps)], -beyond[len(steps) :])))
    return found


def rings(steps: Array, lines: Array) -> list[Array]:
    """The best star-shaped rings of a step up outwards, a step down, a bright line and a dark line.

    A ring is given as how far each cell lies inside it.
    """
    height, width = shape = steps.shape[1:]
    centres = np.rint(np.meshgrid(CENTRES * (height - 1), CENTRES * (width - 1))).reshape(2, -1)
    radii = np.geomspace(SMALLEST * min(shape), LARGEST * max(shape), RADII)
    rises, bends = _round_centres(steps, lines, centres, radii)
    score = np.concatenate([rises, -rises, bends, -bends], axis=2)
    paths = best_paths(np.concatenate([score[-LAP:], score, score[:LAP]]), RING_CHARGE * MOVES**2)[LAP:-LAP]
    gains = np.take_along_axis(score, paths[:, None], axis=1)[:, 0]
    net = (gains - RING_CHARGE * (paths - np.roll(paths, 1, axis=0)) ** 2).sum(axis=0)
    worth = (net * radii[paths].mean(axis=0) ** SIZE_POWER).reshape(4, -1)
    by_kind = radii[paths].T.reshape(*worth.shape, -1)
    return [_inside(own[best], centres[:, best], shape) for own, best in zip(by_kind, worth.argmax(axis=1))]


def _round_centres(steps: Array, lines: Array, centres: Array, radii: Array) -> list[Array]:
    """The outward part of each field, as (angles, radii, centres). It is 0 beyond the frame."""
    height, width = steps.shape[1:]
    outward = np.array([np.sin(ANGLES), np.cos(ANGLES)], np.float32)
    offsets = np.rint(outward[..., None, None] * radii[:, None])
    y, x = offsets.astype(np.int32) + centres[:, None, None].astype(np.int32)
    seen = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    places = (y * width + x) * seen + height * width * np.arange(len(ANGLES))[:, None, None]
    twice_outward = (outward[:, None] * outward).reshape(4, -1)
    by_angle = outward.T @ steps.reshape(2, -1), twice_outward.T @ lines.reshape(4, -1)
    return [field.take(places).clip(-STRONGEST, STRONGEST) * seen for field in by_angle]


def _inside(radii: Array, centre: Array, corners: tuple[int, ...]) -> Array:
    y, x = np.indices([n + 1 for n in corners], np.float32) - (centre + 0.5).astype(np.float32)[:, None, None]
    radii = ndimage.gaussian_filter1d(radii, ROUNDING, mode="wrap")
    # Two turns, since angles are negative above the centre.
    turns = np.concatenate([ANGLES - 2 * np.pi, ANGLES])
    reach = np.interp(np.arctan2(y, x), turns, np.tile(radii, 2))
    return np.asarray(reach - np.sqrt(y * y + x * x), np.float32)
