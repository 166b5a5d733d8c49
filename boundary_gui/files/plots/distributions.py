"""Plots of one fit's measurements: a column's histogram, and the thickness along a layer."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from ...engine.base import InputError
from ...engine.measures.thickness import Course, chosen
from ..table import Table, heading, noun, unit_of
from .lines import Plot, Series

BARS = (20, 60)  # the fewest and the most; between them, the root of the number of rows
NAMING = ("number", "phase")  # columns whose numbers are no amounts


def amounts(table: Table) -> list[str]:
    """The columns that can have a histogram."""
    return (
        [
            column
            for column in table.columns
            if column not in NAMING
            and not column.endswith(("_low", "_high"))
            and isinstance(next(row[column] for row in table.rows if column in row), int | float)
        ]
        if table.rows
        else []
    )


def histogram(table: Table, column: str) -> Plot:
    """Of the last kind of row that has the column, and for each phase apart."""
    if not table.rows:
        return Plot("No boundary found", "", "", ())
    if column not in (known := amounts(table)):
        raise InputError(f"There is no column '{column}' to make a histogram of: choose {', '.join(known)}.")
    rows = [row for row in table.rows if column in row]
    rows = [row for row in rows if row["kind"] == rows[-1]["kind"]]
    values, phases = (
        np.array([row[column] for row in rows], float),
        np.array([row.get("phase", 0) for row in rows]),
    )
    bars = int(np.clip(math.isqrt(len(rows)), *BARS))
    # Values that differ only by rounding cannot be cut into bars.
    edges = np.histogram_bin_edges(values[:1] if np.allclose(values, values[0], 1e-9, 0) else values, bars)
    series = []
    for phase in np.unique(phases):
        counts = np.histogram(values[phases == phase], edges)[0]
        outline = np.append(np.outer(counts, (0, 1, 1)), 0)
        series.append(
            Series(f"phase {phase}" if phase else "", edges.repeat(3)[1:-1], outline, 0 * outline, outline)
        )
    unit = unit_of(column, rows[0]["unit"]).replace("°", "degrees")
    return Plot("", heading(column) + f" ({unit})" * bool(unit), f"Number of {noun(rows[0])}s", tuple(series))


def layers(fronts: Mapping[int, Course], between: Sequence[int] | None) -> dict[tuple[int, int], Course]:
    """The thickness between two fronts, or else between all neighbours."""
    pairs = [(j, k) for j, k in pairwise(fronts) if fronts[j].axis == fronts[k].axis]
    return {(j, k): chosen(fronts, j, k) for j, k in (pairs if between is None else [between])}


def thickness_plot(found: Mapping[tuple[int, int], Course], unit: str) -> Plot:
    series, brackets = [], f" ({unit})" * bool(unit)
    for (j, k), layer in found.items():
        lines = np.array([layer.places, layer.values, layer.low, layer.high])
        x, y, low, high = lines[:, np.isfinite(layer.values)]
        if len(y):
            name = layer.name or f"fronts {j} and {k}"
            series.append(Series(f"{name}: {y.min():.4g} to {y.max():.4g}", x, y, low, high))
    if not series:
        return Plot("No layer found", "", "", ())
    axes = " or ".join(dict.fromkeys(layer.axis for layer in found.values()))
    title = f"Between {series[0].name}" if len(series) == 1 else ""
    return Plot(title, axes + brackets, "Thickness" + brackets, tuple(series))
