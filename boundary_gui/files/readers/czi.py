"""Zeiss's CZI, through czifile. Pages run over every axis but the channel, and tiles are put together."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import imagecodecs
import numpy as np
from czifile.czifile import CziFile, Segment
from tifffile import FileHandle

from ...engine.base import Array, InputError
from .base import Page, Reading, check_size, numbered, page_index, per_file, places
from .nodata import blanked
from .units import Calibration, in_metres, seconds

PLAIN, JPEG, LZW, JPEG_XR, ZSTD, HEADED_ZSTD = 0, 1, 2, 4, 5, 6  # compressions
HIGH_BYTES_APART = b"\x03\x01\x01"  # the last one's header, if all the low bytes come before the high ones
ORDER = "SBVIHRTZ"  # of the axes that count pages, the slowest first: scenes, ..., times, slices


@dataclass(frozen=True)
class Contents:
    steps: Array  # (pages, axes): each page's place along the axes of `ORDER`, from 0
    sizes: dict[str, int]
    tiles: list[list[Any]]  # of each page
    calibration: Calibration | None
    times: list[float]


def count(path: Path) -> int:
    return len(_contents(path).tiles)


def read(path: Path, reading: Reading) -> Page:
    contents = _contents(path)
    index = page_index(reading.page, pages := len(contents.tiles))
    planes, channels = _assembled(contents.tiles[index], path)
    at = dict(zip(ORDER, contents.steps[index].tolist()))
    names = None if channels == 1 else numbered(planes)
    time = contents.times[at["T"]] if at["T"] < len(contents.times) else None
    return Page(
        planes, names, pages, 1, contents.calibration, time, *places(at, contents.sizes | {"C": channels})
    )


@per_file(4)
def _contents(path: Path) -> Contents:
    with CziFile(path, multifile=False) as file:
        starts, tiles = zip(*sorted(_pages(file, path).items()))
        sizes = {axis: len(set(each)) for axis, each in zip(ORDER, zip(*starts))}
        times = _times(file) if sizes["T"] > 1 and file.header.attachment_directory_position else []
        return Contents(starts - np.min(starts, axis=0), sizes, list(tiles), _calibration(file), times)


def _start(tile: Any, axis: str) -> int:
    return next((int(each.start) for each in tile.dimension_entries if each.dimension == axis), 0)


def _size(tile: Any) -> tuple[int, int]:
    return tile.shape[tile.axes.index("Y")], tile.shape[tile.axes.index("X")]


def _pages(file: Any, path: Path) -> dict[tuple[int, ...], list[Any]]:
    """The tiles of each page, without the pyramid's coarser levels, in the order in which they overlap."""
    if not 0 < file.header.directory_position < path.stat().st_size:
        raise ValueError("its list of images is lost")
    tiles = [tile for tile in file.subblock_directory if tile.shape == tile.stored_shape]
    if not tiles or any(tile.file_part or np.prod(tile.shape[:-1]) != np.prod(_size(tile)) for tile in tiles):
        raise _unread(path, "layout")
    pages = defaultdict(list)
    for tile in sorted(tiles, key=lambda tile: _start(tile, "M")):
        pages[tuple(_start(tile, axis) for axis in ORDER)].append(tile)
    return pages


def _assembled(tiles: list[Any], path: Path) -> tuple[Array, int]:
    """A page's planes, with no data between the tiles of a mosaic, and the number of its channels."""
    corners = np.array([(_start(tile, "Y"), _start(tile, "X")) for tile in tiles])
    corners -= corners.min(axis=0)
    shape = (corners + np.array([_size(tile) for tile in tiles])).max(axis=0).tolist()
    channels = sorted({_start(tile, "C") for tile in tiles})
    check_size(*shape, len(channels), colours := min(max(tile.shape[-1] for tile in tiles), 3))
    kind = np.result_type(*{np.dtype(tile.dtype).base for tile in tiles})
    planes, empty = np.zeros((*shape, len(channels), colours), kind), np.ones((*shape, 1), bool)
    for tile, (top, left) in zip(tiles, corners):
        rows, columns = _size(tile)
        box = slice(top, top + rows), slice(left, left + columns)
        planes[(*box, channels.index(_start(tile, "C")))], empty[box] = _decoded(tile, path), False
    return blanked(planes.reshape(*shape, -1), empty), len(channels)


def _decoded(tile: Any, path: Path) -> Array:
    """As (rows, columns, colours). czifile's own decoding lacks Zstandard, which ZEN now writes."""
    with FileHandle(path) as stream:
        segment, kind = Segment(stream, tile.file_position).data(), np.dtype(tile.dtype).base
        if not 0 < segment.data_size <= stream.size - segment.data_offset:
            raise ValueError("the pixels end early")
        data, out = segment.data(raw=True), np.empty((*_size(tile), tile.shape[-1]), kind)
    if tile.compression in (JPEG, JPEG_XR):
        decode = imagecodecs.jpeg8_decode if tile.compression == JPEG else imagecodecs.jpegxr_decode
        return np.asarray(decode(data, out=out.squeeze())).reshape(out.shape)[..., :3]
    if tile.compression == HEADED_ZSTD:
        apart = data.startswith(HIGH_BYTES_APART) and kind.itemsize == 2
        data = imagecodecs.zstd_decode(data[data[0] :], out=out.nbytes)
        data = np.frombuffer(data, np.uint8).reshape(2, -1).T.tobytes() if apart else data
    elif tile.compression in (LZW, ZSTD):
        data = (imagecodecs.lzw_decode if tile.compression == LZW else imagecodecs.zstd_decode)(
            data, out=out.nbytes
        )
    elif tile.compression != PLAIN:
        raise _unread(path, "compression")
    return np.frombuffer(data, kind, out.size).reshape(out.shape)[..., 2::-1]  # blue comes first


def _unread(path: Path, what: str) -> InputError:
    return InputError(
        f"{path.name} is a Zeiss CZI file with a {what} that Boundary does not read: "
        "export it from ZEN or Fiji as OME-TIFF."
    )


def _calibration(file: Any) -> Calibration | None:
    with suppress(Exception):  # czifile has errors of its own, and bad notes do not spoil the pixels
        notes = ElementTree.fromstring(file.metadata())
        x, y = (
            notes.findall(f"Metadata/Scaling/Items/Distance[@Id='{axis}']/Value")[0].text for axis in "XY"
        )
        return in_metres(float(x or 0), float(y or 0), "the CZI notes")
    return None


def _times(file: Any) -> list[float]:
    with suppress(Exception):
        (stamps,) = (
            each.data_segment().data() for each in file.attachment_directory if each.name == "TimeStamps"
        )
        return [seconds(stamp - stamps[0], "s") for stamp in stamps]
    return []
