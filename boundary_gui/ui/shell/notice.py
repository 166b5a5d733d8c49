"""A sentence that floats over the picture, with the ways on from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QFrame, QWidget

from ..widgets.controls import button, icon_button, label
from ..widgets.layout import clear, row

INSET = 10
WIDEST = 860  # screen pixels, which keeps a line easy to read
TRIMMINGS = 70  # the margins and the button that dismisses it


class Notice(QFrame):
    dismissed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("notice")
        self.setAccessibleName("Message")
        self.topic = ""
        self.text, self.ways = label(wrap=True), row()
        self.setLayout(
            line := row(
                self.text,
                self.ways,
                icon_button("Dismiss", partial(self._take, self.dismissed.emit), "close"),
                margin=6,
            )
        )
        line.setStretchFactor(self.text, 1)
        self.text.setContentsMargins(6, 0, 0, 0)
        self.over(parent)
        self.hide()

    def over(self, host: QWidget) -> None:
        """Float over another widget from now on."""
        visible = not self.isHidden()
        self.setParent(host)
        host.installEventFilter(self)
        self.setVisible(visible)
        self._place()

    def say(
        self, text: str, ways: Mapping[str, Callable[[], object]] | None = None, topic: str = "problem"
    ) -> None:
        if self.isVisible() and text == self.text.text() and topic == "problem":
            return  # or an error in painting what lies beneath would repeat for ever
        self.topic = topic
        self.text.setText(text)
        clear(self.ways)
        for name, act in (ways or {}).items():
            self.ways.addWidget(way := button(name, partial(self._take, act)))
            way.show()
        self.setProperty("problem", topic == "problem")
        self.style().polish(self)
        self.show()
        self._place()

    def drop(self, *topics: str) -> None:
        if self.topic in topics:
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _take(self, act: Callable[[], object]) -> None:
        self.hide()
        act()

    def _place(self) -> None:
        host = self.parentWidget()
        assert host
        line = self.text.fontMetrics().horizontalAdvance(self.text.text())
        width = min(line + self.ways.sizeHint().width() + TRIMMINGS, host.width() - 2 * INSET, WIDEST)
        self.setGeometry((host.width() - width) // 2, INSET, width, self.heightForWidth(width))
        self.raise_()
