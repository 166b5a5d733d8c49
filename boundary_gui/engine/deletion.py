"""Dropping the curves that the user pointed at."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from . import planar
from .result import Fit
from .settings import usual_width


def without_deleted(fit: Fit) -> Fit:
    """The fit without the curve at each place in `delete`, nor any that such a curve encloses.

    A place with no curve near it drops none: the same settings also serve pages that lack that curve.
    """
    if not fit.settings.delete or not fit.curves:
        return fit
    x0, y0, x1, y1 = fit.frame
    scale = np.divide(fit.shape[::-1], (x1 - x0, y1 - y0))
    start = np.concatenate([curve.xy[:-1] for curve in fit.curves]) * scale
    step = np.concatenate([curve.xy[1:] for curve in fit.curves]) * scale - start
    owner = np.repeat(np.arange(len(fit.curves)), [len(curve.xy) - 1 for curve in fit.curves])
    x, y = np.array([curve.xy[len(curve.xy) // 2] for curve in fit.curves]).T
    dropped = np.zeros(len(fit.curves), bool)
    for place in fit.settings.delete * scale:
        along = np.clip(((place - start) * step).sum(axis=1) / ((step**2).sum(axis=1) + 1e-12), 0, 1)
        distance = np.hypot(*(start + along[:, None] * step - place).T)
        if distance.min() > usual_width(fit.shape):
            continue
        nearest = owner[distance.argmin()]
        dropped[nearest] = True
        if (curve := fit.curves[nearest]).closed:
            dropped |= planar.contains([curve.xy[:: 1 if planar.area(curve.xy) > 0 else -1]], fit.frame, x, y)
    if not dropped.any():
        return fit
    kept = tuple(curve for curve, gone in zip(fit.curves, dropped) if not gone)
    fit = replace(
        fit, curves=kept, cut=None, summary=fit.summary if kept else "Every curve has been deleted."
    )
    longest = max(kept, key=lambda curve: planar.arc(curve.xy)[-1], default=None)
    if longest and longest.chosen:
        return replace(fit, candidates=longest.candidates, chosen=longest.chosen)
    return fit
