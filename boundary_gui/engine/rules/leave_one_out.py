"""Auto's rule for images. Nothing is held out at random: each column across a curve is left out in turn.

A posterior gives that score at no further cost, and each family has used it to find its own size. So there is
one candidate of each family, and each curve takes its own best.
"""

from __future__ import annotations

import numpy as np

from ..base import InputError
from ..charts.tubes import TubeChart
from ..selection.collection import Collection
from ..settings import Settings
from .choice import Choice, Ranking, changes, contrasts

REASON = "has the best leave-one-out score, once charged for its freedom"


def choose(collection: Collection, settings: Settings) -> Choice:
    proposals = collection.proposals(collection.families[0])
    chart, options = proposals.chart, proposals.suggestions(collection.families)
    assert isinstance(chart, TubeChart)
    if not any(own[0].family in collection.families for own in options):
        raise InputError(
            f"The family {collection.families[0]} cannot follow this edge closely enough to be scored so."
        )
    per_nat = {bundle: bundle.first.evidence.squares_per_nat / collection.n for bundle in chart.bundles}
    rankings = []
    for own, contrast in zip(options, contrasts(chart, options, changes(chart, options), [0] * len(options))):
        # Nats are put on the scale of the contrast, from where the winner's fitted nats and contrast meet.
        fitted, predictive, charge = (
            np.transpose([each.nats for each in own]) * per_nat[chart.bundle(own[0].curve)]
        )
        held_out = contrast[0] + fitted[0] - predictive
        figures = {"contrast": contrast, "held_out": held_out, "penalty": charge, "score": held_out + charge}
        rankings.append(Ranking(own, {"contrast": contrast} if chart.exact else figures, 0))
    return Choice(rankings, "is followed as it is, for the image has no noise" if chart.exact else REASON)
