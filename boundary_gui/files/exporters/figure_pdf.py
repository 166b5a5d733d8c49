"""The figure as PDF."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from ..page import page
from .figure import fill


def render(document: Document, fit: Fit) -> bytes:
    return page(lambda figure: fill(figure, document, fit), ".pdf")
