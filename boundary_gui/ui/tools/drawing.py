"""Tools that change the data: the drawing, an opened binary image, or a set of points."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QColor, QPainter

from ...engine.base import Array
from ...engine.evidence.points import Points
from ...files.picture import Picture
from ..canvas.tool import CLICK, Tool, oval_of
from ..widgets import theme
from ..widgets.controls import Dropdown
from .stencil import Stamp, Stencil, Width

if TYPE_CHECKING:
    from ..canvas.widget import Canvas


class _Draw(Stencil):
    erases = False

    @property
    def high(self) -> bool:
        return self.erases == self.other

    @property
    def ink(self) -> QColor:
        return QColor((("black", "white") if self.scene.raster else (theme.RED, theme.BLUE))[self.high])

    def applies(self) -> bool:
        return self.session.document.drawing is not None or self.scene.pair is not None

    def commit(self, mark: Stamp, afresh: bool = False) -> None:
        document = self.session.document
        picture = document.data or self.scene.data
        if document.drawing is not None:
            ground = np.full_like(document.drawing, not self.high) if afresh else document.drawing
            self.session.edit(self.name, drawing=mark.onto(ground, self.high), data=None)
        elif isinstance(picture, Picture) and (pair := self.scene.pair):
            ground = np.full_like(picture.values, pair[not self.high]) if afresh else picture.values
            values = mark.onto(ground, pair[self.high])
            # It leaves its stack and its channels, since turning to another would drop the edit unasked.
            alone = replace(picture, values=values, planes=None, channels=(), page=1, pages=1)
            self.session.edit(self.name, data=alone)

    def fill(self, xy: Array, afresh: bool = False) -> None:
        self.wet(Stamp(xy), self.ink)
        self.commit(Stamp(xy), afresh)


class Brush(_Draw):
    name, icon, key = "Brush", "brush", "B"
    hint = "Drag to paint the high level. Shift erases."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.width = Width("Width")
        self.options = self.width.bar

    def drag(self, place: Array) -> None:
        super().drag(place)
        self.wet(self.along(np.array(self.places[-2:])), self.ink)

    def act(self, places: Array) -> None:
        self.commit(self.along(places))

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        assert self.width
        self.ring(painter, self.width.value / 2)


class Eraser(Brush):
    name, icon, key = "Eraser", "eraser", "E"
    hint = "Drag to paint the low level."
    erases = True


class Ellipse(_Draw):
    name, icon, key = "Ellipse", "ellipse", "O"
    hint = "Drag from corner to corner. Shift cuts a hole."

    def act(self, places: Array) -> None:
        if not self.is_click(places):
            self.fill(self.pixels(oval_of(places)))

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.places:
            self.sketch(painter, oval_of(np.array(self.places)))


class Polygon(_Draw):
    name, icon, key = "Polygon", "polygon", "P"
    hint = "Click each corner, then double-click or press Enter. Shift cuts a hole."

    def press(self, place: Array) -> None:
        view = self.canvas.view
        if len(self.places) > 2 and np.abs((place - self.places[0]) * view.scale).max() < 2 * CLICK:
            self.finish()
        else:
            self.places.append(place)

    def release(self, place: Array) -> None:
        """The shape stays open for more corners."""

    def finish(self) -> bool:
        if len(self.places) < 3:
            return False
        places, self.places = np.array(self.places), []
        self.fill(self.pixels(places))
        return True

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.places:
            pointer = self.canvas.pointer
            following = [] if pointer is None else [self.canvas.view.to_place(pointer)]
            self.sketch(painter, np.array([*self.places, *following, self.places[0]]))


class HorizonPen(_Draw):
    name, icon, key = "Horizon pen", "pen", "L"
    hint = "Drag across the picture: all below or to the right is filled. Shift fills the other side."

    def act(self, places: Array) -> None:
        if self.is_click(places):
            return
        xy = self.pixels(places)
        along = int(np.abs(xy[-1] - xy[0]).argmax())
        if xy[0, along] > xy[-1, along]:
            xy = xy[::-1]
        beyond = 2.0 * max(*self.shape, *np.abs(xy).max(axis=0))
        ends = xy[[-1, -1, 0, 0]]
        ends[:, along] = beyond, beyond, -beyond, -beyond
        ends[1:3, 1 - along] = beyond * np.sign(self.grid.scale[1 - along])
        self.fill(np.concatenate([xy, ends]), afresh=True)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.places:
            self.sketch(painter, np.array(self.places))


class PlacePoints(Tool):
    name, icon, key = "Add points", "point", "A"
    hint = "Click to add a point, or drag to add many. Shift or the right button adds the other class."
    SPACING = 14  # screen pixels between the points of a drag

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.options = self.label = Dropdown({1: "Class 1 (blue)", 0: "Class 0 (red)"})
        self.label.setAccessibleName("Class of new points")
        self.label.setMinimumContentsLength(12)

    def applies(self) -> bool:
        return self.scene.raster is None and self.session.document.drawing is None

    def press(self, place: Array) -> None:
        self._gesture = object()
        super().press(place)
        self._add(place)

    def drag(self, place: Array) -> None:
        if np.hypot(*((place - self.places[-1]) * self.canvas.view.scale)) >= self.SPACING:
            super().drag(place)
            self._add(place)

    def _add(self, place: Array) -> None:
        old = self.session.document.data
        assert isinstance(old, Points)
        new = (*place, self.label.value != self.other)
        columns = (np.append(column, value) for column, value in zip((old.x, old.y, old.label), new))
        self.session.edit(self.name, self._gesture, data=Points(*columns))
