"""The fits and the outcomes of a series that are kept, so that no frame is fitted twice."""

from __future__ import annotations

import math
import threading
from collections import OrderedDict
from typing import Generic, TypeVar

from ...engine.result import Fit
from ..document import Document
from ..outcome import Outcome

T = TypeVar("T")
MOST_FITS = 200  # kept whole: each holds its candidates' curves, which can come to megabytes
MOST_PIXELS = 200_000_000  # of their frames together, since each may hold masks of that size
RECIPES = 8  # whose outcomes are kept for every frame, so that undoing a change costs no fit


class Recent(Generic[T]):
    """The values that were last used, by key. Any thread may use it."""

    def __init__(self, room: int) -> None:
        self._room, self._lock, self._values = room, threading.Lock(), OrderedDict[str, T]()

    def get(self, key: str) -> T | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def put(self, key: str, value: T | None) -> None:
        with self._lock:
            if value is not None:
                self._values[key] = value
            if len(self._values) > self._room:
                self._values.popitem(last=False)


class Memory:
    """What has been fitted, by a digest of all that it depends on. So nothing in it can be stale."""

    def __init__(self, document: Document) -> None:
        self.fits = Recent[Fit](min(MOST_FITS, MOST_PIXELS // math.prod(document.shape or (1,)) + 1))
        self.outcomes = Recent[Outcome](RECIPES * max(document.frames, len(document.outcomes), MOST_FITS))
        for key, outcome in document.outcomes.items():
            self.outcomes.put(key, outcome)
