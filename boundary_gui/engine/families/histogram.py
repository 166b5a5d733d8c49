"""The mean in each cell of a regular grid."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..charts.plane import Chart, Model
from ..geometry import tables
from ..geometry.surface import Surface, cell_means
from ..progress import report
from ..result import Candidate, Complexity


def sizes(chart: Chart, model: Model) -> tuple[int, int]:
    return 1, max(chart.sample.shape)


def propose(chart: Chart, wanted: Sequence[Model]) -> list[Candidate]:
    found = []
    for model in wanted:
        report()
        rows, columns = (tables.partition(n, min(model.size, n)) for n in chart.sample.shape)
        sums, counts = chart.sample.cells(rows, columns)
        surface = Surface(cell_means(sums, counts), rows, columns)
        complexity = Complexity(vc=sums.size, entropy=np.count_nonzero(counts) * math.log(2))
        found.append(model.fitted(sums.size, surface=surface, complexity=complexity))
    return found
