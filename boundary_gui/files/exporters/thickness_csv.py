"""A row for each column of pixels: layers' thickness and fronts' position, as CSV in real units."""

from __future__ import annotations

import numpy as np

from ...engine.measures.thickness import courses
from ...engine.result import Fit
from ..distributions import layers
from ..document import Document
from ..table import Row, Table


def render(document: Document, fit: Fit) -> bytes:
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
