"""What the levels on each side of a rough boundary say of the cells beside it.

Strokes lie deep inside their phases, so a classifier knows which phase is where, but not where one ends: it
may cut a soft edge near its foot, and takes any edge for texture. The pixels beside the boundary know better.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import TINY, Array
from ..progress import report
from .cues import UNSEEN, Cues

WINDOW = 9  # cells, applied twice; narrower leaves halos on nuclei, wider eats into what fades at its rim
RAREST = 0.025  # share of a window below which a phase is not there
CLEAREST = 20.0  # the most that a squared contrast over variance counts for, since the model errs more
LEAST_VARIANCE = 1e-5  # about that of rounding to 8 bits
# Phases' variances are taken to differ from their geometric mean by this power of what is seen, which is held
# to this ratio. Set on real images: at 0 haze goes to the sky, and at 1 a glow to its object.
UNEQUAL, MOST_UNEQUAL = 0.7, 10
ABSENT = -30.0  # log-likelihood of a phase that is not there; more than anything else can make up
UNLIKELIEST = ABSENT / 3  # of a phase that is there


def likelihoods(cues: Cues, members: Array) -> Array:
    """(phases, rows, columns): the log-likelihood of each phase, given which cells are its `members`.

    Each phase has its own local mean, about which it varies by its own multiple of a local variance.
    So what lies between two phases goes to the more varied.
    """
    shares = _pooled(members.astype(np.float32))
    weights = members * (cues.seen + UNSEEN)
    counts = (shares if cues.valid is None else _pooled(weights)).clip(TINY)
    parts = counts / counts.sum(axis=0)
    total = np.zeros_like(shares)
    # Brightness and differences from it are nearer to independent than the channels are.
    for values in [cues.brightness, *(channel - cues.brightness for channel in cues.channels[1:])]:
        means = (_pooled(weights * values) / counts).clip(values.min(), values.max())
        squares = (values - means) ** 2
        within = _pooled((weights * squares).sum(axis=0)).clip(0) / counts.sum(axis=0)
        contrast = np.abs(means - (parts * means).sum(axis=0)) * (shares > RAREST)
        variance = np.maximum(within + LEAST_VARIANCE, contrast.max(axis=0) ** 2 / CLEAREST)
        variety = _variety(squares, members)
        total -= (squares / (variety * variance) + np.log(variety)) / 2
    total[shares <= RAREST] = -np.inf
    return np.where(shares > RAREST, (total - total.max(axis=0)).clip(UNLIKELIEST) * cues.seen, ABSENT)


def _variety(squares: Array, members: Array) -> Array:
    """(phases, 1, 1): each phase's usual squared residual, over that of all."""
    usual = np.array([np.median(own[where]) if where.any() else 0 for own, where in zip(squares, members)])
    logs = np.log(usual + LEAST_VARIANCE, dtype=np.float32)[:, None, None]
    return np.asarray(np.exp(logs - logs.mean()).clip(1 / MOST_UNEQUAL, MOST_UNEQUAL) ** UNEQUAL)


def _pooled(cells: Array) -> Array:
    for _ in range(2):
        report()
        cells = ndimage.uniform_filter(cells, WINDOW, axes=(-2, -1))
    return cells
