"""The blurred step that best fits the mean section across an edge."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ..base import TINY, Array

BLURS = np.r_[TINY, np.geomspace(0.1, 100, 120)]  # that are tried, in pixels
PLATEAU = 2.5  # blurs from the edge, beyond which a side shows its level
SHIFTS = np.linspace(-0.6, 0.6, 9)  # of a step that are tried, in blurs
CLEAR = 3  # nats that one or two more parameters must gain: noise does so about once in twenty

# Set on simulated scenes and real images.
FAINTEST = 0.2  # of the contrast that was expected: a measured one is kept above this
NARROWEST = 3  # pixels to each side, that a step is fitted to
TOLERANCE = 0.05  # of its rise, by which a step may miss an edge whose blur is not Gaussian
OWN_ERROR = 0.9  # times its standard error: the blur that a curve's own error can give a sharp edge
SOFT = 2  # nats by which a blur must beat a sharp edge


class Step(NamedTuple):
    """Heights count from the low level that was expected, in units of the contrast that was."""

    foot: float
    rise: float
    blur: float
    slope: float  # of the ground under it

    def at(self, offsets: Array) -> Array:
        height = special.ndtr(offsets / np.float32(self.blur + TINY))
        return np.asarray(self.foot + self.rise * height + self.slope * offsets)


@dataclass(frozen=True, eq=False)
class Readings:
    """The mean height at each offset from the curves, and its precision."""

    offsets: Array
    heights: Array
    precision: Array
    reach: float

    def jump(self, step: Step) -> float:
        """The offset of the likeliest sharp edge between a step's levels."""
        below = np.cumsum(self.precision * (self.heights - step.foot - step.rise / 2))
        return float(self.offsets[below.argmin()])

    def within(self, reach: float) -> Readings:
        near = np.abs(self.offsets) < reach
        return Readings(self.offsets[near], self.heights[near], self.precision[near], reach)

    def misfit(self, step: Step) -> float:
        """In nats."""
        return float(self.precision @ (self.heights - step.at(self.offsets)) ** 2) / 2

    def fit(self, may_slope: bool) -> tuple[Step, Readings]:
        """The step, and the widest part that it describes: other edges and ramps may lie further off."""
        step = self._best(may_slope)
        if (
            may_slope
            and self.reach >= 2 * NARROWEST
            and (near := self.within(self.reach / 2)).precision.any()
        ):
            rival, part = near.fit(may_slope)
            allowed = 2 * CLEAR + (TOLERANCE * rival.rise) ** 2 * part.precision.sum() / 2
            # The curves may still lie off a soft edge's half height, which is no fault of the step.
            shifted = (replace(part, offsets=part.offsets + shift * step.blur) for shift in SHIFTS)
            levels_off = rival.blur < part._blurs[-2:][0]  # or else it is only the middle of a wider edge
            if levels_off and min(each.misfit(step) for each in shifted) - part.misfit(rival) > allowed:
                return rival, part
        return step, self

    def levels_off(self, step: Step) -> bool:
        """Whether a step is a whole edge, and not just the middle of one that is wider than the readings."""
        return bool(step.blur < self._blurs[-2:][0] and 2 * self.reach * step.slope < step.rise)

    def _best(self, may_slope: bool) -> Step:
        """A ground that slopes across the curves would pass for a wide blur."""
        level = self._least_squares(False)
        sloping = self._least_squares(True) if may_slope else level
        return sloping if self.misfit(level) - self.misfit(sloping) > CLEAR else level

    @property
    def _blurs(self) -> Array:
        """Those that leave both levels in sight."""
        return np.asarray(
            BLURS[: max(np.searchsorted(BLURS, np.abs(self.offsets[[0, -1]]).min() / PLATEAU), 1)]
        )

    def _least_squares(self, sloping: bool) -> Step:
        blurs = self._blurs
        steps, share = special.ndtr(self.offsets / blurs[:, None]), self.precision / self.precision.sum()
        centre = share @ self.offsets
        ground = np.array([np.ones(len(share)), sloping * (self.offsets - centre)])
        dual = ground * share / ((ground**2 @ share)[:, None] + TINY)
        shapes = steps - steps @ dual.T @ ground
        products, squares = shapes @ (share * self.heights), shapes**2 @ share + TINY
        best = int((products / np.sqrt(squares)).argmax())
        rise = max(products[best] / squares[best], FAINTEST)
        # The curves may lie a little off the step's middle, which must not pass for a change of level.
        shift = np.exp(-((self.offsets / blurs[best]) ** 2) / 2) * (best > 0)
        apart = shift - shift @ dual.T @ ground
        rest = self.heights - rise * steps[best]
        level, slope = dual @ (rest - shift * (apart @ (share * rest)) / (apart**2 @ share + TINY))
        return Step(*map(float, (level - slope * centre, rise, blurs[best], slope)))

    def believed(self, step: Step, error: float) -> tuple[Step, float]:
        """The step round curves with no `error` of their own, and the nats that its blur gains."""
        # Fourth powers leave whole a blur well above that error, since fitting hides as much as it adds.
        soft = step._replace(blur=max(step.blur**4 - (OWN_ERROR * error) ** 4, 0) ** 0.25)
        if (nats := self.misfit(step._replace(blur=0)) - self.misfit(soft)) > SOFT:
            return soft, nats
        # On a sharp edge the expected levels have no bias, and they rest on more pixels.
        kept = 1 - CLEAR / max(self.misfit(step._replace(foot=0, rise=1)) - self.misfit(step), CLEAR)
        return Step(kept * step.foot, 1 + kept * (step.rise - 1), 0, step.slope), 0
