"""Tools that mark pixels: how a shape is shown while it is made, and which pixels it covers."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from ...engine.base import Array
from ..canvas.tool import WHITE, Tool, path_through
from ..widgets.controls import label
from ..widgets.dial import Dial
from ..widgets.layout import holding, row
from ..widgets.lines import stroke
from ..widgets.numbers import NumberBox
from ..widgets.viewport import Viewport

if TYPE_CHECKING:
    from ..canvas.widget import Canvas

WIDEST = 2000  # pixels
STROKES = 32  # of a brush's first width, side by side, cover the picture
FIRST_WIDTH, WIDEST_SLID = 12, 500  # before any picture; at the end of the slider
WET_OPACITY = 0.65


@dataclass(frozen=True, eq=False)
class Stamp:
    xy: Array  # in columns and rows
    width: float = 0  # of a stroke along `xy`; 0 fills the polygon instead

    def draw(self, painter: QPainter, colour: QColor) -> None:
        if not self.width:
            painter.fillPath(path_through(self.xy), colour)
            return
        painter.setPen(QPen(colour, self.width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        # Piece by piece: Qt takes quadratic time over one wide path that crosses itself.
        points = [QPointF(x, y) for x, y in self.xy.tolist()]
        painter.drawPoint(points[0])
        for start, end in pairwise(points):
            painter.drawLine(start, end)

    def onto(self, image: Array, value: Any) -> Array:
        """A copy of the image, with `value` where the mark covers a pixel's centre."""
        size, reach = image.shape[::-1], self.width / 2 + 1
        x0, y0 = np.clip(self.xy.min(axis=0) - reach, 0, size).astype(int).tolist()
        x1, y1 = np.clip(self.xy.max(axis=0) + reach, 0, size).astype(int).tolist()
        result = image.copy()
        if x0 < x1 and y0 < y1:
            covered = np.zeros((y1 - y0, x1 - x0), np.uint8)
            stencil = QImage(covered.data, x1 - x0, y1 - y0, x1 - x0, QImage.Format.Format_Alpha8)
            with QPainter(stencil) as painter:
                painter.translate(-x0, -y0)
                self.draw(painter, QColor("white"))
            np.copyto(result[y0:y1, x0:x1], value, "unsafe", where=covered > 0)
        return result


class Width(Dial):
    """A tool's width, in the data's pixels."""

    def __init__(self, name: str) -> None:
        super().__init__(name, NumberBox(whole=True, limits=(1, WIDEST)), log=True)
        self.slider.setFixedWidth(110)
        self.bar = holding(row(label(name), self, label("px", "faint")))
        self.moved.connect(self.set)
        self.set(FIRST_WIDTH)

    @property
    def value(self) -> int:
        return int(self.box.value)

    def set(self, value: float) -> None:
        self.display(int(np.clip(round(value), 1, WIDEST)), (1, WIDEST_SLID))


class Stencil(Tool):
    """A tool whose marks stay in view until the picture has caught up with them."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.width: Width | None = None
        self._wet: QImage | None = None
        self._view: Viewport | None = None
        self._sized_for: tuple[int, ...] = ()
        self.session.shown.connect(self._size_up)

    @property
    def shape(self) -> tuple[int, ...]:
        drawing, raster = self.session.document.drawing, self.scene.raster
        return drawing.shape if drawing is not None else raster.shape if raster else (1, 1)

    @property
    def grid(self) -> Viewport:
        return self.canvas.view.of_grid(self.scene.frame, self.shape)

    def press(self, place: Array) -> None:
        self.places = []
        self.drag(place)

    def usual_width(self) -> float:
        return max(self.shape) / STROKES

    def _size_up(self) -> None:
        """Suit the width to a picture of a new size."""
        if self.width and self._sized_for != self.shape:
            self._sized_for = self.shape
            self.width.set(self.usual_width())

    def pixels(self, places: Array) -> Array:
        return self.grid.to_place(self.canvas.view.to_screen(places))

    def along(self, places: Array) -> Stamp:
        assert self.width
        xy = self.pixels(places)
        # An odd brush is centred on a pixel, so that the thinnest marks exactly the one under the cursor.
        return Stamp(np.floor(xy) + 0.5 if self.width.value % 2 else xy, self.width.value)

    def wet(self, mark: Stamp, colour: QColor) -> None:
        """Show a mark at once, whatever the picture's size."""
        if self._wet is None or self._view is not self.canvas.view:
            ratio = self.canvas.devicePixelRatioF()
            self._wet = QImage(self.canvas.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._wet.setDevicePixelRatio(ratio)
            self._wet.fill(0)
            self._view = self.canvas.view
        with QPainter(self._wet) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(self.canvas.view.rect(self.scene.frame))
            painter.setTransform(self.grid.transform)
            mark.draw(painter, colour)

    def ring(self, painter: QPainter, radius: float) -> None:
        """Show the tool's reach round the cursor."""
        if self.canvas.pointer is not None:
            path = QPainterPath()
            path.addEllipse(QPointF(*self.canvas.pointer), *(radius * np.abs(self.grid.scale)))
            stroke(painter, path, WHITE, 1)

    def paint(self, painter: QPainter) -> None:
        if self._wet is not None and self._view is self.canvas.view:
            painter.setOpacity(WET_OPACITY)
            painter.drawImage(0, 0, self._wet)
            painter.setOpacity(1)

    def abandon(self) -> None:
        super().abandon()
        self._wet = None

    def landed(self) -> None:
        if not self.places:
            self._wet = None


class OnImage(Stencil):
    def applies(self) -> bool:
        return self.scene.raster is not None
