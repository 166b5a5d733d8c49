"""The chart of free curves: a tube round each, in which it is a horizon again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..base import Array
from ..evidence.sample import Sample
from ..geometry import tables, winding
from ..geometry.curves import area, frame_ring, length
from ..geometry.fan import Fan
from ..geometry.runs import Runs
from ..geometry.tube import STEP, Tube
from ..solvers.parametric import Edge
from ..solvers.propagation import Strip
from .centring import Bundle
from .plane import Candidates, Chart, Tally

BEYOND = 2 * STEP  # pixels that an open curve is drawn past its ends, so that it crosses the frame


@dataclass(frozen=True, eq=False, kw_only=True)
class TubeChart(Chart):
    """Its curves are numbered from the longest."""

    bundles: Sequence[Bundle]
    sides: Array | None = None  # the high side of the centre lines, where their winding cannot tell it

    @cached_property
    def members(self) -> list[tuple[Bundle, int]]:
        """For each curve, its bundle and its index there."""
        members = [(bundle, k) for bundle in self.bundles for k in range(len(bundle.curves))]
        return sorted(members, key=lambda member: -length(member[0].curves[member[1]]))

    @property
    def curves(self) -> int:
        return len(self.members)

    @property
    def exact(self) -> bool:
        return self.bundles[0].first.exact

    def bundle(self, curve: int) -> Bundle:
        return self.members[curve][0]

    def centre(self, curve: int) -> Array:
        """The line that a curve's tube is made round."""
        bundle, k = self.members[curve]
        return bundle.curves[k]

    def edge(self, curve: int) -> Edge:
        return self.shared(_edge, curve)

    def outline(self, curve: int) -> Array:
        """The best that is known of a curve before any family is tried: its spline, or its exact outline."""
        return self.centre(curve) if self.exact else self.shared(_outline, curve)

    def fan(self, curve: int) -> Fan:
        """That outline, for a model too simple to keep within the tube."""
        return self.shared(_fan, curve)

    @cached_property
    def border(self) -> Array:
        return frame_ring(self.data.lattice)

    @cached_property
    def rings(self) -> list[Array]:
        """Of the centre lines: one for each curve, and then any whole turns of the frame."""
        return winding.outlines([self.centre(curve) for curve in range(self.curves)], self.border)

    @cached_property
    def inside(self) -> float:
        return sum(map(area, self.rings))

    @cached_property
    def _runs(self) -> Runs:
        return Runs.inside(self.rings, self.data.shape) if self.sides is None else Runs.of(self.sides)

    def tallies(self, pictures: Sequence[Candidates], sample: Sample) -> list[Tally]:
        """Each picture is the centre lines', with those of its candidates moved to them."""
        moves = [
            winding.outlines([xy for c in picture for xy in self._move(c.curve, c.xy)], self.border, 0)
            for picture in pictures
        ]
        vertices = sum(len(ring) for move in moves for ring in move) // len(moves)
        sums = [self._runs.moved(sample.running, moves[part]) for part in tables.chunks(len(moves), vertices)]
        return [self.two_levels(total, count, sample) for total, count in np.hstack(sums).T]

    def _move(self, curve: int, xy: Array | None) -> tuple[Array, ...]:
        return () if xy is None or xy is self.centre(curve) else (xy, self.rings[curve][::-1])

    def relabelled(self, rng: np.random.Generator) -> Self:
        chart = super().relabelled(rng)
        bundles = [replace(bundle, first=bundle.first.over(chart.data)) for bundle in self.bundles]
        return replace(chart, bundles=bundles)


def _edge(chart: TubeChart, curve: int) -> Edge:
    bundle, k = chart.members[curve]
    (tube, strip), spline = bundle.unrolled(), bundle.spline
    part, columns = tube.part([k])
    own = Strip(strip.gain[columns], strip.step)
    return Edge(part, own, spline.sites.part(columns), spline.mean[columns], spline.leverage[columns])


def _outline(chart: TubeChart, curve: int) -> Array:
    edge = chart.edge(curve)
    return chart.bundle(curve).clipped(drawn(edge.tube, edge.mean)[0])


def _fan(chart: TubeChart, curve: int) -> Fan:
    return Fan.of(chart.outline(curve))


def drawn(tube: Tube, *offsets: Array) -> list[Array]:
    """For each of a tube's curves, its vertices at each of these offsets, side by side."""
    return tube.drawn(np.hstack([tube.at(offset) for offset in offsets]), STEP, BEYOND)
