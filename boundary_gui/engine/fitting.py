"""From data and settings to a fit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from . import registry, samples
from .auto import fit_image, pixels
from .base import Array, InputError
from .checks import FEWEST, checked_data, checked_settings
from .deletion import without_deleted
from .models import Index
from .result import Fit
from .rules import CHOOSERS
from .samples import Points, Sample
from .selection import assembly
from .selection.contest import fit_points
from .selection.ladder import Ladder, indexes
from .selection.survey import Survey
from .settings import Settings
from .texture import texture

T = TypeVar("T")

# The settings that each stage of the work depends on.
PIXELS = ("exclude", "texture")
SURVEY = (*PIXELS, "geometry", "levels", "trace", "mend", "trace_width", "force", "cut", "seed")
AUTOMATIC = (*SURVEY, "folds")


class Fitter:
    """Fits one image or one set of points again and again, reusing what the settings leave unchanged.

    Arrays, in the data and the settings alike, are known by their identity and must not be altered.
    """

    def __init__(self, data: Array | Points) -> None:
        self.data = checked_data(data)
        self._stages: dict[str, tuple[tuple[Any, ...], Any]] = {}

    def fit(self, settings: Settings) -> Fit:
        s = checked_settings(settings, self.data)
        if registry.is_automatic(s):
            fit = self.cached("automatic", s, AUTOMATIC, lambda: self._automatic(s))
        else:
            fit = self._by_hand(s)
        valid = None if isinstance(self.data, Points) else self._pixels(self.data, s)[1]
        if fit.settings is not s or fit.valid is not valid:  # a copy would have to fill its mask again
            fit = replace(fit, settings=s, valid=valid)
        return without_deleted(fit)

    @property
    def binary(self) -> bool:
        """Whether the data, as last fitted, are labels of two kinds."""
        return bool(
            self._stages["sample"][1].binary if "sample" in self._stages else self.sample(Settings()).binary
        )

    def sizes(self, settings: Settings) -> tuple[int, int]:
        """The least and the greatest size of the family that the sliders drive."""
        s = checked_settings(settings, self.data)
        least, most = self.survey(s).sizes(self.family(s), s.degree)
        return least, max(least, most)

    def cached(self, stage: str, settings: Settings, depends: tuple[str, ...], work: Callable[[], T]) -> T:
        """The result of `work`, kept until one of the settings that it `depends` on changes."""
        key = tuple(getattr(settings, name) for name in depends)
        if stage not in self._stages or not _same(self._stages[stage][0], key):
            self._stages.pop(stage, None)  # frees its memory before more is taken
            self._stages[stage] = key, work()
        result: T = self._stages[stage][1]
        return result

    def sample(self, s: Settings) -> Sample:
        data = self.data
        if isinstance(data, Points):
            return self.cached("sample", s, (), lambda: samples.from_points(data))
        return self.cached("sample", s, PIXELS, lambda: _from_image(*self._pixels(data, s)))

    def survey(self, s: Settings) -> Survey:
        return self._surveyed(s)[0]

    def family(self, s: Settings) -> str:
        """The family that the sliders drive."""
        return registry.family_for(s, self.survey(s).geometry if s.family == "auto" else s.geometry)

    def ladder(self, s: Settings) -> Ladder | None:
        """All sizes of the sliders' family, or None if it has nothing to fit."""
        (survey, ladders), key = self._surveyed(s), (self.family(s), s.degree, s.reach)
        if key not in ladders:
            wanted = indexes(survey, *key)
            ladders[key] = Ladder(survey, key[0], wanted) if wanted else None
        return ladders[key]

    def _surveyed(
        self, s: Settings
    ) -> tuple[Survey, dict[tuple[str, int | None, int | None], Ladder | None]]:
        return self.cached("survey", s, SURVEY, lambda: (Survey(self.sample(s), s), {}))

    def _pixels(self, image: Array, s: Settings) -> tuple[Array, Array | None]:
        def read() -> tuple[Array, Array | None]:
            valid = None if s.exclude is None else ~s.exclude
            if image.dtype.kind == "f" and not (finite := np.isfinite(image)).all():
                valid = finite if valid is None else valid & finite
            if valid is not None and np.count_nonzero(valid) < FEWEST:
                raise InputError("Nothing is left to fit: the pixels are excluded or missing.")
            return texture(image, valid) if s.texture else image, valid

        return self.cached("pixels", s, PIXELS, read)

    def _automatic(self, s: Settings) -> Fit:
        if isinstance(self.data, Points):
            return fit_points(self.survey(s), s)
        return fit_image(*self._pixels(self.data, s), s)

    def _by_hand(self, s: Settings) -> Fit:
        family, rule, survey = self.family(s), registry.rule_for(s), self.survey(s)
        if reason := registry.refusal(family, rule or "auto", s.geometry, survey.sample.binary):
            raise InputError(reason)
        ladder = self.ladder(s) if rule else self._single(s, family)
        if ladder is None:
            return assembly.empty(survey, s)
        return assembly.assemble(ladder, CHOOSERS[rule](ladder, s) if rule else None, s)

    def _single(self, s: Settings, family: str) -> Ladder | None:
        entry, survey = registry.FAMILIES[family], self.survey(s)
        degree, reach = (
            s.degree or next(iter(entry.degrees), None),
            s.reach or next(iter(entry.reaches), None),
        )
        least, most = survey.sizes(family, degree)
        if not most:
            return None
        assert s.pieces is not None
        if s.pieces > most:
            raise InputError(f"These data allow at most {most} {entry.noun} for {family}, not {s.pieces}.")
        return Ladder(survey, family, [Index(max(int(s.pieces), least), degree, reach)])


def _from_image(values: Array, valid: Array | None) -> Sample:
    image = pixels.read(values, valid)
    counts = np.broadcast_to(True, values.shape) if valid is None else valid
    return Sample(image.unit, counts, image.frame, image.binary, (image.offset, image.span))


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return one is other or np.array_equal(one, other)
    return bool(one == other)
