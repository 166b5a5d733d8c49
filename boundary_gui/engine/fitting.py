"""The road that every fit takes: evidence, first curves, chart, candidates, choice, regions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import shapely

from . import assembly, registry, rules, sources
from .assembly import by_hand, dividing, filters, phases
from .assembly.pieces import Piece
from .base import Array, Frame, InputError
from .checks import checked_classifiers, checked_data, checked_settings
from .evidence import points
from .evidence.points import Points
from .evidence.sample import Sample
from .latest import Latest
from .pixels import Pixels
from .result import OBJECTS, Fit, Origin
from .selection import entries
from .selection.collection import Collection
from .selection.problem import Problem
from .settings import Settings, Trace, usual_width


@dataclass(frozen=True, eq=False)
class Posed:
    """A problem, how it was come by, and what has been fitted to it."""

    problem: Problem
    origin: Origin
    plain: Sample  # the data themselves, whatever the problem's cue
    collections: dict[Hashable, Collection] = field(default_factory=dict)
    strokes: dict[Hashable, Piece | None] = field(default_factory=dict)  # those that are fitted on their own
    fits: dict[Hashable, Latest[Fit]] = field(default_factory=dict)  # the last of each kind
    margin: Latest[Any] = field(default_factory=Latest)  # its estimate, which no slider changes


class Fitter:
    """Fits one image or one set of points again and again, reusing what the settings leave unchanged.

    `planes` are an image's colours, as (rows, columns, channels), and `scan` is the part of it that its file
    calls picture. `classifiers` are the user's own families, by name. Arrays, in the data and the settings
    alike, are known by their identity and must not be altered.
    """

    def __init__(
        self,
        data: Array | Points,
        planes: Array | None = None,
        classifiers: Mapping[str, Any] | None = None,
        scan: Frame | None = None,
    ) -> None:
        self.data, self.planes, self.scan = checked_data(data), planes, scan
        self.classifiers = checked_classifiers(classifiers, self.data)
        self._source, self._posed = Latest[Pixels | Sample](), Latest[list[Posed]]()
        self._peel = 0  # among three or more phases, which one it parts from those after it

    def checked(self, settings: Settings) -> Settings:
        return checked_settings(settings, self.data, self.classifiers)

    def fit(self, settings: Settings) -> Fit:
        """A slider needs three fits at each step, so each is kept: Auto, a rule and the one set by hand.

        So are those without deletions and cuts, from which regions take their numbers.
        """
        s = self.checked(settings)
        kind = (
            registry.is_automatic(s),
            s.pieces is None and s.constant is None,
            not s.delete,
            not len(s.split),
        )
        given = (*vars(replace(s, names=())).values(),)
        fit = self.posed(s).fits.setdefault(kind, Latest()).get(given, partial(self._final, s))
        return fit if fit.settings is s else replace(fit, settings=s)

    def _final(self, s: Settings) -> Fit:
        fit = filters.filtered(self._fit(s))
        if not (s.delete or len(s.split)):
            return fit
        return filters.numbered_as(fit, self.fit(replace(s, delete=()) if s.delete else replace(s, split=())))

    def _fit(self, s: Settings) -> Fit:
        if (count := len(self.posed(s).origin.phases) - 1) == 1:
            return self._divided(s)
        if s.split:
            raise InputError("Objects cannot be cut where three or more phases are marked.")
        peels = [copy(self) for _ in range(count)]
        for k, peel in enumerate(peels):
            peel._peel = k
        fits = [peel._two_sided(replace(s, mend=(), delete=())) for peel in peels]
        if len(s.mend) or len(s.delete):
            fits = [peel._two_sided(own) for peel, own in zip(peels, phases.shared_out(fits, s))]
        return phases.combined(fits, s)

    def _divided(self, s: Settings) -> Fit:
        lines = np.array([*self.posed(s).origin.borders, *map(shapely.linestrings, s.split)], object)
        if not len(lines):
            return self._two_sided(s)
        whole = dividing.divided(self._two_sided(replace(s, delete=())), lines, dividing.Deletions())
        if not s.delete:
            return whole
        deletions = dividing.Deletions.of(whole, s.delete)
        fit = dividing.divided(self._two_sided(replace(s, delete=deletions.curves)), lines, deletions)
        return replace(fit, settings=s)

    def _two_sided(self, s: Settings) -> Fit:
        posed, rule = self.posed(s), self.rule(s)
        problem, origin, extent = posed.problem, posed.origin, self.extent(posed.problem.sample)
        family = registry.ALL if registry.is_contest(s) else registry.family_for(s, problem.geometry)
        reason = registry.refusal(family, rule or "auto", s.geometry, problem.sample.binary)
        if reason and family not in self.classifiers:
            raise InputError(reason)
        if family == registry.ALL:
            collection = self.contest(s)
        else:
            collection = self.collection(s, family) if rule else entries.single(problem, family, s)
        choice = rules.choose(rule, collection, s) if collection else None
        fit = assembly.assemble(problem, choice, extent, s, origin, partial(self._stroked, s))
        many = len(fit.curves) > 1 and not (problem.sample.scattered or s.steered or s.taught)
        return replace(fit, origin=origin, reread=self.rereading(s) if origin.others or many else None)

    def rereading(self, s: Settings) -> Callable[[str], Fit]:
        """Auto's fit of another reading, by a fitter of its own that shares only the image's readings."""
        other = Fitter(self.data, self.planes, scan=self.scan)
        other._source = copy(self._source)
        s = registry.automatic(s)
        return lambda name: other.fit(
            replace(s, geometry=name) if name == OBJECTS else replace(s, reading=name)
        )

    def rule(self, s: Settings) -> str | None:
        return registry.rule_for(s, isinstance(self.data, Points))

    def family(self, settings: Settings) -> str:
        """The family of the curves in view, which the sliders drive."""
        s = self.checked(settings)
        if registry.is_contest(s) and (family := registry.family_in_view(self.fit(s))):
            return family
        return registry.family_for(s, self.problem(s).geometry)

    def sizes(self, settings: Settings) -> tuple[int, int]:
        """The least and the greatest size of that family."""
        s, family = self.checked(settings), self.family(settings)
        proposals = self.problem(s).proposals(family)
        return proposals.sizes(family, s.degree) if proposals else (1, 1)

    def extent(self, sample: Sample) -> assembly.Extent:
        if isinstance(self.data, Points):
            return assembly.Extent(sample.frame, sample.shape)
        rows, columns = self.data.shape
        return assembly.Extent((0.0, 0.0, float(columns), float(rows)), (rows, columns))

    def problem(self, s: Settings) -> Problem:
        return self.posed(s).problem

    def posed(self, s: Settings) -> Posed:
        data = self.data
        read = (
            partial(points.sample_of, data)
            if isinstance(data, Points)
            else partial(Pixels.of, data, self.planes, s, self.scan)
        )
        source = self._source.get((s.exclude, s.texture, s.keep_margins), read)
        if isinstance(source, Pixels):
            s = replace(s, trace_width=s.trace_width or usual_width(self.extent(source.sample).shape))
        traces = s.only_traced and (s.trace, s.trace_width, s.trace_widths, s.trace_follows)
        side = s.geometry == "objects" and s.side
        given = s.geometry, s.levels, traces, s.force, s.cut, s.seed, s.marks, s.reading, s.start, side
        like = s.like and (s.like.reading, s.like.side, s.like.lesson, s.like.geometry)

        def pose() -> list[Posed]:
            if isinstance(source, Pixels):
                return [Posed(*each, source.sample) for each in sources.posed(source, s)]
            return [Posed(Problem(source, s, classifiers=self.classifiers), Origin(), source)]

        return self._posed.get((source, like, *given), pose)[self._peel]

    def collection(self, s: Settings, family: str) -> Collection | None:
        """All sizes of one family, or None if it has nothing to fit."""
        problem, known, key = self.problem(s), self.posed(s).collections, (family, s.degree, s.reach)
        if key not in known and (proposals := problem.proposals(family)):
            known[key] = Collection(problem, [family], partial(proposals.models, *key))
        return known.get(key)

    def contest(self, s: Settings) -> Collection | None:
        problem, known = self.problem(s), self.posed(s).collections
        found = entries.contestants(problem, s, self.rule(s) or "auto")
        if (key := tuple(found)) not in known and found:
            known[key] = Collection(problem, key, partial(entries.contest, found, s.geometry))
        return known.get(key)

    def _stroked(self, s: Settings, trace: Trace, mends: bool) -> Piece | None:
        """A mend follows the cue of the curve that it mends, and a trace the image itself."""
        posed, key = self.posed(s), (trace.xy.tobytes(), trace.width, trace.follows, mends)
        if key not in posed.strokes:
            problem = posed.problem if mends else Problem(posed.plain, posed.problem.settings)
            posed.strokes[key] = by_hand.piece(problem, trace, directed=mends)
        return posed.strokes[key]
