"""Find the boundary in a noisy image.

x runs right and y down; pixel (row r, column c) covers [c, c + 1] x [r, r + 1].
"""

from __future__ import annotations

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from .engine import measures
from .engine.base import InputError
from .engine.evidence.points import Points
from .engine.measures import Measurement, Scale
from .engine.measures.scale import PIXELS
from .engine.measures.thickness import thickness
from .engine.measures.totals import totals
from .engine.result import Fit
from .engine.settings import Settings
from .files.document import Document
from .files.exporters import export as _export
from .files.picture import Picture
from .files.project import is_project, load_project, open_document
from .files.project.source import reread
from .files.readers import Reading
from .files.style import Style

if TYPE_CHECKING:
    from collections.abc import Mapping

    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from .files.atomic import FilePath

__all__ = [
    "Fit",
    "InputError",
    "Picture",
    "Points",
    "Scale",
    "export",
    "fit",
    "load",
    "load_project",
    "measure",
    "plot",
    "thickness",
    "totals",
]

# Where loaded data came from, so that `export` knows their units and never writes over their file.
_origins: WeakKeyDictionary[Picture | Points, Document] = WeakKeyDictionary()


def load(path: FilePath, **reading: Any) -> Picture | Points:
    """Read an image, a table of labelled points, or the data of a project.

    The keywords are `page` and `channel` for an image; `columns`, `positive` and `decimal` for a table.
    """
    document = open_document(path, Reading(**_known(reading, Reading)))
    if is_project(path):
        document = reread(document, **reading)
    data = document.require_data()
    _origins[data] = replace(document, data=None)
    return data


def fit(
    data: ArrayLike | Picture | Points | Document,
    *,
    classifiers: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Fit:
    """Find the boundary in a 2-D array, or in what `load` or `load_project` returns.

    The keywords are the fields of `Settings`. With none the fit is automatic, or a project's own.
    `classifiers` names estimators with scikit-learn's `fit` and `predict`, to compete on points as families.
    Input that cannot be used raises `InputError`.
    """
    from .engine.fitting import Fitter

    if isinstance(data, Document):
        from .files.batch.course import in_series

        keywords = vars(in_series(data)) | keywords
        data = data.require_data()
    values: Any = data.values if isinstance(data, Picture) else data
    planes, scan = (data.colours, data.scan) if isinstance(data, Picture) else (None, None)
    return Fitter(values, planes, classifiers, scan).fit(Settings(**_known(keywords, Settings)))


def measure(
    fit: Fit, scale: Scale = PIXELS, data: ArrayLike | Picture | Points | Document | None = None
) -> list[Measurement]:
    """Gaps, fronts and regions. With the `data`, also their intensities and line-edge roughness."""
    picture = None if data is None else _document(data, fit).data
    return measures.measure(fit, scale, picture.image if isinstance(picture, Picture) else None)


def export(
    path: FilePath,
    data: ArrayLike | Picture | Points | Document,
    fit: Fit,
    kind: str | None = None,
    **style: Any,
) -> None:
    """Write the `fit` of `data` in the format of the path's extension, or as the `kind` named.

    The keywords are the fields of `Style`.
    """
    _export(path, _document(data, fit, **style), fit, kind)


def plot(
    data: ArrayLike | Picture | Points | Document, fit: Fit, ax: Axes | None = None, **style: Any
) -> Axes:
    """Draw the exported figure on matplotlib's axes, or on those of a new pyplot figure, and return them."""
    from .files.exporters.figure import draw, fill

    document = _document(data, fit, **style)
    if ax is not None:
        return draw(ax, document, fit)
    from matplotlib import pyplot

    return fill(pyplot.figure(), document, fit)


def _document(data: ArrayLike | Picture | Points | Document, fit: Fit, **style: Any) -> Document:
    origin = _origins.get(data) if isinstance(data, Picture | Points) else None
    document = Document.of(data)
    if isinstance(document.data, Picture) and document.data.values.shape[:2] != fit.shape:
        raise InputError("This fit was made on other data: the image's size differs.")
    document = replace(origin or document, data=document.data)
    return replace(document, style=replace(document.style, **_known(style, Style)))


def _known(keywords: dict[str, Any], kind: type) -> dict[str, Any]:
    names = [field.name for field in fields(kind)]
    for name in keywords:
        if name not in names:
            raise InputError(f"There is no keyword '{name}': the keywords are {', '.join(names)}.")
    return keywords
