"""The mean in each cell of a regular grid."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .. import tables
from ..models import Index, Model, Surface, cell_means
from ..progress import report
from ..stage import Stage


def sizes(stage: Stage, degree: int | None) -> tuple[int, int]:
    return 1, max(stage.sample.shape)


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    models = []
    for index in wanted:
        report()
        rows, columns = (tables.partition(n, min(index.size, n)) for n in stage.sample.shape)
        sums, counts = stage.sample.blocks(rows, columns)
        surface = Surface(cell_means(sums, counts), rows, columns)
        entropy = np.count_nonzero(counts) * math.log(2)
        models.append(Model(sums.size, surface=surface, vc=sums.size, entropy=entropy))
    return models
