"""One sample under one set of settings: its first curves and charts, each worked out when first needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base import Array
from ..charts import evening, polar, probing
from ..charts.centring import PROGRESS, centred
from ..charts.horizon import Horizon
from ..charts.plane import Chart
from ..charts.rigid import Coordinates, RigidChart
from ..charts.tubes import TubeChart
from ..evidence import noise
from ..evidence.noise import NoiseProfile
from ..evidence.sample import Sample
from ..geometry import winding
from ..geometry.curves import area, frame_ring, is_closed
from ..geometry.view import outlines_of_seen
from ..initial import first_curves
from ..initial.first import FirstCurves
from ..initial.masks import RoughMask
from ..progress import report
from ..registry import family_named
from ..settings import Settings
from .proposals import Proposals

# Noise variances that uneven light must save a rigid chart; set on simulated faint horizons.
LIGHT_PRICE = 800


class Problem:
    """`settings` must give the trace width. A training part shares the field of view of the `whole`."""

    def __init__(
        self,
        sample: Sample,
        settings: Settings,
        mask: RoughMask | None = None,
        whole: Problem | None = None,
        classifiers: Mapping[str, Any] | None = None,
    ) -> None:
        self.sample, self.settings, self.mask, self._whole = sample, settings, mask, whole
        self.classifiers = classifiers or {}
        low, high = ((level - sample.offset) / sample.span for level in settings.levels or (0, 0))
        self.levels = settings.levels and (low, high)  # if they are given
        self.cut = settings.cut if sample.scattered and not settings.levels else None
        self._proposals: dict[str, Proposals | None] = {}

    @cached_property
    def parts(self) -> list[Array] | None:
        """The outlines of what is in view, unless that is the whole lattice."""
        if self._whole:
            return self._whole.parts
        sample = self.sample
        return None if sample.seen is None or sample.scattered else outlines_of_seen(sample.seen)

    @cached_property
    def seen(self) -> Array | None:
        """The pixels inside those outlines."""
        if self._whole:
            return self._whole.seen
        return winding.fill(self.parts, self.sample.lattice, self.sample.shape) if self.parts else None

    @cached_property
    def noise(self) -> NoiseProfile | None:
        return None if self.sample.scattered else noise.measure(self.sample)

    @property
    def variance(self) -> float:
        """Of a long sum, for each of its terms. Labels are taken to leave half of theirs unexplained."""
        return self.noise.variance if self.noise else self.sample.mean * (1 - self.sample.mean) / 2

    @cached_property
    def first(self) -> list[FirstCurves]:
        found = first_curves(self.sample, self.noise, self.settings, self.mask)
        if not self._whole:
            report(PROGRESS, [self.sample.to_frame(xy) for first in found for xy in first.curves])
        return found

    @cached_property
    def geometry(self) -> str:
        if self.settings.geometry != "auto":
            return self.settings.geometry
        return geometry_of([xy for first in self.first for xy in first.curves], self.sample.shape)

    @cached_property
    def plane(self) -> Chart:
        first = self.first[0] if self.first else None
        low, high = self.levels or (first.evidence.light.means if first else (self.sample.mean,) * 2)
        return Chart(
            data=self.sample,
            levels=(low, high),
            cut=self.cut or (low + high) / 2,
            geometry=self.geometry,
            found=bool(first),
            evening=evening.by_light(first) if first else None,
            seed=self.settings.seed,
            classifiers=self.classifiers,
        )

    @cached_property
    def tubes(self) -> TubeChart | None:
        # Only a stroke's curve has a distance within which it is led on to the frame, and that is its width.
        widths = [first.snap for first in self.first if first.snap < np.inf]
        return self.chart_of(self.first, max(widths, default=None))

    def chart_of(self, first: Sequence[FirstCurves], width: float | None) -> TubeChart | None:
        """The tubes round some first curves. If they were traced, only pixels within `width` count."""
        force = self.settings.force or self.sample.scattered
        if not (bundles := [bundle for each in first if (bundle := centred(each, self.seen, force))]):
            return None
        plane, curves = self.plane, [xy for bundle in bundles for xy in bundle.curves]
        evened, sides = plane.evening, None
        if width:
            evened, sides = evening.beside(curves, self.sample, width, plane.cut, even=bool(self.levels))
        return TubeChart(
            data=self.sample,
            levels=plane.levels,
            cut=plane.cut,
            geometry=plane.geometry,
            evening=evened,
            seed=plane.seed,
            bundles=bundles,
            sides=sides,
        )

    @cached_property
    def rigid(self) -> RigidChart:
        plane, options = self.plane, self._coordinates()
        chart, misfit = probing.best_chart(
            replace(plane, evening=None), options, self.levels, self.cut, self.variance
        )
        if not plane.evening:
            return chart
        # A faint horizon can pass for uneven light, so the light must earn its place in this chart too.
        evened, rest = probing.best_chart(plane, options, plane.levels, self.cut, self.variance)
        return evened if misfit - rest > LIGHT_PRICE * max(self.variance, rest / self.sample.n) else chart

    def _coordinates(self) -> list[Coordinates]:
        """Those that a rigid chart may have."""
        wanted = self.settings.geometry
        options: list[Coordinates] = (
            [] if wanted == "outline" else [Horizon(upright=False), Horizon(upright=True)]
        )
        curves = [] if wanted == "horizon" else [xy for first in self.first for xy in first.curves]
        rings = [xy for xy in curves if is_closed(xy)]
        if wanted == "outline" and not rings:  # the object runs into the frame, or there is none
            border = frame_ring(self.sample.lattice)
            rings = [
                min((winding.closed(xy[::sense], border) for sense in (1, -1)), key=area) for xy in curves
            ]
        return [*options, polar.about(rings, self.sample.shape)] if rings or wanted == "outline" else options

    def chart(self, family: str) -> Chart:
        """That of a family or, if it has no curves to fit, the plane."""
        proposals = self.proposals(family)
        return proposals.chart if proposals else self.plane

    def proposals(self, family: str) -> Proposals | None:
        """The candidates in a family's kind of chart, or None if that has nothing to fit."""
        kind = family_named(family).chart
        if kind not in self._proposals:
            chart: Chart | None = getattr(self, kind)
            self._proposals[kind] = Proposals(chart) if chart else None
        return self._proposals[kind]


def geometry_of(curves: Sequence[Array], shape: tuple[int, int]) -> str:
    """One closed curve is an outline, and one that crosses half of the lattice a horizon."""
    if len(curves) != 1:
        return "regions"
    across = np.abs(curves[0][-1] - curves[0][0]) / shape[::-1]
    return "outline" if is_closed(curves[0]) else "horizon" if across.max() > 0.5 else "regions"
