"""Line plots, for a batch's measurements and a study's risks."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...engine.base import Array, InputError
from ..atomic import FilePath, replacing
from .page import COLOURS, INK, WIDTH, label, page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HEIGHT = 3.5  # inches
LINE_WIDTH, DOT_WIDTH = 1, 3  # points
BAND_OPACITY = 0.25
MARGIN, FINEST = 0.05, 1e-5  # round the values: a share of their range, and at least this of their size
MOST_DOTS = 60  # more would hide the line


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array  # NaN breaks the line
    low: Array | None = None  # an interval about y
    high: Array | None = None
    dashed: bool = False
    bars: bool = False  # whether the interval is a bar at each x, and not a band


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


def drawn(plot: Plot, suffix: str) -> bytes:
    return page(partial(_draw, plot), suffix)


def save_plot(path: FilePath, plot: Plot, protect: Iterable[FilePath | None] = ()) -> None:
    content = drawn(plot, plot_suffix(path))
    with replacing(path, protect) as stream:
        stream.write(content)


@dataclass(frozen=True)
class Axis:
    """The values that a plot shows along one direction, in a file or in the window."""

    least: float
    most: float
    log: bool = False

    @staticmethod
    def holding(arrays: Iterable[Array | None], log: bool) -> Axis:
        values = np.concatenate([np.empty(0), *(array for array in arrays if array is not None)])
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        values = np.log10(values) if log else values
        least, most = (values.min(), values.max()) if len(values) else (0, 1)
        margin = max(MARGIN * (most - least or abs(most)), FINEST * abs(most)) or 0.5
        least, most = (10**value if log else value for value in (least - margin, most + margin))
        return Axis(least, most, log)

    def ticks(self) -> Array:
        if self.log and self.most > 5 * self.least:
            decades = 10 ** np.arange(np.floor(np.log10(self.least)), np.log10(self.most))
            values = np.outer(decades, (1, 2, 5) if len(decades) < 5 else (1,)).ravel()
            return np.asarray(values[(values >= self.least) & (values <= self.most)])
        step = round_below((self.most - self.least) / 3.5)
        return np.asarray(np.arange(np.ceil(self.least / step), np.floor(self.most / step) + 1) * step + 0.0)


def round_below(value: float) -> float:
    """The greatest of 1, 2, 5, 10, 20 and so on, in any decade, that is at most `value`."""
    decade = 10.0 ** math.floor(math.log10(value))
    return max((step for step in (2, 5) if step * decade <= value), default=1) * decade


def _draw(plot: Plot, figure: Figure) -> None:
    figure.set_size_inches(WIDTH, HEIGHT)
    figure.set_layout_engine("constrained")
    ax = figure.add_subplot()
    ax.set_title(plot.title, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    label(ax, plot.x_label, plot.y_label)
    if all((series.x % 1 == 0).all() for series in plot.series):  # there is no frame 1.5
        ax.locator_params("x", integer=True, min_n_ticks=1)

    across = Axis.holding((s.x for s in plot.series), plot.log_x)
    up = Axis.holding((y for s in plot.series for y in (s.y, s.low, s.high)), plot.log_y)
    ax.set(xlim=(across.least, across.most), ylim=(up.least, up.most))
    for shown, axis, set_scale in ((across, ax.xaxis, ax.set_xscale), (up, ax.yaxis, ax.set_yscale)):
        if shown.log:
            set_scale("log", nonpositive="mask")
            axis.set_ticks(ticks := shown.ticks(), [f"{tick:.8g}" for tick in ticks])
            axis.set_ticks([], minor=True)

    colours, dashes = cycle(COLOURS), cycle(("--", ":"))
    for series in plot.series:
        colour = INK if series.dashed else next(colours)
        if series.low is not None and series.high is not None:
            interval = series.x, series.low, series.high
            if series.bars:
                ax.vlines(*interval, color=colour, linewidth=LINE_WIDTH)
            else:
                ax.fill_between(*interval, color=colour, alpha=BAND_OPACITY, linewidth=0)
        ax.plot(
            series.x,
            series.y,
            next(dashes) if series.dashed else "o-",
            color=colour,
            linewidth=LINE_WIDTH,
            markersize=DOT_WIDTH,
            markevery=None if len(series.x) <= MOST_DOTS else _alone(series.y),
            label=_legend(series),
        )
    if len(plot.series) > 1:
        figure.legend(loc="outside lower center", ncols=3, frameon=False)


def _legend(series: Series) -> str:
    """A rate has its power raised. Any other name may be the user's, and is shown as it is."""
    if series.dashed:
        return re.sub(r"([nh])\^(-?[\d.]+)", r"$\1^{\2}$", series.name)
    return re.sub(r"^_", " _", series.name.replace("$", r"\$"))  # matplotlib hides a label that starts so


def _alone(y: Array) -> Array:
    """The values with a gap on both sides, which no line would show."""
    known = np.pad(np.isfinite(y), 1)
    return np.asarray(known[1:-1] & ~known[:-2] & ~known[2:])
