"""Straight pieces between m evenly spaced knots, which move across the curve."""

from __future__ import annotations

from collections.abc import Sequence

from ..base import Array
from ..charts.plane import Model
from ..charts.tubes import TubeChart
from ..geometry.curves import spaced
from ..result import Candidate
from . import _straight
from ._straight import sizes as sizes


def propose(chart: TubeChart, wanted: Sequence[Model]) -> list[Candidate]:
    return _straight.propose(chart, wanted, _even, slide=False)


def _even(chart: TubeChart, model: Model) -> Array:
    return spaced(chart.outline(model.curve), model.size)
