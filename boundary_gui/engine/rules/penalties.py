"""Rules that add a stated penalty to the loss on the whole sample. They follow Massart's chapter 8."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..base import Array
from ..result import Candidate
from ..selection.collection import Collection
from ..settings import Settings
from .choice import NAMES, Choice, Ranking, changes, contrasts, least, together

COVERING_PRICE = 0.45  # C, in noise variances; calibrated as docs/methods.md describes
ENTROPY_FACTORS = 4, 4.1  # of the two terms in (8.14)


def shaped(collection: Collection, constant: float, source: str) -> Choice:
    """Contrast plus the constant times the shape. Both add over curves, so each takes its own best size."""
    reason = f"has the least contrast plus penalty at K = {constant:.3g}{source}"
    if collection.chart.curves == 1 or len(collection.families) > 1:
        return together(collection, collection.losses.contrast, constant * collection.shape, reason, constant)
    options, added, shapes = collection.shared(_by_curve)
    best = [least(own + constant * shape) for own, shape in zip(added, shapes)]
    rankings = [
        Ranking(
            own,
            {"contrast": loss, "shape": shape, "penalty": constant * shape, "score": loss + constant * shape},
            k,
        )
        for own, loss, shape, k in zip(
            options, contrasts(collection.chart, options, added, best), shapes, best
        )
    ]
    return Choice(rankings, reason, constant)


def _by_curve(collection: Collection) -> tuple[list[list[Candidate]], list[Array], list[Array]]:
    """For each curve: its candidates of different sizes, what each adds to the contrast, and its shape."""
    options = [list({each.size: each for each in column}.values()) for column in zip(*collection.pictures)]
    shapes = [np.array([collection.shape_of(candidate) for candidate in own]) for own in options]
    return options, changes(collection.chart, options), shapes


def penalty(collection: Collection, settings: Settings) -> Choice:
    if settings.constant is None:
        return shaped(collection, collection.default_constant, ", set from the noise")
    return shaped(collection, settings.constant, "")


def _bound(collection: Collection, loss: str, bound: Array, settings: Settings, name: str) -> Choice:
    constant = 1 if settings.constant is None else settings.constant
    times = "" if constant == 1 else f"{constant:.3g} times "
    reason = f"has the least {NAMES[loss]} plus {times}the {name}"
    choice = together(collection, getattr(collection.losses, loss), constant * bound, reason, constant)
    return replace(choice, loss=NAMES[loss])


def vc(collection: Collection, settings: Settings) -> Choice:
    n = collection.n
    bound = 2 * np.sqrt(2 * collection.sauer / n) + np.sqrt(np.log(n) / (2 * n))
    return _bound(collection, "error", bound, settings, "VC bound")


def entropy(collection: Collection, settings: Settings) -> Choice:
    n, (first, second) = collection.n, ENTROPY_FACTORS
    bound = first * np.sqrt(collection.entropy / n) + second * np.sqrt(np.log(n) / n)
    return _bound(collection, "error", bound, settings, "entropy bound")


def rademacher(collection: Collection, settings: Settings) -> Choice:
    bound = 2 * collection.signed_fit + np.sqrt(collection.weight / (2 * collection.n))
    return _bound(collection, "error", bound, settings, "Rademacher bound")


def covering(collection: Collection, settings: Settings) -> Choice:
    # On each partition, a grid over the D bounded parameters is a cover.
    log_cover = collection.dimension * np.log(collection.n) + collection.choices
    bound = COVERING_PRICE * collection.variance * (log_cover + collection.weight) / collection.n
    return _bound(collection, "contrast", bound, settings, "covering penalty")
