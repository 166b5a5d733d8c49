"""The values of the options that name a file."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from ..engine.base import Array, InputError
from ..engine.lessons import MOST_PHASES
from ..engine.settings import Learned
from ..files.document import Document
from ..files.picture import Picture
from ..files.project import load_project
from ..files.readers import read
from ..files.readers.text import read_curves
from ..files.teaching import taught


def project(path: str) -> Document:
    return taught(load_project(path))


def learned(path: str) -> Learned:
    """How a project's image is fitted."""
    return project(path).fit().learned


def mask(path: str) -> Array:
    """The pixels of an image whose value is above 0."""
    return np.asarray(_picture(path).values > 0)


def labels(path: str) -> Array:
    return _picture(path).values


def marks(path: str) -> Array:
    """An image of phases. Any other picture would be taken for marks all over, so it is refused."""
    picture = _picture(path)
    values = np.nan_to_num(picture.values)
    if picture.planes is not None or not np.isin(values, range(MOST_PHASES + 1)).all():
        raise InputError(
            f"{path} must be a grey image with the values 1 on the object, 2 on the rest, "
            f"3 to {MOST_PHASES} on any further phases, and 0 elsewhere."
        )
    return np.asarray(values, np.uint8)


def strokes(text: str) -> list[Array]:
    """Curves, from "x,y x,y ..." or from a CSV file with the columns x, y and, for several curves, curve."""
    if not re.fullmatch(r"[-+.,;\seE\d]*", text):
        return read_curves(Path(text))
    try:
        return [np.array(re.findall(r"[^,;\s]+", text), float).reshape(-1, 2)]
    except ValueError:
        raise InputError('A stroke is pairs of numbers: "x,y x,y ...".') from None


def _picture(path: str) -> Picture:
    if not isinstance(picture := read(path), Picture):
        raise InputError(f"{path} holds points, not an image.")
    return picture
