"""A study: one simulated scene, repeated over sample sizes or margins, with each rule's risk."""

from __future__ import annotations

import itertools
from contextvars import copy_context
from dataclasses import dataclass

import numpy as np

from . import registry, simulation
from .base import TINY, Array, InputError
from .progress import report, watching
from .settings import Settings

BEST = "best"  # the best model in hindsight
VALUES = {
    ("size", False): (128, 256, 512, 1024),
    ("size", True): (4000, 16000, 64000, 256000),
    ("margin", False): (0.1, 0.3, 0.5, 0.7, 0.9),
    ("margin", True): (0.1, 0.3, 0.5, 0.7, 0.9),
}
SIDES = (4, 8192)  # of an image; its square bounds the number of points likewise
ORDERS = {"polynomial": 4, "smooth": 4, "conic": 4, "fourier": 4, "polygon": 2, "rough": 2}  # others have 1
TRUTH_SIDE = 1024  # of the mask against which a fit to points is judged


@dataclass(frozen=True, eq=False)
class Study:
    shape: str = "wave"
    vary: str = "size"  # or "margin", with levels (1 - h)/2 and (1 + h)/2
    values: tuple[float, ...] = ()  # sides of the image, numbers of points, or margins; () for the usual ones
    family: str = "steps"
    rules: tuple[str, ...] = ("penalty", "slope", "holdout", "vc")
    # As the size varies: so faint that pieces stay wider than pixels.
    levels: tuple[float, float] = 0.4, 0.6
    side: int = 128  # while the margin varies: the image's side, or the root of the number of points
    points: bool = False
    repeats: int = 10
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Outcome:
    x: Array
    x_label: str
    y_label: str
    risks: dict[str, Array]  # the mean over the repeats, for each rule and for BEST
    theory: Array
    theory_label: str
    exponents: dict[str, float]  # the slope of each risk on logarithmic axes

    def table(self) -> list[list[str | float]]:
        """The header, then a row for each x."""
        rows = np.column_stack([self.x, *self.risks.values(), self.theory]).tolist()
        return [[self.x_label, *self.risks, self.theory_label], *rows]


def run(study: Study) -> Outcome:
    values = np.array(_checked_values(study), float)
    trials: list[list[float]] = []
    outer = copy_context()
    for value, repeat in itertools.product(values, range(study.repeats)):
        # A fit's own reports still cancel, but carry the study's progress.
        with watching(lambda *_: outer.run(report, len(trials) / (len(values) * study.repeats))):
            trials.append(_trial(study, value, study.seed + repeat))
    *means, bound = np.reshape(trials, (len(values), study.repeats, -1)).mean(axis=1).T
    risks = dict(zip((*study.rules, BEST), means))
    if study.vary == "margin":
        x, labels, theory, name = values, ("Margin h", "Excess risk"), bound, "hold-out's bound"
    else:
        x, labels = values ** (1 if study.points else 2), ("Sample size n", "Share of the area wrong")
        smoothness = _smoothness(study)
        rate = x ** (-smoothness / (1 + smoothness))
        theory = rate * np.exp(np.mean(np.log(np.maximum(risks[BEST], TINY) / rate)))
        name = f"n^{-smoothness / (1 + smoothness):.2f}"
    exponents = {
        rule: float(np.polyfit(np.log(x), np.log(risk), 1)[0]) if np.ptp(x) and risk.all() else np.nan
        for rule, risk in risks.items()
    }
    return Outcome(x, *labels, risks, theory, name, exponents)


def _smoothness(study: Study) -> float:
    """The Hölder exponent that the family can use: the lesser of the shape's and its own order."""
    return min(ORDERS.get(study.family, 1), simulation.SHAPES[study.shape].smoothness)


def _checked_values(study: Study) -> tuple[float, ...]:
    if study.shape not in simulation.SHAPES or (study.vary, study.points) not in VALUES:
        raise InputError(f"A study varies the size or the margin, on one of {', '.join(simulation.SHAPES)}.")
    if study.repeats < 1 or not study.rules or "auto" in (study.family, *study.rules):
        raise InputError("A study needs one repeat or more, a named family and named rules.")
    if study.seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {study.seed}.")
    if not study.levels[0] < study.levels[1]:
        raise InputError("The first level must be below the second.")
    for rule in study.rules:
        if reason := registry.refusal(study.family, rule, simulation.SHAPES[study.shape].geometry):
            raise InputError(reason)
    values = study.values or VALUES[study.vary, study.points]
    if study.vary == "margin" and not all(0 < h <= 1 for h in values):
        raise InputError("A margin must be above 0 and at most 1.")
    if study.vary == "size" and any(value % 1 for value in values):
        raise InputError("A study's sizes must be whole numbers.")
    sides = [study.side] if study.vary == "margin" else np.sqrt(np.abs(values)) if study.points else values
    if not all(SIDES[0] <= side <= SIDES[1] for side in sides) or min(values) <= 0:
        raise InputError(f"A study's images have sides from {SIDES[0]} to {SIDES[1]}, or as many points.")
    return values


def _trial(study: Study, value: float, seed: int) -> list[float]:
    """On one draw: each rule's risk, the best model's, and hold-out's bound."""
    # The window and the command line read `Study` as they start, and must not wait for scipy.
    from . import rules
    from .explain import true_errors
    from .fitting import Fitter
    from .rules.holdout import FACTOR, remainder
    from .selection.validation import Split, without

    by_margin = study.vary == "margin"
    levels = ((1 - value) / 2, (1 + value) / 2) if by_margin else study.levels
    if study.points:
        fitter = Fitter(
            simulation.scatter(study.shape, levels, study.side**2 if by_margin else int(value), seed)
        )
    else:
        truth = simulation.region(study.shape, (study.side if by_margin else int(value),) * 2, seed)
        fitter = Fitter(simulation.noisy(truth, levels, "binary", seed))
    settings = Settings(simulation.SHAPES[study.shape].geometry, study.family, force=True, seed=seed)
    if (collection := fitter.collection(settings, study.family)) is None:
        raise InputError("One of the study's samples shows no boundary at all; try more data.")
    if study.points:
        (x0, y0, x1, y1), at = collection.chart.data.frame, (np.arange(TRUTH_SIDE) + 0.5) / TRUTH_SIDE
        truth = simulation.inside(study.shape, x0 + (x1 - x0) * at[None], y0 + (y1 - y0) * at[:, None], seed)
    chosen = [rules.choose(rule, collection, settings).picture for rule in study.rules]
    # A wrong point costs h more errors than the Bayes rule makes there.
    risks = true_errors(collection.chart, [*chosen, *collection.pictures], truth) * (
        value if by_margin else 1
    )
    row = [*risks[: len(chosen)], risks.min(), np.nan]
    training = without(collection.problem, Split(settings.holdout_share).ranges[0]) if by_margin else None
    if training and (proposals := training.proposals(study.family)):
        best = value * true_errors(proposals.chart, proposals.pictures(collection.models), truth).min()
        row[-1] = FACTOR * best + remainder(collection.n - training.sample.n, value, len(collection.models))
    return row
