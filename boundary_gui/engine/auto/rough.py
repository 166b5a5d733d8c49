"""The `rough` family: a random walk with rare jumps, summed exactly by the forward-backward algorithm."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base import Array
from ..charts.tube import Tube
from ..progress import report
from .proposal import Proposal, outline
from .sites import P, Strip

SPREADS = np.array([0.02, 0.25, 0.5, 1, 2, 4])  # of a step from one column to the next, in cells
MOVES = np.arange(-10, 11)
JUMPS = 3.0  # expected along a curve
TRIAL = 512  # columns on which the spread is chosen
OVERLAP = 32  # columns repeated at both ends of a closed curve


def propose(tube: Tube, strip: Strip, shift: Array, origin: float, charge: float) -> Proposal:
    """The walk's pointwise median. Column u's cells start `shift[u]` cells beyond the previous column's.

    Gains are counted from `origin`.
    """
    count, cells = strip.gain.shape
    extra = min(OVERLAP, count) * int(tube.closed[0])
    order = np.arange(-extra, count + extra) % count
    peak = strip.gain.max(axis=1)
    like = np.exp(np.maximum(strip.gain - peak[:, None], -40))[order]
    kernels = np.exp(-(np.abs(MOVES / SPREADS[:, None] / 1.2) ** 1.5))
    jump = min(JUMPS / count, 0.02) if tube.way else 1e-12  # in a tube, a jump would be a spike
    kernels *= (1 - jump) / kernels.sum(axis=1, keepdims=True)
    shift, trial = shift[order], slice(max(len(order) - TRIAL, 0) // 2, (len(order) + TRIAL) // 2)
    best = int(_forward(like[trial, None], shift[trial], kernels, jump)[1].argmax())
    # Tilting by the swept area and back gives that area's variance, as a second difference of the evidence.
    tilt = 0.5 / np.sqrt(count * cells)
    lean = np.exp(np.outer((0, tilt, -tilt), np.arange(cells) - cells // 2))
    tilted = like[:, None] * lean.astype(np.float32)
    tilted[:extra], tilted[extra + count :] = like[:extra, None], like[extra + count :, None]
    ahead, evidence = _forward(tilted, shift, kernels[[best] * 3], jump)
    ahead = ahead[:, 0]
    behind = _forward(like[::-1, None], -np.roll(shift, -1)[::-1], kernels[[best]], jump)[0][::-1, 0]
    others, like = (a[extra : extra + count] for a in (ahead * behind, like))
    posterior = others * like
    mass = posterior.sum(axis=1)
    held_out = float((np.log(mass / others.sum(axis=1)) + peak).sum())
    posterior /= mass[:, None]
    dimension = max(float((posterior * strip.gain).sum()) - held_out, 1)
    below = posterior.cumsum(axis=1)
    low, middle, high = ((_quantile(below, posterior, q) - 0.5) * strip.step - strip.reach for q in (0.025, 0.5, 0.975))
    (rows,) = outline(tube, middle, low, high)
    # The walk moves by whole cells, and the median that is drawn does not sweep the mean area.
    lag = float((middle + strip.reach).sum() / strip.step - posterior.sum(axis=0) @ np.arange(cells))
    swept = max(evidence @ (-2, 1, 1), 0) / tilt**2 + lag**2 + count**2 / (12 * dimension)
    area_variance = float(swept * (strip.step * tube.spacing[0]) ** 2)
    gain = float(strip.at(middle).sum()) - origin
    note = "a rough curve" if best or not tube.way else "a flight of steps"
    return Proposal("rough", note, round(dimension), dimension, gain, held_out - origin, charge + P.get("rc", 0) * dimension, rows, area_variance)


def _forward(like: Array, shift: Array, kernels: Array, jump: float) -> tuple[Array, Array]:
    """For each kernel, each column's distribution given the columns before it, and the log-evidence."""
    count, _, cells = like.shape
    half, slide = len(MOVES) // 2, min(int(np.abs(shift).max()), cells + len(MOVES))
    state = np.zeros((len(kernels), cells + 2 * (half + slide)))
    inner, windows = state[:, half + slide : -half - slide], sliding_window_view(state, len(MOVES), axis=1)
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
