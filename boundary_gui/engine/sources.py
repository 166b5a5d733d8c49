"""What is fitted: an image less its margins, read by the cue that the data, the marks or the user chose."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from . import learning, readings
from .base import Array, InputError
from .checks import FEWEST
from .evidence import images
from .evidence.sample import Sample
from .evidence.texture import texture
from .geometry import winding
from .geometry.curves import frame_ring
from .initial.masks import RoughMask
from .learning.strokes import OBJECT
from .readings import Interpretation
from .result import Origin
from .selection.problem import Problem
from .settings import Learned, Settings

SHARP = ("brightness", "colour")  # cues whose edge is the image's own, to a fraction of a pixel


@dataclass(frozen=True, eq=False)
class Pixels:
    """An image without what is not its scene."""

    values: Array
    planes: Array  # (rows, columns, channels)
    valid: Array | None
    ignored: tuple[readings.Margin, ...]
    _readings: dict[str, list[Interpretation]] = field(default_factory=dict, init=False)  # by geometry

    @staticmethod
    def of(values: Array, planes: Array | None, s: Settings) -> Pixels:
        valid = None if s.exclude is None else ~s.exclude
        if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
            valid = finite if valid is None else valid & finite
        planes = values[..., None] if planes is None else planes
        ignored = () if s.keep_margins else tuple(readings.find_margins(planes, _enough(valid)))
        for margin in ignored:
            valid = ~margin.pixels if valid is None else valid & ~margin.pixels
        if s.texture:
            values = texture(values, valid)
            valid = None if valid is None else valid & np.isfinite(values)
        elif (level := readings.without_scan_lines(planes, _enough(valid))) is not planes:
            values, planes = values + (level - planes).mean(axis=2), level
        return Pixels(values, planes, _enough(valid), ignored)

    @cached_property
    def sample(self) -> Sample:
        return images.sample_of(self.values, self.valid)

    def posed(self, s: Settings) -> tuple[Problem, Origin]:
        """The problem of the cue that these settings lead to. Traces, levels and texture say what to fit."""
        plain, origin = Problem(self.sample, s), Origin(self.ignored)
        if s.marks is not None or (s.like and s.like.lesson):
            return self._taught(s, origin)
        if len(s.trace) or s.levels or s.texture or any(first.exact for first in plain.first):
            return plain, origin
        pilot, name = self._mask(plain), s.like.reading if s.like and s.reading == "auto" else s.reading
        if s.geometry not in self._readings:
            self._readings[s.geometry] = readings.find_readings(self.planes, self.valid, s.geometry, pilot)
        fair = self._readings[s.geometry]
        named = [each for each in fair if name in ("auto", each.name)]
        if not named and name != "auto":
            named = readings.find_readings(self.planes, self.valid, s.geometry, pilot, name)
        if not named:
            nothing = RoughMask(np.zeros(self.sample.shape, bool), 1, 1)
            return plain if s.force else Problem(self.sample, s, nothing), replace(
                origin, others=_names(fair)
            )
        best = named[0]
        others = _names([each for each in fair if each is not best])
        origin = replace(
            origin, learned=Learned(best.name), cue=best.cue_name, doubt=best.doubt, others=others
        )
        if best.name == readings.PILOT and pilot is not None and np.array_equal(best.mask, pilot):
            return plain, origin
        cue, high = best.cue, best.mask
        if best.cue_name == "colour" and self._darker(high):  # so that the high side is still the bright one
            cue, high = -cue, ~high
        sample = self.sample if best.name == readings.PILOT else images.sample_of(cue, self.valid)
        mask = RoughMask(
            high[sample.source], best.slack, best.correlation
        )
        return Problem(sample, s, mask), replace(origin, vagueness=best.slack * (best.cue_name not in SHARP))

    def _taught(self, s: Settings, origin: Origin) -> tuple[Problem, Origin]:
        lesson = s.like.lesson if s.like else None
        if lesson is None:
            assert s.marks is not None
            lesson = learning.teach([(self.planes, self.valid, s.marks)])
        geometry = s.like.geometry if s.like and s.geometry == "auto" else s.geometry
        division = learning.divide(lesson, self.planes, self.valid, s.marks, geometry)
        edge, high = learning.edge(division), division.phases == OBJECT
        sample = images.sample_of(edge.cue, self.valid)
        mask = RoughMask(high[sample.source], edge.slack, edge.grain, trusted=True)
        learned, vagueness = Learned(lesson=lesson, geometry=geometry), edge.slack * (edge.name not in SHARP)
        origin = replace(origin, learned=learned, cue=edge.name, vagueness=vagueness, dark=self._darker(high))
        return Problem(sample, replace(s, force=True), mask), origin

    def _mask(self, problem: Problem) -> Array | None:
        """The high side of a problem's first curves, over the whole image."""
        if not problem.first:
            return None
        sample, mask = problem.sample, np.zeros(self.values.shape, bool)
        rings = winding.outlines(problem.first[0].curves, frame_ring(sample.lattice))
        mask[sample.source] = winding.fill(rings, sample.lattice, sample.shape)
        return mask

    def _darker(self, side: Array) -> bool:
        """Whether one side of a mask is darker than the other."""
        sample = self.sample
        side = side[sample.source] & sample.counts
        return bool(sample.sums.sum(where=side, dtype=float) < sample.mean * np.count_nonzero(side))


def _enough(valid: Array | None) -> Array | None:
    if valid is not None and np.count_nonzero(valid) < FEWEST:
        raise InputError("Nothing is left to fit: the pixels are excluded or missing.")
    return valid


def _names(found: list[Interpretation]) -> tuple[str, ...]:
    return tuple(each.name for each in found[: readings.MOST - 1])
