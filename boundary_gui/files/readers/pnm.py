"""PBM, PGM and PPM, with their values as written: Pillow would rescale them, and cut colour to 8 bits."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from .base import Page, Reading, check_size, page_index

NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d+)"  # after white space and comments


def count(path: Path) -> int:
    return 1


def read(path: Path, reading: Reading) -> Page:
    page_index(reading.page, 1)
    with path.open("rb") as stream:
        start = stream.read(1 << 16)
        kind = int(start[1:2])
        header = re.match(b"P." + NUMBER * (2 if kind in (1, 4) else 3) + rb"\s", start)
        if not header:
            raise ValueError("no size in its header")
        columns, rows, *top = map(int, header.groups())
        check_size(rows, columns)
        stream.seek(header.end())
        body = stream.read()
    shape = (rows, columns, 3 if kind in (3, 6) else 1)
    size = rows * columns * shape[2]
    if kind == 4:
        packed = np.frombuffer(body, np.uint8, rows * -(-columns // 8)).reshape(rows, -1)
        return Page(np.unpackbits(~packed, axis=1, count=columns))
    if kind == 1:
        digits = re.sub(rb"#[^\r\n]*", b"", body).translate(None, b" \t\r\n")
        return Page(np.frombuffer(digits, np.uint8, size).reshape(shape) == ord("0"))
    depth = np.dtype(">u2" if top[0] > 255 else "u1")
    if kind > 4:
        return Page(np.frombuffer(body, depth, size).reshape(shape).copy())
    values = np.fromstring(re.sub(rb"#[^\r\n]*", b"", body), np.uint16, sep=" ")
    return Page(values[:size].reshape(shape).astype(depth))
