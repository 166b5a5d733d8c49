"""NumPy files. Any axes before the image's own are pages, and so is each image of an .npz."""

from __future__ import annotations

import math
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from ...engine.base import Array, InputError
from ...engine.evidence.points import Points
from .base import Page, Reading, check_points, check_size, page_index, per_file
from .tables.labels import classes

MOST_KEPT = 1 << 27  # values of a zipped stack that stay unpacked from one page to the next


def count(path: Path) -> int:
    return sum(math.prod(_split(shape)[0]) for shape in _shapes(path).values())


def read(path: Path, reading: Reading) -> Page | Points:
    pages = count(path)
    index = page_index(reading.page, pages)
    for name, shape in _shapes(path).items():
        stack, page = _split(shape)
        if index >= math.prod(stack):
            index -= math.prod(stack)
            continue
        check_size(*page)
        if shape[1:] == (3,):
            check_points(shape[0])
        if name:
            array = (_kept if stack and math.prod(shape) <= MOST_KEPT else _unpacked)(path, name)
        else:
            array = np.load(path, mmap_mode="r", allow_pickle=False)
        array = np.array(array[np.unravel_index(index, stack)])
        break
    if array.shape[1:] == (3,):
        x, y, label = array.T
        names, codes = np.unique(label, return_inverse=True)
        if len(names) == 2 and min(len(np.unique(x)), len(np.unique(y))) > 2:
            return Points(x, y, classes([str(name) for name in names], reading.positive)[codes])
    return Page(array, ("1", "2") if array.shape[2:] == (2,) else None, pages)


def read_member(archive: zipfile.ZipFile, name: str) -> Array:
    """An array in a zip file, if its declared size is within the limits."""
    with archive.open(name) as stream:
        check_size(1, 1, *(length or 1 for length in _shape(stream)))
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)


def _unpacked(path: Path, name: str) -> Array:
    with zipfile.ZipFile(path) as archive:
        return read_member(archive, name)


_kept = per_file(1)(_unpacked)


def _shape(stream: IO[Any]) -> tuple[int, ...]:
    header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, kind = header(stream)
    if kind.kind not in "biuf":
        raise InputError(f"The array holds values of type {kind}, not real numbers.")
    return shape


@per_file(4)
def _shapes(path: Path) -> dict[str, tuple[int, ...]]:
    """The shape of each image or stack, by its name in the archive; a lone array has no name."""
    shapes = {}
    with path.open("rb") as stream:
        if stream.peek(2)[:2] != b"PK":
            shapes[""] = _shape(stream)
        else:
            with zipfile.ZipFile(stream) as archive:
                for name in (name for name in archive.namelist() if name.endswith(".npy")):
                    with archive.open(name) as member, suppress(InputError):  # notes saved beside the images
                        shapes[name] = _shape(member)
            if not shapes:
                raise InputError(
                    f"{path.name} is a zip archive: unpack it or, if it is a table, save it as XLSX."
                )
    if images := {name: shape for name, shape in shapes.items() if len(shape) > 1}:
        return images
    raise InputError(f"{path.name} holds no array of two or more dimensions.")


def _split(shape: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The axes that count pages, and those of one page."""
    own = 3 if len(shape) > 2 and shape[-1] <= 4 else 2
    return shape[:-own], shape[-own:]
