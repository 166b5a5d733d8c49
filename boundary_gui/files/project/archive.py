"""A document written down as a zip of JSON and NumPy arrays."""

from __future__ import annotations

import json
import zipfile
import zlib
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.base import Array, InputError
from ..atomic import FilePath, replacing
from ..document import Document
from ..readers.arrays import read_member
from ..readers.base import decoding
from . import version1
from .schema import DOCUMENT, VERSION
from .source import located, relative_source

SUFFIX = ".boundary"
INDEX = "project.json"
PROBE = 1 << 14  # values tried, to see whether an array is worth deflating
LARGEST_INDEX = 1 << 26  # bytes; far above any real one, which holds no arrays


def is_project(path: FilePath) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def save_project(path: FilePath, document: Document, **notes: Any) -> None:
    """`notes` are further keys of the index, which `read_index` gives back."""
    arrays: dict[str, Array] = {}
    names: dict[int, str] = {}  # by identity, so that a mask which pins share is stored once

    def store(array: Array) -> str:
        arrays[name := names.setdefault(id(array), f"{len(names)}.npy")] = array
        return name

    try:  # a file that would not open must never take the place of one that does
        content = DOCUMENT.write(document, store)
        DOCUMENT.read(content, arrays.__getitem__)
        heading = {
            "format": "boundary-project",
            "version": VERSION,
            "nearby": relative_source(document, path),
        }
        index = json.dumps({**heading, **notes, "document": content}, indent=1, allow_nan=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"This work cannot be saved ({error}).") from error
    with (
        replacing(path, [document.source, *(file for file, _ in document.folder)]) as stream,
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


def read_index(path: FilePath) -> dict[str, Any]:
    with decoding(Path(path)), zipfile.ZipFile(path) as archive:
        return _index(archive)


def load_project(path: FilePath) -> Document:
    path = Path(path)
    with decoding(path), zipfile.ZipFile(path) as archive:
        index, member = _index(archive), cache(partial(read_member, archive))
        made: dict[str, Array] = {}  # arrays that a migration adds to the archive's
        if index["version"] > VERSION:
            raise InputError(
                f"{path.name} is a version {index['version']} project, newer than version {VERSION}: "
                "update Boundary to open it."
            )
        if index["version"] == 1:
            index, made = version1.migrated(index, member)
        document = DOCUMENT.read(index["document"], lambda name: made[name] if name in made else member(name))
        return located(document, path, index.get("nearby", ()))


def _index(archive: zipfile.ZipFile) -> dict[str, Any]:
    with archive.open(INDEX) as member:
        return dict(json.loads(member.read(LARGEST_INDEX)))
