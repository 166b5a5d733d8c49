"""The whole result as JSON, with the settings that made it."""

from __future__ import annotations

import json
from dataclasses import fields
from typing import Any

import numpy as np

from ...engine.base import Array
from ...engine.result import Candidate, Fit
from .. import plain
from ..document import Document
from ..picture import Picture
from ..table import measurement_table

VERSION = 1


def render(document: Document, fit: Fit) -> bytes:
    place = document.georeference
    start = fit.settings.start
    result = {
        "format": "boundary-result",
        "version": VERSION,
        "source": document.source and document.name,
        "reading": _fields(document.reading),
        "settings": _fields(fit.settings, "marks", "start")
        | {"marks": _marks(fit.settings.marks), "start": None if start is None else _array(start > 0)},
        "scale": _fields(document.units, "georeference") | {"source": document.scale_source},
        "georeference": place and {"transform": place.transform, "crs": place.crs},
        "time": document.data.time if isinstance(document.data, Picture) else None,
        "found": fit.found,
        "summary": fit.summary,
        "doubt": fit.doubt,
        "ignored": [_fields(margin) for margin in fit.ignored],
        "other_readings": fit.origin.others,
        "geometry": fit.geometry,
        "object": fit.side(fit.bright),
        **{name: _plain(getattr(fit, name)) for name in ("levels", "frame", "shape")},
        **_choice(fit.chosen, fit.candidates),
        "measurements": measurement_table(fit, document.units, document.data).rows,
    }
    # A line for each key and each curve: easy to read, and no one call holds up the window.
    lines = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n" for key, value in result.items())
    curves = ",\n".join(
        json.dumps(_fields(curve, "chosen", "candidates") | _choice(curve.chosen, curve.candidates))
        for curve in fit.curves
    )
    return f'{{\n{lines}"curves": [\n{curves}\n]}}\n'.encode()


def _marks(marks: Array | None) -> dict[int, Any] | None:
    """A mask for each phase."""
    return (
        None
        if marks is None
        else {int(phase): _array(marks == phase) for phase in np.unique(marks[marks > 0])}
    )


def _choice(chosen: Candidate | None, candidates: tuple[Candidate, ...]) -> dict[str, Any]:
    return {"chosen": chosen and _figures(chosen), "candidates": [_figures(each) for each in candidates]}


def _figures(candidate: Candidate) -> dict[str, Any]:
    return _fields(candidate, *(field.name for field in fields(candidate) if not field.repr))


def _fields(value: Any, *omitted: str) -> dict[str, Any]:
    return {
        field.name: _plain(getattr(value, field.name)) for field in fields(value) if field.name not in omitted
    }


def _plain(value: Any) -> Any:
    return plain.encode(value, _array)


def _array(array: Array) -> Any:
    if array.dtype != bool:
        return array.tolist()
    changes = np.flatnonzero(np.diff(array.ravel(), prepend=False))
    return {"shape": array.shape, "runs": np.diff(changes, prepend=0, append=array.size).tolist()}
