"""The map between the data's coordinates and the screen's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from ...engine.base import Array, Frame


@dataclass(frozen=True, eq=False)
class Viewport:
    """screen = place * scale + offset, each an (x, y) pair. A negative y scale puts y up."""

    scale: Array
    offset: Array

    @staticmethod
    def showing(frame: Frame, area: QRectF, square: bool, y_up: bool) -> Viewport:
        low, high = np.array(frame[:2], float), np.array(frame[2:], float)
        scale = np.maximum((area.width(), area.height()), 1) / (high - low)
        if square:
            scale[:] = scale.min()
        if y_up:
            scale[1] *= -1
        return Viewport(scale, pair(area.center()) - scale * (low + high) / 2)

    def to_screen(self, xy: Array) -> Array:
        return np.asarray(xy * self.scale + self.offset)

    def to_place(self, screen: Array) -> Array:
        return np.asarray((screen - self.offset) / self.scale)

    def moved(self, step: Array) -> Viewport:
        return Viewport(self.scale, self.offset + step)

    def zoomed(self, factor: float, about: Array) -> Viewport:
        return Viewport(self.scale * factor, about + (self.offset - about) * factor)

    def rect(self, frame: Frame) -> QRectF:
        """Where a frame lies on the screen."""
        first, second = self.to_screen(np.reshape(frame, (2, 2)))
        return QRectF(QPointF(*first), QPointF(*second)).normalized()

    def frame(self, rect: QRectF) -> Frame:
        """What a part of the screen shows."""
        corners = self.to_place(np.array([pair(rect.topLeft()), pair(rect.bottomRight())]))
        x0, y0, x1, y1 = np.sort(corners, axis=0).ravel().tolist()
        return x0, y0, x1, y1

    def of_grid(self, frame: Frame, shape: tuple[int, ...]) -> Viewport:
        """The same map from the columns and rows of a grid that tiles `frame`."""
        low, high = np.array(frame[:2], float), np.array(frame[2:], float)
        return Viewport(self.scale * (high - low) / shape[::-1], self.to_screen(low))

    @property
    def transform(self) -> QTransform:
        return QTransform(self.scale[0], 0, 0, self.scale[1], self.offset[0], self.offset[1])


def pair(point: QPointF) -> Array:
    return np.array([point.x(), point.y()])
