"""The frames of a batch, and the names of the files that each is exported to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..engine.base import InputError
from ..engine.progress import report
from .atomic import FilePath, identity
from .document import Document
from .picture import Picture
from .project import is_project, load_project, turn_to
from .readers import SUFFIXES, count_pages, members
from .readers.base import page_index

HIDDEN = (".", "~$")  # the second is the lock that Excel keeps beside an open workbook


@dataclass(frozen=True)
class Frame:
    number: int  # in the batch, from 1
    path: Path
    page: int = 1
    pages: int = 1  # how many of this file's pages the batch holds
    members: tuple[Path, ...] = field(default=(), compare=False)  # the other files that its stack is kept in


def list_frames(paths: Iterable[FilePath], page: int | None = None) -> list[Frame]:
    """Every page, or just the one given, of the files named and of those directly in the folders named.

    A stack that is kept in several files is listed once, under the first that knows of the others.
    """
    listed: list[tuple[Path, Sequence[int], tuple[Path, ...]]] = []
    covered: set[Path] = set()
    for path in (file.absolute() for given in paths for file in _files(Path(given))):
        report()
        if path.resolve() in covered:
            continue
        try:
            pages = [page] if page is not None else _pages(path) or [1]
            others = members(path)
        except InputError:  # reading it will fail again, and give the reason in its row
            pages, others = [1 if page is None else page], ()
        listed.append((path, pages, others))
        covered.update(others)
    frames: list[Frame] = []
    for path, pages, others in listed:
        if others or path.resolve() not in covered:
            frames += [
                Frame(k, path, each, len(pages), others) for k, each in enumerate(pages, len(frames) + 1)
            ]
    return frames


def _pages(path: Path) -> Sequence[int]:
    """A project stands for the one page that it holds."""
    if not is_project(path):
        return range(1, count_pages(path) + 1)
    data = load_project(path).data
    return [data.page if isinstance(data, Picture) else 1]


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


def _files(path: Path) -> list[Path]:
    try:
        if path.is_dir():
            found = [
                file for file in path.iterdir() if not file.is_dir() and not file.name.startswith(HIDDEN)
            ]
            # A scanner's DICOM files have no suffix, and a format that is not read should be named.
            found = [file for file in found if file.suffix.lower() in SUFFIXES] or found
        elif "*" in path.name and not path.exists():  # Windows' shells leave patterns to the program
            found = [file for file in path.parent.glob(path.name) if not file.name.startswith(HIDDEN)]
        else:
            return [path]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot list {path}: {getattr(error, 'strerror', error)}.") from error
    if not found:
        raise InputError(f"There are no images or tables in {path}.")
    return sorted(found, key=_natural)


def _natural(path: Path) -> list[int | str]:
    """Sorts frame2 before frame10."""
    parts = re.split(r"(\d+)", path.name.lower())
    return [*(int(part) if k % 2 else part for k, part in enumerate(parts))]


def target(pattern: str, frame: Frame, shared: bool) -> Path:
    """A frame's file. Unless the format can be `shared` by frames, a stack's pages are always told apart."""
    page = f"{frame.page:0{len(str(frame.pages))}}"
    if frame.pages > 1 and not shared and "{page}" not in pattern:
        pattern = str(Path(pattern).with_stem(Path(pattern).stem + "_{page}"))
    return Path(pattern.replace("{page}", page).replace("{stem}", frame.path.stem))


def refuse_clashes(targets: Sequence[Path]) -> None:
    seen = set()
    for path in targets:
        if (key := identity(path)) in seen:
            raise InputError(
                f"Two results would both be written to {path}: "
                "give each export its own name with {stem} in it, and each input its own stem."
            )
        seen.add(key)
