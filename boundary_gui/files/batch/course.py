"""The order in which frames are fitted, so that a series keeps one meaning.

An early frame with a boundary says which cue and which side all the others are fitted by. Traces are handed
from each frame to its neighbour, outwards from the one that they were drawn on. All else runs side by side.
"""

from __future__ import annotations

import hashlib
import json
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from ...engine.base import Array, InputError
from ...engine.progress import report
from ...engine.registry import automatic, is_automatic
from ...engine.settings import Learned, Settings
from .. import plain
from ..document import Document, Edits
from ..outcome import Outcome
from ..project.source import fingerprint
from .frames import Frame, frames_of, series_among
from .job import Done, Job, Task, perform
from .memory import Memory
from .pool import run_all

CRASHED = "It stopped the process that was fitting it; memory may be short."


class Course:
    def __init__(self, job: Job, frames: Sequence[Frame], memory: Memory | None = None) -> None:
        self.job, self.frames, self.memory = job, frames, memory
        self.used: dict[str, Outcome] = {}  # all that `run` has taken from the memory, or added to it
        self._series = series_among(frames) if job.link != "apart" else [[frame] for frame in frames]
        self._place = {frame: (series, k) for series in self._series for k, frame in enumerate(series)}
        self._follows = job.link == "follow" and len(job.settings.trace) > 0

    @staticmethod
    def of(document: Document, memory: Memory | None = None) -> Course:
        """A document's own series. It must have its lesson."""
        job = replace(Job.of(document), fingerprint=None if document.folder else document.fingerprint)
        return Course(job, frames_of(document), memory)

    def run(
        self, kinds: Sequence[str] = (), workers: int | None = None, scheduler: str | None = None
    ) -> Generator[tuple[Frame, Done], None, None]:
        """Every frame with its exports of these `kinds`, as they finish."""
        waiting: deque[Task] = deque()

        def known(tasks: Sequence[Task]) -> Iterator[tuple[Frame, Done]]:
            return self._known(tasks, waiting, kinds, True)

        yield from known(list(map(self._first, self._series)))
        work = partial(perform, self.job, kinds, self.memory is not None)
        with closing(run_all(work, waiting, workers, scheduler, len(self.frames))) as results:
            for task, result in results:
                done = self._keep(task, result or Done(Outcome.failed(CRASHED)))
                if self._is_final(task):
                    yield task.frame, done
                yield from known(self._after(task, done.outcome))

    def recall(self) -> dict[Frame, Outcome]:
        """The frames that need no work."""
        known = self._known(list(map(self._first, self._series)), deque(), (), False)
        return {frame: done.outcome for frame, done in known}

    def task_of(self, frame: Frame) -> Task:
        """What one frame takes from the others, which are fitted here if they must be."""
        tasks = deque([self._first(self._place[frame][0])])
        while not ((task := tasks.popleft()).frame == frame and self._is_final(task)):
            if task.leads:
                done = self._remembered(task, (), True)
                if done is None:
                    ((_, done),) = run_all(partial(perform, self.job, (), self.memory is not None), [task])
                assert done
                tasks += self._after(task, self._keep(task, done).outcome)
        return task

    def key(self, task: Task, scaled: bool = False) -> str:
        """A digest of all that a task's fit depends on; if `scaled`, also of what its measurements do."""
        job, frame = self.job, task.frame
        try:
            file = job.fingerprint or fingerprint(frame.path)
        except InputError:
            file = None
        recipe = self._recipes[task.leads or is_automatic(job.settings)]
        own = None if task.leads else job.edits_of(frame)
        lent = task.like, task.shape, task.trace
        return _digest((recipe, file, frame.page, own, *lent, job.scale if scaled else None))

    @cached_property
    def _recipes(self) -> list[str]:
        """The digest of the job's settings, and that of Auto's."""
        job = self.job
        return [
            _digest((_release(), s, job.reading, job.crop)) for s in (job.settings, automatic(job.settings))
        ]

    @cached_property
    def _starts(self) -> dict[Frame, Frame]:
        """For each series, by its first frame, the one that is fitted first: where any traces were drawn."""
        traced_on, starts = self.job.traced_on if len(self.job.settings.trace) else None, {}
        for series in self._series:
            named = [f for f in series if f.number == traced_on] or [f for f in series if f.page == traced_on]
            starts[series[0]] = (named or series)[0]
        return starts

    def _first(self, series: Sequence[Frame]) -> Task:
        return Task(self._starts[series[0]], leads=len(series) > 1)

    def _is_final(self, task: Task) -> bool:
        """Whether it gives its frame's own fit, as one that leads does if it has nothing to leave out."""
        if not task.leads:
            return True
        s = self.job.settings
        return is_automatic(s) and not (replace(Edits.of(s), marks=None) or self.job.edits_of(task.frame))

    def _after(self, task: Task, outcome: Outcome) -> list[Task]:
        """The tasks that were waiting for this one."""
        if not task.leads:
            return []
        told, s = task, self.job.settings
        if task.shape is None and outcome.status == "found" and outcome.shape:
            like = None if s.like or s.taught else Learned(outcome.reading, outcome.side)
            told = replace(task, like=like, shape=outcome.shape)
        if not self._follows:
            return self._rest(told)
        own = [] if self._is_final(task) else [replace(task, leads=False)]
        return own + self._neighbours(told, outcome)

    def _neighbours(self, task: Task, outcome: Outcome) -> list[Task]:
        """The next frames outwards, with the traces as this one moved them."""
        series, k = self._place[task.frame]
        first = self._place[self._first(series).frame][1]
        moved = [np.array(line, float) for line in outcome.carried if outcome.shape == task.shape]
        onward = [j for j in (k - 1, k + 1) if 0 <= j < len(series) and abs(j - first) > abs(k - first)]
        return [replace(task, frame=series[j], trace=tuple(moved) or task.trace) for j in onward]

    def _rest(self, task: Task) -> list[Task]:
        """The other frames, once one has a boundary. Until then, frames 1, 2, 4, 8 and so on are tried."""
        series, k = self._place[task.frame]
        if task.shape is None and 2 * k + 1 < len(series):
            return [replace(task, frame=series[2 * k + 1])]
        tried = [self._place[self._first(series).frame][1]]
        while tried[-1] < k:
            tried.append(2 * tried[-1] + 1)
        done = {series[j] for j in tried if self._is_final(Task(series[j], leads=True))}
        return [replace(task, frame=frame, leads=False) for frame in series if frame not in done]

    def _known(
        self, tasks: Sequence[Task], waiting: deque[Task], kinds: Sequence[str], reads: bool
    ) -> Iterator[tuple[Frame, Done]]:
        """Those of these tasks, and of their successors, that need no fit. The others are left `waiting`."""
        queue = deque(tasks)
        while queue:
            report()
            task = queue.popleft()
            final = self._is_final(task)
            if (done := self._remembered(task, kinds if final else (), reads)) is None:
                waiting.append(task)
                continue
            if final:
                yield task.frame, done
            queue += self._after(task, done.outcome)

    def _remembered(self, task: Task, kinds: Sequence[str], reads: bool) -> Done | None:
        """If it `reads` the frame, a fit that is remembered can be measured again, or exported."""
        if self.memory is None:
            return None
        if not kinds and (outcome := self.memory.outcomes.get(key := self.key(task, scaled=True))):
            self.used[key] = outcome
            return Done(outcome)
        if reads and (fit := self.memory.fits.get(self.key(task))):
            return self._keep(task, perform(self.job, kinds, False, task, fit))
        return None

    def _keep(self, task: Task, done: Done) -> Done:
        if self.memory and done.outcome.status != "failed":  # its file may be there the next time
            self.used[key := self.key(task, scaled=True)] = done.outcome
            self.memory.outcomes.put(key, done.outcome)
            self.memory.fits.put(self.key(task), done.fit)
        return done


def in_series(document: Document, memory: Memory | None = None) -> Settings:
    """The settings of the frame in view, with what it takes from the others."""
    if document.frames == 1:
        return document.settings
    course = Course.of(document, memory or Memory(document))
    return course.task_of(course.frames[document.frame - 1]).over(document.settings, document.shape)


@cache
def _release() -> str:
    from importlib.metadata import version

    return version("boundary-gui")


def _digest(value: Any) -> str:
    def short(array: Array) -> str:
        return f"{array.shape}{array.dtype}{hashlib.sha1(np.ascontiguousarray(array).data).hexdigest()}"

    return hashlib.sha1(json.dumps(plain.encode(value, short)).encode()).hexdigest()
