"""A random walk with rare jumps, summed over all its paths by the forward-backward algorithm."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base import Array
from ..geometry.tube import Tube
from ..progress import REPORT_EVERY, report
from .propagation import OVERLAP, ROUNDING, Strip

SPREADS = np.array([0.02, 0.25, 0.5, 1, 2, 3, 4.5, 7, 11])  # of a step from one column to the next, in cells
NARROW = 5  # of them are tried first; wide steps cost more, and are tried only if the widest of these wins
TRIAL = 512  # columns on which the spread is chosen
# A step's chance falls like exp(-(step / (SCALE * spread)) ** POWER): between a Gaussian's and a Laplace's.
SCALE, POWER = 1.2, 1.5
TRUNCATE = 3  # spreads
JUMPS = 3.0  # expected along a horizon
JUMP_CHANCE = (1e-12, 0.02)  # in a column: round a tube, where a jump would be a spike; and at most
UNDERFLOW = -40  # nats below a column's peak, where its likelihood is cut off
QUANTILES = (0.025, 0.5, 0.975)


@dataclass(frozen=True, eq=False)
class Walk:
    grade: int  # the index of its spread
    offsets: Array  # (3, columns): the band's low edge, the pointwise median and the band's high edge
    dimension: float
    predictive: float  # the log-likelihood of all columns, each as predicted from the others
    area_variance: float


def fit(tube: Tube, strip: Strip, shift: Array, grade: int | None) -> Walk:
    """The walk along one curve, with the likeliest spread unless its `grade` is given.

    Column u's cells start `shift[u]` cells beyond the previous column's.
    """
    count, cells = strip.gain.shape
    extra = min(OVERLAP, count) * int(tube.closed[0])
    order, core = np.arange(-extra, count + extra) % count, slice(extra, extra + count)
    peak = strip.gain.max(axis=1)
    like, shift = np.exp(np.maximum(strip.gain - peak[:, None], UNDERFLOW))[order], shift[order]
    jump = min(JUMPS / count, JUMP_CHANCE[1]) if tube.facing else JUMP_CHANCE[0]
    grade = _likeliest(like, shift, jump) if grade is None else grade

    # Tilting by the swept area and back gives that area's variance, as a second difference of the evidence.
    tilt = 0.5 / np.sqrt(count * cells)
    lean = np.exp(np.outer((0, tilt, -tilt), np.arange(cells) - cells // 2)).astype(np.float32)
    swept = np.pad(tube.seen, extra)
    tilted = like[:, None] * np.where(swept[:, None, None], lean, 1)
    ahead, evidence = _forward(tilted, shift, _kernels(np.full(len(lean), SPREADS[grade])), jump)
    behind, _ = _forward(like[::-1, None], -np.roll(shift, -1)[::-1], _kernels(SPREADS[[grade]]), jump)

    others = (ahead[:, 0] * behind[::-1, 0])[core]
    posterior = others * like[core]
    mass = posterior.sum(axis=1)
    predictive = float((np.log(mass / others.sum(axis=1)) + peak).sum())
    posterior /= mass[:, None]
    dimension = max(float((posterior * strip.gain).sum()) - predictive, 1)
    quantiles = np.array([_quantile(posterior, share) - 0.5 for share in QUANTILES])
    # The walk moves by whole cells, and the median that is drawn does not sweep the mean area.
    lag = float(tube.seen @ (quantiles[1] - posterior @ np.arange(cells)))
    variance = max(evidence @ (-2, 1, 1), 0) / tilt**2 + lag**2 + ROUNDING * tube.seen.sum() ** 2 / dimension
    area_variance = float(variance * (strip.step * tube.spacing[0]) ** 2)
    return Walk(grade, quantiles * strip.step - strip.reach, dimension, predictive, area_variance)


def _likeliest(like: Array, shift: Array, jump: float) -> int:
    middle = slice(max(len(like) - TRIAL, 0) // 2, (len(like) + TRIAL) // 2)
    for grades in (np.arange(NARROW), np.arange(NARROW - 1, len(SPREADS))):
        best = grades[
            _forward(like[middle, None], shift[middle], _kernels(SPREADS[grades]), jump)[1].argmax()
        ]
        if best < grades[-1]:
            break
    return int(best)


def _kernels(spreads: Array) -> Array:
    """For each spread, the chance of each move."""
    half = int(TRUNCATE * spreads.max()) + 2
    kernels = np.exp(-(np.abs(np.arange(-half, half + 1) / (SCALE * spreads[:, None])) ** POWER))
    return np.asarray(kernels / kernels.sum(axis=1, keepdims=True))


def _forward(like: Array, shift: Array, kernels: Array, jump: float) -> tuple[Array, Array]:
    """Each column's distribution given those before, as (columns, kernels, cells), and the log-evidence."""
    (count, _, cells), taps, kernels = like.shape, kernels.shape[1], kernels * (1 - jump)
    half, slide = taps // 2, min(int(np.abs(shift).max()), cells + taps)
    state = np.zeros((len(kernels), cells + 2 * (half + slide)))
    inner, windows = state[:, half + slide : -half - slide], sliding_window_view(state, taps, axis=1)
    predicted = np.full((count, len(kernels), cells), 1 / cells)
    for u, start in enumerate((slide + shift[1:].clip(-slide, slide)).tolist()):
        if not u % REPORT_EVERY:
            report()
        np.multiply(predicted[u], like[u], out=inner)
        inner /= inner.sum(axis=1, keepdims=True)
        np.einsum("kcm,km->kc", windows[:, start : start + cells], kernels, out=predicted[u + 1])
        predicted[u + 1] += jump / cells
    return predicted, np.log((predicted * like).sum(axis=2)).sum(axis=0)


def _quantile(posterior: Array, share: float) -> Array:
    """In cells, with each cell's mass spread evenly from its index to the next."""
    below = posterior.cumsum(axis=1)
    cell = (below >= share).argmax(axis=1)
    here = np.arange(len(cell)), cell
    return np.asarray(cell + 1 - (below[here] - share) / posterior[here])
