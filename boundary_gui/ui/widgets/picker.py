"""A choice among a few small pictures."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QToolButton, QWidget

from . import icons
from .layout import dress, row

CAPTION_SIZE = 0.85  # of the window's letters


class Picker(QWidget):
    """Each option has a caption and a tip, and its value names its icon."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[str, tuple[str, str]]) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        group, font = QButtonGroup(self), self.font()
        font.setPointSizeF(font.pointSizeF() * CAPTION_SIZE)
        for value, (caption, tip) in options.items():
            button = dress(
                QToolButton(), text=caption, toolTip=tip, checkable=True, font=font, objectName="pick"
            )
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setIconSize(QSize(icons.SIZE, icons.SIZE))
            icons.assign(button, value)
            button.clicked.connect(lambda _=False, value=value: self.chosen.emit(value))
            group.addButton(button)
            self.buttons[value] = button
        self.setLayout(row(*self.buttons.values(), spacing=0))

    def display(self, value: str) -> None:
        self.buttons[value].setChecked(True)
