"""A document's scene, fit and explanation, made in that order on a worker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from ...engine.base import InputError
from ...engine.registry import family_in_view
from ...engine.result import Fit
from ...files.batch.course import Course
from ...files.batch.job import portable
from ...files.batch.memory import Memory
from ...files.document import Document
from ...files.teaching import taught
from .scene import Scene, build, fitter_for
from .worker import Worker

if TYPE_CHECKING:
    from ...engine.explain import Explanation
    from ...engine.fitting import Fitter

T = TypeVar("T")
PATIENCE = 200  # ms that the last fit's results stand while the next is made, against flicker
FIRST_SIZES = (1, 64)  # until a fit gives its own


class LiveFit(QObject):
    shown = Signal()
    fitted = Signal()
    explained = Signal()
    lagged = Signal()
    unusable = Signal(object)  # with the InputError. The fit stays pending until `follow` or `fail`

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.scene: Scene | None = None
        self.fit: Fit | None = None  # always of the document last followed: None while it is under way
        self.explanation: Explanation | None = None
        self.family, self.sizes = "steps", FIRST_SIZES  # what the sliders drive, and its range
        self.reason = ""  # why there is no fit
        self.taught: Document | None = None  # the last one fitted, with its lesson
        self.memory = Memory(Document())  # of the frames of its series
        self._document: Document | None = None
        self._fitter: Fitter | None = None
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._patience.timeout.connect(self._lag)

    @property
    def pending(self) -> bool:
        return self._document is not None and self.fit is None and not self.reason

    @property
    def lagging(self) -> bool:
        return self.pending and not self._patience.isActive()

    def shows(self, document: Document) -> bool:
        return bool(self.scene and self.scene.shows(document))

    def reset(self, document: Document | None) -> None:
        """Forget all, for a document that is about to be followed, or for none."""
        self.worker.cancel()
        self.scene = self.fit = self.explanation = self.taught = self._fitter = None
        self._document, self.reason = document, ""
        self.memory = Memory(document or Document())

    def follow(self, document: Document) -> None:
        self.worker.cancel()
        if not self.pending:
            self._patience.start()
        self._document, self.fit, self.reason = document, None, ""
        if self.shows(document):
            self._start_fit()
        else:
            self.worker.submit(partial(build, document, self.scene), self._show, self.unusable.emit)

    def ask(
        self,
        question: Callable[[Fitter, Fit], T],
        answered: Callable[[T], object],
        refused: Callable[[InputError], object] = lambda _: None,
        patient: bool = False,
    ) -> None:
        """Work something out about the present fit. If the fit changes first, no answer comes."""
        if self.fit and self._fitter:
            self.worker.submit(partial(question, self._fitter, self.fit), answered, refused, patient)

    def explain(self) -> None:
        self.ask(_sliders, self._take_sliders)
        self.ask(_explain, self._take_explanation, lambda _: self._take_explanation(None), patient=True)

    def fail(self, reason: InputError | str) -> None:
        self.reason, self.explanation = str(reason), None
        self.fitted.emit()
        self.explained.emit()

    def _lag(self) -> None:
        if self.pending:
            self.lagged.emit()

    def _show(self, scene: Scene) -> None:
        if not (self.scene and self.scene.data is scene.data):
            self._fitter = None
        self.scene = scene
        self.shown.emit()
        self._start_fit()

    def _start_fit(self) -> None:
        assert self.scene and self._document
        if self._fitter:
            document = replace(self._document, data=self.scene.data)
            work = partial(_fit, self._fitter, document, self.taught, self.memory)
            self.worker.submit(work, self._finish, self.unusable.emit)
        else:
            self.worker.submit(partial(fitter_for, self.scene.data), self._adopt, self.fail)

    def _adopt(self, fitter: Fitter) -> None:
        self._fitter = fitter
        self._start_fit()

    def _finish(self, result: tuple[Document, Fit]) -> None:
        self.taught, self.fit = result
        if (family := family_in_view(self.fit)) and family != self.family:
            self.family, self.explanation = family, None
        self.fitted.emit()

    def _take_sliders(self, answer: tuple[str, tuple[int, int]]) -> None:
        if answer != (self.family, self.sizes):
            self.family, self.sizes = answer
            self._take_explanation(None)

    def _take_explanation(self, explanation: Explanation | None) -> None:
        self.explanation = explanation
        self.explained.emit()


def _fit(fitter: Fitter, document: Document, known: Document | None, memory: Memory) -> tuple[Document, Fit]:
    document = taught(document, known)
    if document.frames == 1:
        return document, fitter.fit(document.settings)
    course = Course.of(document, memory)
    task = course.task_of(course.frames[document.frame - 1])
    settings, key = fitter.checked(task.over(document.settings, document.shape)), course.key(task)
    if fit := memory.fits.get(key):
        fit = replace(fit, settings=settings, reread=fitter.rereading(settings))
    else:
        memory.fits.put(key, portable(fit := fitter.fit(settings)))
    return document, fit


def _sliders(fitter: Fitter, fit: Fit) -> tuple[str, tuple[int, int]]:
    return fitter.family(fit.settings), fitter.sizes(fit.settings)


def _explain(fitter: Fitter, fit: Fit) -> Explanation:
    from ...engine.explain import explain

    return explain(fitter, fit.settings)
