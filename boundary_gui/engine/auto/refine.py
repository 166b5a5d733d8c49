"""From rough curves to final ones: recentre the tubes, then let held-out columns choose a family for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from .. import planar, tangles
from ..base import Array
from ..charts.tube import Tube, around
from ..progress import report
from . import polygon, rough, shapes, smooth
from . import sites as ep
from .evidence import Evidence
from .proposal import STEP, Proposal, Z, outline
from .sites import P, Strip
from .topology import Way

P.update(per=9, ease=16, ease2=1, gg=0.7, own=0.2, passes=[(2, 4, None), (3, 6, (6, 1))], final=[(2, 6, (4, 0.5)), (4, 8, (8, 1))])
PATIENCE = 8  # curves in a row, longest first, on which a family may lose before it is no longer tried


def refine(evidence: Evidence, curves: Sequence[Array], way: Way | None, snap: float) -> list[tuple[Array, list[Proposal]]]:
    """Each final curve's rows, as in `Proposal`, and all that was proposed for it, best first.

    `way` points to the high side if the one curve is a horizon. Open curves end on the frame if within `snap`.
    """
    frame, scale = evidence.pixels.frame, evidence.bandwidth
    area = sum(map(planar.area, planar.rings(curves, frame)))
    finest, reach = max(1.0, evidence.grain), 4 * scale + 3
    if not evidence.pixels.binary:  # a soft edge is placed no better than it is wide, however faint the noise
        probe = around(curves, 2 * scale + 2, way).eased(2)
        blur = evidence.strip(probe, 2 * reach + 4, 2).blur
        if blur < 1:
            evidence = replace(evidence, whitening=evidence.noise_whitening * P.get("wh", 1), grain=max(evidence.grain / P.get("gr", 4), 1))
            finest = evidence.grain
        scale, reach = max(scale, P.get("bs", 0.5) * blur), reach + P.get("rb", 1) * blur
    spacing = np.full(len(curves), max(0.7 * scale, finest))
    width, spread = np.full(len(curves), 1.5 * scale), np.full(len(curves), max(scale / 2, 0.5))
    upright = way if way and _gentle(curves[0], way, scale) else None
    for _ in range(0 if upright else 2):
        tube = around(curves, spacing).eased(round(P["ease"] * (0.7 * scale / spacing[0]) ** 2))
        curves = [tangles.clip(xy, frame, snap) for xy in tube.trace(tube.xy, np.inf, 0)]
    for stage, plan in enumerate([*([p] for p in P["passes"]), P["final"]]):
        report((stage + 1) / 5)
        tube = around(curves, spacing, upright).eased(0 if upright else P["ease2"])
        strip = evidence.strip(tube, reach, int(np.clip(2e5 / len(tube.xy), 12, 80)))
        layout = smooth.lay_out(tube)
        sites = ep.read(strip, np.zeros(len(tube.xy)), spread[tube.curve] ** 2, layout.window(P["win"]))
        splines = []
        for order, rounds, local in plan:
            splines.append(smooth.fit(layout, strip, sites, width / tube.spacing, order, rounds, local))
            sites = splines[-1].sites
        spline = smooth.blend(layout, strip, splines)
        if plan is P["final"]:
            break
        drawn = tube.trace(tube.at(spline.mean), max(STEP, scale), 2 * STEP)
        kept = tangles.untangle([tangles.clip(xy, frame, snap) for xy in drawn], frame, area)
        if not kept:
            return []
        source, curves = np.array([index for index, _ in kept]), [xy for _, xy in kept]
        width = (spline.width * tube.spacing)[source]
        spread = np.sqrt(tube.sums(spline.variance) / tube.sizes)[source]
        spacing = np.maximum(tube.spacing * tube.sizes / (P["per"] * np.maximum(spline.dimension, P.get("mind", 10))), finest)[source]

    half = Z * np.sqrt(spline.variance)
    gains, held_out = tube.sums(strip.at(spline.mean)), tube.sums(spline.sites.held_out)
    offers = [
        [Proposal("smooth", "a smooth curve", round(d), d, gain, held, P.get("sc", 0.5) * d, rows, area)]
        for rows, d, gain, held, area in zip(
            outline(tube, spline.mean, spline.mean - half, spline.mean + half),
            spline.dimension.tolist(), gains.tolist(), held_out.tolist(), spline.area_variance.tolist(),
        )
    ]

    def walk(problem: shapes.Problem) -> Proposal | None:
        upright = way and len(offers) == 1 and _upright_walk(evidence, problem.tube, way, reach)
        return upright or _tube_walk(problem, scale, P.get("tw", 0.4) * first.dimension + 2)

    rivals: dict[Callable[[shapes.Problem], Proposal | None], int] = dict.fromkeys(
        (shapes.conic, shapes.harmonics, polygon.propose, walk), PATIENCE
    )
    for index in np.argsort(-tube.sizes * tube.spacing, kind="stable"):
        if not any(rivals.values()) or tube.sizes[index] < 12:
            break
        report()
        span, part, first = tube.span(index), tube.part(index), offers[index][0]
        sites = ep.Sites(*(a[span] for a in (spline.sites.weight, spline.sites.pull, spline.sites.held_out)))
        problem = shapes.Problem(
            part, Strip(strip.gain[span], strip.step), smooth.lay_out(part).window(P["win"]), sites, spline.mean[span], first.dimension, first.merit
        )
        tried = {rival: rival(problem) for rival, patience in rivals.items() if patience}
        offers[index] += filter(None, tried.values())
        offers[index].sort(key=lambda offer: -offer.merit)
        rivals |= {rival: PATIENCE if offer is offers[index][0] else rivals[rival] - 1 for rival, offer in tried.items()}
    final = tangles.untangle([tangles.clip(offer[0].rows, frame, snap) for offer in offers], frame, area)
    return [(rows, offers[index]) for index, rows in final]


def _gentle(xy: Array, way: Way, scale: float) -> bool:
    """Whether a horizon is nowhere so steep that a tube suits it better than the image's own columns."""
    tube = around([xy], 2 * scale + 2).eased(P.get("ge", 3))
    return bool((tube.normal @ way).min() > P.get("steep", 0.25))


def _tube_walk(problem: shapes.Problem, scale: float, charge: float) -> Proposal:
    """The walk about a far smoother curve than the spline, whose own wiggles it must then pay for."""
    tube, skip = problem.tube, max(round(scale / P.get("ws", 4) / problem.strip.step), 1)
    cells = problem.strip.gain.shape[1] // 2
    strip = Strip(problem.strip.gain[:, cells % skip :: skip], problem.strip.step * skip)
    width = len(tube.xy) / problem.dimension * P.get("ww", 2.5)
    wiggle = tube.xy if tube.closed[0] else tube.xy - np.linspace(*tube.xy[[0, -1]], len(tube.xy))
    for _ in range(2):
        wiggle = wiggle - ndimage.gaussian_filter1d(wiggle, width, axis=0, mode="wrap" if tube.closed[0] else "constant")
    heights = np.rint((wiggle * tube.normal).sum(axis=1) / strip.step).astype(int)
    return rough.propose(tube, strip, heights - np.roll(heights, 1), 0.0, charge)


def _upright_walk(evidence: Evidence, tube: Tube, way: Way, reach: float) -> Proposal | None:
    """The walk in the image's own columns and rows, where a jump is a vertical edge."""
    frame, axis = evidence.pixels.frame, abs(way[1])
    centre = tangles.clip(tube.trace(tube.xy, STEP, 2 * STEP)[0], frame)
    whole = centre.copy()
    whole[[0, -1], 1 - axis] = np.round(whole[[0, -1], 1 - axis])
    lattice = around([whole], evidence.grain, way)
    lattice.xy[:, axis] = lattice.xy[:, axis].round()
    heights = lattice.xy @ way
    near = 2 * int(2 * evidence.bandwidth / evidence.grain) + 3
    swing = (ndimage.maximum_filter1d(heights, near) - ndimage.minimum_filter1d(heights, near)).max()
    cells = int(min(reach + swing, 4e6 / len(heights)))
    # The tube's centre line may overhang, so its gain is summed over all its crossings of each column.
    turned = np.array([way, (way[1], -way[0])]).T
    u, height, turn = planar.crossings([centre @ turned], lattice.xy @ turned[:, 1])
    cell = np.rint(height - heights[u]).astype(int)
    if len(u) > 1.2 * len(heights) or np.abs(cell).max(initial=0) > cells:
        return None
    strip = evidence.strip(lattice, cells, cells, reach)
    origin = float(-turn @ strip.gain[u, cell + cells])
    return rough.propose(lattice, strip, np.diff(heights, prepend=heights[0]).astype(int), origin, 0.0)
