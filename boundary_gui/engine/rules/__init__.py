"""Rules choose: each scores the models of a ladder, and knows nothing of how they were fitted."""

from __future__ import annotations

from collections.abc import Callable

from ..selection.ladder import Ladder
from ..settings import Settings
from . import calibration, holdout, penalties
from .choice import Choice

CHOOSERS: dict[str, Callable[[Ladder, Settings], Choice]] = {
    "penalty": penalties.penalty,
    "jump": calibration.jump,
    "slope": calibration.slope,
    "holdout": holdout.holdout,
    "vfold": holdout.vfold,
    "penalized-holdout": holdout.penalized,
    "likelihood-holdout": holdout.likelihood,
    "vc": penalties.vc,
    "entropy": penalties.entropy,
    "rademacher": penalties.rademacher,
    "covering": penalties.covering,
}
