"""Handing results on, as files and through the clipboard."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QBuffer, QLocale, QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage

from ...engine.base import InputError
from ...files import command
from ...files.atomic import refuse_inputs, replacing
from ...files.document import Document
from ...files.exporters import EXPORTERS, export
from ...files.table import measurement_table
from ..widgets.browsing import ask_target
from .filing import Filing
from .worker import Worker

T = TypeVar("T")


def ending(kind: str) -> str:
    """What follows the input's name in an export's, so that no two exports share one."""
    word = kind.split("_")[0]
    return "-" + (word if word in ("measurements", "mask", "labels", "figure", "result") else "boundary")


class Exporting(QObject):
    """Each export is of the document as it was when asked for, whatever the user does next."""

    finished = Signal()  # the last export under way has been made
    failed = Signal(str)

    def __init__(self, filing: Filing) -> None:
        super().__init__(filing)
        self.filing, self.session = filing, filing.session
        self.worker = Worker(self)

    def export_fit(self, kind: str, span: tuple[float, float] | None) -> None:
        exporter, result = EXPORTERS[kind], self.session.result()
        stem = self.filing.stem + ending(kind)

        def write(path: Path) -> None:
            document, fit = result()
            export(path, replace(document, span=span), fit, kind)

        if path := ask_target(self.filing.window, exporter.label, stem, exporter.suffixes):
            self._write(path, partial(write, path))

    def export_view(self, image: QImage) -> None:
        source, stem = self.session.document.source, f"{self.filing.stem}-view"
        if path := ask_target(self.filing.window, "The view as a picture", stem, (".png",)):
            self._write(path, partial(_save_png, path, image, source))

    def copy_measurements(self) -> None:
        result, decimal = self.session.result(), QLocale().decimalPoint()

        def work() -> str:
            document, fit = result()
            return measurement_table(fit, document.units).tsv(decimal)

        self._submit(work, partial(self._copy, "the measurements"))

    def copy_recipe(self, recipe: Callable[[Document, Path | None], str], name: str) -> None:
        """Copy the command or the code that repeats the fit, saving the project first if it rests on one."""
        filing, snapshot = self.filing, self.session.snapshot()
        file = filing.file if self.session.history.isClean() else None

        def work() -> str | None:
            document, project = snapshot(), file.path if file and file.is_current() else None
            return None if project is None and command.needs_project(document) else recipe(document, project)

        def finish(text: str | None) -> None:
            if text:
                self._copy(name, text)
            else:
                filing.needs_saving.emit(partial(filing.save, then=partial(self.copy_recipe, recipe, name)))

        self._submit(work, finish)

    def cancel(self) -> None:
        self.failed.emit("The export was cancelled.")
        self.worker.cancel()

    def _copy(self, name: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.filing.done.emit(f"Copied {name}")

    def _write(self, path: Path, write: Callable[[], None]) -> None:
        project = self.filing.project

        def work() -> None:
            refuse_inputs([path], [project])
            try:
                write()
            except InputError as error:  # by now the window may show something else
                raise InputError(f"{path.name} was not written. {error}") from error

        self._submit(work, lambda _: self.filing.done.emit(f"Exported {path}"))

    def _submit(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        def finish(answer: T) -> None:
            done(answer)
            if not self.worker.busy:
                self.finished.emit()

        self.worker.submit(work, finish, lambda error: self.failed.emit(str(error)))


def _save_png(path: Path, image: QImage, source: str | None) -> None:
    image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
    with replacing(path, [source]) as stream:
        stream.write(buffer.data().data())
