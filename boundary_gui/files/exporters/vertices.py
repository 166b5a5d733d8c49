"""The vertices of every curve as CSV, each with the two edges of the 95% band beside it."""

from __future__ import annotations

import numpy as np

from ...engine.result import Fit
from ..document import Document

HEADER = "curve,x,y,closed,low_x,low_y,high_x,high_y\n"


def render(document: Document, fit: Fit) -> bytes:
    parts = [HEADER]
    for number, curve in enumerate(fit.curves, 1):
        band = ",,,," if curve.band is None else ",%.10g" * 4
        values = curve.xy if curve.band is None else np.hstack([curve.xy, *curve.band])
        line = f"{number},%.12g,%.12g,{int(curve.closed)}{band}\n"
        parts.append(line * len(values) % tuple(values.ravel().tolist()))
    return "".join(parts).encode()
