"""Each pixel's phase, by the number of its marks, as an 8-bit TIFF."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from .tiff import calibrated


def render(document: Document, fit: Fit) -> bytes:
    return calibrated(fit.phases, document)
