"""Dataclasses as JSON values and back, by following their annotations."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..engine.base import Array

hints = cache(get_type_hints)


def options(hint: Any) -> tuple[Any, ...]:
    """The types that a union allows."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def encode(value: Any, store: Callable[[Array], Any]) -> Any:
    """`store` gives the JSON value that stands for an array."""
    if is_dataclass(value):
        items = {field.name: encode(getattr(value, field.name), store) for field in fields(value)}
        return {"type": type(value).__name__, **items}
    if isinstance(value, np.ndarray):
        return store(value)
    if isinstance(value, list | tuple):
        return [encode(item, store) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def decode(value: Any, hint: Any, fetch: Callable[[str], Array]) -> Any:
    """The value of type `hint`. `fetch` gives a stored array by its name. No other class is ever built."""
    for option in options(hint):
        kind, parts = get_origin(option) or option, get_args(option)
        if is_dataclass(kind) and isinstance(kind, type):
            if isinstance(value, dict) and value.get("type") == kind.__name__:
                names = value.keys() - {"type"}
                return kind(**{name: decode(value[name], hints(kind)[name], fetch) for name in names})
        elif kind is np.ndarray:
            if isinstance(value, str | list):
                return fetch(value) if isinstance(value, str) else np.array(value, float)
        elif kind in (tuple, Sequence):
            if isinstance(value, str):  # an array, given for a pair
                value = fetch(value).tolist()
            if isinstance(value, list):
                each = parts[:1] * len(value) if kind is Sequence or parts[-1] is ... else parts
                return tuple(decode(item, part, fetch) for item, part in zip(value, each, strict=True))
        elif kind in (NoneType, bool, int, float, str) and type(value) in (
            kind,
            int if kind is float else kind,
        ):
            return value
    raise ValueError(f"unexpected value {str(value)[:40]}")
