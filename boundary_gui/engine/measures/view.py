"""The field of view: the image less its cropped or missing margins.

Curves run on through those margins to the frame, but nothing there was seen, so it is not measured.
An excluded patch with data all round it is bridged by the fit, and stays in view.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import planar
from ..base import Array


@dataclass(frozen=True, eq=False)
class View:
    across: Array  # (2, rows): the first and the last valid column of each row
    down: Array  # (2, columns): likewise the rows of each column

    @staticmethod
    def of(valid: Array | None) -> View | None:
        """None if the whole image is in view."""
        if valid is None or (valid[[0, -1]].all() and valid[:, [0, -1]].all()):
            return None
        return View(_ends(valid), _ends(np.ascontiguousarray(valid.T)))

    def holds(self, x: Array, y: Array) -> Array:
        column = np.clip(x.astype(int), 0, self.down.shape[1] - 1)
        row = np.clip(y.astype(int), 0, self.across.shape[1] - 1)
        (left, right), (top, bottom) = self.across[:, row], self.down[:, column]
        return np.asarray((left <= column) & (column <= right) & (top <= row) & (row <= bottom))

    def part(self, xy: Array) -> Array:
        """The steps along a curve that are in view."""
        fine = planar.subdivide(xy, 0.5)
        return np.asarray(np.diff(fine, axis=0)[self.holds(*((fine[1:] + fine[:-1]) / 2).T)])

    def beyond(self, rings: list[Array]) -> tuple[int, Array]:
        """How many pixels inside the outlines are out of view, and the sum of their centres."""
        (x0, y0), (x1, y1) = np.floor(rings[0].min(axis=0)), np.ceil(rings[0].max(axis=0))
        x, y = np.arange(x0, x1) + 0.5, np.arange(y0, y1) + 0.5
        lost = ~self.holds(x[None], y[:, None])
        if lost.any():
            lost &= planar.fill(rings, (x0, y0, x1, y1), (len(y), len(x)))
        return int(lost.sum()), np.array([lost.sum(axis=0) @ x, lost.sum(axis=1) @ y])


def _ends(valid: Array) -> Array:
    first, last = valid.argmax(axis=1), valid.shape[1] - 1 - valid[:, ::-1].argmax(axis=1)
    return np.array([first, np.where(valid.any(axis=1), last, -1)])
