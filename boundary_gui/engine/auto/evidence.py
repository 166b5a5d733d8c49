"""From pixels to a strip of log-likelihoods, with the levels that hold beside each column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..charts.tube import Tube
from .light import Light
from .pixels import Pixels
from .sites import P, Strip
from .smooth import lay_out

SHARPEST = 25.0  # most that a pixel's squared contrast over variance counts for: beyond it the model errs more
BLUR = 0.06  # how much nearer the midpoint, in contrasts, the pixels on a blurred edge lie than others do


@dataclass(frozen=True, eq=False)
class Evidence:
    pixels: Pixels
    light: Light
    variances: tuple[float, float]  # on the low and the high side, of a long sum, per pixel
    grain: float  # about how many pixels wide one independent sample is
    bandwidth: float  # about how far a rough curve may be off
    adapt: bool  # whether the levels may differ from the light's, where the pixels beside a curve insist

    @property
    def squares_per_nat(self) -> float:
        """How much the sum of squared residuals falls for each nat gained."""
        low, high = np.array(self.light.means)[:, None]
        contrast = np.maximum(high - low, 1e-6)
        return float((2 * contrast / self._ratio(low, contrast)[0])[0])

    def strip(self, tube: Tube, reach: float, cells: int) -> Strip:
        """The gains of `cells` steps to each side, out to `reach`."""
        block = 1 << int(np.log2(max(min(1.3 * self.bandwidth, 8), 1)))
        rows, columns, u, v = tube.pixels(self.pixels.unit.shape, reach, block)
        keep = np.abs(v) < reach * (1 - 1e-6)
        if self.pixels.valid is not None:
            keep &= self.pixels.valid[rows, columns]
        u, v, y = u[keep], v[keep], self.pixels.unit[rows[keep], columns[keep]].astype(np.float32)
        low, contrast = self._levels(tube, u, v, y)
        slope, middle, limit = (a.astype(np.float32) for a in self._ratio(low, contrast))
        step, width = reach / cells, 2 * cells + 1
        rise = y - middle[u]
        if not self.pixels.binary:
            rise = np.clip(rise, -limit[u], limit[u])
        place = (v / step + (cells + 1)).astype(np.intp) + u * width
        gain = np.bincount(place, rise, len(tube.xy) * width).reshape(-1, width).astype(np.float32).cumsum(axis=1)
        blurred = not self.pixels.binary and _blurred(v, (y - low[u]) / contrast[u])
        if blurred and step < 0.75:
            # Grey values on a blurred edge place it between pixels, which their signs alone cannot.
            from scipy import ndimage

            gain = ndimage.gaussian_filter1d(gain, 0.5 / step, mode="nearest", truncate=2.5)
        return Strip((gain[:, cells : cells + 1] - gain) * slope[:, None], step)

    def _levels(self, tube: Tube, u: Array, v: Array, y: Array) -> tuple[Array, Array]:
        """The low level and the contrast at each column."""
        low, contrast = self.light.at(*tube.xy.T)
        if not self.adapt:
            return low, contrast
        margin = min(self.bandwidth, float(np.abs(v).max(initial=0)) / 3)
        kind = u * 3 + (v > -margin) + (v > margin)
        count, total = (np.bincount(kind, w, 3 * len(low)).reshape(-1, 3).T[::2] for w in (None, y))
        window = lay_out(tube).window(np.ceil((P.get("lw", 16) + 8 * self.bandwidth) / tube.spacing).astype(int)[tube.curve])
        sides = []
        for level, n, summed, variance in zip((low, low + contrast), count, total, self.variances):
            seen = window(n) + 1e-9
            off = window(summed - n * level) / seen
            # Kept only beyond four standard errors, so that a good global level is not traded for a noisy one.
            chance = 16 * variance / (seen * (window.last - window.first))
            sides.append(level + P.get("adapt", 1) * off * np.maximum(1 - chance / (off**2 + 1e-30), 0))
        step = np.maximum(sides[1] - sides[0], 0.2 * contrast)
        return (sides[0] + sides[1] - step) / 2, step

    def _ratio(self, low: Array, contrast: Array) -> tuple[Array, Array, Array]:
        """A pixel's log-likelihood ratio as slope * (value - middle), and how far from there a value can count."""
        dark, bright = np.sqrt(self.variances)
        if self.pixels.binary:
            a = np.clip(low, 1e-3, 0.997)
            b = np.clip(low + contrast, a + 1e-3, 0.999)
            slope = np.log(b * (1 - a) / (a * (1 - b)))
            inflation = sum(self.variances) / float(np.mean(a * (1 - a) + b * (1 - b)))
            return slope / (inflation if inflation > 1.3 else 1), np.log((1 - a) / (1 - b)) / slope, slope
        # Quasi-likelihood, with a spread that is linear in the mean: exact for speckle, close for photons.
        ratio = float(np.clip(bright / dark, 1 / 3, 3)) + 1e-4
        variance = max(dark * bright, max(self.variances) / 3)
        share = (ratio * np.log(ratio) / (ratio - 1) - 1) / (ratio - 1)
        sharpness = contrast**2 / variance
        # Where single pixels tell the sides apart, only blur matters, and the edge is at half height.
        share = 0.5 + (share - 0.5) / (1 + (sharpness / P.get("fade", 4)) ** 2)
        return np.minimum(sharpness, P.get("sharp", SHARPEST)) / contrast, low + share * contrast, contrast / 2 + 4 * max(dark, bright)


def _blurred(v: Array, height: Array) -> bool:
    near, between = np.abs(v) < 1, np.minimum(np.abs(height), np.abs(height - 1))
    return bool(near.any() and not near.all() and between[near].mean() - between[~near].mean() > BLUR)
