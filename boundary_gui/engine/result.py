"""What a fit returns.

x runs right and y down; pixel (row r, column c) covers [c, c + 1] x [r, r + 1].
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import planar
from .base import Array, Frame
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model's best fit."""

    family: str
    size: int  # pieces, corners, knots, cells a side, leaves or hidden units
    dimension: float
    contrast: float  # mean squared residual
    score: float = np.nan  # what the rule minimised
    xy: Array | None = field(default=None, repr=False)  # its curve, if its family fits one
    degree: int | None = None  # of a polynomial, or the order of a net's differences
    reach: int | None = None  # the bound on a net's differences
    penalty: float = np.nan  # the part of the score that the rule added
    shape: float = np.nan  # the `penalty` rule's penalty at a constant of 1
    error: float = np.nan  # share of the fitted labels that it gets wrong; NaN on grey data
    held_out: float = np.nan  # its loss on data that it did not see, if the rule held any out
    trained: float = np.nan  # the same loss on the data that it did see
    note: str = ""  # what the curve is, in words, where family and size do not say


@dataclass(frozen=True, eq=False)
class Curve:
    """One boundary. The high level lies on the side of (-dy, dx), to the right on an image.

    A closed curve ends where it starts. An open one ends on the frame, unless it was traced.
    """

    xy: Array = field(repr=False)
    closed: bool
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)
    chosen: Candidate | None = None
    band: Array | None = field(default=None, repr=False)  # (2, N, 2): the 95% band's low and high edge
    area_error: float | None = None  # standard error of the signed area between the curve and the truth
    breaks: Array | None = field(default=None, repr=False)  # (M, 2): where its pieces meet


@dataclass(frozen=True, eq=False)
class Fit:
    """The boundary found in an image, or among labelled points."""

    curves: tuple[Curve, ...]
    levels: tuple[float, float]
    geometry: str  # "horizon", "outline" or "regions": as found, when it was left to the data
    frame: Frame
    shape: tuple[int, int]  # rows and columns of `mask` and `band`, which tile the frame
    settings: Settings = field(repr=False)
    summary: str  # one plain sentence: what was chosen and why
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)
    chosen: Candidate | None = None
    mean: Callable[[Array, Array], Array] | None = field(default=None, repr=False)  # a classifier's own
    constant: float | None = None  # the penalty constant in force, whether given or found
    cut: float | None = None  # for points, where `mean` classifies: it does even if no curve divides them
    valid: Array | None = field(default=None, repr=False)  # the pixels that were fitted, if not all were
    # Under uneven light, the midpoint of the levels over the grid of these x and these y.
    midway: Callable[[Array, Array], Array] | None = field(default=None, repr=False)

    @property
    def found(self) -> bool:
        return bool(self.curves)

    @cached_property
    def rings(self) -> list[Array]:
        """The high side's outlines, closed along the frame. Shells have positive area, holes negative."""
        return planar.rings([curve.xy for curve in self.curves], self.frame)

    @cached_property
    def bright(self) -> bool:
        """Whether the object is the high side. Unless told, it is the side that holds less of the frame."""
        if self.settings.side != "auto":
            return self.settings.side == "bright"
        return self.geometry == "horizon" or planar.share_of_frame(self.rings, self.frame) <= 0.5

    @cached_property
    def object_rings(self) -> list[Array]:
        """As `rings`, for the object."""
        if self.bright:
            return self.rings
        return planar.rings([curve.xy[::-1] for curve in self.curves], self.frame)

    @cached_property
    def mask(self) -> Array:
        """The pixels whose centres lie on the high side."""
        return planar.fill(self.rings, self.frame, self.shape)

    @cached_property
    def band(self) -> Array:
        """The pixels whose centres lie inside the pointwise 95% band."""
        bands = [curve.band for curve in self.curves if curve.band is not None]
        ribbons = [np.concatenate([low, high[::-1], low[:1]]) for low, high in bands]
        return planar.fill(ribbons, self.frame, self.shape)

    def predict(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Whether each point lies on the high side."""
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        if self.mean and self.cut is not None:
            return self.mean(x, y) > self.cut
        return planar.contains(self.rings, self.frame, x, y)

    def probability(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The fitted mean at each point, in the data's units."""
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        if self.mean:
            return self.mean(x, y)
        return np.where(self.predict(x, y), self.levels[1], self.levels[0])

    def confidence(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The probability that each point lies on the high side, as the band implies it."""
        from scipy import spatial, special

        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        high = self.predict(x, y)
        banded = [np.hstack([c.xy, *c.band]) for c in self.curves if c.band is not None]
        if not banded:
            return high.astype(float)
        dense = np.concatenate([planar.subdivide(rows, 0.5) for rows in banded])
        reach = np.linalg.norm(dense[:, 2:].reshape(-1, 2, 2) - dense[:, None, :2], axis=2) + 1e-9
        distance, nearest = spatial.KDTree(dense[:, :2]).query(
            np.stack([x, y], -1), distance_upper_bound=3 * reach.max() + 1
        )
        z = 1.96 * distance / reach[np.minimum(nearest, len(dense) - 1), high.astype(int)]
        return np.asarray(special.ndtr(np.where(high, z, -z)))
