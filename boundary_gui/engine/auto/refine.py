"""From rough curves to final ones: fit splines, recentre the tubes on them, and fit again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import planar, tangles
from ..base import Array
from ..charts.tube import Tube, around
from ..progress import report
from . import rivals, sites, smooth
from .evidence import Evidence
from .proposal import STEP, Proposal
from .smooth import Penalty
from .topology import Way

Fitted = list[tuple[Array, list[Proposal]]]  # each curve's rows, and what was proposed for it, best first

# The passes start supple and even, which forgives a wiggly pilot. The last blends a spline that can turn
# corners with one that is best on analytic curves.
RECENTRING = ([Penalty(2, 4)], [Penalty(3, 6, 6, 1.0)])
FINAL = [Penalty(2, 6, 4, 0.5), Penalty(4, 8, 8, 1.0)]
COLUMNS = 9  # for each degree of freedom; more gains nothing, and so work follows detail rather than length
STRIP_CELLS = 400_000  # that a strip is kept to, down to 12 on each side of a column
FLATTEST = 0.25  # least cosine of a horizon's slope for the image's own columns to suit it better than a tube


@dataclass(frozen=True, eq=False)
class Pass:
    """What one pass hands on to the next: the curves and, for each, some lengths in pixels."""

    curves: Sequence[Array]
    spacing: Array  # of the columns
    width: Array  # of the smoothing
    spread: Array  # of the curve's error


def refine(evidence: Evidence, curves: Sequence[Array], way: Way | None, snap: float) -> Fitted:
    """Fit the curves. Ends within `snap` of the frame go on to it.

    `way` points to the high side if there is one curve and it may be a horizon.
    """
    frame, area = evidence.pixels.frame, sum(map(planar.area, planar.rings(curves, evidence.pixels.frame)))
    evidence = _attuned(evidence, curves)
    scale, ones = max(evidence.bandwidth, evidence.blur / 2), np.ones(len(curves))
    spacing = max(0.7 * scale, evidence.grain)
    gentle = way and (around(curves, 2 * scale + 2).eased(3).normal @ way).min() > FLATTEST
    upright = way if gentle else None
    beyond = 2 * STEP if snap == np.inf else 0  # a front must still cross the frame; a stroke must not grow

    easing = 1 + round(8 * (evidence.blur / spacing) ** 2)  # a soft edge holds no detail finer than its blur

    def tidy(drawn: list[Array]) -> list[tuple[int, Array]]:
        return tangles.untangle([tangles.clip(rows, frame, snap) for rows in drawn], frame, area)

    def fit(state: Pass, penalties: list[Penalty]) -> tuple[Tube, sites.Strip, smooth.Spline]:
        tube = around(state.curves, state.spacing, upright).eased(0 if upright else easing)
        strip = evidence.strip(tube, evidence.reach, int(np.clip(STRIP_CELLS / 2 / len(tube.xy), 12, 80)))
        return tube, strip, smooth.fit(tube, strip, state.spread, state.width / tube.spacing, penalties)

    # Offsets mean little where a curve bends more tightly than they are long, as noise makes a pilot do.
    for _ in range(0 if upright else 2):
        report()
        tube = around(curves, spacing).eased(round(8 * (scale / spacing) ** 2))
        curves = [tangles.clip(xy, frame, snap) for xy in tube.trace(tube.xy, np.inf, 0)]
    state = Pass(curves, spacing * ones, 1.5 * scale * ones, max(scale / 2, 0.5) * ones)
    for done, penalties in enumerate(RECENTRING):
        report(0.2 + 0.2 * done)
        tube, _, spline = fit(state, penalties)
        if not (kept := tidy(tube.trace(tube.at(spline.mean), max(STEP, scale), beyond))):
            return []
        source = [index for index, _ in kept]
        wanted = tube.spacing * tube.sizes / (COLUMNS * np.maximum(spline.dimension, 7))
        spread = np.sqrt(tube.sums(spline.variance) / tube.sizes)
        lengths = np.maximum(wanted, evidence.grain), spline.width * tube.spacing, spread
        state = Pass([xy for _, xy in kept], *(length[source] for length in lengths))
    report(0.6)
    offers = rivals.contest(evidence, *fit(state, FINAL), way if len(state.curves) == 1 else None)
    return [(rows, offers[index]) for index, rows in tidy([best.rows for best, *_ in offers])]


def _attuned(evidence: Evidence, curves: Sequence[Array]) -> Evidence:
    """The evidence, once it is known how soft the edges are."""
    blur = 0.0
    if not evidence.pixels.binary:
        probe = around(curves, 2 * evidence.bandwidth + 2).eased(2)
        blur = replace(evidence, whitening=0).strip(probe, 2 * evidence.reach + 4, 2).blur
    if (
        blur < 1
    ):  # a sharp edge stands out from correlated noise, down to single pixels, once that is whitened
        return replace(evidence, blur=blur, grain=max(evidence.grain / 4, 1))
    return replace(evidence, blur=blur, grain=max(evidence.grain, round(blur / 2)), whitening=0)
