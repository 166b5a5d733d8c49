"""What a fit says of itself, in plain words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .registry import FAMILIES, family_named, is_automatic
from .result import Candidate, Curve, Fit, Origin
from .settings import Settings

if TYPE_CHECKING:
    from .rules.choice import Choice

CUES = {
    "brightness": "brightness",
    "colour": "colour",
    "texture": "texture",
    "line": "a thin line",
    "classifiers": "their vote",
}
APART = {"edge": "added, and fitted by Auto", "line": "fitted to a thin line", "exact": "kept as drawn"}
NOTHING = "No boundary found: nothing stands out from the noise."


def extent(candidate: Candidate) -> str:
    """Its size in words, such as "1 cell a side"."""
    noun, *rest = family_named(candidate.family).noun.split()
    if candidate.size == 1:
        noun = noun.replace("leaves", "leaf").removesuffix("s")
    return " ".join([str(candidate.size), noun, *rest])


def name(candidate: Candidate) -> str:
    if candidate.family not in FAMILIES:
        return f"The classifier {candidate.family!r}"
    degree = f" of degree {candidate.degree}" if candidate.degree else ""
    return f"{family_named(candidate.family).label} with {extent(candidate)}{degree}"


def of(
    curves: Sequence[Curve],
    chosen: Candidate | None,
    choice: Choice | None,
    settings: Settings,
    origin: Origin,
    found: int,
) -> str:
    """`found` curves were there before any was deleted. There is no `choice` if all are the user's own."""
    if found and not curves:
        return "Every curve has been deleted."
    if choice and not choice.reason and settings.pieces is None:
        choice = None
    if not (choice or curves):
        return NOTHING
    words = [] if curves else ["No boundary found."]
    if choice and chosen:
        words += _chosen([curve for curve in curves if curve.candidates], chosen, choice, settings)
    if origin.learned.lesson:
        words.append(f"The marks taught the sides, and {CUES[origin.cue]} placed the edge.")
    elif origin.cue != "brightness":
        words.append(f"It follows {CUES[origin.cue]}, not brightness.")
    apart = Counter(trace.follows for trace in settings.traces(0) if not settings.charted(trace))
    for follows, count in apart.items():
        words.append(f"{'One trace is' if count == 1 else f'{count} traces are'} {APART[follows]}.")
    if deleted := found - len(curves):
        words.append(f"{deleted} more {'was' if deleted == 1 else 'were'} deleted.")
    if len(settings.mend) and curves:
        words.append("Mended stretches are fitted by Auto.")
    if any(curve.saturated for curve in curves):
        words.append("One side is saturated, so the edge may lie further into it, and the band is wider.")
    return " ".join(filter(None, [*words, choice.picture[0].caveat if choice else ""]))


def of_phases(first: Fit, phases: int, curves: int) -> str:
    """`first` is the fit that parts the first phase from the others."""
    model = f" {name(first.chosen)}, as set." if first.chosen and first.settings.pieces else ""
    return f"The marks taught the phases: {phases} found, with {curves} curves between them.{model}"


def _chosen(curves: Sequence[Curve], chosen: Candidate, choice: Choice, settings: Settings) -> list[str]:
    if not choice.reason:
        return [f"{name(chosen)}, as set."]
    if is_automatic(settings) and len(curves) > 1 and len(choice.rankings) > 1:
        families = Counter(family_named(curve.chosen.family).name for curve in curves if curve.chosen)
        kinds = ", ".join(f"{label}: {count}" for label, count in families.most_common())
        return [f"{len(curves)} curves ({kinds}). Each {choice.reason}."]
    return [choice.caveat, f"{chosen.note.capitalize() or name(chosen)} {choice.reason}."]
