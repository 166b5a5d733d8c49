"""A batch's table as a plot of one measurement against frame."""

from __future__ import annotations

from collections import defaultdict
from statistics import fmean

import numpy as np

from ..engine.base import Array, InputError
from .plot import Plot, Series
from .table import MEASURES, Row, Table

# The first that a table has is its usual plot.
PLOTTED = (
    *("width", "position", "area", "width_sd", "separation", "length", "tilt", "roughness"),
    *("perimeter", "diameter", "circularity", "centroid_x", "centroid_y"),
)
MOST_SERIES = 4  # with more items a frame, their numbers say little about which is which


def plottable(table: Table) -> list[str]:
    return [column for column in PLOTTED if any(column in row for row in table.rows)]


def frame_plot(table: Table, column: str | None = None) -> Plot:
    """A line for each gap, front or region that has the measurement, or for their mean if they are many."""
    choices = plottable(table)
    if not choices:
        return Plot("No boundary found", "frame", "", ())
    column = column or choices[0]
    if column not in choices:
        raise InputError(f"No frame has a {column} to plot.")
    frames = {row["frame"]: row.get("time") for row in table.rows}
    times = [time for time in frames.values() if time is not None]
    timed = len(set(times)) == len(frames) > 1 and times == sorted(times)
    x = np.array(times if timed else list(frames), float)

    rows = [row for row in table.rows if column in row]
    items = sorted({(row["kind"], row["number"]) for row in rows})

    def line(name: str, own: list[Row]) -> Array:
        values = defaultdict(list)
        for row in own:
            values[row["frame"]].append(row.get(name, np.nan))
        return np.array([fmean(values[frame] or [np.nan]) for frame in frames])

    series = []
    for kind, number in items if len(items) <= MOST_SERIES else ():
        own = [row for row in rows if (row["kind"], row["number"]) == (kind, number)]
        y, low, high = (line(column + end, own) for end in ("", "_low", "_high"))
        series.append(Series(f"{kind} {number}", x, y, low, high))
    units = " or ".join(
        dict.fromkeys(row["unit"] + "²" * (MEASURES[column] == 2) for row in rows if row["unit"])
    )
    unit = "degrees" if column == "tilt" else units if MEASURES[column] else ""
    name = column.replace("_", " ")
    title = name.capitalize() if series else f"Mean {name}"
    return Plot(
        title + ", with its 95% interval" * bool(series and f"{column}_low" in table.columns),
        "time (s)" if timed else "frame",
        f"{name} ({unit})" if unit else name,
        tuple(series) or (Series("mean", x, line(column, rows)),),
    )
