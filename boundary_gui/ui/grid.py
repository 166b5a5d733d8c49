"""A read-only table that copies into a spreadsheet."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView

from ..files.table import MEASURES, Row, Table
from .widgets import number_text

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
SAMPLED = 20  # rows read to choose each column's width
WIDEST = 420


def readable(table: Table) -> Table:
    """A table of measurements for the eye: each value in one cell with its interval and its unit."""

    def cell(row: Row, name: str) -> Any:
        value = row[name]
        if name == "kind":
            return f"{value.capitalize()} {row['number']}"
        if name == "at_frame":
            return "yes" if value else "no"
        if name not in MEASURES or not isinstance(value, float):
            return value
        unit = (
            "°"
            if name == "tilt"
            else ("", f" {row['unit']}", f" {row['unit']}²")[MEASURES[name] * bool(row["unit"])]
        )
        if not (reach := row.get(f"{name}_high", value) - value) > 0:
            return number_text(value) + unit
        decimals = max(1 - math.floor(math.log10(reach)), 0)  # two digits of the interval
        return f"{value:.{decimals}f} ± {reach:.{decimals}f}".replace(".", QLocale().decimalPoint()) + unit

    merged = ("number", "curves", "unit", "axis")
    columns = tuple(c for c in table.columns if c not in merged and not c.endswith(("_low", "_high")))
    return Table(columns, [{name: cell(row, name) for name in columns if name in row} for row in table.rows])


class _Model(QAbstractTableModel):
    table = Table((), ())
    bold: Collection[int] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns)

    def text(self, row: int, column: int) -> str:
        cells, name = self.table.rows[row], self.table.columns[column]
        value = cells.get(name)
        if not isinstance(value, float):
            return Table.cell(cells, name)
        return number_text(value, 5) if math.isfinite(value) else ""

    def heading(self, column: int) -> str:
        name = self.table.columns[column].replace("_", " ")
        return name[:1].upper() + name[1:]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Qt.ItemDataRole.FontRole and index.row() in self.bold:
            font = QFont()
            font.setBold(True)
            return font
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.heading(section) if wanted else None


class Grid(QTableView):
    picked = Signal(int)  # a row, by a click or by Enter
    marked = Signal()  # the selection changed

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self._model = _Model(self)
        self.setModel(self._model)
        self.source = self.table
        self.clicked.connect(lambda index: self.picked.emit(index.row()))
        self.selectionModel().selectionChanged.connect(self.marked)

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def marked_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def display(self, table: Table, bold: Collection[int] = (), source: Table | None = None) -> None:
        """`source` is what is copied, if the table shown is only its readable form."""
        self.source = source or table
        model, place = self._model, self.verticalScrollBar().value()
        model.beginResetModel()
        model.table, model.bold = table, bold
        model.endResetModel()
        rows = range(0, len(table.rows), len(table.rows) // SAMPLED + 1)
        for column in range(len(table.columns)):
            texts = [model.heading(column), *(model.text(row, column) for row in rows)]
            width = self.fontMetrics().horizontalAdvance(max(texts, key=len))
            self.setColumnWidth(column, min(round(width * (1.15 if bold else 1)) + 24, WIDEST))
        self.verticalScrollBar().setValue(place)

    def mark(self, rows: Iterable[int]) -> None:
        selection, last = QItemSelection(), len(self.table.columns) - 1
        for row in rows:
            selection.select(self._model.index(row, 0), self._model.index(row, last))
            self.scrollTo(self._model.index(row, 0))
        self.selectionModel().select(selection, self.selectionModel().SelectionFlag.ClearAndSelect)

    def copy(self, rows: Collection[int] = ()) -> None:
        """Put these rows, or all, on the clipboard."""
        table = Table(self.source.columns, [self.source.rows[row] for row in rows]) if rows else self.source
        QGuiApplication.clipboard().setText(table.tsv(QLocale().decimalPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(self.marked_rows)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.picked.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
