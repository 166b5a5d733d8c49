"""The file that a document's data came from: reading it, knowing it again, and finding it after a move."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.base import InputError
from ..atomic import FilePath, identity
from ..colour import with_channel
from ..document import Document
from ..picture import Picture
from ..readers import Reading, count_pages, read
from ..readers.base import decoding, page_index, per_file

# A fingerprint reads this many evenly spread blocks of this many bytes: all of a file of up to 64 MiB.
BLOCKS, BLOCK = 256, 1 << 18
MOST_FILES = (
    100_000  # whose fingerprints are kept: each change to a series asks for those of its whole folder
)


class SourceChanged(InputError):
    def __str__(self) -> str:
        return (
            f"{self.args[0]} has changed since this work was begun, so its other pages may not belong to it."
        )


def read_source(path: FilePath, reading: Reading) -> Document:
    known = fingerprint(path)  # first, so that a file rewritten during the read counts as changed
    return Document(read(path, reading), str(Path(path).absolute()), reading, fingerprint=known)


def fingerprint(path: FilePath) -> str:
    """A text that stays the same when a file is moved or copied, and changes when it is rewritten."""
    with decoding(path := Path(path)):
        return _fingerprint(path)


@per_file(MOST_FILES)
def _fingerprint(path: Path) -> str:
    size, checksum = path.stat().st_size, 0
    with path.open("rb") as stream:
        for start in range(0, size, max(BLOCK, size // BLOCKS)):
            stream.seek(start)
            checksum = zlib.crc32(stream.read(BLOCK), checksum)
    return f"{size}-{checksum:08x}"


def turn_to(document: Document, page: int | None = None, channel: str | None = None) -> Document:
    """The document with another page or channel of its image, and that page's edits."""
    picture = document.data
    if not isinstance(picture, Picture):
        raise InputError("Only an image has pages and channels.")
    reading = replace(document.reading, channel=channel or document.reading.channel)
    if page in (None, picture.page):
        return replace(document, data=with_channel(picture, reading.channel), reading=reading)
    return with_page_of(document, read_page(document, replace(reading, page=page)))


def reread(project: Document, **reading: Any) -> Document:
    """The project with these fields of its `Reading`. Only its page and its channel can still change."""
    for name, value in reading.items():
        if name not in ("page", "channel") and value != getattr(project.reading, name):
            raise InputError(
                f"A project holds its data as they were read, so '{name}' cannot change: "
                "fit the table itself, with the project's settings."
            )
    data = project.require_data()
    if not isinstance(data, Picture):
        page_index(reading.get("page", 1), 1)
        return project
    page, channel = reading.get("page", data.page), str(reading.get("channel", data.channel))
    page_index(page, data.pages)
    return project if (page, channel) == (data.page, data.channel) else turn_to(project, page, channel)


def read_frame(document: Document, frame: int) -> Document:
    """The document with this frame in view, and read."""
    if not document.folder:
        return turn_to(document, frame)
    turned = document.on_page(frame)
    return replace(turned, data=read(str(turned.source), turned.reading))


def read_page(document: Document, reading: Reading) -> Document:
    """A new document for a page of the source, if that is still the file that the work was begun on."""
    if document.source is None:
        raise InputError("The image came from no file, so it has no other pages.")
    if not _is_source(document, document.source):
        raise SourceChanged(document.name)
    return read_source(document.source, reading)


def with_page_of(document: Document, fresh: Document) -> Document:
    """The same work, on the page that has just been read into `fresh`."""
    if not isinstance(fresh.data, Picture):
        raise InputError(f"Page {fresh.reading.page} of {fresh.name} is not an image.")
    exclude = document.settings.exclude
    if exclude is not None and exclude.shape != fresh.data.values.shape:
        document = replace(document, settings=replace(document.settings, exclude=None))
    document = document.on_page(document.frame + fresh.reading.page - document.reading.page)
    known = None if document.folder else fresh.fingerprint
    return replace(document, data=fresh.data, reading=fresh.reading, fingerprint=known)


def read_again(document: Document) -> Document:
    """A new document for the page in view, or the last there is, of the source as it is now."""
    assert document.source
    page = min(document.reading.page, count_pages(document.source))
    return read_source(document.source, replace(document.reading, page=page))


def has_changed(document: Document) -> bool:
    """Whether the document needs its source for other pages, and another file now has that name."""
    with suppress(InputError):  # turning a page will say why it cannot be read
        return bool(document.source and _is_stack(document) and not _is_source(document, document.source))
    return False


def relative_source(document: Document, project: FilePath) -> list[str]:
    """The way from the project's folder to the source, if there is one."""
    with suppress(ValueError):  # none leads to another drive
        if document.source:
            source = Path(document.source)
            way = os.path.relpath(source.parent.resolve() / source.name, Path(project).resolve().parent)
            return [Path(way).as_posix()]
    return []


def located(document: Document, project: FilePath, nearby: Iterable[str]) -> Document:
    """The document with its source where it now lies: at a place `nearby` the project, or where it was."""
    if document.source is None:
        return document
    places = [os.path.normpath(Path(project).resolve().parent / way) for way in nearby]
    places = [document.source if identity(each) == identity(document.source) else each for each in places]
    if document.folder:
        return _moved(document, next((place for place in places if Path(place).is_file()), document.source))
    if document.fingerprint is None and not _is_stack(document):
        places = []  # nothing could tell the source from a namesake
    places = [place for place in (*places, document.source) if os.path.isfile(place)]  # noqa: PTH113
    for place in places:
        with suppress(InputError):
            if _is_source(document, place):
                return replace(document, source=place, fingerprint=fingerprint(place))
    return replace(document, source=places[0]) if places else document


def _moved(document: Document, source: str) -> Document:
    """A folder's files are taken to have moved with the one in view."""
    old, new = Path(str(document.source)).parent, Path(source).parent
    folder = tuple(
        (str(new / Path(path).name) if Path(path).parent == old else path, page)
        for path, page in document.folder
    )
    return replace(document, source=str(new / document.name), folder=folder)


def _is_stack(document: Document) -> bool:
    return document.pages > 1 and not document.folder


def _is_source(document: Document, path: FilePath) -> bool:
    """A stack with no fingerprint, as in a version 1 project, is known by the page that is held."""
    if document.fingerprint:
        return fingerprint(path) == document.fingerprint
    held = document.data
    if not isinstance(held, Picture) or held.pages == 1:
        return True
    if count_pages(path) != held.pages or not isinstance(found := read(path, document.reading), Picture):
        return False
    old, new = (each.values if each.planes is None else each.planes for each in (held, found))
    if (old.ndim, old.dtype) != (new.ndim, new.dtype):  # a later release may decode the same file otherwise
        return bool(old.shape[:2] == new.shape[:2])
    return np.array_equal(old, new, equal_nan=True)
