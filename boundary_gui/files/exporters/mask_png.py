"""The mask as an 8-bit PNG."""

from __future__ import annotations

import io
import zlib

from PIL import Image, PngImagePlugin

from ...engine.result import Fit
from ..authorship import SOFTWARE
from ..document import Document
from .mask import object_mask


def render(document: Document, fit: Fit) -> bytes:
    stream, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", SOFTWARE)
    # A mask is long runs, so the quickest packing loses little.
    Image.fromarray(object_mask(document, fit)).save(stream, "PNG", pnginfo=notes, compress_type=zlib.Z_RLE)
    return stream.getvalue()
