"""What a classifier may know of a cell: its brightness, colour, texture and direction, at three scales."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..base import Array, InputError
from ..geometry.blur import blur
from ..geometry.surface import extend
from ..geometry.tables import chunks
from ..lessons import Exposure
from ..progress import report
from .cells import shrink

# The width of the Gaussian, in cells, over which a level is averaged, and a texture, which needs more.
SCALES = {"fine": (0.0, 0.8), "medium": (1.5, 2.0), "coarse": (4.0, 5.2)}
TAIL = 0.002  # share of the pixels at each end that is left out of the range, so that hot ones do not set it
OVERSHOOT = 1.0  # ranges by which a pixel may lie outside the range, so that small objects keep their lead
DRIFT = 0.1  # of the range, and twice that of the noise, within which an exposure counts as unchanged
DARK = 0.05  # of the range; added to the brightness under a colour ratio, which black leaves undefined
QUIET = 1e-5, 1e-6  # squared slopes between pixels and between cells that rounding to 8 bits gives
CALM = 0.7  # cells of smoothing before a slope is taken: the least that makes it alike in all directions
UNSEEN = 1e-4  # the weight of an ignored cell, so that a mean far from any other is still defined


@dataclass(frozen=True, eq=False)
class Cues:
    """An image on a common scale, and its features on cells of `side` pixels, computed when asked for."""

    planes: list[Array]
    valid: Array | None
    side: int
    exposure: Exposure
    _features: dict[str, list[Array]] = field(default_factory=dict)

    @cached_property
    def grey(self) -> Array:
        return self.planes[0] if len(self.planes) == 1 else np.asarray(sum(self.planes) / len(self.planes))

    @cached_property
    def roughness(self) -> Array:
        """At each pixel, half the sum of its squared steps to its four neighbours."""
        padded, total = np.pad(self.grey, 1, mode="reflect"), np.empty_like(self.grey)
        for part in chunks(*total.shape):
            band = padded[part.start : part.stop + 2]
            down, across = np.diff(band[:, 1:-1], axis=0) ** 2, np.diff(band[1:-1], axis=1) ** 2
            total[part] = (down[1:] + down[:-1] + across[:, 1:] + across[:, :-1]) / 2
        return total

    @cached_property
    def channels(self) -> list[Array]:
        return [shrink(plane, self.side) for plane in self.planes]

    @cached_property
    def calm(self) -> list[Array]:
        return [blur(channel, CALM) for channel in self.channels]

    @cached_property
    def brightness(self) -> Array:
        return np.asarray(sum(self.channels) / len(self.channels))

    @cached_property
    def seen(self) -> Array:
        """The share of each cell's pixels that is valid."""
        return np.ones_like(self.brightness) if self.valid is None else shrink(self.valid, self.side)

    def features(self, names: tuple[str, ...]) -> list[Array]:
        """The maps of features such as "fine texture". One name may stand for several maps, or for none."""
        for name in names:
            if name not in self._features:
                self._features[name] = self._measure(*name.split())
        return [feature for name in names for feature in self._features[name]]

    def smooth(self, cells: Array, width: float) -> Array:
        """The Gaussian mean of the valid cells nearby."""
        if self.valid is None:
            return blur(cells, width)
        weight = self.seen + UNSEEN
        return np.asarray(blur(cells * weight, width) / blur(weight, width))

    @cached_property
    def _tensor(self) -> tuple[Array, Array, Array, Array]:
        """The energy of slopes between pixels and between cells, and the latter's two directed parts."""
        down, across = (
            ndimage.correlate1d(sum(self.calm) / len(self.calm), [-0.5, 0, 0.5], axis) for axis in (0, 1)
        )
        return shrink(self.roughness, self.side), down**2 + across**2, across**2 - down**2, 2 * down * across

    def _measure(self, scale: str, cue: str) -> list[Array]:
        level, texture = SCALES[scale]
        if cue == "brightness":
            return [self.smooth(self.brightness, level)]
        if cue == "colour":
            light = self.brightness.clip(0) + DARK
            return [self.smooth((channel - self.brightness) / light, level) for channel in self.channels[1:]]
        if cue == "texture":
            return [
                np.log(self.smooth(energy, texture) + least) for energy, least in zip(self._tensor, QUIET)
            ]
        energy = np.exp(self.features((f"{scale} texture",))[1])
        return [self.smooth(part, texture) / energy for part in self._tensor[2:]]


def usable(planes: Array, valid: Array | None) -> Array | None:
    """The pixels that are valid and finite, or None if all are."""
    finite = np.isfinite(planes).all(axis=2) if planes.dtype.kind == "f" else np.ones(planes.shape[:2], bool)
    valid = np.asarray(finite if valid is None else valid & finite)
    if not valid.any():
        raise InputError("The image has no pixels to learn from.")
    return None if valid.all() else valid


def read(planes: Array, valid: Array | None, side: int, taught: Exposure | None = None) -> Cues:
    """Scale an image by its own range, so that a lesson holds under another exposure.

    One that has the `taught` noise, within the taught range, keeps that range: a phase may just be missing.
    """
    valid = usable(planes, valid)
    if valid is not None:  # an ignored pixel copies the nearest valid one, and so makes no edge
        report()
        planes = extend(planes, valid)
    sample = planes[::side, ::side]
    if valid is not None and valid[::side, ::side].any():
        sample = sample[valid[::side, ::side]]
    low, high = map(float, np.quantile(sample.astype(float), [TAIL, 1 - TAIL]))
    if low == high:
        low, high = float(planes.min()), float(planes.max())
    steps = np.abs(np.diff(planes[::side].astype(float), axis=1))
    steps = steps if valid is None else steps[valid[::side, 1:]]
    exposure = low, high, float(steps.mean()) if steps.size else 0.0
    if taught and _unchanged(exposure, taught):
        exposure = low, high, _ = taught
    scaled = []
    for plane in np.moveaxis(planes, 2, 0):
        report()
        scaled.append(((plane - low) / (high - low or 1)).clip(-OVERSHOOT, 1 + OVERSHOOT).astype(np.float32))
    return Cues(scaled, valid, side, exposure)


def _unchanged(own: Exposure, taught: Exposure) -> bool:
    (low, high, noise), (floor, ceiling, usual) = own, taught
    slack = DRIFT * (ceiling - floor)
    return floor - slack <= low and high <= ceiling + slack and abs(noise - usual) <= 2 * DRIFT * usual
