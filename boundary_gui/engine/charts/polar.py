"""Polar coordinates, for a star-shaped outline: u is the angle from the x axis and v the radius."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import TINY, Array
from ..evidence.sample import Sample
from ..geometry import tables
from ..geometry.curves import area, centroid, length, subdivide

COLUMNS = (16, 2048)  # angles: one for each pixel of the outline, within these limits
RADII = 512  # at least this many steps to the farthest corner, and none longer than a pixel
INNERMOST = 0.1  # steps: just short of the centre, so that the outline never touches itself there
SAME = 1e-6  # pixels between the two ends of a full turn that differ only by rounding


@dataclass(frozen=True)
class Polar:
    centre: tuple[float, float]
    columns: int
    shape: tuple[int, int]  # of the lattice
    sign: int = 1
    geometry = "outline"

    @property
    def _radii(self) -> tuple[int, float]:
        """The number of radial steps, and their length."""
        farthest = float(np.hypot(*np.maximum(self.centre, np.subtract(self.shape[::-1], self.centre))))
        count = max(RADII, int(farthest) + 1)
        return count, farthest / count

    def tables(self, sample: Sample) -> tuple[Array, Array]:
        radii, step = self._radii
        sums, counts = np.zeros(self.columns * radii), np.zeros(self.columns * radii, np.int32)
        x, y = (np.arange(n) + 0.5 - middle for n, middle in zip(self.shape[::-1], self.centre))
        for part in tables.chunks(*self.shape):
            row, column = np.nonzero(sample.counts[part])
            across, down = x[column], y[part][row]
            angle = (np.arctan2(-down, -across) / (2 * np.pi) + 0.5) * self.columns
            radius = np.sqrt(across**2 + down**2) / step
            cell = angle.astype(np.intp) % self.columns * radii + radius.astype(np.intp)
            np.add.at(sums, cell, sample.sums[part][row, column].astype(float))
            np.add.at(counts, cell, sample.counts[part][row, column].astype(np.int32))
        return tables.accumulate(sums.reshape(-1, radii)), tables.accumulate(counts.reshape(-1, radii))

    def place(self, u: Array, v: Array) -> Array:
        angle = 2 * np.pi * u / self.columns
        ray = np.stack([np.cos(angle), np.sin(angle)], axis=1)
        room = np.where(ray > 0, np.subtract(self.shape[::-1], self.centre), self.centre)
        to_frame = (room / np.maximum(np.abs(ray), TINY)).min(axis=1)
        radius = np.minimum(np.maximum(v, INNERMOST) * self._radii[1], to_frame)
        return np.asarray(np.clip(self.centre + radius[:, None] * ray, 0, self.shape[::-1]))

    def curve(self, u: Array, v: Array) -> Array:
        u, _, v = subdivide(np.stack([u, np.zeros_like(u), v], axis=1), 0.5).T
        xy = self.place(u, v)
        if np.abs(xy[-1] - xy[0]).max() < SAME:
            xy = xy[:-1]
        return np.concatenate([xy, xy[:1]])[:: self.sign]


def about(rings: Sequence[Array], shape: tuple[int, int]) -> Polar:
    """Coordinates about the centroid of the largest of some closed curves, or else about the middle."""
    rows, columns = shape
    ring = max(rings, key=lambda xy: abs(area(xy)), default=None)
    if ring is None or not area(ring):
        return Polar((columns / 2, rows / 2), int(np.clip(rows + columns, *COLUMNS)), shape)
    x, y = np.clip(centroid(ring), 0.5, (columns - 0.5, rows - 0.5))
    return Polar((float(x), float(y)), int(np.clip(length(ring), *COLUMNS)), shape)
