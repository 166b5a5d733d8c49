"""The one gateway between the window's thread and background work."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from ...engine.base import Array, InputError
from ...engine.progress import Cancelled, watching

T = TypeVar("T")
PATIENCE = 0.5  # seconds that closing waits for cancelled work; the window must answer within one


@dataclass(eq=False)
class _Task:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    refused: Callable[[InputError], object]
    patient: bool
    cancelled: threading.Event = field(default_factory=threading.Event)


class Worker(QObject):
    """Runs jobs in order on one thread, and answers on the window's. A cancelled job never answers."""

    busy_changed = Signal(bool)
    progressed = Signal(object, object)  # the share done or None, and rough curves
    _posted = Signal(object, object, bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queue: SimpleQueue[_Task | None] = SimpleQueue()
        # Holding the jobs here means that the widgets they refer to are never released on the thread.
        self._jobs: list[_Task] = []
        self._thread: threading.Thread | None = None
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return any(not job.cancelled.is_set() for job in self._jobs)

    def submit(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        refused: Callable[[InputError], object],
        patient: bool = False,
    ) -> None:
        """Queue `work`. Any exception but an InputError goes to the exception hook.

        A `patient` job gives way to any other that comes, and starts again after it.
        """
        if self._thread is None:
            self._thread = threading.Thread(target=self._serve, name="boundary-worker", daemon=True)
            self._thread.start()
        yielding = [job for job in self._jobs if job.patient and not (patient or job.cancelled.is_set())]
        for job in yielding:
            job.cancelled.set()
        again = (replace(job, cancelled=threading.Event()) for job in yielding)
        for job in (_Task(work, done, refused, patient), *again):
            self._jobs.append(job)
            self._queue.put(job)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        for job in self._jobs:
            job.cancelled.set()
        self.busy_changed.emit(False)

    def close(self, finish: bool = False) -> None:
        """End the thread, after its jobs if told to `finish` them."""
        if not finish:
            self.cancel()
        if self._thread:
            self._queue.put(None)
            self._thread.join(None if finish else PATIENCE)
            self._thread = None

    def _serve(self) -> None:
        while self._run(self._queue.get()):
            pass

    def _run(self, job: _Task | None) -> bool:
        if job is None:
            return False

        def watch(done: float | None = None, preview: Sequence[Array] = ()) -> None:
            if job.cancelled.is_set():
                raise Cancelled
            if done is not None or preview:
                self._posted.emit(job, partial(self.progressed.emit, done, preview), False)

        answer: Callable[[], object]
        try:
            with watching(watch):
                watch()
                answer = partial(job.done, job.work())
        except InputError as error:
            answer = partial(job.refused, error.with_traceback(None))
        except Exception as error:
            answer = partial(sys.excepthook, type(error), error, error.__traceback__)
        self._posted.emit(job, answer, True)
        return True

    def _deliver(self, job: _Task, answer: Callable[[], object], last: bool) -> None:
        if last:
            self._jobs.remove(job)
        try:
            if not job.cancelled.is_set():
                answer()
        finally:
            self.busy_changed.emit(self.busy)
