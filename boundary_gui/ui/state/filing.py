"""Opening and saving, without ever losing the open work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QMimeData, QObject, QSettings, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QWidget

from ...engine.base import Array, InputError
from ...engine.checks import checked_data
from ...files import project
from ...files.batch.frames import frames_of, open_folder, passed_over
from ...files.document import Document
from ...files.picture import Picture
from ...files.project import source
from ...files.project.revision import ChangedElsewhere, ProjectFile
from ...files.readers import SUFFIXES, AmbiguousColumns, Reading, read
from ...files.readers.outlines import ROI_SUFFIXES, could_start, read_rois
from ..widgets.browsing import ask_file, ask_folder, ask_target
from ..widgets.columns import ask_columns
from ..widgets.prompts import ask_to_keep_both, ask_to_save, ask_to_start
from . import choices
from .pasting import local_files, pasted
from .session import Session
from .worker import Worker

T = TypeVar("T")
RECENT = 10  # files that the menu lists


class Filing(QObject):
    named = Signal()
    refused = Signal(str)
    needs_saving = Signal(object)  # with the function that saves, and then goes on
    outdated = Signal()  # the project just opened is of a stack that has been rewritten
    done = Signal(str)  # a short word for the status bar

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.session, self.window = session, window
        self.reader = Worker(self)
        self.writer = Worker(self)  # apart from the reader, because a write is never cancelled
        self.file: ProjectFile | None = None
        self.name = ""

    @property
    def project(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def stem(self) -> str:
        document = self.session.document
        named_after_file = self.project or (document.source and not document.folder)
        return Path(self.name).stem if named_after_file else self.name

    def browse(self) -> None:
        kinds = {"Images, tables and projects": (*SUFFIXES, project.SUFFIX), "Projects": (project.SUFFIX,)}
        if path := ask_file(self.window, "Open", dict(kinds)):
            self.open(path)

    def browse_folder(self) -> None:
        if path := ask_folder(self.window, "Open a folder of frames"):
            self.open_folder([path])

    def open_folder(self, paths: Sequence[Path], reading: Reading | None = None) -> None:
        """Open files as one series. Work on a single image, or on one of these files, is carried over."""
        snapshot, now = self.session.snapshot(), self.session.document
        among = now.source is not None and {Path(now.source), Path(now.source).parent} & {*paths}
        carried = now.source and (among or now.frames == 1)
        chosen = reading or (now.reading if among else Reading())

        def work() -> tuple[Document, list[str]]:
            document = open_folder(paths, chosen, snapshot() if carried else Document())
            return document, passed_over(paths, frames_of(document))

        def refuse(error: InputError) -> None:
            self._ask_columns(
                error, lambda columns: self.open_folder(paths, replace(chosen, columns=columns))
            )

        def take(opened: tuple[Document, list[str]]) -> None:
            (document, unread), unsaved = opened, carried and self.session.unsaved

            def finish() -> None:
                if unsaved:
                    self.session.history.resetClean()
                if unread:
                    self.refused.emit(" ".join(unread))

            self.show(document, document.stem, then=finish)

        self.read(work, take, refuse)

    def open(self, path: Path, reading: Reading | None = None) -> None:
        reading = reading or Reading()
        if path.is_dir():
            self.open_folder([path])
            return

        def take(opened: tuple[Document, ProjectFile | None]) -> None:
            document, file = opened
            self._remember(path)
            self.show(document, path.name, file)

        def refuse(error: InputError) -> None:
            self._ask_columns(error, lambda columns: self.open(path, replace(reading, columns=columns)))

        self.read(partial(_opened, path, reading), take, refuse)

    def _ask_columns(self, error: InputError, again: Callable[[Any], object]) -> None:
        if not isinstance(error, AmbiguousColumns):
            self.refuse(error)
        elif columns := ask_columns(self.window, error):
            again(columns)

    def read(
        self,
        work: Callable[[], T],
        take: Callable[[T], object],
        refuse: Callable[[InputError], object] | None = None,
    ) -> None:
        self.reader.cancel()
        self.reader.submit(work, take, refuse or self.refuse)

    def accept(self, content: QMimeData) -> None:
        """Open what was pasted or dropped."""
        if len(paths := local_files(content)) > 1:
            self.open_folder(paths)
        elif paths:
            self._drop(paths[0])
        elif content.hasImage() and not (image := QImage(content.imageData())).isNull():
            self.read(partial(pasted, image), lambda document: self.show(document, "Pasted picture"))
        else:
            self.refused.emit("There is no picture or file to paste.")

    def _drop(self, path: Path) -> None:
        """Outlines of the image in view are where its fit starts. Anything else is opened."""
        picture = self.session.scene and self.session.scene.data
        if not isinstance(picture, Picture) or self.session.document.is_taught or not path.is_file():
            self.open(path)
            return

        def start(labels: Array) -> None:
            self.session.configure(
                "Start from outlines", start=labels, **choices.starting(self.session.settings)
            )

        def take(other: Any) -> None:
            starts = other is not None and ask_to_start(self.window, path.name)
            if starts:
                start(other.values)
            elif starts is not None:
                self.open(path)

        def mask() -> Picture | None:
            with suppress(InputError):
                if isinstance(other := read(path), Picture) and could_start(other, picture):
                    return other
            return None

        if path.suffix.lower() in ROI_SUFFIXES:
            self.read(partial(read_rois, path, picture), start)
        else:
            self.read(mask, take)

    def show(
        self,
        document: Document | None,
        name: str = "",
        file: ProjectFile | None = None,
        then: Callable[[], object] = bool,
    ) -> None:
        """Put another document, or none, in place of the open one, once that one is safe."""

        def swap() -> None:
            self.file, self.name = file, name
            self.session.open(document)
            self.named.emit()
            then()
            if document and document.source:
                self.reader.submit(partial(source.has_changed, document), self._note_change, self.refuse)

        self.reader.cancel()
        self.secure(swap)

    def renew_source(self) -> None:
        """Carry the work over to its stack as that is now. The history ends, since its pages are gone."""

        def take(fresh: Document) -> None:
            self.session.open(source.with_page_of(self.session.document, fresh))
            self.session.history.resetClean()
            self.named.emit()

        self.read(partial(source.read_again, self.session.document), take)

    def _note_change(self, changed: bool) -> None:
        if changed:
            self.outdated.emit()

    def secure(self, then: Callable[[], object]) -> None:
        """Call `then` once the open work is saved or given up."""
        answer = self.session.unsaved and ask_to_save(self.window, self.name)
        if answer:
            self.save(then=partial(self.secure, then))  # asks again if it was edited during the save
        elif answer is not None:
            then()

    def save(self, rename: bool = False, then: Callable[[], object] = bool) -> None:
        if self.file and not rename:
            self._save(self.file, then)
        elif path := ask_target(self.window, "Save project", self.stem, (project.SUFFIX,)):
            self._save(ProjectFile.at(path), then)

    def _save(self, file: ProjectFile, then: Callable[[], object]) -> None:
        snapshot, saved, opening = (
            self.session.snapshot(),
            self.session.history.revision,
            self.session.opening,
        )

        def finish(_: None) -> None:
            self._remember(file.path)
            self.done.emit(f"Saved {file.path}")
            if self.session.opening is opening:
                self.file, self.name, self.session.example = file, file.path.name, None
                history = self.session.history
                (history.setClean if history.revision == saved else history.resetClean)()
                self.named.emit()
                then()

        def refuse(error: InputError) -> None:
            if not isinstance(error, ChangedElsewhere) or self.session.opening is not opening:
                self.refuse(error)
            elif keep_both := ask_to_keep_both(self.window, file.path.name):
                self.save(rename=True, then=then)
            elif keep_both is not None:
                self._save(ProjectFile.at(file.path), then)

        self.writer.submit(lambda: file.save(snapshot()), finish, refuse)

    def refuse(self, error: InputError) -> None:
        self.refused.emit(str(error))

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in recent():
            menu.addAction(name.replace("&", "&&"), partial(self.open, Path(name)))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _remember(self, path: Path) -> None:
        QSettings().setValue("folder", str(path.absolute().parent))
        QSettings().setValue("recent", list(dict.fromkeys([str(path.absolute()), *recent()]))[:RECENT])


def recent() -> list[str]:
    names = QSettings().value("recent", [], list)
    return names if isinstance(names, list) else []


def _opened(path: Path, reading: Reading) -> tuple[Document, ProjectFile | None]:
    file = ProjectFile.at(path) if project.is_project(path) else None
    document = project.open_document(path, reading)
    if not file:  # a project may hold the first few points of a set
        checked_data(document.sample)
    if document.folder:  # its frames are what their files now hold
        with suppress(InputError):
            document = source.read_frame(document, document.frame)
    return document, file
