"""The figures behind a choice of size: its curves and paths, the split, and every rule side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import registry, rules
from .base import Array, InputError
from .charts.plane import Candidates, Chart, Model
from .evidence.sample import Sample
from .fitting import Fitter
from .progress import report
from .registry import RULES
from .result import Candidate
from .rules import calibration
from .selection.collection import Collection
from .selection.validation import Split, held
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Explanation:
    """All sizes of the family in view. With several curves, they are the longest one's."""

    family: str
    rule: str  # that scored the candidates: the fit's own if it compared sizes, and otherwise `penalty`
    loss: str  # the name of what that rule adds its penalty to
    candidates: tuple[Candidate, ...]
    chosen: Candidate  # the size in view
    constant: float  # in force, or else one at which `penalty` chooses as near to that size as it can
    constants: Array  # from 0 up; `penalty` chooses sizes[i] from constants[i] to constants[i + 1]
    sizes: Array
    jump: float  # the minimal constant by the dimension jump, or NaN
    slope: float  # the same by the slope: among large models, contrast is about intercept - slope * shape
    intercept: float
    largest: float  # the greatest shape among the models that gave that slope
    notes: tuple[str, str]  # why there is no jump, and why no slope; each empty if there is one


@dataclass(frozen=True)
class Verdict:
    """What one rule chooses."""

    rule: str
    size: int
    dimension: float
    held_out: float  # the loss of that size in `holdout`, which therefore looks best by it
    true_error: float | None  # the share of the frame on the wrong side


def _collection(fitter: Fitter, settings: Settings) -> Collection:
    collection = fitter.collection(settings, fitter.family(settings))
    if collection is None:
        raise InputError("There is no boundary whose sizes could be compared.")
    return collection


def explain(fitter: Fitter, settings: Settings) -> Explanation:
    s = fitter.checked(settings)
    collection, fit, rule = _collection(fitter, s), fitter.fit(s), fitter.rule(s)
    (family,), compared = collection.families, rule not in (None, registry.IMAGE_RULE)
    own = [candidate for candidate in fit.candidates if candidate.family == family]
    sweep = replace(s, family=family, rule="penalty", pieces=None, constant=None)
    listed = own if compared and len(own) > 1 else fitter.fit(sweep).candidates
    shape, contrast = np.array([(candidate.shape, candidate.contrast) for candidate in listed]).T
    constants, models = calibration.path(shape, contrast)
    sizes = np.array([listed[k].size for k in models])

    shown = fit.chosen if fit.chosen in own else min(own or listed, key=lambda candidate: candidate.score)
    assert shown is not None
    constant = _constant_for(shown.size, constants, sizes, collection.default_constant)
    if listed is not own:
        listed = [
            replace(c, penalty=constant * c.shape, score=c.contrast + constant * c.shape) for c in listed
        ]
    alike = [c for c in listed if (c.degree, c.reach) == (shown.degree, shown.reach)] or listed
    jump, slope = collection.shared(calibration.minimal_constants)
    # The slope is read on whole pictures, of which the longest curve has only its share of the shape.
    largest = shape.max() * min(slope.largest / collection.shape.max(), 1)
    read = shape <= max(largest, shape.min())
    scored = fitter.contest(s) if registry.is_contest(s) else None
    return Explanation(
        family,
        rule if rule and listed is own else "penalty",
        rules.choose(rule, scored or collection, s).loss if listed is own else "contrast",
        tuple(listed),
        min(alike, key=lambda candidate: abs(candidate.size - shown.size)),
        constant if fit.constant is None else fit.constant,
        constants,
        sizes,
        jump.constant,
        slope.constant,
        float(np.median((contrast + slope.constant * shape)[read & (shape >= np.median(shape[read]))])),
        float(largest),
        (jump.failure, slope.failure),
    )


def _constant_for(size: int, constants: Array, sizes: Array, default: float) -> float:
    """The constant nearest to the default, among those that choose nearest to this size."""
    k = int(np.abs(sizes - size).argmin())
    low, high = constants[k], np.append(constants, np.inf)[k + 1]
    if low < default < high:
        return default
    return float(2 * low if np.isinf(high) else np.sqrt(low * high) or high / 2)


def split(fitter: Fitter, settings: Settings) -> Array:
    """Which pixels or points the rule holds out, if it holds any; under `vfold`, those of the first fold."""
    s = fitter.checked(settings)
    problem, rule = fitter.problem(s), fitter.rule(s)
    out = np.zeros(fitter.data.shape if isinstance(fitter.data, np.ndarray) else len(fitter.data.x), bool)
    if registry.holds_out(s, problem.sample.scattered):
        lots = (Split(folds=s.folds) if rule == "vfold" else Split(s.holdout_share)).ranges[0]
        out[problem.sample.source] = held(problem, lots) & (problem.sample.scattered or problem.sample.counts)
    return out


def compare(fitter: Fitter, settings: Settings, truth: Array | None = None) -> list[Verdict]:
    """Every rule that compares sizes, at its default constant. `truth` is a mask stretched over the frame."""
    s = fitter.checked(settings)
    collection, s = _collection(fitter, s), replace(s, constant=None)
    (family,), sample = collection.families, collection.problem.sample
    held_out = dict(
        zip(collection.models, rules.choose("holdout", collection, s).rankings[0].figures["held_out"])
    )
    names = [
        name
        for name in RULES
        if name != registry.IMAGE_RULE and not registry.refusal(family, name, binary=sample.binary)
    ]
    if truth is not None and not sample.scattered:
        truth = _stretched(truth, fitter.extent(sample).shape)[sample.source]
    verdicts = []
    for done, name in enumerate(names):
        report(done / len(names))
        picture = rules.choose(name, collection, s).picture
        error = None if truth is None else float(true_errors(collection.chart, [picture], truth)[0])
        first, dimension = picture[0], float(sum(candidate.dimension for candidate in picture))
        loss = held_out[Model(family, first.size, first.degree, first.reach)]
        verdicts.append(Verdict(name, first.size, dimension, float(loss), error))
    return verdicts


def true_errors(chart: Chart, pictures: Sequence[Candidates], truth: Array) -> Array:
    """The share of the lattice that each picture puts on the wrong side of a mask stretched over it.

    Where the truth t lies between 0 and 1, a wrong cell counts for |2t - 1|.
    """
    truth = _stretched(truth, chart.data.shape)
    exact = Sample(truth, None, chart.data.frame, truth.dtype == bool)
    unavoidable = 0 if exact.binary else np.minimum(truth, 1 - truth).sum(dtype=float)
    tallies = chart.tallies(pictures, exact)
    wrong = [np.where(high, counts - sums, sums).sum() for sums, counts, _, high in tallies]
    return np.asarray(np.subtract(wrong, unavoidable) / exact.n)


def _stretched(mask: Array, shape: tuple[int, int]) -> Array:
    rows, columns = ((2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, mask.shape))
    return np.asarray(mask[np.ix_(rows, columns)], float if mask.dtype.kind == "f" else bool)
