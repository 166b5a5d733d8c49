"""The candidates that families have fitted in one chart, each once, and the pictures that they make."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..base import Array
from ..charts.plane import OWN, Candidates, Chart, Model
from ..charts.profile import LEVEL
from ..charts.tubes import TubeChart
from ..families import proposer
from ..geometry.curves import length
from ..progress import report
from ..registry import EXACT, FALLBACK, FAMILIES, RESTLESS, family_named
from ..result import Candidate

EVERY = 64  # sizes up to here are all tried
RATIO = 2**0.5  # between sizes above that
SHORTEST = 3  # pixels to a piece of a free curve, at the greatest size that a rule tries
CONTESTED = 128  # the longest curves, for which families compete. The spline fits any number more at once
FEWEST_COLUMNS = 12  # of a curve that is worth more than its spline


def tried(least: int, most: int, every: int = EVERY) -> list[int]:
    """The sizes that a rule tries."""
    above = (round(every * RATIO**k) for k in range(1, math.ceil(math.log(max(most / every, 1), RATIO))))
    return sorted({m for m in (*range(1, every + 1), *above, least, most) if least <= m <= most})


class Proposals:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self._limits: dict[Model, tuple[int, int]] = {}
        self._fitted: dict[Model, Candidate] = {}
        self._pictures: dict[Model, Candidates] = {}

    def sizes(self, family: str, degree: int | None = None, curve: int = 0) -> tuple[int, int]:
        """The least and the greatest size of a family here."""
        model = Model(family, 0, degree, curve=curve)
        if model not in self._limits:
            least, most = proposer(family).sizes(self.chart, model)
            exact = isinstance(self.chart, TubeChart) and self.chart.exact and family == EXACT
            self._limits[model] = least, most if exact else min(most, family_named(family).largest)
        return self._limits[model]

    def models(self, family: str, degree: int | None, reach: int | None, every: int = EVERY) -> list[Model]:
        """Those that a rule tries, the smallest first. Every degree and reach is among them, unless given."""
        entry, found = family_named(family), []
        degrees = (degree,) if degree or not entry.degrees else entry.degrees
        reaches = (reach,) if reach or not entry.reaches else entry.reaches
        for r, k in itertools.product(degrees, reaches):
            least, most = self.sizes(family, r)
            sizes = tried(least, min(most, entry.largest, max(self._affordable(family, least), least)), every)
            own = self._auto_size(family, 0) if every == EVERY else None
            found += [Model(family, m, r, k) for m in sorted({*sizes, own or least})]
        return sorted(found, key=lambda model: model.size)

    def _affordable(self, family: str, least: int) -> int:
        """The greatest size that has data enough for each of its pieces."""
        n = self.chart.sample.n
        if isinstance(self.chart, TubeChart):
            return min(max(int(length(self.chart.centre(0)) / SHORTEST), 2 * least), n // 2)
        return math.isqrt(n) if family_named(family).noun.endswith("a side") else n // 2

    def suggestions(self, families: Sequence[str]) -> list[list[Candidate]]:
        """For each curve, each family's fit at the size that it finds best, in order of merit."""
        chart = self.chart
        assert isinstance(chart, TubeChart)
        left, found = {family: family_named(family).patience for family in families}, []
        for curve in range(chart.curves):
            report()
            bundle, k = chart.members[curve]
            worth_it = (
                curve < CONTESTED and not chart.exact and bundle.unrolled()[0].sizes[k] >= FEWEST_COLUMNS
            )
            rivals = [family for family, turns in left.items() if turns and worth_it]
            if len(rivals) > 1 and bundle.unrolled()[1].profile.excess > LEVEL:
                rivals = [family for family in rivals if family != RESTLESS]
            offers = [offer for family in rivals if (offer := chart.shared(proposer(family).suggest, curve))]
            if not offers and (
                offer := chart.shared(proposer(EXACT if chart.exact else FALLBACK).suggest, curve)
            ):
                offers = [offer]
            found.append(sorted(offers, key=lambda offer: -offer.nats.merit))
            left |= {f: family_named(f).patience if f == found[-1][0].family else left[f] - 1 for f in rivals}
        return found

    @cached_property
    def auto(self) -> list[Candidate]:
        """The best suggestion for each curve."""
        families = [name for name, entry in FAMILIES.items() if entry.patience]
        return [offers[0] for offers in self.suggestions(families)]

    def _auto_size(self, family: str, curve: int) -> int | None:
        """The size that Auto gives a curve, if it gives it this family."""
        return (
            self.auto[curve].size
            if family_named(family).patience and self.auto[curve].family == family
            else None
        )

    def pictures(self, models: Sequence[Model]) -> list[Candidates]:
        """For each model a candidate for every curve, at the nearest size that the data allow."""
        allowed = [self._allowed(model) for model in models]
        new = sorted(
            {model for model in allowed if model not in self._pictures}, key=lambda model: model.size
        )
        for family in dict.fromkeys(model.family for model in new):
            own = [model for model in new if model.family == family]
            self._pictures.update(
                self._nested(own) if family_named(family).nested else zip(own, self._fit(own))
            )
        return [self._pictures[model] for model in allowed]

    def _allowed(self, model: Model) -> Model:
        least, most = self.sizes(model.family, model.degree, model.curve)
        return model if model.size == OWN else model._replace(size=min(max(model.size, least), most))

    @cached_property
    def _lengths(self) -> list[float]:
        chart = self.chart
        return [length(chart.centre(k)) for k in range(chart.curves)] if isinstance(chart, TubeChart) else [1]

    def _scaled(self, model: Model, curve: int) -> Model:
        """A size is the longest curve's. Others scale as Auto's sizes do, or else as their lengths do."""
        if not curve:
            return model
        own, longest = self._auto_size(model.family, curve), self._auto_size(model.family, 0)
        share = own / longest if own and longest else self._lengths[curve] / self._lengths[0]
        return self._allowed(model._replace(size=round(share * model.size), curve=curve))

    def _fit(self, models: Sequence[Model]) -> list[Candidates]:
        rows = [[self._scaled(model, curve) for curve in range(self.chart.curves)] for model in models]
        if new := list(dict.fromkeys(model for row in rows for model in row if model not in self._fitted)):
            self._fitted.update(zip(new, proposer(new[0].family).propose(self.chart, new)))
        return [tuple(self._fitted[model] for model in row) for row in rows]

    def _nested(self, wanted: list[Model]) -> dict[Model, Candidates]:
        """A local search can end worse than a smaller model did, and then that one's fit serves for both.

        So all smaller sizes are fitted too, and contrast never rises: for each curve, and for the picture.
        """
        family, found = wanted[0].family, dict[Model, Candidates]()
        models = self.models(family, None, None)
        steps = [model for model in models if model.size <= wanted[-1].size]
        # A size that no rule tries must not change those that it does.
        for series in [
            steps,
            *([*(s for s in steps if s.size < m.size), m] for m in wanted if m not in models),
        ]:
            pictures = self._fit(series)
            if self.chart.curves > 1:
                by_curve = [self._descending([(each,) for each in column]) for column in zip(*pictures)]
                pictures = [tuple(each for (each,) in row) for row in zip(*by_curve)]
            found |= {
                m: picture
                for m, picture in zip(series, self._descending(pictures))
                if m not in self._pictures and m not in found
            }
        return found

    def _descending(self, pictures: list[Candidates]) -> list[Candidates]:
        """Each picture, or an earlier one of less contrast under its sizes. Auto's own always stands."""
        contrasts = self.chart.contrasts(pictures)
        family, curves = pictures[0][0].family, [each.curve for each in pictures[0]]
        if all(self._auto_size(family, curve) for curve in curves):
            auto = tuple(self.auto[curve] for curve in curves)
            smaller = np.array([picture[0].size < auto[0].size for picture in pictures])
            contrasts[smaller & (contrasts < self.chart.contrasts([auto]))] = np.inf
        return [_resized(pictures[k], picture) for k, picture in zip(_running_best(contrasts), pictures)]


def _running_best(losses: Array) -> Array:
    """For each entry, the index of the least up to it; of equals, the last."""
    return np.maximum.accumulate(np.where(losses <= np.minimum.accumulate(losses), np.arange(len(losses)), 0))


def _resized(fitted: Candidates, sized: Candidates) -> Candidates:
    return tuple(
        fit
        if fit is own
        else replace(fit, size=own.size, dimension=own.dimension, complexity=own.complexity, note=own.note)
        for fit, own in zip(fitted, sized)
    )
