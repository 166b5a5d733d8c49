"""Tables of results, for the screen, the clipboard and CSV files."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..engine.evidence.points import Points
from ..engine.measures import Scale, measure
from ..engine.measures.intensity import INTENSITY
from ..engine.measures.totals import totals
from ..engine.result import Fit
from .atomic import FilePath, replacing
from .picture import Picture

Row: TypeAlias = dict[str, Any]  # a column that does not apply is left out

# Every column of a measurement table, in order, with the power of the unit that its numbers are in.
MEASURES = {
    **dict.fromkeys(("kind", "number", "name", "curves", "side", "phase", "unit"), 0),
    **dict.fromkeys(("width", "width_low", "width_high", "width_sd"), 1),
    **dict.fromkeys(
        ("separation", "separation_low", "separation_high", "separation_min", "separation_max"), 1
    ),
    "axis": 0,
    **dict.fromkeys(("position", "position_low", "position_high", "length"), 1),
    "tilt": 0,
    **dict.fromkeys(("roughness", "resolved_to"), 1),
    **dict.fromkeys(("ler_3sigma", "lwr_3sigma", "noise_3sigma", "correlation_length"), 1),
    **dict.fromkeys(("area", "area_low", "area_high"), 2),
    **dict.fromkeys(("perimeter", "centroid_x", "centroid_y", "diameter"), 1),
    **dict.fromkeys(("longitude", "latitude", "circularity", "holes", "at_frame"), 0),
    **dict.fromkeys(("feret_max", "feret_min", "major_axis", "minor_axis"), 1),
    **dict.fromkeys(("angle", "solidity"), 0),
    **{f"{INTENSITY}_{name}": 0 for name in ("mean", "sd", "sum")},  # each may have a channel's name added
    "caveat": 0,
}
TOTALS = {
    **dict.fromkeys(("phase", "unit", "count", "fraction", "fraction_low", "fraction_high"), 0),
    **dict.fromkeys(("area", "area_low", "area_high", "field_area"), 2),
}
BATCH_COLUMNS = (
    *("frame", "file", "page", "time", "seconds", "minutes", "hours", "days", "status"),
    *(*MEASURES, "percent_closure", "label", "flag", "note"),
)
FORMULA = ("=", "+", "-", "@")  # a spreadsheet would run a cell that starts so


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: Sequence[Row]

    @staticmethod
    def of(rows: Sequence[Row], order: Iterable[str]) -> Table:
        """A table with those of the columns that its rows use, or with all of them if it is empty."""
        used = dict.fromkeys(column for row in rows for column in row)
        columns = (own for column in order for own in used or [column] if unchannelled(own) == column)
        return Table(tuple(columns), rows)

    @staticmethod
    def cell(row: Row, column: str, digits: int = 6) -> str:
        value = row.get(column)
        if isinstance(value, float):
            return f"{value:.{digits}g}" if math.isfinite(value) else ""
        return "" if value is None else str(value)

    def text(self, separator: str = ",", decimal: str = ".") -> str:
        def safe(row: Row, column: str) -> str:
            cell = self.cell(row, column, digits=10)
            if isinstance(row.get(column), str):
                return "'" + cell if cell.lstrip().startswith(FORMULA) else cell
            return cell.replace(".", decimal)

        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
        writer.writerow(self.columns)
        writer.writerows([safe(row, column) for column in self.columns] for row in self.rows)
        return stream.getvalue()

    def tsv(self, decimal: str = ".") -> str:
        """For pasting into a spreadsheet, which expects the user's own decimal mark."""
        return self.text("\t", decimal)

    def csv(self) -> bytes:
        text = self.text()
        return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")  # or Excel garbles µm

    def save(self, path: FilePath, protect: Iterable[FilePath | None] = ()) -> None:
        with replacing(path, protect) as stream:
            stream.write(self.csv())


def unchannelled(column: str) -> str:
    """A column's name without that of its channel."""
    return "_".join(column.split("_")[:2]) if column.startswith(INTENSITY) else column


def heading(column: str) -> str:
    words = column.replace("_3sigma", " 3σ").replace("_", " ").split()
    text = " ".join(word.upper() if word in ("ler", "lwr", "sd") else word for word in words)
    return text[:1].upper() + text[1:]


def noun(row: Row) -> str:
    """What a row measures, in words. To files, all that lies between two fronts is of the kind "gap"."""
    if row["kind"] != "gap":
        return str(row["kind"])
    return {"dark": "gap", "bright": "line"}.get(row.get("side", ""), "layer")


def unit_of(column: str, unit: str) -> str:
    """Of a column's numbers, if lengths are in `unit`."""
    if column in ("tilt", "angle", "longitude", "latitude"):
        return "°"
    return ("", unit, unit and f"{unit}²")[MEASURES.get(column, TOTALS.get(column, 0))]


def totals_table(fit: Fit, scale: Scale) -> Table:
    return Table.of([{"unit": scale.unit} | row for row in totals(fit, scale)], TOTALS)


def measurement_table(fit: Fit, scale: Scale, data: Picture | Points | None = None) -> Table:
    """A row for each of `measure(fit, scale, data)`. Its curves are numbered from 1, as in the exports."""
    rows = [
        {
            "kind": m.kind,
            "number": m.number,
            "curves": " ".join(str(k + 1) for k in m.curves),
            "unit": scale.unit,
        }
        | m.values
        for m in measure(fit, scale, data.image if isinstance(data, Picture) else None)
    ]
    return Table.of(rows, MEASURES)
