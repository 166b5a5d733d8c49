"""Dataclasses as JSON values."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ..engine.base import Array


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
