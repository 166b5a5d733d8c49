"""Tools that point at what is already there."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from ...engine.base import Array
from ...engine.measures import Scale
from ..canvas.tool import CLICK, Tool
from ..dialogs.length import ask_length
from ..state.session import Session
from ..widgets import theme
from ..widgets.viewport import Viewport

REACH = 3 * CLICK  # screen pixels from a curve within which a click picks it
LEVEL = 0.05  # slope below which a drag along a scale bar is taken to be level or upright


def delete_curves(session: Session, curves: tuple[int, ...]) -> None:
    if session.fit and curves:
        lines = (session.fit.curves[k].xy for k in curves)
        middles = (xy[len(xy) // 2 - 1 : len(xy) // 2 + 1].mean(axis=0) for xy in lines)
        places = tuple((float(x), float(y)) for x, y in middles)
        session.configure("Delete curve", delete=(*session.settings.delete, *places))


class _Pick(Tool):
    def curve_at(self, screen: Array | None) -> tuple[int, ...]:
        if screen is None or not self.session.fit:
            return ()
        curve = self.canvas.layers.outline.curves.nearest(self.canvas.view, screen, REACH)
        return () if curve is None else (curve,)


class Pan(_Pick):
    name, icon, key = "Pan", "pan", "V"
    hint = "Drag to pan, scroll to zoom, click a curve or a region to select it."
    cursor = Qt.CursorShape.OpenHandCursor
    _start: Viewport

    def press(self, place: Array) -> None:
        super().press(place)
        self._start = self.canvas.view

    def drag(self, place: Array) -> None:
        self.canvas.pan((place - self.places[0]) * self.canvas.view.scale)

    def act(self, places: Array) -> None:
        if np.abs(self.canvas.view.offset - self._start.offset).max() < CLICK:
            layers = self.canvas.layers
            layers.adjust(selected=self.curve_at(self.canvas.pointer) or layers.region_at(places[0]))


class DeleteCurve(_Pick):
    name, icon, key = "Delete curve", "delete", "D"
    hint = "Click a false curve to drop it, or the line between two objects to join them. Drag to cut one."
    cursor = Qt.CursorShape.PointingHandCursor

    def act(self, places: Array) -> None:
        if self.is_click(places):
            delete_curves(self.session, self.curve_at(self.canvas.pointer))
        elif self.scene.raster:
            self.session.configure("Cut", split=(*self.session.settings.split, places.round(2)))

    def paint(self, painter: QPainter) -> None:
        if self.places and self.scene.raster:
            self.sketch(painter, np.array(self.places))
        lines = self.canvas.layers.outline.curves.only(self.curve_at(self.canvas.pointer))
        lines.draw(painter, self.canvas.view, self.canvas.area, QColor(theme.RED), 4)


class ScaleBar(Tool):
    name, icon, key = "Set scale", "scale", "S"
    hint = "Drag along a scale bar, then type its length."
    _measured: Sequence[Array] = ()  # stays in sight while its length is asked for

    def applies(self) -> bool:
        return self.scene.raster is not None

    def act(self, places: Array) -> None:
        if self.is_click(places):
            return
        pixels = float(np.hypot(*np.diff(_straightened(places), axis=0)[0]))
        self._measured = list(places)
        answer = ask_length(self.canvas, pixels, self.session.units.unit)
        self._measured = ()
        if answer:
            length, unit = answer
            self.session.edit("Pixel size", scale=Scale(length / pixels, length / pixels, unit))

    def paint(self, painter: QPainter) -> None:
        if places := self.places or self._measured:
            self.sketch(painter, _straightened(np.array(places)), QColor(theme.YELLOW))


def _straightened(places: Array) -> Array:
    step = places[-1] - places[0]
    return np.array([places[0], places[0] + step * (np.abs(step) > LEVEL * np.abs(step).max())])
