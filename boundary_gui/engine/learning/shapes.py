"""Regions from scores: a cut that obeys the marks and, as far as they allow, the geometry."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base import Array
from .cut import Direction, cut

DIRECTIONS = ((0, 1), (0, -1), (1, 1), (1, -1))
CHEAPEST = 0.1  # share of the charge on length that is paid along the strongest edge
OBEYED = 200.0  # log-odds of a marked cell: more than its whole outline can cost
TIE = 0.1  # the most that a cell's own gain adds to its share: too little to overrule a cut


@dataclass(frozen=True, eq=False)
class Constraint:
    """What every cut of one image must respect."""

    geometry: str
    marked: Array  # (phases, rows, columns)
    length: float
    sparse: bool  # whether the marks are too few to say that an unmarked piece is stray

    def cut(self, gains: Array, steps: tuple[Array, Array]) -> Array:
        """The shares of the phases, each cut against all the others."""
        charge = self.length * (CHEAPEST + 1 / (1 + steps[0] + steps[1]))
        inside, outside = self.marked[0], np.asarray(self.marked[1:].any(axis=0))
        direction = _best_direction(gains[0], inside, outside) if self.geometry == "horizon" else None
        gains = np.where(self.marked.any(axis=0), np.where(self.marked, OBEYED, -OBEYED), gains)
        gains = gains.astype(np.float32)
        if self.geometry == "outline":  # running along the frame is no way to save on length
            gains[0, [0, -1]] -= self.length
            gains[0, 1:-1, [0, -1]] -= self.length
        first = cut(gains[0], charge, direction)
        if len(gains) == 2:
            shares = np.array([first, 1 - first])
        else:  # where no phase or several claim a cell, its gains decide
            shares = np.array([first, *(cut(gain, charge) for gain in gains[1:])])
            shares += np.tanh(gains / self.length) * TIE
        if self.geometry in ("horizon", "outline"):
            region = members(shares)[0]
            whole = _without_islands(region, inside, outside, self.sparse)
            shares[:, whole & ~region] = np.eye(len(shares))[:, :1]
            shares[0, region & ~whole] = 0
            shares[1:, region & ~whole] += 1 / (len(shares) - 1)
        return shares.clip(0, 1)


def leads(scores: Array) -> Array:
    """Each phase's score less the best of the others'."""
    return np.array([own - np.delete(scores, k, axis=0).max(axis=0) for k, own in enumerate(scores)])


def members(shares: Array) -> Array:
    """(phases, rows, columns): whether a phase has the largest share of a cell."""
    largest = shares == shares.max(axis=0)
    for k in range(1, len(shares)):  # a tie goes to the first
        largest[k] &= ~largest[:k].any(axis=0)
    return np.asarray(largest)


def _best_direction(gain: Array, inside: Array, outside: Array) -> Direction | None:
    """Where the object lies if it is a horizon; None if no horizon has these cells inside and outside."""

    def from_object(cells: Array, direction: Direction) -> Array:
        axis, sign = direction
        return np.moveaxis(cells, axis, 0)[::-sign]

    def allowed(direction: Direction) -> bool:
        return not (
            np.logical_or.accumulate(from_object(outside, direction)) & from_object(inside, direction)
        ).any()

    def worth(direction: Direction) -> float:
        return float(from_object(gain, direction).cumsum(axis=0).max(axis=0, initial=0).sum())

    return max(filter(allowed, DIRECTIONS), key=worth, default=None)


def _without_islands(region: Array, inside: Array, outside: Array, largest: bool) -> Array:
    """The region without its unmarked pieces and holes.

    The largest piece of a side stays as well if `largest` is set, or if that side has no marks.
    """
    for marked in (inside, outside):
        pieces, count = ndimage.label(region)
        kept = np.zeros(count + 1, bool)
        kept[pieces[marked]] = True
        if largest or not marked.any():
            kept[np.bincount(pieces[region], minlength=1).argmax()] = True
        region = ~(region & kept[pieces])
    return region
