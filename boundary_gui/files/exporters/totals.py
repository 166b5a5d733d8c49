"""The count, area and area fraction of the objects and of each phase, as CSV."""

from __future__ import annotations

import codecs
from collections.abc import Iterable

from ...engine.result import Fit
from ..document import Document
from ..table import TOTALS, Table, totals_table


def render(document: Document, fit: Fit) -> bytes:
    return Table(tuple(TOTALS), totals_table(fit, document.units).rows).csv()


def gather(tables: Iterable[tuple[int, bytes]]) -> bytes:
    """One table for many frames, from each one's number and table."""
    lines = [",".join(("frame", *TOTALS)).encode()]
    for number, content in tables:
        lines += [b"%d,%b" % (number, line) for line in content.splitlines()[1:]]
    text = b"\n".join([*lines, b""])
    return text if text.isascii() else codecs.BOM_UTF8 + text
