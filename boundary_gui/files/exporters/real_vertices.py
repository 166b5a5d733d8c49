"""The vertices in the unit of the measurements, or on the map, and beside each its place in pixels."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from .vertices import listed


def render(document: Document, fit: Fit) -> bytes:
    scale = document.units
    return listed(
        fit, scale.georeference.coordinates if scale.georeference else lambda xy: xy * (scale.x, scale.y)
    )
