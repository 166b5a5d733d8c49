"""Version 2 of the project file: every key that is stored, and what it holds.

Keys are never renamed. When a field is, its record's `attributes` lead from the old key to the new name.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.evidence.points import Points
from ...engine.lessons import Classifier, Lesson
from ...engine.measures import Scale
from ...engine.measures.georeference import Georeference
from ...engine.registry import ALL, FAMILIES, RULES
from ...engine.settings import FOLLOWS, GEOMETRIES, SIDES, Learned, Settings
from ...engine.simulation import NOISES, Noise
from ..document import LINKS, Document, Edits, Pin
from ..outcome import Outcome, Part
from ..picture import Picture
from ..readers import Reading
from ..style import Style
from .codecs import (
    ARRAY,
    FLAG,
    NUMBER,
    PAIR,
    TEXT,
    WHOLE,
    Many,
    Maybe,
    Named,
    Numbered,
    OneOf,
    Packed,
    Record,
    Row,
    Scalar,
)

VERSION = 2

GEOREFERENCE = Record(
    Georeference,
    {
        "transform": Many(NUMBER, 6),
        "crs": TEXT,
        "ellipsoid": Maybe(PAIR),
        "keys": Many(WHOLE),
        "numbers": Many(NUMBER),
        "text": TEXT,
    },
)
PICTURE = Record(
    Picture,
    {
        "values": ARRAY,
        "planes": Maybe(ARRAY),
        "channels": Many(TEXT),
        "channel": TEXT,
        "pixel_size": Maybe(PAIR),
        "unit": TEXT,
        "time": Maybe(NUMBER),
        "page": WHOLE,
        "pages": WHOLE,
        "orientation": WHOLE,
        "position": Maybe(Many(WHOLE, 2)),
        "plane": Maybe(Many(WHOLE, 2)),
        "scale_source": TEXT,
        "georeference": Maybe(GEOREFERENCE),
        "scan": Maybe(Many(WHOLE, 4)),
    },
)
POINTS = Record(Points, {"x": ARRAY, "y": ARRAY, "label": ARRAY})
READING = Record(
    Reading,
    {
        "page": WHOLE,
        "channel": TEXT,
        "columns": Maybe(Many(TEXT, 3)),
        "positive": Maybe(TEXT),
        "decimal": Maybe(TEXT),
    },
)
NOISE = Record(Noise, {"kind": TEXT, "levels": PAIR, "seed": WHOLE})
STYLE = Record(
    Style,
    {
        "line_colour": Maybe(TEXT),
        "line_width": Maybe(NUMBER),
        "numbers": FLAG,
        "band": FLAG,
        "figure_crop": Maybe(Many(NUMBER, 4)),
        "between": Maybe(Many(WHOLE, 2)),
        "histogram_of": TEXT,
    },
)
SCALE = Record(Scale, {"x": NUMBER, "y": NUMBER, "unit": TEXT, "georeference": Maybe(GEOREFERENCE)})
CLASSIFIER = Record(
    Classifier,
    {
        "name": TEXT,
        "phases": Many(WHOLE, 2),
        "weight": NUMBER,
        "error": NUMBER,
        "kind": TEXT,
        "features": Many(TEXT),
        "coefficients": ARRAY,
    },
)
LESSON = Record(
    Lesson,
    {
        "phases": Many(WHOLE),
        "channels": WHOLE,
        "side": WHOLE,
        "exposure": Many(NUMBER, 3),
        "layout": ARRAY,
        "marked": WHOLE,
        "presumed": FLAG,
        "classifiers": Many(CLASSIFIER),
        "error": NUMBER,
    },
)
LEARNED = Record(Learned, {"reading": TEXT, "side": TEXT, "lesson": Maybe(LESSON), "geometry": TEXT})
RECIPE = Record(
    Settings,
    {
        "geometry": TEXT,
        "family": TEXT,
        "rule": TEXT,
        "pieces": Maybe(WHOLE),
        "degree": Maybe(WHOLE),
        "reach": Maybe(WHOLE),
        "constant": Maybe(NUMBER),
        "levels": Maybe(PAIR),
        "exclude": Maybe(ARRAY),
        "trace": Many(ARRAY),
        "trace_width": Maybe(NUMBER),
        "trace_widths": Many(NUMBER),
        "trace_follows": Many(TEXT),
        "trace_adds": FLAG,
        "side": TEXT,
        "texture": FLAG,
        "force": FLAG,
        "cut": NUMBER,
        "holdout_share": NUMBER,
        "folds": WHOLE,
        "seed": WHOLE,
        "like": Maybe(LEARNED),
        "reading": TEXT,
        "keep_margins": FLAG,
        "min_area": Maybe(NUMBER),
        "max_area": Maybe(NUMBER),
        "drop_at_frame": FLAG,
        "fill_holes": FLAG,
        "names": Many(TEXT),
    },
)
EDITS = Record(
    Edits,
    {
        "mend": Many(ARRAY),
        "delete": Many(PAIR),
        "marks": Maybe(ARRAY),
        "split": Many(ARRAY),
        "start": Maybe(ARRAY),
    },
)
PIN = Record(
    Pin,
    {
        "name": TEXT,
        "curves": Many(ARRAY),
        "summary": TEXT,
        "settings": Record(
            Settings, {**RECIPE.keys, **EDITS.keys}, {**RECIPE.attributes, **EDITS.attributes}
        ),
        "page": WHOLE,
    },
)
PART = Record(Part, {"side": TEXT, "area": NUMBER, "reach": Maybe(NUMBER), "place": PAIR, "curves": WHOLE})
OUTCOME = Record(
    Outcome,
    {
        "rows": Many(Named(Scalar((str, int, float)))),
        "shape": Maybe(Many(WHOLE, 2)),
        "pixel": PAIR,
        "reading": TEXT,
        "side": TEXT,
        "sketch": Many(Many(PAIR)),
        "parts": Many(PART),
        "carried": Many(Many(PAIR)),
    },
)


def _document(
    recipe: Settings | None = None, edits: Mapping[int, Edits] | None = None, **fields: Any
) -> Document:
    document = Document(**fields).edited(recipe or Settings(), edits or {})
    if "link" not in fields and document.frames > 1:  # it was made when each page was fitted on its own
        document = replace(document, link="apart")
    _check(document)
    return document


DOCUMENT = Record(
    _document,
    {
        "data": Maybe(OneOf({"Picture": PICTURE, "Points": POINTS})),
        "source": Maybe(TEXT),
        "fingerprint": Maybe(TEXT),
        "span": Maybe(PAIR),
        "style": STYLE,
        "reading": READING,
        "drawing": Maybe(ARRAY),
        "noise": Maybe(NOISE),
        "count": Maybe(WHOLE),
        "settings": RECIPE,
        "edits": Numbered(EDITS),
        "scale": Maybe(SCALE),
        "pinned": Many(PIN),
        "borrowed": FLAG,
        "folder": Many(Row((TEXT, WHOLE))),
        "link": TEXT,
        "traced_on": WHOLE,
        "interval": Maybe(NUMBER),
        "outcomes": Packed(Named(OUTCOME)),
    },
    {"settings": "recipe"},
)


def _check(document: Document) -> None:
    """Refuse what the types allow, but the window could not show."""
    data, settings = document.data, document.settings
    images = [image for image in (document.drawing, settings.exclude) if image is not None]
    if any(image.ndim != 2 or image.dtype != bool or not image.size for image in images):
        raise ValueError("a mask is not an image")
    if any(marks.ndim != 2 or marks.dtype != np.uint8 or not marks.size for marks in document.marks.values()):
        raise ValueError("its marks are not an image")
    if any(edits.start is not None and edits.start.ndim != 2 for edits in document.edits.values()):
        raise ValueError("the mask to start from is not an image")
    if isinstance(data, Picture):
        shape = data.values.shape
        if len(shape) != 2 or 0 in shape or any(image.shape != shape for image in images):
            raise ValueError("its images differ in size")
        if data.planes is not None and (
            data.planes.shape[:-1] != shape or data.planes.shape[-1] > len(data.channels)
        ):
            raise ValueError("its channels do not match its image")
        if not 1 <= data.page <= data.pages:
            raise ValueError("its page is not in its stack")
    if document.folder and not set(document.edits) <= set(range(1, document.frames + 1)):
        raise ValueError("it has edits for a frame that is not in its folder")
    if document.interval is not None and not document.interval > 0:
        raise ValueError("its frames are no time apart")
    if not all(
        each.rows and {"status", "note"} <= each.rows[0].keys() for each in document.outcomes.values()
    ):
        raise ValueError("a frame's result has no status")
    mends = (xy for edits in document.edits.values() for xy in (*edits.mend, *edits.split))
    curves = [*settings.trace, *mends, *(xy for pin in document.pinned for xy in pin.curves)]
    if any(xy.shape[1:] != (2,) for xy in curves):
        raise ValueError("a curve is not a list of points")
    for name, known in (
        (settings.geometry, GEOMETRIES),
        (settings.side, SIDES),
        (document.link, LINKS),
        *((follows, FOLLOWS) for follows in settings.trace_follows),
        (settings.family, ("auto", ALL, *FAMILIES)),
        (settings.rule, ("auto", *RULES)),
        ((document.noise or Noise()).kind, tuple(NOISES)),
    ):
        if name not in known:
            raise ValueError(f"unknown choice '{name}'")
    _ = document.units  # checks the pixel size
