"""One measurement through the frames of a table: its rows, its plot, its rate, and the frames to look at."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ...engine.base import Array, InputError
from ..plots.lines import Plot, Series
from ..table import Row, Table, heading, noun, unchannelled, unit_of
from .job import DOUBT
from .rates import Rate, outliers, rate

# The first that a table has is its usual plot.
PLOTTED = (
    *("width", "position", "area", "percent_closure", "width_sd", "separation", "length", "tilt"),
    *("roughness", "perimeter", "diameter", "circularity", "centroid_x", "centroid_y"),
    *("separation_min", "separation_max", "ler_3sigma", "lwr_3sigma", "feret_max", "feret_min"),
    *("major_axis", "minor_axis", "solidity", "intensity_mean", "intensity_sd", "intensity_sum"),
)
MOST_SERIES = 4  # lines that a plot can tell apart
TIMES = {"days": ("d", 86400), "hours": ("h", 3600), "minutes": ("min", 60), "seconds": ("s", 1)}
FEWEST_UNITS = 3  # that a series must last, for its time to be given in them
CUT = "cut by the frame"


@dataclass(frozen=True, eq=False)
class Trend:
    column: str
    table: Table  # the rows that are plotted, and one for each frame that has none
    plot: Plot
    places: dict[int, float]  # where each frame lies along the plot
    flags: dict[int, str]  # why a frame should be looked at
    rates: list[str]  # in words, for each line


def plottable(table: Table) -> list[str]:
    """Those that the first frame with any measurement has come first: a colony is no front at the frame."""
    measured = [row for row in table.rows if "kind" in row]
    first = {column for row in measured if row["frame"] == measured[0]["frame"] for column in row}
    known = Table.of(measured, PLOTTED).columns if measured else ()
    return sorted(known, key=lambda column: column not in first)


def trend_of(table: Table, column: str | None = None) -> Trend:
    """A line for each gap, front or region that has the measurement, or one for all if they are many."""
    choices = plottable(table)
    if column and choices and column not in choices:
        raise InputError(f"No frame has a {column} to plot.")
    column = (column or choices[0]) if choices else ""
    frames: dict[int, list[Row]] = defaultdict(list)
    for row in table.rows:
        frames[row["frame"]].append(row)
    clock, x = _clock(frames)
    per = TIMES[clock][0] if clock else "frame"
    first = next((row for row in table.rows if column in row), None)
    kind, word = (first["kind"], noun(first)) if first else ("", "")
    rows = {
        frame: [row for row in own if column in row and row["kind"] == kind] for frame, own in frames.items()
    }
    flags = {frame: _concern(own[0], bool(rows[frame]), word) for frame, own in frames.items()}
    unit = _unit([row for own in rows.values() for row in own], column)
    lines, rates = _lines(rows, column, x), []
    for line, cut in lines:
        whole = np.where(cut, np.nan, line.y)
        seen = np.flatnonzero(np.isfinite(line.y))
        alone = seen if len(seen) == 1 and len(x) > 2 else seen[:0]
        reasons: dict[str, Any] = {
            CUT: np.flatnonzero(cut),
            "outlying": outliers(x, whole),
            f"{line.name} is on no other frame": alone,
        }
        for reason, places in reasons.items():
            for frame in np.array(list(frames))[places].tolist():
                flags[frame] = flags[frame] or reason
        if slope := rate(x, whole):
            whose = f" for {line.name}" * (len(lines) > 1)
            rates.append(f"{_rounded(slope)} {unit}/{per}{whose}".replace(" /", " per "))

    name = heading(column.removeprefix("percent_"))
    name = name if name[:2].isupper() else name[:1].lower() + name[1:]
    banded = any(line.low is not None and np.isfinite(line.low).any() for line, _ in lines)
    pooled = "".join(f"{line.name} " for line, _ in lines if line.low is None)
    title = heading(pooled + name) + ", with its 95% interval" * banded or "No boundary found"
    title += "".join(f"\nRate: {rate}" for rate in rates)
    series = tuple(line for line, _ in lines)
    plot = Plot(title, f"time ({per})" if clock else per, f"{name} ({unit})" if unit else name, series)
    listed = [
        row | ({clock: at} if clock else {}) | ({"flag": flags[frame]} if flags[frame] else {})
        for (frame, own), at in zip(frames.items(), x.tolist())
        for row in rows[frame] or [{key: own[0][key] for key in ("frame", "file", "page")}]
    ]
    shown = Table.of(listed, _columns(listed, column, clock))
    return Trend(
        column, shown, plot, dict(zip(frames, x.tolist())), {k: v for k, v in flags.items() if v}, rates
    )


def _clock(frames: dict[int, list[Row]]) -> tuple[str, Array]:
    """The unit of time that suits, and each frame's time in it. Without times, nothing and its number."""
    known = {frame: rows[0]["time"] for frame, rows in frames.items() if "time" in rows[0]}
    lost = all(rows[0]["status"] == "failed" for frame, rows in frames.items() if frame not in known)
    times = np.array(list(known.values()), float)
    if len(known) < 2 or not lost or (np.diff(times) <= 0).any():
        return "", np.array(list(frames), float)
    clock = next(
        (name for name, (_, size) in TIMES.items() if np.ptp(times) >= FEWEST_UNITS * size), "seconds"
    )
    # A frame that could not be read lies between its neighbours, or goes on at the usual pace.
    numbers, timed = np.array(list(frames)), list(known)
    beyond = numbers - numbers.clip(timed[0], timed[-1])
    guessed = np.interp(numbers, timed, times) + beyond * np.ptp(times) / np.ptp(timed)
    return clock, guessed / TIMES[clock][1]


def _lines(rows: dict[int, list[Row]], column: str, x: Array) -> list[tuple[Series, Array]]:
    """Each line, and where it can change no further: its gap has closed, or its region has met the frame."""
    numbers = sorted({row["number"] for own in rows.values() for row in own})
    if len(numbers) > MOST_SERIES:
        name, pooled = ("total", math.fsum) if column == "area" else ("mean", fmean)
        y = np.array([pooled([row[column] for row in own] or [np.nan]) for own in rows.values()])
        return [(Series(name, x, y), np.zeros(len(x), bool))]
    lines = []
    for number in numbers:
        found = [next((row for row in own if row["number"] == number), {}) for own in rows.values()]
        y, low, high = (
            np.array([row.get(column + end, np.nan) for row in found], float) for end in ("", "_low", "_high")
        )
        cut = np.array([row.get("at_frame", 0) for row in found], bool)
        closed = np.array([row.get("status") == "no boundary" for row in found])
        unrated = closed | (cut & ~cut[np.isfinite(y).argmax()])
        name = next(
            (row["name"] for row in found if "name" in row), f"{noun(next(filter(None, found)))} {number}"
        )
        lines.append((Series(name, x, y, low, high), unrated))
    return lines


def _concern(first: Row, measured: bool, word: str) -> str:
    """What is amiss with a frame on its own, by its first row."""
    if first["status"] != "found":
        closed = ": taken as closed" * ("kind" in first)
        return f"failed: {first['note']}" if first["status"] == "failed" else "no boundary" + closed
    if DOUBT in first["note"]:
        return "in doubt: " + str(first["note"]).partition(DOUBT)[2].partition(". ")[0].rstrip(".")
    return "" if measured or not word else f"no {word}"


def _unit(rows: Sequence[Row], column: str) -> str:
    if column == "percent_closure":
        return "%"
    return " or ".join(filter(None, dict.fromkeys(unit_of(column, row["unit"]) for row in rows)))


def _rounded(rate: Rate) -> str:
    """To two digits of its interval, but no more than six of its own."""
    if not rate.reach > 0:
        return f"{rate.value:.4g}"
    decimals = max(1 - math.floor(math.log10(max(rate.reach, abs(rate.value) * 1e-4))), 0)
    return f"{rate.value:.{decimals}f} ± {rate.reach:.{decimals}f}"


def _columns(rows: Sequence[Row], column: str, clock: str) -> list[str]:
    """Those that tell the rows apart, then the measurement."""
    varied = [name for name in ("file", "page") if len({row[name] for row in rows}) > 1]
    varied = [name for name in varied if any(row[name] != row["frame"] for row in rows)]
    measures = [unchannelled(column + end) for end in ("", "_low", "_high")]
    naming = "frame", *varied, clock, "kind", "number", "name"
    return list(dict.fromkeys([*naming, *measures, "unit", "percent_closure", "label", "flag"]))
