"""The figure as PDF."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from ..sketch.pdf import to_pdf
from .figure import figure


def render(document: Document, fit: Fit) -> bytes:
    return to_pdf(figure(document, fit))
