"""Every family and rule, and which of them go together. The code of each is imported on first use."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .result import Candidate
from .settings import Settings


@dataclass(frozen=True)
class Family:
    label: str
    noun: str  # what its size counts
    formula: str
    kind: str  # "rigid": a curve in the image or polar chart; "curve": any curves; "classifier": a surface
    largest: int  # the greatest size, whatever the data
    price: float  # the default penalty for a unit of shape, in noise variances over n; see docs/methods.md
    lacks: tuple[str, ...] = ()  # the optional complexities that it cannot state
    degrees: tuple[int, ...] = ()  # what `degree` may be; the first is the default at a given size
    reaches: tuple[int, ...] = ()  # the same for `reach`


@dataclass(frozen=True)
class Rule:
    label: str
    formula: str
    constant: bool = False  # whether it takes the user's constant
    splits: bool = False  # whether it holds data out
    binary: bool = False  # whether it needs labels of 0 and 1
    needs: str | None = None  # the optional complexity that it reads


COMPLEXITIES = {
    "vc": "a bound on the VC dimension",
    "parameters": "a finite number of parameters",
    "signs": "a fit to random labels by their error rate",
}

FAMILIES = {
    "steps": Family("Equal steps", "pieces", "Constant on m equal pieces. D = m.", "rigid", 65536, 4.5),
    "adaptive-steps": Family(
        "Free steps", "pieces", "Constant on m pieces with free breaks. D = m.", "rigid", 256, 4.5
    ),
    "polynomial": Family(
        "Polynomial pieces",
        "pieces",
        "Degree r on m equal pieces. D = m(r + 1).",
        "rigid",
        256,
        4.5,
        degrees=(1, 2, 3),
    ),
    "net": Family(
        "Smoothness net",
        "pieces",
        "Lattice heights on m pieces, whose first or second differences are at most k steps. D = m.",
        "rigid",
        128,
        1,
        degrees=(1, 2),
        reaches=(4, 2, 1),
    ),
    "smooth": Family("Smooth curve", "knots", "A cubic spline on m even knots. D = m.", "curve", 1024, 4.5),
    "polygon": Family("Polygon", "corners", "Straight between m free corners. D = 2m.", "curve", 1024, 4.5),
    "rough": Family("Rough curve", "knots", "Straight between m even knots. D = m.", "curve", 4096, 4.5),
    "histogram": Family(
        "Grid", "cells a side", "The mean in each cell of an m × m grid. D = m².", "classifier", 256, 1.6
    ),
    "tree": Family("Tree", "leaves", "The mean in m cells made by halving. D = m.", "classifier", 1024, 4),
    "kernel": Family(
        "Local mean",
        "windows a side",
        "The mean under a Gaussian window, 1/m of the frame wide. D is the smoother's trace.",
        "classifier",
        128,
        2,
        lacks=("vc", "parameters", "signs"),
    ),
    "network": Family(
        "Neural network",
        "hidden units",
        "A sum of k sigmoids with bounded weights, by least squares. D = 4k + 1.",
        "classifier",
        16,
        2,
        lacks=("vc", "signs"),
    ),
}

RULES = {
    "penalty": Rule("Penalty", "contrast + K·D / (n(b − a))", constant=True),
    "jump": Rule("Dimension jump", "The penalty at twice the K where the chosen dimension drops most."),
    "slope": Rule("Slope heuristic", "The penalty at twice the slope of the contrast among large models."),
    "holdout": Rule("Hold-out", "The contrast, or a classifier's error rate, on held-out data.", splits=True),
    "vfold": Rule("V-fold", "The held-out contrast, averaged over V folds.", splits=True),
    "penalized-holdout": Rule("Penalized hold-out", "held-out loss + x(2d + 1/(3n))", splits=True),
    "likelihood-holdout": Rule(
        "Likelihood hold-out", "held-out negative log-likelihood + 8x/n", splits=True, binary=True
    ),
    "vc": Rule(
        "VC bound",
        "error rate + K·(2√(2V(1 + ln(n/V))/n) + √(ln n/(2n)))",
        constant=True,
        binary=True,
        needs="vc",
    ),
    "entropy": Rule(
        "Entropy bound",
        "error rate + K·(4√(H/n) + 4.1√(ln n/n))",
        constant=True,
        binary=True,
        needs="vc",
    ),
    "rademacher": Rule(
        "Rademacher",
        "error rate + K·(twice the mean best fit to random signs + √(x/(2n)))",
        constant=True,
        binary=True,
        needs="signs",
    ),
    "covering": Rule("Covering number", "contrast + K·C(V ln n + x)/n", constant=True, needs="parameters"),
}


def refusal(family: str, rule: str = "auto", geometry: str = "auto", binary: bool = True) -> str | None:
    """Why this choice has no meaning, or None if it has one. Labelled points count as `binary`."""
    for what, name, known in (("family", family, FAMILIES), ("rule", rule, RULES)):
        if name != "auto" and name not in known:
            return f"There is no {what} called {name!r}; choose from auto, {', '.join(known)}."
    if rule != "auto" and RULES[rule].binary and not binary:
        return f"The rule {rule} needs labels of 0 and 1, and this image is grey."
    if family == "auto":
        return None
    if FAMILIES[family].kind == "rigid" and geometry == "regions":
        return f"The family {family} fits one horizon or one star-shaped outline, not several regions."
    needs = RULES[rule].needs if rule != "auto" else None
    if needs and needs in FAMILIES[family].lacks:
        return f"The rule {rule} needs {COMPLEXITIES[needs]}, which the family {family} does not have."
    return None


def is_automatic(settings: Settings) -> bool:
    """Whether the family, its size and the rule are all left to the data."""
    named = (settings.pieces, settings.constant, settings.degree)
    return settings.family == settings.rule == "auto" and all(value is None for value in named)


def family_for(settings: Settings, geometry: str) -> str:
    """The family that the sliders drive, on data of this geometry."""
    if settings.family != "auto":
        return settings.family
    if settings.degree is not None:
        return "polynomial"
    return "steps" if geometry == "horizon" and not settings.steered else "polygon"


def rule_for(settings: Settings) -> str | None:
    """The rule that chooses the size, or None if the size is given."""
    if settings.pieces is not None:
        return None
    if settings.rule != "auto":
        return settings.rule
    return "vfold" if settings.constant is None else "penalty"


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
