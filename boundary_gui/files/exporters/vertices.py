"""The vertices of every curve as CSV, each with the two edges of the 95% band beside it.

On a map they are in its coordinates, and each vertex is given in pixels too, so that it can be traced again.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...engine.base import Array
from ...engine.result import Fit
from ..document import Document

HEADER = "curve,x,y,closed,low_x,low_y,high_x,high_y"


def render(document: Document, fit: Fit) -> bytes:
    return _listed(fit, document.georeference.coordinates if document.georeference else None)


def in_real_units(document: Document, fit: Fit) -> bytes:
    """Or on the map, if there is one."""
    scale = document.units
    return _listed(
        fit, scale.georeference.coordinates if scale.georeference else lambda xy: xy * (scale.x, scale.y)
    )


def _listed(fit: Fit, place: Callable[[Array], Array] | None) -> bytes:
    """`place` gives other coordinates than pixels."""
    parts = [HEADER + ",pixel_x,pixel_y" * bool(place) + "\n"]
    for number, curve in enumerate(fit.curves, 1):
        band = ",,,," if curve.band is None else ",%.12g" * 4
        lines = [curve.xy, *(() if curve.band is None else curve.band)]
        values = np.hstack([*map(place, lines), curve.xy] if place else lines)
        line = f"{number},%.12g,%.12g,{int(curve.closed)}{band}{',%.12g,%.12g' * bool(place)}\n"
        parts.append(line * len(values) % tuple(values.ravel().tolist()))
    return "".join(parts).encode()
