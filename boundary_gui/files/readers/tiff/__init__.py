"""TIFF. tifffile decodes it; its pages, channels and masks are worked out here."""

from __future__ import annotations

import math
import re
import struct
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import FILETYPE

from ....engine.base import Array, InputError
from ..base import Page, Reading, check_size, decoding, numbered, orientation, page_index, per_file, places
from .calibration import OLYMPUS, calibration, scan, time
from .photometric import interpreted

DESCRIPTION = 270  # the tag that holds ImageJ's and OME's notes
LOST = "its last pages are lost"
SLIDES = {"svs", "ndpi", "qpi", "bif", "philips"}  # whose other series are thumbnails and labels
PREVIEW = re.compile(r"thumbnail|(label|macro|overview)( image)?$", re.IGNORECASE)  # their names in OME
THUMBNAIL, THUMBNAIL_SHARE = 256, 1 / 4  # the longest side of an unmarked one: in pixels, and of its image's


@dataclass(frozen=True)
class Place:
    """Where a page's channels are stored: their images' numbers in a series or, without one, in the file."""

    series: int | None
    images: tuple[int, ...]
    at: Mapping[str, int] = field(default_factory=dict)  # its step along each axis of the series
    position: tuple[int, int] | None = None  # as in a `Picture`
    plane: tuple[int, int] | None = None
    mask: int | None = None  # the number in the file of the image that says where it has data


@dataclass(frozen=True)
class Contents:
    file: tifffile.TiffFile  # closed, but with its pages listed
    places: list[Place]
    members: tuple[Path, ...] = ()  # the other files that hold any of them
    lock: threading.Lock = field(default_factory=threading.Lock)


def count(path: Path) -> int:
    return len(_contents(path).places)


def members(path: Path) -> tuple[Path, ...]:
    return _contents(path).members


def read(path: Path, reading: Reading) -> Page:
    contents = _contents(path)
    pages = contents.places
    place = pages[page_index(reading.page, len(pages))]
    if not place.images:
        raise ValueError(LOST)
    with contents.lock, contents.file as file:
        file.filehandle.open()
        series: Any = None if place.series is None else file.series[place.series]
        first: Any = file.pages[place.images[0]] if series is None else series.keyframe
        _check_size(first, len(place.images))
        layers = [_decode(file, first, series, number) for number in place.images]
        mask = _mask(path, file, place, first)
        planes, names = interpreted(layers[0], first, file, mask)
        if len(layers) > 1:
            planes = np.dstack([planes, *(interpreted(layer, first, file, mask)[0] for layer in layers[1:])])
            names = numbered(planes)
        scale = calibration(file, first, place.series or 0)
        # A GIS ignores the tag, and places the pixels as they are stored.
        turned = 1 if scale and scale.georeference else orientation(first.tags.valueof("Orientation"))
        taken, part = time(file, first, place.series or 0, place.at), scan(first) if turned == 1 else None
        return Page(planes, names, len(pages), turned, scale, taken, place.position, place.plane, part)


def _check_size(page: Any, images: int) -> None:
    check_size(page.imagelength, page.imagewidth, page.imagedepth, page.samplesperpixel, images)
    if page.is_tiled:
        check_size(page.tilelength, page.tilewidth, page.tiledepth, page.samplesperpixel)


@per_file(4)
def _contents(path: Path) -> Contents:
    with tifffile.TiffFile(path) as file:
        whole, is_slide = _is_whole(file), bool(SLIDES & file.flags) and not file.is_ome
        if not (file.is_imagej or file.is_ome or file.is_lsm or is_slide):
            # The pages before a cut are good, and one more stands for those that are lost.
            return Contents(file, _plain_places(file) + [Place(None, ())] * (not whole))
        if not whole:
            raise ValueError(LOST)
        main = file.series[0]
        kept = {
            k: each
            for k, each in enumerate(file.series)
            if each is main or not (is_slide or _is_preview(each, main))
        }
        holders = {page.parent for each in kept.values() if file.is_ome for page in each if page}
        others = {Path(holder.filehandle.path).resolve() for holder in holders} - {path.resolve()}
        size = sum(each.stat().st_size for each in (path, *others))
        pages = [place for k, each in kept.items() for place in _series_places(each, k, size)]
        return Contents(file, pages, tuple(others))


def _is_preview(series: Any, main: Any) -> bool:
    named = PREVIEW.search(series.name or "") and series.keyframe.shape != main.keyframe.shape
    return bool(series.keyframe.is_reduced or named)


def _plain_places(file: tifffile.TiffFile) -> list[Place]:
    """Every image but thumbnails, pyramid levels and masks. A mask belongs to the last image before it."""
    found: list[Place] = []
    last: Any = None
    page: Any
    for number, page in enumerate(each.keyframe for each in file.pages):
        kind = page.subfiletype & (FILETYPE.REDUCEDIMAGE | FILETYPE.MASK)
        if last and not kind and OLYMPUS in page.tags and OLYMPUS not in last.tags:
            found.pop()  # it was a view of these data
            last = None
        if not (kind or (last and _is_reduction(page, last))):
            found.append(Place(None, (number,)))
            last = page
        elif kind == FILETYPE.MASK and found and found[-1].mask is None:
            found[-1] = replace(found[-1], mask=number)
    return found or [Place(None, (0,))]


def _is_reduction(page: Any, image: Any) -> bool:
    """Whether a page that does not say so is a smaller copy of an image, by its shape."""
    own, whole = (np.array([each.imagewidth, each.imagelength], float) for each in (page, image))
    share = own.max() / max(whole.max(), 1)
    is_thumbnail = own.max() <= THUMBNAIL and share <= THUMBNAIL_SHARE
    is_level = page.is_tiled and image.is_tiled and share < 1
    return bool((is_thumbnail or is_level) and (abs(own - share * whole) <= 1).all())


def _series_places(series: Any, number: int, size: int) -> list[Place]:
    """A page for each step along every axis but the channel, in a file of `size` bytes."""
    outer = len(series.shape) - series.keyframe.ndim
    axes, shape = series.axes[:outer], series.shape[:outer]
    if math.prod(shape) > size:
        raise ValueError("more pages than bytes")
    images = np.arange(math.prod(shape)).reshape(shape)
    images = np.moveaxis(images, axes.index("C"), -1) if "C" in axes else images[..., None]
    found = []
    for index in np.ndindex(images.shape[:-1]):
        at = dict(zip(axes.replace("C", ""), index))
        found.append(Place(number, tuple(images[index].tolist()), at, *places(at, dict(zip(axes, shape)))))
    return found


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
    if series is not None and series.dataoffset is not None:  # ImageJ lists only a huge stack's first page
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
        image.parent.filehandle.open()  # another file of a set is closed again with this one
        stored = image.asarray()
    if first.imagedepth > 1:
        raise InputError("A TIFF that stores a volume as one page is not supported: save it as a stack.")
    separate, _, rows, columns, _ = first.shaped
    return np.moveaxis(stored.reshape(separate, rows, columns, -1), 0, 2).reshape(rows, columns, -1)


def _mask(path: Path, file: tifffile.TiffFile, place: Place, page: Any) -> Array | None:
    """The page's mask: a page of its own or, as GDAL also writes it, a file beside this one."""
    if place.mask is not None:
        return _decode_mask(file, place.mask, page)
    if (beside := path.with_name(path.name + ".msk")).is_file():
        with decoding(beside), tifffile.TiffFile(beside) as masks:
            return _decode_mask(masks, 0, page)
    return None


def _decode_mask(file: tifffile.TiffFile, number: int, page: Any) -> Array:
    mask: Any = file.pages[number]
    if (mask.imagelength, mask.imagewidth) != (page.imagelength, page.imagewidth):
        raise InputError(f"The mask in {file.filename} is not the size of its image.")
    _check_size(mask, 1)
    return _decode(file, mask, None, number)[..., :1]
