"""What the pixels say of the two sides: the log-likelihood ratio of a value, given the levels beside it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from .light import NO_CONTRAST, Light
from .noise import LEAST_VARIANCE, balance
from .sample import Sample

SHARPEST = 25.0  # the most that a pixel's squared contrast over variance counts for: then the model errs more
CERTAINTY = 1e-3  # no likelihood trusts a probability nearer than this to 0 or 1
OVERDISPERSED = 1.3  # times the binomial variance, beyond which binary pixels are taken to be correlated
UNEQUAL = 3  # the most that one side's spread is taken to exceed the other's
WILD = 4  # standard deviations beyond either level, where a value stops counting for more
GAUSSIAN_SPAN = 2 * np.sqrt(np.pi)  # standard deviations: the width of the box that averages noise as well
# To each side of a first curve; set on simulated scenes.
REACH_BANDWIDTHS, REACH_BLURS, REACH_PIXELS = 4, 2, 3


@dataclass(frozen=True, eq=False)
class Evidence:
    sample: Sample
    light: Light
    variances: tuple[float, float]  # on the low and the high side, of a long sum, per value
    grain: float  # about how many pixels wide one independent sample is
    bandwidth: float  # of the smoothing that tells the sides apart: about how far a first curve may be off
    adapt: bool = True  # whether the pixels beside a curve may overrule the light's levels
    whitening: float = 0.0  # as in `NoiseProfile`
    blur: float = 0.0  # how soft the edges are, in pixels
    level: bool = False  # whether the sides were seen to be level, so that far pixels speak for near ones
    cut: float | None = None  # for labels, the chance at which a soft edge is cut

    @property
    def reach(self) -> float:
        """How far from a first curve its edge is sought."""
        return REACH_BANDWIDTHS * self.bandwidth + REACH_PIXELS + (REACH_BLURS + self.level) * self.blur

    @property
    def squares_per_nat(self) -> float:
        """How much the sum of squared residuals falls for each nat gained."""
        low, high = np.array(self.light.means)[:, None]
        contrast = np.maximum(high - low, NO_CONTRAST)
        return float((2 * contrast / self.ratio(low, contrast)[0])[0])

    def ratio(self, low: Array, contrast: Array, excess: float = 1) -> tuple[Array, Array, Array]:
        """A value's log-likelihood ratio as slope * (value - middle), and the most that gap counts for.

        It is exact for binary data and Wedderburn's quasi-likelihood for grey, whose scatter is `excess`
        times the noise's.
        """
        dark, bright = np.sqrt(self.variances)
        if self.sample.binary:
            a = np.clip(low, CERTAINTY, 1 - 2 * CERTAINTY)
            b = np.clip(low + contrast, a + CERTAINTY, 1 - CERTAINTY)
            slope = np.log(b * (1 - a) / (a * (1 - b)))
            dispersion = sum(self.variances) / float(np.mean(a * (1 - a) + b * (1 - b)))
            middle = np.log((1 - a) / (1 - b)) / slope
            return slope / (dispersion if dispersion > OVERDISPERSED else 1), middle, slope
        sharpness = contrast**2 / max(dark * bright, max(self.variances) / UNEQUAL)
        share = balance(float(np.clip(bright / dark, 1 / UNEQUAL, UNEQUAL)))
        slope = np.minimum(sharpness / excess, SHARPEST) / contrast
        return slope, low + share * contrast, contrast / 2 + WILD * max(dark, bright)

    def variance(self, height: Array) -> Array:
        """Of values whose mean is at this height between the levels: as for counts, or else for labels."""
        dark, bright = np.maximum(self.variances, max(*self.variances, LEAST_VARIANCE) / UNEQUAL**2)
        mixing = self.sample.binary * np.ptp(self.light.means) ** 2 * height * (1 - height)
        return np.asarray(dark + (bright - dark) * height + mixing)

    def soft_slope(self, contrast: Array, excess: float, blur: float) -> Array:
        """As the slope of `ratio`, for least squares across a soft edge.

        Least squares find the half height of any symmetric step, however the noise depends on the mean.
        """
        sharpness = contrast**2 / (excess * self.variance(np.array(0.5)))
        return np.asarray(np.minimum(sharpness, SHARPEST * (1 + GAUSSIAN_SPAN * blur)) / contrast)
