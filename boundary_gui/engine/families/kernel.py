"""The local mean under a Gaussian window, whose two standard deviations are 1/m of the frame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..models import Index, Model, Surface, cell_means
from ..progress import report
from ..stage import Stage
from .histogram import sizes as sizes

CELLS_PER_WINDOW = 4  # binning at half a standard deviation widens the window by only 1%
FEWEST_CELLS = 64


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    models = []
    for index in wanted:
        report()
        rows, columns = stage.sample.edges(max(CELLS_PER_WINDOW * index.size, FEWEST_CELLS))
        sums, counts = stage.sample.blocks(rows, columns)
        spread = max(stage.sample.shape) / (2 * index.size) * np.divide(sums.shape, stage.sample.shape)
        near_sums, near = (
            ndimage.gaussian_filter(a, spread, output=float, mode="constant") for a in (sums, counts)
        )
        own = np.prod([ndimage.gaussian_filter1d([1.0], s, mode="constant") for s in spread])
        trace = own * (counts[counts > 0] / near[counts > 0]).sum()
        models.append(Model(trace, surface=Surface(cell_means(near_sums, near), rows, columns, smooth=True)))
    return models
