"""Rows and columns of widgets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QSizePolicy, QVBoxLayout, QWidget

Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None stretches
SPACING = 6  # screen pixels between controls


def dress(widget: Widget, **properties: object) -> Widget:
    """Set inherited Qt properties, which PySide's constructors take but its type stubs do not know."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def yielding(widget: Widget) -> Widget:
    """Let a widget be cut short, so that it never widens its window."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def rule(orientation: Qt.Orientation = Qt.Orientation.Horizontal) -> QFrame:
    result = dress(QFrame(), objectName="rule")
    (result.setFixedHeight if orientation == Qt.Orientation.Horizontal else result.setFixedWidth)(1)
    return result


def row(*parts: Part, margin: int = 0, spacing: int = SPACING) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = SPACING) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        item.widget().hide()
        item.widget().deleteLater()


def holding(layout: QLayout) -> QWidget:
    result = QWidget()
    result.setLayout(layout)
    return result
