"""Posing an image's problem, on the cue that the data, the marks or the user chose."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from . import learning, objects, readings
from .base import Array, InputError
from .evidence import images
from .evidence.mirror import Mirror
from .geometry.surface import rim
from .initial.masks import RoughMask
from .pixels import Pixels
from .readings import Interpretation
from .result import Origin
from .selection.problem import Problem
from .settings import Learned, Settings

START_SLACK = 3.0  # pixels by which another tool's outline is taken to be off
SHARP = ("brightness", "colour")  # cues whose edge is the image's own, to a fraction of a pixel


def posed(image: Pixels, s: Settings) -> list[tuple[Problem, Origin]]:
    """One problem, unless three or more phases are marked."""
    geometry = s.like.geometry if s.like and s.geometry == "auto" else s.geometry
    plain = replace(s, geometry={"objects": "regions", "layers": "layers"}.get(geometry, s.geometry))
    if s.start is not None:
        return [_started(image, plain, s.start[image.box], apart=geometry == "objects")]
    steered = s.taught or s.only_traced or s.levels or geometry not in ("auto", "objects")
    if not (steered or image.sample.binary) and objects.is_label_image(image.values):
        drawing = images.sample_of(image.values > 0, image.valid, image.box)
        return [(Problem(drawing, plain), _parted(image, Origin(image.ignored), image.values, True))]
    posed = _taught(image, plain) if s.taught else [_read(image, plain)]
    return [_objects(image, *posed[0], s)] if geometry == "objects" and len(posed) == 1 else posed


def _parted(image: Pixels, origin: Origin, labels: Array, bright: bool) -> Origin:
    corner = image.box[1].start, image.box[0].start
    lines = shapely.transform(objects.borders(labels), lambda xy: xy + corner)
    return replace(origin, bright=bright, borders=lines)


def _started(image: Pixels, s: Settings, start: Array, apart: bool) -> tuple[Problem, Origin]:
    """The problem of another tool's outlines. Its labels part the objects, if it has any."""
    inside = start > 0
    bright = not image.darker(inside)
    mask = RoughMask(inside == bright, START_SLACK, 1, trusted=True)
    unlabelled = start[inside].min(initial=start.max()) == start.max()
    labels = objects.told_apart(inside) if apart and unlabelled else start
    origin = _parted(image, Origin(image.ignored), labels, bright)
    return Problem(image.sample, replace(s, force=True), mask), origin


def _objects(image: Pixels, problem: Problem, origin: Origin, s: Settings) -> tuple[Problem, Origin]:
    """The problem of the single objects in another's regions."""
    sample, noise = problem.sample, problem.noise
    origin = replace(origin, learned=replace(origin.learned, geometry="objects"))
    high = sample.inside([xy for first in problem.first for xy in first.curves]) if problem.first else None
    if noise is None or high is None or not 0 < high[sample.counts].mean() < 1:
        return problem, origin
    side = s.like.side if s.like and s.side == "auto" else s.side
    bright = s.taught or (side == "bright" if side != "auto" else bool(rim(high).mean() <= 0.5))
    if sample.binary or s.taught or s.only_traced or s.levels or origin.cue not in SHARP:
        return problem, _parted(image, origin, objects.told_apart(high == bright), bright)
    sign = 1 if bright else -1
    found = objects.extents(sign * sample.sums, high == bright, sample.counts, noise.variance)
    # With its domes levelled, an object's half height is where it was found to end.
    levelled = replace(sample, sums=(sample.sums - sign * found.excess).astype(np.float32) * sample.counts)
    mask = RoughMask((found.labels > 0) == bright, 1, 1, trusted=True)
    problem = Problem(levelled, replace(problem.settings, force=True), mask)
    return problem, _parted(image, origin, found.labels, bright)


def _read(image: Pixels, s: Settings) -> tuple[Problem, Origin]:
    """The problem of the cue that these settings lead to.

    Traces, layers, levels and texture say what to fit, and an image of two values has no other cue.
    """
    plain, origin = Problem(image.sample, s), Origin(image.ignored)
    if s.only_traced or s.levels or s.texture or image.sample.binary or s.geometry == "layers":
        return plain, origin
    pilot = image.sample.inside(plain.first[0].curves) if plain.first else None
    name = s.like.reading if s.like and s.reading == "auto" else s.reading
    if s.geometry not in image.fair:
        image.fair[s.geometry] = _find(image, s.geometry, pilot)
    fair = image.fair[s.geometry]
    named = [each for each in fair if name in ("auto", each.name)]
    if not named and name != "auto":
        named = _find(image, s.geometry, pilot, name)
        if s.reading == "auto" and not fair:  # another image's reading will divide even mere grain
            named = [each for each in named if not each.doubt]
    if not named and s.reading not in ("auto", readings.PILOT, readings.CROWD):
        known = ", ".join(repr(each.name) for each in fair) or "none"
        raise InputError(f"This image has no reading called {s.reading!r}; its fair ones are: {known}.")
    if not named:
        nothing = RoughMask(np.zeros(image.sample.shape, bool), 1, 1)
        return plain if s.force else Problem(image.sample, s, nothing), replace(origin, others=_names(fair))
    best = named[0]
    others = _names([each for each in fair if each is not best])
    origin = replace(origin, learned=Learned(best.name), cue=best.cue_name, doubt=best.doubt, others=others)
    turn = Mirror.of(image.values, image.valid).image
    if best.name == readings.PILOT and pilot is not None and np.array_equal(turn(best.mask), pilot):
        return plain, origin
    cue, high = turn(best.cue), turn(best.mask)
    if best.cue_name == "colour" and image.darker(high):  # so that the high side is still the bright one
        cue, high = -cue, ~high
    sample = image.sample if best.name == readings.PILOT else images.sample_of(cue, image.valid, image.box)
    # Texture and lines are patchy, and would lead a free curve round every patch and out of every gap.
    mask = RoughMask(high, best.slack, best.correlation, trusted=best.cue_name not in SHARP)
    return Problem(sample, s, mask), replace(origin, vagueness=best.slack * (best.cue_name not in SHARP))


def _find(image: Pixels, geometry: str, pilot: Array | None, name: str | None = None) -> list[Interpretation]:
    """The readings, sought in the mirror so that ties fall alike however the image was flipped."""
    turn = Mirror.of(image.values, image.valid).image
    valid, pilot = (None if mask is None else turn(mask) for mask in (image.valid, pilot))
    return readings.find_readings(turn(image.planes), valid, geometry, pilot, name)


def _taught(image: Pixels, s: Settings) -> list[tuple[Problem, Origin]]:
    """A problem for each phase but the last, against those after it."""
    lesson, marks = s.like.lesson if s.like else None, None if s.marks is None else s.marks[image.box]
    if lesson is None:
        assert marks is not None
        lesson = learning.teach([(image.planes, image.valid, marks)])
    geometry = s.like.geometry if s.like and s.geometry == "auto" else s.geometry
    division = learning.divide(lesson, image.planes, image.valid, marks, geometry)
    (order, edges), learned = learning.peeling(division), Learned(lesson=lesson, geometry=geometry)
    posed: list[tuple[Problem, Origin]] = []
    for k, edge in enumerate(edges):
        high, valid = learning.among(division, order[k:], marks)
        mask = RoughMask(high, edge.slack, edge.grain, trusted=True)
        sample, whole = images.sample_of(edge.cue, valid, image.box), posed[0][0] if k else None
        vagueness, dark = edge.slack * (edge.name not in SHARP), image.darker(high)
        origin = Origin(
            image.ignored,
            learned,
            edge.name,
            vagueness=vagueness,
            dark=dark,
            phases=order[k:],
            bright=True,
        )
        posed.append((Problem(sample, replace(s, force=True), mask, whole), origin))
    return posed


def _names(found: list[Interpretation]) -> tuple[str, ...]:
    return tuple(each.name for each in found[: readings.MOST - 1])
