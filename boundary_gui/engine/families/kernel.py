"""The local mean under a Gaussian window, whose two standard deviations are 1/m of the frame."""

from __future__ import annotations

from collections.abc import Sequence

from ..charts.plane import Chart, Model
from ..evidence.smoothing import local_mean
from ..result import Candidate
from .histogram import sizes as sizes


def propose(chart: Chart, wanted: Sequence[Model]) -> list[Candidate]:
    means = (local_mean(chart.sample, model.size) for model in wanted)
    return [model.fitted(trace, surface=surface) for model, (surface, trace) in zip(wanted, means)]
