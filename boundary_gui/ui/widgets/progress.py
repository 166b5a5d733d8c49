"""The bar that shows how far long work has come."""

from __future__ import annotations

from PySide6.QtWidgets import QProgressBar

PROGRESS_STEPS = 1000


class Progress(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False, maximum=0)
        self.setAccessibleName("Progress")

    def follow(self, done: float | None, *_: object) -> None:
        self.setMaximum(0 if done is None else PROGRESS_STEPS)
        self.setValue(round(PROGRESS_STEPS * (done or 0)))
