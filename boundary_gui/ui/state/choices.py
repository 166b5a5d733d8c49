"""What each control of the fit means, as changes to the settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...engine import registry, summary
from ...engine.registry import ALL, AUTOMATIC, FAMILIES, RULES, refusal
from ...engine.result import Candidate, Fit
from ...engine.settings import Settings, Trace

if TYPE_CHECKING:
    from ...engine.explain import Explanation

Changes = dict[str, Any]
USUAL_CONSTANTS = (1e-3, 1e3)  # the slider's range until the data give one
WIDEST_RATIO = 1e6  # of its ends


def size(pieces: int | None) -> Changes:
    return {"pieces": pieces, "constant": None, "rule": "auto"}


def constant(settings: Settings, value: float | None) -> Changes:
    takes_it = settings.rule != "auto" and RULES[settings.rule].constant
    return {"constant": value, "pieces": None, "reach": None, "rule": settings.rule if takes_it else "auto"}


def family(settings: Settings, name: str) -> Changes:
    too_many = name == ALL or (name in FAMILIES and (settings.pieces or 0) > FAMILIES[name].largest)
    return {
        "family": name,
        "degree": None,
        "reach": None,
        "pieces": None if too_many else settings.pieces,
        "rule": "auto" if refusal(name, settings.rule) else settings.rule,
    }


def rule(name: str) -> Changes:
    """Each rule's constant has a scale of its own, so none is carried over."""
    return {"rule": name, "pieces": None, "reach": None, "constant": None}


def geometry(settings: Settings, name: str) -> Changes:
    """Each geometry has readings of its own, so none is carried over."""
    unfit = refusal(settings.family, geometry=name)
    return {"geometry": name, "reading": "auto"} | (family(settings, "auto") if unfit else {})


def marking(settings: Settings) -> Changes:
    """What gives way to marks, which choose the cue, its levels and the object themselves."""
    follows = settings.family in FAMILIES and FAMILIES[settings.family].chart == "tubes"
    return {"levels": None, "texture": False, "side": "auto", "reading": "auto", "start": None} | (
        {} if follows else AUTOMATIC
    )


def starting(settings: Settings) -> Changes:
    """What gives way to outlines from elsewhere."""
    return AUTOMATIC | ({} if settings.trace_adds else traces([]))


def traces(listed: Sequence[Trace]) -> Changes:
    return {
        "trace": tuple(trace.xy for trace in listed),
        "trace_widths": tuple(trace.width for trace in listed),
        "trace_follows": tuple(trace.follows for trace in listed),
    }


def model(settings: Settings) -> Changes:
    """The part of the settings that Auto would decide."""
    return {name: getattr(settings, name) for name in AUTOMATIC}


def candidate(settings: Settings, which: Candidate) -> Changes:
    return model(registry.showing(settings, which))


def constant_span(explanation: Explanation | None) -> tuple[float, float]:
    """The range of constants over which the choice changes."""
    if explanation is None or not len(changes := explanation.constants[explanation.constants > 0]):
        return USUAL_CONSTANTS
    least = max(changes.min(), changes.max() / WIDEST_RATIO)
    now = explanation.constant or least
    return float(min(least / 2, now)), float(max(changes.max() * 2, now))


def extent(which: Candidate) -> str:
    return which.note or summary.extent(which)


def ignored(fit: Fit) -> str:
    """The kinds of margin that were left out."""
    return ", ".join(margin.kind for margin in fit.ignored)


def describe(fit: Fit) -> str:
    """A short name for a fit, such as "Equal steps, 12 pieces"."""
    if registry.is_automatic(fit.settings) or not fit.chosen:
        return "Auto" if not fit.chosen else f"Auto: {FAMILIES[fit.chosen.family].name}"
    return f"{FAMILIES[fit.chosen.family].label}, {extent(fit.chosen)}"
