"""Line plots, for a batch's measurements and a study's risks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from ..engine.base import Array, InputError
from ..engine.geometry.curves import frame_ring, subdivide
from .atomic import FilePath, replacing
from .sketch import COLOURS, INK, WIDTH, Areas, Dots, Lines, Mark, Sketch, Text, round_below

BOX = (52.0, 24.0, WIDTH - 14, 220.0)  # the axes' place on the page
MOST_DOTS = 60  # more would hide the line


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array  # NaN breaks the line
    low: Array | None = None  # an interval about y
    high: Array | None = None
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_x: bool = False
    log_y: bool = False


def plot_suffix(path: FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".png", ".pdf"):
        raise InputError(f"The name {path} must end in .png or .pdf.")
    return suffix


def save_plot(path: FilePath, plot: Plot, protect: Iterable[FilePath | None] = ()) -> None:
    from .sketch.pdf import to_pdf
    from .sketch.png import to_png

    content = (to_pdf if plot_suffix(path) == ".pdf" else to_png)(_sketch(plot))
    with replacing(path, protect) as stream:
        stream.write(content)


@dataclass(frozen=True)
class Axis:
    """The map from values to places on the page, along one direction."""

    least: float
    most: float
    start: float
    end: float
    log: bool = False

    @staticmethod
    def holding(arrays: Iterable[Array | None], start: float, end: float, log: bool) -> Axis:
        values = np.concatenate([np.empty(0), *(array for array in arrays if array is not None)])
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        values = np.log10(values) if log else values
        least, most = (values.min(), values.max()) if len(values) else (0, 1)
        margin = max(0.05 * (most - least), 1e-5 * abs(most)) or 0.5
        least, most = (10**value if log else value for value in (least - margin, most + margin))
        return Axis(least, most, start, end, log)

    def place(self, values: Array) -> Array:
        ends = np.array([self.least, self.most])
        if self.log:
            values, ends = np.log(np.where(values > 0, values, np.nan)), np.log(ends)
        return np.asarray(self.start + (values - ends[0]) / (ends[1] - ends[0]) * (self.end - self.start))

    def ticks(self) -> Array:
        if self.log and self.most > 5 * self.least:
            decades = 10 ** np.arange(np.floor(np.log10(self.least)), np.log10(self.most))
            values = np.outer(decades, (1, 2, 5) if len(decades) < 5 else (1,)).ravel()
            return np.asarray(values[(values >= self.least) & (values <= self.most)])
        step = round_below((self.most - self.least) / 3.5)
        return np.asarray(np.arange(np.ceil(self.least / step), np.floor(self.most / step) + 1) * step + 0.0)


def axes(across: Axis, up: Axis, x_label: str, y_label: str) -> list[Mark]:
    """A box with ticks and labels."""
    left, right, bottom, top = across.start, across.end, up.start, up.end
    lines = [frame_ring((left, top, right, bottom))]
    marks: list[Mark] = [
        Text(x_label, (left + right) / 2, bottom + 23),
        Text(y_label, 9, (top + bottom) / 2, upright=False),
    ]
    for value, x in zip(across.ticks(), across.place(across.ticks())):
        lines.append(np.array([(x, bottom), (x, bottom + 3)]))
        marks.append(Text(f"{value:.8g}", x, bottom + 10))
    for value, y in zip(up.ticks(), up.place(up.ticks())):
        lines.append(np.array([(left - 3, y), (left, y)]))
        marks.append(Text(f"{value:.8g}", left - 5, y, anchor=1))
    return [Lines(lines), *marks]


def _sketch(plot: Plot) -> Sketch:
    left, top, right, bottom = BOX
    across = Axis.holding((s.x for s in plot.series), left, right, plot.log_x)
    up = Axis.holding((y for s in plot.series for y in (s.y, s.low, s.high)), bottom, top, plot.log_y)
    marks = [Text(plot.title, (left + right) / 2, top / 2), *axes(across, up, plot.x_label, plot.y_label)]
    colours, key = cycle(COLOURS), np.array([left, bottom + 26])
    for number, series in enumerate(plot.series):
        colour, x = INK if series.dashed else next(colours), across.place(series.x)
        if series.low is not None and series.high is not None:
            runs = _runs(x, up.place(series.low), up.place(series.high))
            marks.append(Areas([np.vstack([run[:, :2], run[::-1, ::2]]) for run in runs], colour, 0.25))
        paths = _runs(x, up.place(series.y))
        dots = [path for path in paths if len(path) == 1 or (len(x) <= MOST_DOTS and not series.dashed)]
        if len(plot.series) > 1:
            key = np.array([left + number % 2 * (right - left) / 2, bottom + 40 + 12 * (number // 2)])
            paths.append(np.array([key, np.add(key, (15, 0))]))
            marks.append(Text(series.name, key[0] + 20, key[1], anchor=0))
        marks.append(
            Lines(
                [dash for path in paths for dash in (_dashes(path) if series.dashed else [path])], colour, 1
            )
        )
        marks += [Dots(xy, colour) for xy in dots]
    return Sketch(WIDTH, key[1] + 10, marks)


def _runs(*columns: Array) -> list[Array]:
    """The stretches of rows in which no value is missing."""
    rows = np.column_stack(columns)
    changes = np.flatnonzero(np.diff(np.isfinite(rows).all(axis=1), prepend=False, append=False))
    return [rows[start:end] for start, end in changes.reshape(-1, 2)]


def _dashes(path: Array) -> list[Array]:
    fine = subdivide(path, 3)
    return [fine[k : k + 2] for k in range(0, len(fine) - 1, 2)]
