"""Undoable edits, stored as the difference between two documents."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtGui import QUndoCommand

from ...engine.base import Array

Step = Callable[[Any], Any]


@dataclass(frozen=True, eq=False)
class _Patch:
    """Rewrites one box of an image, so that a stroke costs the history its own size, not the picture's."""

    box: tuple[slice, slice]
    values: Array

    def __call__(self, image: Array) -> Array:
        image = image.copy()
        image[self.box] = self.values
        return image


def difference(old: Any, new: Any) -> Step:
    """A function that makes `new` from `old`, and keeps only what differs between them."""
    if is_dataclass(new) and type(old) is type(new):
        pairs = {
            each.name: (getattr(old, each.name), getattr(new, each.name)) for each in fields(new) if each.init
        }
        steps = {name: difference(a, b) for name, (a, b) in pairs.items() if a is not b}
        return lambda value: replace(value, **{name: f(getattr(value, name)) for name, f in steps.items()})
    images = all(isinstance(each, np.ndarray) and each.ndim == 2 for each in (old, new))
    if images and old.shape == new.shape and old.dtype == new.dtype:
        changed = old != new
        rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else np.s_[:0, :0]
        return _Patch(box, new[box].copy())
    return lambda _: new


class Edit(QUndoCommand):
    """One step of the history. Edits of the same `gesture`, such as one drag of a slider, merge."""

    def __init__(
        self, text: str, old: Any, new: Any, apply: Callable[[Step, bool], None], gesture: object
    ) -> None:
        super().__init__(text)
        self.forward, self.backward = difference(old, new), difference(new, old)
        self.apply, self.gesture = apply, gesture
        self._first = [new]

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if self.gesture is None or not isinstance(other, Edit) or other.gesture is not self.gesture:
            return False
        forward, backward, then, back = self.forward, self.backward, other.forward, other.backward
        self.forward, self.backward = (lambda v: then(forward(v))), (lambda v: backward(back(v)))
        return True

    def redo(self) -> None:
        self.apply((lambda _: self._first.pop()) if self._first else self.forward, True)

    def undo(self) -> None:
        self.apply(self.backward, False)
