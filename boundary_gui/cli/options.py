"""A parser whose refusals are one sentence, and options made from the fields of a dataclass."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from types import UnionType
from typing import Any, NoReturn, get_args, get_origin, get_type_hints

from ..engine.base import InputError
from ..files.command import option

OVERWRITE = "replace files that Boundary did not write"


class Parser(argparse.ArgumentParser):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._negative_number_matcher = re.compile(r"-[.,]?\d")  # or -1e3 and -0,5 are taken for options
        self.opened: list[str] = []  # files that options have read, which no export may replace

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def opening(self, read: Callable[[str], object]) -> Callable[[str], object]:
        """The type of an option whose value `read` makes from a file."""

        def convert(path: str) -> object:
            self.opened.append(path)
            try:
                return read(path)
            except InputError as error:  # argparse would put "invalid value" in place of its reason
                raise argparse.ArgumentTypeError(error) from error

        return convert


def add_fields(parser: Any, kind: type, helps: Mapping[str, str], **special: Mapping[str, Any]) -> None:
    """An option for each field, typed as it is annotated unless `special` gives its arguments."""
    for name, hint in get_type_hints(kind).items():
        arguments = special[name] if name in special else _arguments(hint)
        parser.add_argument(option(name), default=argparse.SUPPRESS, help=helps.get(name), **arguments)


def given(options: argparse.Namespace, kind: Any) -> dict[str, Any]:
    """The fields of the dataclass `kind` that the user set."""
    values = {field.name: getattr(options, field.name) for field in fields(kind) if field.name in options}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _arguments(hint: Any) -> dict[str, Any]:
    origin, parts = get_origin(hint), get_args(hint)
    if hint is bool:
        return {"action": argparse.BooleanOptionalAction}
    if origin is UnionType:
        return _arguments(parts[0])
    if origin is tuple:
        return _arguments(parts[0]) | {"nargs": "+" if parts[-1] is ... else len(parts)}
    if origin is Sequence:
        return _arguments(parts[0]) | ({"action": "append"} if get_origin(parts[0]) else {"nargs": "+"})
    return {"type": number if hint is float else hint, "metavar": "NAME" if hint is str else "N"}


def number(text: str) -> float:
    return float(text.replace(",", "."))
