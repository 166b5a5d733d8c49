"""Rules that score each model on a random part of the data, which it was not fitted to."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..base import Array
from ..registry import FAMILIES
from ..selection.collection import Collection
from ..selection.entries import BLANK, SMOOTH
from ..selection.validation import Split
from ..settings import Settings
from .choice import NAMES, TIE, Choice, least, together

THETA = 0.5  # trades the factor on the best risk against the remainder
# The constants of Massart's Theorems 8.7 and 8.9, and of (8.60) at that theta.
BERNSTEIN, LIKELIHOOD = 1 / 3, 3 / THETA + 2
FACTOR, REMAINDER = (1 + THETA) / (1 - THETA), (20 / 3, 14 / 3)

# The best of many families gains by luck, so it must beat one class everywhere by this many times
# ln n - 1 nats. Set on random labels; docs/models.md says how often they still get a boundary.
LUCK = 2.5
# By Markov's inequality, one of M wrong models beats the true one by ln(M/a) held-out nats with a chance of
# at most a. These are a for a curve where the chance is smooth, and for a smooth chance in random labels.
BY_CHANCE, FALSE_ALARM = 0.05, 0.01


def _held_out(
    collection: Collection, split: Split, loss: str, penalty: Array | None = None, best: int | None = None
) -> Choice:
    scores = collection.scores(split)
    held_out, trained = getattr(scores.held_out, loss), getattr(scores.trained, loss)
    where = f"over {split.folds} held-out folds" if split.folds else f"on the {split.share:.0%} held out"
    reason = f"has the least {'' if penalty is None else 'penalized '}{NAMES[loss]} {where}"
    penalty = np.zeros(len(held_out)) if penalty is None else penalty
    if best is None:  # error rates on few points often tie, and the contrast then decides
        tied = held_out + penalty <= (held_out + penalty).min() + TIE
        best = least(np.where(tied, scores.held_out.contrast, np.inf))
    choice = together(collection, held_out, penalty, reason, best=best, held_out=held_out, trained=trained)
    return replace(choice, loss=NAMES[loss])


def holdout(collection: Collection, settings: Settings) -> Choice:
    return _held_out(
        collection, Split(settings.holdout_share), "error" if collection.classifies else "contrast"
    )


def vfold(collection: Collection, settings: Settings) -> Choice:
    split = Split(folds=settings.folds)
    if settings.rule == "auto" and len(collection.families) > 1 and collection.problem.sample.scattered:
        return _wary(collection, split, settings.force)
    return _held_out(collection, split, "contrast")


def _wary(collection: Collection, split: Split, force: bool) -> Choice:
    """Auto's choice for points. The best of hundreds gains by luck, so it must clearly beat two others.

    One is a smooth chance, and the other is no boundary at all.
    """
    models, n, scores = collection.models, collection.n, collection.scores(split).held_out
    choice, gain = _held_out(collection, split, "contrast"), 0.0
    best = choice.rankings[0].best
    if SMOOTH in models:
        smooth = models.index(SMOOTH)
        nats = n * (scores.likelihood[smooth] - scores.likelihood)
        exempt = [model == SMOOTH or model.family not in FAMILIES for model in models]  # or the user's own
        clear = (nats > math.log(len(models) / BY_CHANCE)) | exempt
        gain = -nats[models.index(BLANK)]
        if not clear[best]:
            best = least(np.where(clear, scores.contrast, np.inf))
            reason = f"is taken, as no other model does clearly better over {split.folds} held-out folds"
            choice = replace(_held_out(collection, split, "contrast", best=best), reason=reason)
    blank = models.index(BLANK)
    bar = collection.losses.contrast[blank] * math.exp(-2 * LUCK * (math.log(n) - 1) / n)
    if force or scores.contrast[best] < bar or gain > -math.log(FALSE_ALARM):
        return choice
    return Choice(_held_out(collection, split, "contrast", best=blank).rankings, "")


def penalized(collection: Collection, settings: Settings) -> Choice:
    split = Split(settings.holdout_share)
    scores = collection.scores(split)
    (low, high), n, cut = scores.levels, scores.n, collection.chart.cut
    d = fluctuation(n, 2 * min(cut - low, high - cut) if collection.classifies else None)
    penalty = collection.weight * (d / THETA + BERNSTEIN / n)
    return _held_out(collection, split, "error" if collection.classifies else "contrast", penalty)


def likelihood(collection: Collection, settings: Settings) -> Choice:
    split = Split(settings.holdout_share)
    return _held_out(
        collection, split, "likelihood", collection.weight * LIKELIHOOD / collection.scores(split).n
    )


def fluctuation(n: int, margin: float | None) -> float:
    """d, on n held-out points: for the error rate under a margin, or for the contrast under None."""
    return 2 / n if margin is None else 1 / max(n * margin, float(np.sqrt(n)))


def remainder(n: int, margin: float | None, candidates: int) -> float:
    """What hold-out's expected excess risk may exceed three times the best candidate's by."""
    return fluctuation(n, margin) * (REMAINDER[0] + REMAINDER[1] * math.log(candidates))
