"""From first curves to tubes that are centred on the edge: fit splines, move the tubes there, fit again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..base import Array
from ..geometry import winding
from ..geometry.clipping import clip, untangle
from ..geometry.curves import area, frame_ring
from ..geometry.tube import STEP, Facing, Tube, around
from ..initial.first import FirstCurves
from ..progress import report
from ..solvers import spline
from ..solvers.spline import Penalty, Spline
from . import likelihood
from .likelihood import Section
from .profile import LEVEL, Profile

# The passes start supple and even, which forgives a wiggly first curve. The last blends a spline that can
# turn corners with one that is best on analytic curves.
CENTRING = ([Penalty(2, 4)], [Penalty(3, 6, 6, 1.0)])
FINAL = [Penalty(2, 6, 4, 0.5), Penalty(4, 8, 8, 1.0)]
SETTLED = 0.25  # pixels: a pass that moves the curves by less is the last
PROGRESS = 0.2  # of a whole fit: the first curves, and each of these passes

COLUMNS = 9  # for each degree of freedom; more gains nothing, and so work follows detail rather than length
FEWEST_FREEDOM = 7  # degrees that columns are made for, so that simple curves' families can be told apart
STRIP_CELLS = 400_000  # that a strip is kept to
CELLS = (12, 80)  # the least and the most on each side of a column
FLATTEST = 0.25  # least cosine of a horizon's slope for the image's own columns to suit it better than a tube
EASINGS = 8  # of a tube, for each squared spacing of the detail that is to go
LOOKS = 4  # at an edge, each twice as wide as the last
CLUTTER = 10  # times the noise: a scatter beside an edge that no wider look will explain
GLANCE = 3  # easings of a tube that is made only to look at a curve's slope or its edge's softness
FIRST_SPACING, FIRST_WIDTH = 0.7, 1.5  # of the first pass's columns and its smoothing, in bandwidths
CURVE_ERROR = 0.7  # bandwidths by which a first curve is off
SPECK = 8 * np.pi  # blurs of outline: a disc too small for its middle to be clear of the edge
WHITENED = 4  # times finer that a sharp edge is seen in correlated noise, once that is whitened


@dataclass(frozen=True, eq=False)
class Bundle:
    """Curves that share their evidence and one tube. The arrays hold a length in pixels for each curve."""

    first: FirstCurves
    curves: Sequence[Array]
    spacing: Array  # of the columns
    width: Array  # of the smoothing
    spread: Array  # of the curve's error
    facing: Facing | None  # if the image's own columns serve as the tube's
    seen: Array | None = None  # the pixels in view, if not all are
    _finer: dict[int, tuple[Tube, Section]] = field(default_factory=dict, init=False)

    def unrolled(self, octave: int = 0) -> tuple[Tube, Section]:
        """The tube and its strip, with the columns halved so many times, but no finer than the grain."""
        if octave not in self._finer:
            evidence = self.first.evidence
            # A soft edge holds no detail finer than its blur.
            easing = 1 + round(EASINGS * (evidence.blur / _first_spacing(self.first)) ** 2)
            spacing = np.maximum(self.spacing / 2**octave, evidence.grain)
            tube = (
                around(self.curves, spacing, self.facing).eased(0 if self.facing else easing).over(self.seen)
            )
            cells = int(np.clip(STRIP_CELLS / 2 / len(tube.xy), *CELLS))
            self._finer[octave] = (
                tube,
                likelihood.section(self.first, tube, evidence.reach, cells, self.error),
            )
        return self._finer[octave]

    @property
    def error(self) -> float:
        """About how far the curves are off."""
        return float(np.median(self.spread))

    def fitted(self, penalties: Sequence[Penalty]) -> Spline:
        tube, strip = self.unrolled()
        return spline.fit(tube, strip, self.spread, self.width / tube.spacing, penalties)

    @cached_property
    def spline(self) -> Spline:
        return self.fitted(FINAL)

    def clipped(self, rows: Array) -> Array:
        return clip(rows, self.first.evidence.sample.lattice, self.first.snap)


def centred(first: FirstCurves, seen: Array | None, force: bool) -> Bundle | None:
    """The curves moved on to their edges. None if they all shrink away, unless they are `force`d to stay."""
    first = _attuned(first)
    scale, spacing, ones = _scale(first), _first_spacing(first), np.ones(len(first.curves))
    gentle = (
        first.facing
        and (around(first.curves, 2 * scale + 2).eased(GLANCE).normal @ first.facing).min() > FLATTEST
    )
    lengths = spacing * ones, FIRST_WIDTH * scale * ones, max(scale, 1) / 2 * ones
    start = Bundle(first, first.curves, *lengths, first.facing if gentle else None, seen)
    if first.exact:
        return start
    bundle = replace(start)  # a copy, whose strip is freed with it
    frame = first.evidence.sample.lattice
    inside = sum(map(area, winding.outlines(first.curves, frame_ring(frame))))
    # Offsets mean little where a curve bends more tightly than they are long, as noise makes a first one do.
    for _ in range(0 if gentle else 2):
        report()
        tube = around(bundle.curves, spacing).eased(round(EASINGS * (scale / spacing) ** 2))
        bundle = replace(bundle, curves=[bundle.clipped(xy) for xy in tube.drawn(tube.xy, np.inf, 0)])
    # A front must still cross the frame; a stroke must not grow.
    beyond = 2 * STEP if first.snap == np.inf else 0
    for done, penalties in enumerate(CENTRING, 1):
        report(PROGRESS * done)
        tube, found = bundle.unrolled()[0], bundle.fitted(penalties)
        drawn = tube.drawn(tube.at(found.mean), max(STEP, scale), beyond)
        if not (kept := untangle([bundle.clipped(xy) for xy in drawn], frame, inside)):
            return start if force else None
        # Light that fits badly makes regions, and a blurred edge specks, which the local levels may undo.
        suspect = first.evidence.light.uneven | (tube.sizes * tube.spacing < SPECK * first.evidence.blur)
        spurious = suspect & (bundle.unrolled()[1].leads(tube, first.evidence.sample.n) < 0)
        kept = [(k, xy) for k, xy in kept if not spurious[k]] or kept
        source = [index for index, _ in kept]
        wanted = tube.spacing * tube.sizes / (COLUMNS * np.maximum(found.dimension, FEWEST_FREEDOM))
        spread = np.sqrt(tube.sums(found.variance) / tube.sizes)
        lengths = wanted[source], (found.width * tube.spacing)[source], spread[source]
        bundle = Bundle(first, [xy for _, xy in kept], *lengths, bundle.facing, seen)
        if np.mean(found.mean**2) < SETTLED**2:
            break
    report(PROGRESS * (len(CENTRING) + 1))
    return bundle


def _scale(first: FirstCurves) -> float:
    return max(first.evidence.bandwidth, first.evidence.blur / 2)


def _first_spacing(first: FirstCurves) -> float:
    return max(FIRST_SPACING * _scale(first), first.evidence.grain)


def glance(first: FirstCurves) -> Profile:
    """The edge's profile round the first curves. A wide one is seen from further off, if plain there."""
    evidence, looks = first.evidence, []
    for width in 2 ** np.arange(LOOKS):
        tube = around(first.curves, width * (2 * evidence.bandwidth + 2)).eased(2)
        reach, error = width * 2 * (evidence.reach + 2), CURVE_ERROR * max(evidence.bandwidth, 1)
        looks.append(seen := likelihood.measured(evidence, tube, reach, error))
        if not seen.cut_short or seen.excess > CLUTTER or 2 * reach > min(evidence.sample.shape) / 2:
            break
    return seen if seen.excess < LEVEL else looks[0]


def _attuned(first: FirstCurves) -> FirstCurves:
    """The first curves with evidence that knows how soft their edges are."""
    if first.exact:
        return first
    blur = (profile := glance(first)).blur
    evidence = replace(first.evidence, blur=blur, level=profile.excess < LEVEL)
    if blur < 1:
        evidence = replace(evidence, grain=max(evidence.grain / WHITENED, 1))
    else:
        evidence = replace(evidence, grain=max(evidence.grain, round(blur / 2)), whitening=0)
    # A hand may pass anywhere on the slope of a soft edge. So may marks' division, but where the sides are
    # not level, it says better than any half height where the user's object ends.
    if first.corridor and (first.snap < np.inf or evidence.level):
        first = replace(first, corridor=replace(first.corridor, half=first.corridor.half + blur))
    return replace(first, evidence=evidence)
