"""A window for long work that ends in a table and a plot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QSplitter, QStackedWidget, QWidget

from ...engine.base import InputError
from ...files.plots.lines import save_plot
from ...files.table import Table
from ..state.worker import Worker
from ..widgets.browsing import ask_target
from ..widgets.controls import button, label
from ..widgets.graph import Graph
from ..widgets.layout import Part, column, dress, holding, row, rule
from ..widgets.progress import Progress
from ..widgets.prompts import ask_to_save
from ..widgets.sheet import Sheet

SIZE = (1040, 620)
SIDE_WIDTH = 40  # digits


class Report(QDialog):
    """Choices on the left, results on the right. Closing only hides it, so the results are not lost."""

    stem = ""  # of the files that it saves
    promise = ""  # what it will show

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.worker, self.writer = Worker(self), Worker(self)
        self.table = Table((), ())
        self.unsaved = False  # whether the table is kept nowhere else
        self.chart, self.grid = Graph("Plot of the results", tall=True), Sheet("Table of the results")
        self.go = button("Run", self._run_or_cancel)
        self.go.setObjectName("primary")
        self.state, self.progress = label(wrap=True), Progress()
        self.progress.hide()
        self.keeping = [
            button("Copy table", lambda: self.grid.copy(), tip="Copy the rows shown, for a spreadsheet"),
            button("Save table…", lambda: self._save_table(), tip="Save all the results as CSV"),
            button("Save plot…", self._save_plot),
        ]
        self.worker.progressed.connect(self.progress.follow)
        self.worker.busy_changed.connect(self._follow_work)
        self.rejected.connect(self._cancel)

    def arrange(self, choices: Sequence[Part]) -> None:
        self.choices = holding(column(*choices, spacing=8))
        side = holding(column(self.choices, None, self.state, self.progress, self.go, margin=14, spacing=8))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * SIDE_WIDTH))
        results = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        results.addWidget(self.chart)
        results.addWidget(self.grid)
        results.setSizes([3000, 2000])
        foot = row(None, *self.keeping, margin=10)
        self.pages, promise = (
            dress(QStackedWidget(), objectName="sheet"),
            label(self.promise, "faint", wrap=True),
        )
        promise.setAlignment(Qt.AlignmentFlag.AlignCenter)
        promise.setMargin(80)
        self.pages.addWidget(promise)
        self.pages.addWidget(results)
        right = column(self.pages, rule(), foot, spacing=0)
        right.setStretchFactor(self.pages, 1)
        self.setLayout(row(side, rule(Qt.Orientation.Vertical), right, spacing=0))
        room = self.screen().availableSize()
        self.resize(min(SIZE[0], room.width()), min(SIZE[1], room.height()))
        self._follow_work(False)

    def work(self) -> Callable[[], Any]:
        """For the present choices. Raises InputError if they are incomplete."""
        raise NotImplementedError

    def present(self, result: Any) -> None:
        raise NotImplementedError

    def secure(self, then: Callable[[], object]) -> None:
        """Call `then` once the table is saved or given up."""
        answer = self.unsaved and ask_to_save(self.parentWidget() or self, self.windowTitle())
        if answer:
            self._save_table(then)
        elif answer is not None:
            then()

    def _take_result(self, result: Any) -> None:
        self.present(result)
        self.unsaved = True

    def _run_or_cancel(self) -> None:
        self.go.setFocus()  # which makes a box take what was typed
        if self.worker.busy:
            self._cancel()
            return
        try:
            self.worker.submit(self.work(), self._take_result, self._refuse)
            self.state.setText("Working…")
        except InputError as error:
            self._refuse(error)

    def _cancel(self) -> None:
        if self.worker.busy:
            self.worker.cancel()
            self.state.setText("Cancelled.")

    def _refuse(self, error: InputError) -> None:
        self.state.setText(str(error))
        self.show()  # a save on quitting can fail while this window is hidden

    def _follow_work(self, busy: bool) -> None:
        self.go.setText("Cancel" if busy else "Run")
        self.choices.setEnabled(not busy)
        self.progress.setVisible(busy)
        if not busy:
            self.progress.follow(None)
        self.pages.setCurrentIndex(int(bool(self.table.rows)))
        for each in self.keeping:
            each.setEnabled(bool(self.table.rows))
        self.keeping[-1].setEnabled(bool(self.chart.plot.series))

    def _save_table(self, then: Callable[[], object] = bool) -> None:
        table = self.table

        def saved() -> None:
            self.unsaved &= self.table is not table
            then()

        if path := ask_target(self, "Save the table", f"{self.stem}-table", (".csv",)):
            self._write(path, partial(table.save, path), saved)

    def _save_plot(self) -> None:
        if path := ask_target(self, "Save the plot", f"{self.stem}-plot", (".png", ".pdf")):
            self._write(path, partial(save_plot, path, self.chart.plot))

    def _write(self, path: Path, write: Callable[[], None], then: Callable[[], object] = bool) -> None:
        def done(_: None) -> None:
            self.state.setText(f"Saved {path.name}.")
            then()

        self.writer.submit(write, done, self._refuse)
