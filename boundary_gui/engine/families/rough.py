"""Straight pieces between m evenly spaced knots, which move across the curve."""

from __future__ import annotations

from collections.abc import Sequence

from ..base import Array
from ..models import Index, Model
from ..stage import Stage
from . import control
from .control import sizes as sizes


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    return control.propose(stage, wanted, control.Kind(order=2, free=False, start=_even))


def _even(stage: Stage, curve: int, m: int) -> Array:
    return control.spaced(stage.rough[curve], m)
