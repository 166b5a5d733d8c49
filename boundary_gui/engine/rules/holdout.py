"""Rules that score each model on data that it was not fitted to."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..models import Losses
from ..selection.ladder import Ladder
from ..selection.survey import Split
from ..settings import Settings
from .choice import Choice

THETA = 0.5  # trades the factor on the best risk against the remainder
NAMES = {"contrast": "contrast", "error": "error rate", "likelihood": "negative log-likelihood"}


def _held_out(ladder: Ladder, split: Split, loss: str, penalty: Array | None = None) -> Choice:
    scores = ladder.scores(split)
    held_out, trained = (getattr(Losses(*table.T), loss) for table in (scores.held_out, scores.trained))
    where = f"over {split.folds} held-out folds" if split.folds else f"on the {split.share:.0%} held out"
    reason = f"has the least {'' if penalty is None else 'penalized '}{NAMES[loss]} {where}"
    return Choice(held_out, np.zeros(len(held_out)) if penalty is None else penalty, reason, trained=trained)


def holdout(ladder: Ladder, settings: Settings) -> Choice:
    return _held_out(ladder, Split(settings.holdout_share), "error" if ladder.classifies else "contrast")


def vfold(ladder: Ladder, settings: Settings) -> Choice:
    return _held_out(ladder, Split(folds=settings.folds), "contrast")


def penalized(ladder: Ladder, settings: Settings) -> Choice:
    split = Split(settings.holdout_share)
    scores = ladder.scores(split)
    (low, high), n, cut = scores.levels, scores.n, ladder.stage.cut
    d = fluctuation(n, 2 * min(cut - low, high - cut) if ladder.classifies else None)
    penalty = ladder.weight * (d / THETA + 1 / (3 * n))
    return _held_out(ladder, split, "error" if ladder.classifies else "contrast", penalty)


def likelihood(ladder: Ladder, settings: Settings) -> Choice:
    split = Split(settings.holdout_share)
    return _held_out(ladder, split, "likelihood", ladder.weight * (3 / THETA + 2) / ladder.scores(split).n)


def fluctuation(n: int, margin: float | None) -> float:
    """d, on n held-out points: for the error rate under a margin, or for the contrast under None."""
    return 2 / n if margin is None else 1 / max(n * margin, float(np.sqrt(n)))


def remainder(n: int, margin: float | None, candidates: int) -> float:
    """What hold-out's expected excess risk may exceed three times the best candidate's by."""
    return fluctuation(n, margin) * (20 / 3 + 14 / 3 * float(np.log(candidates)))
