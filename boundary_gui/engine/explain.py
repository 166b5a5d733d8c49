"""The figures behind a choice of size: its curves and paths, the split, and every rule side by side."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from . import registry
from .base import Array, InputError
from .checks import checked_settings
from .fitting import Fitter
from .models import Index, Losses
from .progress import report
from .result import Candidate
from .rules import CHOOSERS, calibration, holdout
from .samples import Sample
from .selection import assembly
from .selection.ladder import Ladder
from .selection.survey import Split
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Explanation:
    """All sizes of the family that the sliders drive. With several curves, they are the longest one's."""

    family: str
    rule: str  # `penalty`, when the size is given or the fit is automatic
    candidates: tuple[Candidate, ...]
    chosen: Candidate
    holdout: Candidate  # the one that hold-out picks
    constant: float  # in force, or else the default
    constants: Array  # from 0 up; `penalty` chooses sizes[i] from constants[i] to constants[i + 1]
    sizes: Array
    jump: float  # the minimal constant by the dimension jump, or NaN
    slope: float  # the same by the slope: among large models, contrast is about intercept - slope * shape
    intercept: float
    note: str


@dataclass(frozen=True)
class Verdict:
    """What one rule chooses."""

    rule: str
    size: int
    dimension: float
    held_out: float  # the loss of that size in `holdout`, which therefore looks best by it
    true_error: float | None  # the share of the frame on the wrong side


def _ladder(fitter: Fitter, settings: Settings) -> tuple[Ladder, Settings]:
    settings = checked_settings(settings, fitter.data)
    if (ladder := fitter.ladder(settings)) is None:
        raise InputError("There is no boundary whose sizes could be compared.")
    return ladder, settings


def explain(fitter: Fitter, settings: Settings) -> Explanation:
    ladder, s = _ladder(fitter, settings)
    rule = None if registry.is_automatic(s) else registry.rule_for(s)
    if rule is None or registry.refusal(ladder.family, rule, binary=fitter.binary):
        rule = "penalty"
    choice = CHOOSERS[rule](ladder, s)
    split = choice if choice.trained is not None else holdout.holdout(ladder, s)
    assert split.trained is not None
    fit, rows = assembly.assemble(ladder, choice, s), {index: k for k, index in enumerate(ladder.indexes)}
    places = [rows[Index(c.size, c.degree, c.reach)] for c in fit.candidates]
    listed = tuple(
        replace(c, held_out=float(split.loss[k]), trained=float(split.trained[k]))
        for c, k in zip(fit.candidates, places)
    )
    chosen = next(c for c, twin in zip(listed, fit.candidates) if twin is fit.chosen)
    if s.pieces is not None:
        chosen = min(listed, key=lambda c: abs(c.size - (s.pieces or 0)))

    shape, contrast = np.array([(c.shape, c.contrast) for c in listed]).T
    constants, models = calibration.path(shape, contrast)
    jump, slope = calibration.minimal_constants(ladder)
    missing = " or ".join(what for what, k in (("jump", jump), ("plateau of slopes", slope)) if np.isnan(k))
    return Explanation(
        ladder.family,
        rule,
        listed,
        chosen,
        listed[places.index(split.best)],
        ladder.default_constant if choice.constant is None else choice.constant,
        constants,
        np.array([listed[k].size for k in models]),
        jump,
        slope,
        float(np.median((contrast + slope * shape)[shape >= np.median(shape)])),
        missing and f"These data show no clear {missing}; the constant is then set from the noise.",
    )


def split(fitter: Fitter, settings: Settings) -> Array:
    """Which pixels or points are held out; under `vfold`, those of the first fold."""
    s = checked_settings(settings, fitter.data)
    by_folds = registry.rule_for(s) == "vfold"
    return fitter.survey(s).held((Split(folds=s.folds) if by_folds else Split(s.holdout_share)).ranges[0])


def compare(fitter: Fitter, settings: Settings, truth: Array | None = None) -> list[Verdict]:
    """Every rule that applies, at its default constant. `truth` is a mask stretched over the frame."""
    ladder, s = _ladder(fitter, replace(settings, pieces=None, constant=None))
    held_out, verdicts = holdout.holdout(ladder, s).loss, []
    errors = None if truth is None else true_errors(ladder, truth)
    rules = [
        rule for rule in registry.RULES if not registry.refusal(ladder.family, rule, binary=fitter.binary)
    ]
    for done, rule in enumerate(rules):
        report(done / len(rules))
        k = CHOOSERS[rule](ladder, s).best
        error = None if errors is None else float(errors[k])
        verdicts.append(
            Verdict(rule, ladder.indexes[k].size, float(ladder.dimension[k]), float(held_out[k]), error)
        )
    return verdicts


def true_errors(ladder: Ladder, truth: Array) -> Array:
    """The share of the frame that each model puts on the wrong side."""
    shape, frame = ladder.stage.sample.shape, ladder.stage.sample.frame
    rows, columns = ((2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, truth.shape))
    exact = Sample(np.asarray(truth, bool)[rows][:, columns], np.broadcast_to(True, shape), frame, True)
    errors = []
    for model in ladder.models:
        report()
        if model.surface:  # so that it crosses 1/2 where it crossed the cut
            surface = replace(model.surface, means=model.surface.means + 0.5 - ladder.stage.cut)
            model = replace(model, surface=surface)
        errors.append(Losses(*model.losses(exact, (0, 1), 0.5)).error / exact.n)
    return np.array(errors)
