"""Numbers, as they are shown and typed."""

from __future__ import annotations

import math
import re
from typing import Any

from PySide6.QtCore import QEvent, QLocale, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QToolTip

TYPED_DIGITS, GUESSED_DIGITS = 7, 4  # the most that a box shows, of the user's number and of the data's
PADDING = 17  # screen pixels of a box's width that hold no text
LONGEST_WHOLE = 1e10  # greater numbers are shown with an exponent


def number_text(value: float, digits: int = 4) -> str:
    text = f"{value:.0f}" if 10**digits <= abs(value) < LONGEST_WHOLE else f"{value:.{digits}g}"
    return text.replace(".", QLocale().decimalPoint())


class NumberBox(QLineEdit):
    """A number, typed with a decimal point or comma. Emptying an `optional` one enters None."""

    entered = Signal(object)

    def __init__(
        self,
        name: str = "",
        whole: bool = False,
        optional: bool = False,
        limits: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self.whole, self.optional, self.limits = whole, optional, limits
        self.value: Any = None
        self._otherwise: float | None = None
        self.setMinimumWidth(40)
        self.editingFinished.connect(self._read)

    def display(self, value: float | None, otherwise: float | None = None) -> None:
        """Show `value`, or else, faintly, the one that the data gave."""
        self.value, self._otherwise = value, otherwise
        self.setPlaceholderText("auto" if otherwise is None else self._fitting(otherwise, GUESSED_DIGITS))
        if not (self.hasFocus() and self.isModified()):
            self._restore()
            self.setCursorPosition(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.value is not None or self._otherwise is not None:
            self.display(self.value, self._otherwise)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * 9), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        """Until something is typed, Undo and the tools' letters keep their meaning for the window."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and not self.isModified()
        ):
            keys = QKeySequence.StandardKey
            if event.text().isalpha() or event.matches(keys.Undo) or event.matches(keys.Redo):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        if step and self.whole and self.value is not None:
            self._enter(self.value + step)
        else:
            super().keyPressEvent(event)

    def _read(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        text = self.text().strip().replace("−", "-")
        grouped = self.whole and re.fullmatch(r"\d{1,3}([,. ]\d{3})+", text)  # thousands, as in 1,500
        text = re.sub(r"\D", "", text) if grouped else text.replace(",", ".")
        try:
            self._enter(None if self.optional and not text else float(text))
        except ValueError:
            self._complain("Type a number.")

    def _enter(self, value: float | None) -> None:
        least, most = self.limits
        if value is not None and (not math.isfinite(value) or (self.whole and value % 1)):
            self._complain("Type a whole number." if self.whole else "Type a finite number.")
        elif value is not None and not least <= value <= most:
            self._complain(f"Type a number from {number_text(least)} to {number_text(most)}.")
        elif value != self.value:
            self.value = int(value) if self.whole and value is not None else value
            self._restore()
            self.entered.emit(self.value)

    def _complain(self, text: str) -> None:
        self._restore()
        QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), text, self)

    def _restore(self) -> None:
        self.setText("" if self.value is None else self._fitting(self.value, TYPED_DIGITS))

    def _fitting(self, value: float, most: int) -> str:
        """With as many digits as there is room for: a number that is cut off reads as another."""
        texts = [number_text(value, digits) for digits in range(most, 1, -1)]
        room, metrics = self.width() - PADDING, self.fontMetrics()
        return next((text for text in texts if metrics.horizontalAdvance(text) <= room), texts[-1])
