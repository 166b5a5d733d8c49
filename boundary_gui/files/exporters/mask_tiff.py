"""The mask as an 8-bit TIFF, with the pixel size as ImageJ reads it."""

from __future__ import annotations

import io
import re

import tifffile

from ...engine.result import Fit
from ..authorship import SOFTWARE
from ..document import Document
from .mask import object_mask


def render(document: Document, fit: Fit) -> bytes:
    scale, stream = document.units, io.BytesIO()
    # ImageJ's notes are lines of ASCII; a TIFF resolution is a ratio of two 32-bit numbers.
    unit = re.sub(r"[^ -<>-~]", lambda letter: f"\\u{ord(letter[0]):04X}", scale.unit)
    known = unit not in ("", "px") and all(1e-9 < size < 1e9 for size in (scale.x, scale.y))
    tifffile.imwrite(
        stream,
        object_mask(document, fit),
        imagej=True,
        software=SOFTWARE,
        resolution=(1 / scale.x, 1 / scale.y) if known else None,
        metadata={"unit": unit} if known else {},
        compression="zlib",
        compressionargs={"level": 1},
    )
    return stream.getvalue()
