"""Esri's and GRASS's ASCII grids: a header of keys, then the values row by row, in lines of any length."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...engine.base import Array, InputError
from ...engine.measures.georeference import Georeference
from .base import Page, Reading, check_size, page_index
from .nodata import blanked, undefined
from .tables.delimited import blocks
from .tables.layout import TITLE_LINES
from .tables.numbers import parse
from .units import BAD_NOTES, Calibration, on_map

ESRI_KEYS = "ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value"
GRASS_KEYS = "north|south|east|west|rows|cols|null|type"
KEY = re.compile(rf"\s*({ESRI_KEYS}|(?:{GRASS_KEYS})(?=:))[:\s]+(\S+)", re.IGNORECASE)  # and its value
ESRI_NO_DATA = "-9999"  # unless the header gives another
NULLS = ("*", "null")  # GRASS's and GDAL's words for no data


def count(path: Path) -> int:
    return 1


def read(path: Path, reading: Reading) -> Page:
    page_index(reading.page, 1)
    _, lines = next(blocks(path, 0))
    keys = {number: key for number, line in enumerate(lines[:TITLE_LINES], 1) if (key := KEY.match(line))}
    header = {key[1].lower(): key[2] for key in keys.values()}
    esri = "ncols" in header
    rows, columns = (int(header[name]) for name in (("nrows", "ncols") if esri else ("rows", "cols")))
    check_size(rows, columns)
    parts = [_values(before, lines) for before, lines in blocks(path, max(keys))]
    if (found := sum(map(len, parts))) != rows * columns:
        raise InputError(f"{path.name} holds {found:,} values, but its header says {columns} x {rows}.")
    values = np.concatenate(parts).reshape(rows, columns, 1)
    declared = header.get("nodata_value", ESRI_NO_DATA) if esri else header.get("null", "")
    return Page(blanked(values, undefined(values, declared)), calibration=_place(header, rows, columns))


def _place(header: dict[str, str], rows: int, columns: int) -> Calibration | None:
    with suppress(*BAD_NOTES):
        given = {key: parse(word.replace(",", "."), ".") for key, word in header.items()}
        at = {key: value for key, value in given.items() if value is not None and math.isfinite(value)}
        if "north" in at:
            left, top = at["west"], at["north"]
            across, down = (at["east"] - left) / columns, (top - at["south"]) / rows
        else:
            across, down = (at[key if key in at else "cellsize"] for key in ("dx", "dy"))
            left = at["xllcorner"] if "xllcorner" in at else at["xllcenter"] - across / 2
            top = (at["yllcorner"] if "yllcorner" in at else at["yllcenter"] - down / 2) + rows * down
        place = Georeference((across, 0, left, 0, -down, top))
        return on_map(place, "units", "the grid's header, which names no unit")
    return None


def _values(before: int, lines: list[str]) -> Array:
    values: list[float | None] = []
    for number, line in enumerate(lines, before + 1):
        cells = line.replace(",", ".").split()
        row = [np.nan if cell in NULLS else parse(cell, ".") for cell in cells]
        if None in row:
            raise InputError(
                f"Line {number} has '{cells[row.index(None)][:40]}' where a number was expected."
            )
        values += row
    return np.array(values, float)
