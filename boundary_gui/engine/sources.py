"""What is fitted: an image less its margins, read by the cue that the data, the marks or the user chose."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from . import learning, objects, readings
from .base import Array, Frame, InputError
from .checks import FEWEST
from .evidence import images
from .evidence.mirror import Mirror
from .evidence.sample import Sample
from .evidence.texture import texture
from .geometry.surface import rim
from .initial.masks import RoughMask
from .readings import Interpretation
from .result import Origin
from .selection.problem import Problem
from .settings import Learned, Settings

START_SLACK = 3.0  # pixels by which another tool's outline is taken to be off
SHARP = ("brightness", "colour")  # cues whose edge is the image's own, to a fraction of a pixel


@dataclass(frozen=True, eq=False)
class Pixels:
    """An image without what is not its scene, cut down to the `box` round the rest."""

    values: Array
    planes: Array  # (rows, columns, channels)
    valid: Array | None
    box: images.Box
    ignored: tuple[readings.Margin, ...] = ()  # over the whole image
    _readings: dict[str, list[Interpretation]] = field(default_factory=dict, init=False)  # by geometry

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

    def posed(self, s: Settings) -> list[tuple[Problem, Origin]]:
        """One problem, unless three or more phases are marked."""
        geometry = s.like.geometry if s.like and s.geometry == "auto" else s.geometry
        plain = replace(s, geometry={"objects": "regions", "layers": "layers"}.get(geometry, s.geometry))
        if s.start is not None:
            return [self._started(plain, s.start[self.box], apart=geometry == "objects")]
        steered = s.taught or s.only_traced or s.levels or geometry not in ("auto", "objects")
        if not (steered or self.sample.binary) and objects.is_label_image(self.values):
            drawing = images.sample_of(self.values > 0, self.valid, self.box)
            return [(Problem(drawing, plain), self._parted(Origin(self.ignored), self.values, True))]
        posed = self._taught(plain) if s.taught else [self._read(plain)]
        return [self._objects(*posed[0], s)] if geometry == "objects" and len(posed) == 1 else posed

    def _parted(self, origin: Origin, labels: Array, bright: bool) -> Origin:
        corner = self.box[1].start, self.box[0].start
        lines = shapely.transform(objects.borders(labels), lambda xy: xy + corner)
        return replace(origin, bright=bright, borders=lines)

    def _started(self, s: Settings, start: Array, apart: bool) -> tuple[Problem, Origin]:
        """The problem of another tool's outlines. Its labels part the objects, if it has any."""
        inside = start > 0
        bright = not self._darker(inside)
        mask = RoughMask(inside == bright, START_SLACK, 1, trusted=True)
        unlabelled = start[inside].min(initial=start.max()) == start.max()
        labels = objects.told_apart(inside) if apart and unlabelled else start
        return Problem(self.sample, replace(s, force=True), mask), self._parted(
            Origin(self.ignored), labels, bright
        )

    def _objects(self, problem: Problem, origin: Origin, s: Settings) -> tuple[Problem, Origin]:
        """The problem of the single objects in another's regions."""
        sample, noise = problem.sample, problem.noise
        origin = replace(origin, learned=replace(origin.learned, geometry="objects"))
        high = (
            sample.inside([xy for first in problem.first for xy in first.curves]) if problem.first else None
        )
        if noise is None or high is None or not 0 < high[sample.counts].mean() < 1:
            return problem, origin
        side = s.like.side if s.like and s.side == "auto" else s.side
        bright = s.taught or (side == "bright" if side != "auto" else bool(rim(high).mean() <= 0.5))
        if sample.binary or s.taught or s.only_traced or s.levels or origin.cue not in SHARP:
            return problem, self._parted(origin, objects.told_apart(high == bright), bright)
        sign = 1 if bright else -1
        found = objects.extents(sign * sample.sums, high == bright, sample.counts, noise.variance)
        # With its domes levelled, an object's half height is where it was found to end.
        levelled = replace(
            sample, sums=(sample.sums - sign * found.excess).astype(np.float32) * sample.counts
        )
        mask = RoughMask((found.labels > 0) == bright, 1, 1, trusted=True)
        problem = Problem(levelled, replace(problem.settings, force=True), mask)
        return problem, self._parted(origin, found.labels, bright)

    def _read(self, s: Settings) -> tuple[Problem, Origin]:
        """The problem of the cue that these settings lead to.

        Traces, layers, levels and texture say what to fit, and an image of two values has no other cue.
        """
        plain, origin = Problem(self.sample, s), Origin(self.ignored)
        if s.only_traced or s.levels or s.texture or self.sample.binary or s.geometry == "layers":
            return plain, origin
        pilot = self.sample.inside(plain.first[0].curves) if plain.first else None
        name = s.like.reading if s.like and s.reading == "auto" else s.reading
        if s.geometry not in self._readings:
            self._readings[s.geometry] = self._find(s.geometry, pilot)
        fair = self._readings[s.geometry]
        named = [each for each in fair if name in ("auto", each.name)]
        if not named and name != "auto":
            named = self._find(s.geometry, pilot, name)
            if s.reading == "auto" and not fair:  # another image's reading will divide even mere grain
                named = [each for each in named if not each.doubt]
        if not named and s.reading not in ("auto", readings.PILOT, readings.CROWD):
            known = ", ".join(repr(each.name) for each in fair) or "none"
            raise InputError(f"This image has no reading called {s.reading!r}; its fair ones are: {known}.")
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
        turn = Mirror.of(self.values, self.valid).image
        if best.name == readings.PILOT and pilot is not None and np.array_equal(turn(best.mask), pilot):
            return plain, origin
        cue, high = turn(best.cue), turn(best.mask)
        if best.cue_name == "colour" and self._darker(high):  # so that the high side is still the bright one
            cue, high = -cue, ~high
        sample = self.sample if best.name == readings.PILOT else images.sample_of(cue, self.valid, self.box)
        # Texture and lines are patchy, and would lead a free curve round every patch and out of every gap.
        mask = RoughMask(high, best.slack, best.correlation, trusted=best.cue_name not in SHARP)
        return Problem(sample, s, mask), replace(origin, vagueness=best.slack * (best.cue_name not in SHARP))

    def _find(self, geometry: str, pilot: Array | None, name: str | None = None) -> list[Interpretation]:
        """The readings, sought in the mirror so that ties fall alike however the image was flipped."""
        turn = Mirror.of(self.values, self.valid).image
        valid, pilot = (None if mask is None else turn(mask) for mask in (self.valid, pilot))
        return readings.find_readings(turn(self.planes), valid, geometry, pilot, name)

    def _taught(self, s: Settings) -> list[tuple[Problem, Origin]]:
        """A problem for each phase but the last, against those after it."""
        lesson, marks = s.like.lesson if s.like else None, None if s.marks is None else s.marks[self.box]
        if lesson is None:
            assert marks is not None
            lesson = learning.teach([(self.planes, self.valid, marks)])
        geometry = s.like.geometry if s.like and s.geometry == "auto" else s.geometry
        division = learning.divide(lesson, self.planes, self.valid, marks, geometry)
        (order, edges), learned = learning.peeling(division), Learned(lesson=lesson, geometry=geometry)
        posed: list[tuple[Problem, Origin]] = []
        for k, edge in enumerate(edges):
            high, valid = learning.among(division, order[k:], marks)
            mask = RoughMask(high, edge.slack, edge.grain, trusted=True)
            sample, whole = images.sample_of(edge.cue, valid, self.box), posed[0][0] if k else None
            vagueness, dark = edge.slack * (edge.name not in SHARP), self._darker(high)
            origin = Origin(
                self.ignored,
                learned,
                edge.name,
                vagueness=vagueness,
                dark=dark,
                phases=order[k:],
                bright=True,
            )
            posed.append((Problem(sample, replace(s, force=True), mask, whole), origin))
        return posed

    def _darker(self, side: Array) -> bool:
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


def _names(found: list[Interpretation]) -> tuple[str, ...]:
    return tuple(each.name for each in found[: readings.MOST - 1])
