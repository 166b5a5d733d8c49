"""Labelled points, and axes in their own units."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...engine.base import Array
from ...engine.evidence.points import Points
from ...files.plots.lines import round_below
from ..widgets import theme
from ..widgets.viewport import Viewport

# The classes differ in shape as well as in colour.
MARKS = ((theme.RED, Qt.PenCapStyle.SquareCap), (theme.BLUE, Qt.PenCapStyle.RoundCap))
MOST_MARKS = 4000  # Qt draws this many marks within a frame; more are drawn as dots
MOST_DOTS = 100_000  # an even sample of this many already covers a screen
TICK_GAP = 200  # screen pixels, at most
TICK_LENGTH = 4
LABEL_WIDTH, LABEL_HEIGHT = 100, 20  # the box that a tick's number is centred in
UPRIGHT_DENSITY = 1.5  # numbers are less tall than wide, so the y axis takes more ticks
# Widths in screen pixels. A mark's is its spread over the root of the number in view, within its limits.
MARK_SPREAD, NARROWEST_MARK, WIDEST_MARK = 170, 3, 8
HALO_SPREAD, HALO_LIMITS, CROWDED_HALO = 280, (7, 15), 3
SQUARE_SHARE = 0.8  # of a disc's width, at which a square looks as large
MOST_HALOS = 4 * MOST_MARKS
HALO = theme.colour(theme.GREEN, 120)


def draw_points(
    painter: QPainter, view: Viewport, area: QRectF, points: Points, widest: float = WIDEST_MARK
) -> None:
    screen, label = _visible(view, area, points)
    width = (
        float(np.clip(MARK_SPREAD / np.sqrt(len(label) + 1), NARROWEST_MARK, widest))
        if len(label) <= MOST_MARKS
        else 1
    )
    for value, (colour, cap) in enumerate(MARKS):
        _dots(
            painter,
            screen[label == value],
            QPen(QColor(colour), max(width * (SQUARE_SHARE, 1)[value], 1), c=cap),
        )


def draw_halos(painter: QPainter, view: Viewport, area: QRectF, points: Points) -> None:
    screen, _ = _visible(view, area, points)
    width, cap = float(np.clip(HALO_SPREAD / np.sqrt(len(screen) + 1), *HALO_LIMITS)), Qt.PenCapStyle.RoundCap
    if len(screen) > MOST_MARKS:
        width, cap = CROWDED_HALO, Qt.PenCapStyle.SquareCap
    _dots(
        painter,
        screen[:: len(screen) // MOST_HALOS + 1],
        QPen(HALO, width, c=cap),
    )


def _visible(view: Viewport, area: QRectF, points: Points) -> tuple[Array, Array]:
    x0, y0, x1, y1 = view.frame(area)
    seen = np.flatnonzero((points.x >= x0) & (points.x <= x1) & (points.y >= y0) & (points.y <= y1))
    seen = seen[:: len(seen) // MOST_DOTS + 1]
    return view.to_screen(np.stack([points.x[seen], points.y[seen]], axis=1)), points.label[seen]


def _dots(painter: QPainter, screen: Array, pen: QPen) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(screen) <= MOST_MARKS)
    painter.setPen(pen)
    if len(screen):
        painter.drawPointsNp(*np.ascontiguousarray(screen.T))
    painter.restore()


def draw_axes(painter: QPainter, view: Viewport, area: QRectF) -> None:
    x0, y0, x1, y1 = view.frame(area)
    painter.setPen(QColor(theme.current().faint))
    for x, text in _ticks(x0, x1, area.width()):
        at = x * view.scale[0] + view.offset[0]
        painter.drawLine(QLineF(at, area.bottom(), at, area.bottom() + TICK_LENGTH))
        box = QRectF(at - LABEL_WIDTH / 2, area.bottom() + TICK_LENGTH + 1, LABEL_WIDTH, LABEL_HEIGHT)
        painter.drawText(box, Qt.AlignmentFlag.AlignHCenter, text)
    for y, text in _ticks(y0, y1, area.height() * UPRIGHT_DENSITY):
        at = y * view.scale[1] + view.offset[1]
        painter.drawLine(QLineF(area.left() - TICK_LENGTH, at, area.left(), at))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(
            QRectF(0, at - LABEL_HEIGHT / 2, area.left() - 2 * TICK_LENGTH, LABEL_HEIGHT), right, text
        )


def _ticks(low: float, high: float, length: float) -> list[tuple[float, str]]:
    step = round_below((high - low) * TICK_GAP / max(length, TICK_GAP))
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return [(value, f"{value:.10g}") for value in values]
