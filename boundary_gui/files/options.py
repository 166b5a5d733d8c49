"""Command-line options made from the fields of a dataclass, and the values that they can name."""

from __future__ import annotations

import argparse
import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np

from ..engine.base import Array, InputError
from ..engine.lessons import MOST_PHASES
from ..engine.settings import Learned
from . import plain
from .command import option
from .picture import Picture
from .project import load_project
from .readers import read
from .readers.text import read_curves
from .teaching import taught


def add_fields(parser: Any, kind: type, helps: Mapping[str, str], **special: dict[str, Any]) -> None:
    """An option for each field, typed as it is annotated unless `special` gives its arguments."""
    for name, hint in plain.hints(kind).items():
        arguments = special[name] if name in special else _arguments(plain.options(hint)[0])
        parser.add_argument(option(name), default=argparse.SUPPRESS, help=helps.get(name), **arguments)


def given(options: argparse.Namespace, kind: type) -> dict[str, Any]:
    """The fields of `kind` that the user set."""
    values = {name: getattr(options, name) for name in plain.hints(kind) if name in options}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _arguments(hint: Any) -> dict[str, Any]:
    parts = get_args(hint)
    if hint is bool:
        return {"action": argparse.BooleanOptionalAction}
    if get_origin(hint) is np.ndarray:
        return {"type": mask, "metavar": "MASK"}
    if get_origin(hint) is tuple:
        return _arguments(parts[0]) | {"nargs": "+" if parts[-1] is ... else len(parts)}
    if get_origin(hint) is Sequence:
        if get_origin(parts[0]) is np.ndarray:
            return {"type": strokes, "metavar": "STROKE", "action": "extend"}
        return _arguments(parts[0]) | ({"action": "append"} if get_origin(parts[0]) else {"nargs": "+"})
    return {"type": number if hint is float else hint, "metavar": "NAME" if hint is str else "N"}


def number(text: str) -> float:
    return float(text.replace(",", "."))


def names(text: str) -> tuple[str, ...]:
    return tuple(next(csv.reader([text], skipinitialspace=True), ()))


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
        raise argparse.ArgumentTypeError(
            f"{path} must be a grey image with the values 1 on the object, 2 on the rest, "
            f"3 to {MOST_PHASES} on any further phases, and 0 elsewhere."
        )
    return np.asarray(values, np.uint8)


def learned(path: str) -> Learned:
    """How a project's image is fitted."""
    from ..engine.fitting import Fitter

    try:
        document = taught(load_project(path))
        return Fitter(document.sample, document.colours, scan=document.scan).fit(document.settings).learned
    except InputError as error:
        raise argparse.ArgumentTypeError(error) from error


def _picture(path: str) -> Picture:
    try:
        picture = read(path)
    except InputError as error:
        raise argparse.ArgumentTypeError(error) from error
    if not isinstance(picture, Picture):
        raise argparse.ArgumentTypeError(f"{path} holds points, not a mask.")
    return picture


def strokes(text: str) -> list[Array]:
    """Curves, from "x,y x,y ..." or from a CSV file with the columns x, y and, for several curves, curve."""
    try:
        if not re.fullmatch(r"[-+.,;\seE\d]*", text):
            return read_curves(Path(text))
        return [np.array(re.findall(r"[^,;\s]+", text), float).reshape(-1, 2)]
    except InputError as error:
        raise argparse.ArgumentTypeError(error) from error
    except ValueError:
        raise argparse.ArgumentTypeError('A stroke is pairs of numbers: "x,y x,y ...".') from None
