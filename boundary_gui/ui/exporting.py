"""Handing results on, as files and through the clipboard."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QLocale
from PySide6.QtGui import QGuiApplication, QImage

from ..engine.result import Fit
from ..files import command
from ..files.atomic import refuse_inputs, replacing
from ..files.document import Document
from ..files.exporters import EXPORTERS, export
from ..files.table import measurement_table
from .canvas.widget import Canvas
from .dialogs.questions import ask_target
from .filing import Filing

VIEW_SCALE = 2  # image pixels to a screen pixel in an exported view


def ending(kind: str) -> str:
    """What follows the input's name in an export's, so that no two exports share one."""
    word = kind.split("_")[0]
    return "-" + (word if word in ("measurements", "mask", "figure", "result") else "boundary")


def export_fit(filing: Filing, kind: str) -> None:
    exporter, session = EXPORTERS[kind], filing.session

    def write(path: Path, fit: Fit) -> None:
        snapshot = session.snapshot()
        _write(filing, path, lambda: export(path, snapshot(), fit, kind))

    if path := ask_target(filing.window, exporter.label, filing.stem + ending(kind), exporter.suffixes):
        session.with_fit(partial(write, path))


def export_view(filing: Filing, canvas: Canvas) -> None:
    if path := ask_target(filing.window, "The view as a picture", f"{filing.stem}-view", (".png",)):
        source = filing.session.document.source
        _write(filing, path, partial(_save_png, path, canvas.cropped(VIEW_SCALE), source))


def copy_measurements(filing: Filing) -> None:
    def copy(fit: Fit) -> None:
        units, decimal = filing.session.units, QLocale().decimalPoint()
        done = partial(_copy, filing, "the measurements")
        filing.writer.submit(lambda: measurement_table(fit, units).tsv(decimal), done, filing.refuse)

    filing.session.with_fit(copy)


def copy_recipe(filing: Filing, recipe: Callable[[Document, Path | None], str], name: str) -> None:
    """Copy the command or the code that repeats the fit, saving the project first if it rests on one."""
    snapshot = filing.session.snapshot()
    project = filing.project if filing.session.history.isClean() else None

    def work() -> str | None:
        document = snapshot()
        return None if project is None and command.needs_project(document) else recipe(document, project)

    def finish(text: str | None) -> None:
        if text:
            _copy(filing, name, text)
        else:
            filing.needs_saving.emit(partial(filing.save, then=partial(copy_recipe, filing, recipe, name)))

    filing.writer.submit(work, finish, filing.refuse)


def _copy(filing: Filing, name: str, text: str) -> None:
    QGuiApplication.clipboard().setText(text)
    filing.done.emit(f"Copied {name}")


def _write(filing: Filing, path: Path, write: Callable[[], None]) -> None:
    project = filing.project

    def work() -> None:
        refuse_inputs([path], [project])
        write()

    filing.writer.submit(work, lambda _: filing.done.emit(f"Exported {path}"), filing.refuse)


def _save_png(path: Path, image: QImage, source: str | None) -> None:
    image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
    with replacing(path, [source]) as stream:
        stream.write(buffer.data().data())
