"""What is fitted of an image: its pixels, less those that are excluded, missing or not its scene."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from . import readings
from .base import Array, Frame, InputError
from .checks import FEWEST
from .evidence import images
from .evidence.sample import Sample
from .evidence.texture import texture
from .readings import Interpretation
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Pixels:
    """An image without what is not its scene, cut down to the `box` round the rest."""

    values: Array
    planes: Array  # (rows, columns, channels)
    valid: Array | None
    box: images.Box
    ignored: tuple[readings.Margin, ...] = ()  # over the whole image
    fair: dict[str, list[Interpretation]] = field(
        default_factory=dict, init=False
    )  # its readings, by geometry

    @staticmethod
    def of(values: Array, planes: Array | None, s: Settings, scan: Frame | None = None) -> Pixels:
        whole = Pixels(
            values, values[..., None] if planes is None else planes, None, images.box_of(None, values.shape)
        )
        valid = None if s.exclude is None else ~s.exclude
        if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
            valid = finite if valid is None else valid & finite
        image = whole._within(valid)
        if not s.keep_margins:
            image = image._without(_round_scan(scan, values.shape, image.box), values.shape)
            image = image._without(readings.find_margins(image.planes, image.valid), values.shape)
        if s.texture:
            image = replace(image, values=texture(image.values, image.valid))
            return image._within(np.isfinite(image.values))
        level = readings.without_scan_lines(image.planes, image.valid)
        if level is image.planes:
            return image
        return replace(image, values=image.values + (level - image.planes).mean(axis=2), planes=level)

    def _without(self, margins: list[readings.Margin], shape: tuple[int, ...]) -> Pixels:
        """The margins lie over the box, in an image of this shape."""
        if not margins:
            return self
        ignored = tuple(replace(each, pixels=np.zeros(shape, bool)) for each in margins)
        for placed, margin in zip(ignored, margins):
            placed.pixels[self.box] = margin.pixels
        kept = ~np.any([each.pixels for each in margins], axis=0)
        return replace(self._within(kept), ignored=(*self.ignored, *ignored))

    def _within(self, kept: Array | None) -> Pixels:
        if kept is None:
            return self
        valid = kept if self.valid is None else kept & self.valid
        if np.count_nonzero(valid) < FEWEST:
            raise InputError("Nothing is left to fit: the pixels are excluded or missing.")
        box = images.box_of(valid, valid.shape)
        rows, columns = (
            slice(old.start + new.start, old.start + new.stop) for old, new in zip(self.box, box)
        )
        left = None if valid[box].all() else np.ascontiguousarray(valid[box])
        return replace(
            self, values=self.values[box], planes=self.planes[box], valid=left, box=(rows, columns)
        )

    @cached_property
    def sample(self) -> Sample:
        return images.sample_of(self.values, self.valid, self.box)

    def darker(self, side: Array) -> bool:
        """Whether one side of a mask is darker than the other."""
        sample = self.sample
        side = side & sample.counts
        return bool(sample.sums.sum(where=side, dtype=float) < sample.mean * np.count_nonzero(side))


def _round_scan(scan: Frame | None, shape: tuple[int, ...], box: images.Box) -> list[readings.Margin]:
    """What lies in the box but outside the scan, if anything does."""
    if scan is None:
        return []
    left, top, right, bottom = map(int, scan)
    outside = np.ones(shape, bool)
    outside[top:bottom, left:right] = False
    return [readings.Margin("data bar", outside[box])] if outside[box].any() else []
