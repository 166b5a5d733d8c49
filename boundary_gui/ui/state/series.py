"""The open series: every frame's fit, kept in step with the document on a worker of its own."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...engine.base import InputError
from ...files.batch.course import Course
from ...files.batch.frames import Frame
from ...files.batch.memory import Memory
from ...files.batch.tracking import series_table
from ...files.batch.trend import Trend, plottable, trend_of
from ...files.document import Document
from ...files.outcome import Outcome
from ...files.teaching import taught
from .worker import Worker

if TYPE_CHECKING:
    from .session import Session

FRAMES_A_PROCESS = 8  # a process takes about as long to start as a few small frames take to fit
PACE, SHARE = 0.3, 0.2  # seconds between reports at least, and the share of the time that they may take
GESTURE = 150  # ms between looks at whether a slider has been let go


@dataclass(frozen=True, eq=False)
class Results:
    outcomes: Mapping[int, Outcome] = field(default_factory=dict)  # by frame, of those that are done
    trend: Trend | None = None
    choices: tuple[str, ...] = ()  # the measurements that can be plotted
    kept: Mapping[str, Outcome] = field(default_factory=dict)  # what the project should store


class SeriesRun(QObject):
    changed = Signal()
    _posted = Signal(object, object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.worker = session, Worker(self)
        self.results = Results()
        self.outdated = False  # whether the results are still those of the document before its last change
        self.stopped = False  # by the user: no frame is fitted until `resume`
        self.reason = ""  # why there are no results
        self.column: str | None = None  # the measurement that was chosen
        self._basis: tuple[Any, ...] = ()
        self._run: object = None
        self._timer = QTimer(self, singleShot=True, interval=GESTURE)
        self._timer.timeout.connect(self._start)
        self._posted.connect(self._take, Qt.ConnectionType.QueuedConnection)
        session.opened.connect(self._reset)
        session.changed.connect(self._follow)
        session.fitted.connect(self._start)

    @property
    def complete(self) -> bool:
        return not self.outdated and len(self.results.outcomes) == self.session.document.frames

    def choose(self, column: str) -> None:
        self.column = column
        self._outdate()

    def stop(self) -> None:
        self.stopped = True
        self._outdate()

    def resume(self) -> None:
        self.stopped = False
        self._outdate()

    def finished(self) -> Callable[[], Trend | None]:
        """A function, safe on any thread, that gives the trend on screen, or the one that is on its way."""
        if not (self.outdated or self.worker.busy):
            trend = self.results.trend
            return lambda: trend
        work = self._work(lambda _: None)
        return lambda: work().trend

    def _work(self, tell: Callable[[Results], object]) -> Callable[[], Results]:
        return partial(_fit, self.session.snapshot(), self.session.memory, self.column, self.stopped, tell)

    def _reset(self) -> None:
        self.results, self.stopped, self.column, self._basis = Results(), False, None, ()

    def _follow(self) -> None:
        basis = _basis(self.session.document)
        if len(basis) != len(self._basis) or any(
            a is not b and not _equal(a, b) for a, b in zip(basis, self._basis)
        ):
            self._basis = basis
            self._outdate()

    def _outdate(self) -> None:
        self.worker.cancel()
        self._run, self.outdated, self.reason = None, self.session.document.frames > 1, ""
        self.changed.emit()
        self._start()

    def _start(self) -> None:
        """The frame in view comes first, and so does a slider under the hand."""
        if not self.outdated or self._run or self.session.pending:
            return
        if self.session.gesture is not None:
            self._timer.start()
            return
        run = self._run = object()
        self.worker.submit(self._work(partial(self._posted.emit, run)), partial(self._take, run), self._fail)

    def _take(self, run: object, results: Results) -> None:
        if run is self._run:
            self.results, self.outdated = results, False
            self.changed.emit()

    def _fail(self, error: InputError) -> None:
        self.results, self.outdated, self.reason = Results(), False, str(error)
        self.changed.emit()


def _basis(document: Document) -> tuple[Any, ...]:
    """All that the results depend on. Turning a page changes none of it."""
    edits = (part for frame, own in sorted(document.edits.items()) for part in (frame, *vars(own).values()))
    series = document.frames, document.folder, document.link, document.traced_on, document.interval
    return *series, document.scale, document.reading.channel, *vars(document.recipe).values(), *edits


def _equal(one: Any, other: Any) -> bool:
    return isinstance(one, int | float | str) and isinstance(other, int | float | str) and one == other


def _fit(
    snapshot: Callable[[], Document],
    memory: Memory,
    column: str | None,
    stopped: bool,
    tell: Callable[[Results], object],
) -> Results:
    from ...files.batch.pool import cores

    course = Course.of(taught(snapshot()), memory)

    def results(outcomes: Mapping[Frame, Outcome]) -> Results:
        table = series_table(course.job, course.frames, outcomes)
        choices = tuple(plottable(table))
        trend = trend_of(table, column if column in choices else None) if outcomes else None
        return Results(
            {frame.number: each for frame, each in outcomes.items()}, trend, choices, dict(course.used)
        )

    outcomes, due = course.recall(), 0.0
    missing = len(course.frames) - len(outcomes)
    if missing and not stopped:
        tell(results(outcomes))
        with closing(course.run(workers=min(cores(), math.ceil(missing / FRAMES_A_PROCESS)))) as finished:
            for frame, done in finished:
                outcomes[frame] = done.outcome
                if (now := time.monotonic()) > due:
                    tell(results(outcomes))
                    due = now + max(PACE, (time.monotonic() - now) / SHARE)
    return results(outcomes)
