"""Exact sums over the pixels that change side when curves move, from the runs of pixels in each row.

The image is read as one long row. The work follows the curves' length, not the image's area.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Array
from . import winding

TOTALS = 1 << 20  # that a running sum keeps, at most; the pixels between two are added when asked for


class RunningSum:
    """The sum of an image's first so many pixels. None stands for an image of ones."""

    def __init__(self, image: Array | None) -> None:
        self.flat = (
            image if image is None else (image.view(np.uint8) if image.dtype == bool else image).ravel()
        )
        if self.flat is not None:
            self.block = -(-len(self.flat) // TOTALS)
            blocks = self.flat[: len(self.flat) // self.block * self.block].reshape(-1, self.block)
            self.totals = np.concatenate([[0], np.einsum("ij->i", blocks).cumsum(dtype=float)])

    def before(self, cell: Array) -> Array:
        if self.flat is None:
            return cell
        block, rest = np.divmod(cell, self.block)
        sums = self.totals[block]
        for k in range(self.block - 1):
            sums += self.flat.take(cell - rest + k, mode="clip") * (k < rest)
        return np.asarray(sums)


@dataclass(frozen=True, eq=False)
class Runs:
    """A mask, as the sorted cells at which it changes. It starts false."""

    changes: Array
    shape: tuple[int, int]

    @staticmethod
    def inside(rings: Sequence[Array], shape: tuple[int, int]) -> Runs:
        cell, turn, _ = winding.steps(rings, (0, 0, shape[1], shape[0]), shape)
        order = np.argsort(cell)
        return Runs(cell[order][np.diff(turn[order].cumsum() > 0, prepend=False)], shape)

    @staticmethod
    def of(mask: Array) -> Runs:
        changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False, append=False))
        return Runs(changes, (mask.shape[0], mask.shape[1]))

    def moved(self, images: Sequence[RunningSum], moves: Sequence[Sequence[Array]]) -> Array:
        """Each image's sum over the mask after each move, as (images, moves).

        A move is rings whose winding number is added to the mask's: a curve's new ring, and its old one
        reversed. A pixel joins the mask where that number is positive and leaves it where it is negative,
        so that a curve gains nothing by straying over another.
        """
        rows, columns = self.shape
        cell, turn, ring = winding.steps(
            [xy for move in moves for xy in move], (0, 0, columns, rows), self.shape
        )
        move = np.repeat(np.arange(len(moves)), [len(move) for move in moves])[ring]
        order = np.argsort(move * (rows * columns + 1) + cell)
        cell, move, added = cell[order], move[order], turn[order].cumsum()
        run = np.flatnonzero((added[:-1] != 0) & (cell[1:] > cell[:-1]))
        ends = np.stack([cell[run], cell[run + 1]])
        passed = np.searchsorted(self.changes, ends, "right")
        sums = []
        for image in images:
            # The mask's own running sum: that of the runs already closed, and the open one so far.
            signed = image.before(self.changes) * (np.arange(len(self.changes)) % 2 * 2 - 1)
            closed, whole = np.concatenate([[0], signed.cumsum()]), image.before(ends)
            masked = closed[passed] + whole * (passed % 2)
            change = np.where(added[run] > 0, whole[1] - whole[0], 0) - (masked[1] - masked[0])
            sums.append(closed[-1] + np.bincount(move[run], change, len(moves)))
        return np.array(sums)
