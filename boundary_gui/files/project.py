"""The project file: a document written down as a zip of JSON and NumPy arrays. See docs/projects.md."""

from __future__ import annotations

import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..engine.base import Array, InputError
from ..engine.registry import FAMILIES, RULES
from ..engine.settings import GEOMETRIES, SIDES
from ..engine.simulation import NOISES, Noise
from . import plain
from .atomic import FilePath, replacing
from .colour import with_channel
from .document import Document, Pin
from .picture import Picture
from .readers import Reading, read
from .readers.arrays import read_member
from .readers.base import AS_FOUND, decoding

__all__ = [
    "SUFFIX",
    "Document",
    "Pin",
    "is_project",
    "load_project",
    "open_document",
    "save_project",
    "turn_to",
]

SUFFIX = ".boundary"
VERSION = 1
INDEX = "project.json"
PROBE = 1 << 14  # values tried, to see whether an array is worth deflating
LARGEST_INDEX = 1 << 26  # bytes; far above any real one, which holds no arrays


def is_project(path: FilePath) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def open_document(path: FilePath, reading: Reading = AS_FOUND) -> Document:
    """A project, or a new document for an image or a table."""
    if is_project(path):
        return load_project(path)
    return Document(read(path, reading), str(Path(path).absolute()), reading)


def turn_to(document: Document, page: int | None = None, channel: str | None = None) -> Document:
    """The document with another page or channel of its image, and all else as it was."""
    picture, reading = document.data, document.reading
    if not isinstance(picture, Picture):
        raise InputError("Only an image has pages and channels.")
    reading = replace(
        reading, page=picture.page if page is None else page, channel=channel or reading.channel
    )
    if reading.page == picture.page:
        return replace(document, data=with_channel(picture, reading.channel), reading=reading)
    if document.source is None:
        raise InputError("The image came from no file, so it has no other pages.")
    turned = read(document.source, reading)
    if not isinstance(turned, Picture):
        raise InputError(f"Page {page} of {document.name} is not an image.")
    if turned.values.shape != picture.values.shape:
        document = replace(document, settings=replace(document.settings, exclude=None))
    return replace(document, data=turned, reading=reading)


def save_project(path: FilePath, document: Document) -> None:
    arrays: dict[str, Array] = {}

    def store(array: Array) -> str:
        arrays[name := f"{len(arrays)}.npy"] = array
        return name

    content = plain.encode(document, store)
    try:  # a file that would not open must never take the place of one that does
        _check(plain.decode(content, Document, arrays.__getitem__))
    except (ValueError, TypeError) as error:
        raise InputError(f"This work cannot be saved ({error}).") from error
    index = json.dumps({"format": "boundary-project", "version": VERSION, "document": content}, indent=1)
    with (
        replacing(path, [document.source]) as stream,
        zipfile.ZipFile(stream, "w", compresslevel=1) as archive,
    ):
        archive.writestr(INDEX, index, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            # Noise hardly shrinks and is slow to deflate; masks and drawings shrink a hundredfold.
            middle = array.flat[array.size // 2 : array.size // 2 + PROBE].tobytes()
            shrinks = 2 * len(zlib.compress(middle, 1)) < len(middle)
            archive.compression = zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load_project(path: FilePath) -> Document:
    path = Path(path)
    with decoding(path), zipfile.ZipFile(path) as archive:
        with archive.open(INDEX) as member:
            index = json.loads(member.read(LARGEST_INDEX))
        if index["version"] > VERSION:
            raise InputError(
                f"{path.name} is a version {index['version']} project, newer than version {VERSION}: "
                "update Boundary to open it."
            )
        document: Document = plain.decode(
            index["document"], Document, lambda name: read_member(archive, name)
        )
        _check(document)
        return document


def _check(document: Document) -> None:
    """Refuse what the types allow, but the window could not show."""
    data, settings = document.data, document.settings
    images = [image for image in (document.drawing, settings.exclude) if image is not None]
    if any(image.ndim != 2 or image.dtype != bool or not image.size for image in images):
        raise ValueError("a mask is not an image")
    if isinstance(data, Picture):
        shape = data.values.shape
        if len(shape) != 2 or 0 in shape or any(image.shape != shape for image in images):
            raise ValueError("its images differ in size")
        if data.planes is not None and (
            data.planes.shape[:-1] != shape or data.planes.shape[-1] > len(data.channels)
        ):
            raise ValueError("its channels do not match its image")
        if not 1 <= data.page <= data.pages:
            raise ValueError("its page is not in its stack")
    curves = [*settings.trace, *settings.mend, *(xy for pin in document.pinned for xy in pin.curves)]
    if any(xy.shape[1:] != (2,) for xy in curves):
        raise ValueError("a curve is not a list of points")
    for name, known in (
        (settings.geometry, GEOMETRIES),
        (settings.side, SIDES),
        (settings.family, ("auto", *FAMILIES)),
        (settings.rule, ("auto", *RULES)),
        ((document.noise or Noise()).kind, tuple(NOISES)),
    ):
        if name not in known:
            raise ValueError(f"unknown choice '{name}'")
    _ = document.units  # checks the pixel size
