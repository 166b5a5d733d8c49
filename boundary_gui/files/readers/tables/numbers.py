"""Numbers as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ....engine.base import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "null", "-", "–", "—", "?", "."})
_WHOLE = r"(?:[1-9]\d{{0,2}}(?:[{group} '’\u00a0\u202f]\d{{3}})+|\d+)"  # in groups of three, or not
_NUMBER = r"[+-]?(?:" + _WHOLE + r"(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
FORMS = {mark: re.compile(_NUMBER.format(mark=mark, group=group)) for mark, group in (".,", ",.")}
PLAIN = {mark: str.maketrans(mark, ".", group + " '’\u00a0\u202f") for mark, group in (".,", ",.")}


def parse(cell: str, decimal: str) -> float | None:
    """The number in a cell, given the decimal mark: NaN if it is marked as missing, None if it is text."""
    if decimal == "." and "_" not in cell:
        try:
            return float(cell)  # ten times as fast as what follows, for the usual cell
        except ValueError:
            pass
    cell = cell.strip().lower().replace("−", "-")
    if cell in MISSING or cell.lstrip("+-") in ("inf", "nan"):
        return math.nan
    if not FORMS[decimal].fullmatch(cell):
        return None
    return float(cell.translate(PLAIN[decimal]))


def is_number(cell: str) -> bool:
    values = (parse(cell, mark) for mark in FORMS)
    return any(value is not None and not math.isnan(value) for value in values)


def decimal_mark(cells: Sequence[str], separator: str) -> str:
    """The mark that the cells prove, as 0,5 and 1.25 do; 1,250 proves neither."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    doubtful = None
    for cell in marked:
        point, comma = (parse(cell, mark) for mark in ".,")
        if (point is None) != (comma is None):
            return "." if comma is None else ","
        if point is not None and not math.isnan(point):
            doubtful = cell
    if doubtful is None:
        return "."
    # Semicolons are the separator where the comma is the decimal mark, and the point groups thousands.
    mark = "," if "," in doubtful else "."
    if (mark == ",") == (separator == ";") or (mark == "." and len(marked) == len(cells)):
        return mark
    raise InputError(
        f"In '{doubtful}' the '{mark}' may be a decimal mark or may group thousands: "
        "give the decimal mark with --decimal."
    )
