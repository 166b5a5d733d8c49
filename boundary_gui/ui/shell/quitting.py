"""What must be settled before the window closes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog

from ..state.exporting import Exporting
from ..state.filing import Filing
from .notice import Notice

if TYPE_CHECKING:
    from ..dialogs.report import Report


class Quitting(QObject):
    """In turn: open dialogs, exports under way, unsaved tables and the unsaved project. Each may refuse."""

    ready = Signal()

    def __init__(self, filing: Filing, exporting: Exporting, notice: Notice) -> None:
        super().__init__(filing)
        self.filing, self.exporting, self.notice = filing, exporting, notice
        self.reports: set[Report] = set()
        self._waiting = False  # for the exports
        self._done = False
        exporting.finished.connect(self._resume)
        exporting.failed.connect(self._stay)
        exporting.worker.busy_changed.connect(lambda busy: None if busy else self._stay())

    def attempt(self) -> bool:
        """Whether all is settled already. If something must be written first, `ready` comes after it."""
        # Listed first, because a hidden one may be deleted while another asks its question.
        dialogs = [dialog for dialog in self.filing.window.findChildren(QDialog) if dialog.isVisible()]
        if self._done or not all(dialog.close() for dialog in dialogs):
            return self._done
        if self.exporting.worker.busy:
            self._waiting = True
            self.notice.say("Boundary will quit once the export is written.", {"Stay": self._stay}, "quit")
            return False
        leave = partial(self.filing.secure, self._finish)
        for report in self.reports:
            leave = partial(report.secure, leave)
        leave()
        return self._done

    def _resume(self) -> None:
        if self._waiting:
            self._stay()
            self.attempt()

    def _stay(self) -> None:
        self._waiting = False
        self.notice.drop("quit")

    def _finish(self) -> None:
        self._done = True
        self.ready.emit()
