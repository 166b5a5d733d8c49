"""The figure as PNG."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from ..sketch.png import to_png
from .figure import figure


def render(document: Document, fit: Fit) -> bytes:
    return to_png(figure(document, fit))
