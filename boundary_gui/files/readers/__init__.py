"""Reading images and point tables. A file's first bytes, not its name, say what it is.

Each reader is imported when it is first needed, which keeps the start quick.
"""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from ...engine.base import InputError
from ...engine.evidence.points import Points
from ..atomic import FilePath
from ..colour import from_planes
from ..orientation import TRANSPOSED, upright
from ..picture import Picture
from .base import AS_FOUND, Page, Reading, decoding
from .columns import AmbiguousColumns

__all__ = ["SUFFIXES", "AmbiguousColumns", "Reading", "count_pages", "read"]

SUFFIXES = (
    *(".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".pbm", ".pgm", ".ppm", ".pnm"),
    *(".npy", ".npz", ".csv", ".tsv", ".txt", ".dat", ".asc"),
)


class Reader(Protocol):
    def count(self, path: Path) -> int: ...
    def read(self, path: Path, reading: Reading) -> Page | Points: ...


def read(path: FilePath, reading: Reading = AS_FOUND) -> Picture | Points:
    """An image's page, upright, or the points of a table."""
    path = Path(path)
    with decoding(path):
        page = _reader(path).read(path, reading)
        if isinstance(page, Points):
            return page
        planes, size = page.planes, page.pixel_size
        if planes.dtype.kind not in "biuf":
            raise InputError(f"{path.name} holds values of type {planes.dtype}, not real numbers.")
        planes = upright(planes, page.orientation)
        if size and page.orientation in TRANSPOSED:
            size = size[1], size[0]
        kind = {"b1": np.uint8, "f2": np.float32}.get(planes.dtype.str[1:], planes.dtype.newbyteorder("="))
        picture = from_planes(planes.astype(kind, copy=False), page.names, str(reading.channel))
    return replace(
        picture,
        pixel_size=size,
        unit=page.unit,
        time=page.time,
        page=reading.page,
        pages=page.pages,
        orientation=page.orientation,
        position=page.position,
    )


def count_pages(path: FilePath) -> int:
    with decoding(Path(path)):
        return _reader(Path(path)).count(Path(path))


def _reader(path: Path) -> Reader:
    with path.open("rb") as stream:
        start = stream.read(512)
    if not start:
        raise InputError(f"{path.name} is empty.")
    if re.match(rb"II[*+]\0|MM\0[*+]", start):
        from . import tiff

        return tiff
    if re.match(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{13}\0\0\0|RIFF.{4}WEBP", start, re.DOTALL):
        from . import common

        return common
    if re.match(rb"P[1-6]\s+[#\d]", start) and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        from . import pnm

        return pnm
    if re.match(rb"\x93NUMPY|PK\x03\x04", start):
        from . import arrays

        return arrays
    if b"\0" in start:
        raise InputError(
            f"{path.name} is not an image (PNG, TIFF, JPEG, BMP, GIF, WebP, PNM, NumPy), "
            "nor a table saved as UTF-8 text."
        )
    if re.search(rb"(?i)(?:^|[\r\n])\W*(?:ncols\s+\d|north:.*\s+south:)", start):
        from . import grid

        return grid
    from . import text

    return text
