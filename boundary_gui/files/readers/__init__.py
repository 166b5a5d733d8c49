"""Reading images and point tables. A file's first bytes say what it is, and its name only if they do not.

Each reader is imported when it is first needed, which keeps the start quick.
"""

from __future__ import annotations

import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

import numpy as np

from ...engine.base import InputError
from ...engine.evidence.points import Points
from ..atomic import FilePath
from ..colour import from_planes
from ..orientation import TRANSPOSED, upright
from ..picture import Picture
from .base import AS_FOUND, Page, Reading, decoding
from .foreign import DATA, unread
from .tables.columns import AmbiguousColumns
from .tables.delimited import encoding

__all__ = [
    "SUFFIXES",
    "AmbiguousColumns",
    "Reading",
    "count_pages",
    "is_listed",
    "members",
    "read",
    "unread_data",
]

MRC_SUFFIXES = (".mrc", ".mrcs", ".map", ".ccp4", ".rec", ".st", ".ali")
SUFFIXES = (
    *(".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".pbm", ".pgm", ".ppm", ".pnm"),
    *(".svs", ".ndpi", ".lsm", ".btf", ".dcm", ".dicom", ".ima", ".lif", ".czi", *MRC_SUFFIXES),
    *(".npy", ".npz", ".csv", ".tsv", ".txt", ".dat", ".asc", ".xlsx", ".xlsm"),
)
START = 1024  # bytes, enough to tell any format by
# The module that reads a file, by the first of these patterns that it starts with.
SIGNATURES = {
    "dicom": rb".{128}DICM",  # whose first bytes may be a TIFF's
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "common": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{13}\0\0\0|RIFF.{4}WEBP",
    "czi": rb"ZISRAWFILE",
    "lif": rb"p\0\0\0.{4}\*.{4}<\0",
    "mrc": rb".{12}(?:.\0\0\0|\0\0\0.).{192}MAP[ \0]",
    "arrays": rb"\x93NUMPY",
}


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
        planes = page.planes
        if planes.dtype.kind not in "biuf":
            raise InputError(f"{path.name} holds values of type {planes.dtype}, not real numbers.")
        planes = upright(planes, page.orientation)
        kind = {"b1": np.uint8, "f2": np.float32}.get(planes.dtype.str[1:], planes.dtype.newbyteorder("="))
        picture = from_planes(planes.astype(kind, copy=False), page.names, str(reading.channel))
    if scale := page.calibration:
        size = (scale.y, scale.x) if page.orientation in TRANSPOSED else (scale.x, scale.y)
        picture = replace(
            picture,
            pixel_size=size,
            unit=scale.unit,
            scale_source=scale.source,
            georeference=scale.georeference,
        )
    return replace(
        picture,
        time=page.time,
        page=reading.page,
        pages=page.pages,
        orientation=page.orientation,
        position=page.position,
        plane=page.plane,
        scan=page.scan,
    )


def count_pages(path: FilePath) -> int:
    with decoding(Path(path)):
        return _reader(Path(path)).count(Path(path))


def members(path: Path) -> tuple[Path, ...]:
    """The other files that hold pages of this one, as those of an OME-TIFF set do."""
    with decoding(path):
        if _format(path) != "tiff":
            return ()
        from . import tiff

        return tiff.members(path)


def is_listed(path: Path) -> bool:
    """Whether a file in a folder is one of its frames. A scanner's DICOM files have no suffix."""
    if path.suffix.lower() in SUFFIXES:
        return True
    return path.name != "DICOMDIR" and bool(re.match(SIGNATURES["dicom"], _start(path), re.DOTALL))


def unread_data(path: Path) -> str:
    """If the file holds data in a format that is known but not read, the words that follow "is"."""
    return unread(_start(path), DATA)


def _start(path: Path) -> bytes:
    with suppress(InputError), decoding(path), path.open("rb") as stream:
        return stream.read(START)
    return b""


def _reader(path: Path) -> Reader:
    return cast(Reader, import_module(f"{__name__}.{_format(path)}"))


def _format(path: Path) -> str:
    with path.open("rb") as stream:
        start, suffix = stream.read(START), path.suffix.lower()
    if not start:
        raise InputError(f"{path.name} is empty.")
    for name, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    if re.match(rb"P[1-6]\s+[#\d]", start) and suffix not in (".csv", ".tsv", ".txt"):
        return "pnm"
    if foreign := unread(start):
        raise InputError(f"{path.name} is {foreign}")
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            return "workbook" if "xl/workbook.xml" in archive.namelist() else "arrays"
    text = start.decode(encoding(start), "replace")
    if "\0" not in text:
        return "grid" if re.search(r"(?i)(?:^|[\r\n])\W*(?:ncols\s+\d|north:.*\s+south:)", text) else "text"
    if suffix in MRC_SUFFIXES:  # older ones have no signature
        return "mrc"
    raise InputError(
        f"{path.name} is damaged, or is not an image or a table that Boundary reads: "
        "save it as TIFF or PNG, or as CSV in UTF-8."
    )
