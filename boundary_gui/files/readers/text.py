"""Delimited text: a table of labelled points, a matrix of pixel values, or the vertices of curves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ...engine.base import Array, InputError
from ...engine.evidence.points import Points
from .base import Page, Reading, check_points, check_size, decoding, page_index
from .tables import columns as roles
from .tables.cells import read_columns
from .tables.delimited import count_lines
from .tables.labels import classes
from .tables.layout import Layout, find_layout, is_numbering, names_axes
from .tables.numbers import FORMS, is_number

WIDEST_POINTS = 12  # a wider table of bare numbers is a matrix, whatever its columns hold


def count(path: Path) -> int:
    return 1


def read(path: Path, reading: Reading) -> Page | Points:
    page_index(reading.page, 1)
    if reading.decimal not in (None, *FORMS):
        raise InputError("The decimal mark must be '.' or ','.")
    lines = count_lines(path)
    layout = find_layout(path)
    check_points(lines - layout.start)
    if reading.columns is None and reading.positive is None and (places := _matrix_columns(layout)):
        check_size(lines - layout.start, len(places))
        decimal = reading.decimal or layout.decimal(places)
        return Page(
            np.concatenate([numbers for numbers, _ in read_columns(path, layout, places, None, decimal)])
        )

    x, y, label = roles.choose(_names(layout, reading), layout.columns, reading.columns)
    decimal = reading.decimal or layout.decimal([x, y])
    spellings: dict[str, int] = {}
    parts, codes = [], []
    for numbers, labels in read_columns(path, layout, [x, y], label, decimal):
        for spelling in dict.fromkeys(labels):
            spellings.setdefault(spelling, len(spellings))
        parts.append(numbers)
        codes.append(np.fromiter(map(spellings.__getitem__, labels), np.int32, len(labels)))
    xy, ones = np.concatenate(parts), classes(list(spellings), reading.positive)[np.concatenate(codes)]
    whole = np.isfinite(xy).all(axis=1) & ~np.isnan(ones)
    if not whole.any():
        raise InputError(f"No row of {path.name} has all of x, y and a label.")
    return Points(xy[whole, 0], xy[whole, 1], ones[whole] > 0)


def read_curves(path: Path) -> list[Array]:
    """The curves in a table with the columns x, y and, if there are several, curve."""
    with decoding(path):
        layout = find_layout(path)
        names = [name.lower() for name in layout.header] or ["x", "y"][: 2 * (layout.width == 2)]
        names = names[: len(layout.columns)]  # those after may be empty
        if not {"x", "y"} <= set(names):
            raise InputError(f"{path.name} needs the columns x and y.")
        axes = (
            ("pixel_x", "pixel_y") if {"pixel_x", "pixel_y"} <= set(names) else ("x", "y")
        )  # a map's have both
        places = [names.index(name) for name in (*axes, "curve") if name in names]
        parts = read_columns(path, layout, places, None, layout.decimal(places))
        rows = np.concatenate([numbers for numbers, _ in parts])
    rows = rows[np.isfinite(rows).all(axis=1)]
    return np.split(rows[:, :2], np.flatnonzero(np.diff(rows[:, 2:], axis=0)) + 1)


def _names(layout: Layout, reading: Reading) -> list[str]:
    """Each column's heading, or else its number."""
    header, columns = layout.header, layout.columns
    if header and len(header) == len(columns) - 1 and _are_row_names(columns[0]):
        header = ["", *header]  # R writes no heading over them
    if layout.separator == " " and names_axes(header) and reading.columns is None:
        header = [name for name in header if not name.startswith(("(", "["))]  # a unit is no heading
        if len(header) != len(columns):
            raise InputError(
                f"The rows have {len(columns)} cells under {len(header)} headings: spaces cannot both "
                "separate cells and stand inside them, so save the table with tabs, or use --columns."
            )
    return [name or str(k + 1) for k, (name, _) in enumerate(zip_longest(header[: len(columns)], columns))]


def _are_row_names(column: Sequence[str]) -> bool:
    """Whether the cells are all different, and are words or whole numbers."""
    return len(set(column)) == len(column) and all(cell.isdecimal() or not is_number(cell) for cell in column)


def _matrix_columns(layout: Layout) -> list[int]:
    """The columns that hold pixel values, or none if this is a table of points."""
    header, columns = layout.header, layout.columns
    if header and not is_numbering(header):
        return []
    places = list(range(len(columns)))
    if not header:
        places = places[next(k for k in places if any(columns[k])) :]
    elif len(header) < len(columns) or not re.search(r"\d", header[0]):
        places = places[1:]  # the first holds row names
    if len(places) <= WIDEST_POINTS:
        counts = [roles.distinct(columns[k]) for k in places]
        labelled = 2 in counts or (len(counts) == 3 and counts[-1] == 1)
        if labelled and counts.count(3) >= 2 and len(layout.rows) > len(places):
            return []
        if len(places) <= 3 and 3 in counts and len(layout.rows) > 10 * len(places):  # too thin for an image
            return []
        if any(count and not any(map(is_number, columns[k])) for k, count in zip(places, counts)):
            return []
    return places
