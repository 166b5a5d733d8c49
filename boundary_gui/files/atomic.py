"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from ..engine.base import InputError

FilePath: TypeAlias = str | os.PathLike[str]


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
    partial = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as stream:
            with suppress(OSError):  # there may be no old file, or no modes on this drive
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
