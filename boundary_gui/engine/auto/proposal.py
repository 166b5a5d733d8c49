"""What a family offers for one curve."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import planar
from ..base import Array
from ..charts.tube import Tube

Z = 1.96  # standard deviations to each edge of a 95% band
STEP = 1.5  # pixels between the vertices of a drawn curve


@dataclass(frozen=True, eq=False)
class Proposal:
    family: str
    note: str  # what the curve is, in the user's words
    size: int
    dimension: float
    gain: float  # log-likelihood, less the tube's own centre line's
    held_out: float  # the same, with each column predicted from the others
    charge: float  # nats for what the held-out score cannot see: choices made on all the columns
    rows: Array  # at each vertex: x and y of the curve, then of its band's low and high edge
    area_variance: float
    breaks: Array | None = None

    @property
    def merit(self) -> float:
        return self.held_out - self.charge


def outline(tube: Tube, middle: Array, low: Array, high: Array) -> list[Array]:
    """`Proposal.rows` of each curve, from offsets in a tube."""
    return tube.trace(np.hstack([tube.at(middle), tube.at(low), tube.at(high)]), STEP, 2 * STEP)


def exact(xy: Array) -> Proposal:
    """An outline that is known to the pixel, so that the edge lies within half a pixel of it."""
    half = np.gradient(xy, axis=0)[:, ::-1] * (-1, 1)
    half *= 0.45 / (np.hypot(*half.T)[:, None] + 1e-12)
    if planar.is_closed(xy):
        half[-1] = half[0]
    rows = np.hstack([xy, xy - half, xy + half])
    return Proposal("rough", "the exact outline", len(xy) - 1, len(xy) - 1, 0, 0, 0, rows, len(xy) / 12)
