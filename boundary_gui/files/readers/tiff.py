"""TIFF. tifffile decodes it; its pages and the meaning of its values are worked out here."""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from ...engine.base import Array, InputError
from ..colour import RGB
from .base import Page, Reading, check_size, page_index
from .calibration import calibration

DESCRIPTION = 270  # the tag that holds ImageJ's and OME's notes
LOST = "its last pages are lost"


@dataclass(frozen=True)
class Place:
    """Where a page's channels are stored: their images' numbers in a series or, without one, in the file."""

    series: int | None
    images: tuple[int, ...]
    frame: int | None = None  # its place on a time axis


def count(path: Path) -> int:
    return len(_places(path))


def read(path: Path, reading: Reading) -> Page:
    places = _places(path)
    place = places[page_index(reading.page, len(places))]
    if not place.images:
        raise ValueError(LOST)
    with tifffile.TiffFile(path) as file:
        series: Any = None if place.series is None else file.series[place.series]
        first: Any = file.pages[place.images[0]] if series is None else series.keyframe
        check_size(
            first.imagelength, first.imagewidth, first.imagedepth, first.samplesperpixel, len(place.images)
        )
        if first.is_tiled:
            check_size(first.tilelength, first.tilewidth, first.tiledepth, first.samplesperpixel)
        layers = [_decode(file, first, series, number) for number in place.images]
        if len(layers) == 1:
            planes, names = _as_shown(layers[0], first)
        else:
            planes = np.concatenate(layers, axis=2)
            names = tuple(str(number + 1) for number in range(planes.shape[2]))
        size, unit, interval = calibration(file, first, place.series or 0)
        time = place.frame * interval if interval and place.frame is not None else None
        return Page(planes, names, len(places), first.tags.valueof("Orientation", 1), size, unit, time)


def _places(path: Path) -> list[Place]:
    status = path.stat()
    return _list_places(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4)  # or a batch would list a stack's pages once for each of them
def _list_places(path: Path, size: int, changed: int) -> list[Place]:
    with tifffile.TiffFile(path) as file:
        whole = _is_whole(file)
        if not (file.is_imagej or file.is_ome or file.is_lsm):
            kinds = [getattr(page, "subfiletype", 0) for page in file.pages]
            # Bits 1 and 4 mark thumbnails and masks.
            numbers = [number for number, kind in enumerate(kinds) if not kind & 5] or [0]
            # The pages before a cut are good, and one more stands for those that are lost.
            return [Place(None, (number,)) for number in numbers] + [Place(None, ())] * (not whole)
        if not whole:
            raise ValueError(LOST)
        places = []
        for number, series in enumerate(file.series):
            if series.keyframe.is_reduced and number:
                continue
            outer = len(series.shape) - series.keyframe.ndim
            if math.prod(series.shape[:outer]) > size:
                raise ValueError("more pages than bytes")
            images = np.arange(math.prod(series.shape[:outer])).reshape(series.shape[:outer])
            axis, time = (series.axes[:outer].find(name) for name in "CT")
            frames = np.indices(images.shape)[time].ravel().tolist() if time >= 0 else [None] * images.size
            images = images[..., None] if axis < 0 else np.moveaxis(images, axis, -1)
            rows = images.reshape(-1, images.shape[-1]).tolist()
            places += [Place(number, tuple(row), frames[row[0]]) for row in rows]
        return places


def _is_whole(file: Any) -> bool:
    """Whether the chain of pages reaches its end. tifffile only logs a cut, and reads on."""
    first, layout, stream = file.pages.first, file.tiff, file.filehandle
    stream.seek(first.offset)
    (tags,) = struct.unpack(layout.tagnoformat, stream.read(layout.tagnosize))
    codes = np.frombuffer(stream.read(tags * layout.tagsize), file.byteorder + "u2")[:: layout.tagsize // 2]
    if DESCRIPTION in codes and DESCRIPTION not in first.tags:
        raise ValueError("its description is lost")
    stream.seek(file.pages.next_page_offset)
    return bool(stream.read(layout.offsetsize) == bytes(layout.offsetsize))


def _decode(file: tifffile.TiffFile, first: Any, series: Any, number: int) -> Array:
    """One stored image, as (rows, columns, samples)."""
    if (
        series is not None and series.dataoffset is not None
    ):  # ImageJ lists only the first page of a huge stack
        file.filehandle.seek(series.dataoffset + number * first.nbytes)
        stored = file.filehandle.read_array(file.byteorder + first.dtype.char, first.size)
    else:
        image = first if series is None else series[number]
        if image is None:
            raise InputError("This page is kept in another file of the set, which is missing.")
        # tifffile would fill what is missing with zeros, which would make an edge.
        ends = map(sum, zip(image.dataoffsets, image.databytecounts))
        if max(ends) > image.parent.filehandle.size or len(image.dataoffsets) < math.prod(first.chunked):
            raise ValueError("the pixels end early")
        stored = image.asarray()
    if first.imagedepth > 1:
        raise InputError("A TIFF that stores a volume as one page is not supported: save it as a stack.")
    separate, _, rows, columns, _ = first.shaped
    return np.moveaxis(stored.reshape(separate, rows, columns, -1), 0, 2).reshape(rows, columns, -1)


def _as_shown(planes: Array, page: Any) -> tuple[Array, tuple[str, ...] | None]:
    """The planes with high values bright, and their names."""
    kind, extra = page.photometric, len(page.extrasamples)
    if "PhotometricInterpretation" not in page.tags and page.bitspersample > 1:
        kind = PHOTOMETRIC.MINISBLACK
    alpha = (
        planes[..., -1:] if extra == 1 and page.extrasamples[0] and planes.shape[2] > 1 else planes[..., :0]
    )
    planes = planes[..., : planes.shape[2] - alpha.shape[2]]
    top = 1 if planes.dtype.kind == "f" else -1 if planes.dtype.kind == "i" else 2**page.bitspersample - 1
    if kind == PHOTOMETRIC.PALETTE:
        palette = page.colormap.T
        if (palette % 257 == 0).all() or (palette % 256 == 0).all():  # 8-bit colours, stored in 16
            palette = (palette >> 8).astype(np.uint8)
        planes = palette.take(planes[..., 0], axis=0)
    elif kind == PHOTOMETRIC.MINISWHITE:
        planes = ~planes if planes.dtype == bool else top - planes
    elif kind == PHOTOMETRIC.SEPARATED and planes.shape[2] == 4:
        planes = (top - planes[..., :3]) * (1 - planes[..., 3:] / np.float32(top))
    elif kind in (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB) or (
        kind == PHOTOMETRIC.YCBCR and page.compression not in (6, 7)
    ):
        planes = planes[..., :1]  # the lightness; JPEG (6 and 7) comes out of its decoder as RGB
    elif (missing := page.tags.valueof("GDAL_NODATA")) is not None and (planes == float(missing)).any():
        planes = np.where(planes == float(missing), np.float32(np.nan), planes)
    count = planes.shape[2]
    coloured = count == 3 and kind not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
    names = RGB if coloured else ("grey",) if count == 1 else tuple(str(k + 1) for k in range(count))
    return (np.concatenate([planes, alpha], axis=2), (*names, "alpha")) if alpha.size else (planes, names)
