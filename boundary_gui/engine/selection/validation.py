"""Holding data out: everything is found again from the rest, and scored on what was held."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import Array, InputError
from ..charts.plane import Losses, Model, Tally
from ..evidence.sample import LOTS
from ..geometry.tables import chunks
from ..progress import report
from .problem import Problem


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
    """Each model's mean losses on the data that it was not fitted to, and on those that it was."""

    held_out: Losses
    trained: Losses
    n: int  # held out, in all
    levels: tuple[float, float]  # as the training data gave them


def held(problem: Problem, lots: tuple[float, float]) -> Array:
    """Which pixels or points drew these lots. Correlated pixels draw them in blocks."""
    grain = problem.noise.grain if problem.noise else 1
    drawn = problem.sample.lots(problem.settings.seed, int(2 * grain) if grain > 1 else 1)
    out = np.empty(drawn.shape, bool)
    for part in chunks(len(drawn), drawn[0].size):
        out[part] = (drawn[part] >= int(lots[0])) & (drawn[part] < int(lots[1]))
    return out


def without(problem: Problem, lots: tuple[float, float]) -> Problem:
    """The problem of the rest, which finds its own levels, charts and, unless given a mask, first curves."""
    return Problem(
        problem.sample.part(~held(problem, lots)),
        replace(problem.settings, force=True),
        problem.mask,
        problem,
        problem.classifiers,
    )


def validate(problem: Problem, models: Sequence[Model], split: Split) -> Scores:
    """Fit the models to each training part, and score them on the rest."""
    (trained, whole), counts, levels = np.zeros((2, len(models), len(Losses._fields))), [], []
    for done, lots in enumerate(split.ranges):
        report(done / len(split.ranges))
        training = without(problem, lots)
        if not 0 < training.sample.n < problem.sample.n:
            continue
        counts.append(training.sample.n)
        for family in dict.fromkeys(model.family for model in models):
            rows = [k for k, model in enumerate(models) if model.family == family]
            proposals, chart = training.proposals(family), training.chart(family)
            levels.append(chart.levels)
            for table, data in ((trained, None), (whole, problem.sample)):
                if proposals:
                    table[rows] += chart.losses(proposals.pictures([models[k] for k in rows]), data)
                else:  # no curve was found, so one level stands everywhere
                    sample = data or training.sample
                    sums, count, mean = np.array([[sample.total], [sample.n], [training.sample.mean]])
                    table[rows] += chart.loss(Tally(sums, count, mean, mean > chart.cut), sample)
    if not counts:
        raise InputError("There are too few data to hold some out and fit the rest.")
    n = len(counts) * problem.sample.n - sum(counts)
    return Scores(Losses(*(whole - trained).T / n), Losses(*trained.T / sum(counts)), n, levels[0])
