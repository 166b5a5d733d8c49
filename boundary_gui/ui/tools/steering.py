"""Tools that steer the fit without changing the data."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QColor, QPainter

from ...engine.base import Array
from ...engine.geometry.curves import length
from ...engine.settings import usual_width
from ..canvas.tool import box_of
from ..widgets import theme
from ..widgets.controls import Dropdown
from ..widgets.layout import holding, row
from .stencil import Stamp, Stencil, Width

if TYPE_CHECKING:
    from ..canvas.widget import Canvas

CLOSING_GAP = 0.12  # of a stroke's length: ends nearer than this were meant to meet


class _OnImage(Stencil):
    def applies(self) -> bool:
        return self.scene.raster is not None


class Exclude(_OnImage):
    name, icon, key = "Exclude", "exclude", "X"
    hint = "Mark what the fit should ignore. Shift brings it back."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.width, self.mode = Width("Width"), Dropdown({"paint": "Paint", "box": "Box"})
        bar = self.width.bar
        self.mode.setAccessibleName("Way to exclude")
        self.mode.setMinimumContentsLength(5)
        self.mode.chosen.connect(lambda mode: bar.setVisible(mode == "paint"))
        self.options = holding(row(self.mode, bar, spacing=10))

    def press(self, place: Array) -> None:
        self.places = []
        self.drag(place)

    def drag(self, place: Array) -> None:
        super().drag(place)
        if self.mode.value == "paint":
            self.wet(self.along(np.array(self.places[-2:])), QColor("white" if self.other else "#6b3560"))

    def act(self, places: Array) -> None:
        if self.mode.value == "box" and self.is_click(places):
            return
        mark = self.along(places) if self.mode.value == "paint" else Stamp(box_of(places))
        old = self.session.settings.exclude
        new = mark.onto(np.zeros(self.shape, bool) if old is None else old, not self.other)
        if new.any() or old is not None:
            self.session.configure(self.name, exclude=new if new.any() else None)
        else:
            self.landed()

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.mode.value == "paint" and self.width:
            self.ring(painter, self.width.value / 2)
        elif self.places:
            self.sketch(painter, box_of(np.array(self.places)))


class Crop(_OnImage):
    name, icon, key = "Crop", "crop", "C"
    hint = "Drag a box round what matters. The rest is ignored, and coordinates stay as they are."

    def act(self, places: Array) -> None:
        if not self.is_click(places):
            outside, old = (
                Stamp(box_of(places)).onto(np.ones(self.shape, bool), False),
                self.session.settings.exclude,
            )
            self.session.configure(self.name, exclude=outside if old is None else outside | old)

    def paint(self, painter: QPainter) -> None:
        if self.places:
            self.sketch(painter, box_of(np.array(self.places)))


class Trace(_OnImage):
    name, icon, key = "Trace", "trace", "T"
    hint = "Draw a rough stroke or loop along the edge that you mean."
    field = "trace"

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.width = Width("Reach")
        self.options = self.width.bar
        self.options.setToolTip("How far from your stroke the edge may lie")
        self.width.moved.connect(self._widen)
        self.width.slider.sliderPressed.connect(self.session.hold)
        self.width.slider.sliderReleased.connect(self.session.release)
        self.session.changed.connect(self._follow)

    def applies(self) -> bool:
        return super().applies() and not (self.field == "trace" and self.session.document.is_taught)

    def press(self, place: Array) -> None:
        self.places = []
        self.drag(place)

    def drag(self, place: Array) -> None:
        super().drag(place)
        assert self.width
        self.wet(Stamp(np.array(self.places[-2:]), 2 * self.width.value), theme.colour(theme.SKY))

    def act(self, places: Array) -> None:
        self.landed()
        if self.is_click(places):
            return
        assert self.width
        xy = np.clip(places, 0, self.scene.frame[2:]).round(2)
        xy = xy[np.r_[True, np.diff(xy, axis=0).any(axis=1)]]
        if self.field == "trace" and np.hypot(*(xy[-1] - xy[0])) < CLOSING_GAP * length(xy):
            xy = np.concatenate([xy, xy[:1]])
        strokes = (*getattr(self.session.settings, self.field), xy)
        self.session.configure(self.name, **{self.field: strokes, "trace_width": float(self.width.value)})

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        assert self.width
        self.ring(painter, self.width.value)
        if self.places:
            self.sketch(painter, np.array(self.places))

    def usual_width(self) -> float:
        return self.session.settings.trace_width or usual_width(self.shape)

    def _widen(self, value: int) -> None:
        if self.session.settings.trace or self.session.settings.mend:
            self.session.configure("Trace reach", trace_width=float(value))

    def _follow(self) -> None:
        if self.width and (value := self.session.settings.trace_width):
            self.width.set(value)


class Mend(Trace):
    name, icon, key = "Mend", "mend", "M"
    hint = "Redraw a wrong stretch, starting and ending on the curve."
    field = "mend"
