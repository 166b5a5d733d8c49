"""From pixels to a strip of log-likelihoods, with the levels that hold beside each column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base import Array
from ..charts.tube import Tube
from ..progress import report
from .light import Light
from .noise import balance
from .pixels import Pixels
from .sites import Strip, lay_out

# The most that a pixel's squared contrast over variance counts for: beyond it the model errs more.
SHARPEST = 25.0
BLUR = 0.06  # how much nearer the midpoint, in contrasts, the pixels on a blurred edge lie than others do
TEXTURE = 2.0  # times the noise's variance, beyond which the scatter beside a curve weakens its evidence
WALL = 2.0  # nats per bandwidth


@dataclass(frozen=True, eq=False)
class Evidence:
    pixels: Pixels
    light: Light
    variances: tuple[float, float]  # on the low and the high side, of a long sum, per pixel
    grain: float  # about how many pixels wide one independent sample is
    bandwidth: float  # about how far a rough curve may be off
    adapt: bool = True  # whether the pixels beside a curve may overrule the light's levels
    whitening: float = 0.0  # as `Noise.whitening`
    stretch: float = 8.0  # how far along a curve its levels are pooled, in bandwidths of at least two pixels
    leash: tuple[Tube, float] | None = None  # a curve, and how far from it the fit may go
    blur: float = 0.0  # how soft the edges are, in pixels

    @property
    def reach(self) -> float:
        """How far from a rough curve its edge is sought."""
        return 4 * self.bandwidth + 3 + self.blur

    @property
    def squares_per_nat(self) -> float:
        """How much the sum of squared residuals falls for each nat gained."""
        low, high = np.array(self.light.means)[:, None]
        contrast = np.maximum(high - low, 1e-6)
        return float((2 * contrast / self._ratio(low, contrast)[0])[0])

    def strip(self, tube: Tube, reach: float, cells: int, beside: float = 0) -> Strip:
        """The gains of `cells` steps to each side, out to `reach`. `beside` limits where levels are read."""
        block = 1 << round(np.log2(np.clip(1.2 * self.bandwidth, 1, 8)))
        rows, columns, u, v = tube.pixels(self.pixels.unit.shape, reach, block)
        report()
        keep = np.abs(v) < reach * (1 - 1e-6)
        wall = 0 if tube.way else self._wall(tube, u, v, reach, cells)
        if self.pixels.valid is not None:
            keep &= self.pixels.valid[rows, columns]
        rows, columns, u, v = rows[keep], columns[keep], u[keep], v[keep]
        y = self.pixels.unit[rows, columns].astype(np.float32)
        report()
        near = np.abs(v) < beside if beside else np.s_[:]
        low, contrast, excess = self._levels(tube, u[near], v[near], y[near])
        blur = 0.0 if self.pixels.binary else self._blur(v[near], ((y - low[u]) / contrast[u])[near])
        slope, middle, limit = (a.astype(np.float32) for a in self._ratio(low, contrast, excess, blur > 0))
        report()
        step, width = reach / cells, 2 * cells + 1
        rise = y - middle[u]
        if not self.pixels.binary:
            rise = np.clip(rise, -limit[u], limit[u])
        if self.whitening:
            rise -= self.whitening * self.pixels.laplacian(rows, columns)
        place = (v / step + (cells + 1)).astype(np.intp) + u * width
        gain = (
            np.bincount(place, rise, len(tube.xy) * width)
            .reshape(-1, width)
            .astype(np.float32)
            .cumsum(axis=1)
        )
        if blur > step / 2:  # the likelihood of a soft edge is that of a sharp one, blurred alike
            gain = ndimage.gaussian_filter1d(gain, blur / step, mode="nearest", truncate=2.5)
        return Strip((gain[:, cells : cells + 1] - gain) * slope[:, None] - wall, step, blur)

    def _wall(self, tube: Tube, u: Array, v: Array, reach: float, cells: int) -> Array:
        """Nats against passing the leash, or a column's last pixel, where another stretch is nearer."""
        room = np.zeros((2, len(tube.xy)), np.float32)
        np.maximum.at(room[0], u, -v)
        np.maximum.at(room[1], u, v)
        tips = tube.at((room + 1.5) * [[-1], [1]])
        room[((tips < 0) | (tips > self.pixels.frame[2:])).any(axis=2)] = reach
        offsets = np.linspace(-reach, reach, 2 * cells + 1, dtype=np.float32)
        past = np.maximum(offsets - room[1, :, None], -offsets - room[0, :, None]) - 0.5
        wall = np.maximum(past, 0) * (WALL / max(self.bandwidth, 1))
        if self.leash:
            (anchor, slack), (x, y) = self.leash, tube.xy.T
            _, away, _ = anchor.coordinates(x, y, anchor.nearest(x, y, np.inf, 1), 0)
            # Steeper than any pixels can pull.
            wall += np.maximum(np.abs(away[:, None] + offsets) - slack, 0) * SHARPEST * tube.spacing[0]
        return np.asarray(wall)

    def _blur(self, v: Array, height: Array) -> float:
        """The width of the Gaussian that softens the edge, from pixels' heights between levels 0 and 1."""
        near = np.abs(v) < 1
        if near.all() or not near.any():
            return 0.0
        # On either side, a softened step falls short of the sharp one by its width over sqrt(2 pi).
        cell = (np.abs(v) * 2).astype(np.intp)
        short = np.bincount(cell, np.where(v > 0, 1 - height, height)) / np.maximum(np.bincount(cell), 1)
        seen = np.sqrt(2 * np.pi) * np.minimum.accumulate(short).clip(0, 0.5).sum() / 2
        # The curve's own error softens it too. Below a pixel, only in-between values tell the two apart.
        width = np.sqrt(max(seen**2 - (0.7 * max(self.bandwidth, 1)) ** 2, 0))
        between = np.minimum(np.abs(height), np.abs(height - 1))
        usual = between[~near].mean()
        return max(float(width), 0.5 * float(usual < 0.2 and between[near].mean() > usual + BLUR))

    def _levels(self, tube: Tube, u: Array, v: Array, y: Array) -> tuple[Array, Array, float]:
        """The low level and the contrast at each column, and how far the scatter exceeds the noise."""
        low, contrast = self.light.at(*tube.xy.T)
        if not self.adapt:
            return low, contrast, 1.0
        margin = float(np.abs(v).max(initial=0)) / 4  # nearer pixels may be on the wrong side
        kind = u * 3 + (v > -margin) + (v > margin)
        count, total = (np.bincount(kind, w, 3 * len(low)).reshape(-1, 3).T[::2] for w in (None, y))
        layout = lay_out(tube)
        window = layout.window(
            np.ceil((self.stretch * (2 + self.bandwidth)) / tube.spacing).astype(int)[tube.curve]
        )
        short = layout.window(
            np.ceil(2 * (self.grain + self.bandwidth) / tube.spacing).astype(int)[tube.curve]
        )
        sides, scatter = [], []
        for level, n, summed, variance in zip((low, low + contrast), count, total, self.variances):
            seen = window(n) + 1e-9
            off = window(summed - n * level) / seen
            # Kept only beyond four standard errors, so as not to trade a good global level for a noisy one.
            chance = 16 * variance / (seen * window.size)
            sides.append(level + off * np.maximum(1 - chance / (off**2 + 1e-30), 0))
            some = short(n)
            scatter.append(
                (short(summed - n * sides[-1]) ** 2 * short.size / (variance * some + 1e-30))[some > 0]
            )
        # The median of a squared standard Gaussian is 0.455.
        squares = np.concatenate([*scatter, np.zeros(8)])
        excess = max(float(np.median(squares)) / 0.455 / TEXTURE, 1)
        step = np.maximum(sides[1] - sides[0], 0.2 * contrast)
        return (sides[0] + sides[1] - step) / 2, step, excess

    def _ratio(
        self, low: Array, contrast: Array, excess: float = 1, soft: bool = False
    ) -> tuple[Array, Array, Array]:
        """A pixel's log-likelihood ratio as slope * (value - middle), and the most that gap counts for."""
        dark, bright = np.sqrt(self.variances)
        if self.pixels.binary:
            a = np.clip(low, 1e-3, 0.997)
            b = np.clip(low + contrast, a + 1e-3, 0.999)
            slope = np.log(b * (1 - a) / (a * (1 - b)))
            inflation = sum(self.variances) / float(np.mean(a * (1 - a) + b * (1 - b)))
            return slope / (inflation if inflation > 1.3 else 1), np.log((1 - a) / (1 - b)) / slope, slope
        variance = max(dark * bright, max(self.variances) / 3)
        share = balance(float(np.clip(bright / dark, 1 / 3, 3)))
        sharpness = contrast**2 / variance
        # A soft edge lies at half height, wherever single pixels can tell the sides apart.
        share = 0.5 + (share - 0.5) / (1 + soft * (sharpness / 4) ** 2)
        return (
            np.minimum(sharpness / excess, SHARPEST) / contrast,
            low + share * contrast,
            contrast / 2 + 4 * max(dark, bright),
        )
