"""PNG, JPEG, BMP, GIF and WebP, through Pillow."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import (
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    ImageFile,
    JpegImagePlugin,
    PngImagePlugin,
    WebPImagePlugin,
)
from PIL.ExifTags import Base

from .base import Page, Reading, check_size, orientation, page_index, per_file

# `Image.open` would apply Pillow's own size limit, which is lower than ours and set for the whole process.
DECODERS: dict[bytes, type[ImageFile.ImageFile]] = {
    b"\x89": PngImagePlugin.PngImageFile,
    b"\xff": JpegImagePlugin.JpegImageFile,
    b"B": BmpImagePlugin.BmpImageFile,
    b"G": GifImagePlugin.GifImageFile,
    b"R": WebPImagePlugin.WebPImageFile,
}
BILEVEL = ([0] * 3 + [255] * 3, [255] * 3 + [0] * 3)  # palettes that make it an image of 0 and 1, like others
_OPENING = threading.Lock()


@per_file(4)
def count(path: Path) -> int:
    with _open(path) as image:
        return getattr(image, "n_frames", 1)


def read(path: Path, reading: Reading) -> Page:
    pages = count(path)
    index = page_index(reading.page, pages)
    with _open(path) if pages == 1 else _playing(path, index) as image:
        check_size(image.height, image.width)
        # Pillow cuts 16-bit colour to 8 bits, and misses the transparent value of 2, 4 and 16-bit grey.
        stored = _raw_mode(image) if image.format == "PNG" and pages == 1 else None
        image.seek(index)
        transparent = image.has_transparency_data
        if stored in ("RGB;16B", "RGBA;16B", "LA;16B") or (transparent and stored in ("L;2", "L;4", "I;16B")):
            import imagecodecs

            planes = imagecodecs.png_decode(path.read_bytes())
        elif image.format == "GIF" and pages > 1:  # a later frame's mode may be wrong until it is loaded
            planes = np.array(image.convert("RGBA"))
        elif image.mode == "P" and not transparent and image.getpalette() in BILEVEL:
            planes = np.array(image.convert("L")) > 0
        elif image.mode in ("LA", "RGBA") or (image.mode in ("1", "L", "I;16", "RGB") and not transparent):
            planes = np.array(image)
        else:
            planes = np.array(image.convert("RGBA" if transparent else "RGB"))
        if planes.dtype == bool:
            planes = planes.view(np.uint8) != 0  # Pillow's true is the byte 255
        return Page(planes, pages=pages, orientation=orientation(image.getexif().get(Base.Orientation)))


@contextmanager
def _playing(path: Path, index: int) -> Iterator[ImageFile.ImageFile]:
    """An animation, where it was left if that is before this frame: each is drawn over the one before."""
    lock, decoders = _film(path)
    with lock:
        image = decoders.pop() if decoders else None
        if image is None or image.tell() > index:
            content = path.read_bytes()  # an open file could not be moved, on Windows
            image = DECODERS[content[:1]](io.BytesIO(content))
        yield image
        decoders.append(image)  # unless it failed


@per_file(1)
def _film(path: Path) -> tuple[threading.Lock, list[ImageFile.ImageFile]]:
    return threading.Lock(), []


def _open(path: Path) -> ImageFile.ImageFile:
    """Its header alone. A JPEG's applies Pillow's limit all the same, so that is lifted meanwhile."""
    with path.open("rb") as stream, _OPENING:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return DECODERS[stream.read(1)](path)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _raw_mode(png: ImageFile.ImageFile) -> object:
    """How its pixels are stored. If it is interlaced, that may come first among other arguments."""
    arguments = png.tile[0].args
    return arguments[0] if isinstance(arguments, tuple) else arguments
