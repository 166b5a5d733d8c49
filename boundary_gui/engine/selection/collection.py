"""A collection of models, each fitted once: the table that a rule reads."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..base import Array
from ..charts.plane import Candidates, Chart, Losses, Model
from ..registry import family_named
from ..result import Candidate
from .problem import Problem
from .proposals import Proposals
from .validation import Scores, Split, validate

T = TypeVar("T")
SIGN_DRAWS = 5  # the best fit to random signs is so concentrated that few are needed
SIGNS_STREAM = 5  # keeps their random numbers apart from others of the same seed
FEW_PARAMETERS = 0.05  # for each observation: a model with no more leaves the noise in its residuals
# In Goldberg and Jerrum's bound on a VC dimension, for two tests of degree 2 on each edge.
TESTS = 32 * math.e


class Collection:
    """Its rows are whole pictures, and are fitted when first read. Every family must have something to fit.

    With several families, what is said of the levels, the noise and the constant is that of the first.
    """

    def __init__(self, problem: Problem, families: Sequence[str], models: Callable[[], list[Model]]) -> None:
        self.problem, self.families, self._models = problem, families, models
        self._shared: dict[Any, Any] = {}

    def proposals(self, family: str) -> Proposals:
        proposals = self.problem.proposals(family)
        assert proposals is not None
        return proposals

    def shared(self, work: Callable[[Collection], T]) -> T:
        """`work(self)`, done once: for what rules read again at every new constant."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    @property
    def chart(self) -> Chart:
        return self.proposals(self.families[0]).chart

    @property
    def n(self) -> int:
        return self.chart.sample.n

    @cached_property
    def models(self) -> list[Model]:
        """Those of each family in turn."""
        return self._models()

    def _of(self, family: str) -> list[Model]:
        return [model for model in self.models if model.family == family]

    @cached_property
    def pictures(self) -> list[Candidates]:
        return [
            picture
            for family in self.families
            for picture in self.proposals(family).pictures(self._of(family))
        ]

    def by_family(self, figures: Callable[[Chart, list[Candidates]], Array]) -> Array:
        """Figures for every row, worked out in each family's own chart."""
        parts = ((self.proposals(family), self._of(family)) for family in self.families)
        return np.concatenate(
            [figures(proposals.chart, proposals.pictures(models)) for proposals, models in parts]
        )

    @cached_property
    def losses(self) -> Losses:
        """Each model's mean losses on the data that it was fitted to."""
        return Losses(*np.maximum(self.by_family(Chart.losses).T / self.n, 0))

    def _summed(self, figure: Callable[[Candidate], float]) -> Array:
        return np.array([sum(map(figure, picture)) for picture in self.pictures], float)

    @cached_property
    def dimension(self) -> Array:
        return self._summed(lambda candidate: candidate.dimension)

    @cached_property
    def choices(self) -> Array:
        return self._summed(lambda candidate: candidate.complexity.choices)

    @cached_property
    def weight(self) -> Array:
        """x: the dimension, plus the log of the number of models that share it."""
        dimension = np.nan_to_num(self.dimension, nan=1)  # a user's classifier states no size
        shared = Counter(dimension)
        return np.asarray(dimension + self.choices + np.log([shared[d] for d in dimension]))

    def gap(self, family: str) -> float:
        """b - a. A surface has no two levels, so its gap is the whole scale."""
        low, high = self.proposals(family).chart.levels
        return 1 if family_named(family).chart == "plane" or high <= low else high - low

    def shape_of(self, candidate: Candidate) -> float:
        """The `penalty` rule's penalty at a constant of 1. Families pay in the ratio of their prices."""
        first = self.families[0]
        ratio = family_named(candidate.family).price / family_named(first).price
        return ratio * (candidate.complexity.shape or candidate.dimension) / (self.n * self.gap(first))

    @cached_property
    def shape(self) -> Array:
        return self._summed(self.shape_of)

    @cached_property
    def vc(self) -> Array:
        edges = self._summed(lambda candidate: 1 if candidate.xy is None else len(candidate.xy))
        stated = self._summed(
            lambda candidate: np.nan if candidate.complexity.vc is None else candidate.complexity.vc
        )
        return np.where(np.isnan(stated), 2 * self.dimension * np.log2(TESTS * edges), stated)

    @cached_property
    def sauer(self) -> Array:
        """Sauer's bound on the log of the number of labellings."""
        vc = np.minimum(self.vc, self.n)
        return np.asarray(vc * (1 + np.log(self.n / vc)))

    @cached_property
    def entropy(self) -> Array:
        counted = self._summed(lambda each: e() if callable(e := each.complexity.entropy) else e)
        return np.asarray(np.minimum(counted, self.sauer))

    @cached_property
    def variance(self) -> float:
        """Of the noise: what the smaller models leave, or more if neighbouring pixels are correlated."""
        small = self.dimension <= max(FEW_PARAMETERS * self.n, self.dimension.min())
        left = float(self.losses.contrast[small].min())
        return max(left, 1 / self.n if self.problem.sample.scattered else self.problem.variance)

    @property
    def default_constant(self) -> float:
        return family_named(self.families[0]).price * self.variance * self.gap(self.families[0])

    @property
    def classifies(self) -> bool:
        """Whether hold-out judges these models by their error rate rather than their contrast."""
        return self.problem.sample.scattered or family_named(self.families[0]).chart == "plane"

    def scores(self, split: Split) -> Scores:
        if split not in self._shared:
            self._shared[split] = validate(self.problem, self.models, split)
        scores: Scores = self._shared[split]
        return scores

    @cached_property
    def signed_fit(self) -> Array:
        """The mean, over random signs, of each model's best signed loss.

        Signs times errors are best met by fitting labels that the signs have flipped, and those are coin
        tosses; so this is how far below 1/2 a model's error rate gets on coin tosses.
        """

        def errors(family: str, draw: int) -> Array:
            chart = self.proposals(family).chart
            chart = chart.relabelled(np.random.default_rng([chart.seed, SIGNS_STREAM, draw]))
            return Losses(*chart.losses(Proposals(chart).pictures(self._of(family))).T).error / self.n

        draws = [np.concatenate([errors(family, k) for family in self.families]) for k in range(SIGN_DRAWS)]
        return np.asarray(np.maximum(0.5 - np.mean(draws, axis=0), 0))
