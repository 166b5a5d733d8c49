"""The project file, and a document's tie to the file that its data came from. See docs/projects.md."""

from __future__ import annotations

from ..atomic import FilePath
from ..document import Document, Pin
from ..readers.base import AS_FOUND, Reading
from .archive import SUFFIX, is_project, load_project, save_project
from .source import read_source, turn_to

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


def open_document(path: FilePath, reading: Reading = AS_FOUND) -> Document:
    """A project, or a new document for an image or a table."""
    return load_project(path) if is_project(path) else read_source(path, reading)
