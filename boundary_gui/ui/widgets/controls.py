"""Labels, buttons, forms and lists of choices."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QPushButton, QToolButton, QWidget

from . import icons
from .layout import SPACING, dress, yielding

CAPTION_WIDTH = 9  # digits


def plain(text: str) -> str:
    """Rich text that shows `text` as it is, for Qt's tooltips, which guess at markup."""
    return f"<qt>{html.escape(text)}</qt>"


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    result = dress(QLabel(text, wordWrap=wrap), objectName=style)
    result.setTextFormat(Qt.TextFormat.PlainText)
    return result


def button(text: str, clicked: Callable[[], object], icon: str = "", tip: str = "") -> QPushButton:
    result = dress(QPushButton(text, autoDefault=False), toolTip=tip)
    result.clicked.connect(lambda: clicked())
    if icon:
        icons.assign(result, icon)
    return result


def icon_button(name: str, clicked: Callable[[], object], icon: str) -> QToolButton:
    result = dress(QToolButton(), toolTip=plain(name), accessibleName=name)
    result.setIconSize(QSize(16, 16))
    result.clicked.connect(lambda: clicked())
    icons.assign(result, icon)
    return result


class Elided(QLabel):
    """One line that never widens its window. If it is cut short it says so, and its tooltip has it whole."""

    def __init__(self, text: str = "", style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        yielding(self).setObjectName(style)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(text and plain(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Form(QFormLayout):
    """Labelled rows whose fields line up from one panel to the next."""

    def __init__(self, *rows: tuple[str, QWidget]) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(SPACING)
        self.setVerticalSpacing(5)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in rows:
            caption = label(name)
            caption.setMinimumWidth(CAPTION_WIDTH * caption.fontMetrics().horizontalAdvance("0"))
            self.addRow(caption, field)
            field.setAccessibleName(field.accessibleName() or name)


class Dropdown(QComboBox):
    """A list of values. `chosen` fires only for the user's own choice, and the wheel never makes one."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None, tip: str = "") -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=10)
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.options: dict[Any, str] = {}
        self.offer(options or {})
        self.activated.connect(self._choose)

    @property
    def value(self) -> Any:
        return list(self.options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str], tips: Mapping[Any, str] | None = None) -> None:
        if options != self.options:
            self.options = dict(options)
            self.clear()
            for place, (value, text) in enumerate(options.items()):
                self.addItem(text)
                self.setItemData(place, (tips or {}).get(value), Qt.ItemDataRole.ToolTipRole)

    def display(self, value: Any) -> None:
        self.setCurrentIndex(list(self.options).index(value) if value in self.options else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _choose(self) -> None:
        self.chosen.emit(self.value)
