"""What the levels on each side of a rough boundary say of the cells beside it.

Strokes lie deep inside their phases, so a classifier knows which phase is where, but not where one ends: it
may cut a soft edge near its foot, and takes any edge for texture. The pixels beside the boundary know better.
"""

from __future__ import annotations

import numpy as np

from ..base import TINY, Array
from ..geometry.blur import blur
from .cues import UNSEEN, Cues

WINDOW = 4.0  # cells of smoothing; narrower leaves halos on nuclei, wider eats into what fades at its rim
RAREST = 0.025  # share of a window below which a phase is not there
CLEAREST = 20.0  # the most that a squared contrast over variance counts for, since the model errs more
LEAST_VARIANCE = 1e-5  # about that of rounding to 8 bits
# Phases' variances are taken to differ from their geometric mean by this power of what is seen, which is held
# to this ratio. Set on real images: at 0 haze goes to the sky, and at 1 a glow to its object.
UNEQUAL, MOST_UNEQUAL = 0.7, 10
SAMPLES = 2000  # cells of a phase that its variety is read from
ABSENT = -30.0  # log-likelihood of a phase that is not there; more than anything else can make up
UNLIKELIEST = ABSENT / 3  # of a phase that is there


def likelihoods(cues: Cues, members: Array) -> Array:
    """(phases, rows, columns): the log-likelihood of each phase, given which cells are its `members`.

    Each phase has its own local mean, about which it varies by its own multiple of a local variance.
    So what lies between two phases goes to the more varied.
    """
    shares = blur(members, WINDOW)
    weights = members * (cues.seen + UNSEEN)
    counts = (shares if cues.valid is None else blur(weights, WINDOW)).clip(TINY)
    parts = counts / counts.sum(axis=0)
    total = np.zeros_like(shares)
    # Brightness and differences from it are nearer to independent than the channels are.
    for values in [cues.brightness, *(channel - cues.brightness for channel in cues.channels[1:])]:
        means = (blur(weights * values, WINDOW) / counts).clip(values.min(), values.max())
        squares = (values - means) ** 2
        within = blur((weights * squares).sum(axis=0), WINDOW).clip(0) / counts.sum(axis=0)
        contrast = np.abs(means - (parts * means).sum(axis=0)) * (shares > RAREST)
        variance = np.maximum(within + LEAST_VARIANCE, contrast.max(axis=0) ** 2 / CLEAREST)
        variety = _variety(squares, members)
        total -= (squares / (variety * variance) + np.log(variety)) / 2
    total[shares <= RAREST] = -np.inf
    return np.where(shares > RAREST, (total - total.max(axis=0)).clip(UNLIKELIEST) * cues.seen, ABSENT)


def _variety(squares: Array, members: Array) -> Array:
    """(phases, 1, 1): each phase's usual squared residual, over that of all."""
    samples = (own[where] for own, where in zip(squares, members))
    usual = np.array([np.median(own[:: len(own) // SAMPLES + 1]) if len(own) else 0 for own in samples])
    logs = np.log(usual + LEAST_VARIANCE, dtype=np.float32)[:, None, None]
    return np.asarray(np.exp(logs - logs.mean()).clip(1 / MOST_UNEQUAL, MOST_UNEQUAL) ** UNEQUAL)
