"""Tools that leave parts of the image out of the fit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QColor, QPainter

from ...engine.base import Array
from ..canvas.tool import box_of, oval_of
from ..widgets.controls import Dropdown
from ..widgets.layout import holding, row
from .stencil import OnImage, Stamp, Width

if TYPE_CHECKING:
    from ..canvas.widget import Canvas


class Exclude(OnImage):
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


class Crop(OnImage):
    name, icon, key = "Crop", "crop", "C"
    hint = "Drag round what matters. The rest is ignored, and coordinates stay as they are."

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.mode = Dropdown({"box": "Box", "oval": "Oval", "circle": "Circle", "free": "Free-hand"})
        self.mode.setAccessibleName("Shape of the crop")
        self.options = holding(row(self.mode))

    def outline(self, places: Array) -> Array:
        """A circle is dragged across its diameter, so that it can be laid on a dish's rim."""
        if self.mode.value == "circle":
            radius = np.hypot(*(places[-1] - places[0])) / 2
            return oval_of((places[0] + places[-1]) / 2 + np.array([[-radius], [radius]]))
        if self.mode.value == "free":
            return np.concatenate([places, places[:1]])
        return oval_of(places) if self.mode.value == "oval" else box_of(places)

    def act(self, places: Array) -> None:
        if not self.is_click(places):
            outside = Stamp(self.outline(places)).onto(np.ones(self.shape, bool), False)
            old = self.session.settings.exclude
            self.session.configure(self.name, exclude=outside if old is None else outside | old)

    def paint(self, painter: QPainter) -> None:
        if self.places:
            self.sketch(painter, self.outline(np.array(self.places)))
