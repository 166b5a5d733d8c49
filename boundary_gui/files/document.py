"""What the user made, as one plain value. Its arrays are never changed in place."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.base import Array, InputError
from ..engine.measures import Scale
from ..engine.samples import Points
from ..engine.settings import Settings
from ..engine.simulation import Noise
from .picture import Picture
from .readers import Reading


@dataclass(frozen=True, eq=False)
class Pin:
    """A fit kept on the picture, to compare with the next."""

    name: str
    curves: tuple[Array, ...]
    summary: str = ""
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True, eq=False)
class Document:
    data: Picture | Points | None = None  # what is fitted; for a drawing, the drawing under its noise
    source: str | None = None  # the absolute path of the file that the data came from
    reading: Reading = field(default_factory=Reading)  # how that file was read
    drawing: Array | None = None  # the truth, as a boolean image
    noise: Noise | None = None
    settings: Settings = field(default_factory=Settings)
    scale: Scale | None = None  # set by the user, in place of the file's
    pinned: tuple[Pin, ...] = ()
    count: int | None = None  # if given, the drawing is the unit square, seen only at this many points

    @staticmethod
    def of(data: Any) -> Document:
        """A document for whatever can be fitted."""
        if isinstance(data, Document):
            return data
        return Document(data if isinstance(data, Picture | Points) else Picture(np.asarray(data)))

    def require_data(self) -> Picture | Points:
        if self.data is None:
            raise InputError("The project holds no image and no points.")
        return self.data

    @property
    def has_points(self) -> bool:
        return isinstance(self.data, Points)

    @property
    def sample(self) -> Array | Points:
        """The data as the engine takes them."""
        data = self.require_data()
        return data.values if isinstance(data, Picture) else data

    @property
    def units(self) -> Scale:
        """The scale that measurements are in."""
        if self.scale:
            return self.scale
        if isinstance(self.data, Picture) and self.data.pixel_size:
            return Scale(*self.data.pixel_size, self.data.unit)
        return Scale(unit="") if self.has_points else Scale()

    @property
    def name(self) -> str:
        return Path(self.source).name if self.source else "Untitled"
