"""What the numbers in a TIFF mean: colours, a measurement, or no data."""

from __future__ import annotations

from typing import Any

import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC

from ....engine.base import Array
from ...colour import RGB
from ..base import numbered
from ..nodata import blanked, undefined
from . import imagej

GREYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
JPEGS = (COMPRESSION.OJPEG, COMPRESSION.JPEG)  # their decoder gives RGB


def interpreted(stored: Array, page: Any, file: Any, mask: Array | None) -> tuple[Array, tuple[str, ...]]:
    """The planes to fit and their names, from (rows, columns, samples). `mask` is 0 on missing pixels."""
    has_alpha = stored.shape[2] > 1 and any(page.extrasamples[-1:])
    bands, alpha = np.split(stored, [stored.shape[2] - has_alpha], axis=2)
    kind = page.photometric
    if "PhotometricInterpretation" not in page.tags and page.bitspersample > 1:
        kind = PHOTOMETRIC.MINISBLACK
    # A microscopist's palette is a way to display the numbers, and so is ImageJ's min-is-white.
    if file.is_imagej and kind in (*GREYS, PHOTOMETRIC.PALETTE):
        darkens = kind == PHOTOMETRIC.PALETTE and (page.colormap[:, 1:] <= page.colormap[:, :-1]).all()
        planes = imagej.measured(bands, file.imagej_metadata or {}, darkens or kind == PHOTOMETRIC.MINISWHITE)
        kind = PHOTOMETRIC.MINISBLACK
    elif (file.is_ome or file.is_lsm) and kind == PHOTOMETRIC.PALETTE:
        planes, kind = bands, PHOTOMETRIC.MINISBLACK
    else:
        planes = _as_shown(bands, kind, page)
    if (declared := page.tags.valueof("GDAL_NODATA")) is not None:
        missing = undefined(bands, str(declared))
        planes = blanked(planes, missing if planes.shape == bands.shape else missing[..., :1])
    if mask is not None:
        planes = blanked(planes, mask == 0)
    count = planes.shape[2]
    names = ("grey",) if count == 1 else RGB if count == 3 and kind not in GREYS else numbered(planes)
    return (np.concatenate([planes, alpha], axis=2), (*names, "alpha")) if has_alpha else (planes, names)


def _as_shown(bands: Array, kind: int, page: Any) -> Array:
    """The planes with high values bright."""
    top = 1 if bands.dtype.kind == "f" else -1 if bands.dtype.kind == "i" else 2**page.bitspersample - 1
    if kind == PHOTOMETRIC.PALETTE:
        palette: Array = page.colormap.T
        if (palette % 257 == 0).all() or (palette % 256 == 0).all():  # 8-bit colours, stored in 16
            palette = (palette >> 8).astype(np.uint8)
        return palette.take(bands[..., 0], axis=0)
    if kind == PHOTOMETRIC.MINISWHITE:
        return ~bands if bands.dtype == bool else top - bands
    if kind == PHOTOMETRIC.SEPARATED and bands.shape[2] == 4:
        rgb: Array = (top - bands[..., :3]) * (1 - bands[..., 3:] / np.float32(top))
        return rgb
    is_lab = kind in (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
    if is_lab or (kind == PHOTOMETRIC.YCBCR and page.compression not in JPEGS):
        return bands[..., :1]  # the lightness
    return bands
