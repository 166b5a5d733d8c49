"""Delimited text as people save it: finding its layout, and reading its columns."""

from __future__ import annotations

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from ...engine.base import Array, InputError
from ...engine.progress import report
from . import columns as roles
from .numbers import MISSING, decimal_mark, is_number, parse

SEPARATORS = "\t;|, "  # of two that fit equally, the earlier is taken; a space stands for any white space
BLOCK = 1 << 19  # characters read at a time: some 20 ms of work, and what the layout is judged from
TITLE_LINES = 40  # the most that are searched for headings
# A spreadsheet's error codes start like comments, but are cells.
COMMENT = re.compile(r"\s*(#(?!N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?|NULL!)|%|//)")


@dataclass(frozen=True)
class Layout:
    separator: str
    start: int  # the number of lines before the data
    header: list[str]  # empty if there is none
    rows: list[list[str]]  # the first of the data

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip_longest(*self.rows, fillvalue=""))[: self.width]

    @cached_property
    def width(self) -> int:
        return max(len(self.header), Counter(map(len, self.rows)).most_common(1)[0][0])

    def decimal(self, places: Sequence[int]) -> str:
        return decimal_mark([cell for k in places for cell in self.columns[k]], self.separator)


def count_lines(path: Path) -> int:
    """Up to the last that is not blank."""
    lines = breaks = 0
    with path.open("rb") as stream:
        while block := stream.read(8 * BLOCK):
            report()
            mark = b"\n" if b"\n" in block else b"\r"
            breaks += block.count(mark)
            if filled := len(block.rstrip()):
                lines = breaks - block.count(mark, filled) + 1
    return lines


def _blocks(path: Path, start: int) -> Iterator[tuple[int, list[str]]]:
    """The lines from `start` on, a block at a time, each with the number of lines before it."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        list(islice(stream, start))
        while lines := stream.readlines(BLOCK):
            report()
            yield start, lines
            start += len(lines)


def _split(line: str, separator: str) -> list[str]:
    """The cells of a line, less empty ones at its end. A comment has none."""
    if COMMENT.match(line):
        return []
    if separator == " ":
        line = line.strip().replace("\t", " ")
    quoted = '"' in line or separator == " "
    row = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if quoted
        else line.split(separator)
    )
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numerals(row: Sequence[str]) -> int:
    return sum(map(is_number, row[:32]))


def _names_axes(row: Sequence[str]) -> bool:
    names = {cell.lower() for cell in row}
    return len(row) > 2 and not _numerals(row) and bool(names & roles.X and names & roles.Y)


def find_layout(path: Path) -> Layout:
    """Find the separator, and where the titles end and the data begin."""
    _, lines = next(_blocks(path, 0), (0, []))
    spread = [line[:2000] for line in lines[:: len(lines) // 40 + 1]]
    separator = max(SEPARATORS, key=lambda mark: sum(_numerals(_split(line, mark)) for line in spread))
    rows = [_split(line, separator) for line in lines[:5000]]
    usual = Counter((len(row), _numerals(row)) for row in rows[:200] if len(row) > 1 and _numerals(row))
    if not usual:
        raise InputError(f"{path.name} is neither an image nor a table of numbers in two or more columns.")
    width, numerals = usual.most_common(1)[0][0]

    def is_data(row: list[str]) -> bool:
        gaps = sum(cell.lower() in MISSING for cell in row[:32])
        return (
            len(row) >= min(width, 3)
            and (_numerals(row) > 0 or gaps == len(row[:32]))
            and (_numerals(row) + gaps >= numerals or _numerals(row) >= 2)
        )

    # A title can hold numbers too, so no data come before headings that name both axes.
    headings = next((k for k, row in enumerate(rows[:TITLE_LINES]) if _names_axes(row)), -1)
    start = min((k for k, row in enumerate(rows[:200]) if is_data(row)), key=lambda k: (k < headings, k))
    if separator == "," and 0 <= headings < start and len(rows[headings]) + 2 == width == numerals:
        raise InputError(
            f"The rows of {path.name} have {width} cells under {width - 2} headings: "
            "commas cannot both separate cells and mark decimals, so save it with semicolons or tabs."
        )
    if start > 1 and _numerals(rows[start - 1]) and len(rows[start - 2]) == len(rows[start - 1]) == width:
        start -= not _numerals(rows[start - 2])  # under the headings, a row with a bad cell is still data
    # numpy writes its header as a comment, and a row of units may follow the headings.
    above = [_split(line.lstrip("#% "), separator) for line in lines[:start]]
    above = [row for row in above if len(row) >= max(width - 1, 2)][-2:]
    named = [row for row in above if {cell.lower() for cell in row} & (roles.X | roles.LABEL)]
    header = (named or above or [[]])[-1]
    first, *rest = [row for row in rows[start:] if row]
    if not header and rest and is_numbering(first):  # pandas' headings, unless the image is a ramp
        second = np.array([parse(cell, ".") for cell in rest[0]], float)
        if not (np.diff(second) > 0).all():
            return Layout(separator, start + 1, first, rest)
    return Layout(separator, start, header, [first, *rest])


def is_numbering(row: Sequence[str]) -> bool:
    """Whether the cells only number the columns, as 0, 1, 2 or V1, V2, V3 do, after a corner cell if any."""
    stems = [re.sub(r"^\D*", "", cell) for cell in row]
    stems = stems if stems[0] else stems[1:]
    return len(stems) > 2 and roles.is_counting(stems)


def read_columns(
    path: Path, layout: Layout, places: list[int], label: int | None, decimal: str
) -> Iterator[tuple[Array, list[str]]]:
    """Block by block, the numbers in the columns at `places`, and the text in the column `label`."""
    separator = layout.separator
    record = [("numbers", float, (len(places),))] + ([] if label is None else [("label", object)])
    for before, lines in _blocks(path, layout.start):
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
        row = _split(line, layout.separator)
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
