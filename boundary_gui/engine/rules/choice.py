"""What a rule returns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array

TIE = 1e-13  # scores closer than this differ only by rounding, and the smaller model wins


@dataclass(frozen=True, eq=False)
class Choice:
    loss: Array
    penalty: Array
    reason: str  # ends a sentence that begins with the model
    constant: float | None = None
    trained: Array | None = None  # the loss on the training part, if `loss` is that on the rest
    shaped: bool = False  # whether the penalty is the constant times the ladder's shape
    note: str = ""

    @property
    def scores(self) -> Array:
        return np.asarray(self.loss + self.penalty)

    @property
    def best(self) -> int:
        return int(np.argmax(self.scores <= self.scores.min() + TIE))
