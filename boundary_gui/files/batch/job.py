"""One set of settings for many frames, and the fit of one of them. It may run in another process."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...engine.base import Array, InputError
from ...engine.measures import Scale
from ...engine.progress import Cancelled
from ...engine.registry import automatic
from ...engine.result import Fit
from ...engine.settings import Learned, Settings
from ..document import Document, Edits
from ..exporters import EXPORTERS
from ..outcome import Outcome
from ..picture import Picture
from ..project import is_project, open_document
from ..project.source import SourceChanged, fingerprint, reread
from ..readers import Reading
from ..table import Row, measurement_table
from ..teaching import revised, taught
from .frames import Frame

DOUBT = "In doubt: "  # in a note, before the reason


@dataclass(frozen=True)
class Crop:
    """All that lies outside is excluded, on an image of any size."""

    box: Sequence[int]  # left, top, right, bottom
    oval: bool = False  # whether it is the ellipse that fills the box

    def over(self, settings: Settings, shape: tuple[int, ...] | None) -> Settings:
        if not shape:
            raise InputError("Only an image can be cropped.")
        left, top, right, bottom = self.box
        if left >= right or top >= bottom:
            raise InputError("A crop must be its left, top, right and bottom, in pixels.")
        # The squares of the pixels' distances from the middle along each axis, which are 1 at the box.
        down, across = (
            ((2 * np.arange(count) + 1.0 - start - end) / (end - start)) ** 2
            for count, start, end in zip(shape, (top, left), (bottom, right))
        )
        outside = across > 1 - down[:, None] if self.oval else (across > 1) | (down[:, None] > 1)
        if settings.exclude is None:
            return replace(settings, exclude=outside)
        fits = settings.exclude.shape == outside.shape  # or else the fit refuses it
        return replace(settings, exclude=outside | settings.exclude) if fits else settings


@dataclass(frozen=True, eq=False)
class Job:
    settings: Settings = field(default_factory=Settings)
    scale: Scale | None = None  # in place of each file's own
    reading: Reading = field(default_factory=Reading)  # its page is not used
    outputs: Sequence[tuple[str | None, str]] = ()  # each an exporter's name, and a path that may hold {stem}
    page: int | None = None  # the one page to fit of each file, if not all
    crop: Crop | None = None
    # An input that is a project keeps its settings and reading, but for these.
    overrides: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()  # other files that must not be overwritten
    reserved: tuple[str, ...] = ()  # files that the caller will write afterwards, checked with the exports
    overwrite: bool = False  # whether files that Boundary did not write may be replaced
    # By page, and by the fingerprint of a stack or the real path of a file in a folder.
    edits: Mapping[tuple[str, int], Edits] = field(default_factory=dict)
    fingerprint: str | None = None  # of the one input, if it must not have changed
    span: tuple[float, float] | None = None  # the values that figures show as black and white
    style: Mapping[str, Any] = field(default_factory=dict)  # fields of `Style`, in place of a project's own
    link: str = "follow"  # these three are as in a `Document`
    traced_on: int = 1
    interval: float | None = None

    @staticmethod
    def of(document: Document) -> Job:
        """A document's recipe, with its edits for its own frames. It must have its lesson."""
        places = dict(enumerate(document.folder, 1))
        edits = {
            (os.path.realpath(places[number][0]), places[number][1])
            if places
            else (document.fingerprint or "", number): own
            for number, own in document.edits.items()
            if places or document.fingerprint
        }
        shared = {name: getattr(document, name) for name in ("span", "link", "traced_on", "interval")}
        shared["style"] = vars(document.style)
        return Job(document.recipe, document.scale, replace(document.reading, page=1), edits=edits, **shared)

    def edits_of(self, frame: Frame) -> Edits | None:
        if not self.edits:
            return None
        with suppress(InputError):  # reading it will give the reason
            if own := self.edits.get((self.fingerprint or fingerprint(frame.path), frame.page)):
                return own
        return self.edits.get((os.path.realpath(frame.path), frame.page))


@dataclass(frozen=True, eq=False)
class Task:
    """A frame, with what it takes from the rest of its series.

    One that `leads` tells other frames what to fit. It is Auto's fit without edits, so that neither a
    correction nor a slider changes what they are told.
    """

    frame: Frame
    leads: bool = False
    like: Learned | None = None
    shape: tuple[int, int] | None = None  # of the frames that are to be fitted `like` that
    trace: tuple[Array, ...] | None = None  # in place of the recipe's

    def over(self, settings: Settings, shape: tuple[int, ...] | None) -> Settings:
        if self.like and shape == self.shape:
            settings = replace(settings, like=self.like)
        if self.trace is not None and shape == self.shape:
            settings = replace(settings, trace=self.trace)
        return settings


@dataclass(frozen=True, eq=False)
class Done:
    outcome: Outcome
    exports: Sequence[bytes] = ()  # one for each kind that was asked for, if the frame was fitted
    source: str | None = None  # the image that a project was made from
    fit: Fit | None = None  # if it was asked for


def perform(job: Job, kinds: Sequence[str], keep: bool, task: Task, fit: Fit | None = None) -> Done:
    """Read, fit, measure and export a frame. A `fit` that is known already saves the longest of these."""
    try:
        document = _document(job, task)
        fit = fit or document.fit()
        exports = [EXPORTERS[kind].render(document, fit) for kind in kinds]
        rows = _rows(fit, document)
        outcome = Outcome(rows) if document.has_points else Outcome.of(rows, fit, document.units)
    except Cancelled:
        raise
    except InputError as error:
        return Done(Outcome.failed(str(error)))
    except MemoryError:
        return Done(Outcome.failed("There is not enough memory to fit it."))
    except Exception as error:  # a fault of ours on one frame must not cost the others
        return Done(Outcome.failed(f"An unexpected error stopped it ({type(error).__name__}: {error})."))
    return Done(outcome, exports, document.source, portable(fit) if keep else None)


def portable(fit: Fit) -> Fit | None:
    """The fit without its hold on the image, unless it is a classifier's, which is a function."""
    return None if fit.mean else replace(fit, reread=None)


def _document(job: Job, task: Task) -> Document:
    """The frame, with the settings that it is to be fitted by."""
    frame = task.frame
    opened = open_document(frame.path, replace(job.reading, page=frame.page))
    if job.fingerprint not in (None, opened.fingerprint):
        raise SourceChanged(opened.name)
    if not is_project(frame.path):
        document = _under(job, task, replace(opened, settings=job.settings), job.edits_of(frame))
        return replace(document, settings=task.over(document.settings, document.shape))

    from .course import in_series  # a project is one frame here, but may hold a series of its own

    def overridden(values: Settings | Reading) -> dict[str, Any]:
        return {name: value for name, value in vars(values).items() if name in job.overrides}

    document = reread(opened, **overridden(job.reading) | {"page": frame.page})
    document = replace(document, settings=replace(document.settings, **overridden(job.settings)))
    document = _under(job, task, document, job.edits.get((document.fingerprint or "", frame.page)))
    document = document if "like" in job.overrides else taught(revised(opened, document))
    return replace(document, settings=in_series(document))


def _under(job: Job, task: Task, document: Document, edits: Edits | None) -> Document:
    """The document with its frame's edits, and with the job's crop, scale and style."""
    settings = document.settings
    if task.leads:
        settings = automatic(replace(Edits().over(settings), marks=settings.marks))
    elif edits:
        settings = replace(settings, **{k: v for k, v in vars(edits).items() if k not in job.overrides})
    return replace(
        document,
        settings=job.crop.over(settings, document.shape) if job.crop else settings,
        scale=job.scale or document.scale,
        span=job.span or document.span,
        style=replace(document.style, **job.style),
    )


def _rows(fit: Fit, document: Document) -> list[Row]:
    known: Row = {"status": "found" if fit.found else "no boundary"}
    if isinstance(document.data, Picture) and document.data.time is not None:
        known["time"] = document.data.time
    first, *others = measurement_table(fit, document.units, document.data).rows or [{}]
    return [known | first | {"note": _note(fit, document)}, *(known | row for row in others)]


def _note(fit: Fit, document: Document) -> str:
    """The summary, and what the window shows beside it."""
    ignored = ", ".join(margin.kind for margin in fit.ignored)
    others = ", ".join(map(repr, fit.origin.others))
    parts = (
        fit.summary,
        ignored and f"Ignored: {ignored}.",
        fit.doubt and DOUBT + fit.doubt,
        others and f"Other readings: {others}.",
        document.scale_source and f"Scale from {document.scale_source}.",
    )
    return " ".join(filter(None, parts))
