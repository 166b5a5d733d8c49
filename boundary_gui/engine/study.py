"""A study: one simulated scene, repeated over sample sizes or margins, with each rule's risk.

Theory has the excess risk fall like h(nh²)^-r, with r = kappa / (2 kappa - 1 + 1/alpha). Tsybakov's exponent
kappa is 1 at a sharp edge and 2 at a soft one. The smoothness alpha is infinite if a model holds the truth.
"""

from __future__ import annotations

import itertools
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import registry, simulation
from .base import TINY, Array, InputError
from .evidence.points import Points
from .progress import report, watching
from .settings import Settings

BEST = "best"  # the best model in hindsight
BOUND = "hold-out's bound"
# What a study of each kind leaves unsaid. The fast rate shows only where a small model holds the truth.
USUAL: dict[str, dict[str, Any]] = {
    "size": {
        "shape": "wave",
        "family": "steps",
        "rules": ("penalty", "slope", "holdout", "vc"),
        "points": False,
    },
    "margin": {"shape": "terraces", "family": "adaptive-steps", "rules": ("holdout", "vc"), "points": True},
}
SIZES = {False: (128, 256, 512, 1024), True: (4000, 16000, 64000, 256000)}  # of images, and of points
MARGINS = (0.15, 0.2, 0.3, 0.45, 0.6)
SIDES = (4, 8192)  # of an image; its square bounds the number of points likewise
ORDERS = {"polynomial": 4, "smooth": 4, "conic": 4, "fourier": 4, "polygon": 2, "rough": 2}  # others have 1
# The families in which a model of fixed size holds a shape exactly.
HOLDING = {
    "line": ("polynomial", "smooth", "conic", "fourier", "polygon", "rough", "network"),
    "terraces": ("adaptive-steps", "polygon"),
    "zigzag": ("polygon",),
    "triangle": ("polygon", "network"),
    "disc": ("conic", "fourier"),
    "blobs": ("conic", "fourier"),
    "ring": ("conic", "fourier"),
    "ellipse": ("conic",),
    "star": ("fourier",),
}
TRUTH_SIDE = 1024  # of the grid on which a fit to points is judged, and a soft edge is laid out
SOFTNESS = 0.15  # of the frame: the distance from a soft edge at which it has risen by three quarters


@dataclass(frozen=True, eq=False)
class Study:
    shape: str | None = None
    vary: str = "size"  # or "margin", with levels (1 - h)/2 and (1 + h)/2
    values: tuple[float, ...] = ()  # sides of the image, numbers of points, or margins
    family: str | None = None
    rules: tuple[str, ...] | None = None
    # As the size varies: so faint that pieces stay wider than pixels.
    levels: tuple[float, float] = 0.4, 0.6
    side: float = 80  # while the margin varies: the image's side, or the root of the number of points
    points: bool | None = None
    repeats: int = 10
    seed: int = 0
    soft: bool = False  # whether the mean passes smoothly from one level to the other

    def filled(self) -> Study:
        """With the usual choices for what was left out."""
        usual = USUAL[self.vary].items()
        study = replace(self, **{name: value for name, value in usual if getattr(self, name) is None})
        return replace(
            study, values=self.values or (SIZES[bool(study.points)] if self.vary == "size" else MARGINS)
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    x: Array
    x_label: str
    y_label: str
    risks: dict[str, Array]  # the mean over the repeats, for each rule and for BEST
    errors: dict[str, Array]  # the standard error of each; NaN after one repeat
    theories: dict[str, Array]  # rates, which are drawn through BEST, and bounds
    exponents: dict[str, float]  # the slope of each risk on logarithmic axes
    variable: str  # "n" or "h"

    def table(self) -> list[list[str | float]]:
        """The header, then a row for each x."""
        errors = {f"{name} standard error": error for name, error in self.errors.items()}
        columns = {self.x_label: self.x} | self.risks | self.theories | errors
        return [[*columns], *np.column_stack([*columns.values()]).tolist()]


def run(study: Study) -> Outcome:
    study = _checked(study)
    values = np.array(study.values, float)
    trials: list[list[float]] = []
    outer = copy_context()
    for value, repeat in itertools.product(values, range(study.repeats)):
        # A fit's own reports still cancel, but carry the study's progress.
        with watching(lambda *_: outer.copy().run(report, len(trials) / (len(values) * study.repeats))):
            trials.append(_trial(study, value, study.seed + repeat))
    table, names = np.reshape(trials, (len(values), study.repeats, -1)).T, (*(study.rules or ()), BEST)
    risks = dict(zip(names, table.mean(axis=1)))
    errors = dict(zip(names, table.std(axis=1) / (np.sqrt(study.repeats - 1) or np.nan)))
    if study.vary == "margin":
        x, variable, power = values, "h", 1 - 2 * rate(study)
        x_label = "Margin h far from the boundary" if study.soft else "Margin h"
        y_label = f"Excess risk at n = {_count(study, study.side):,}"
        bounds = {BOUND: table[-1].mean(axis=0)}
    else:
        x, variable, power = values ** (1 if study.points else 2), "n", -rate(study)
        x_label, y_label, bounds = (
            "Sample size n",
            "Excess risk" if study.soft else "Share of the area wrong",
            {},
        )
    known = risks[BEST] > 0
    scale = np.exp(
        np.log(risks[BEST] / x**power, where=known, out=np.zeros(len(x))).sum() / (known.sum() + TINY)
    )
    exponents = {
        rule: float(np.polyfit(np.log(x), np.log(risk), 1)[0]) if np.ptp(x) and risk.all() else np.nan
        for rule, risk in risks.items()
    }
    theories = {f"{variable}^{power:.2f}": scale * x**power, **bounds}
    return Outcome(x, x_label, y_label, risks, errors, theories, exponents, variable)


def rate(study: Study) -> float:
    """r, from the smoothness that the family can use: the lesser of the shape's and its own order."""
    shape, family, kappa = str(study.shape), str(study.family), 2 if study.soft else 1
    alpha = min(ORDERS.get(family, 1), simulation.SHAPES[shape].smoothness)
    return kappa / (2 * kappa - 1 + (0 if family in HOLDING.get(shape, ()) else 1 / alpha))


def _count(study: Study, side: float) -> int:
    return round(side**2) if study.points else round(side) ** 2


def _checked(study: Study) -> Study:
    if study.vary not in USUAL or (study := study.filled()).shape not in simulation.SHAPES:
        raise InputError(f"A study varies the size or the margin, on one of {', '.join(simulation.SHAPES)}.")
    if study.repeats < 1 or not study.rules or {"auto", registry.ALL} & {study.family, *study.rules}:
        raise InputError("A study needs one repeat or more, one named family and named rules.")
    if study.seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {study.seed}.")
    if not 0 <= study.levels[0] < study.levels[1] <= 1:
        raise InputError("The levels must lie between 0 and 1, and the first level must be below the second.")
    for rule in study.rules:
        if reason := registry.refusal(str(study.family), rule, simulation.SHAPES[str(study.shape)].geometry):
            raise InputError(reason)
    values = study.values
    if study.vary == "margin" and not all(0 < h <= 1 for h in values):
        raise InputError("A margin must be above 0 and at most 1.")
    if study.vary == "size" and any(value % 1 for value in values):
        raise InputError("A study's sizes must be whole numbers.")
    sides = [study.side] if study.vary == "margin" else np.sqrt(np.abs(values)) if study.points else values
    if not all(SIDES[0] <= side <= SIDES[1] for side in sides) or min(values) <= 0:
        raise InputError(f"A study's images have sides from {SIDES[0]} to {SIDES[1]}, or as many points.")
    return study


def _height(study: Study, x: Array, y: Array, seed: int) -> Array:
    """How far the mean has risen from the low level to the high, at places of the unit square."""
    from scipy import ndimage

    if not study.soft:
        return simulation.inside(str(study.shape), x, y, seed)
    mask = simulation.region(str(study.shape), (TRUTH_SIDE, TRUTH_SIDE), seed)
    depth = (ndimage.distance_transform_edt(mask) - ndimage.distance_transform_edt(~mask)) / TRUTH_SIDE
    row, column = (np.clip(at * TRUTH_SIDE, 0, TRUTH_SIDE - 1).astype(int) for at in (y, x))
    return np.asarray((1 + np.tanh(depth / SOFTNESS, dtype=np.float32))[row, column] / 2)


def _trial(study: Study, value: float, seed: int) -> list[float]:
    """On one draw: each rule's risk, the best model's, and hold-out's bound."""
    # The window and the command line read `Study` as they start, and must not wait for scipy.
    from . import rules
    from .explain import true_errors
    from .fitting import Fitter
    from .rules.holdout import FACTOR, remainder
    from .selection.validation import Split, without

    by_margin, shape, family = study.vary == "margin", str(study.shape), str(study.family)
    low, high = ((1 - value) / 2, (1 + value) / 2) if by_margin else study.levels
    rng = np.random.default_rng([seed, 2])
    if study.points:
        x, y, lot = rng.random((_count(study, study.side) if by_margin else int(value), 3)).T
        fitter = Fitter(Points(x, y, lot < low + (high - low) * _height(study, x, y, seed)))
    else:
        side = round(study.side if by_margin else value)
        at = (np.arange(side) + 0.5) / side
        truth = _height(study, at[None], at[:, None], seed)
        fitter = Fitter(rng.random(truth.shape, np.float32) < low + np.float32(high - low) * truth)
    settings = Settings(
        simulation.SHAPES[shape].geometry, family, force=True, cut=(low + high) / 2, seed=seed
    )
    if (collection := fitter.collection(settings, family)) is None:
        raise InputError("One of the study's samples shows no boundary at all; try more data.")
    if study.points:
        (x0, y0, x1, y1), at = collection.chart.data.frame, (np.arange(TRUTH_SIDE) + 0.5) / TRUTH_SIDE
        truth = _height(study, x0 + (x1 - x0) * at[None], y0 + (y1 - y0) * at[:, None], seed)
    chosen = [rules.choose(rule, collection, settings).picture for rule in study.rules or ()]
    cost = high - low if by_margin or study.soft else 1  # of a wrong point, in errors beyond the Bayes rule's
    risks = cost * true_errors(collection.chart, [*chosen, *collection.pictures], truth)
    row = [*risks[: len(chosen)], risks.min(), np.nan]
    training = without(collection.problem, Split(settings.holdout_share).ranges[0]) if by_margin else None
    if training and (proposals := training.proposals(family)):
        best = cost * true_errors(proposals.chart, proposals.pictures(collection.models), truth).min()
        held = collection.n - training.sample.n
        row[-1] = FACTOR * best + remainder(held, 0 if study.soft else value, len(collection.models))
    return row
