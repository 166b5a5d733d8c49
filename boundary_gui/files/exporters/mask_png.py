"""The mask as an 8-bit PNG."""

from __future__ import annotations

import zlib

from ...engine.result import Fit
from ..authorship import signed_png
from ..document import Document
from .mask import object_mask


def render(document: Document, fit: Fit) -> bytes:
    # A mask is long runs, so the quickest packing loses little.
    return signed_png(object_mask(document, fit), compress_type=zlib.Z_RLE)
