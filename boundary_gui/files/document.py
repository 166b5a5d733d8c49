"""What the user made, as one plain value. Its arrays are never changed in place.

The settings of a page are the *recipe*, which holds for every frame, under that page's own *edits*.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.base import Array, InputError
from ..engine.evidence.points import Points
from ..engine.measures import Scale
from ..engine.measures.georeference import Georeference
from ..engine.result import Fit
from ..engine.settings import Settings
from ..engine.simulation import Noise
from .outcome import Outcome
from .picture import Picture
from .readers import Reading
from .style import Style

# What the frames of a series take from each other: the cue, the side and the traces; the first two; nothing.
LINKS = ("follow", "alike", "apart")


@dataclass(frozen=True, eq=False)
class Edits:
    """The fields of `Settings` that correct one frame's curves, and would spoil another's."""

    mend: Sequence[Array] = ()
    delete: Sequence[tuple[float, float]] = ()
    marks: Array | None = None
    split: Sequence[Array] = ()
    start: Array | None = None

    @staticmethod
    def of(settings: Settings) -> Edits:
        return Edits(**{each.name: getattr(settings, each.name) for each in fields(Edits)})

    def over(self, recipe: Settings) -> Settings:
        return replace(recipe, **vars(self))

    def __bool__(self) -> bool:
        return any(value is not None and len(value) for value in vars(self).values())


@dataclass(frozen=True, eq=False)
class Pin:
    """A fit kept on the picture, to compare with the next."""

    name: str
    curves: tuple[Array, ...]
    summary: str = ""
    settings: Settings = field(default_factory=Settings)
    page: int = 1  # whose edits are in `settings`


@dataclass(frozen=True, eq=False)
class Document:
    data: Picture | Points | None = None  # what is fitted; for a drawing, the drawing under its noise
    source: str | None = None  # the absolute path of the file that the data came from
    reading: Reading = field(default_factory=Reading)  # how that file was read
    drawing: Array | None = None  # the truth, as a boolean image
    noise: Noise | None = None
    settings: Settings = field(default_factory=Settings)  # of the page in view
    scale: Scale | None = None  # set by the user, in place of the file's
    pinned: tuple[Pin, ...] = ()
    count: int | None = None  # if given, the drawing is the unit square, seen only at this many points
    other_edits: Mapping[int, Edits] = field(default_factory=dict)  # of the pages not in view
    fingerprint: str | None = None  # of the source's content, when it was read
    span: tuple[float, float] | None = None  # the values that a figure shows as black and white
    style: Style = field(default_factory=Style)  # of figures and other exports
    borrowed: bool = False  # whether the recipe's `like` is of other work, so that marks here only correct it
    folder: tuple[tuple[str, int], ...] = ()  # each frame's file and page, if they are of several files
    pages: int = 1  # of the source, as last read: it is known also while `data` are still to be read
    link: str = "follow"
    traced_on: int = 1  # the frame that the traces were drawn on
    interval: float | None = None  # seconds from frame to frame, in place of the files' own times
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)  # of its frames, as in `batch.memory`

    def __post_init__(self) -> None:
        if isinstance(self.data, Picture):
            object.__setattr__(self, "pages", self.data.pages)

    @staticmethod
    def of(data: Any) -> Document:
        """A document for whatever can be fitted."""
        if isinstance(data, Document):
            return data
        return Document(data if isinstance(data, Picture | Points) else Picture(np.asarray(data)))

    @property
    def frame(self) -> int:
        """The number of the one in view, which in a stack is its page. Edits are kept by it."""
        page = self.reading.page
        return self.folder.index((str(self.source), page)) + 1 if self.folder else page

    @property
    def frames(self) -> int:
        if not self.source or self.drawing is not None:
            return 1
        return len(self.folder) or self.pages

    @property
    def recipe(self) -> Settings:
        return Edits().over(self.settings)

    @property
    def edits(self) -> dict[int, Edits]:
        """Of every page that has any."""
        pages = {**self.other_edits, self.frame: Edits.of(self.settings)}
        return {page: edits for page, edits in pages.items() if edits}

    @property
    def marks(self) -> dict[int, Array]:
        """Of every page that has any."""
        return {page: edits.marks for page, edits in self.edits.items() if edits.marks is not None}

    @property
    def is_taught(self) -> bool:
        """Whether marks, here or elsewhere, say what the object is."""
        return self.settings.taught or any(edits.marks is not None for edits in self.other_edits.values())

    def edited(self, recipe: Settings, edits: Mapping[int, Edits]) -> Document:
        """The document with this recipe, and these edits by page."""
        others = dict(edits)
        own = others.pop(self.frame, Edits())
        return replace(self, settings=own.over(recipe), other_edits=others)

    def on_page(self, frame: int) -> Document:
        """The document with another frame in view, whose data are still to be read."""
        source, page = self.folder[frame - 1] if self.folder else (self.source, frame)
        reading = replace(self.reading, page=page)
        turned = replace(self, data=None, source=source, reading=reading)
        return turned.edited(self.recipe, self.edits)

    def require_data(self) -> Picture | Points:
        if self.data is None:
            raise InputError("The project holds no image and no points.")
        return self.data

    def fit(self) -> Fit:
        """Of the frame in view, by its settings alone."""
        from ..engine.fitting import Fitter

        return Fitter(self.sample, self.colours, scan=self.scan).fit(self.settings)

    @property
    def has_points(self) -> bool:
        return isinstance(self.data, Points)

    @property
    def sample(self) -> Array | Points:
        """The data as the engine takes them."""
        data = self.require_data()
        return data.values if isinstance(data, Picture) else data

    @property
    def shape(self) -> tuple[int, ...] | None:
        return self.data.values.shape if isinstance(self.data, Picture) else None

    @property
    def colours(self) -> Array | None:
        return self.data.colours if isinstance(self.data, Picture) else None

    @property
    def scan(self) -> tuple[int, int, int, int] | None:
        return self.data.scan if isinstance(self.data, Picture) else None

    @property
    def georeference(self) -> Georeference | None:
        return self.data.georeference if isinstance(self.data, Picture) else None

    @property
    def units(self) -> Scale:
        """The scale that measurements are in."""
        if self.scale:
            return self.scale
        if isinstance(self.data, Picture):
            return self.data.scale
        return Scale(unit="") if self.has_points else Scale()

    @property
    def scale_source(self) -> str:
        """Where `units` came from, in words that follow "from"; nothing, for pixels and for points."""
        if self.scale:
            return "the size that you gave" * (self.scale != Scale())
        if isinstance(self.data, Picture) and self.data.pixel_size:
            return self.data.scale_source or "the file"
        return ""

    @property
    def name(self) -> str:
        return Path(self.source).name if self.source else "Untitled"

    @property
    def stem(self) -> str:
        """What results are named after."""
        return Path(self.folder[0][0]).parent.name if self.folder else Path(self.name).stem
