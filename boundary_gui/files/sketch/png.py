"""A sketch as PNG."""

from __future__ import annotations

import io

from PIL import Image, ImageColor, ImageDraw, PngImagePlugin

from ...engine.progress import report
from ..authorship import SOFTWARE
from . import INK, Areas, Dots, Lines, Raster, Sketch, Text
from .lettering import stencil

DPI = 300
FEW_VERTICES = 5000
OVERSAMPLING = 2  # Pillow's lines have hard edges, so they are drawn larger and averaged down


def to_png(sketch: Sketch) -> bytes:
    zoom = OVERSAMPLING * DPI / 72
    page = Image.new("RGB", (round(sketch.width * zoom), round(sketch.height * zoom)), "white")
    draw = ImageDraw.Draw(page, "RGBA")
    for mark in sketch.marks:
        report()
        match mark:
            case Raster(pixels, box):
                left, top, right, bottom = (round(edge * zoom) for edge in box)
                size = max(right - left, 1), max(bottom - top, 1)
                page.paste(Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST), (left, top))
            case Lines(paths, colour, width):
                # Round joints are slow, and show only between long segments.
                joint = "curve" if sum(map(len, paths)) < FEW_VERTICES else None
                for xy in paths:
                    draw.line((xy * zoom).ravel().tolist(), colour, round(width * zoom), joint)
            case Areas(rings, colour, opacity):
                for xy in rings:
                    draw.polygon(
                        (xy * zoom).ravel().tolist(), (*ImageColor.getrgb(colour), round(255 * opacity))
                    )
            case Dots(xy, colour, width):
                for place in (xy * zoom).tolist():
                    draw.circle(place, width * zoom / 2, colour)
            case Text():
                letters, box = stencil(mark, zoom)
                page.paste(INK, (round(box[0] * zoom), round(box[1] * zoom)), letters)
    stream, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", SOFTWARE)
    page.reduce(OVERSAMPLING).save(stream, "PNG", dpi=(DPI, DPI), compress_level=1, pnginfo=notes)
    return stream.getvalue()
