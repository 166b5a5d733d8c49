"""The TIFF that masks and labels are written as: with the pixel size for ImageJ, and the place for a GIS."""

from __future__ import annotations

import io
import re

import tifffile

from ...engine.base import Array
from ..authorship import SOFTWARE
from ..document import Document
from ..readers.geotiff import tags_of


def calibrated(pixels: Array, document: Document) -> bytes:
    scale, stream = document.units, io.BytesIO()
    # ImageJ's notes are lines of ASCII; a TIFF resolution is a ratio of two 32-bit numbers.
    unit = re.sub(r"[^ -<>-~]", lambda letter: f"\\u{ord(letter[0]):04X}", scale.unit)
    known = unit not in ("", "px") and all(1e-9 < size < 1e9 for size in (scale.x, scale.y))
    tifffile.imwrite(
        stream,
        pixels,
        imagej=True,
        software=SOFTWARE,
        resolution=(1 / scale.x, 1 / scale.y) if known else None,
        metadata={"unit": unit} if known else {},
        compression="zlib",
        compressionargs={"level": 1},
        extratags=tags_of(document.georeference) if document.georeference else None,
    )
    return stream.getvalue()
