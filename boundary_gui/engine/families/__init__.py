"""Families propose: each fits its models to a chart, and knows nothing of how one will be chosen.

A family is the module here that bears its name in `registry.FAMILIES`. Any other name is an `entrant`'s.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Protocol, cast

from ..charts.plane import Model
from ..registry import FAMILIES
from ..result import Candidate


class Proposer(Protocol):
    """`chart` is of the kind that the family's entry names."""

    def sizes(self, chart: Any, model: Model) -> tuple[int, int]:
        """The least and the greatest size that these data allow, for that model's degree and curve."""

    def propose(self, chart: Any, wanted: Sequence[Model]) -> list[Candidate]:
        """The fit of each model."""

    def suggest(self, chart: Any, curve: int) -> Candidate | None:
        """Unless it lacks a posterior: its fit at the size that it finds best, with its `nats`.

        None if it cannot follow the edge. `propose` gives the same fit for that size.
        """


def proposer(family: str) -> Proposer:
    module = family.replace("-", "_") if family in FAMILIES else "entrant"
    return cast(Proposer, import_module(f".{module}", __name__))
