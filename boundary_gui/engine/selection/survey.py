"""One sample under one set of settings: its stages and fitted models, each worked out when first needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import planar, registry, tables
from ..auto import locate, noise, pixels
from ..base import Array, InputError
from ..charts import choice, polar
from ..charts.horizon import Horizon
from ..families import PROPOSERS
from ..models import Index, Losses, Model
from ..progress import report
from ..samples import LOTS, Sample
from ..settings import Settings
from ..stage import Stage
from .lighting import shade
from .pilot import pilot

LIGHT_PRICE = 800  # noise variances: five for each of the 160 degrees of freedom that evening it out has


@dataclass(frozen=True)
class Split:
    """How data are held out: a `share` of them once, or each of several `folds` in turn."""

    share: float = 0
    folds: int = 0

    @property
    def ranges(self) -> list[tuple[float, float]]:
        """The lots that each part holds out."""
        if not self.folds:
            return [(0, self.share * LOTS)]
        return [(k * LOTS / self.folds, (k + 1) * LOTS / self.folds) for k in range(self.folds)]


@dataclass(frozen=True, eq=False)
class Scores:
    """Each model's mean `Losses` on the data that it was not fitted to, and on those that it was."""

    held_out: Array
    trained: Array
    n: int  # held out, in all
    levels: tuple[float, float]  # as the training data gave them


class Survey:
    def __init__(self, sample: Sample, settings: Settings) -> None:
        self.sample, self.settings = sample, settings
        offset, span = sample.unit
        self.levels = settings.levels and (
            (settings.levels[0] - offset) / span,
            (settings.levels[1] - offset) / span,
        )
        self.cut = settings.cut if sample.scattered and not settings.levels else None

    @cached_property
    def _valid(self) -> Array | None:
        return None if self.sample.counts.all() else self.sample.counts

    @cached_property
    def noise(self) -> tuple[float, int]:
        """The variance of a long sum, for each of its terms, and the side of a block that stands alone."""
        if self.sample.scattered:
            mean = self.sample.total / self.sample.n
            return mean * (1 - mean) / 2, 1
        found = noise.measure(pixels.Pixels(self.sample.sums, self._valid, 0, 1))
        return found.variance, int(2 * found.grain) if found.grain > 1 else 1

    @cached_property
    def _located(self) -> Stage:
        sample, settings, evening = self.sample, self.settings, None
        if sample.scattered:
            curves, levels = pilot(sample, self.cut or float(np.mean(self.levels or 0)), settings.geometry)
            geometry = geometry_of(curves) if settings.geometry == "auto" else settings.geometry
        else:
            fit = locate(sample.sums, self._valid, replace(settings, levels=self.levels))
            curves, levels, geometry = [curve.xy for curve in fit.curves], fit.levels, fit.geometry
            evening = shade(sample, fit) if curves else None
        low, high = self.levels or (levels if curves else (sample.total / sample.n,) * 2)
        rough = tuple(sorted(curves, key=lambda xy: -planar.arc(xy)[-1]))
        lit, cut = evening(sample) if evening else sample, self.cut or (low + high) / 2
        return Stage(
            lit, (low, high), cut, geometry, bool(rough), rough=rough, shade=evening, seed=settings.seed
        )

    @property
    def geometry(self) -> str:
        return self._located.geometry if self.settings.geometry == "auto" else self.settings.geometry

    @cached_property
    def _rigid(self) -> Stage:
        wanted = self.settings.geometry
        charts: list[Horizon | polar.Polar] = [] if wanted == "outline" else [Horizon(False), Horizon(True)]
        if wanted != "horizon":
            rough, frame = self._located.rough, self.sample.lattice
            rings = [xy for xy in rough if planar.is_closed(xy)]
            if wanted == "outline" and not rings:  # the object runs into the frame, or there is none
                sides = planar.rings(rough, frame), planar.rings([xy[::-1] for xy in rough], frame)
                rings = min(sides, key=lambda side: sum(map(planar.area, side)))
            if rings or wanted == "outline":
                charts.append(polar.around(rings, self.sample.shape))
        given = self.cut, self.noise[0], self.settings.seed
        stage, misfit = choice.best_stage(self.sample, charts, self.levels, *given)
        if self.sample.scattered or self.levels or not self._located.shade:
            return stage
        # A faint horizon can pass for uneven light, so the light must earn its place in this chart too.
        evened, rest = choice.best_stage(self._located.sample, charts, self._located.levels, *given)
        pays = misfit - rest > LIGHT_PRICE * max(self.noise[0], rest / self.sample.n)
        return replace(evened, shade=self._located.shade) if pays else stage

    def stage(self, family: str) -> Stage:
        return self._rigid if registry.FAMILIES[family].kind == "rigid" else self._located

    def sizes(self, family: str, degree: int | None = None) -> tuple[int, int]:
        """The least and the greatest size of a family here; the greatest is 0 if it has nothing to fit."""
        stage, entry = self.stage(family), registry.FAMILIES[family]
        if entry.kind == "curve" and not stage.rough:
            return 1, 0
        least, most = PROPOSERS[family].sizes(stage, degree)
        return least, min(most, entry.largest)

    def propose(self, family: str, wanted: Sequence[Index]) -> list[Model]:
        """The models of these sizes, or of the nearest that the data allow."""
        limits = {degree: self.sizes(family, degree) for degree in {index.degree for index in wanted}}
        if not all(most for _, most in limits.values()):
            return [Model(0)] * len(wanted)
        allowed = [index._replace(size=int(np.clip(index.size, *limits[index.degree]))) for index in wanted]
        return PROPOSERS[family].propose(self.stage(family), allowed)

    def losses(self, family: str, models: Sequence[Model], sample: Sample | None = None) -> Array:
        """Each model's `Losses`, summed over this survey's sample or another."""
        stage, table = self.stage(family), np.empty((len(models), len(Losses._fields)))
        lit = stage.sample if sample is None else stage.shade(sample) if stage.shade else sample
        for row, model in zip(table, models):
            report()
            row[:] = model.losses(lit, stage.levels, stage.cut)
        return table

    @cached_property
    def _lots(self) -> Array:
        return self.sample.lots(self.settings.seed, self.noise[1])

    def held(self, lots: tuple[float, float]) -> Array:
        """Which pixels or points drew these lots."""
        drawn, held = self._lots, np.empty(self._lots.shape, bool)
        for part in tables.chunks(len(drawn), drawn[0].size):
            held[part] = (drawn[part] >= int(lots[0])) & (drawn[part] < int(lots[1]))
        return held

    def without(self, lots: tuple[float, float]) -> Survey:
        """The survey of the rest, which finds its own levels, pilot and chart."""
        return Survey(self.sample.part(~self.held(lots)), replace(self.settings, force=True))

    def validate(self, wanted: dict[str, list[Index]], split: Split) -> dict[str, Scores]:
        """Fit these models of these families to each training part, and score them on the rest."""
        parts: dict[str, list[tuple[Array, Array, int, tuple[float, float]]]] = {name: [] for name in wanted}
        for done, lots in enumerate(split.ranges):
            report(done / len(split.ranges))
            training = self.without(lots)
            if not 0 < training.sample.n < self.sample.n:
                continue
            for family, indexes in wanted.items():
                models = training.propose(family, indexes)
                seen, whole = training.losses(family, models), training.losses(family, models, self.sample)
                parts[family].append((whole - seen, seen, training.sample.n, training.stage(family).levels))
        scores = {}
        for family, found in parts.items():
            if not found:
                raise InputError("There are too few data to hold some out and fit the rest.")
            held_out, trained, counts, levels = zip(*found)
            n = len(counts) * self.sample.n - sum(counts)
            scores[family] = Scores(
                np.sum(held_out, axis=0) / n, np.sum(trained, axis=0) / sum(counts), n, levels[0]
            )
        return scores


def geometry_of(curves: Sequence[Array]) -> str:
    return "regions" if len(curves) != 1 else "outline" if planar.is_closed(curves[0]) else "horizon"
