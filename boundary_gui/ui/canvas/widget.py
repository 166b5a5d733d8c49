"""The widget that shows the layers, pans and zooms, and hands the mouse to the chosen tool."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.base import Array, Frame
from ..state.session import Session
from ..widgets import theme
from ..widgets.viewport import Viewport, pair
from .layers import Layers

if TYPE_CHECKING:
    from .tool import Tool

BORDER = 10  # screen pixels left round the whole picture
AXES = (64, 10, -112, -28)  # room for the ticks and the key round points: left, top, right, bottom
ZOOMS = (0.25, 4000)  # relative to the whole picture
WHEEL_ZOOM = 1.25  # for one notch of the wheel
SETTLE = 120  # ms of stillness after which the shading is sampled again for the new view
WHEEL_NOTCH = 120  # in Qt's eighths of a degree
ARROW_PAN = 1 / 8  # of the height
SMALLEST = (320, 200)


class Canvas(QWidget):
    hovered = Signal(object)  # the place under the cursor, or None
    view_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Picture", mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(*SMALLEST)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.session, self.layers = session, Layers(session, self)
        self.view = Viewport(np.ones(2), np.zeros(2))
        self.tool: Tool | None = None
        self.pointer: Array | None = None  # on the screen
        self._framed: Frame | None = None  # kept in view on a resize, until the user pans or zooms
        self._whole: Frame | None = None  # of the scene that the view was last set for
        self._image: QImage | None = None
        self._grip: Array | None = None
        self._space = False
        self._headroom = 0
        self._settle = QTimer(self, singleShot=True, interval=SETTLE)
        self._settle.timeout.connect(self.layers.reshade)
        self.layers.changed.connect(self.redraw)
        self.layers.look_changed.connect(self.update)
        self.layers.sought.connect(self._bring_into_view)
        session.opened.connect(self._forget)
        session.shown.connect(self._follow_scene)

    @property
    def area(self) -> QRectF:
        """The part of the widget that shows data."""
        points = bool(self.session.scene and not self.session.scene.raster)
        return (
            QRectF(self.rect())
            .adjusted(*(AXES if points else (0, 0, 0, 0)))
            .adjusted(0, self._headroom * points, 0, 0)
        )

    def use(self, tool: Tool) -> None:
        if self.tool:
            self.tool.abandon()
        self.tool = tool
        self.setCursor(tool.cursor)
        self.update()

    def leave_room(self, height: int = 0) -> None:
        """Keep the whole picture clear of a notice at the top."""
        self._headroom = height
        if self._framed:
            self.show_frame(self._framed)

    def show_whole(self) -> None:
        if self.session.scene:
            self.show_frame(self.session.scene.frame)

    def show_frame(self, frame: Frame) -> None:
        self._look(self._fitting(frame))
        self._framed = frame

    def zoom(self, factor: float, about: Array | None = None) -> None:
        if self.session.scene:
            now = self.view.scale[0] / self._fitting(self.session.scene.frame).scale[0]
            factor = float(np.clip(now * factor, *ZOOMS) / now)
            self._look(self.view.zoomed(factor, pair(self.area.center()) if about is None else about))

    def pan(self, step: Array) -> None:
        self._look(self.view.moved(step))

    def redraw(self) -> None:
        self._image = None
        self.update()

    def picture(self, ratio: float) -> QImage:
        """The view without the selection and the tool's marks, at `ratio` image pixels to a screen pixel."""
        image = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        scene, colours = self.session.scene, theme.current()
        image.fill(QColor(colours.window if scene and not scene.raster else colours.canvas))
        with QPainter(image) as painter:
            painter.setFont(self.font())
            self.layers.draw(painter, self.view, self.area, self.width())
        return image

    def cropped(self, ratio: int) -> QImage:
        """The view without the empty canvas round an image."""
        scene, image = self.session.scene, self.picture(ratio)
        if not (scene and scene.raster and (part := self.view.rect(scene.frame) & self.area).isValid()):
            return image
        return image.copy(QRectF(part.topLeft() * ratio, part.size() * ratio).toRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image is None or self._image.devicePixelRatio() != self.devicePixelRatioF():
            self._image = self.picture(self.devicePixelRatioF())
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.layers.draw_selection(painter, self.view, self.area)
            if self.tool and self.session.scene:
                self.tool.paint(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._framed:
            self.show_frame(self._framed)
        self.redraw()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom(1 + event.value(), pair(event.position()))
        elif event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.redraw()
        elif event.type() == QEvent.Type.FocusOut:
            self._space = False
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(WHEEL_ZOOM ** (event.angleDelta().y() / WHEEL_NOTCH), pair(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer = pair(event.position())
        if event.button() == Qt.MouseButton.MiddleButton or self._space:
            self._grip = self.pointer
        elif self.tool and self.session.scene:
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.tool.other = bool(shifted) or event.button() == Qt.MouseButton.RightButton
            self.tool.press(self.view.to_place(self.pointer))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not (self.tool and self.tool.finish()):
            self.mousePressEvent(event)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = pair(event.position())
        if self._grip is not None:
            self.pan(self.pointer - self._grip)
            self._grip = self.pointer
        elif self.tool and self.tool.places and event.buttons():
            self.tool.drag(self.view.to_place(self.pointer))
        self.hovered.emit(self.view.to_place(self.pointer))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._grip = None
        elif self.tool and self.tool.places:
            self.tool.release(self.view.to_place(pair(event.position())))
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.hovered.emit(None)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        arrows = {
            Qt.Key.Key_Left: (1, 0),
            Qt.Key.Key_Right: (-1, 0),
            Qt.Key.Key_Up: (0, 1),
            Qt.Key.Key_Down: (0, -1),
        }
        if key == Qt.Key.Key_Space:
            self._space = True
        elif key in arrows:
            self.pan(np.array(arrows[key]) * self.height() * ARROW_PAN)
        elif self.tool and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.tool.finish()
        elif self.tool and key == Qt.Key.Key_Escape:
            self.tool.abandon()
            self.layers.adjust(selected=(), rival=None)
        else:
            super().keyPressEvent(event)
        self.update()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space = False

    def _fitting(self, frame: Frame) -> Viewport:
        scene = self.session.scene
        if scene and scene.raster:
            return Viewport.showing(
                frame, self.area.adjusted(BORDER, BORDER + self._headroom, -BORDER, -BORDER), True, False
            )
        return Viewport.showing(frame, self.area, square=False, y_up=True)

    def _look(self, view: Viewport) -> None:
        self.view, self._framed = view, None
        self.layers.visible = view.frame(self.area)
        self._settle.start()
        self.redraw()
        self.view_changed.emit()

    def _bring_into_view(self, places: Array) -> None:
        left, top, right, bottom = self.layers.visible
        if not ((places > (left, top)) & (places < (right, bottom))).all(axis=1).any():
            middle = places[np.hypot(*(places - places.mean(axis=0)).T).argmin()]
            self.pan(pair(self.area.center()) - self.view.to_screen(middle))

    def _forget(self) -> None:
        self._whole, self._headroom = None, 0
        if self.tool:
            self.tool.abandon()
        self.redraw()

    def _follow_scene(self) -> None:
        scene = self.session.scene
        if scene and (self._whole is None or (scene.raster and scene.frame != self._whole)):
            self._whole = scene.frame
            self.show_whole()
        if self.tool:
            self.tool.landed()
