"""Telling the files that Boundary wrote, which a command may replace, from those that it must not.

The file's content decides, since its name proves nothing: the shell makes an output of `--out *.png`.
"""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.base import Array, InputError
from .table import BATCH_COLUMNS, unchannelled

SOFTWARE = "Boundary"  # images and PDFs name it as their maker
HEAD = 4096  # bytes, enough for any of the openings
OPENINGS = (
    rb"curve,x,y,closed,low_x,low_y,high_x,high_y(,pixel_x,pixel_y)?\n",
    rb"(\xef\xbb\xbf)?(along,at,unit(,(thickness|front)_|\n)|(frame,)?phase,unit,count,fraction,fraction_low,)",
    rb"(Sample size|Margin)[^\n]*,best,",
    rb'<\?xml [^\n]*\n<svg [^\n]*\n<title>[^\n]*\n<g id="regions" ',
    rb'\{"type": "FeatureCollection", ("crs": [^\n]*)?"features": \[\n'
    rb'(\n\]|[^\n]*, "name": "region \d+", "side")',
    rb'\{\n"format": "boundary-result"',
    # The PDFs of version 0.1, which name no maker.
    rb"%PDF-1.4\n%....\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Type/Pages/Kids\[3 0 R\]",
)
# Each of our tables has one of these pairs of columns. The last is that of a series with no boundary.
TELLING = ({"kind", "number"}, {"frame", "status"}, {"frame", "flag"})
NO_DATE = (1980, 1, 1, 0, 0, 0)  # on our ROIs; ImageJ dates those that it saves
ZLIB_LEVEL = 0b1100_0000  # the bits of its second byte that say how hard a stream was packed
DEFLATE = (8, 32946)  # TIFF's two numbers for it
FIRST_BYTES = 4096  # of a PNG's pixels, all of which lie in its first chunk
FIGURE_WIDTH, FIGURE_HEIGHT, FIGURE_DPI = 1500, 1559, 300  # version 0.1's figures have one of these sides


def signed_png(pixels: Array, **options: Any) -> bytes:
    """A PNG that names its maker. The options are Pillow's."""
    from PIL import Image, PngImagePlugin

    stream, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", SOFTWARE)
    Image.fromarray(pixels).save(stream, "PNG", pnginfo=notes, **options)
    return stream.getvalue()


def refuse_foreign(targets: Iterable[Path]) -> None:
    for path in targets:
        if path.is_file() and path.stat().st_size and not is_ours(path):
            raise InputError(
                f"{path} exists, and Boundary did not write it: choose another name, or add --overwrite."
            )


def is_ours(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            head = stream.read(HEAD)
        if any(re.match(opening, head) for opening in OPENINGS):
            return True
        for magic, check in {b"\x89PNG": _png, b"II*\0": _tiff, b"%PDF": _pdf, b"PK": _roi_set}.items():
            if head.startswith(magic):
                return check(path)
        columns = set(map(unchannelled, head.partition(b"\n")[0].decode("utf-8-sig").split(",")))
        return columns <= {*BATCH_COLUMNS} and any(pair <= columns for pair in TELLING)
    except Exception:  # whatever a decoder makes of it, what cannot be read is not known to be ours
        return False


def _png(path: Path) -> bool:
    from PIL.PngImagePlugin import PngImageFile

    with PngImageFile(path) as image:
        if image.info.get("Software") == SOFTWARE:
            return True
        # Version 0.1 names no maker. Its figures have their size and a white top; its masks, their packing.
        if image.mode == "RGB" and (image.width == FIGURE_WIDTH or image.height == FIGURE_HEIGHT):
            plain = list(image.info) == ["dpi"] and round(image.info["dpi"][0]) == FIGURE_DPI
            return plain and bool((np.asarray(image)[0] == 255).all())
        if image.mode != "L" or image.info or not _is_mask(np.asarray(image)):
            return False
    packed = path.read_bytes().partition(b"IDAT")[2]
    filters = zlib.decompressobj().decompress(packed[:FIRST_BYTES])[:: image.width + 1]
    return _fastest(packed) and not any(filters)


def _tiff(path: Path) -> bool:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        if page.software == SOFTWARE:
            return True
        # Version 0.1's masks, again by their packing.
        tiff.filehandle.seek(page.dataoffsets[0])
        packed = page.compression in DEFLATE and _fastest(tiff.filehandle.read(2))
        return packed and tiff.is_imagej and len(tiff.pages) == 1 and _is_mask(page.asarray())


def _fastest(stream: bytes) -> bool:
    return not stream[1] & ZLIB_LEVEL


def _is_mask(pixels: Array) -> bool:
    return bool(((pixels == 0) | (pixels == 255)).all())


def _pdf(path: Path) -> bool:
    return f"/Creator ({SOFTWARE})".encode() in path.read_bytes()


def _roi_set(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return all(
            member.date_time == NO_DATE and re.search(r"(region|curve)-\d.*\.roi$", member.filename)
            for member in archive.infolist()
        )
