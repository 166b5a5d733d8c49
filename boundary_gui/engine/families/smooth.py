"""A cubic B-spline on m evenly spaced knots, whose control points move across the curve."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .. import planar
from ..base import Array
from ..models import Index, Model
from ..stage import Stage
from . import control
from .control import sizes as sizes

SWEEPS = 4  # each takes at least a third off the spline's distance from the points


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    return control.propose(stage, wanted, control.Kind(order=4, free=False, start=_through))


def _through(stage: Stage, curve: int, m: int) -> Array:
    """Control points whose spline nearly passes through evenly spaced points of the rough curve."""
    controls = points = control.spaced(stage.rough[curve], m)
    for _ in range(SWEEPS):
        controls = controls + points - (np.roll(controls, 1) + 4 * controls + np.roll(controls, -1)) / 6
        if not planar.is_closed(stage.rough[curve]):
            controls[[0, -1]] = points[[0, -1]]
    return controls
