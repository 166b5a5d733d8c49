"""The curves that are drawn over the data, and their key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...engine.base import Array
from ...engine.registry import FAMILIES
from ...engine.result import Candidate, Fit
from ...files.document import Document
from ..state import choices
from ..widgets import theme
from ..widgets.lines import CASING, Polylines
from ..widgets.theme import colour
from ..widgets.viewport import Viewport
from .scatter import MARKS

MOST_BREAKS = 400  # more marks than this would hide the curve that they divide
KEY_LINE, KEY_WIDEST = 22, 220
NARROWEST_PIECE = 12  # screen pixels; with less, the lines between pieces would hide the picture
BREAK_RADIUS = 2.8
BREAK_PENS = (QPen(QColor(0, 0, 0, 45), 3), QPen(colour(theme.ORANGE, 130), 1))  # a shadow, then the line
KEY_SIDE, KEY_TOP = 8, 5  # margins within the key
KEY_GROUND = QColor(24, 27, 33, 215)


def _none() -> Polylines:
    return Polylines.of([])


@dataclass(frozen=True)
class Style:
    name: str
    colour: QColor
    width: float
    dashed: bool = False
    cap: Qt.PenCapStyle | None = None  # for points: the shape of their mark


FIT = Style("Fit", colour(theme.ORANGE), 2.4)
AUTO = Style("Auto", colour(theme.SKY, 235), 1.8)
TRUTH = Style("Truth", colour("#3ee0a8"), 1.2, dashed=True)
TRACE = Style("Your trace", colour("#ffffff", 230), 1.3, dashed=True)
ROUGH = Style("First look", colour(theme.ORANGE, 200), 1.5, dashed=True)
OUTDATED = Style("", colour(theme.ORANGE, 90), 1.5)
SELECTED = Style("", colour("#fffbd0"), 3.5)
# Yellow and blue are the pair that every common kind of colour blindness tells apart.
_INKS = theme.YELLOW, theme.BLUE, theme.RED, theme.GREEN, theme.PINK, theme.SKY, *theme.SERIES[-2:]
CLASSES = [Style(f"Class {k}", colour(name), 8, cap=cap) for k, (name, cap) in enumerate(MARKS)]


@dataclass(frozen=True, eq=False)
class Outline:
    """One fit, ready to draw."""

    curves: Polylines = field(default_factory=_none)
    band: Polylines = field(default_factory=_none)
    breaks: Array = field(default_factory=lambda: np.empty((0, 2)))
    across: int | None = None  # the axis that a horizon's partition divides

    @staticmethod
    def of(fit: Fit) -> Outline:
        breaks = [curve.breaks for curve in fit.curves if curve.breaks is not None]
        across = None
        if (
            fit.found
            and fit.geometry == "horizon"
            and fit.chosen
            and FAMILIES[fit.chosen.family].chart == "rigid"
        ):
            ends = fit.curves[0].xy[[0, -1]] / np.subtract(fit.frame[2:], fit.frame[:2])
            across = int(np.abs(ends[1] - ends[0]).argmax())
        return Outline(
            Polylines.of([curve.xy for curve in fit.curves]),
            Polylines.of([] if fit.doubt else fit.ribbons),
            np.concatenate([np.empty((0, 2)), *breaks]),
            across,
        )

    def draw_partition(self, painter: QPainter, view: Viewport, area: QRectF) -> None:
        """Lines across the picture for a horizon's pieces, and dots on any other curve."""
        screen = view.to_screen(self.breaks)
        inside = (screen >= (area.left(), area.top())) & (screen <= (area.right(), area.bottom()))
        if self.across is not None:
            places = np.unique(screen[inside[:, self.across], self.across])
            if len(places) * NARROWEST_PIECE > (area.width(), area.height())[self.across]:
                return
            for at in places:
                ends = (
                    (area.left(), at, area.right(), at)
                    if self.across
                    else (at, area.top(), at, area.bottom())
                )
                for pen in BREAK_PENS:
                    painter.setPen(pen)
                    painter.drawLine(QLineF(*ends))
        elif inside.all(axis=1).sum() <= MOST_BREAKS:
            painter.setPen(QPen(CASING, 1))
            painter.setBrush(QColor("white"))
            for x, y in screen[inside.all(axis=1)]:
                painter.drawEllipse(QPointF(x, y), BREAK_RADIUS, BREAK_RADIUS)


def strokes_and_pins(document: Document) -> list[tuple[Style, Polylines]]:
    settings = document.settings
    pins = zip(document.pinned, cycle(theme.PINS))
    return [
        (TRACE, Polylines.of([*settings.trace, *settings.mend])),
        *((Style(pin.name, colour(name), 2), Polylines.of(pin.curves)) for pin, name in pins),
    ]


def phase_style(phase: int) -> Style:
    return Style(f"Phase {phase}", colour(_INKS[(phase - 1) % len(_INKS)]), 9, cap=Qt.PenCapStyle.SquareCap)


def ignored(kinds: str) -> Style:
    return Style(f"Ignored: {kinds}", colour("#b060a0"), 9, cap=Qt.PenCapStyle.SquareCap)


def rival(candidate: Candidate | None) -> list[tuple[Style, Polylines]]:
    if candidate is None or candidate.xy is None:
        return []
    return [
        (Style(f"Candidate: {choices.extent(candidate)}", colour(theme.SKY), 2), Polylines.of([candidate.xy]))
    ]


def draw_key(painter: QPainter, corner: QPointF, styles: Sequence[Style]) -> None:
    """Name the curves, in a box with this lower right corner."""
    metrics = painter.fontMetrics()
    names = [metrics.elidedText(style.name, Qt.TextElideMode.ElideRight, KEY_WIDEST) for style in styles]
    line = metrics.height() + 2
    box = QRectF(
        0,
        0,
        max(map(metrics.horizontalAdvance, names)) + KEY_LINE + 3 * KEY_SIDE,
        line * len(names) + 2 * KEY_TOP,
    )
    box.moveBottomRight(corner)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(KEY_GROUND)
    painter.drawRoundedRect(box, KEY_TOP, KEY_TOP)
    for place, (style, name) in enumerate(zip(styles, names)):
        x, y = box.left() + KEY_SIDE, box.top() + KEY_TOP + line * (place + 0.5)
        if style.cap is None:
            painter.setPen(
                QPen(style.colour, 2, Qt.PenStyle.DotLine if style.dashed else Qt.PenStyle.SolidLine)
            )
            painter.drawLine(QLineF(x, y, x + KEY_LINE, y))
        else:
            painter.setPen(QPen(style.colour, style.width, c=style.cap))
            painter.drawPoint(QPointF(x + KEY_LINE / 2, y))
        painter.setPen(QColor("white"))
        text = QRectF(x + KEY_LINE + KEY_SIDE, y - line / 2, box.width(), line)
        painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, name)
