"""Handing results on, as files and through the clipboard."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QBuffer, QLocale, QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage

from ...engine.base import InputError
from ...engine.progress import watching
from ...files import command
from ...files.atomic import refuse_inputs, replacing
from ...files.batch import SHARED, Batch
from ...files.batch.course import Course
from ...files.batch.frames import frames_of
from ...files.batch.pool import cores
from ...files.document import Document
from ...files.exporters import EXPORTERS, export
from ...files.plots.lines import save_plot
from ...files.style import Style
from ...files.table import measurement_table
from ...files.teaching import taught
from ..widgets.browsing import ask_folder, ask_target
from ..widgets.prompts import may_replace_all
from .filing import Filing
from .series import FRAMES_A_PROCESS
from .worker import Worker

T = TypeVar("T")


def ending(kind: str) -> str:
    """What follows the input's name in an export's, so that no two exports share one."""
    word = kind.split("_")[0]
    return "-" + (
        "boundary" if word in ("vertices", "svg", "geojson", "roi") else word.replace("real", "real-units")
    )


class Exporting(QObject):
    """Each export is of the document as it was when asked for, whatever the user does next."""

    finished = Signal()  # the last export under way has been made
    failed = Signal(str)

    def __init__(self, filing: Filing) -> None:
        super().__init__(filing)
        self.filing, self.session = filing, filing.session
        self.worker = Worker(self)

    def export_fit(self, kind: str, span: tuple[float, float] | None, style: Style) -> None:
        exporter, result = EXPORTERS[kind], self.session.result()
        stem = self.filing.stem + ending(kind)

        def write(path: Path) -> None:
            document, fit = result()
            export(path, replace(document, span=span, style=style), fit, kind)

        if path := ask_target(self.filing.window, exporter.label, stem, exporter.suffixes):
            self._write(path, partial(write, path))

    def export_series(self, what: str) -> None:
        """The "series" table or the "plot", as it is on screen."""
        finished, inputs = (
            self.session.series.finished(),
            [each.path for each in frames_of(self.session.document)],
        )
        title, suffixes = (
            ("The series' plot", (".png", ".pdf")) if what == "plot" else ("The series' table", (".csv",))
        )

        def write(path: Path) -> None:
            if not (trend := finished()):
                raise InputError("No frame has been fitted.")
            save_plot(path, trend.plot, inputs) if what == "plot" else trend.table.save(path, inputs)

        if path := ask_target(self.filing.window, title, f"{self.filing.stem}-{what}", suffixes):
            self._write(path, partial(write, path))

    def export_frames(self, kind: str, span: tuple[float, float] | None, style: Style) -> None:
        """One file for all the frames if its format allows, or else one each."""
        exporter, window, project = EXPORTERS[kind], self.filing.window, self.filing.project
        if kind in SHARED:
            path = ask_target(window, exporter.label, self.filing.stem + ending(kind), exporter.suffixes)
        elif path := ask_folder(window, "Folder for the exports"):
            path /= f"{{stem}}{ending(kind)}{exporter.suffixes[0]}"
        if not path:
            return
        snapshot, memory = self.session.snapshot(), self.session.memory

        def plan() -> tuple[Batch, list[Path]]:
            course = Course.of(replace(taught(snapshot()), span=span, style=style))
            protect = (str(project),) if project else ()
            job = replace(course.job, outputs=[(kind, str(path))], protect=protect, overwrite=True)
            batch = Batch(course.frames, job, memory)
            return batch, [each for each in batch.targets if kind not in SHARED and each.exists()]

        def run(planned: tuple[Batch, list[Path]]) -> None:
            batch, existing = planned
            if not existing or may_replace_all(window, existing):
                where = path if kind in SHARED else path.parent
                self._submit(
                    partial(_export_all, batch), lambda _: self.filing.done.emit(f"Exported {where}")
                )

        self._submit(plan, run)

    def export_view(self, image: QImage) -> None:
        source, stem = self.session.document.source, f"{self.filing.stem}-view"
        if path := ask_target(self.filing.window, "The view as a picture", stem, (".png",)):
            self._write(path, partial(_save_png, path, image, source))

    def copy_measurements(self) -> None:
        result, decimal = self.session.result(), QLocale().decimalPoint()

        def work() -> str:
            document, fit = result()
            return measurement_table(fit, document.units, document.data).tsv(decimal)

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


def _export_all(batch: Batch) -> None:
    """What is done is written, also if the rest is cancelled."""
    try:
        batch.fit(min(cores(), math.ceil(len(batch.frames) / FRAMES_A_PROCESS)))
    finally:
        with watching(lambda *_: None):
            batch.save()
    if failed := [(frame, each) for frame, each in batch.done.items() if each.status == "failed"]:
        frame, first = min(failed, key=lambda pair: pair[0].number)
        count = f"{len(failed)} of {len(batch.frames)} frames were not exported"
        raise InputError(f"{count}. Frame {frame.number}: {first.rows[0]['note']}")


def _save_png(path: Path, image: QImage, source: str | None) -> None:
    image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
    with replacing(path, [source]) as stream:
        stream.write(buffer.data().data())
