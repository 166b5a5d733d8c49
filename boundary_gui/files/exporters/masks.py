"""Images of the regions: the mask, the labels and the phases."""

from __future__ import annotations

import io
import re
import zlib

import numpy as np
import tifffile

from ...engine.base import Array
from ...engine.result import Fit
from ..authorship import SOFTWARE, signed_png
from ..document import Document
from ..readers.tiff.geotiff import tags_of


def png(document: Document, fit: Fit) -> bytes:
    # A mask is long runs, so the quickest packing loses little.
    return signed_png(_mask(document, fit), compress_type=zlib.Z_RLE)


def tiff(document: Document, fit: Fit) -> bytes:
    return _calibrated(_mask(document, fit), document)


def labels(document: Document, fit: Fit) -> bytes:
    """Each pixel's region, by its number in the measurements."""
    # ImageJ has no wider whole numbers, and a float holds each one up to 16 million.
    kind = np.uint16 if fit.labels.max() <= np.iinfo(np.uint16).max else np.float32
    return _calibrated(fit.labels.astype(kind), document)


def phases(document: Document, fit: Fit) -> bytes:
    """Each pixel's phase, by the number of its marks."""
    return _calibrated(fit.phases, document)


def _mask(document: Document, fit: Fit) -> Array:
    """255 on the object and 0 off it. For points it covers the fit's frame, with y up."""
    mask: Array = fit.phases == 1
    return (mask[::-1] if document.has_points else mask).view(np.uint8) * np.uint8(255)


def _calibrated(pixels: Array, document: Document) -> bytes:
    """A TIFF with the pixel size for ImageJ, and the place for a GIS."""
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
