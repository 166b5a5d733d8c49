"""The mask as an 8-bit PNG."""

from __future__ import annotations

import imagecodecs

from ...engine.result import Fit
from ..document import Document
from .mask import object_mask


def render(document: Document, fit: Fit) -> bytes:
    # A mask is long runs, so no filter and the quickest level lose little.
    return bytes(
        imagecodecs.png_encode(object_mask(document, fit), level=1, filter=imagecodecs.PNG.FILTER.NONE)
    )
