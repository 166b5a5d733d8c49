"""The measurements, the totals and the thickness, as CSV in real units."""

from __future__ import annotations

import codecs
from collections.abc import Iterable

import numpy as np

from ...engine.measures.thickness import courses
from ...engine.result import Fit
from ..document import Document
from ..plots.distributions import layers
from ..table import TOTALS, Row, Table, measurement_table, totals_table


def measurements(document: Document, fit: Fit) -> bytes:
    return measurement_table(fit, document.units, document.data).csv()


def totals(document: Document, fit: Fit) -> bytes:
    return Table(tuple(TOTALS), totals_table(fit, document.units).rows).csv()


def gather_totals(tables: Iterable[tuple[int, bytes]]) -> bytes:
    """One table for many frames, from each one's number and table."""
    lines = [",".join(("frame", *TOTALS)).encode()]
    for number, content in tables:
        lines += [b"%d,%b" % (number, line) for line in content.splitlines()[1:]]
    text = b"\n".join([*lines, b""])
    return text if text.isascii() else codecs.BOM_UTF8 + text


def thickness(document: Document, fit: Fit) -> bytes:
    """A row for each column of pixels, with the layers' thickness and the fronts' position."""
    fronts, between = courses(fit, document.units), document.style.between
    named = {f"thickness_{j}_{k}": layer for (j, k), layer in layers(fronts, between).items()}
    named |= {f"front_{number}": fronts[number] for number in between or fronts}
    rows: dict[tuple[str, float], Row] = {}
    for name, line in named.items():
        lines = np.array([line.places, line.values, line.low, line.high]).T[np.isfinite(line.values)]
        for place, value, low, high in lines.tolist():
            row = rows.setdefault(
                (line.axis, place), {"along": line.axis, "at": place, "unit": document.units.unit}
            )
            row |= {name: value, f"{name}_low": low, f"{name}_high": high}
    columns = ("along", "at", "unit", *(name + end for name in named for end in ("", "_low", "_high")))
    return Table(columns, [rows[key] for key in sorted(rows)]).csv()
