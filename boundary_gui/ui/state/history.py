"""The open document, and the steps by which it came to be."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ...engine.evidence.points import Points
from ...files.document import Document
from ...files.picture import Picture
from .steps import Edit, Step

Change = Callable[[Document], Document]


class History(QUndoStack):
    applied = Signal(object)  # a step was made, undone or redone, to this earlier document

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document()
        self.revision = 0  # counts the steps that were made, undone or redone
        self._usable: int | None = None  # the last step known to have a fit

    @property
    def unsaved(self) -> bool:
        return not self.isClean()

    def start(self, document: Document) -> None:
        self.clear()
        self.document, self._usable = document, None

    def record(self, text: str, change: Change, gesture: object) -> None:
        if self._usable is not None and self._usable > self.index():
            self._usable = None
        old = self.document
        apply = (
            partial(self._apply, old.frame, old.data) if old.frames > 1 else partial(self._apply, None, None)
        )
        self.push(Edit(text, old, change(old), apply, gesture))

    def turn(self, document: Document) -> None:
        """Put another frame of the same work in view. That is no step."""
        old, self.document, self._usable = self.document, document, None
        self.applied.emit(old)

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

    def _apply(self, frame: int | None, data: Picture | Points | None, step: Step, forward: bool) -> None:
        """In a series a step is undone and redone on the `frame` that it was made on, with its `data`."""
        old = start = self.document
        if frame and old.frames > 1:
            start = old if old.frame == frame else old.on_page(frame)
            start = replace(start, data=data) if forward and start.data is not data else start
        self.document, self.revision = step(start), self.revision + 1
        self.applied.emit(old)
