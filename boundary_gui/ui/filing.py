"""Opening and saving, without ever losing the open work."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, QObject, QSettings, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QWidget

from ..engine.base import InputError
from ..engine.checks import checked_data
from ..files import project
from ..files.colour import from_planes
from ..files.document import Document
from ..files.readers import SUFFIXES, AmbiguousColumns, Reading
from ..files.readers.base import check_size
from .dialogs import questions
from .session import Session
from .worker import Worker

RECENT = 10


def local_files(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


class Filing(QObject):
    named = Signal()
    refused = Signal(str)
    needs_saving = Signal(object)  # with the function that saves, and then goes on
    done = Signal(str)  # a short word for the status bar

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.session, self.window = session, window
        self.reader = Worker(self)
        self.writer = Worker(self)  # apart from the reader, because a write is never cancelled
        self.project: Path | None = None
        self.name = ""

    @property
    def stem(self) -> str:
        named_after_file = self.project or self.session.document.source
        return Path(self.name).stem if named_after_file else self.name

    def browse(self) -> None:
        kinds = {"Images, tables and projects": (*SUFFIXES, project.SUFFIX), "Projects": (project.SUFFIX,)}
        for path in questions.ask_files(self.window, "Open", dict(kinds)):
            self.open(path)

    def open(self, path: Path, reading: Reading | None = None, like: Document | None = None) -> None:
        """Open a file, with the settings and the scale of another document if it is to be `like` one."""
        reading = reading or Reading()

        def take(document: Document) -> None:
            if like and not project.is_project(path):
                document = replace(document, settings=like.settings, scale=like.scale)
            self._remember(path)
            self.show(document, path.name, path.absolute() if project.is_project(path) else None)

        def refuse(error: InputError) -> None:
            if not isinstance(error, AmbiguousColumns):
                self.refused.emit(str(error))
            elif columns := questions.ask_columns(self.window, error):
                self.open(path, replace(reading, columns=columns))

        self.read(partial(_opened, path, reading), take, refuse)

    def read(
        self,
        work: Callable[[], Document],
        take: Callable[[Document], object],
        refuse: Callable[[InputError], object] | None = None,
    ) -> None:
        self.reader.cancel()
        self.reader.submit(work, take, refuse or self.refuse)

    def accept(self, content: QMimeData) -> None:
        """Open what was pasted or dropped."""
        if paths := local_files(content):
            self.open(paths[0])
        elif content.hasImage() and not (image := QImage(content.imageData())).isNull():
            self.read(partial(_pasted, image), lambda document: self.show(document, "Pasted picture"))
        else:
            self.refused.emit("There is no picture or file to paste.")

    def show(
        self,
        document: Document | None,
        name: str = "",
        path: Path | None = None,
        then: Callable[[], object] = bool,
    ) -> None:
        """Put another document, or none, in place of the open one, once that one is safe."""

        def swap() -> None:
            self.project, self.name = path, name
            self.session.open(document)
            self.named.emit()
            then()

        self.reader.cancel()
        self.secure(swap)

    def secure(self, then: Callable[[], object]) -> None:
        """Call `then` once the open work is saved or given up."""
        answer = self.session.unsaved and questions.ask_to_save(self.window, self.name)
        if answer:
            self.save(then=partial(self.secure, then))  # asks again if it was edited during the save
        elif answer is not None:
            then()

    def save(self, rename: bool = False, then: Callable[[], object] = bool) -> None:
        path = None if rename else self.project
        path = path or questions.ask_target(self.window, "Save project", self.stem, (project.SUFFIX,))
        if path is None:
            return
        if not project.is_project(path):
            self.refused.emit(f"A project's name must end in {project.SUFFIX}.")
            return
        snapshot, saved, opening = self.session.snapshot(), self.session.document, self.session.opening

        def finish(_: None) -> None:
            self._remember(path)
            self.done.emit(f"Saved {path}")
            if self.session.opening is opening:
                self.project, self.name = path, path.name
                history = self.session.history
                (history.setClean if self.session.document is saved else history.resetClean)()
                self.named.emit()
                then()

        self.writer.submit(lambda: project.save_project(path, snapshot()), finish, self.refuse)

    def refuse(self, error: InputError) -> None:
        self.refused.emit(str(error))

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in _recent():
            menu.addAction(name.replace("&", "&&"), partial(self.open, Path(name)))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _remember(self, path: Path) -> None:
        QSettings().setValue("folder", str(path.absolute().parent))
        QSettings().setValue("recent", list(dict.fromkeys([str(path.absolute()), *_recent()]))[:RECENT])


def _recent() -> list[str]:
    names = QSettings().value("recent", [], list)
    return names if isinstance(names, list) else []


def _opened(path: Path, reading: Reading) -> Document:
    document = project.open_document(path, reading)
    if not project.is_project(path):  # a project may hold the first few points of a set
        checked_data(document.sample)
    return document


def _pasted(image: QImage) -> Document:
    check_size(image.height(), image.width())
    deep = image.depth() > 32 or image.format() == QImage.Format.Format_Grayscale16
    image = image.convertToFormat(QImage.Format.Format_RGBA64 if deep else QImage.Format.Format_RGBA8888)
    planes = np.frombuffer(image.constBits(), np.uint16 if deep else np.uint8)
    picture = from_planes(planes.reshape(image.height(), image.width(), 4).copy())
    checked_data(picture.values)
    return Document(picture)
