"""An Excel workbook, through openpyxl. Its sheet is written out as text, and read as any table is."""

from __future__ import annotations

import csv
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import openpyxl

from ...engine.base import InputError
from ...engine.checks import MAX_PIXELS
from ...engine.evidence.points import Points
from ...engine.progress import report
from . import text
from .base import Page, Reading, check_points
from .tables.layout import SAMPLE_LINES
from .tables.numbers import is_number

LARGEST = 1 << 29  # bytes, unpacked: above a full sheet of a dozen columns, and minutes of reading
SEPARATOR = "|"  # it implies no decimal mark, and a run of them is never taken for padding


def count(path: Path) -> int:
    return 1


def read(path: Path, reading: Reading) -> Page | Points:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST:
            raise InputError(
                f"{path.name} unpacks to more than the limit of {LARGEST >> 20} MiB: save it as CSV."
            )
    with (
        warnings.catch_warnings(action="ignore"),  # of styles and extensions that openpyxl would not save
        path.open("rb") as stream,
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book,
        TemporaryDirectory() as folder,
    ):
        sheets = sorted(
            book.worksheets, key=lambda sheet: (sheet is not book.active, sheet.sheet_state != "visible")
        )
        for sheet in sheets:
            check_points(sheet.max_row or 0)
            sheet.reset_dimensions()  # some programs declare too few
        if (sheet := next(filter(_holds_table, sheets), None)) is None:
            raise InputError(f"No sheet of {path.name} holds a table of numbers in two or more columns.")
        fractions = _write(sheet.iter_rows(values_only=True), table := Path(folder, path.name))
        return text.read(table, replace(reading, decimal=".") if fractions else reading)


def _holds_table(sheet: Any) -> bool:
    rows = islice(sheet.iter_rows(values_only=True), SAMPLE_LINES)
    return sum(sum(is_number(str(cell)) for cell in row) > 1 for row in rows) > 1


def _write(rows: Iterable[tuple[Any, ...]], path: Path) -> bool:
    """A line for each row. Returns whether any cell is a fraction, which is written with a point."""
    fractions = False
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer, width = csv.writer(stream, delimiter=SEPARATOR, lineterminator="\n"), 0
        for number, row in enumerate(rows):
            report()
            check_points(number)
            fractions |= any(isinstance(cell, float) for cell in row)
            cells = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
            # Rows stop at their last cell, and a formatted one may lie far to the right of any value.
            width = max([width, *(place for place, cell in enumerate(cells, 1) if cell)])
            if number * width > MAX_PIXELS:
                raise InputError(f"The sheet has more cells than the limit of {MAX_PIXELS // 10**6} million.")
            writer.writerow((cells + [""] * width)[:width])
    return fractions
