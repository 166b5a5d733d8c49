"""The plainest chart: the sample itself, with its levels. It judges any picture that a family makes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from ..base import Array
from ..evidence.sample import Sample
from ..evidence.sides import CERTAINTY
from ..geometry import tables
from ..progress import report
from ..result import Candidate

T = TypeVar("T")
Evening = Callable[[Sample], Sample]  # takes the uneven light off a sample, and remembers the result
Candidates = tuple[Candidate, ...]  # one picture: a candidate for each curve that it moves, or one surface
TIE = 1e-7  # gains closer than this differ only by rounding in the table
OWN = -1  # as a size: the one that the family finds best, from the data that it is fitted to


class Model(NamedTuple):
    """Which model of which family, and for which of the chart's curves."""

    family: str
    size: int
    degree: int | None = None
    reach: int | None = None
    curve: int = 0

    def fitted(self, dimension: float, **facts: Any) -> Candidate:
        return Candidate(
            self.family, self.size, dimension, degree=self.degree, reach=self.reach, curve=self.curve, **facts
        )


class Tally(NamedTuple):
    """For each piece of a picture: the sum and the number of the values in it, its mean and its side."""

    sums: Array
    counts: Array
    means: Array
    high: Array


class Losses(NamedTuple):
    contrast: Array
    error: Array  # the error rate at a cut of 1/2; at another, each kind of error is weighed by its cost
    likelihood: Array  # the negative log-likelihood


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    data: Sample
    levels: tuple[float, float]  # on the sample's scale
    cut: float  # the mean at which the boundary lies
    geometry: str = "regions"
    found: bool = True  # whether the data show a boundary
    evening: Evening | None = None
    seed: int = 0
    classifiers: Mapping[str, Any] = field(default_factory=dict)  # the user's own, by name
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False)
    _losses: dict[Candidates, Array] = field(default_factory=dict, init=False)

    def shared(self, work: Callable[..., T], *given: Hashable) -> T:
        """`work(self, *given)`, done once: for what a family's sizes have in common."""
        if (work, given) not in self._shared:
            self._shared[work, given] = work(self, *given)
        result: T = self._shared[work, given]
        return result

    @property
    def sample(self) -> Sample:
        """The data, under even light."""
        return self.evened(self.data)

    def evened(self, sample: Sample) -> Sample:
        return self.evening(sample) if self.evening else sample

    @property
    def curves(self) -> int:
        """How many candidates make one picture."""
        return 1

    @cached_property
    def strip(self) -> Array:
        """The summed-area table of each value's gain from lying on the high side, up to a factor 2(b - a)."""
        return gains(*self.sample.tables, self.cut)

    def relabelled(self, rng: np.random.Generator) -> Self:
        """This chart over tosses of a coin."""
        return replace(self, data=self.sample.relabelled(rng), levels=(0, 1), cut=0.5, evening=None)

    def tallies(self, pictures: Sequence[Candidates], sample: Sample) -> list[Tally]:
        found = []
        for (candidate,) in pictures:
            report()
            assert candidate.surface is not None
            sums, counts, means = sample.under(candidate.surface)
            found.append(Tally(sums, counts, means, means > self.cut))
        return found

    def two_levels(self, total: float, count: float, sample: Sample) -> Tally:
        """The tally of a picture whose high side holds this sum and number of the values."""
        sums, counts = np.array([sample.total - total, total]), np.array([sample.n - count, count])
        return Tally(sums, counts, np.array(self.levels), np.array([False, True]))

    def loss(self, tally: Tally, sample: Sample) -> Array:
        """The fields of `Losses`, each summed over the sample."""
        sums, counts, means, high = tally
        chance = means.clip(CERTAINTY, 1 - CERTAINTY)
        return np.array(
            [
                sample.squares - means @ (2 * sums - counts * means),
                2 * np.where(high, self.cut * (counts - sums), (1 - self.cut) * sums).sum(),
                -sums @ np.log(chance) - (counts - sums) @ np.log1p(-chance),
            ]
        )

    def losses(self, pictures: Sequence[Candidates], data: Sample | None = None) -> Array:
        """Each picture's summed `Losses`, on the chart's own data or on others, as (pictures, 3)."""
        known = self._losses if data is None else {}
        sample = self.evened(data or self.data)
        if new := list(dict.fromkeys(picture for picture in pictures if picture not in known)):
            known.update(zip(new, (self.loss(tally, sample) for tally in self.tallies(new, sample))))
        return np.reshape([known[picture] for picture in pictures], (-1, len(Losses._fields)))

    def contrasts(self, pictures: Sequence[Candidates]) -> Array:
        return np.asarray(np.maximum(Losses(*self.losses(pictures).T).contrast / self.sample.n, 0))


def gains(sums: Array, counts: Array, cut: float, sign: int = 1) -> Array:
    """From the tables of the values and of their number, that of `sign` times their excess over the cut."""
    strip = np.empty(sums.shape)
    for part in tables.chunks(*sums.shape):
        np.multiply(counts[part], -sign * cut, out=strip[part])
        strip[part] += sign * sums[part]
    return strip
