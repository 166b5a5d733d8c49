"""The automatic fit of labelled points: boundary families and classifiers compete on held-out data."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from . import selection
from .ladder import Ladder, indexes
from .models import Losses
from .registry import FAMILIES, refusal
from .result import Fit
from .rules import Choice
from .settings import Settings
from .survey import Split, Survey

EVERY = 6


def fit_points(survey: Survey, settings: Settings) -> Fit:
    wanted = {}
    for family in FAMILIES:
        if not refusal(family, geometry=settings.geometry):
            wanted[family] = [i for i in indexes(survey, family, None, None, EVERY) if i.size <= 32]
    wanted = {family: found for family, found in wanted.items() if found}
    scores = survey.validate(wanted, Split(folds=settings.folds))
    entries = []
    for family, found in wanted.items():
        held_out, trained = (
            Losses(*table.T).error for table in (scores[family].held_out, scores[family].trained)
        )
        reason = f"has the least error rate over {settings.folds} held-out folds"
        entries.append(
            (Ladder(survey, family, found), Choice(held_out, np.zeros(len(found)), reason, trained=trained))
        )
    fit = selection.assemble(*min(entries, key=lambda entry: entry[1].scores.min()), settings)
    return replace(fit, candidates=tuple(c for entry in entries for c in selection.candidates(*entry)))
