"""The automatic fit of labelled points: boundary families and classifiers compete on held-out data."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import numpy as np

from ..models import Index
from ..progress import report
from ..registry import FAMILIES, refusal
from ..result import Fit
from ..rules import holdout
from ..settings import Settings
from . import assembly
from .ladder import Ladder, indexes
from .survey import Split, Survey

EVERY = 10  # sizes up to here all compete, then a geometric ladder up to the root of the number of points
MOST_UNITS = 6  # larger networks would take as long as all the rest, and lose to the curves
# The best of hundreds gains by luck, so it must beat one class everywhere by this many times ln n - 1 nats.
LUCK = 2.5  # random labels then got a boundary in 8 of 102 draws of up to 40 points, and 1 of 96 larger


def fit_points(survey: Survey, settings: Settings) -> Fit:
    report(0, [survey.sample.to_frame(xy) for xy in survey.stage("smooth").rough])
    one_curve = settings.geometry in ("horizon", "outline")
    most, wanted = max(math.isqrt(survey.sample.n), 2), {"histogram": [Index(1)]}
    for family, entry in FAMILIES.items():
        if refusal(family, geometry=settings.geometry) or (one_curve and entry.kind == "classifier"):
            continue
        limit = min(most, MOST_UNITS) if family == "network" else most
        if found := [index for index in indexes(survey, family, None, None, EVERY) if index.size <= limit]:
            wanted[family] = found
    split = Split(folds=settings.folds)
    ladders = [Ladder(survey, family, found) for family, found in wanted.items()]
    for ladder, scores in zip(ladders, survey.validate(wanted, split).values()):
        ladder.known_scores[split] = scores
    entries = [(ladder, holdout.vfold(ladder, settings)) for ladder in ladders]
    listed = [assembly.candidates(*entry) for entry in entries]

    best = [choice.scores.min() for _, choice in entries]
    winner, n = int(np.argmin(best)), survey.sample.n
    fit = assembly.assemble(*entries[winner], settings, listed[winner])
    listed[winner] = fit.candidates  # with several curves, these are the longest one's
    nats = LUCK * (math.log(n) - 1)
    if not settings.force and best[winner] >= listed[0][0].contrast * math.exp(-2 * nats / n):
        fit = assembly.assemble(Ladder(survey, "histogram", [Index(1)]), None, settings)
        fit = replace(fit, summary="No boundary found.", chosen=listed[0][0])
    return replace(fit, candidates=tuple(itertools.chain(*listed)))
