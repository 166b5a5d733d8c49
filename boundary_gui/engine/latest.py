"""Keeping a step's result until what it depends on changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")


class Latest(Generic[T]):
    """The last result of one step, kept for as long as what it depends on stays the same."""

    def __init__(self) -> None:
        self._kept: tuple[tuple[Any, ...], T] | None = None

    def get(self, given: tuple[Any, ...], work: Callable[[], T]) -> T:
        if self._kept is None or not _same(self._kept[0], given):
            self._kept = None  # frees its memory before more is taken
            self._kept = given, work()
        return self._kept[1]


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return one is other or np.array_equal(one, other)
    return bool(one == other)
