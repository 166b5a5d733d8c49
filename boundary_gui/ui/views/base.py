"""What the tabs have in common."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from ...engine.result import Fit
from ..canvas.layers import Layers
from ..state.session import Session
from ..widgets.controls import label
from ..widgets.sheet import Sheet

if TYPE_CHECKING:
    from ...engine.fitting import Fitter
    from ..widgets.graph import Graph

T = TypeVar("T")
PACE = 100  # ms between redraws while a slider is dragged, which leaves the picture its frame rate


class View(QWidget):
    """Shows one aspect of the fit. It works only while it is in sight."""

    title = about = ""
    rules: tuple[str, ...] = ()  # choosing one of these brings the view out
    explains = False  # whether it draws the session's explanation, which comes after the fit
    costly = False  # whether it would slow a dragged slider down, and so is greyed until that is let go

    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(accessibleName=self.title)
        self.session, self.layers = session, layers
        self.message = label(style="faint", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(12)
        self.pages = QStackedLayout(self)
        self.pages.addWidget(self.message)
        self._stale = True
        self._pace = QTimer(self, singleShot=True, interval=PACE)
        for signal in (self._pace.timeout, session.released):
            signal.connect(self._catch_up)
        for signal in (session.opened, session.lagged):
            signal.connect(self._reset)
        (session.explained if self.explains else session.fitted).connect(self.outdate)

    @cached_property
    def chart(self) -> Graph:
        from ..widgets.graph import Graph

        self.pages.addWidget(chart := Graph(self.about))
        self.prepare(chart)
        return chart

    @cached_property
    def grid(self) -> Sheet:
        self.pages.addWidget(grid := Sheet(self.about))
        return grid

    def prepare(self, chart: Graph) -> None:
        """Connect to a chart that has just been made."""

    def draw(self, fit: Fit) -> None:
        raise NotImplementedError

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.pages.setCurrentWidget(self.message)

    def ask(self, question: Callable[[Fitter, Fit], T], answered: Callable[[T], object]) -> None:
        self.session.ask(question, answered, lambda error: self.say(str(error)))

    def outdate(self) -> None:
        self._stale = True
        if self.session.gesture is None or not self._pace.isActive():
            self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _reset(self) -> None:
        if self.session.gesture is None:  # a plot may be what the hand is dragging
            self.say("Working…")

    def _catch_up(self) -> None:
        fit, waits = self.session.fit, self.costly and self._stale and self.session.gesture is not None
        self.setEnabled(not waits)
        if waits or not (self._stale and self.isVisible()) or self.session.pending:
            return
        self._stale = False
        self._pace.start()
        if fit and (fit.found or fit.candidates):
            self.draw(fit)
        else:
            self.say("There is no boundary to show.")
