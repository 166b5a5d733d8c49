"""Delimited text as lines and cells."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ....engine.progress import report

BLOCK = 1 << 19  # characters read at a time: some 20 ms of work, and what the layout is judged from
# A spreadsheet's error codes start like comments, but are cells.
COMMENT = re.compile(r"\s*(#(?!N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?|NULL!)|%|//)")


def encoding(start: bytes) -> str:
    """Of a text that starts so. Excel's "Unicode text" and Windows PowerShell's output are UTF-16."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def count_lines(path: Path) -> int:
    """Up to the last that is not blank."""
    lines = breaks = 0
    with path.open("rb") as stream:
        while block := stream.read(8 * BLOCK):
            report()
            mark = b"\n" if b"\n" in block else b"\r"
            breaks += block.count(mark)
            if filled := len(block.rstrip(b" \t\r\n\0")):
                lines = breaks - block.count(mark, filled) + 1
    return lines


def blocks(path: Path, start: int) -> Iterator[tuple[int, list[str]]]:
    """The lines from `start` on, a block at a time, each with the number of lines before it."""
    with path.open("rb") as file, io.TextIOWrapper(file, encoding(file.peek()), "replace") as stream:
        list(islice(stream, start))
        while lines := stream.readlines(BLOCK):
            report()
            yield start, lines
            start += len(lines)


def split(line: str, separator: str) -> list[str]:
    """The cells of a line, less empty ones at its end. A comment has none. A space is any white space."""
    if COMMENT.match(line):
        return []
    if separator == " ":
        line = line.strip().replace("\t", " ")
    quoted = '"' in line or separator == " "
    row = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if quoted
        else line.split(separator)
    )
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
