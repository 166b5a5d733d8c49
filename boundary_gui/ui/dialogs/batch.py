"""The present settings, applied to a stack or a folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QCheckBox, QMessageBox, QWidget

from ...engine.base import InputError
from ...files.batch import Batch, Job
from ...files.document import Document
from ...files.exporters import EXPORTERS
from ...files.frames import Frame
from ...files.plot import Plot
from ...files.readers import SUFFIXES
from ...files.series import frame_plot, plottable
from ...files.table import Table
from ...files.teaching import taught
from ..canvas.layers import Layers
from ..state.exporting import ending
from ..state.filing import Filing
from ..state.paging import count_pages, turn
from ..widgets.browsing import ask_files, ask_folder
from ..widgets.controls import Dropdown, PathLabel, button, label
from ..widgets.layout import Part, column, dress, row
from .report import Report

MOST_NAMED = 8  # files in one question


class BatchDialog(Report):
    promise = "Every frame's measurements will appear here, as a table and as a plot against frame."

    def __init__(self, filing: Filing, layers: Layers) -> None:
        super().__init__(filing.window, "Fit a stack or a folder")
        self.filing, self.session, self.layers = filing, filing.session, layers
        self.paths: Sequence[Path] = ()
        self.folder: Path | None = None
        self._frames: list[Frame] = []
        self._batch: Batch | None = None  # the one that is running, until its results are kept
        self._stopping = False
        self._waiting: Callable[[], object] = bool  # what follows once they are
        self.source, self.target = PathLabel("Nothing chosen"), PathLabel("No folder chosen")
        self.exports = {name: QCheckBox(exporter.label) for name, exporter in EXPORTERS.items()}
        self.quantity = Dropdown(tip="The measurement to plot")
        self.quantity.setAccessibleName("Measurement to plot")
        self.quantity.setEnabled(False)
        self.quantity.chosen.connect(self._plot)
        self.grid.setToolTip("Double-click a row to see its frame in the main window")
        self.grid.doubleClicked.connect(lambda index: self._visit(index.row()))
        choices: list[Part] = [
            label("Frames", "heading"),
            self.source,
            row(button("Files…", self._choose_files), button("Folder…", self._choose_folder), None),
            label(
                "Each is fitted and measured with the settings of the main window.",
                "faint",
                wrap=True,
            ),
            label("Also export", "heading"),
            column(*self.exports.values(), spacing=3),
            into := row(button("Into…", self._choose_target), self.target),
        ]
        into.setStretchFactor(self.target, 1)
        self.arrange(choices, [label("Show"), self.quantity])

    def offer(self, paths: Sequence[Path] = ()) -> None:
        """Show the window, set for these files, or else for the open stack."""
        source = self.session.document.source
        if not self.worker.busy and (paths or (source and count_pages(self.session) > 1)):
            self._take(paths or [Path(str(source))])
        self.show()
        self.activateWindow()
        self.go.setFocus()

    def start(self) -> None:
        if not self.paths:
            raise InputError("Choose the files or the folder to fit.")
        kinds = [name for name, box in self.exports.items() if box.isChecked()]
        if kinds and not (self.folder or self._choose_target()):
            raise InputError("Choose a folder for the exports.")
        outputs = [
            (k, str(Path(self.folder or "", f"{{stem}}{ending(k)}{EXPORTERS[k].suffixes[0]}"))) for k in kinds
        ]
        document = self.session.document
        protect = tuple(str(path) for path in (document.source, self.filing.project) if path)
        job = Job(
            document.recipe,
            document.scale,
            replace(document.reading, page=1),
            outputs,
            protect=protect,
            overwrite=True,  # this window asks instead
            edits=document.edits,
            fingerprint=document.fingerprint,
            span=self.layers.look.span,
        )
        plan = partial(_plan, self.paths, job, self.session.snapshot() if document.marks else None)
        self.secure(partial(self.worker.submit, plan, self._run, self._refuse))

    def secure(self, then: Callable[[], object]) -> None:
        if self._batch is None:
            super().secure(then)
        elif self._may_stop():
            self._stop_and(partial(self.secure, then))

    def reject(self) -> None:
        """Esc stops the work and shows what is done. Only when there is none does it hide the window."""
        if self._batch:
            self._cancel()
        else:
            super().reject()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._batch is None or self._may_stop())
        if event.isAccepted():
            super().reject()

    def _may_stop(self) -> bool:
        detail = "The frames that are done will be kept."
        return self._stopping or _confirm(self, "Frames are still being fitted. Stop?", detail, "Stop")

    def _stop_and(self, then: Callable[[], object]) -> None:
        if self._batch is None:  # it ended while the question was open
            then()
        else:
            self._waiting = then
            self._cancel()

    def _run(self, plan: tuple[Batch, list[Path]]) -> None:
        batch, existing = plan
        if existing and not _confirm(self, *_replacement(existing), "Replace"):
            self.state.setText("Nothing was replaced.")
            return
        self._batch = batch
        self.state.setText("Working…")
        self.worker.submit(batch.fit, lambda _: self._keep(batch), partial(self._keep, batch))

    def _cancel(self) -> None:
        if not self._stopping:
            super()._cancel()
            if self._batch:
                self._keep(self._batch)

    def _keep(self, batch: Batch, error: InputError | None = None) -> None:
        """Write and show what is done. The worker takes jobs in order, so the fit has ended by then."""

        def show(table: Table, failure: InputError | None = error) -> None:
            self._batch, self._stopping = None, False
            self.state.clear()
            if table.rows:
                self._take_result((batch.frames, table))
            shortfall = batch.shortfall if table.rows or not failure else ""
            self.state.setText(" ".join(filter(None, [str(failure or ""), shortfall, self.state.text()])))
            if failure:
                self.show()
            waiting, self._waiting = self._waiting, bool
            waiting()

        self._stopping = True
        self.worker.submit(batch.save, show, lambda failure: show(batch.table(), failure))

    def present(self, result: tuple[list[Frame], Table]) -> None:
        self._frames, table = result
        self.table = table
        self.inputs = list({frame.path for frame in self._frames})
        self.quantity.offer({name: name.replace("_", " ").capitalize() for name in plottable(table)})
        self._plot()
        counts = Counter({row["frame"]: row["status"] for row in table.rows}.values())
        words = {"found": "with a boundary", "no boundary": "with none", "failed": "failed"}
        self.state.setText(
            "Frames: " + ", ".join(f"{counts[key]} {words[key]}" for key in words if counts[key]) + "."
        )

    def _plot(self) -> None:
        """Show one measurement: its plot, its rows, and a row for each frame that lacks it."""
        name = self.quantity.value if self.quantity.options else ""
        self.quantity.setEnabled(bool(name))
        self.chart.setVisible(bool(name))
        self.chart.display(frame_plot(self.table, name) if name else Plot("", "", "", ()))
        frames = [list(rows) for _, rows in groupby(self.table.rows, itemgetter("frame"))]
        rows = [row for rows in frames for row in [row for row in rows if name in row] or rows[:1]]
        shown = Table.of(rows, self.table.columns)
        self.grid.display(shown, measured=True)

    def _take(self, paths: Sequence[Path]) -> None:
        if paths:
            self.paths, self.stem = paths, paths[0].stem if len(paths) == 1 else paths[0].parent.name
            self.source.display(paths[0] if len(paths) == 1 else f"{len(paths)} files")

    def _choose_files(self) -> None:
        self._take(ask_files(self, "Files to fit", {"Images and tables": SUFFIXES}, many=True))

    def _choose_folder(self) -> None:
        self._take([path] if (path := ask_folder(self, "Folder to fit")) else [])

    def _choose_target(self) -> Path | None:
        if folder := ask_folder(self, "Folder for the exports"):
            self.folder = folder
            self.target.display(folder)
        return folder

    def _visit(self, row: int) -> None:
        frame = self._frames[self.grid.table.rows[row]["frame"] - 1]
        document = self.session.document
        if str(frame.path) == document.source:
            turn(self.session, frame.page)
        else:
            self.filing.open(frame.path, replace(document.reading, page=frame.page), self.session.snapshot())


def _plan(paths: Sequence[Path], job: Job, marked: Callable[[], Document] | None) -> tuple[Batch, list[Path]]:
    """The batch, with what a `marked` document teaches, and the files that it would replace."""
    if marked:
        job = replace(job, settings=taught(marked()).recipe)
    batch = Batch(paths, job)
    return batch, [path for path in batch.targets if path.exists()]


def _replacement(paths: list[Path]) -> tuple[str, str]:
    names = [path.name for path in paths[:MOST_NAMED]]
    if len(paths) > MOST_NAMED:
        names.append(f"and {len(paths) - MOST_NAMED} more")
    files = "this file" if len(paths) == 1 else f"these {len(paths)} files"
    return f"Replace {files} in {paths[0].parent}?", "\n".join(names)


def _confirm(parent: QWidget, question: str, detail: str, verb: str) -> bool:
    box = dress(QMessageBox(parent, textFormat=Qt.TextFormat.PlainText), windowTitle=parent.windowTitle())
    box.setText(f"{question}\n\n{detail}")
    agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree
