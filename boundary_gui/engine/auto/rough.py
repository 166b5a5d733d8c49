"""The `rough` family: a random walk with rare jumps, summed exactly by the forward-backward algorithm."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from .. import planar, tangles
from ..base import Array
from ..charts.tube import Tube, around
from ..progress import report
from .evidence import Evidence
from .proposal import STEP, Proposal, outline
from .shapes import Problem
from .sites import OVERLAP, Strip
from .topology import Way

SPREADS = np.array([0.02, 0.25, 0.5, 1, 2, 3, 4.5, 7, 11])  # of a step from one column to the next, in cells
JUMPS = 3.0  # expected along a horizon
TRIAL = 512  # columns on which the spread is chosen
MOST_CELLS = 4e6  # to one side of a horizon, in all its columns


def propose(evidence: Evidence, way: Way | None, problem: Problem) -> Proposal:
    # A soft edge that stands well clear of the noise lies between rows, where the upright walk cannot go.
    if evidence.blur and np.ptp(evidence.light.means) ** 2 > 4 * max(evidence.variances):
        way = None
    return (way and _upright(evidence, problem.tube, way)) or _in_tube(problem, evidence.bandwidth)


def _in_tube(problem: Problem, bandwidth: float) -> Proposal:
    """The walk about a far smoother curve than the spline, whose own wiggles it must then pay for."""
    tube, skip = problem.tube, max(round(bandwidth / 4 / problem.strip.step), 1)
    strip = Strip(
        problem.strip.gain[:, problem.strip.gain.shape[1] // 2 % skip :: skip], problem.strip.step * skip
    )
    width, mode = 2.5 * len(tube.xy) / problem.dimension, "wrap" if tube.closed[0] else "constant"
    wiggle = tube.xy if tube.closed[0] else tube.xy - np.linspace(tube.xy[0], tube.xy[-1], len(tube.xy))
    for _ in range(2):
        wiggle = wiggle - ndimage.gaussian_filter1d(wiggle, width, axis=0, mode=mode)
    heights = np.rint((wiggle * tube.normal).sum(axis=1) / strip.step).astype(int)
    # That smoother curve has seen every column: it keeps a circle's worth of freedom and a share of the rest.
    return replace(walk(tube, strip, heights - np.roll(heights, 1)), charge=7 + 0.4 * problem.dimension)


def _upright(evidence: Evidence, tube: Tube, way: Way) -> Proposal | None:
    """The walk in the image's own columns and rows, where a jump is a vertical edge. None for an overhang."""
    axis, spacing = abs(way[1]), max(evidence.grain, round(evidence.blur))
    centre = tangles.clip(tube.trace(tube.xy, STEP, 2 * STEP)[0], evidence.pixels.frame, 2 * STEP)
    centre[[0, -1], 1 - axis] = centre[[0, -1], 1 - axis].round()
    lattice = around([centre], spacing, way)
    lattice.xy[:, axis] = lattice.xy[:, axis].round()
    heights, near = lattice.xy @ way, 2 * int(2 * evidence.bandwidth / spacing) + 3
    swing = (ndimage.maximum_filter1d(heights, near) - ndimage.minimum_filter1d(heights, near)).max()
    cells = int(max(min(evidence.reach + swing, MOST_CELLS / len(heights)), evidence.reach))
    # Gains count from the tube's centre line, which may cross a column more than once.
    turned = np.array([way, (way[1], -way[0])]).T
    u, height, turn = planar.crossings([centre @ turned], lattice.xy @ turned[:, 1])
    cell = np.rint(height - heights[u]).astype(int)
    if lattice.spacing[0] < spacing / 2 or len(u) > 1.2 * len(heights) or np.abs(cell).max(initial=0) > cells:
        return None
    strip = evidence.strip(lattice, cells, cells, evidence.reach)
    origin = float(-turn @ strip.gain[u, cell + cells])
    offer = walk(lattice, strip, np.diff(heights, prepend=heights[0]).astype(int))
    return replace(offer, gain=offer.gain - origin, held_out=offer.held_out - origin)


def walk(tube: Tube, strip: Strip, shift: Array) -> Proposal:
    """The walk's pointwise median. Column u's cells start `shift[u]` cells beyond the previous column's."""
    count, cells = strip.gain.shape
    extra = min(OVERLAP, count) * int(tube.closed[0])
    order = np.arange(-extra, count + extra) % count
    peak = strip.gain.max(axis=1)
    like = np.exp(np.maximum(strip.gain - peak[:, None], -40))[order]
    jump = min(JUMPS / count, 0.02) if tube.way else 1e-12  # in a tube, a jump would be a spike
    shift, trial = shift[order], slice(max(len(order) - TRIAL, 0) // 2, (len(order) + TRIAL) // 2)
    # Wide steps cost more to try, so they are tried only if the widest of the narrow ones wins.
    for spreads in (SPREADS[:5], SPREADS[4:]):
        best = spreads[_forward(like[trial, None], shift[trial], _kernels(spreads), jump)[1].argmax()]
        if best < spreads[-1]:
            break
    # Tilting by the swept area and back gives that area's variance, as a second difference of the evidence.
    tilt = 0.5 / np.sqrt(count * cells)
    lean = np.exp(np.outer((0, tilt, -tilt), np.arange(cells) - cells // 2))
    tilted = like[:, None] * lean.astype(np.float32)
    tilted[:extra], tilted[extra + count :] = like[:extra, None], like[extra + count :, None]
    ahead, evidence = _forward(tilted, shift, _kernels(np.full(3, best)), jump)
    ahead = ahead[:, 0]
    behind = _forward(like[::-1, None], -np.roll(shift, -1)[::-1], _kernels(np.full(1, best)), jump)[0][
        ::-1, 0
    ]
    others, like = (a[extra : extra + count] for a in (ahead * behind, like))
    posterior = others * like
    mass = posterior.sum(axis=1)
    held_out = float((np.log(mass / others.sum(axis=1)) + peak).sum())
    posterior /= mass[:, None]
    dimension = max(float((posterior * strip.gain).sum()) - held_out, 1)
    below = posterior.cumsum(axis=1)
    low, middle, high = (
        (_quantile(below, posterior, q) - 0.5) * strip.step - strip.reach for q in (0.025, 0.5, 0.975)
    )
    (rows,) = outline(tube, middle, low, high)
    # The walk moves by whole cells, and the median that is drawn does not sweep the mean area.
    lag = float((middle + strip.reach).sum() / strip.step - posterior.sum(axis=0) @ np.arange(cells))
    swept = max(evidence @ (-2, 1, 1), 0) / tilt**2 + lag**2 + count**2 / (12 * dimension)
    area_variance = float(swept * (strip.step * tube.spacing[0]) ** 2)
    gain = float(strip.at(middle).sum())
    note = "a rough curve" if best > SPREADS[0] or not tube.way else "a flight of steps"
    return Proposal("rough", note, round(dimension), dimension, gain, held_out, 0, rows, area_variance)


def _kernels(spreads: Array) -> Array:
    """For each spread, the chance of each move. The tails lie between a Gaussian's and a Laplace's."""
    half = int(3 * spreads.max()) + 2
    kernels = np.exp(-(np.abs(np.arange(-half, half + 1) / spreads[:, None] / 1.2) ** 1.5))
    return np.asarray(kernels / kernels.sum(axis=1, keepdims=True))


def _forward(like: Array, shift: Array, kernels: Array, jump: float) -> tuple[Array, Array]:
    """For each kernel, each column's distribution given the columns before it, and the log-evidence."""
    (count, _, cells), taps, kernels = like.shape, kernels.shape[1], kernels * (1 - jump)
    half, slide = taps // 2, min(int(np.abs(shift).max()), cells + taps)
    state = np.zeros((len(kernels), cells + 2 * (half + slide)))
    inner, windows = state[:, half + slide : -half - slide], sliding_window_view(state, taps, axis=1)
    predicted = np.full((count, len(kernels), cells), 1 / cells)
    for u, start in enumerate((slide + shift[1:].clip(-slide, slide)).tolist()):
        if not u % 1024:
            report()
        np.multiply(predicted[u], like[u], out=inner)
        inner /= inner.sum(axis=1, keepdims=True)
        np.einsum("kcm,km->kc", windows[:, start : start + cells], kernels, out=predicted[u + 1])
        predicted[u + 1] += jump / cells
    return predicted, np.log((predicted * like).sum(axis=2)).sum(axis=0)


def _quantile(below: Array, posterior: Array, share: float) -> Array:
    """In cells, with each cell's mass spread evenly from its index to the next."""
    cell = (below >= share).argmax(axis=1)
    here = np.arange(len(cell)), cell
    return np.asarray(cell + 1 - (below[here] - share) / posterior[here])
