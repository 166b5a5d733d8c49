"""The bar that offers back the work of windows that crashed. It stays until each copy is dealt with."""

from __future__ import annotations

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton

from ..state.recovery import Orphan, Recovery
from ..widgets.controls import Dropdown, button, icon_button, label
from ..widgets.layout import row

LIST_WIDTH = 40  # characters


class _Deliberate(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of two would act on the copy that the first has only just brought up."""


class Offer(QFrame):
    def __init__(self, recovery: Recovery) -> None:
        super().__init__()
        self.setObjectName("offer")
        self.recovery, self.text, self.copies = recovery, label(), Dropdown()
        self.copies.setAccessibleName("Copy of unsaved work")
        self.copies.setMinimumContentsLength(LIST_WIDTH)
        restore = button("Restore", lambda: recovery.restore(self.copies.value))
        discard = _Deliberate("Discard")
        discard.clicked.connect(lambda: recovery.discard(self.copies.value))
        later = icon_button("Ask again at the next start", self.hide, "close")
        self.setLayout(line := row(self.text, self.copies, restore, discard, None, later))
        line.setContentsMargins(12, 5, 6, 5)
        recovery.settled.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        orphans = self.recovery.orphans()
        kept = "A copy was kept:" if len(orphans) == 1 else f"{len(orphans)} copies were kept:"
        self.text.setText(f"Boundary closed with unsaved work. {kept}")
        self.copies.offer({orphan: _caption(orphan) for orphan in orphans})
        self.setVisible(bool(orphans))


def _caption(orphan: Orphan) -> str:
    time = QDateTime.fromSecsSinceEpoch(int(orphan.time))
    return f"{orphan.name}, {QLocale().toString(time, QLocale.FormatType.ShortFormat)}"
