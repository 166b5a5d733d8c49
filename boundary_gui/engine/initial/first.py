"""What every source of first curves returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import Array
from ..evidence.light import Light
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..geometry.locating import Locator
from ..geometry.tube import Facing


@dataclass(frozen=True, eq=False)
class Corridor:
    """Where a stroke lets its curve go: a stronger edge nearby must not draw it off."""

    centre: Locator
    half: float  # its half width, in pixels


@dataclass(frozen=True, eq=False)
class FirstCurves:
    """Rough curves that share their evidence."""

    curves: Sequence[Array]
    evidence: Evidence
    facing: Facing | None = None  # if there is one curve, and it may be a horizon
    corridor: Corridor | None = None
    snap: float = np.inf  # how near the frame an open curve must stop to be led on to it
    exact: bool = False  # whether the image has no noise, and these curves hold just its pixels

    def over(self, tosses: Sample) -> FirstCurves:
        """The same curves, over tosses of a coin that are to be followed as closely as may be."""
        light = Light.even(tosses.shape, 0, 1)
        evidence = replace(self.evidence, sample=tosses, light=light, adapt=False, whitening=0, cut=0.5)
        return replace(self, evidence=replace(evidence, variances=(0, 0)), exact=False)
