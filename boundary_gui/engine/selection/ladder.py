"""All the sizes of one family, fitted once: the table that a rule reads."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from .. import planar, tables
from ..base import Array
from ..families import PROPOSERS, control
from ..models import Index, Losses, Trace, sauer
from ..progress import report
from ..registry import FAMILIES
from .survey import Scores, Split, Survey

EVERY = 64  # sizes up to here are all tried
RATIO = 2**0.5  # between sizes above that
SIGN_DRAWS = 5  # the best fit to random signs is so concentrated that few are needed
FEW_PARAMETERS = 0.05  # for each observation: a model with no more leaves the noise in its residuals


def rungs(least: int, most: int, every: int = EVERY) -> list[int]:
    above = (round(every * RATIO**k) for k in range(1, math.ceil(math.log(max(most / every, 1), RATIO))))
    return sorted({m for m in (*range(1, every + 1), *above, least, most) if least <= m <= most})


def indexes(
    survey: Survey, family: str, degree: int | None, reach: int | None, every: int = EVERY
) -> list[Index]:
    """The models that a rule tries. Every degree and reach is among them, unless one is given."""
    entry = FAMILIES[family]
    degrees = (degree,) if degree or not entry.degrees else entry.degrees
    reaches = (reach,) if reach or not entry.reaches else entry.reaches
    found = []
    for r, k in itertools.product(degrees, reaches):
        least, most = survey.sizes(family, r)
        most = most and min(most, max(_affordable(survey, family), least))
        found += [Index(m, r, k) for m in rungs(least, most, every)]
    return sorted(found, key=lambda index: index.size)


def _affordable(survey: Survey, family: str) -> int:
    """The greatest size that has data enough for each of its pieces."""
    n = survey.sample.n
    if FAMILIES[family].kind == "curve":
        return min(control.most_tried(survey.stage(family)), n // 2)
    return math.isqrt(n) if family in ("histogram", "kernel") else n // 2


class Ladder:
    def __init__(self, survey: Survey, family: str, wanted: list[Index]) -> None:
        self.survey, self.family, self.indexes = survey, family, wanted
        self.stage = survey.stage(family)
        self.models = survey.propose(family, wanted)
        self.n = self.stage.sample.n
        self.memo: dict[str, tuple[float, float]] = {}  # what rules have read from it
        self.known_scores: dict[Split, Scores] = {}

    def _column(self, name: str) -> Array:
        return np.array([getattr(model, name) for model in self.models], float)

    @cached_property
    def losses(self) -> Losses:
        """Each model's mean losses on the data that it was fitted to."""
        return Losses(*np.maximum(self.survey.losses(self.family, self.models).T / self.n, 0))

    @cached_property
    def dimension(self) -> Array:
        return self._column("dimension")

    @property
    def choices(self) -> Array:
        return self._column("choices")

    @cached_property
    def weight(self) -> Array:
        """x: the dimension, plus the log of the number of models that share it."""
        shared = Counter(self.dimension)
        return np.asarray(self.dimension + self.choices + np.log([shared[d] for d in self.dimension]))

    @property
    def gap(self) -> float:
        """b - a. A surface has no two levels, so its gap is the whole scale."""
        low, high = self.stage.levels
        return 1 if FAMILIES[self.family].kind == "classifier" or high <= low else high - low

    @cached_property
    def shape(self) -> Array:
        """The `penalty` rule's penalty at a constant of 1."""
        return np.array([(model.shape or model.dimension) / (self.n * self.gap) for model in self.models])

    @property
    def vc(self) -> Array:
        return self._column("vc")

    @cached_property
    def entropy(self) -> Array:
        counted = [model.entropy() if callable(model.entropy) else model.entropy for model in self.models]
        return np.minimum(counted, sauer(self.vc, self.n))

    @cached_property
    def variance(self) -> float:
        """Of the noise: what the smaller models leave, or more if neighbouring pixels are correlated."""
        small = self.dimension <= max(FEW_PARAMETERS * self.n, self.dimension.min())
        left = float(self.losses.contrast[small].min())
        return max(left, 1 / self.n) if self.stage.sample.scattered else max(left, self.survey.noise[0])

    @property
    def default_constant(self) -> float:
        return FAMILIES[self.family].price * self.variance * self.gap

    @property
    def classifies(self) -> bool:
        """Whether hold-out judges these models by their error rate rather than their contrast."""
        return self.stage.sample.scattered or FAMILIES[self.family].kind == "classifier"

    @cached_property
    def by_curve(self) -> list[tuple[list[Trace], Array]]:
        """For each curve: its different fits, and what each adds to the contrast, up to a constant."""
        sample, (low, high), found = self.stage.sample, self.stage.levels, []
        for traces in zip(*(model.traces for model in self.models)):
            report()
            distinct = list(dict.fromkeys(traces))
            # Each alone, an open curve is closed along the frame; the others' sides cancel in a difference.
            rings = [
                t.xy if planar.is_closed(t.xy) else planar.rings([t.xy], sample.lattice)[0] for t in distinct
            ]
            sums, counts = tables.enclosed(sample.tables, rings)
            found.append((distinct, (high - low) * ((low + high) * counts - 2 * sums) / self.n))
        return found

    def scores(self, split: Split) -> Scores:
        if split not in self.known_scores:
            self.known_scores[split] = self.survey.validate({self.family: self.indexes}, split)[self.family]
        return self.known_scores[split]

    @cached_property
    def signed_fit(self) -> Array:
        """The mean, over random signs, of each model's best signed loss.

        Signs times errors are best met by fitting labels that the signs have flipped, and those are coin
        tosses; so this is how far below 1/2 a model's error rate gets on coin tosses.
        """
        errors = []
        for draw in range(SIGN_DRAWS):
            sample = self.stage.sample.relabelled(np.random.default_rng([self.stage.seed, 5, draw]))
            stage = replace(self.stage, sample=sample, levels=(0, 1), cut=0.5)
            models = PROPOSERS[self.family].propose(stage, self.indexes)
            errors.append([Losses(*model.losses(sample, (0, 1), 0.5)).error / self.n for model in models])
        return np.asarray(np.maximum(0.5 - np.mean(errors, axis=0), 0))
