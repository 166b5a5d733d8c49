"""A fit, judged against a known region."""

from __future__ import annotations

import numpy as np

from ..base import Array, Frame
from ..result import Fit


def wrong_share(fit: Fit, truth: Array, frame: Frame) -> float:
    """The share of a mask of the true high side, which tiles `frame`, that the fit gets wrong."""
    if frame == fit.frame and truth.shape == fit.shape:
        fitted = fit.mask
    else:
        x0, y0, x1, y1 = frame
        y, x = ((np.arange(count) + 0.5) / count for count in truth.shape)
        fitted = fit.predict(x0 + (x1 - x0) * x, y0 + (y1 - y0) * y[:, None])
    return float(np.count_nonzero(fitted != truth) / truth.size)
