"""The measurements as CSV."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from ..table import measurement_table


def render(document: Document, fit: Fit) -> bytes:
    return measurement_table(fit, document.units, document.data).csv()
