"""The open document, its history and its fit. Widgets edit it, and redraw from its signals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QUndoStack

from ..engine.base import InputError
from ..engine.measures import Scale
from ..engine.result import Fit
from ..engine.settings import Settings
from ..files.document import Document
from .commands import Edit, Step
from .scene import Scene, build, fitter_for, with_data
from .worker import Worker

if TYPE_CHECKING:
    from ..engine.explain import Explanation
    from ..engine.fitting import Fitter

T = TypeVar("T")
# Under a dragged slider, fits follow one another for SPRINT ms; then the tabs get up to GLIDE ms to catch up.
SPRINT, GLIDE = 150, 30
PATIENCE = 200  # ms that the last fit's results stand while the next is made, against flicker
CANCELLED = "The fit was cancelled."
BROWSING = object()  # the gesture of turning pages, which is no work to lose


class Session(QObject):
    opened = Signal()  # another document, or none
    changed = Signal()  # the document, in any way
    shown = Signal()  # the scene
    fitted = Signal()  # the fit, or the reason that there is none
    explained = Signal()
    lagged = Signal()  # a fit is taking so long that the last one's results should no longer stand
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history, self.worker = QUndoStack(self), Worker(self)
        self.document = Document()
        self.opening: object = None  # a new object for each document opened, and None while there is none
        self.scene: Scene | None = None
        self.fit: Fit | None = None  # always of the present document: None while a fit is under way
        self.explanation: Explanation | None = None
        self.family, self.sizes = "steps", (1, 64)  # what the sliders drive, and its least and greatest size
        self.reason = ""  # why there is no fit
        self.gesture: object = None  # set while a slider is held
        self._fitter: Fitter | None = None
        self._fallback: int | None = None  # the last step of the history known to be usable
        self._next: Callable[[], None] | None = None  # a dragged slider's latest edit, not yet made
        self._new_data = False  # whether that edit changes the data
        self._sprint = QTimer(self, singleShot=True, interval=SPRINT)
        self._glide = QTimer(self, singleShot=True, interval=GLIDE)
        self._glide.timeout.connect(self._proceed)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._patience.timeout.connect(self._lag)
        self.worker.busy_changed.connect(self._proceed, Qt.ConnectionType.QueuedConnection)
        self.history.indexChanged.connect(self._note_usable)

    @property
    def settings(self) -> Settings:
        return self.document.settings

    @property
    def is_open(self) -> bool:
        return self.opening is not None

    @property
    def pending(self) -> bool:
        return self.is_open and self.fit is None and not self.reason

    @property
    def lagging(self) -> bool:
        return self.pending and not self._patience.isActive()

    @property
    def cancelled(self) -> bool:
        return self.reason == CANCELLED

    @property
    def units(self) -> Scale:
        return replace(self.document, data=self.scene.data if self.scene else None).units

    @property
    def binary(self) -> bool:
        """Whether the data are labels, which some rules need."""
        scene = self.scene
        return not (scene and scene.raster) or (bool(scene and scene.pair) and not self.settings.texture)

    @property
    def unsaved(self) -> bool:
        clean, now = self.history.cleanIndex(), self.history.index()
        steps = (self.history.command(k) for k in range(min(clean, now), max(clean, now)))
        return clean < 0 or any(getattr(step, "gesture", None) is not BROWSING for step in steps)

    def snapshot(self) -> Callable[[], Document]:
        """A function, safe on any thread, that gives the document as it is now, with its data."""
        return partial(with_data, self.document, self.scene)

    def result(self) -> Callable[[], tuple[Document, Fit]]:
        """Likewise the document and its fit, which that function makes if there is none yet."""
        snapshot, fit = self.snapshot(), self.fit

        def complete() -> tuple[Document, Fit]:
            document = snapshot()
            return document, fit or fitter_for(document.require_data()).fit(document.settings)

        return complete

    def open(self, document: Document | None) -> None:
        self.worker.cancel()
        self.history.clear()
        self.document, self.opening = document or Document(), document and object()
        self.scene = self.fit = self.explanation = self._fitter = self._fallback = self._next = None
        self.reason = ""
        self.opened.emit()
        self.changed.emit()
        if document:
            self._refit()

    def edit(self, text: str, gesture: object = None, /, **fields: Any) -> None:
        """Change fields of the document, as a step that can be undone."""
        self._new_data = "data" in fields
        self._request(text, gesture, lambda document: replace(document, **fields))

    def configure(self, text: str, /, **fields: Any) -> None:
        """Change fields of the settings, as a step that can be undone."""
        self._new_data = False
        self._request(text, None, lambda old: replace(old, settings=replace(old.settings, **fields)))

    def hold(self, gesture: object = None) -> None:
        """Make the edits until `release` one step, and take them no faster than they can be fitted."""
        self.gesture = gesture or object()

    def release(self) -> None:
        self._flush()
        self.gesture = None
        if self.explanation is None:
            self._seek_explanation()

    def ask(
        self,
        question: Callable[[Fitter, Fit], T],
        answered: Callable[[T], object],
        refused: Callable[[InputError], object] = lambda _: None,
    ) -> None:
        """Work something out about the present fit. If the fit changes first, no answer comes."""
        if self.fit and self._fitter:
            self.worker.submit(partial(question, self._fitter, self.fit), answered, refused)

    def cancel(self) -> None:
        self.worker.cancel()
        if self.pending:
            self._fail(CANCELLED)

    def give_up(self) -> None:
        """Stop waiting for a fit that an unexpected error has ended."""
        if self.pending and not self.worker.busy:
            self._fail("An unexpected error stopped the fit.")

    def retry(self) -> None:
        self._refit()

    def _request(self, text: str, gesture: object, change: Step) -> None:
        def push() -> None:
            if self._fallback is not None and self._fallback > self.history.index():
                self._fallback = None
            new = change(self.document)
            self.history.push(Edit(text, self.document, new, self._apply, gesture or self.gesture))

        self._next = push
        self._proceed()

    def _proceed(self) -> None:
        # Cancelling at every move of a slider would let no fit finish until the hand stopped.
        # But a slider that changes the data should not hold the picture back for a slow fit.
        overtakes = self._new_data and self.lagging and self.scene and self.scene.shows(self.document)
        waits = (self.pending and not overtakes) or (self.worker.busy and self._glide.isActive())
        if self.gesture is None or not waits:
            self._flush()

    def _flush(self) -> None:
        push, self._next = self._next, None
        if push:
            push()

    def _apply(self, step: Step) -> None:
        old, self.document = self.document, step(self.document)
        same_data = self.scene and self.scene.shows(self.document) and self.scene.shows(old)
        if not same_data or old.settings is not self.settings:
            self._refit()
        self.changed.emit()

    def _note_usable(self) -> None:
        if self.fit:
            self._fallback = self.history.index()

    def _lag(self) -> None:
        if self.pending:
            self.lagged.emit()

    def _refit(self) -> None:
        self.worker.cancel()
        if not self.pending:
            self._patience.start()
        self.fit, self.reason = None, ""
        if self.scene and self.scene.shows(self.document):
            self._start_fit(self.scene)
        else:
            self.worker.submit(partial(build, self.document, self.scene), self._show, self._refuse)

    def _show(self, scene: Scene) -> None:
        if not (self.scene and self.scene.data is scene.data):
            self._fitter = None
        self.scene = scene
        self.shown.emit()
        self._start_fit(scene)
        self._proceed()

    def _start_fit(self, scene: Scene) -> None:
        fitter, settings = self._fitter, self.settings
        if fitter:
            self.worker.submit(lambda: fitter.fit(settings), self._finish, self._refuse)
        else:
            self.worker.submit(partial(fitter_for, scene.data), partial(self._adopt, scene), self._fail)

    def _adopt(self, scene: Scene, fitter: Fitter) -> None:
        self._fitter = fitter
        self._start_fit(scene)

    def _finish(self, fit: Fit) -> None:
        self.fit = fit
        self._note_usable()
        if not self._sprint.isActive():
            self._sprint.start()
            self._glide.start()
        self.fitted.emit()
        if self.gesture is None or self.explanation:  # the first explanation is too slow to share a drag with
            self._seek_explanation()
        self._proceed()

    def _seek_explanation(self) -> None:
        self.ask(_sliders, self._take_sliders)
        self.ask(_explain, self._take_explanation, lambda _: self._take_explanation(None))

    def _take_sliders(self, answer: tuple[str, tuple[int, int]]) -> None:
        if answer != (self.family, self.sizes):
            self.family, self.sizes = answer
            self._take_explanation(None)

    def _take_explanation(self, explanation: Explanation | None) -> None:
        self.explanation = explanation
        self.explained.emit()

    def _refuse(self, error: InputError) -> None:
        """Take back the one edit that made a usable document unusable."""
        last = self.history.index() - 1
        if self._fallback in (last, last + 1) and last == self.history.count() - 1 >= 0:
            self._fallback = self._next = None
            step = self.history.command(last)
            step.undo()
            step.setObsolete(True)
            self.history.undo()  # drops an obsolete step without running it
            self.refused.emit(str(error))
        else:
            self._fail(error)

    def _fail(self, reason: InputError | str) -> None:
        self.reason, self.explanation = str(reason), None
        self.fitted.emit()
        self.explained.emit()


def _sliders(fitter: Fitter, fit: Fit) -> tuple[str, tuple[int, int]]:
    return fitter.family(fit.settings), fitter.sizes(fit.settings)


def _explain(fitter: Fitter, fit: Fit) -> Explanation:
    from ..engine.explain import explain

    return explain(fitter, fit.settings)
