"""One measurement through the frames of a series, as a plot and as a table."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from ...files.batch.trend import TIMES
from ...files.plots.lines import Plot
from ...files.table import Table, heading
from ..state.session import Session
from ..widgets.controls import Dropdown, button, label, plain
from ..widgets.layout import column, dress, row, yielding
from ..widgets.numbers import NumberBox
from ..widgets.sheet import Sheet

if TYPE_CHECKING:
    from ..widgets.graph import Graph

LINKS = {"follow": "Traces follow on", "alike": "Traces stay put", "apart": "Each on its own"}
LINKS_TIP = "In one series, every frame is fitted by the same cue and on the same side."
INTERVALS = (1e-12, 1e12)  # in any unit: beyond them a rate would not be a number


class SeriesView(QWidget):
    title, about = "Series", "A measurement against time. Click the plot or a row to go to its frame."

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName=self.title)
        self.session, self.series = session, session.series
        self.quantity = dress(Dropdown(tip="The measurement to plot"), accessibleName="Measurement to plot")
        self.link = dress(Dropdown(tip=LINKS_TIP), accessibleName="What frames take from each other")
        self.link.setMinimumContentsLength(14)
        self.quantity.setMinimumContentsLength(13)
        self.interval = NumberBox("Time between frames", optional=True, limits=INTERVALS)
        self.interval.setToolTip("The time from frame to frame. Empty it for the files' own times.")
        self.interval.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        self.unit = dress(
            Dropdown({size: name for name, size in reversed(TIMES.values())}), accessibleName="Unit of time"
        )
        self.unit.setMinimumContentsLength(3)
        self.unit.display(TIMES["minutes"][1])
        self.state = label()
        yielding(self.state)
        self.state.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.rest = button("Fit the rest", self.series.resume)
        self.grid = Sheet("Table of the series")
        self.results = QSplitter(handleWidth=1, childrenCollapsible=False)
        self.results.addWidget(self.grid)
        head = row(self.quantity, self.state, self.rest, label("Every"), self.interval, self.unit, self.link)
        head.setContentsMargins(8, 4, 8, 4)
        head.setStretchFactor(self.state, 1)
        self.setLayout(layout := column(head, self.results, spacing=0))
        layout.setStretchFactor(self.results, 1)

        self.quantity.chosen.connect(self.series.choose)
        self.link.chosen.connect(lambda link: session.edit("Link between frames", link=link))
        self.interval.entered.connect(self._set_interval)
        self.unit.chosen.connect(lambda _: self._set_interval(self.interval.value))
        self.grid.picked.connect(lambda place: session.turn(self.grid.table.rows[place]["frame"]))
        for signal in (self.series.changed, session.changed):
            signal.connect(self.refresh)

    @cached_property
    def chart(self) -> Graph:
        from ..widgets.graph import Graph

        self.results.insertWidget(0, chart := Graph("Plot of the series"))
        self.results.setSizes([1000, 1000])
        chart.clicked.connect(self._go_to)
        return chart

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        series, document = self.series, self.session.document
        traced = len(document.settings.trace) > 0
        self.link.offer(LINKS if traced else {"follow": "One series", "apart": LINKS["apart"]})
        self.link.display(document.link if document.link in self.link.options else "follow")
        self.interval.display(document.interval and document.interval / self.unit.value)
        self.results.setEnabled(not series.outdated)
        self.rest.setVisible(series.stopped and not series.complete and not series.outdated)
        self.state.setText(text := self._state())
        self.state.setToolTip(plain(text))
        self.quantity.offer({name: heading(name) for name in series.results.choices})
        self.quantity.setEnabled(bool(series.results.choices))
        if not (trend := series.results.trend):
            self.grid.display(Table((), ()))
            self.chart.display(Plot("", "", "", ()))
            return
        self.quantity.display(trend.column)
        if self.grid.table is not trend.table:
            self.grid.display(trend.table, measured=True)
        rows = (k for k, each in enumerate(trend.table.rows) if each["frame"] == document.frame)
        self.grid.mark([] if (first := next(rows, None)) is None else [first])
        here = trend.places.get(document.frame)
        self.chart.display(trend.plot, [] if here is None else [(trend.plot.x_label.capitalize(), here)])

    def _state(self) -> str:
        series, trend = self.series, self.series.results.trend
        if series.outdated or series.reason:
            return series.reason or "Working…"
        if not (series.complete and trend):
            return f"{len(series.results.outcomes)} of {self.session.document.frames} frames fitted"
        flagged = len(trend.flags)
        parts = [f"Rate: {'; '.join(trend.rates)}"] * bool(trend.rates)
        return ".  ".join(
            parts + [f"{flagged} {'frame' if flagged == 1 else 'frames'} to look at"] * bool(flagged)
        )

    def _set_interval(self, value: float | None) -> None:
        if (seconds := value and value * self.unit.value) != self.session.document.interval:
            self.session.edit("Time between frames", interval=seconds)

    def _go_to(self, x: float) -> None:
        if trend := self.series.results.trend:
            self.session.turn(min(trend.places, key=lambda frame: abs(trend.places[frame] - x)))
