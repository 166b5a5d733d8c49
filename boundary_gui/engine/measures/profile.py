"""A curve unrolled: where it lies, with its band, against the distance along it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..geometry.curves import arc
from ..result import Curve
from .scale import PIXELS, Scale


@dataclass(frozen=True, eq=False)
class Profile:
    quantity: str  # "distance from the centre" for a closed curve, else the coordinate across it, "x" or "y"
    along: Array
    value: Array
    low: Array | None = None
    high: Array | None = None


def profile(curve: Curve, scale: Scale = PIXELS) -> Profile:
    lines = np.array([curve.xy, *(() if curve.band is None else curve.band)]) * (scale.x, scale.y)
    if curve.closed:
        along = arc(lines[0])
        centre = np.diff(along) @ (lines[0, 1:] + lines[0, :-1]) / (2 * along[-1])
        quantity, values = "distance from the centre", np.linalg.norm(lines - centre, axis=2)
    else:
        run = lines[0, -1] - lines[0, 0]
        main = int(np.abs(run).argmax())
        lines = lines if run[main] > 0 else lines[:, ::-1]
        along, quantity, values = arc(lines[0]), "yx"[main], lines[..., 1 - main]
    band = () if curve.band is None else (values.min(axis=0), values.max(axis=0))
    return Profile(quantity, along, values[0], *band)
