"""Every family and rule, and which of them go together. The code of each is imported on first use."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from .result import Candidate, Fit
from .settings import MANY, Settings


@dataclass(frozen=True)
class Family:
    name: str  # as it stands within a sentence
    noun: str  # what its size counts
    formula: str
    chart: str  # what it sees: "rigid", one horizon in fixed coordinates; "tubes", any curves; or the "plane"
    largest: int  # the greatest size, whatever the data
    price: float  # the default penalty for a unit of shape, in noise variances over n; see docs/methods.md
    nested: bool = False  # whether each size holds all smaller ones, though its solver may miss them
    # If it has a posterior, it takes part in Auto. Curves of one image are alike, so once it has lost this
    # many in a row, longest first, it is not tried on the rest.
    patience: float = 0
    lacks: tuple[str, ...] = ()  # the optional complexities that it cannot state
    degrees: tuple[int, ...] = ()  # what `degree` may be; the first is the default at a given size
    reaches: tuple[int, ...] = ()  # the same for `reach`

    @property
    def label(self) -> str:
        return self.name[0].upper() + self.name[1:]


@dataclass(frozen=True)
class Rule:
    label: str
    formula: str
    code: str  # its module in `rules`, and its function there
    constant: bool = False  # whether it takes the user's constant
    splits: bool = False  # whether it holds a random part of the data out
    binary: bool = False  # whether it needs labels of 0 and 1
    needs: str | None = None  # what it reads that not every family has


NEEDS = {
    "vc": "a bound on the VC dimension",
    "parameters": "a finite number of parameters",
    "signs": "a fit to random labels by their error rate",
    "posterior": "a posterior that predicts each column from the others",
}

# fmt: off
FAMILIES = {
    "steps": Family("equal steps", "pieces", "Constant on m equal pieces. D = m.", "rigid", 65536, 4.5),
    "adaptive-steps": Family("free steps", "pieces", "Constant on m pieces with free breaks. D = m.",
                             "rigid", 256, 4.5, nested=True),
    "polynomial": Family("polynomial pieces", "pieces", "Degree r on m equal pieces. D = m(r + 1).",
                         "rigid", 256, 4.5, degrees=(1, 2, 3)),
    "net": Family("smoothness net", "pieces",
                  "Lattice heights on m pieces, with first or second differences of k steps at most. D = m.",
                  "rigid", 128, 1, degrees=(1, 2), reaches=(4, 2, 1)),
    "smooth": Family("smooth curve", "knots", "A spline with m knots' freedom, spent where it bends. D = m.",
                     "tubes", 1024, 3, patience=math.inf),
    "conic": Family("conic", "terms", "An ellipse or another conic, plus m − 5 waves. D = m.",
                    "tubes", 32, 4.5, nested=True, patience=8),
    "fourier": Family("Fourier curve", "harmonics", "A circle and its m − 1 strongest harmonics. D = 2m + 1.",
                      "tubes", 16, 4.5, nested=True, patience=8),
    "polygon": Family("polygon", "corners", "Straight between m free corners. D = 2m.",
                      "tubes", 1024, 4.5, nested=True, patience=8),
    "random-walk": Family("random walk", "grades of roughness",
                          "A random walk whose steps spread more at each grade. D is its effective freedom.",
                          "tubes", 9, 2, patience=2),
    "rough": Family("rough curve", "knots", "Straight between m even knots. D = m.", "tubes", 4096, 4.5),
    "histogram": Family("grid", "cells a side", "The mean in each cell of an m × m grid. D = m².",
                        "plane", 256, 1.6),
    "tree": Family("tree", "leaves", "The mean in m cells made by halving. D = m.", "plane", 1024, 4),
    "kernel": Family("local mean", "windows a side",
                     "The mean under a Gaussian window, 1/m of the frame wide. D is the smoother's trace.",
                     "plane", 128, 2, lacks=("vc", "parameters", "signs")),
    "network": Family("neural network", "hidden units",
                      "A sum of k sigmoids with bounded weights, by least squares. D = 4k + 1.",
                      "plane", 16, 2, lacks=("vc", "signs")),
    "gaussian-process": Family("Gaussian process", "grades of detail",
                               "Smooth log-odds, whose length scale shrinks by √2 at each grade. "
                               "D is its effective freedom.",
                               "plane", 11, 2, lacks=("vc", "parameters", "signs")),
}

RULES = {
    "penalty": Rule("Penalty", "contrast + K·D / (n(b − a))", "penalties.penalty", constant=True),
    "jump": Rule("Dimension jump", "The penalty at twice the K where the chosen dimension drops most.",
                 "calibration.jump"),
    "slope": Rule("Slope heuristic", "The penalty at twice the slope of the contrast among large models.",
                  "calibration.slope"),
    "leave-one-out": Rule("Leave one out",
                          "The loss on each column across the curve, as all the others predict it, plus a "
                          "charge for choices made on all of them.",
                          "leave_one_out.choose", needs="posterior"),
    "holdout": Rule("Hold-out", "The contrast, or a classifier's error rate, on held-out data.",
                    "holdout.holdout", splits=True),
    "vfold": Rule("V-fold", "The held-out contrast, averaged over V folds.", "holdout.vfold", splits=True),
    "penalized-holdout": Rule("Penalized hold-out", "held-out loss + x(2d + 1/(3n))",
                              "holdout.penalized", splits=True),
    "likelihood-holdout": Rule("Likelihood hold-out", "held-out negative log-likelihood + 8x/n",
                               "holdout.likelihood", splits=True, binary=True),
    "vc": Rule("VC bound", "error rate + K·(2√(2V(1 + ln(n/V))/n) + √(ln n/(2n)))",
               "penalties.vc", constant=True, binary=True, needs="vc"),
    "entropy": Rule("Entropy bound", "error rate + K·(4√(H/n) + 4.1√(ln n/n))",
                    "penalties.entropy", constant=True, binary=True, needs="vc"),
    "rademacher": Rule("Rademacher", "error rate + K·(twice the mean best fit to random signs + √(x/(2n)))",
                       "penalties.rademacher", constant=True, binary=True, needs="signs"),
    "covering": Rule("Covering number", "contrast + K·C(V ln n + x)/n",
                     "penalties.covering", constant=True, needs="parameters"),
}
# fmt: on

RESTLESS = "random-walk"  # the family that would follow any texture beside an edge
FALLBACK, EXACT = "smooth", "polygon"  # the family that follows any edge, and that of a noiseless outline
SOFT = "gaussian-process"  # the family for a chance that changes gradually
ALL = "all"  # as a family: every one that the rule can score
EVERY = Family("all models", "", "Every model that the rule can score competes under it.", "", 0, 0)
# Auto's rules. Its families are all those that the rule can score.
IMAGE_RULE, POINTS_RULE = "leave-one-out", "vfold"
AUTOMATIC: dict[str, Any] = {"family": "auto", "rule": "auto"}  # the settings that leave the model to Auto
AUTOMATIC |= dict.fromkeys(("pieces", "degree", "reach", "constant"))


def family_named(name: str) -> Family:
    """A registered family, or else that of a user's own classifier, which states no complexity."""
    return FAMILIES.get(name) or Family(name, "models", "", "plane", 1, 1, lacks=tuple(NEEDS))


def refusal(family: str, rule: str = "auto", geometry: str = "auto", binary: bool = True) -> str | None:
    """Why this choice has no meaning, or None if it has one. Labelled points count as `binary`."""
    for what, name, known in (("family", family, (ALL, *FAMILIES)), ("rule", rule, RULES)):
        if name != "auto" and name not in known:
            return f"There is no {what} called {name!r}; choose from auto, {', '.join(known)}."
    if rule != "auto" and RULES[rule].binary and not binary:
        return f"The rule {rule} needs labels of 0 and 1, and this image is grey."
    if family in ("auto", ALL):
        return None
    if FAMILIES[family].chart == "rigid" and geometry in MANY:
        return f"The family {family} fits one horizon or one star-shaped outline, not several regions."
    needs = RULES[rule].needs if rule != "auto" else None
    if needs and (
        needs in FAMILIES[family].lacks or (needs == "posterior" and not FAMILIES[family].patience)
    ):
        return f"The rule {rule} needs {NEEDS[needs]}, which the family {family} does not have."
    return None


def is_automatic(settings: Settings) -> bool:
    """Whether the family, its size and the rule are all left to the data."""
    named = (settings.pieces, settings.constant, settings.degree)
    return (
        settings.family == "auto" and settings.rule in ("auto", IMAGE_RULE) and all(v is None for v in named)
    )


def is_contest(settings: Settings) -> bool:
    """Whether several families compete."""
    return settings.family == ALL or is_automatic(settings)


def family_for(settings: Settings, geometry: str) -> str:
    """The family of a fit that is no contest, on data of this geometry."""
    if settings.family not in ("auto", ALL):
        return settings.family
    if settings.degree is not None:
        return "polynomial"
    return "steps" if geometry == "horizon" and not (settings.steered or settings.taught) else "polygon"


def family_in_view(fit: Fit) -> str | None:
    """The family of a fit's curves or, if Auto gave them several, one that can follow them all."""
    families = {curve.chosen.family for curve in fit.curves if curve.chosen and curve.candidates}
    return FALLBACK if len(families) > 1 else next(iter(families), None)


def holds_out(settings: Settings, points: bool) -> bool:
    """Whether the fit holds a random part of the data out."""
    rule = rule_for(settings, points)
    return rule is not None and RULES[rule].splits


def rule_for(settings: Settings, points: bool = False) -> str | None:
    """The rule that chooses, or None if the size is given."""
    if settings.pieces is not None:
        return None
    if settings.rule != "auto":
        return settings.rule
    if is_automatic(settings):
        return POINTS_RULE if points else IMAGE_RULE
    return "vfold" if settings.constant is None else "penalty"


def automatic(settings: Settings) -> Settings:
    """The settings with the model left to Auto."""
    return replace(settings, **AUTOMATIC)


def showing(settings: Settings, candidate: Candidate) -> Settings:
    """The settings whose fit is this candidate."""
    return replace(
        settings,
        family=candidate.family,
        pieces=candidate.size,
        degree=candidate.degree,
        reach=candidate.reach,
        rule="auto",
        constant=None,
    )
