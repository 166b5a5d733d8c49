"""The lesson that the marks on all of a document's pages teach together.

It is the recipe's `like`. An edit that outdates it only empties it, which is instant; `taught` fills it in.
"""

from __future__ import annotations

from dataclasses import replace

from ..engine.base import InputError
from ..engine.settings import Learned
from .document import Document
from .picture import Picture
from .project.source import read_frame


class TooFewMarks(InputError):
    """The marks teach nothing yet. They are worth keeping, since the next stroke may."""


def revised(old: Document, new: Document) -> Document:
    """An edited document, without its lesson if the edit outdated that."""
    if new.settings.like is None:
        return replace(new, borrowed=False) if new.borrowed else new
    if new.borrowed or not (old.marks or new.marks) or _teach_alike(old, new):
        return new
    return replace(new, settings=replace(new.settings, like=None))


def taught(document: Document, known: Document | None = None) -> Document:
    """The document, which must have its data, with its lesson. One taught earlier may save the work."""
    if document.settings.like is not None or not document.marks:
        return document
    if known and known.settings.like and not known.borrowed and _teach_alike(known, document):
        like = known.settings.like
    else:
        like = _learned(document)
    return replace(document, settings=replace(document.settings, like=like))


def _learned(document: Document) -> Learned:
    from ..engine.checks import checked_settings
    from ..engine.learning import teach
    from ..engine.pixels import Pixels

    examples = []
    for number, marks in sorted(document.marks.items()):
        page = document if number == document.frame else read_frame(document, number)
        if not isinstance(page.data, Picture):
            raise InputError("Only an image can be marked.")
        settings = checked_settings(page.settings, page.data.values)
        pixels = Pixels.of(page.data.values, page.colours, settings, page.scan)
        examples.append((pixels.planes, pixels.valid, marks[pixels.box]))
    try:
        return Learned(lesson=teach(examples))
    except InputError as error:
        raise TooFewMarks(str(error)) from error


def _teach_alike(one: Document, other: Document) -> bool:
    return (
        one.marks.keys() == other.marks.keys()
        and all(marks is other.marks[page] for page, marks in one.marks.items())
        and one.settings.exclude is other.settings.exclude
        and one.settings.keep_margins == other.settings.keep_margins
        and one.reading.channel == other.reading.channel
        and one.fingerprint == other.fingerprint
    )
