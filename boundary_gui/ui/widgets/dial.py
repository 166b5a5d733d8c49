"""A number with a slider."""

from __future__ import annotations

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from .controls import label
from .layout import column, row
from .numbers import NumberBox

NOTCHES = 1000  # positions of a slider
HANDLE = 18  # screen pixels, as the style sheet has it
PAGE_STEP, KEY_STEP = NOTCHES // 10, NOTCHES // 100


class _Slider(QSlider):
    stepped = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press on the groove brings the handle there, ready to be dragged."""
        room = self.width() - HANDLE
        if abs(off := event.position().x() - HANDLE / 2 - room * self.value() / NOTCHES) > HANDLE / 2 - 1:
            self.setSliderDown(True)
            self.setValue(self.value() + round(off * NOTCHES / room))
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1}
        if step := steps.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Dial(QWidget):
    """A number with a caption, a box and a slider: on one line if `compact`, otherwise on two."""

    moved = Signal(object)

    def __init__(
        self, name: str, box: NumberBox | None = None, log: bool = False, compact: bool = True, tip: str = ""
    ) -> None:
        super().__init__(toolTip=tip)
        self.log, self.span = log, (1.0, 100.0)
        self.caption, self.box = label(name), box or NumberBox()
        self.box.setAccessibleName(name)
        self.box.setFixedWidth(self.box.fontMetrics().horizontalAdvance("0" * (8 if compact else 11)) + 6)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(f"{name} slider")
        self.slider.setRange(0, NOTCHES)
        self.slider.setPageStep(PAGE_STEP)
        if compact:
            self.caption.hide()
            self.setLayout(row(self.caption, self.slider, self.box))
        else:
            self.setLayout(column(row(self.caption, None, self.box), self.slider, spacing=1))
        self.slider.valueChanged.connect(self._slide)
        self.slider.stepped.connect(self._step)
        self.box.entered.connect(self.moved)
        self._at = 1.0

    def display(self, value: float | None, span: tuple[float, float], otherwise: float | None = None) -> None:
        """Show `value`, or else, faintly, the one that the data gave. A held slider is left alone."""
        if self.slider.property("idle") != (value is None):
            self.slider.setProperty("idle", value is None)
            self.slider.style().polish(self.slider)
            self.slider.update()
        if self.slider.isSliderDown():
            return
        self.span = span
        self.box.display(value, otherwise)
        if (at := otherwise if value is None else value) is not None:
            self._at = at
            low, high, here = (self._warp(each) for each in (*span, min(max(at, span[0]), span[1])))
            self.slider.blockSignals(True)
            self.slider.setValue(round(NOTCHES * (here - low) / (high - low)) if high > low else 0)
            self.slider.blockSignals(False)

    def _warp(self, value: float) -> float:
        return math.log(value) if self.log else value

    def _slide(self, notch: int) -> None:
        low, high = map(self._warp, self.span)
        value = low + (high - low) * notch / NOTCHES
        if self.box.whole:
            self._move(round(math.exp(value) if self.log else value))
        elif self.log:
            self._move(float(f"{math.exp(value):.3g}"))
        else:
            self._move(round(value, 2 - math.floor(math.log10(high - low or 1))))

    def _step(self, step: int) -> None:
        if self.box.whole:
            self._move(int(min(max(self._at + step, self.span[0]), self.span[1])))
            self.display(self._at, self.span)
        else:
            self.slider.setValue(self.slider.value() + step * KEY_STEP)

    def _move(self, value: float) -> None:
        self._at = value
        if value != self.box.value:
            self.box.display(value)
            self.moved.emit(value)
