"""What a rule returns, and the two ways of choosing for several curves: together, or each for itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..charts.plane import Candidates, Chart
from ..result import Candidate
from ..selection.collection import Collection

TIE = 1e-13  # scores closer than this differ only by rounding, and the smaller model wins
NAMES = {"contrast": "contrast", "error": "error rate", "likelihood": "negative log-likelihood"}


@dataclass(frozen=True, eq=False)
class Ranking:
    """The candidates for one curve, with a column of figures for some of the fields of `Candidate`."""

    candidates: Sequence[Candidate]
    figures: dict[str, Array]
    best: int


@dataclass(frozen=True, eq=False)
class Choice:
    rankings: Sequence[Ranking]  # one for each of the chart's curves
    reason: str  # ends a sentence that begins with the model; empty if it was given
    constant: float | None = None
    caveat: str = ""  # a sentence, if the rule could not work as it should
    loss: str = "contrast"  # the name of what its scores add the penalty to

    @property
    def picture(self) -> Candidates:
        return tuple(ranking.candidates[ranking.best] for ranking in self.rankings)


def least(scores: Array) -> int:
    return int(np.argmax(scores <= scores.min() + TIE))


def together(
    collection: Collection,
    loss: Array,
    penalty: Array | None,
    reason: str,
    constant: float | None = None,
    best: int | None = None,
    **figures: Array,
) -> Choice:
    """All curves take the row of least loss plus penalty, unless the `best` is given."""
    figures |= {
        "dimension": collection.dimension,
        "contrast": collection.losses.contrast,
        "shape": collection.shape,
    }
    figures |= {"score": loss} if penalty is None else {"score": loss + penalty, "penalty": penalty}
    if collection.chart.sample.binary:
        figures["error"] = collection.losses.error
    pictures, best = collection.pictures, least(figures["score"]) if best is None else best
    rankings = [Ranking([picture[0] for picture in pictures], figures, best)]
    # A short curve repeats its sizes, and lists each with the best row that has it.
    alike = [k for k in np.argsort(-figures["score"]) if pictures[k][0].family == pictures[best][0].family]
    for curve in range(1, len(pictures[best])):
        rows = sorted({pictures[k][curve].size: k for k in [*alike, best]}.values())
        own = {name: column[rows] for name, column in figures.items()}
        rankings.append(Ranking([pictures[k][curve] for k in rows], own, rows.index(best)))
    return Choice(rankings, reason, constant)


def changes(chart: Chart, options: Sequence[Sequence[Candidate]]) -> list[Array]:
    """For each curve, what each of its options adds to the contrast of the picture, up to a constant."""
    rivals = [own if len(own) > 1 else [] for own in options]
    contrasts = chart.contrasts([(candidate,) for own in rivals for candidate in own])
    parts = np.split(contrasts, np.cumsum([len(own) for own in rivals])[:-1])
    return [part if len(part) else np.zeros(1) for part in parts]


def contrasts(
    chart: Chart, options: Sequence[Sequence[Candidate]], added: list[Array], best: list[int]
) -> list[Array]:
    """Each option's contrast: that of the whole picture, with the other curves as chosen."""
    (whole,) = chart.contrasts([tuple(own[k] for own, k in zip(options, best))])
    return [whole + (own - own[k]) for own, k in zip(added, best)]
