"""Which models enter a collection, when that is not all the sizes of one family."""

from __future__ import annotations

import math

from .. import registry
from ..base import InputError
from ..charts.plane import OWN, Model
from ..registry import FAMILIES, SOFT, family_named
from ..settings import Settings
from .collection import Collection
from .problem import Problem
from .proposals import Proposals

BLANK = Model("histogram", 1)  # one class everywhere
SMOOTH = Model(SOFT, OWN)
ONE_CURVE = ("horizon", "outline")
# Where every family competes, each does so at fewer sizes: all up to here, then further apart.
EVERY = 10
MOST_UNITS = 6  # larger networks would take as long as all the rest, and lose to the curves


def single(problem: Problem, family: str, s: Settings) -> Collection | None:
    """The one model whose size is given."""
    entry, proposals = family_named(family), problem.proposals(family)
    if proposals is None:
        return None
    degree, reach = s.degree or next(iter(entry.degrees), None), s.reach or next(iter(entry.reaches), None)
    size, most = int(s.pieces or 1), proposals.sizes(family, degree)[1]
    if size > most:
        raise InputError(f"These data allow at most {most} {entry.noun} for {family}, not {size}.")
    return Collection(problem, [family], lambda: [Model(family, size, degree, reach)])


def contestants(problem: Problem, s: Settings, rule: str) -> dict[str, Proposals]:
    """All the families that the rule can score, and that have something to fit."""
    names = [
        family
        for family, entry in FAMILIES.items()
        if not registry.refusal(family, rule, s.geometry)
        and (entry.chart != "plane" or s.geometry not in ONE_CURVE or family == BLANK.family)
        and (entry.chart == "tubes" or not (s.steered or s.taught))
    ]
    return {name: each for name in (*names, *problem.classifiers) if (each := problem.proposals(name))}


def contest(families: dict[str, Proposals], geometry: str) -> list[Model]:
    """The models of a contest among families: sizes up to the root of the number of data.

    The Gaussian process enters once, since its evidence finds its size more surely than held-out data do.
    """
    models = []
    for family, proposals in families.items():
        most = max(math.isqrt(proposals.chart.sample.n), proposals.sizes(family)[0], 2)
        if family == "network":
            most = MOST_UNITS
        elif family == BLANK.family and geometry in ONE_CURVE:
            most = 1
        sized = [model for model in proposals.models(family, None, None, EVERY) if model.size <= most]
        models += [SMOOTH] if family == SOFT else sized
    return models
