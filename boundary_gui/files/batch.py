"""One set of settings applied to many files and pages.

Workers read and fit, and hand back bytes. Only this process writes, so a worker can stop at any moment.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.base import InputError
from ..engine.measures import Scale
from ..engine.progress import Cancelled
from ..engine.result import Fit
from ..engine.settings import Settings
from .atomic import FilePath, refuse_inputs, refuse_unwritable, replacing
from .authorship import refuse_foreign
from .document import Document, Edits
from .exporters import EXPORTERS, exporter_for
from .frames import Frame, list_frames, refuse_clashes, reread, target
from .picture import Picture
from .project import is_project, open_document
from .readers import Reading
from .table import BATCH_COLUMNS, Row, Table, measurement_table
from .teaching import revised, taught

SHARED = ("measurements", "roi")  # formats in which one file can hold many frames


@dataclass(frozen=True, eq=False)
class Job:
    settings: Settings = field(default_factory=Settings)
    scale: Scale | None = None  # in place of each file's own
    reading: Reading = field(default_factory=Reading)  # its page is not used
    outputs: Sequence[tuple[str | None, str]] = ()  # each an exporter's name, and a path that may hold {stem}
    page: int | None = None  # the one page to fit of each file, if not all
    crop: tuple[int, int, int, int] | None = None  # left, top, right, bottom: all else is excluded
    # An input that is a project keeps its settings and reading, but for these.
    overrides: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()  # other files that must not be overwritten
    reserved: tuple[str, ...] = ()  # files that the caller will write afterwards, checked with the exports
    overwrite: bool = False  # whether files that Boundary did not write may be replaced
    edits: Mapping[int, Edits] = field(default_factory=dict)  # by page, for one file alone
    fingerprint: str | None = None  # of that file
    span: tuple[float, float] | None = None  # the values that figures show as black and white


@dataclass(frozen=True)
class FrameResult:
    rows: list[Row]
    exports: Sequence[bytes] = ()  # one for each of the job's outputs, if the frame was fitted
    source: str | None = None  # the image that a project was made from


class Batch:
    """A job's frames and files, checked before any work. However `fit` ends, `save` keeps what was done."""

    def __init__(self, paths: Iterable[FilePath], job: Job) -> None:
        self.job, self.frames = job, list_frames(paths, job.page)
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
        self.done: dict[Frame, list[Row]] = {}
        self._held: dict[Path, dict[Frame, bytes]] = defaultdict(dict)  # parts of files that frames share

    def fit(self, workers: int | None = None, scheduler: str | None = None) -> None:
        """Fit every frame, and write each one's own files.

        A frame that fails gets a row with the status "failed" and its reason. Progress and cancelling go
        through `engine.progress`.
        """
        from .pool import run_all

        places = [{frame: path for path, group in plan.items() for frame in group} for plan in self._plans]
        work = partial(_fit, self.job, self._kinds)
        with closing(run_all(work, self.frames, workers, scheduler)) as results:
            for frame, result in results:
                outcome = result or _failure(
                    frame, "It stopped the process that was fitting it; memory may be short."
                )
                for kind, plan, paths, content in zip(self._kinds, self._plans, places, outcome.exports):
                    path = paths[frame]
                    if len(plan[path]) > 1 or self._is_table(kind):
                        self._held[path][frame] = content
                    else:
                        with replacing(path, [outcome.source]) as stream:
                            stream.write(content)
                self.done[frame] = outcome.rows

        (status, note), *others = {(rows[0]["status"], rows[0]["note"]) for rows in self.done.values()}
        if status == "failed" and not others and len(self.frames) > 1:
            self.done.clear()  # the settings are at fault, not the files
            raise InputError(note)

    def save(self) -> Table:
        """Write the files that frames share, and return the measurements, of the frames that are done."""
        for kind, plan in zip(self._kinds, self._plans):
            for path, group in plan.items():
                if self._is_table(kind):
                    if (table := self.table(group)).rows:
                        table.save(path)
                elif sets := {frame: part for frame, part in self._held[path].items() if frame in self.done}:
                    _save_rois(path, group, sets)
        return self.table()

    @property
    def shortfall(self) -> str:
        """How far it got, if not to the end."""
        done, count = len(self.done), len(self.frames)
        return f"Stopped after {done} of {count} frames." if done < count else ""

    def _is_table(self, kind: str) -> bool:
        """Whether this output is written as the batch's table, with the columns that tell frames apart."""
        return kind == "measurements" and len(self.frames) > 1

    def table(self, frames: Sequence[Frame] = ()) -> Table:
        """The measurements so far, of these frames or of all."""
        rows = [row for frame in frames or self.frames for row in self.done.get(frame, ())]
        return Table.of(rows, BATCH_COLUMNS)


def run_batch(
    paths: Iterable[FilePath], job: Job, workers: int | None = None, scheduler: str | None = None
) -> Table:
    batch = Batch(paths, job)
    batch.fit(workers, scheduler)
    return batch.save()


def _plan(frames: list[Frame], kind: str, pattern: str) -> dict[Path, list[Frame]]:
    """The frames that go to each file of one output."""
    paths = [target(pattern, frame, kind in SHARED) for frame in frames]
    if kind not in SHARED:
        refuse_clashes(paths)
    plan = defaultdict(list)
    for path, frame in zip(paths, frames):
        plan[path].append(frame)
    return plan


def _save_rois(path: Path, group: list[Frame], sets: dict[Frame, bytes]) -> None:
    from .exporters.roi import gather

    with replacing(path) as stream:
        stream.write(gather((number, sets[frame]) for number, frame in enumerate(group, 1) if frame in sets))


def _fit(job: Job, kinds: list[str], frame: Frame) -> FrameResult:
    try:
        document = _document(job, frame)
        from ..engine.fitting import Fitter

        fit = Fitter(document.sample, document.colours, scan=document.scan).fit(document.settings)
        exports = [EXPORTERS[kind].render(document, fit) for kind in kinds]
        measured = measurement_table(fit, document.units).rows
    except Cancelled:
        raise
    except InputError as error:
        return _failure(frame, str(error))
    except MemoryError:
        return _failure(frame, "There is not enough memory to fit it.")
    except Exception as error:  # a fault of ours on one frame must not cost the others
        return _failure(frame, f"An unexpected error stopped it ({type(error).__name__}: {error}).")
    known = _heading(frame) | {"status": "found" if fit.found else "no boundary"}
    if isinstance(document.data, Picture) and document.data.time is not None:
        known["time"] = document.data.time
    first, *others = measured or [{}]
    return FrameResult(
        [known | first | {"note": _note(fit, document)}, *(known | row for row in others)],
        exports,
        document.source,
    )


def _document(job: Job, frame: Frame) -> Document:
    opened = document = open_document(frame.path, replace(job.reading, page=frame.page))
    settings = job.settings
    if is_project(frame.path):

        def overridden(values: Settings | Reading) -> dict[str, Any]:
            return {name: value for name, value in vars(values).items() if name in job.overrides}

        document = reread(document, **overridden(job.reading) | {"page": frame.page})
        settings = replace(document.settings, **overridden(settings))
    if job.fingerprint and job.fingerprint == document.fingerprint and frame.page in job.edits:
        edits = vars(job.edits[frame.page])
        settings = replace(settings, **{name: edits[name] for name in edits if name not in job.overrides})
    if job.crop:
        if not isinstance(document.data, Picture):
            raise InputError("Only an image can be cropped.")
        left, top, right, bottom = (max(edge, 0) for edge in job.crop)
        outside = np.ones(document.data.values.shape, bool)
        outside[top:bottom, left:right] = False
        if settings.exclude is None or settings.exclude.shape == outside.shape:  # else the fit refuses it
            settings = replace(
                settings, exclude=outside if settings.exclude is None else outside | settings.exclude
            )
    document = replace(document, settings=settings, scale=job.scale or document.scale, span=job.span)
    lent = not is_project(frame.path) or "like" in job.overrides
    return document if lent else taught(revised(opened, document))


def _note(fit: Fit, document: Document) -> str:
    """The summary, and what the window shows beside it."""
    ignored = ", ".join(margin.kind for margin in fit.ignored)
    others = ", ".join(map(repr, fit.origin.others))
    parts = (
        fit.summary,
        ignored and f"Ignored: {ignored}.",
        fit.doubt and f"In doubt: {fit.doubt}",
        others and f"Other readings: {others}.",
        document.scale_source and f"Scale from {document.scale_source}.",
    )
    return " ".join(filter(None, parts))


def _heading(frame: Frame) -> Row:
    return {"frame": frame.number, "file": frame.path.name, "page": frame.page}


def _failure(frame: Frame, reason: str) -> FrameResult:
    return FrameResult([_heading(frame) | {"status": "failed", "note": reason}])
