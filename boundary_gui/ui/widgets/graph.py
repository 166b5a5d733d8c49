"""Line plots. Importing this module imports pyqtgraph, so it is left until a plot is first shown."""

from __future__ import annotations

import html
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QWidget

from ...engine.base import Array
from ...files.plots.lines import Axis, Plot
from . import theme
from .controls import Elided
from .layout import column, row
from .numbers import number_text

TICK_GAP = 20  # screen pixels that a label needs
DECADES = 100  # either side of 1, which keeps a logarithmic axis finite whatever is typed
MOST_DOTS = 30  # more would hide the line
MOST_WIDE = 2000  # vertices; Qt is slow to draw a wide line through more
LINE_WIDTH, DOT_SIZE, BAND_ALPHA = 1.6, 5, 70
DASHES = ("╍╍", Qt.PenStyle.DashLine), ("┈┈", Qt.PenStyle.DotLine)


class _Ticks(pg.AxisItem):  # type: ignore[misc]
    """Round numbers, written out in full, on linear and logarithmic axes alike."""

    logarithmic = False
    knee = 0.0  # if the axis is linear up to about this value, and logarithmic above

    def tickValues(self, least: float, most: float, size: float) -> Any:
        if self.knee:
            values = Axis(self.knee, self.knee * np.sinh(most), log=True).ticks()
            apart = [0.0]
            for tick in np.arcsinh(values / self.knee):
                apart += [tick] * bool((tick - apart[-1]) * size > TICK_GAP * (most - least))
            return [(1, apart)]
        if not self.logarithmic:
            return super().tickValues(least, most, size)[:2]
        ends = 10 ** np.clip(sorted((least, most)), -DECADES, DECADES)
        ticks = np.log10(Axis(ends[0], ends[1], log=True).ticks())
        if size < len(ticks) * TICK_GAP and (decades := ticks[np.isclose(ticks, ticks.round())]).size > 1:
            ticks = decades
        return [(1, ticks.tolist())]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.knee:
            return [f"{self.knee * np.sinh(value):.3g}" for value in values]
        return [f"{10**value if self.logarithmic else round(value, 12):.7g}" for value in values]


class Graph(QWidget):
    """Shows a `Plot`, with upright markers and perhaps one that can be dragged."""

    clicked = Signal(float)  # at this x
    grabbed = Signal()
    dragged = Signal(float)
    dropped = Signal()

    def __init__(self, name: str, tall: bool = False) -> None:
        super().__init__(accessibleName=name)
        self.setObjectName("sheet")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.axes = {side: _Ticks(side, maxTickLength=4) for side in ("bottom", "left")}
        self.graph = pg.PlotWidget(axisItems=self.axes, enableMenu=False)
        self.graph.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graph.setMinimumHeight(60)
        self.graph.hideButtons()
        self.graph.getPlotItem().setContentsMargins(8, 7, 14, 5)
        self.box = self.graph.getViewBox()
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.axes["left"].setWidth(
            self.fontMetrics().horizontalAdvance("0.000002") + self.fontMetrics().height() + 8
        )
        self.title, self.key = Elided(style="faint"), QLabel(textFormat=Qt.TextFormat.RichText)
        self.key.setMinimumWidth(1)
        self.title.setVisible(not tall)
        self.key.setWordWrap(tall)
        head = (column if tall else row)(self.title, self.key)
        head.setContentsMargins(10, 10 if tall else 3, 12, 0)
        head.setStretchFactor(self.title, 1)
        self.setLayout(column(head, self.graph, spacing=0))
        self.handle = pg.InfiniteLine(movable=True, pen=self._pen(theme.ORANGE, width=3))
        self.handle.setHoverPen(self._pen(theme.ORANGE, width=5))
        self.handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self.handle.setZValue(10)
        self.handle.hide()
        self.box.addItem(self.handle)
        self.handle.sigDragged.connect(self._drag)
        self.handle.sigPositionChangeFinished.connect(self._drop)
        self.graph.scene().sigMouseClicked.connect(self._click)
        self.plot = Plot("", "", "", ())
        self._items: list[Any] = []
        self._shown: tuple[Any, ...] = (self.plot,)
        self._held = False

    def display(
        self,
        plot: Plot,
        markers: Sequence[tuple[str, float]] = (),
        handle: float | None = None,
        y_span: tuple[float, float] | None = None,
        downwards: bool = False,
        note: str = "",
        knee: float = 0,
    ) -> None:
        """The first marker is the fit's own, and is drawn in its colour. Above a `knee`, y is logarithmic."""
        self.plot, self._shown, colours = (
            plot,
            (plot, markers, handle, y_span, downwards, note, knee),
            theme.current(),
        )
        while self._items:
            self.box.removeItem(self._items.pop())
        self.box.invertY(downwards)
        self.handle.setVisible(handle is not None)
        self.graph.setBackground(colours.base)
        self.axes["left"].knee = knee
        for axis, log, name in zip(
            self.axes.values(), (plot.log_x, plot.log_y), (plot.x_label, plot.y_label)
        ):
            axis.logarithmic = log
            axis.enableAutoSIPrefix(False)
            axis.setLabel(html.escape(name[:1].upper() + name[1:]))
            axis.setPen(colours.line)
            axis.setTextPen(colours.faint)
        self.title.setText(note)
        key, palette, dashes = [], cycle(theme.SERIES), cycle(DASHES)
        for series in plot.series:
            colour = colours.faint if series.dashed else next(palette)
            mark, style = next(dashes) if series.dashed else ("━━", Qt.PenStyle.SolidLine)
            self._draw(series, colour, style)
            key += [(mark, colour, series.name)] * bool(series.name)
        for place, (name, x) in enumerate(markers):
            own = place == 0 and handle is None
            colour, style = (
                (theme.ORANGE, Qt.PenStyle.SolidLine) if own else (colours.text, Qt.PenStyle.DashLine)
            )
            self._add(pg.InfiniteLine(self._x(x), pen=self._pen(colour, width=2 if own else 1, style=style)))
            key.append(("┃" if own else "┆", colour, f"{name}: {number_text(x)}"))
        if handle is not None:
            key.append(("┃", theme.ORANGE, f"K = {number_text(handle)}"))
        entries = (
            f'<nobr><span style="color:{c}">{mark}</span>&nbsp;{html.escape(name)}</nobr>'
            for mark, c, name in key
        )
        self.key.setText("&nbsp;&nbsp; ".join(entries))
        if not self._held:
            self.handle.setValue(self._x(handle or 1))
            self._frame(plot, [x for _, x in markers] + [handle] * (handle is not None), y_span)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_held"):
            self.display(*self._shown)

    def _frame(self, plot: Plot, marked: Sequence[Any], y_span: tuple[float, float] | None) -> None:
        across = Axis.holding([*(s.x for s in plot.series), np.array(marked, float)], plot.log_x)
        up = Axis.holding((y for s in plot.series for y in (s.y, s.low, s.high)), plot.log_y)
        low, high = self._y(np.array(y_span or (up.least, up.most)))
        self.box.setRange(
            xRange=self._x(np.array([across.least, across.most])), yRange=(low, high), padding=0
        )

    def _draw(self, series: Any, colour: str, style: Qt.PenStyle) -> None:
        x, y = self._x(series.x), self._y(series.y)
        if series.bars:
            ends = self._y(np.c_[series.low, series.high])
            known = np.isfinite(ends).all(axis=1)
            pen = self._pen(colour, width=LINE_WIDTH)
            self._add(pg.PlotCurveItem(x[known].repeat(2), ends[known].ravel(), pen=pen, connect="pairs"))
        elif series.low is not None and (known := np.isfinite(series.low)).any():
            edges = [pg.PlotCurveItem(x[known], self._y(edge)[known]) for edge in (series.low, series.high)]
            self._add(pg.FillBetweenItem(*edges, brush=theme.colour(colour, BAND_ALPHA)))
        pen = self._pen(colour, width=LINE_WIDTH if len(x) < MOST_WIDE else 1, style=style)
        self._add(pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True))
        if len(x) <= MOST_DOTS and not series.dashed and not self.handle.isVisible():
            self._add(pg.ScatterPlotItem(x, y, size=DOT_SIZE, pen=None, brush=QColor(colour), antialias=True))

    def _pen(self, colour: str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> Any:
        return pg.mkPen(colour, width=width * self.devicePixelRatioF(), style=style)  # in device pixels

    def _add(self, item: Any) -> None:
        self._items.append(item)
        self.box.addItem(item, ignoreBounds=True)

    def _x(self, values: Any) -> Any:
        return _logged(values) if self.plot.log_x else values

    def _y(self, values: Array) -> Array:
        if knee := self.axes["left"].knee:
            return np.asarray(np.arcsinh(values / knee))
        return _logged(values) if self.plot.log_y else np.asarray(values, float)

    def _value(self, x: float) -> float:
        return float(10 ** np.clip(x, -DECADES, DECADES)) if self.plot.log_x else x

    def _click(self, event: Any) -> None:
        self.clicked.emit(self._value(self.box.mapSceneToView(event.scenePos()).x()))

    def _drag(self) -> None:
        if not self._held:
            self._held = True
            self.grabbed.emit()
        self.dragged.emit(self._value(self.handle.value()))

    def _drop(self) -> None:
        self._held = False
        self.dropped.emit()


def _logged(values: Any) -> Array:
    return np.asarray(np.log10(np.where(np.greater(values, 0), values, np.nan)).clip(-DECADES, DECADES))[()]
