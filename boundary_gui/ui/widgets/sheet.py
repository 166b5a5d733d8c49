"""A read-only table that copies into a spreadsheet."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from operator import itemgetter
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

from ...files.table import Row, Table, heading, noun, unit_of
from .numbers import number_text

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
SAMPLED = 20  # rows read to choose each column's width
WIDEST = 520
MERGED = re.compile(r"number|curves|unit|axis|.*_low|.*_high")
DIGITS, DEGREE_DIGITS = 5, 8  # the second places a point to a metre
FINEST = 1e-9  # of a value: a narrower interval comes of rounding
BOLD_WIDTH = 1.15  # of the same text when plain
CELL_PADDING, ROW_PADDING = 26, 7  # screen pixels


def measured(row: Row, name: str) -> str | None:
    """A measurement in one cell with its interval and its unit, or None if the column holds none."""
    value = row.get(name)
    if value is None:
        return "all" if name == "phase" and "count" in row else None
    if name == "kind":
        return f"{noun(row).capitalize()} {row['number']}"
    if name == "at_frame":
        return "yes" if value else "no"
    if "unit" not in row or not isinstance(value, float):
        return None
    if name in ("longitude", "latitude"):
        return number_text(value, DEGREE_DIGITS) + "°"
    unit, reach = f" {unit_of(name, row['unit'])}".rstrip(), row.get(f"{name}_high", value) - value
    if name == "fraction":
        value, reach, unit = 100 * value, 100 * reach, "%"
    unit = "°" if unit == " °" else unit
    if not FINEST * abs(value) < reach < math.inf:
        return number_text(value) + unit
    decimals = max(1 - math.floor(math.log10(reach)), 0)  # two digits of the interval
    return f"{value:.{decimals}f} ± {reach:.{decimals}f}".replace(".", QLocale().decimalPoint()) + unit


class _Model(QAbstractTableModel):
    table = Table((), ())
    columns: tuple[str, ...] = ()  # those that are shown
    bold: Collection[int] = ()
    measured = False

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def text(self, row: int, column: int) -> str:
        cells, name = self.table.rows[row], self.columns[column]
        if self.measured and (text := measured(cells, name)):
            return text
        value = cells.get(name)
        if not isinstance(value, float):
            return Table.cell(cells, name)
        return number_text(value, DIGITS) if math.isfinite(value) else ""

    def heading(self, column: int) -> str:
        name = self.columns[column]
        return heading(name) if self.measured else name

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


class Sheet(QTableView):
    picked = Signal(int)  # a row, by a click or by Enter
    marked = Signal()  # the selection changed
    sorted = Signal()

    def __init__(self, name: str, sortable: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + ROW_PADDING)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(sortable)
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.order: tuple[str, bool] | None = None  # the column that sorts the rows, and whether they fall
        self._model = _Model(self)
        self.setModel(self._model)
        self.clicked.connect(lambda index: self.picked.emit(index.row()))
        self.selectionModel().selectionChanged.connect(self.marked)

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def marked_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def display(self, table: Table, bold: Collection[int] = (), measured: bool = False) -> None:
        """A table of `measured` things shows intervals and units within its cells, but copies them apart."""
        model, place = self._model, self.verticalScrollBar().value()
        name, falling = self.order or ("", False)
        if name in table.columns:  # empty cells come last either way
            key = "number" if name == "kind" else name
            known = sorted((row for row in table.rows if key in row), key=itemgetter(key), reverse=falling)
            table = Table(table.columns, [*known, *(row for row in table.rows if key not in row)])
        model.beginResetModel()
        model.table, model.bold, model.measured = table, bold, measured
        model.columns = tuple(name for name in table.columns if not (measured and MERGED.fullmatch(name)))
        model.endResetModel()
        self.horizontalHeader().setSortIndicatorShown(name in model.columns)
        if name in model.columns:
            way = Qt.SortOrder.DescendingOrder if falling else Qt.SortOrder.AscendingOrder
            self.horizontalHeader().setSortIndicator(model.columns.index(name), way)
        count = len(table.rows)
        rows = {*range(min(count, SAMPLED)), *range(count - 1, 0, -(count // SAMPLED + 1))}
        for column in range(len(model.columns)):
            texts = [model.heading(column), *(model.text(row, column) for row in rows)]
            width = max(map(self.fontMetrics().horizontalAdvance, texts))
            self.setColumnWidth(
                column, min(round(width * (BOLD_WIDTH if bold else 1)) + CELL_PADDING, WIDEST)
            )
        self.verticalScrollBar().setValue(place)

    def _sort(self, column: int) -> None:
        name = self._model.columns[column]
        self.order = name, self.order == (name, False)
        self.display(self.table, measured=self._model.measured)
        self.scrollToTop()
        self.sorted.emit()

    def mark(self, rows: Iterable[int]) -> None:
        selection, last = QItemSelection(), len(self._model.columns) - 1
        for row in rows:
            selection.select(self._model.index(row, 0), self._model.index(row, last))
            self.scrollTo(self._model.index(row, max(self.columnAt(0), 0)))
        self.selectionModel().select(selection, self.selectionModel().SelectionFlag.ClearAndSelect)

    def copy(self, rows: Collection[int] = ()) -> None:
        """Put these rows, or all, on the clipboard."""
        table = Table(self.table.columns, [self.table.rows[row] for row in rows]) if rows else self.table
        QGuiApplication.clipboard().setText(table.tsv(QLocale().decimalPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(self.marked_rows)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.picked.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
