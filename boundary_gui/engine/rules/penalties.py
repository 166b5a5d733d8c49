"""Rules that add a stated penalty to the loss on the whole sample."""

from __future__ import annotations

import numpy as np

from ..base import Array
from ..models import sauer
from ..selection.ladder import Ladder
from ..settings import Settings
from .choice import Choice

COVERING_PRICE = 0.45  # C, in noise variances; calibrated as docs/methods.md describes


def shaped(ladder: Ladder, constant: float, source: str, note: str = "") -> Choice:
    reason = f"has the least contrast plus penalty at K = {constant:.3g}{source}"
    return Choice(ladder.losses.contrast, constant * ladder.shape, reason, constant, shaped=True, note=note)


def penalty(ladder: Ladder, settings: Settings) -> Choice:
    if settings.constant is None:
        return shaped(ladder, ladder.default_constant, ", set from the noise")
    return shaped(ladder, settings.constant, "")


def _bound(loss: Array, bound: Array, settings: Settings, name: str) -> Choice:
    constant = 1 if settings.constant is None else settings.constant
    times = "" if constant == 1 else f"{constant:.3g} times "
    return Choice(loss, constant * bound, f"has the least {name.replace('plus ', f'plus {times}')}", constant)


def vc(ladder: Ladder, settings: Settings) -> Choice:
    n = ladder.n
    bound = 2 * np.sqrt(2 * sauer(ladder.vc, n) / n) + np.sqrt(np.log(n) / (2 * n))
    return _bound(ladder.losses.error, bound, settings, "error rate plus the VC bound")


def entropy(ladder: Ladder, settings: Settings) -> Choice:
    n = ladder.n
    bound = 4 * np.sqrt(ladder.entropy / n) + 4.1 * np.sqrt(np.log(n) / n)
    return _bound(ladder.losses.error, bound, settings, "error rate plus the entropy bound")


def rademacher(ladder: Ladder, settings: Settings) -> Choice:
    bound = 2 * ladder.signed_fit + np.sqrt(ladder.weight / (2 * ladder.n))
    return _bound(ladder.losses.error, bound, settings, "error rate plus the Rademacher bound")


def covering(ladder: Ladder, settings: Settings) -> Choice:
    # On each partition, a grid over the D bounded parameters is a cover.
    log_cover = ladder.dimension * np.log(ladder.n) + ladder.choices
    bound = COVERING_PRICE * ladder.variance * (log_cover + ladder.weight) / ladder.n
    return _bound(ladder.losses.contrast, bound, settings, "contrast plus the covering penalty")
