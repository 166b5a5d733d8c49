"""Families propose: each fits its models to a stage, and knows nothing of how one will be chosen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from ..models import Index, Model
from ..stage import Stage
from . import adaptive_steps, histogram, kernel, net, network, polygon, polynomial, rough, smooth, steps, tree


class Proposer(Protocol):
    def sizes(self, stage: Stage, degree: int | None) -> tuple[int, int]:
        """The least and the greatest size that these data allow."""

    def propose(self, stage: Stage, wanted: Sequence[Index]) -> list[Model]:
        """The least-squares fit of each model."""


PROPOSERS: dict[str, Proposer] = {
    "steps": steps,
    "adaptive-steps": adaptive_steps,
    "polynomial": polynomial,
    "net": net,
    "smooth": smooth,
    "polygon": polygon,
    "rough": rough,
    "histogram": histogram,
    "tree": tree,
    "kernel": kernel,
    "network": network,
}
