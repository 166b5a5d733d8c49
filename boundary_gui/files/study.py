"""A study's outcome as a table and as a plot."""

from __future__ import annotations

import math

from ..engine.study import BEST, Outcome
from .plot import Plot, Series
from .table import Row, Table


def study_table(outcome: Outcome) -> Table:
    """A row for each sample size or margin. After sample sizes comes one with each risk's exponent."""
    header, *values = outcome.table()
    columns = tuple(map(str, header))
    rows: list[Row] = [dict(zip(columns, row)) for row in values]
    if _by_size(outcome):
        rows.append({columns[0]: "exponent", **outcome.exponents})
    return Table(columns, rows)


def study_plot(outcome: Outcome) -> Plot:
    series = []
    for rule, risks in outcome.risks.items():
        name, exponent = "best in hindsight" if rule == BEST else rule, outcome.exponents[rule]
        rate = f", n^{exponent:.2f}" if _by_size(outcome) and math.isfinite(exponent) else ""
        series.append(Series(name + rate, outcome.x, risks))
    series.append(Series(f"theory: {outcome.theory_label}", outcome.x, outcome.theory, dashed=True))
    return Plot("", outcome.x_label, outcome.y_label, tuple(series), log_x=_by_size(outcome), log_y=True)


def _by_size(outcome: Outcome) -> bool:
    return bool(outcome.x.max() > 1)  # a margin is at most 1
