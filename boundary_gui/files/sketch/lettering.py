"""Text as a stencil, so that PNG and PDF look alike and a PDF needs no font."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from ...engine.base import Frame
from . import TEXT_SIZE, Text

FONTS = ("arial.ttf", "Arial.ttf", "DejaVuSans.ttf", "LiberationSans-Regular.ttf", "NotoSans-Regular.ttf")
LONGEST = 120  # characters; more would run off the page


def stencil(mark: Text, zoom: float) -> tuple[Image.Image, Frame]:
    """The text in white on black at `zoom` pixels to the point, and where it goes on the page."""
    font, known = _font(round(TEXT_SIZE * zoom))
    text = " ".join(mark.text.split())[:LONGEST]
    text = text if known else text.replace("µ", "u")
    image = Image.new("L", (int(font.getlength(text)) + 2, round(1.5 * TEXT_SIZE * zoom)))
    ImageDraw.Draw(image).text((1, image.height / 2), text, 255, font, anchor="lm")
    length, height = image.width / zoom, image.height / zoom
    if mark.upright:
        left = mark.x - mark.anchor * length
        return image, (left, mark.y - height / 2, left + length, mark.y + height / 2)
    bottom = mark.y + mark.anchor * length
    return image.rotate(90, expand=True), (mark.x - height / 2, bottom - length, mark.x + height / 2, bottom)


@cache
def _font(size: int) -> tuple[ImageFont.FreeTypeFont | ImageFont.ImageFont, bool]:
    """A font of the system's, or else Pillow's own, which has only ASCII."""
    for name in FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size), True
    return ImageFont.load_default(size), False
