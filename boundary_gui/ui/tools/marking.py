"""The tool that teaches the fit, with a few strokes on each side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QButtonGroup, QToolButton

from ...engine.base import Array
from ...engine.lessons import MOST_PHASES
from ..canvas.overlay import phase_style
from ..canvas.tool import WHITE
from ..state import choices
from ..widgets import icons
from ..widgets.layout import dress, holding, row
from .stencil import OnImage, Width

if TYPE_CHECKING:
    from ..canvas.widget import Canvas

UNMARKED, OBJECT, REST = range(3)
NAMES = {OBJECT: "Object", REST: "Rest"}
OPPOSITE = {OBJECT: REST, REST: OBJECT, UNMARKED: UNMARKED}
STROKES = 64  # of the first width, side by side, cover the picture: thin enough to stay inside small things
SWATCH = 12  # screen pixels


class Mark(OnImage):
    name, icon, key = "Mark", "mark", "R"
    hint = "Paint a little of each. Shift paints the rest."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.width, self.pens = Width("Width"), QButtonGroup(canvas)
        for phase in range(1, MOST_PHASES + 1):
            (swatch := QPixmap(SWATCH, SWATCH)).fill(phase_style(phase).colour)
            pen = self._add_pen(phase, NAMES.get(phase, str(phase)))
            dress(pen, icon=QIcon(swatch), toolTip=phase_style(phase).name)
        icons.assign(self._add_pen(UNMARKED, "Erase"), "eraser")
        self.options = holding(row(row(*self.pens.buttons(), spacing=2), self.width.bar, spacing=10))
        self.session.opened.connect(self.pens.button(OBJECT).click)
        self.session.shown.connect(self._offer_pens)
        self._offer_pens()

    @property
    def phase(self) -> int:
        return OPPOSITE.get(self.pens.checkedId(), REST) if self.other else self.pens.checkedId()

    def applies(self) -> bool:
        return super().applies() and self.session.document.drawing is None

    def usual_width(self) -> float:
        return max(self.shape) / STROKES

    def drag(self, place: Array) -> None:
        super().drag(place)
        ink = QColor(phase_style(self.phase).colour if self.phase else WHITE)
        self.wet(self.along(np.array(self.places[-2:])), ink)

    def act(self, places: Array) -> None:
        old = self.session.settings.marks
        if old is None or old.shape != self.shape:
            old = np.zeros(self.shape, np.uint8)
        new = self.along(places).onto(old, self.phase)
        if np.array_equal(new, old):
            self.landed()
        elif self.phase:
            self.session.configure(self.name, marks=new, **choices.marking(self.session.settings))
        else:
            self.session.configure("Erase marks", marks=new if new.any() else None)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        assert self.width
        self.ring(painter, self.width.value / 2)

    def _offer_pens(self) -> None:
        """One for each phase so far, and one for the next."""
        like, scene = self.session.settings.like, self.session.scene
        used = [*(scene.marked if scene else ()), *(like.lesson.phases if like and like.lesson else ())]
        for phase in range(REST + 1, MOST_PHASES + 1):
            self.pens.button(phase).setVisible(phase <= max(*used, REST, self.pens.checkedId() - 1) + 1)

    def _add_pen(self, phase: int, name: str) -> QToolButton:
        pen = dress(QToolButton(), text=name, checkable=True)
        pen.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        pen.setChecked(phase == OBJECT)
        self.pens.addButton(pen, phase)
        return pen
