"""Nadaraya and Watson's local mean, under a Gaussian window."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..geometry.surface import Surface, cell_means
from ..progress import report
from .sample import Sample

CELLS_PER_WINDOW = 4  # binning at half a standard deviation widens the window by only 1%
FEWEST_CELLS = 64


def local_mean(sample: Sample, windows: int) -> tuple[Surface, float]:
    """The mean under a window whose two standard deviations are 1/`windows` of the frame, and its trace."""
    report()
    rows, columns = sample.edges(max(CELLS_PER_WINDOW * windows, FEWEST_CELLS))
    sums, counts = sample.cells(rows, columns)
    spread = max(sample.shape) / (2 * windows) * np.divide(sums.shape, sample.shape)
    near_sums, near = (
        ndimage.gaussian_filter(a, spread, output=float, mode="constant") for a in (sums, counts)
    )
    own = np.prod([ndimage.gaussian_filter1d([1.0], s, mode="constant") for s in spread])
    trace = own * (counts[counts > 0] / near[counts > 0]).sum()
    return Surface(cell_means(near_sums, near), rows, columns, smooth=True), float(trace)
