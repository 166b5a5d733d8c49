"""A study's outcome as a table and as a plot."""

from __future__ import annotations

import math

import numpy as np

from ...engine.base import TINY, Z95
from ...engine.study import BEST, Outcome
from ..table import Row, Table
from .lines import Plot, Series


def study_table(outcome: Outcome) -> Table:
    """A row for each sample size or margin, then one with each risk's exponent."""
    header, *values = outcome.table()
    columns = tuple(map(str, header))
    rows: list[Row] = [dict(zip(columns, row)) for row in values]
    return Table(columns, [*rows, {columns[0]: "exponent", **outcome.exponents}])


def study_plot(outcome: Outcome) -> Plot:
    """Each bar is a 95% interval for the mean, taken on the plot's logarithmic scale."""
    series = []
    for rule, risks in outcome.risks.items():
        name, exponent = "best in hindsight" if rule == BEST else rule, outcome.exponents[rule]
        rate = f", {outcome.variable}^{exponent:.2f}" if math.isfinite(exponent) else ""
        factor = np.exp(Z95 * outcome.errors[rule] / (risks + TINY))
        series.append(Series(name + rate, outcome.x, risks, risks / factor, risks * factor, bars=True))
    series += [Series(f"theory: {name}", outcome.x, y, dashed=True) for name, y in outcome.theories.items()]
    return Plot(
        "", outcome.x_label, f"{outcome.y_label}, with 95% bars", tuple(series), log_x=True, log_y=True
    )
