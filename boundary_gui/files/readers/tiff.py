"""TIFF. tifffile decodes it; its pages, channels and masks are worked out here."""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import FILETYPE

from ...engine.base import Array, InputError
from .base import Page, Reading, check_size, decoding, orientation, page_index
from .calibration import calibration
from .photometric import interpreted

DESCRIPTION = 270  # the tag that holds ImageJ's and OME's notes
LOST = "its last pages are lost"


@dataclass(frozen=True)
class Place:
    """Where a page's channels are stored: their images' numbers in a series or, without one, in the file."""

    series: int | None
    images: tuple[int, ...]
    frame: int | None = None  # its place on a time axis
    position: tuple[int, int] | None = None  # its slice and frame in a hyperstack, from 1
    mask: int | None = None  # the number in the file of the image that says where it has data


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
        _check_size(first, len(place.images))
        layers = [_decode(file, first, series, number) for number in place.images]
        mask = _mask(path, file, place, first)
        planes, names = interpreted(layers[0], first, file, mask)
        if len(layers) > 1:
            planes = np.dstack([planes, *(interpreted(layer, first, file, mask)[0] for layer in layers[1:])])
            names = tuple(str(number + 1) for number in range(planes.shape[2]))
        size, unit, interval = calibration(file, first, place.series or 0)
        time = place.frame * interval if interval and place.frame is not None else None
        turned = orientation(first.tags.valueof("Orientation"))
        return Page(planes, names, len(places), turned, size, unit, time, place.position)


def _check_size(page: Any, images: int) -> None:
    check_size(page.imagelength, page.imagewidth, page.imagedepth, page.samplesperpixel, images)
    if page.is_tiled:
        check_size(page.tilelength, page.tilewidth, page.tiledepth, page.samplesperpixel)


def _places(path: Path) -> list[Place]:
    status = path.stat()
    return _list_places(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4)  # or a batch would list a stack's pages once for each of them
def _list_places(path: Path, size: int, changed: int) -> list[Place]:
    with tifffile.TiffFile(path) as file:
        whole = _is_whole(file)
        if not (file.is_imagej or file.is_ome or file.is_lsm):
            # The pages before a cut are good, and one more stands for those that are lost.
            return _plain_places(file) + [Place(None, ())] * (not whole)
        if not whole:
            raise ValueError(LOST)
        return [
            place
            for number, series in enumerate(file.series)
            if number == 0 or not series.keyframe.is_reduced
            for place in _series_places(series, number, size)
        ]


def _plain_places(file: tifffile.TiffFile) -> list[Place]:
    """Every image but thumbnails and masks. A mask belongs to the last image before it."""
    places: list[Place] = []
    for number, page in enumerate(file.pages):
        kind = getattr(page, "subfiletype", 0) & (FILETYPE.REDUCEDIMAGE | FILETYPE.MASK)
        if not kind:
            places.append(Place(None, (number,)))
        elif kind == FILETYPE.MASK and places and places[-1].mask is None:
            places[-1] = replace(places[-1], mask=number)
    return places or [Place(None, (0,))]


def _series_places(series: Any, number: int, size: int) -> list[Place]:
    """A page for each step along every axis but the channel, in a file of `size` bytes."""
    outer = len(series.shape) - series.keyframe.ndim
    axes, shape = series.axes[:outer], series.shape[:outer]
    if math.prod(shape) > size:
        raise ValueError("more pages than bytes")
    is_hyperstack = sum(axis in "CZT" and length > 1 for axis, length in zip(axes, shape)) > 1
    images = np.arange(math.prod(shape)).reshape(shape)
    images = np.moveaxis(images, axes.index("C"), -1) if "C" in axes else images[..., None]
    places = []
    for index in np.ndindex(images.shape[:-1]):
        at = dict(zip(axes.replace("C", ""), index))
        position = (at.get("Z", 0) + 1, at.get("T", 0) + 1) if is_hyperstack else None
        places.append(Place(number, tuple(images[index].tolist()), at.get("T"), position))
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
