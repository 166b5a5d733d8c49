"""What is worked out from a document's data once, for every fit and every repaint of them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ...engine import simulation
from ...engine.base import Array, Frame
from ...engine.evidence.points import Points
from ...engine.geometry.contours import contours
from ...files.colour import true_colours
from ...files.document import Document
from ...files.picture import Picture
from ...files.project.source import read_frame, read_page, turn_to
from ..widgets.lines import Polylines
from ..widgets.raster import Pyramid, usual_span

if TYPE_CHECKING:
    from ...engine.fitting import Fitter

UNIT_SQUARE: Frame = (0, 0, 1, 1)
MARGIN = 0.04  # of the points' range, left round them
GLANCE = 64  # one row in so many shows most images not to be binary


@dataclass(frozen=True, eq=False)
class Scene:
    origin: Document
    data: Picture | Points
    frame: Frame
    truth: Polylines
    raster: Pyramid | None = None
    span: tuple[float, float] = (0, 1)  # the values shown as black and white
    pair: tuple[float, float] | None = None  # the only two values of a binary image
    excluded: Pyramid | None = None
    marked: dict[int, Pyramid] = field(default_factory=dict)  # by phase

    def has_data_of(self, document: Document) -> bool:
        old = self.origin
        if document.data is not None:
            return document.data is self.data
        alike = (old.noise, old.count, old.reading) == (document.noise, document.count, document.reading)
        return (
            alike and old.source == document.source and old.data is None and old.drawing is document.drawing
        )

    def shows(self, document: Document) -> bool:
        old, new = self.origin.settings, document.settings
        return self.has_data_of(document) and old.exclude is new.exclude and old.marks is new.marks


def with_data(document: Document, known: Scene | None) -> Document:
    """The document with its data filled in.

    An edit of the drawing, the noise, the page or the channel only empties `data`. That keeps the
    edit instant and its undo step small, and leaves the slow part to this call, on a worker.
    """
    if document.data is not None:
        return document
    if known and known.has_data_of(document):
        return replace(document, data=known.data)
    if document.drawing is not None and (noise := document.noise):
        if document.count:
            points = simulation.scatter(document.drawing, noise.levels, document.count, noise.seed)
            return replace(document, data=points)
        return replace(document, data=Picture(noise.over(document.drawing)))
    if document.folder:
        return read_frame(document, document.frame)
    start = replace(document, data=known.data, reading=known.origin.reading) if known else document
    if isinstance(start.data, Picture) and start.data.pages == 1 and start.data.planes is None:
        # It was painted on, which is being undone, and has neither pages nor channels to turn to.
        return replace(document, data=read_page(start, document.reading).data)
    return replace(document, data=turn_to(start, document.reading.page, document.reading.channel).data)


def build(document: Document, known: Scene | None) -> Scene:
    same = known and known.has_data_of(document)
    scene = known if known and same else _of_data(document, with_data(document, known).require_data(), known)
    exclude, marks = document.settings.exclude, document.settings.marks
    phases = () if marks is None else range(1, int(marks.max()) + 1)
    return replace(
        scene,
        origin=document,
        excluded=None if exclude is None else Pyramid.of(exclude, scene.frame),
        marked={phase: Pyramid.of(np.asarray(marks == phase), scene.frame) for phase in phases},
    )


def high_side(document: Document) -> Array:
    """Where the mean of a drawing's noise is the higher level, which is what a fit looks for."""
    assert document.drawing is not None
    outside, inside = document.noise.levels if document.noise else (0, 1)
    return document.drawing if inside >= outside else ~document.drawing


def fitter_for(data: Picture | Points) -> Fitter:
    from ...engine.fitting import Fitter

    return Fitter(data.values, data.colours, scan=data.scan) if isinstance(data, Picture) else Fitter(data)


def _of_data(document: Document, data: Picture | Points, known: Scene | None) -> Scene:
    drawing = document.drawing
    if drawing is None:
        truth = Polylines.of([])
    elif known and known.origin.drawing is drawing:
        truth = known.truth
    else:
        size = drawing.shape[::-1] if document.count else 1
        truth = Polylines.of([xy / size for xy in contours(drawing.view(np.int8) * 2 - 1)])
    if isinstance(data, Points):
        return Scene(document, data, UNIT_SQUARE if document.count else _frame_round(data), truth)
    values = data.values
    frame = (0, 0, values.shape[1], values.shape[0])
    low, high = (each.reduce(values, axis=None) for each in (np.fmin, np.fmax))
    extremes = (float(low), float(high)) if np.isfinite([low, high]).all() else (0, 1)
    binary = low < high and all(((part == low) | (part == high)).all() for part in (values[::GLANCE], values))
    if (colours := true_colours(data)) is None:
        shown, span = values, extremes if binary else usual_span(values, extremes)
    else:
        black, white = usual_span(colours, extremes)
        shown, span = colours, (min(black, 0), white)  # a black above zero would change the hues
    return Scene(document, data, frame, truth, Pyramid.of(shown, frame), span, extremes if binary else None)


def _frame_round(points: Points) -> Frame:
    if not len(points.x):
        return UNIT_SQUARE
    low, high = (np.array([each(points.x), each(points.y)]) for each in (np.min, np.max))
    margin = np.where(high > low, MARGIN * (high - low), 0.5)
    x0, y0, x1, y1 = np.concatenate([low - margin, high + margin]).tolist()
    return x0, y0, x1, y1
