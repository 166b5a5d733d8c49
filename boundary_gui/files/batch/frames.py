"""The frames of a batch, and the names of the files that each is exported to."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...engine.base import InputError
from ...engine.progress import report
from ..atomic import FilePath, identity
from ..authorship import is_ours
from ..document import Document
from ..picture import Picture
from ..project import is_project, load_project
from ..project.source import read_frame
from ..readers import Reading, count_pages, is_listed, members, unread_data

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


def passed_over(paths: Iterable[FilePath], frames: Iterable[Frame]) -> list[str]:
    """A sentence for each format of data that lies in the folders among these paths, but is not read."""
    listed, names = {frame.path for frame in frames}, defaultdict(list)
    for folder in filter(os.path.isdir, paths):
        for file in _visible(Path(folder).absolute(), "*"):
            if file not in listed and (kind := unread_data(file)):
                names[kind].append(file.name)
    return [
        f"Passed over {first}" + (f" and {len(others)} more. Each" if others else ". It") + f" is {kind}"
        for kind, (first, *others) in names.items()
    ]


def open_folder(paths: Iterable[FilePath], reading: Reading, work: Document) -> Document:
    """These frames as one document, with the recipe of other `work`, and its edits if it is among them."""
    frames = [frame for frame in list_frames(paths) if not is_project(frame.path)]
    folder = tuple((str(frame.path), frame.page) for frame in frames)
    if not folder:
        raise InputError("Projects cannot be opened together: open one of them.")
    places = [(str(frame.path), frame.page) for frame in frames_of(work)]
    now = {place: number for number, place in enumerate(folder, 1)}
    numbers = {before: now[place] for before, place in enumerate(places, 1) if place in now}
    edits = {numbers[k]: own for k, own in work.edits.items() if k in numbers}
    borrowed = work.settings.like is not None and (work.borrowed or not work.marks.keys() <= numbers.keys())
    source, page = folder[0]
    document = Document(
        None, source, replace(reading, page=page), scale=work.scale, borrowed=borrowed, folder=folder
    )
    document = replace(document, traced_on=numbers.get(work.traced_on, 1)).edited(work.recipe, edits)
    if numbers:
        document = replace(document, interval=work.interval, link=work.link, outcomes=work.outcomes)
    errors = []
    for number in dict.fromkeys([numbers.get(work.frame, 1), *range(1, len(folder) + 1)]):
        try:
            return read_frame(document, number)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def frames_of(document: Document) -> list[Frame]:
    """The frames of a document's folder or stack."""
    places = document.folder or [(str(document.source), page + 1) for page in range(document.frames)]
    pages = Counter(path for path, _ in places)
    return [Frame(k, Path(path), page, pages[path]) for k, (path, page) in enumerate(places, 1)]


def series_among(frames: Sequence[Frame]) -> list[list[Frame]]:
    """A series is the pages of one stack, or the files of one folder whose names differ only in numbers."""
    groups: dict[object, list[Frame]] = defaultdict(list)
    for frame in frames:
        numbered = frame.path.parent, re.sub(r"\d+", "#", frame.path.name)
        groups[frame if is_project(frame.path) else frame.path if frame.pages > 1 else numbered].append(frame)
    return list(groups.values())


def _pages(path: Path) -> Sequence[int]:
    """A project stands for the one page that it holds."""
    if not is_project(path):
        return range(1, count_pages(path) + 1)
    data = load_project(path).data
    return [data.page if isinstance(data, Picture) else 1]


def _files(path: Path) -> list[Path]:
    if os.path.isdir(path):  # noqa: PTH112
        found = _visible(path, "*")
        # If none is of a known kind, reading them will say what they are.
        found = [file for file in [*filter(is_listed, found)] or found if not _is_result(file)]
    elif "*" in path.name and not os.path.exists(path):  # noqa: PTH110
        found = _visible(path.parent, path.name)  # Windows' shells leave patterns to the program
    else:
        return [path]
    if not found:
        raise InputError(f"There are no images or tables in {path}.")
    return found


def _visible(folder: Path, pattern: str) -> list[Path]:
    try:
        found = [file for file in folder.iterdir() if file.match(pattern) and not file.is_dir()]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot list {folder}: {getattr(error, 'strerror', error)}.") from error
    return sorted((file for file in found if not file.name.startswith(HIDDEN)), key=_natural)


def _is_result(path: Path) -> bool:
    """Whether it is a table or a plot that was saved beside the frames."""
    return (path.suffix.lower() == ".csv" or path.stem.endswith("-plot")) and is_ours(path)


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
