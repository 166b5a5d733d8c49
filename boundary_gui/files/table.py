"""Tables of results, for the screen, the clipboard and CSV files."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..engine.measures import Scale, measure
from ..engine.result import Fit
from .atomic import FilePath, replacing

Row: TypeAlias = dict[str, Any]  # a column that does not apply is left out

# Every column of a measurement table, in order, with the power of the unit that its numbers are in.
MEASURES = {
    **dict.fromkeys(("kind", "number", "curves", "side", "phase", "unit"), 0),
    **dict.fromkeys(("width", "width_low", "width_high", "width_sd"), 1),
    **dict.fromkeys(("separation", "separation_low", "separation_high"), 1),
    "axis": 0,
    **dict.fromkeys(("position", "position_low", "position_high", "length"), 1),
    "tilt": 0,
    **dict.fromkeys(("roughness", "resolved_to"), 1),
    **dict.fromkeys(("area", "area_low", "area_high"), 2),
    **dict.fromkeys(("perimeter", "centroid_x", "centroid_y", "diameter"), 1),
    **dict.fromkeys(("longitude", "latitude", "circularity", "holes", "at_frame"), 0),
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
        used = {column for row in rows for column in row}
        return Table(tuple(column for column in order if column in used or not rows), rows)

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


def measurement_table(fit: Fit, scale: Scale) -> Table:
    """A row for each of `measure(fit, scale)`. Its curves are numbered from 1, as in the exports."""
    rows = [
        {
            "kind": m.kind,
            "number": m.number,
            "curves": " ".join(str(k + 1) for k in m.curves),
            "unit": scale.unit,
        }
        | m.values
        for m in measure(fit, scale)
    ]
    return Table.of(rows, MEASURES)
