"""Saving a project again, but never over what someone else has saved there since."""

from __future__ import annotations

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from ...engine.base import InputError
from ..document import Document
from ..readers.base import decoding
from .archive import save_project


class ChangedElsewhere(InputError):
    pass


@dataclass
class ProjectFile:
    path: Path
    revision: int | None  # of the content that was last read from it or written to it

    @staticmethod
    def at(path: Path) -> ProjectFile:
        """Whatever is at `path` now, which `save` may replace."""
        return ProjectFile(path.absolute(), _revision(path))

    def is_current(self) -> bool:
        return _revision(self.path) == self.revision

    def save(self, document: Document) -> None:
        if self.path.exists() and not self.is_current():
            raise ChangedElsewhere(
                f"{self.path.name} was not saved: another window or program has changed it."
            )
        save_project(self.path, document)
        self.revision = _revision(self.path)


def _revision(path: Path) -> int | None:
    """A checksum of the checksums that the archive lists, or None if no project is there."""
    try:
        with decoding(path), zipfile.ZipFile(path) as archive:
            return zlib.crc32(b"".join(member.CRC.to_bytes(4) for member in archive.infolist()))
    except InputError:
        return None
