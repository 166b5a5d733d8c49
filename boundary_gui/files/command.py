"""The command line, and the Python, that repeat a document's fit."""

from __future__ import annotations

import csv
import os
import re
import shlex
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.base import InputError
from ..engine.evidence.points import Points
from . import plain
from .atomic import FilePath
from .batch.course import in_series
from .batch.frames import frames_of, list_frames
from .document import Document
from .readers import read

LONGEST = 8000  # characters; Windows' command prompt takes 8191
# What is written for one image: the option, the end of the file's name, and what the fit must hold for it.
OUTPUTS = (
    ("out", "boundary.csv", ""),
    ("measurements", "measurements.csv", ""),
    ("figure", "figure.png", ""),
    ("totals", "totals.csv", "regions"),
    ("histogram", "histogram.png", "histogram"),
    ("thickness", "thickness.csv", "layers"),
    ("thickness", "thickness.png", "layers"),
)


def needs_project(document: Document) -> bool:
    """Whether the fit rests on something that neither its file nor a line of options can give."""
    exclude = document.settings.exclude
    if document.marks or document.settings.like or (document.edits and document.frames > 1):
        return True
    if document.settings.start is not None:
        return True
    if document.source is None or (exclude is not None and exclude.any()):
        return True
    if len(_joined(_words(document))) > LONGEST:
        return True
    try:
        original = read(document.source, document.reading)
    except InputError:
        return True
    now, then = (
        (data.x, data.y, data.label) if isinstance(data, Points) else (data.values,)
        for data in (document.require_data(), original)
    )
    return not all(np.array_equal(a, b, equal_nan=True) for a, b in zip(now, then))


def as_command(
    document: Document,
    project: FilePath | None = None,
    column: str | None = None,
    contents: Collection[str] = (),
) -> str:
    """`project` is where the document is saved, and is used only if `needs_project`.

    Of a series, it gives the table and the plot of this `column`.
    Of one image, it gives the outputs that suit the fit's `contents`.
    """
    saved = _saved(document, project)
    if document.frames == 1:
        words = [saved, *_options(_changed(document.style))] if saved else _words(document)
        for name, ending, needs in OUTPUTS:
            words += _option(name, "{stem}-" + ending) if not needs or needs in contents else ()
        return _joined(["boundary-gui", "fit", *words])
    words, stem = [*_inputs(document), "--settings", saved] if saved else _words(document), document.stem
    words += [*_option("series", f"{stem}-series.csv"), *_option("plot", f"{stem}-plot.png")]
    return _joined(["boundary-gui", "fit", *words, *(_option("plot_column", column) if column else ())])


def as_python(document: Document, project: FilePath | None = None) -> str:
    def keywords(value: Any) -> str:
        return "".join(f", {name}={item!r}" for name, item in _changed(value).items())

    if saved := _saved(document, project):
        load, settings = f"load_project({saved!r})", ""
    else:
        own = in_series(document)
        if like := own.like:  # it has no lesson, or there would be a project
            told = {name: getattr(like, name) for name in ("side", "reading") if getattr(own, name) == "auto"}
            own = replace(own, like=None, **told)
        load, settings = f"load({document.source!r}{keywords(document.reading)})", keywords(own)
    return f"import boundary_gui\n\ndata = boundary_gui.{load}\nfit = boundary_gui.fit(data{settings})\n"


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def names(text: str) -> tuple[str, ...]:
    return tuple(next(csv.reader([text], skipinitialspace=True), ()))


def listed(names: Sequence[str], comma: str = ",") -> str:
    """As `names` reads them."""
    quoted = (
        '"' + name.replace('"', '""') + '"' if re.search(r'^\s|[,"\n]', name) else name for name in names
    )
    return comma.join(quoted)


def _saved(document: Document, project: FilePath | None) -> str | None:
    if not needs_project(document):
        return None
    if project is None:
        raise InputError("This fit rests on a drawing, an edit, marks or a mask: save it as a project first.")
    return os.path.realpath(project)


def _changed(value: Any) -> dict[str, Any]:
    """The fields that differ from their defaults, as plain lists and numbers."""
    default = plain.encode(type(value)(), np.ndarray.tolist)
    items = {f.name: getattr(value, f.name) for f in fields(value) if f.name != "exclude"}
    encoded = {name: plain.encode(item, np.ndarray.tolist) for name, item in items.items()}
    return {name: item for name, item in encoded.items() if item != default[name]}


def _words(document: Document) -> list[str]:
    chosen = _changed(document.reading) | _changed(document.settings) | _changed(document.style)
    if document.frames > 1:
        series = {name: getattr(document, name) for name in ("link", "traced_on", "interval")}
        chosen |= {name: value for name, value in series.items() if value != getattr(Document, name)}
        chosen.pop("page", None)
    if scale := document.scale:
        chosen |= {"pixel_size": [scale.x, scale.y], "unit": scale.unit}
    return [*_inputs(document), *_options(chosen)]


def _options(values: dict[str, Any]) -> list[str]:
    return [word for item in values.items() for word in _option(*item)]


def _inputs(document: Document) -> list[str]:
    """A folder's files are given as a pattern, if one names just them."""
    files = list(dict.fromkeys(path for path, _ in document.folder))
    if not files:
        return [str(document.source)]
    first = Path(files[0])
    for pattern in (first.with_name(re.sub(r"\d+", "*", first.stem) + first.suffix), first.parent):
        with suppress(InputError):
            if list_frames([pattern]) == frames_of(document):
                return [str(pattern)]
    return files


def _option(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield option(name if value else f"no_{name}")
    elif name in ("columns", "names"):
        yield f"{option(name)}={listed(value)}"
    elif isinstance(value, str):
        yield from [f"{option(name)}={value}"] if value.startswith("-") else [option(name), value]
    elif np.ndim(value[0] if isinstance(value, list) else value) == 0:
        yield from (option(name), *map(_word, value if isinstance(value, list) else [value]))
    else:
        for item in value:  # a point as two words, and a stroke as one
            stroke = np.ndim(item) == 2
            yield option(name)
            yield from [" ".join(",".join(map(_word, xy)) for xy in item)] if stroke else map(_word, item)


def _word(value: float | str) -> str:
    """A number has every digit, and no needless ones."""
    return str(value) if isinstance(value, int | str) else np.format_float_positional(value, trim="-")


def _joined(words: list[str]) -> str:
    if os.name != "nt":
        return shlex.join(words)
    # Braces and commas mean something to PowerShell, and ampersands to the command prompt.
    quoted = (subprocess.list2cmdline([word]) for word in words)
    return " ".join(
        f'"{word}"' if word[0] != '"' and set(word) & set("{}(),;&|<>^'") else word for word in quoted
    )
