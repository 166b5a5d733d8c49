"""One set of settings applied to many files and pages.

Workers read and fit, and hand back bytes. Only this process writes, so a worker can stop at any moment.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..engine.base import InputError
from ..engine.measures import Scale
from ..engine.progress import Cancelled
from ..engine.settings import Settings
from .atomic import FilePath, refuse_inputs, refuse_unwritable, replacing
from .document import Document
from .exporters import EXPORTERS, exporter_for
from .frames import Frame, list_frames, refuse_clashes, target
from .picture import Picture
from .project import is_project, open_document
from .readers import Reading
from .table import MEASURES, Row, Table, measurement_table

COLUMNS = ("frame", "file", "page", "time", "status", *MEASURES, "note")
SHARED = ("measurements", "roi")  # formats in which one file can hold many frames


@dataclass(frozen=True, eq=False)
class Job:
    settings: Settings = field(default_factory=Settings)
    scale: Scale | None = None  # in place of each file's own
    reading: Reading = field(default_factory=Reading)  # its page is not used
    outputs: Sequence[tuple[str | None, str]] = ()  # each an exporter's name, and a path that may hold {stem}
    page: int | None = None  # the one page to fit of each file, if not all
    crop: tuple[int, int, int, int] | None = None  # left, top, right, bottom: all else is excluded
    overrides: tuple[str, ...] = ()  # an input that is a project keeps its own settings, except for these
    protect: tuple[str, ...] = ()  # other files that must not be overwritten
    reserved: tuple[str, ...] = ()  # files that the caller will write afterwards, checked with the exports


@dataclass(frozen=True)
class Outcome:
    rows: list[Row]
    exports: Sequence[bytes] = ()  # one for each of the job's outputs, if the frame was fitted
    source: str | None = None  # the image that a project was made from


def run_batch(
    paths: Iterable[FilePath],
    job: Job,
    workers: int | None = None,
    scheduler: str | None = None,
    on_frame: Callable[[list[Row]], None] | None = None,
) -> Table:
    """Fit every frame, write its exports, and return all the measurements.

    A frame that fails gets a row with the status "failed" and its reason. `on_frame` is given each frame's
    rows as they come. Progress and cancelling go through `engine.progress`.
    """
    from .pool import run_all

    frames = list_frames(paths, job.page)
    if not frames:
        raise InputError("There are no files to fit.")
    kinds = [exporter_for(pattern, kind).name for kind, pattern in job.outputs]
    plans = [_plan(frames, kind, pattern) for kind, (_, pattern) in zip(kinds, job.outputs)]
    targets = [*(path for plan in plans for path in plan), *map(Path, job.reserved)]
    refuse_clashes(targets)
    refuse_inputs(targets, [*(frame.path for frame in frames), *job.protect])
    refuse_unwritable(targets)  # now, not after an hour's work
    destinations = [{frame: path for path, group in plan.items() for frame in group} for plan in plans]

    rows: dict[Frame, list[Row]] = {}
    held: dict[Path, dict[Frame, bytes]] = defaultdict(dict)
    with closing(run_all(partial(_fit, job, kinds), frames, workers, scheduler)) as results:
        for frame, result in results:
            outcome = result or _failure(
                frame, "It stopped the process that was fitting it; memory may be short."
            )
            rows[frame] = outcome.rows
            for kind, plan, places, content in zip(kinds, plans, destinations, outcome.exports):
                path = places[frame]
                if len(plan[path]) > 1 or (kind == "measurements" and len(frames) > 1):
                    held[path][frame] = content
                else:
                    with replacing(path, [outcome.source]) as stream:
                        stream.write(content)
            if on_frame:
                on_frame(outcome.rows)

    (status, note), *others = {(own[0]["status"], own[0]["note"]) for own in rows.values()}
    if status == "failed" and not others and len(frames) > 1:  # the settings are at fault, not the files
        raise InputError(note)
    for kind, plan in zip(kinds, plans):
        for path, group in plan.items():
            if kind == "measurements" and len(frames) > 1:
                _table(group, rows).save(path)
            elif path in held:
                _save_rois(path, group, held[path])
    return _table(frames, rows)


def _plan(frames: list[Frame], kind: str, pattern: str) -> dict[Path, list[Frame]]:
    """The frames that go to each file of one output."""
    paths = [target(pattern, frame, kind in SHARED) for frame in frames]
    if kind not in SHARED:
        refuse_clashes(paths)
    plan = defaultdict(list)
    for path, frame in zip(paths, frames):
        plan[path].append(frame)
    return plan


def _table(frames: list[Frame], rows: dict[Frame, list[Row]]) -> Table:
    return Table.of([row for frame in frames for row in rows[frame]], COLUMNS)


def _save_rois(path: Path, group: list[Frame], sets: dict[Frame, bytes]) -> None:
    from .exporters.roi import gather

    with replacing(path) as stream:
        stream.write(gather((number, sets[frame]) for number, frame in enumerate(group, 1) if frame in sets))


def _fit(job: Job, kinds: list[str], frame: Frame) -> Outcome:
    try:
        document = _document(job, frame)
        from ..engine.fitting import Fitter

        fit = Fitter(document.sample).fit(document.settings)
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
    return Outcome(
        [known | first | {"note": fit.summary}, *(known | row for row in others)], exports, document.source
    )


def _document(job: Job, frame: Frame) -> Document:
    document = open_document(frame.path, replace(job.reading, page=frame.page))
    settings = job.settings
    if is_project(frame.path):
        settings = replace(document.settings, **{name: getattr(settings, name) for name in job.overrides})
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
    return replace(document, settings=settings, scale=job.scale or document.scale)


def _heading(frame: Frame) -> Row:
    return {"frame": frame.number, "file": frame.path.name, "page": frame.page}


def _failure(frame: Frame, reason: str) -> Outcome:
    return Outcome([_heading(frame) | {"status": "failed", "note": reason}])
