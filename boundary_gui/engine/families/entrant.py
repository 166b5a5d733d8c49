"""A user's own classifier of points, entered as a family of one model.

It has scikit-learn's `fit` and `predict`, and sees the points in their own units. Each fit is of a copy.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from ..base import TINY, Array, InputError
from ..charts.plane import Chart, Model
from ..geometry.surface import Surface, centres
from ..progress import report
from ..result import Candidate

DRAWN_CELLS = 128  # a side, on which its boundary is traced; points are classified exactly


def sizes(chart: Chart, model: Model) -> tuple[int, int]:
    return 1, 1


def propose(chart: Chart, wanted: Sequence[Model]) -> list[Candidate]:
    return [model.fitted(np.nan, surface=_surface(chart, model.family)) for model in wanted]


def _surface(chart: Chart, name: str) -> Surface:
    report()
    sample = chart.sample
    assert sample.xy is not None
    assert sample.label is not None
    if sample.total in (0, sample.n):  # most estimators refuse one class
        return Surface(np.full((1, 1), sample.mean), np.r_[0, sample.shape[0]], np.r_[0, sample.shape[1]])
    estimator, (rows, columns) = deepcopy(chart.classifiers[name]), sample.edges(DRAWN_CELLS)
    try:
        estimator.fit(sample.xy.copy(), sample.label.astype(int))
        chance = _chance(estimator, sample.xy, sample.label, chart.cut)
        places = sample.to_frame(np.stack(np.meshgrid(centres(columns), centres(rows)), axis=-1))
        means = chance(places.reshape(-1, 2)).reshape(places.shape[:2])
    except Exception as error:
        raise InputError(f"The classifier {name!r} failed: {error}") from error
    if not ((means >= 0) & (means <= 1)).all():
        raise InputError(f"The classifier {name!r} gives probabilities that are not between 0 and 1.")
    return Surface(means, rows, columns, smooth=True, exact=chance)


def _chance(estimator: Any, xy: Array, label: Array, cut: float) -> Callable[[Array], Array]:
    """The chance of a 1: its own or, as for a curve, the share of 1s on each side, kept to that side."""
    if hasattr(estimator, "predict_proba"):
        return lambda at: np.asarray(estimator.predict_proba(at), float)[:, 1]

    def high(at: Array) -> Array:
        return np.ravel(estimator.predict(at)) > 0.5

    side = high(xy)
    low, top = (label[own].mean() if own.any() else cut for own in (~side, side))
    return lambda at: np.where(high(at), max(top, cut + TINY), min(low, cut))
