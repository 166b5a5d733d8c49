"""What widgets edit, and redraw from: the open document in its `History`, and its `LiveFit`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from ...engine.base import Array, InputError
from ...engine.measures import Scale
from ...engine.registry import ALL, holds_out, is_automatic, is_contest, refusal
from ...engine.result import Fit
from ...engine.settings import Settings
from ...files.batch.course import in_series
from ...files.batch.memory import Memory
from ...files.document import Document
from ...files.project.source import SourceChanged
from ...files.teaching import TooFewMarks, revised, taught
from .examples import only_explored
from .history import Change, History
from .live_fit import LiveFit
from .pacing import Pacer
from .scene import Scene, fitter_for, with_data
from .series import SeriesRun

if TYPE_CHECKING:
    from ...engine.explain import Explanation

CANCELLED = "The fit was cancelled."


class Session(QObject):
    opened = Signal()  # another document, or none
    changed = Signal()  # the document, in any way
    shown = Signal()  # the scene
    fitted = Signal()  # the fit, or the reason that there is none
    explained = Signal()
    lagged = Signal()  # a fit is taking so long that the last one's results should no longer stand
    released = Signal()  # the slider that was held
    refused = Signal(str)
    outdated = Signal()  # a page could not be read, because its stack has been rewritten

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history, self._live = History(self), LiveFit(self)
        self._pacer = Pacer(self.history, self._live)
        self.worker, self.ask = self._live.worker, self._live.ask
        self.opening: object = None  # a new object for each document opened, and None while there is none
        self.example: Document | None = None  # as it was opened, until it is saved
        self.history.applied.connect(self._follow_edit)
        self.history.indexChanged.connect(self._note_usable)
        self._live.shown.connect(self.shown)
        self._live.fitted.connect(self._follow_fit)
        self._live.explained.connect(self.explained)
        self._live.lagged.connect(self.lagged)
        self._live.unusable.connect(self._refuse)
        self.series = SeriesRun(self)
        self.unreadable: int | None = None  # the frame of a folder that the last turn could not reach
        self._turned_from: Document | None = None  # until the frame that was turned to is shown

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def settings(self) -> Settings:
        return self.document.settings

    @property
    def unsaved(self) -> bool:
        return self.history.unsaved and not (self.example and only_explored(self.example, self.document))

    @property
    def gesture(self) -> object:
        return self._pacer.gesture

    @property
    def scene(self) -> Scene | None:
        return self._live.scene

    @property
    def fit(self) -> Fit | None:
        return self._live.fit

    @property
    def explanation(self) -> Explanation | None:
        return self._live.explanation

    @property
    def memory(self) -> Memory:
        return self._live.memory

    @property
    def family(self) -> str:
        return self._live.family

    @property
    def sizes(self) -> tuple[int, int]:
        return self._live.sizes

    @property
    def reason(self) -> str:
        return self._live.reason

    @property
    def pending(self) -> bool:
        return self._live.pending

    @property
    def lagging(self) -> bool:
        return self._live.lagging

    @property
    def is_open(self) -> bool:
        return self.opening is not None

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
    def holds_out(self) -> bool:
        """Whether the rule in force holds a random part of the data out."""
        return holds_out(self.settings, points=bool(self.scene and not self.scene.raster))

    def snapshot(self) -> Callable[[], Document]:
        """A function, safe on any thread, that gives the document as it is now, with its data and lesson."""
        now, scene, known = self.document, self.scene, self._live.taught
        now = replace(now, outcomes=self.series.results.kept or now.outcomes if now.frames > 1 else {})

        def complete() -> Document:
            document = with_data(now, scene)
            with suppress(InputError):  # marks that teach nothing yet are still work to save
                return taught(document, known)
            return document

        return complete

    def result(self) -> Callable[[], tuple[Document, Fit]]:
        """Likewise the document and its fit, which that function makes if there is none yet."""
        snapshot, fit, memory = self.snapshot(), self.fit, self.memory

        def complete() -> tuple[Document, Fit]:
            document = taught(snapshot())
            return document, fit or fitter_for(document.require_data()).fit(in_series(document, memory))

        return complete

    def open(self, document: Document | None) -> None:
        self._live.reset(document)
        self._pacer.drop()
        self.history.start(document or Document())
        self.opening, self.unreadable, self._turned_from = document and object(), None, None
        self.example = None
        self.opened.emit()
        self.changed.emit()
        if document:
            self._live.follow(document)

    def change(self, text: str, change: Change, gesture: object = None, new_data: bool = False) -> None:
        """Change the document, as a step that can be undone. Steps of one `gesture` merge."""
        self._turned_from = None
        self._pacer.request(text, lambda old: _detached(old, revised(old, change(old))), gesture, new_data)

    def turn(self, frame: int) -> None:
        """Put another frame in view, which is no step of the history."""
        if frame != self.document.frame and 1 <= frame <= self.document.frames:
            self._pacer.flush()
            if self._live.shows(self.document):
                self._turned_from = self.document
            self.unreadable = None
            self.history.turn(self.document.on_page(frame))

    def edit(self, text: str, gesture: object = None, /, **fields: Any) -> None:
        """Change fields of the document."""
        self.change(text, lambda document: replace(document, **fields), gesture, "data" in fields)

    def configure(self, text: str, /, **fields: Any) -> None:
        """Change fields of the settings."""
        followed = self.fit.settings.trace if self.fit else ()
        self.change(text, lambda old: _configured(old, fields, followed))

    def steer(self, text: str, /, **fields: Any) -> None:
        """Change the size, the constant or the rule. From a contest, that carries on in the family in view.

        A new rule, though, keeps all the families in if they were asked for, or are Auto's for points.
        """
        now, changed = self.settings, replace(self.settings, **fields)
        if is_contest(now) and not is_automatic(changed) and "family" not in fields:
            points = bool(self.scene and not self.scene.raster)
            if changed.pieces is None and changed.constant is None and (points or now.family == ALL):
                fields["family"] = ALL
            elif not refusal(self.family, changed.rule, now.geometry):
                fields["family"] = self.family
        self.configure(text, **fields)

    def hold(self, gesture: object = None) -> None:
        """Make the edits until `release` one step, and take them no faster than they can be fitted."""
        self._pacer.gesture = gesture or object()

    def release(self) -> None:
        self._pacer.flush()
        self._pacer.gesture = None
        self.released.emit()
        if self.explanation is None:
            self._live.explain()

    def cancel(self) -> None:
        self.worker.cancel()
        if self.pending:
            self._live.fail(CANCELLED)

    def give_up(self) -> None:
        """Stop waiting for a fit that an unexpected error has ended."""
        if self.pending and not self.worker.busy:
            self._live.fail("An unexpected error stopped the fit.")

    def retry(self) -> None:
        self._live.follow(self.document)

    def _follow_edit(self, old: Document) -> None:
        new = self.document
        same = old.settings is new.settings and (old.link, old.traced_on) == (new.link, new.traced_on)
        if not (same and self._live.shows(new) and self._live.shows(old)):
            self._live.follow(self.document)
        self.changed.emit()

    def _note_usable(self) -> None:
        if self.fit:
            self.history.note_usable()

    def _follow_fit(self) -> None:
        if self.fit:
            self.history.note_usable()
            self._pacer.note_fit()
        self.fitted.emit()
        if self.gesture is None or self.explanation:  # the first explanation is too slow to share a drag with
            self._live.explain()
        self._pacer.proceed()

    def _refuse(self, error: InputError) -> None:
        if self._turned_from and not self._live.shows(self.document):
            back, self._turned_from = self._turned_from, None
            self.unreadable = self.document.frame if back.folder else None
            self.history.turn(replace(self.document.on_page(back.frame), data=back.data))
            self.refused.emit(str(error))
        elif not isinstance(error, TooFewMarks) and self.history.take_back():
            self._pacer.drop()
            self.refused.emit(str(error))
        else:
            self._live.fail(error)
        if isinstance(error, SourceChanged):
            self.outdated.emit()


def _configured(old: Document, fields: dict[str, Any], followed: Sequence[Array]) -> Document:
    """A new trace is of the frame in view, so the others are taken as they were `followed` to it."""
    before, traces = [id(xy) for xy in old.settings.trace], fields.get("trace", ())
    if old.frames > 1 and any(id(xy) not in before for xy in traces):
        moved = dict(zip(before, followed))
        fields = fields | {"trace": tuple(moved.get(id(xy), xy) for xy in traces)}
        old = replace(old, traced_on=old.frame)
    return replace(old, settings=replace(old.settings, **fields))


def _detached(old: Document, new: Document) -> Document:
    """A frame that is painted on leaves its folder, since turning to another would drop the edit unasked."""
    painted = new.folder and new.data is not None and new.data is not old.data
    return replace(new, folder=(), other_edits={}) if painted else new
