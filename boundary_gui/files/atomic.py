"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from ..engine.base import InputError

FilePath: TypeAlias = str | os.PathLike[str]

LONGEST_TAG = 40  # characters of a file's name within its partial file's, which must fit the system's limit
PARTIAL = re.compile(rf"\.(?P<tag>.{{1,{LONGEST_TAG}}})\.[0-9a-f]{{8}}\.part")
ABANDONED = 24 * 3600  # seconds; no live write rests so long, even by another machine's clock
_left_at: dict[Path, int] = {}  # each folder's time of change, as this process last left it


def identity(path: FilePath) -> object:
    """A value that is equal for all names of one file, through links and in any letter case."""
    with suppress(OSError):
        status = Path(path).stat()
        if status.st_ino:  # some network drives number no files
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def refuse_inputs(targets: Iterable[FilePath], inputs: Iterable[FilePath | None]) -> None:
    protected = {identity(path) for path in inputs if path}
    for target in targets:
        if identity(target) in protected:
            raise InputError(
                f"{target} is an input, and an export never overwrites one: choose another name."
            )


def refuse_unwritable(targets: Iterable[FilePath]) -> None:
    for target in targets:
        if not _writable(Path(os.path.realpath(target))):
            raise InputError(f"Cannot write {target}: it is read-only, in use, or not a place for a file.")


def _writable(target: Path) -> bool:
    """Renaming would go through where writing would not: over a device, or a write-protected file."""
    try:
        if target.is_file():
            target.open("r+b").close()
        elif target.exists():
            return False
        folder = next(parent for parent in target.parents if parent.exists())
    except (OSError, StopIteration):
        return False
    return folder.is_dir() and os.access(folder, os.W_OK)


@contextmanager
def replacing(path: FilePath, protect: Iterable[FilePath | None] = ()) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` once it is all on the disk.

    Missing folders are made. A `path` that is one of the files in `protect` is refused.
    """
    refuse_inputs([path], protect)
    refuse_unwritable([path])
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{_tag(target)}.{os.urandom(4).hex()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if _left_at.get(target.parent) != target.parent.stat().st_mtime_ns:  # so a batch lists it only once
            clear_partials(target)
        with partial.open("xb") as stream:
            with suppress(OSError):  # there may be no old file, or no modes on this drive
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
        _left_at[target.parent] = target.parent.stat().st_mtime_ns
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def clear_partials(target: Path) -> None:
    """Remove what killed writes of `target` left behind, and any partial file long abandoned beside it."""
    for path in target.parent.glob(".*.part"):
        with suppress(OSError):
            found = PARTIAL.fullmatch(path.name)
            if found and (found["tag"] == _tag(target) or time.time() - path.stat().st_mtime > ABANDONED):
                path.unlink()


def _tag(target: Path) -> str:
    """The file's name, or as much as fits before a checksum of it."""
    name, checksum = target.name, f"{zlib.crc32(os.fsencode(target.name)):08x}"
    return name if len(name) <= LONGEST_TAG else name[: LONGEST_TAG - len(checksum)] + checksum
