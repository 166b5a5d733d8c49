"""Finding a table's separator, its headings and its first row of data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ....engine.base import InputError
from . import columns as roles
from .delimited import blocks, split
from .numbers import MISSING, decimal_mark, is_number, parse

SEPARATORS = "\t;|, "  # each is likelier than the one before to stand inside a cell
DECIMAL_COMMAS = re.compile(r"^\W*\d+,\d+\s+\S|\S\s+[-+]?\d+,\d+(?!\S)")  # between spaces, as in 0,5 2,5
TITLE_LINES = 40  # the most that are searched for headings
# How much is looked at: enough to outvote titles and notes, and little enough to be quick on a wide matrix.
SAMPLE_LINES, SAMPLE_CELLS = 200, 32
TOP_LINES = 5000  # that show what each column holds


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


def find_layout(path: Path) -> Layout:
    _, lines = next(blocks(path, 0), (0, []))
    separator = _separator(lines[:SAMPLE_LINES])
    rows = [split(line, separator) for line in lines[:TOP_LINES]]
    usual = Counter(
        (len(row), _numerals(row)) for row in rows[:SAMPLE_LINES] if len(row) > 1 and _numerals(row)
    )
    if not usual:
        raise InputError(f"{path.name} is neither an image nor a table of numbers in two or more columns.")
    (width, numerals), _ = usual.most_common(1)[0]
    start = _first_row(rows[:SAMPLE_LINES], width, numerals)
    header = _header(lines[:start], separator, width)
    if separator == "," and names_axes(header) and len(header) + 2 == width == numerals:
        raise InputError(
            f"The rows of {path.name} have {width} cells under {width - 2} headings: "
            "commas cannot both separate cells and mark decimals, so save it with semicolons or tabs."
        )
    first, *rest = [row for row in rows[start:] if row]
    if not header and rest and is_numbering(first) and not _rises(rest[0]):  # pandas' headings, not a ramp
        return Layout(separator, start + 1, first, rest)
    return Layout(separator, start, header, [first, *rest])


def _separator(lines: Sequence[str]) -> str:
    """The first that splits the rows into equal numbers of cells, at least half as often as any other.

    So spaces or commas inside the cells of every row do not take over, even with a title on their side.
    """
    equal = {mark: _equal_rows(lines, mark) for mark in SEPARATORS}
    best = max(equal.values())
    separator = next((mark for mark in SEPARATORS if 2 * equal[mark] >= best > 0), ",")
    return " " if separator == "\t" and _is_padded([line for line in lines if "\t" in line]) else separator


def _equal_rows(lines: Sequence[str], separator: str) -> int:
    """The most lines that split into equally many cells, counted to the last of two or more numbers."""
    rows = (split(line, separator) for line in lines if separator != "," or not DECIMAL_COMMAS.search(line))
    places = ([k for k, cell in enumerate(row[:SAMPLE_CELLS]) if is_number(cell)] for row in rows)
    return max(Counter(numbers[-1] for numbers in places if len(numbers) > 1).values(), default=0)


def _is_padded(lines: Sequence[str]) -> bool:
    """Whether runs of tabs only align the columns: it takes the empty cells to make rows unequal."""
    rows = [row for line in lines if (row := split(line, "\t"))]
    return len({len(row) for row in rows}) > 1 and len({len(row) - row.count("") for row in rows}) == 1


def _first_row(rows: Sequence[Sequence[str]], width: int, numerals: int) -> int:
    """The place of the first row of data, if the usual one has `width` cells, `numerals` of them numbers."""

    def is_data(row: Sequence[str]) -> bool:
        numbers, gaps = _numerals(row), sum(cell.lower() in MISSING for cell in row[:SAMPLE_CELLS])
        if len(row) < min(width, 3):
            return False
        if not numbers:
            return gaps == len(row[:SAMPLE_CELLS]) >= numerals
        return numbers > 1 or numbers + gaps >= numerals

    # A title can hold numbers too, so no data come before headings that name both axes.
    headings = next((k for k, row in enumerate(rows[:TITLE_LINES]) if names_axes(row)), -1)
    start = min((k for k, row in enumerate(rows) if is_data(row)), key=lambda k: (k < headings, k))
    if start > 1 and len(rows[start - 2]) == len(rows[start - 1]) == width:
        # Just under the headings, a row with a bad cell is still data.
        start -= _numerals(rows[start - 1]) > 0 == _numerals(rows[start - 2])
    return start


def _header(above: Sequence[str], separator: str, width: int) -> list[str]:
    """The headings among the lines above the data. NumPy makes them a comment, and units may follow them."""
    rows = [split(line.lstrip("#% "), separator) for line in above]
    wide = [row for row in rows if len(row) >= max(width - 1, 2) or names_axes(row)][-2:]
    named = [row for row in wide if {cell.lower() for cell in row} & (roles.X | roles.LABEL)]
    return (named or wide or [[]])[-1]


def _numerals(row: Sequence[str]) -> int:
    return sum(map(is_number, row[:SAMPLE_CELLS]))


def _rises(row: Sequence[str]) -> bool:
    return bool((np.diff(np.array([parse(cell, ".") for cell in row], float)) > 0).all())


def names_axes(row: Sequence[str]) -> bool:
    names = {cell.lower() for cell in row}
    return len(row) > 2 and not _numerals(row) and bool(names & roles.X and names & roles.Y)


def is_numbering(row: Sequence[str]) -> bool:
    """Whether the cells only number the columns, as 0, 1, 2 or V1, V2, V3 do, after a corner cell if any."""
    stems = [re.sub(r"^\D*", "", cell) for cell in row]
    stems = stems if stems[0] else stems[1:]
    return len(stems) > 2 and roles.is_counting(stems)
