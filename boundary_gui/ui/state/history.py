"""The open document, and the steps by which it came to be."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ...files.document import Document
from .commands import Edit, Step

Change = Callable[[Document], Document]
BROWSING = object()  # the gesture of turning pages, which is no work to lose


class History(QUndoStack):
    applied = Signal(object)  # a step was made, undone or redone, to this earlier document

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document()
        self._usable: int | None = None  # the last step known to have a fit

    @property
    def unsaved(self) -> bool:
        clean, now = self.cleanIndex(), self.index()
        steps = (self.command(k) for k in range(min(clean, now), max(clean, now)))
        return clean < 0 or any(getattr(step, "gesture", None) is not BROWSING for step in steps)

    def start(self, document: Document) -> None:
        self.clear()
        self.document, self._usable = document, None

    def record(self, text: str, change: Change, gesture: object) -> None:
        if self._usable is not None and self._usable > self.index():
            self._usable = None
        self.push(Edit(text, self.document, change(self.document), self._apply, gesture))

    def note_usable(self) -> None:
        self._usable = self.index()

    def take_back(self) -> bool:
        """Forget the last step, if it is the one that made a usable document unusable."""
        last = self.index() - 1
        if not (self._usable in (last, last + 1) and last == self.count() - 1 >= 0):
            return False
        self._usable = None
        step = self.command(last)
        step.undo()
        step.setObsolete(True)
        self.undo()  # drops an obsolete step without running it
        return True

    def _apply(self, step: Step) -> None:
        old, self.document = self.document, step(self.document)
        self.applied.emit(old)
