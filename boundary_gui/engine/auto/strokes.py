"""The user's rough strokes, snapped to the edges that they mean."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from .. import planar, tangles
from ..base import Array, Frame, InputError
from ..charts.tube import around
from . import ridge
from .evidence import Evidence
from .light import Light
from .noise import Noise
from .pixels import Pixels

DEPTH = 0.3  # of the width: how far to each side of an edge its levels are read
STRETCH = 2.0  # short, since a stroke may pass from a strong edge to a faint one
STIFFNESS = 0.7  # rows of misplacement that moving the path by one row is worth


def snap(pixels: Pixels, noise: Noise, stroke: Array, width: float, directed: bool) -> tuple[Evidence, Array]:
    """The strongest step within `width` of a stroke, and the levels beside it.

    Unless it is `directed`, the curve is reversed where that puts the high side inside.
    """
    stroke = tangles.clip(planar.subdivide(np.asarray(stroke, float), width), pixels.frame, width)
    if planar.arc(stroke)[-1] < 2:
        raise InputError("A trace must run for at least two pixels inside the image.")
    cell = max(width / 16, 1)
    tube = around([stroke], max(width / 6, 1)).eased(16)
    cells = int(np.ceil(1.6 * width / cell))
    rows, columns, u, v = tube.pixels(pixels.unit.shape, cells * cell, 1)
    keep = (np.abs(v) < cells * cell) & (True if pixels.valid is None else pixels.valid[rows, columns])
    place = ((v[keep] / cell + cells).astype(int).clip(0, 2 * cells - 1), u[keep])
    total, count = np.zeros((2, 2 * cells, len(tube.xy)))
    np.add.at(total, place, pixels.unit[rows, columns][keep])
    np.add.at(count, place, 1)
    total, count = (ndimage.uniform_filter1d(a, 3) for a in (total, count))
    offsets = (np.arange(2 * cells + 1) - cells) * cell
    depth = DEPTH * width / cell
    # Of two like edges, the nearer is meant.
    score = ridge.step_heights(total / np.maximum(count, 1e-9), count, depth) * np.exp(
        -0.5 * (offsets / width)[:, None] ** 4
    )
    charge = STIFFNESS * np.abs(score).max(axis=0).mean() / depth
    paths = {sign: ridge.best_path(sign * score, charge) for sign in ((1,) if directed else (1, -1))}
    sign = max(paths, key=lambda sign: paths[sign][0])
    path = paths[sign][1]
    beyond = sign * (np.arange(2 * cells)[:, None] + 0.5 - path)
    sides = [(np.abs(beyond) < 2 * depth) & ((beyond > 0) == high) for high in (False, True)]
    if not all(count[side].any() for side in sides):
        raise InputError("A trace must have pixels of the image on both of its sides.")
    low, high = (float(total[side].sum() / count[side].sum()) for side in sides)
    variance = noise.within(tube.nearest(noise.xy[:, 0], noise.xy[:, 1], width, cell) >= 0)
    bandwidth = float(
        np.clip(np.sqrt(variance / noise.variance) * noise.bandwidth(high - low), 1, max(width / 2, 1))
    )
    light = Light.even(pixels.unit.shape, low, max(high, low + 1e-6))
    smooth = ndimage.uniform_filter1d(offsets[path], 3, mode="wrap" if tube.closed[0] else "nearest")
    curve = tangles.clip(tube.trace(tube.at(smooth), 1.5, 0)[0][::sign], pixels.frame, width)
    leash = around([curve], 1.5), max(width / 2, 3 * bandwidth)  # or a stronger edge nearby would draw it off
    return Evidence(
        pixels, light, (variance, variance), noise.grain, bandwidth, stretch=STRETCH, leash=leash
    ), curve


def nearest_stretch(curves: list[Array], stroke: Array) -> tuple[int, Array]:
    """The curve that a stroke starts and ends nearest to, and the stroke directed as that curve is."""
    gaps = [
        np.hypot(*(planar.subdivide(xy[:, :2], 1)[:, None] - stroke[[0, -1]]).T).min(axis=1).sum()
        for xy in curves
    ]
    index = int(np.argmin(gaps))
    rows = planar.subdivide(curves[index], 1)
    first, last = (_nearest(rows, end) for end in stroke[[0, -1]])
    forward = last >= first
    if planar.is_closed(rows):  # of the two ways round, the stroke stands for the one that it lies closer to
        middle = planar.subdivide(stroke, 1)
        halfway = [(first + sign * (sign * (last - first) % len(rows)) // 2) % len(rows) for sign in (1, -1)]
        forward = np.argmin(np.hypot(*(rows[halfway, :2] - middle[len(middle) // 2]).T)) == 0
    return index, stroke if forward else stroke[::-1]


def splice(rows: Array, patch: Array, frame: Frame) -> Array:
    """A curve with the stretch between a patch's ends replaced. An end on the frame ends an open curve."""
    patch = np.tile(patch, 3)[:, : rows.shape[1]]  # a rough patch of an exact curve gets a band of no width
    if planar.is_closed(patch):
        return patch
    on_frame = (np.tile(patch[[0, -1], :2], 2) == frame).any(axis=1)
    rows = planar.subdivide(rows, 1.5)
    first, last = (_nearest(rows, end) for end in patch[[0, -1], :2])
    if planar.is_closed(rows):
        rest = np.roll(rows[:-1], -last - 1, axis=0)[: (first - last - 1) % (len(rows) - 1)]
        return np.concatenate([patch, rest, patch[:1]])
    return np.concatenate(
        [rows[: 0 if on_frame[0] else first], patch, rows[len(rows) if on_frame[1] else last + 1 :]]
    )


def _nearest(rows: Array, place: Array) -> int:
    return int(np.hypot(*(rows[:, :2] - place).T).argmin())
