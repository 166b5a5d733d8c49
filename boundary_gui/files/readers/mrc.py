"""MRC and CCP4 maps, through mrcfile. Each section is a page, with its rows as they are stored."""

from __future__ import annotations

import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import mrcfile
import numpy as np

from ...engine.base import InputError
from .base import Page, Reading, check_size, page_index
from .units import BAD_NOTES, Calibration

HEADER = 1024  # bytes
UNREAD_MODES = {3: "complex numbers", 4: "complex numbers", 16: "colours", 101: "4-bit values"}
IMOD, SIGNED = 1146047817, 1  # its stamp, and the flag without which its bytes are unsigned
STAMP = 10  # the place of that stamp among the header's spare words, with the flags after it


def count(path: Path) -> int:
    return int(_header(path).nz)


def read(path: Path, reading: Reading) -> Page:
    header = _header(path)
    index = page_index(reading.page, int(header.nz))
    check_size(rows := int(header.ny), columns := int(header.nx))
    kind = mrcfile.utils.data_dtype_from_header(header)
    stamp, flags = np.frombuffer(header.extra2.tobytes(), header.nx.dtype)[STAMP : STAMP + 2]
    if kind == np.int8 and stamp == IMOD and not flags & SIGNED:
        kind = np.dtype(np.uint8)
    start = HEADER + int(header.nsymbt) + index * rows * columns * kind.itemsize
    if start + rows * columns * kind.itemsize > path.stat().st_size:
        raise ValueError("the pixels end early")
    values = np.fromfile(path, kind, rows * columns, offset=start).reshape(rows, columns)
    return Page(values, pages=int(header.nz), calibration=_calibration(header), plane=(index, 0))


def _header(path: Path) -> Any:
    # Older programs write no stamp of the format, or a wrong one of the byte order.
    with (
        warnings.catch_warnings(action="ignore"),
        mrcfile.open(path, permissive=True, header_only=True) as file,
    ):
        header = file.header
    if held := UNREAD_MODES.get(int(header.mode)):
        raise InputError(
            f"{path.name} is an MRC file of {held}, which Boundary does not read: save it as TIFF."
        )
    if not 0 < header.nz < path.stat().st_size:
        raise ValueError("more sections than bytes")
    return header


def _calibration(header: Any) -> Calibration | None:
    """The cell's side over its samples, for the two of its axes that the columns and the rows run along."""
    with suppress(*BAD_NOTES):
        axes = [
            {1: "x", 2: "y", 3: "z"}.get(int(k), usual)
            for k, usual in ((header.mapc, "x"), (header.mapr, "y"))
        ]
        x, y = (float(str(header.cella[axis])) / int(header[f"m{axis}"]) for axis in axes)
        return Calibration(x, y, "Å", "the MRC header")
    return None
