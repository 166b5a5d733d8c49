"""Reading the columns of a table whose layout is known."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ....engine.base import Array, InputError
from ....engine.progress import report
from .delimited import blocks, split
from .layout import Layout
from .numbers import is_number, parse


def read_columns(
    path: Path, layout: Layout, places: list[int], label: int | None, decimal: str
) -> Iterator[tuple[Array, list[str]]]:
    """Block by block, the numbers in the columns at `places`, and the text in the column `label`."""
    separator = layout.separator
    record = [("numbers", float, (len(places),))] + ([] if label is None else [("label", object)])
    for before, lines in blocks(path, layout.start):
        text = "".join(lines)
        # numpy reads a clean block five times as fast. It cannot count the columns that it leaves out.
        filled, cells = len(lines) - lines.count("\n"), len(layout.columns)
        gaps = text.count(separator) - text.count(separator + "\n")
        regular = gaps == filled * (cells - 1) if separator != " " else len(text.split()) == filled * cells
        if regular and (decimal == "." or (separator != "," and "." not in text)):
            with suppress(ValueError), warnings.catch_warnings(action="ignore"):
                block = np.loadtxt(
                    lines if decimal == "." else text.replace(",", ".").split("\n"),
                    record,
                    comments=None,
                    delimiter=None if separator == " " else separator,
                    usecols=places if label is None else [*places, label],
                    quotechar='"',
                    ndmin=1,
                )
                yield block["numbers"], [] if label is None else block["label"].tolist()
                continue
        yield _parse_cells(lines, before, layout, places, label, decimal)


def _parse_cells(
    lines: list[str], before: int, layout: Layout, places: list[int], label: int | None, decimal: str
) -> tuple[Array, list[str]]:
    numbers, labels = [], []
    width = layout.width
    for number, line in enumerate(lines, before + 1):
        if number % 1024 == 0:
            report()
        row = split(line, layout.separator)
        if not row or row == layout.header or (len(row) == 1 and not is_number(row[0])):
            continue  # a blank, a repeated header or a note
        given = len(row) if layout.separator == " " else max(len(row), line.count(layout.separator) + 1)
        # A surplus cell is harmless only after the label: between numbers it may be a decimal comma.
        if (len(row) > width and (label is None or is_number(row[-1]))) or given <= max(*places, label or 0):
            raise InputError(f"Line {number} has {len(row)} cells where {width} were expected.")
        row += [""] * (given - len(row))
        values = [parse(row[k], decimal) for k in places]
        if None in values:
            cell = row[places[values.index(None)]]
            hint = f" with '{decimal}' as its decimal mark" if is_number(cell) else ""
            raise InputError(f"Line {number} has '{cell[:40]}' where a number{hint} was expected.")
        numbers.append(values)
        if label is not None:
            labels.append(row[label])
    return np.array(numbers, float).reshape(-1, len(places)), labels
