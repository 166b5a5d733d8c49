"""The mask as an 8-bit TIFF."""

from __future__ import annotations

from ...engine.result import Fit
from ..document import Document
from .mask import object_mask
from .tiff import calibrated


def render(document: Document, fit: Fit) -> bytes:
    return calibrated(object_mask(document, fit), document)
