"""What every tool has in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF
from PySide6.QtWidgets import QWidget

from ...engine.base import Array
from ..state.scene import Scene
from ..widgets.lines import stroke

if TYPE_CHECKING:
    from .widget import Canvas

CLICK = 4  # screen pixels that the mouse may slip in what is still a click
ELLIPSE_SIDES = 360
WHITE = QColor("white")


class Tool:
    """Gathers the places of one drag, in the data's coordinates, and acts on them when it ends."""

    name = icon = key = hint = ""
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: Canvas) -> None:
        self.canvas, self.session = canvas, canvas.session
        self.places: list[Array] = []
        self.other = False  # Shift or the right button: do the opposite
        self.options: QWidget | None = None

    @property
    def scene(self) -> Scene:
        assert self.session.scene
        return self.session.scene

    def applies(self) -> bool:
        return True

    def press(self, place: Array) -> None:
        self.places = [place]

    def drag(self, place: Array) -> None:
        self.places.append(place)

    def release(self, place: Array) -> None:
        places, self.places = np.array([*self.places, place]), []
        self.act(places)

    def act(self, places: Array) -> None:
        """Do the tool's work."""

    def finish(self) -> bool:
        """End a shape that is made of several clicks, and say whether there was one."""
        return False

    def abandon(self) -> None:
        self.places = []

    def landed(self) -> None:
        """The picture now shows every edit made so far."""

    def paint(self, painter: QPainter) -> None:
        """Draw the work in progress."""

    def is_click(self, places: Array) -> bool:
        return bool(np.ptp(self.canvas.view.to_screen(places), axis=0).max() < CLICK)

    def sketch(self, painter: QPainter, places: Array, colour: QColor = WHITE) -> None:
        stroke(painter, path_through(self.canvas.view.to_screen(places)), colour, 1.5)


def path_through(xy: Array) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in xy.tolist()]))
    return path


def oval_of(places: Array) -> Array:
    """The ellipse in the rectangle between the first and the last place."""
    first, last, turn = places[0], places[-1], np.linspace(0, 2 * np.pi, ELLIPSE_SIDES + 1)
    return np.asarray((first + last + (last - first) * np.stack([np.cos(turn), np.sin(turn)], 1)) / 2)


def box_of(places: Array) -> Array:
    """The closed rectangle between the first and the last place."""
    (x0, y0), (x1, y1) = places[0], places[-1]
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)])
