"""Which of a table's two labels counts as 1."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ....engine.base import Array, InputError
from .numbers import MISSING, parse

# Words that start so are positive or negative. Of any other two, the later in the alphabet is 1.
POSITIVE = re.compile(
    r"(t|y|\+|on|in|ok|ja|oui|s[ií]|up)$|true|yes|pass|pos|pres|high|inside|good|succ|alive|wahr|vrai"
)
NEGATIVE = re.compile(
    r"(f|n|-|ng)$|false|no|un|fail|neg|abs|low|out|off|bad|dead|back|control|nein|falsch|faux"
)
NEGATION = r"(?:no[nt]?|un|i[lmnr]|dis)[-_ ]?"  # before the other label, as in active and inactive


def meaning(label: str) -> float | str | None:
    """A label as a number, or as a word in lower case; None if it is missing."""
    word = unicodedata.normalize("NFKC", label).strip().casefold()
    if word in MISSING and word != "-":
        return None
    number = parse(word.replace(",", "."), ".")
    return word if number is None or word == "-" else number


def classes(labels: Sequence[str], positive: str | None) -> Array:
    """For each of the distinct spellings in a label column: 1, 0, or NaN where it stands for no label."""
    meanings = [meaning(label) for label in labels]
    kinds = sorted({kind for kind in meanings if kind is not None}, key=_rank)
    if len(kinds) > 2 and "-" in kinds:
        kinds.remove("-")
    if len(kinds) == 2 and re.fullmatch(NEGATION + re.escape(str(kinds[0])), str(kinds[1])):
        kinds.reverse()
    blank_is_zero = len(kinds) == 1 and "" in map(str.strip, labels)
    listed = ", ".join(f"{kind:g}" if isinstance(kind, float) else kind for kind in kinds[:6])
    if positive is not None:
        one = meaning(str(positive))
        if one not in kinds:
            raise InputError(f"No point is labelled '{positive}': the labels are {listed}.")
    elif len(kinds) > 2:
        raise InputError(
            f"The labels must take two values, not {len(kinds)} ({listed}{', ...' * (len(kinds) > 6)}): "
            "name the one to set against the rest with --positive."
        )
    elif blank_is_zero:
        raise InputError(
            f"The only label is {listed}, and other rows have none: "
            "if those are the other class, name this one with --positive."
        )
    else:
        one = kinds[-1] if len(kinds) == 2 or (kinds and _rank(kinds[0])[0] > 0) else None
    return np.array([kind == one if kind in kinds or blank_is_zero else np.nan for kind in meanings], float)


def _rank(kind: float | str) -> tuple[float, str]:
    if isinstance(kind, str):
        return bool(POSITIVE.match(kind)) - bool(NEGATIVE.match(kind)), kind
    return kind, ""
