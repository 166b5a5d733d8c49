"""One set of settings applied to many files and pages.

Workers read and fit, and hand back bytes. Only this process writes, so a worker can stop at any moment.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from ...engine.base import InputError
from ..atomic import FilePath, refuse_inputs, refuse_unwritable, replacing
from ..authorship import refuse_foreign
from ..exporters import EXPORTERS, exporter_for
from ..outcome import Outcome
from ..table import BATCH_COLUMNS, Table
from .course import Course
from .frames import Frame, list_frames, refuse_clashes, target
from .job import Job
from .memory import Memory
from .tracking import series_table

__all__ = ["Batch", "Job", "run_batch"]

# The formats in which one file can hold many frames.
SHARED = ("measurements", *(name for name, exporter in EXPORTERS.items() if exporter.gatherer))


class Batch:
    """A job's frames and files, checked before any work. However `fit` ends, `save` keeps what was done."""

    def __init__(self, frames: Sequence[Frame], job: Job, memory: Memory | None = None) -> None:
        self.job, self.frames, self.memory = job, frames, memory
        if not self.frames:
            raise InputError("There are no files to fit.")
        self._kinds = [exporter_for(pattern, kind).name for kind, pattern in job.outputs]
        self._plans = [_plan(self.frames, kind, path) for kind, (_, path) in zip(self._kinds, job.outputs)]
        self.targets = [*(path for plan in self._plans for path in plan), *map(Path, job.reserved)]
        refuse_clashes(self.targets)
        refuse_inputs(
            self.targets,
            {*(path for frame in self.frames for path in (frame.path, *frame.members)), *job.protect},
        )
        refuse_unwritable(self.targets)
        if not job.overwrite:
            refuse_foreign(self.targets)
        self.done: dict[Frame, Outcome] = {}
        self._held: dict[Path, dict[Frame, bytes]] = defaultdict(dict)  # parts of files that frames share

    def fit(self, workers: int | None = None, scheduler: str | None = None) -> None:
        """Fit every frame, and write each one's own files.

        A frame that fails gets a row with the status "failed" and its reason. Progress and cancelling go
        through `engine.progress`.
        """
        places = [{frame: path for path, group in plan.items() for frame in group} for plan in self._plans]
        course = Course(self.job, self.frames, self.memory)
        with closing(course.run(self._kinds, workers, scheduler)) as results:
            for frame, done in results:
                for kind, plan, paths, content in zip(self._kinds, self._plans, places, done.exports):
                    path = paths[frame]
                    if len(plan[path]) > 1 or self._is_table(kind):
                        self._held[path][frame] = content
                    else:
                        with replacing(path, [done.source]) as stream:
                            stream.write(content)
                self.done[frame] = done.outcome

        (status, note), *others = {(each.status, each.rows[0]["note"]) for each in self.done.values()}
        if status == "failed" and not others and len(self.frames) > 1:
            self.done.clear()  # the settings are at fault, not the files
            raise InputError(note)

    def save(self) -> Table:
        """Write the files that frames share, and return the measurements, of the frames that are done."""
        table = series_table(self.job, self.frames, self.done)
        rows = defaultdict(list)
        for row in table.rows:
            rows[row["frame"]].append(row)
        for kind, plan in zip(self._kinds, self._plans):
            for path, group in plan.items():
                if self._is_table(kind):
                    if own := [row for frame in group for row in rows[frame.number]]:
                        Table.of(own, BATCH_COLUMNS).save(path)
                elif sets := {frame: part for frame, part in self._held[path].items() if frame in self.done}:
                    _save_gathered(kind, path, group, sets)
        return table

    @property
    def shortfall(self) -> str:
        """How far it got, if not to the end."""
        done, count = len(self.done), len(self.frames)
        return f"Stopped after {done} of {count} frames." if done < count else ""

    def _is_table(self, kind: str) -> bool:
        """Whether this output is written as the batch's table, with the columns that tell frames apart."""
        return kind == "measurements" and len(self.frames) > 1


def run_batch(
    paths: Iterable[FilePath], job: Job, workers: int | None = None, scheduler: str | None = None
) -> Table:
    batch = Batch(list_frames(paths, job.page), job)
    batch.fit(workers, scheduler)
    return batch.save()


def _plan(frames: Sequence[Frame], kind: str, pattern: str) -> dict[Path, list[Frame]]:
    """The frames that go to each file of one output."""
    paths = [target(pattern, frame, kind in SHARED) for frame in frames]
    if kind not in SHARED:
        refuse_clashes(paths)
    plan = defaultdict(list)
    for path, frame in zip(paths, frames):
        plan[path].append(frame)
    return plan


def _save_gathered(kind: str, path: Path, group: list[Frame], sets: dict[Frame, bytes]) -> None:
    parts = ((number, sets[frame]) for number, frame in enumerate(group, 1) if frame in sets)
    with replacing(path) as stream:
        stream.write(EXPORTERS[kind].gather(parts))
