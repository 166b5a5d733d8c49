"""The other fair readings of an image, as thumbnails to choose from."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from ...engine.registry import AUTOMATIC, automatic
from ...engine.result import Fit
from ..canvas.layers import Layers
from ..canvas.overlay import FIT
from ..state import choices
from ..state.session import Session
from ..widgets.controls import label, plain
from ..widgets.layout import dress, row
from ..widgets.lines import Polylines
from ..widgets.viewport import Viewport
from .base import Panel

if TYPE_CHECKING:
    from ...engine.fitting import Fitter

MOST = 3
HEIGHT, INSET, LINE = 84, 4, 1.2  # screen pixels


class Thumbnail(QPushButton):
    def __init__(self, layers: Layers, name: str) -> None:
        super().__init__()
        dress(self, objectName="card", accessibleName=name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.layers, self.curves = layers, Polylines.of([])
        self.changes: choices.Changes = {}  # to the settings, which ask for this reading

    def sizeHint(self) -> QSize:
        return QSize(HEIGHT, HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (scene := self.layers.session.scene):
            return
        area = QRectF(self.rect()).adjusted(INSET, INSET, -INSET, -INSET)
        view = Viewport.showing(scene.frame, area, square=True, y_up=False)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.layers.draw_image(painter, view, area)
            if self.isEnabled():
                self.curves.draw(painter, view, area, FIT.colour, LINE)


class ReadingsPanel(Panel):
    def __init__(self, session: Session, layers: Layers) -> None:
        super().__init__(session)
        self.thumbnails = [Thumbnail(layers, f"Reading {place + 1}") for place in range(MOST)]
        self.arrange("Other readings", (label("click to take one", "faint"),), row(*self.thumbnails))
        for thumbnail in self.thumbnails:
            thumbnail.clicked.connect(partial(self._take, thumbnail))
        self._asked: dict[str, object] = {}  # the settings that the thumbnails are for
        session.opened.connect(self.hide)
        session.fitted.connect(self._ask)
        session.shown.connect(self._outdate)
        self.hide()

    def refresh(self) -> None:
        """The thumbnails come later than the fit, in `_offer`."""

    def _ask(self) -> None:
        if not self.session.fit:
            self._outdate()
            self.hide()
        elif not self._are_current():
            self._outdate()
            self.session.ask(_others, self._offer, lambda _: self.hide(), patient=True)

    def _are_current(self) -> bool:
        """They are Auto's fits, so another model or size leaves them as they are."""
        now = vars(automatic(self.session.settings))
        return bool(self._asked) and all(value is self._asked[name] for name, value in now.items())

    def _outdate(self) -> None:
        """They keep their room, so that the controls beneath do not jump."""
        self._asked = {}
        self.setEnabled(False)

    def _offer(self, others: list[tuple[Fit, Polylines]]) -> None:
        for thumbnail, (fit, curves) in zip(self.thumbnails, others):
            thumbnail.changes = {"reading": fit.settings.reading, "geometry": fit.settings.geometry}
            thumbnail.curves = curves
            thumbnail.setToolTip(plain(fit.summary))
        for place, thumbnail in enumerate(self.thumbnails):
            thumbnail.setVisible(place < len(others))
        self._asked = vars(automatic(self.session.settings))
        self.setEnabled(True)
        self.setVisible(bool(others))

    def _take(self, thumbnail: Thumbnail, checked: bool = False) -> None:
        self.session.configure("Other reading", **thumbnail.changes, **AUTOMATIC)


def _others(_: Fitter, fit: Fit) -> list[tuple[Fit, Polylines]]:
    return [(each, Polylines.of([curve.xy for curve in each.curves])) for each in fit.alternatives]
